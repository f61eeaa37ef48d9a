"""What a format with a grammar of its own, such as GIFT, reads and reports."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.documents import lines as styled

PICTURE, LOST = styled.FIGURE, styled.DAMAGE


class TypedLine(NamedTuple):
    """A line as it was typed, and its number in the file."""

    number: int
    text: str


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


def restore_lines(lines: Iterable[styled.Line]) -> list[TypedLine]:
    """A document's lines as they were typed, with their empty lines, indents and list numbers."""
    typed: list[TypedLine] = []
    for line in lines:
        if line.link in (styled.Link.APART, styled.Link.HEADING):
            typed.append(TypedLine(line.number, ""))
        label = f"{line.label} " if line.label and not line.text.startswith(("::", *"=~{}$")) else ""
        typed.append(TypedLine(line.number, " " * int(line.indent) * (line.unit == "line") + label + line.text))
    return typed
