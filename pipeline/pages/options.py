"""Options follow their printed labels, wherever on the page they stand.

In a text layer, the options are the last full run of labels in a question, since an earlier run is a list of
statements. A label that is glued to a word or lacks its bracket counts only where the run would otherwise be short.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from normalization.numerals import ROMAN
from pipeline.pages.layout import WRAPS
from schemas.profile import Profile
from schemas.replies import Option

# Typists mix the Latin and Cyrillic letters that look the same.
LOOK_ALIKES = str.maketrans(
    "\N{CYRILLIC CAPITAL LETTER A}\N{CYRILLIC CAPITAL LETTER VE}\N{CYRILLIC CAPITAL LETTER ES}"
    "\N{CYRILLIC CAPITAL LETTER IE}\N{CYRILLIC CAPITAL LETTER EN}",
    "ABCEH",
)
# Longer than any profile allows, so that a sixth option is seen, and not glued to the fifth.
COMMON_LABELS = (*map(tuple, ("ABCDEFGH", "АБВГДЕЖЗ", "12345678")), ROMAN[:6])
MARK = re.compile(r"(?P<tick>[+*] ?)?(?P<open>\()?(?P<label>[^\W_])(?P<close>\)|\.(?![\d.])| \))")
HAS_TEXT = re.compile(rf"[ \t.,;]*(?:{WRAPS}\n)?[^\s.,;]")
OPENS_CELL, SPACED, GLUED = range(3)
# No question has more, and trying each would be slow.
MAX_MARKS = 100


class Mark(NamedTuple):
    start: int
    end: int
    label: str
    # How sure its place makes it.
    rank: int = OPENS_CELL
    style: str = ""
    ticked: bool = False


def fold_label(label: str) -> str:
    bare = label.strip(" ().[]:-").upper().translate(LOOK_ALIKES)
    return str(int(bare)) if bare.isdecimal() and len(bare) < 3 else bare


class Labels:
    def __init__(self, profile: Profile) -> None:
        runs = (tuple(map(fold_label, run)) for run in (*COMMON_LABELS, *profile.option_labels))
        self.runs = list(dict.fromkeys(runs))
        self.fewest = min(profile.option_counts)

    def put_in_order(self, options: list[Option]) -> list[Option] | None:
        """None if a label is repeated or skipped. Labels of no known sequence keep the order given."""
        labels = [fold_label(option.label) for option in options]
        fitting = [run for run in self.runs if set(labels) <= set(run)]
        for run in fitting:
            if sorted(labels) == sorted(run[: len(labels)]):
                return [options[labels.index(label)] for label in run[: len(labels)]]
        return None if fitting else options

    def find_marks(self, text: str) -> list[Mark]:
        """The labels of the options in a question's text, in the order written."""
        marks = list(islice(_scan(text), MAX_MARKS))
        if len(marks) == MAX_MARKS:
            return []
        found = [
            self._follow(text, run, first, marks)
            for first in marks
            if first.rank == OPENS_CELL or (first.rank == SPACED and first.style != ".")
            for run in self.runs
            if first.label == run[0]
        ]
        return max(found, default=[], key=self._rate)

    def find_rest(self, text: str) -> list[Mark]:
        """The labels in the tail of a question that began on another page."""
        marks = [mark for mark in _scan(text) if mark.rank == OPENS_CELL]
        return marks if any({mark.label for mark in marks} <= set(run) for run in self.runs) else []

    def _rate(self, marks: list[Mark]) -> tuple[int, int, int]:
        return min(len(marks), self.fewest), marks[0].start, len(marks)

    def _follow(self, text: str, run: tuple[str, ...], first: Mark, marks: list[Mark]) -> list[Mark]:
        later = [mark for mark in marks if mark.start > first.start]
        found = [first]
        for label in run[1:]:
            short = len(found) < self.fewest
            # "Г. Д. Менделеев" has no fifth option, unless the others share lines too.
            inline = first.style != "." or len(found) == 1 or any(mark.rank == SPACED for mark in found)
            choices = [
                mark
                for mark in later
                if mark.label == label
                and (
                    (mark.rank == OPENS_CELL and (mark.style == first.style or first.rank == OPENS_CELL))
                    or (mark.style == first.style and mark.rank == GLUED and short)
                    # Nor has "(D) both (A) and (E)".
                    or (mark.style == first.style and mark.rank == SPACED and inline and HAS_TEXT.match(text, mark.end))
                )
            ]
            if not choices and short and len(found) + sum(mark.label in run for mark in later) > 2:
                choices = list(_scan_bare(text, label, found[-1].end))
            if not choices:
                break
            found.append(min(choices, key=lambda mark: (mark.rank, mark.start)))
        return sorted(found)


def _scan(text: str) -> Iterator[Mark]:
    for match in MARK.finditer(text):
        before = text[match.start() - 1] if match.start() else "\n"
        rank = OPENS_CELL if before in "\n\t" else SPACED if before == " " else GLUED
        start = match.start() if rank == OPENS_CELL or not match["tick"] else match.end("tick")
        style = (match["open"] or "") + match["close"].strip()
        # The bracket in "(groups A and B)" closes something else.
        line = text[text.rfind("\n", 0, start) + 1 : start]
        if (line.rfind("(") > line.rfind(")")) or style == "(." or (rank == GLUED and style != ")"):
            continue
        if rank == GLUED and not match["label"].isupper():
            continue
        ticked = bool(match["tick"]) and rank == OPENS_CELL
        yield Mark(start, match.end(), fold_label(match["label"]), rank, style, ticked)


def _scan_bare(text: str, label: str, start: int) -> Iterator[Mark]:
    """A capital that opens a line, if it is the only one that could be `label`."""
    matches = [
        match
        for match in re.finditer(r"(?m)^(\w) ", text)
        if match.start() > start and match[1].isupper() and fold_label(match[1]) == label
    ]
    if len(matches) == 1:
        yield Mark(matches[0].start(), matches[0].end(), label)
