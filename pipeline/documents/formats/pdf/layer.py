"""What one page's text layer holds, and how it is stored between stages."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.documents.lines import Box, Span

# Shares of the page's height: the top and bottom margins, in which running heads and logos stand.
MARGIN = 0.12
# A line that opens with a number or a letter of a list. This is only a hint for the layout; the parser reads labels.
LISTED = re.compile(r"[+*(]?(\d+|\w)[.)]\s*\S")


class TableCell(NamedTuple):
    """A cell of a ruled table, by the places of its borders."""

    # The top left corner of the table.
    table: tuple[float, float]
    top: float
    left: float
    right: float


class PrintedLine(NamedTuple):
    """One line on a page. `text` is its spans joined."""

    text: str
    spans: tuple[Span, ...]
    left: float
    top: float
    right: float
    bottom: float
    size: float
    cell: TableCell | None = None


@dataclass(frozen=True)
class Layer:
    """A page's lines in reading order, and the places of its pictures and drawings."""

    width: float
    height: float
    lines: list[PrintedLine]
    figures: list[Box]
    # Whether someone has written or drawn on it in a PDF viewer. Such marks are never keys, but may give one away.
    has_notes: bool = False

    def dump(self) -> str:
        """The layer as JSON."""
        lines = [
            [[span if any(span[1:]) else span[:1] for span in line.spans], *line[2 : None if line.cell else -1]]
            for line in self.lines
        ]
        fields = self.width, self.height, lines, self.figures, self.has_notes
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def load(cls, stored: str) -> "Layer":
        """The layer that `dump` wrote."""
        width, height, fields, figures, has_notes = json.loads(stored)
        lines = []
        for parts, left, top, right, bottom, size, *cells in fields:
            spans = tuple([Span(*part) for part in parts])
            cell = TableCell(tuple(cells[0][0]), *cells[0][1:]) if cells else None
            lines.append(
                PrintedLine("".join([span.text for span in spans]), spans, left, top, right, bottom, size, cell)
            )
        return cls(width, height, lines, [Box(*box) for box in figures], has_notes)
