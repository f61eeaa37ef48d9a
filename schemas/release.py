"""What a release says about itself."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

from schemas.settings import Settings

# A manifest may come from the Hub, so its paths must stay inside the release: no part begins with a dot.
ReleasePath = Annotated[str, StringConstraints(pattern=r"^[\w-][^/\\:]*(/[\w-][^/\\:]*)*$")]


class ReleaseSettings(Settings):
    """A project's [release]."""

    # The card's heading; by default the project's name.
    title: str | None = None
    authors: tuple[str, ...] = ()
    # BibTeX, in place of the entry made from the title and the authors.
    citation: str | None = None
    # Also write the items in KazMMLU's columns, under its config names.
    kazmmlu_columns: bool = False


class Manifest(BaseModel):
    """manifest.json. The files that it lists are the only ones that a later version may replace or remove."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    generator: Literal["imtihan"]
    items: int
    # Path -> SHA-256.
    files: dict[ReleasePath, str]
