"""The settings that every source has. An adapter subclasses `Source` to add its own."""

from typing import Literal

from pydantic import ConfigDict, Field, NonNegativeInt

from schemas.settings import Settings


class Source(Settings):
    # The name begins every id ("name:17"), so it may hold no colon.
    name: str = Field(pattern=r"^\w[\w .-]*$", max_length=80)
    adapter: str
    subject: str | None = None
    level: str | None = None
    language: str | None = None
    answer: Literal["first"] | None = None
    min_items: NonNegativeInt = 1
    verify: bool = False
    license: str | None = None
    homepage: str | None = None
    redistributable: bool = True


class SourceEntry(Source):
    """A `[[sources]]` table as written. Its other settings are checked once its adapter is known."""

    model_config = ConfigDict(extra="allow")
