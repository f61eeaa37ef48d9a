"""What every dialect reads, and what it reports."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# Stand in the text for a picture, and for something that we cannot spell.
PICTURE, LOST = "\N{OBJECT REPLACEMENT CHARACTER}", "\ufdd0"


class Line(NamedTuple):
    number: int
    text: str
    # The number or bullet that Word shows before it.
    label: str = ""
    # Whether it begins a table's cell that has another to its side.
    is_next_cell: bool = False


@dataclass
class Entry:
    """A question as the bank has it. `fault` says why it cannot be trusted."""

    line: int
    question: str = ""
    options: list[str] = field(default_factory=list)
    marked: list[int] = field(default_factory=list)
    number: str | None = None
    source_id: str | None = None
    subject: str | None = None
    fault: str | None = None


class Stray(NamedTuple):
    """Text that belongs to no question."""

    line: int
    text: str


def show_lines(lines: Iterable[Line], marker: re.Pattern[str] | None = None) -> list[Line]:
    """Write out list numbers and join the cells of a row, except before the dialect's own `marker`."""
    shown: list[Line] = []
    for line in lines:
        if line.label or line.is_next_cell:
            is_marked = marker and marker.match(line.text)
            text = f"{line.label} {line.text}" if line.label and not is_marked else line.text
            if line.is_next_cell and shown and not (marker and marker.match(text)):
                before = shown.pop()
                line, text = before, before.text + (" " if marker and marker.fullmatch(before.text) else " | ") + text
            line = Line(line.number, text)
        shown.append(line)
    return shown
