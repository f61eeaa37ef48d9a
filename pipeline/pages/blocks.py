"""Cut a run of lines at each question's number.

Not every number that opens a line begins a question: statements and options are numbered too, and a wrapped line
may open with "1991." or "№ 214". A number that breaks the count needs more evidence than one that follows it.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from pipeline.pages.layout import Row, write_rows
from pipeline.pages.options import Labels

# No question is longer, and looking for labels in more would be slow.
MAX_ROWS = 200


class Block(NamedTuple):
    # None for the rows before the first question.
    number: int | None
    rows: list[Row]


class Start(NamedTuple):
    row: int
    number: int
    # What follows the number: "." or ")", or nothing if a word such as "Question" stands beside it.
    style: str
    # Where the question's text begins.
    end: int


def any_word(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


class Splitter:
    def __init__(self, question_words: Iterable[str], labels: Labels) -> None:
        self._labels = labels
        word = f"(?:{any_word(question_words)})"
        self._start = re.compile(
            rf"(?:(?:{word}\.? ?(?:№|No\.)?|№) ?(\d{{1,5}})\b[.):]?|(\d{{1,5}})[- ]{word}\b[.:]?"
            r"|\(?(\d{1,5}) ?([.)]))\s*",
            re.IGNORECASE,
        )

    def split(self, rows: list[Row]) -> list[Block]:
        cuts = self._choose_cuts(rows)
        ends = [*(cut.row for cut in cuts), len(rows)]
        blocks = [Block(None, rows[: ends[0]])]
        for cut, end in zip(cuts, ends[1:], strict=True):
            first = rows[cut.row]._replace(text=rows[cut.row].text[cut.end :])
            blocks.append(Block(cut.number, [first, *rows[cut.row + 1 : end]]))
        return blocks

    def has_options(self, rows: list[Row], *, lettered: bool = False) -> bool:
        marks = self._labels.find_marks(write_rows(rows[:MAX_ROWS]))
        return len(marks) > 1 and not (lettered and marks[0].label == "1")

    def _choose_cuts(self, rows: list[Row]) -> list[Start]:
        starts = [
            Start(index, int(match[1] or match[2] or match[3]), match[4] or "", match.end())
            for index, row in enumerate(rows)
            if (match := self._start.match(row.text))
        ]
        cuts: list[Start] = []
        # The latest entry of a numbered list within the open question.
        entry: Start | None = None
        for start, after in pairwise([*starts, Start(len(rows), -1, "", 0)]):
            opened = cuts[-1] if cuts else start._replace(number=0)
            before = rows[opened.row : min(start.row, opened.row + MAX_ROWS)]
            own = rows[start.row : after.row]
            expected = _follows(opened, start)
            if re.match(r"\d+\.\d", own[0].text):
                # "26.10.2015" and "2.5 mg" open lines too, but "5.2+2=" may be question 5.
                begins = expected and (self.has_options(before) if cuts else self.has_options(own))
            elif self._goes_on(entry, opened, start, after, before) or (
                cuts and start.number == 1 and _follows(start, after) and self._opens_list(opened, start, before, own)
            ):
                entry, begins = start, False
            elif expected or not cuts:
                begins = True
            elif start.number == 1:
                begins = after.number == 1 or self.has_options(own)
            elif self.has_options(before):
                begins = after.number == 1 or self.has_options(own) or _follows(start, after)
            else:
                begins = start.style == opened.style and _follows(start, after) and not _follows(opened, after)
            if begins:
                cuts.append(start)
                entry = None
        return cuts

    def _opens_list(self, opened: Start, start: Start, before: list[Row], own: list[Row]) -> bool:
        """Whether a "1." is the first entry of a list, and not the first question of another paper."""
        finished = start.style == opened.style and self.has_options(before, lettered=True)
        return bool(start.style) and not finished and not self.has_options(own, lettered=True)

    def _goes_on(self, entry: Start | None, opened: Start, start: Start, after: Start, before: list[Row]) -> bool:
        """Whether a "5." is the next entry of a list, even where it could also be the next question."""
        if not entry or not _follows(entry, start):
            return False
        return not (_follows(opened, start) and (after.number == 1 or self.has_options(before, lettered=True)))


def _follows(one: Start, other: Start) -> bool:
    return other.number == one.number + 1 and other.style == one.style
