"""The settings that every source has. An adapter subclasses `Source` or `WebSource` to add its own."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt

from schemas.settings import Settings


class Source(Settings):
    """The settings of every source."""

    name: str = Field(pattern=r"^\w[\w .-]*$", max_length=80)
    """The source's name. It begins each id, as in "name:17", so it may hold no colon."""
    adapter: str
    """What reads the source: table, bank, hub, pdf, site, or your own Python file."""
    subject: str | None = None
    """The subject of all its rows, whatever they say themselves."""
    level: str | None = None
    """The level of all its rows, whatever they say themselves."""
    language: str | None = None
    """The language of all its rows, as one of the profile's codes."""
    answer: Literal["first"] | None = None
    """Set it to "first" if the source lists the right option first. A key or a sign on another option overrules it."""
    min_items: NonNegativeInt = 1
    """With fewer questions, the build stops. Held questions count, and 0 allows an empty source."""
    verify: bool = False
    """Whether annotators must confirm the source's keys."""
    license: str | None = None
    """The source's licence, for the dataset card."""
    homepage: str | None = None
    """The source's web address, for the dataset card."""
    redistributable: bool = True
    """Set it to false to keep the source's rows out of the release."""
    exclude: bool = False
    """Keep this source's questions, and their copies in other sources, out of the release. Its rows need no subject
    and no key."""


class SourceEntry(Source):
    """A `[[sources]]` table as written. Its other settings are checked once its adapter is known."""

    model_config = ConfigDict(extra="allow")


def listify(value: object) -> object:
    """Let one string stand for a list of one."""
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
    """The first page on the web."""
    path: str | None = None
    """A saved page or a folder of them, in place of `url`."""
    hosts: Several = ()
    """Other hosts than that of `url` which links and redirects may lead to."""
    delay: float = Field(default=1, ge=0, le=3600)
    """Seconds between two requests to one host."""
    timeout: float = Field(default=60, gt=0, le=3600)
    """Seconds for a whole reply, from connecting to its last byte."""
    retries: int = Field(default=3, ge=0, le=10)
    """How often a request is tried again after a timeout or a busy server."""
    max_pages: PositiveInt = 10_000
    """The most pages and papers that one source may fetch."""
    max_megabytes: float = Field(default=20, gt=0, le=2000)
    """The largest reply, once it is unpacked."""
    contact: str | None = Field(default=None, pattern=r"^[!-~]+$", max_length=200)
    """An email or web address for the site's owner, sent in the User-Agent header."""

    @property
    def max_bytes(self) -> int:
        """`max_megabytes` in bytes."""
        return int(self.max_megabytes * 1e6)

    @property
    def starts(self) -> tuple[str, ...]:
        """The addresses that the project itself names."""
        return (self.url,) if self.url else ()
