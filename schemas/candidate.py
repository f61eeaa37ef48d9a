"""What an adapter reports: a document, and the questions in it as the source has them."""

from collections.abc import Callable

from pydantic import BaseModel, ConfigDict


class Snapshot(BaseModel):
    """The raw bytes of a page or file, with their origin."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    # A web address, or a path relative to the project.
    url: str
    body: bytes
    # From the Content-Type header, where there was one.
    encoding: str | None = None


# What an adapter's `discover` is given: it takes a web address, or a path in the project.
Fetch = Callable[[str], Snapshot]


class Candidate(BaseModel):
    """One question, uncleaned."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    question: str
    options: tuple[str, ...]
    # The label that the source prints before each option, if the adapter took them off. They say what "А и В" means.
    option_labels: tuple[str, ...] | None = None
    # The source's own id. Without one, a hash of the question and options is used.
    source_id: str | None = None
    # The position of every option that the source marks as right, from 0.
    marked: tuple[int, ...] = ()
    # The right answer, where the source gives its text instead.
    answer_text: str | None = None
    passage: str | None = None
    subject: str | None = None
    level: str | None = None
    language: str | None = None
    url: str | None = None
    needs_figure: bool = False
    # Where a person would look for it, such as "line 12".
    location: str | None = None
