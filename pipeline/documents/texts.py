"""Write pieces out as text, undoing the wrapping of printed lines."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from pipeline.documents.lines import DAMAGE, FIGURE, Link
from pipeline.documents.pieces import Piece

SOFT_HYPHEN = "\N{SOFT HYPHEN}"
DIVIDED = re.compile(r"(?<![^\W\d_])([^\W\d_]+)[-‐]$")
LETTERS = re.compile(r"[^\W\d_]+")
# Chinese and Japanese have no spaces, so a line may break anywhere.
UNSPACED = re.compile(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")


def show_text(text: str) -> str:
    """Text for a row: without the signs for figures, and with the usual sign where something was lost."""
    return text.replace(FIGURE, "").replace(DAMAGE, "\N{REPLACEMENT CHARACTER}").strip()


class TextWriter:
    """Writes the stems and options of one document."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces

    def write(self, pieces: Sequence[Piece]) -> str:
        """Paragraphs are parted by line breaks, and the cells of a table's row by bars."""
        pieces = [piece for piece in pieces if piece.text]
        if not pieces:
            return ""
        texts = [pieces[0].text]
        for before, piece in pairwise(pieces):
            if piece.link is Link.WRAPPED:
                texts[-1], joint = self._mend(texts[-1], piece.text)
            elif piece.row and piece.row == before.row and piece.line.cell != before.line.cell:
                joint = " | "
            elif piece.text == FIGURE and piece.is_printed:
                joint = ""
            else:
                joint = "\n\n" if piece.is_apart and not piece.is_printed else "\n"
                joint += " " * int(piece.line.indent) if piece.line.unit == "line" else ""
            texts += [joint, piece.text]
        text = "".join(texts)
        return "\n".join(" ".join(line.split()) for line in text.split("\n")) if pieces[0].is_printed else text

    def _mend(self, before: str, after: str) -> tuple[str, str]:
        """The end of a wrapped line, and what joins it to the next."""
        if before.endswith(SOFT_HYPHEN):
            return before[:-1], ""
        first, second = DIVIDED.search(before[-40:]), LETTERS.match(after)
        if first and second:
            return before[:-1] if self._is_divided(first[1], second[0]) else before, ""
        return before, "" if UNSPACED.match(before[-1]) and UNSPACED.match(after) else " "

    def _is_divided(self, first: str, second: str) -> bool:
        """Whether a hyphen only divides a word. The document's other lines show how it spells the word."""
        whole, hyphenated = (first + second).lower(), f"{first}-{second}".lower()
        if hyphenated in self._words or whole in self._words:
            return hyphenated not in self._words
        is_name = second[0].isupper() and not first.isupper()
        return (
            self._divides_words and not is_name and not (first.lower() in self._words and second.lower() in self._words)
        )

    @cached_property
    def _words(self) -> set[str]:
        """The document's words, without the halves at the ends of lines."""
        text = re.sub(r"[^\W\d_]{1,40}[-‐]\n[^\W\d_]+", " ", "\n".join(piece.text for piece in self._pieces).lower())
        return set(re.findall(r"[\w-]+", text))

    @cached_property
    def _divides_words(self) -> bool:
        """Whether this document divides words at all: most of its known hyphens at line ends do."""
        balance = 0
        for before, piece in pairwise(self._pieces):
            if (
                before.text[-1] in "-‐"
                and (first := DIVIDED.search(before.text[-40:]))
                and (second := LETTERS.match(piece.text))
            ):
                balance += (first[1] + second[0]).lower() in self._words
                balance -= f"{first[1]}-{second[0]}".lower() in self._words
        return balance > 1
