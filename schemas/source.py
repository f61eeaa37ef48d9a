"""The settings that every source has. An adapter subclasses `Source` or `WebSource` to add its own."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt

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


def listify(value: object) -> object:
    return (value,) if isinstance(value, str) else value


# One string, or a list of them.
Several = Annotated[tuple[str, ...], BeforeValidator(listify)]


def _split_letters(given: object) -> object:
    return (re.findall(r"\w+", given) if re.search(r"\W", given) else list(given)) if isinstance(given, str) else given


# The `letters` setting: "АБВГД", "الف ب ج د" or a list.
Letters = Annotated[tuple[str, ...], BeforeValidator(_split_letters), Field(min_length=2)]


class WebSource(Source):
    """A source that is read page by page, from the web or from saved files."""

    url: str | None = None
    path: str | None = None
    # Hosts besides that of `url` which links and redirects may lead to.
    hosts: Several = ()
    # Seconds between two requests to one host.
    delay: float = Field(default=1, ge=0, le=3600)
    # Seconds for a whole reply, from connecting to its last byte.
    timeout: float = Field(default=60, gt=0, le=3600)
    retries: int = Field(default=3, ge=0, le=10)
    max_pages: PositiveInt = 10_000
    max_megabytes: float = Field(default=20, gt=0, le=2000)
    # An email or web address for the site's owner, sent in the User-Agent header.
    contact: str | None = Field(default=None, pattern=r"^[!-~]+$", max_length=200)

    @property
    def max_bytes(self) -> int:
        return int(self.max_megabytes * 1e6)

    @property
    def starts(self) -> tuple[str, ...]:
        """The addresses that the project itself names."""
        return (self.url,) if self.url else ()
