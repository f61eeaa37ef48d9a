"""What a release says about itself."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from schemas.settings import Settings

# A manifest may come from the Hub, so its paths must stay inside the release: no part begins with a dot.
ReleasePath = Annotated[str, StringConstraints(pattern=r"^[\w-][^/\\:]*(/[\w-][^/\\:]*)*$")]


class ReleaseSettings(Settings):
    """A project's [release]."""

    title: str | None = None
    """The heading of the dataset card. By default it is the project's name."""
    authors: tuple[str, ...] = ()
    """The authors' names, for the citation."""
    citation: str | None = None
    """A BibTeX entry, in place of the one that is made from the title and the authors."""
    license_name: str = Field("terms-of-the-sources", pattern=r"^[a-z0-9.-]+$")
    """With `license = "other"`, the licence's short name, in small letters, digits, dots and hyphens."""
    license_link: str | None = Field(None, pattern=r"^https://\S+$")
    """With `license = "other"`, the web address of the licence's text."""
    kazmmlu_columns: bool = False
    """Also write the items in KazMMLU's columns, under its config names."""


class Manifest(BaseModel):
    """manifest.json. The files that it lists are the only ones that a later version may replace or remove."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    generator: Literal["imtihan"]
    items: int
    # Path -> SHA-256.
    files: dict[ReleasePath, str]
