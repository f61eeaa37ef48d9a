"""How to read a table whose names or keys are not the usual ones."""

from typing import Literal

from pydantic import Field

from pipeline.sources.letters import Letters
from pipeline.util.text_files import Encoding
from schemas.settings import Settings
from schemas.source import Source


class Columns(Settings):
    id: str | None = None
    question: str | None = None
    passage: str | None = None
    # One column that holds them all, or a column for each.
    options: str | tuple[str, ...] | None = None
    # Letters, numbers or text, as the column's values show.
    answer: str | None = None
    answer_letter: str | None = None
    answer_number: str | None = None
    answer_text: str | None = None
    subject: str | None = None
    level: str | None = None
    language: str | None = None
    url: str | None = None
    document: str | None = None
    page: str | None = None
    number: str | None = None
    needs_figure: str | None = None
    split: str | None = None
    config: str | None = None


class TableSource(Source):
    columns: Columns = Field(default_factory=Columns)
    # The columns' names, for a file that has no header.
    header: tuple[str, ...] | None = None
    sheet: str | None = None
    encoding: Encoding = "utf-8"
    letters: Letters | None = None
    first_number: Literal[0, 1] | None = None
    option_separator: str = Field(default="\n", min_length=1)
