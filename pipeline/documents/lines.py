"""Lines of styled text: what every format gives, and all that the parser reads.

A format reports what a reader of the document sees, in reading order. It does not decide what is a question, a label
or a key. It leaves out only what is no part of the text: running heads, page numbers, hidden text and decoration.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from normalization.scripts import join_runs

# These stand in the text for a picture, and for something that cannot be spelled, such as a lost symbol.
FIGURE, DAMAGE = "\N{OBJECT REPLACEMENT CHARACTER}", "\ufdd0"


class Span(NamedTuple):
    """A stretch of text in one style. A tab in it stands for a wide gap."""

    text: str
    bold: bool = False
    italic: bool = False
    underline: bool = False
    # Any name that is the same for the same colour, such as "ff0000". None is black, or the default.
    colour: str | None = None
    # The colour behind the text, from a highlighter or from shading. None is white, or the default.
    highlight: str | None = None
    # "superscript" for raised text and "subscript" for lowered text, unless the format has already spelled it out.
    script: str | None = None


class Link(Enum):
    """How a line follows the one before it."""

    # The format cannot say more: the next paragraph of a Word file, or the next line of a text file.
    NEW_LINE = auto()
    # On a printed page, the line before had no room for this one's first word. It may still begin an option.
    WRAPPED = auto()
    # After a line break inside one paragraph.
    SAME_PARAGRAPH = auto()
    # After an empty line or a gap.
    APART = auto()
    # It has a heading's style, or larger type.
    HEADING = auto()


class Cell(NamedTuple):
    """A place in a table. Tables are counted through the document; rows and columns count from 0."""

    table: int
    row: int
    column: int


class Box(NamedTuple):
    """A place on a page, in points from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(slots=True)
class Line:
    """One printed line or one paragraph. It holds no line break, and empty lines are left out (see `Link.APART`)."""

    spans: tuple[Span, ...]
    # For people: "line 12", "paragraph 12" or "page 3". `number` is the 12 or the 3.
    unit: str = "line"
    number: int = 0
    link: Link = Link.NEW_LINE
    # What an automatic list shows before the text, such as "a)", "12." or a bullet, and how deep the list is.
    label: str = ""
    level: int = 0
    # From the left edge of its column: in points, or in spaces for plain text.
    indent: float = 0
    cell: Cell | None = None
    box: Box | None = None
    # The folded block that it is in, such as <details> in Markdown. They count from 1, and 0 is none.
    fold: int = 0
    # The size, font and such of most of its text. It is only compared with that of other lines.
    look: str = ""
    # Whether hidden text, a comment or a note made in a PDF viewer stands beside it. These are left out.
    has_note: bool = False
    # The spans written out, with raised and lowered text as in x² and H₂O.
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = write_spans(self.spans)

    @property
    def location(self) -> str:
        """Where people find it, such as "page 3"."""
        return f"{self.unit} {self.number}"


def write_spans(spans: Iterable[Span]) -> str:
    """Join spans into text, keeping raised and lowered text apart from the rest."""
    return join_runs((span.text, span.script) for span in spans)
