"""Plain text: one line of the file is one line, with no style."""

from pathlib import Path

from pipeline.documents.lines import Line, Link, Span
from pipeline.util.text_files import read_text


def read_plain_text(path: Path, encoding: str) -> list[Line]:
    """Read a text file as lines."""
    return split_lines(read_text(path, encoding))


def split_lines(text: str) -> list[Line]:
    """Split text at its line feeds. The spaces that open a line become its indent."""
    lines, last = [], -1
    # Files that were joined have a byte order mark in the middle.
    for number, typed in enumerate(text.replace("\N{ZERO WIDTH NO-BREAK SPACE}", "").split("\n"), 1):
        if words := typed.strip():
            indent = len(typed[: typed.index(words[0])].expandtabs(4))
            link = Link.NEW_LINE if number == last + 1 else Link.APART
            lines.append(Line((Span(words),), "line", number, link, indent=indent))
            last = number
    return lines
