"""How to read a table whose names or keys are not the usual ones."""

from typing import Literal

from pydantic import Field

from pipeline.util.text_files import Encoding
from schemas.settings import Settings
from schemas.source import Letters, Source


class Columns(Settings):
    """A source's `columns`: the file's own name for each role whose column is not found by itself."""

    id: str | None = None
    """The column of each row's own id."""
    question: str | None = None
    """The column of the stem."""
    passage: str | None = None
    """The column of a text that goes before the stem."""
    options: str | tuple[str, ...] | None = None
    """One column that holds all the options, or a list with a column for each."""
    answer: str | None = None
    """The column of the key. Its values show whether they are letters, numbers or text."""
    answer_letter: str | None = None
    """The column of the key, if that is known to be a letter."""
    answer_number: str | None = None
    """The column of the key, if that is known to be the option's number."""
    answer_text: str | None = None
    """The column of the key, if that is known to be the option's text."""
    subject: str | None = None
    """The column of the subject."""
    level: str | None = None
    """The column of the level or school year."""
    language: str | None = None
    """The column of the language."""
    url: str | None = None
    """The column of the question's web address. Anything else in it is left out."""
    document: str | None = None
    """The column of the file that the question came from. Only the file's name is kept."""
    page: str | None = None
    """The column of the page in that file."""
    number: str | None = None
    """The column of the question's printed number."""
    needs_figure: str | None = None
    """A column that is filled, or says yes, where the question needs a picture."""
    split: str | None = None
    """The column of the split, such as "test"."""
    config: str | None = None
    """The column of the dataset's config."""


class TableSource(Source):
    """The settings of every source that is read as a table."""

    columns: Columns = Field(default_factory=Columns)
    """The file's own names of its columns, where they are not usual ones."""
    header: tuple[str, ...] | None = None
    """Names for the columns of a file that has no header. An empty name leaves its column out."""
    sheet: str | None = None
    """The one worksheet to read, even if it is hidden. By default, each is read."""
    encoding: Encoding = "utf-8"
    """The code page of a text file, such as "cp1251". A byte order mark overrules it."""
    letters: Letters | None = None
    """The alphabet of the options and keys, such as "АБВГД". Latin letters are always understood."""
    first_number: Literal[0, 1] | None = None
    """The number of the first option, where keys are numbers."""
    option_separator: str = Field(default="\n", min_length=1)
    """What parts the options inside one cell."""
