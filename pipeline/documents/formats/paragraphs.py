"""Turn a word processor's paragraphs into lines. DOCX, ODT and RTF share this."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline.documents.formats.styles import tidy_spans
from pipeline.documents.lines import Cell, Line, Link, Span
from pipeline.util import limits
from schemas.errors import FileError
from schemas.ledger import Reason


class Paragraph(NamedTuple):
    """A paragraph as its format gives it. A line feed in a span is a line break. See `Line` for the other fields."""

    spans: list[Span]
    label: str = ""
    level: int = 0
    indent: float = 0
    cell: Cell | None = None
    is_heading: bool = False
    look: str = ""
    has_note: bool = False


def split_paragraphs(paragraphs: Iterable[Paragraph]) -> list[Line]:
    """One line for each paragraph, and one more for each line break in it. Empty paragraphs are counted too."""
    lines, after_gap = list[Line](), True
    for number, (spans, label, level, indent, cell, is_heading, look, has_note) in enumerate(paragraphs, 1):
        link = Link.NEW_LINE
        for part in _split_at_breaks(spans):
            if not (tidy := tidy_spans(part)):
                after_gap = True
                continue
            link = Link.HEADING if is_heading else Link.APART if after_gap else link
            lines.append(
                Line(tidy, "paragraph", number, link, label, level, indent, cell, look=look, has_note=has_note)
            )
            link, label, after_gap = Link.SAME_PARAGRAPH, "", False
    return lines


def _split_at_breaks(spans: list[Span]) -> Iterator[list[Span]]:
    part: list[Span] = []
    for span in spans:
        if "\n" not in span.text:
            part.append(span)
            continue
        *ended, rest = span.text.split("\n")
        for text in ended:
            yield [*part, span._replace(text=text)]
            part = []
        part = [span._replace(text=rest)]
    yield part


def check_depth(depth: int, most: int = limits.MAX_DOCUMENT_NESTING) -> None:
    """Refuse a document whose tables, lists or groups lie too deep inside each other."""
    if depth > most:
        raise FileError(
            f"its parts are nested more than {most} deep; save it as plain text.",
            Reason.TOO_LARGE,
        )
