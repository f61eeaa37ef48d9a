"""Tell whether a question is an earlier one with less clutter: a number, a label, a heading or a key line.

A reader that improves leaves such things out, and the votes must stay. But "-2" is not "2", and "Not all birds fly"
is not "all birds fly", so whatever was removed must look like clutter.
"""

import re
from collections.abc import Iterator, Sequence

from normalization.grammar.option_labels import LabelGrammar
from normalization.grammar.question_numbers import NumberGrammar
from normalization.rules import any_pattern
from schemas.profile import Profile

STOPS = ".?!:;,\N{ARABIC FULL STOP}\N{ARABIC QUESTION MARK}\N{ARABIC COMMA}"
# A removed line with more words than this may have been part of the question.
MOST_HEADING_WORDS = 12


class ClutterCheck:
    """Compares cleaned texts, with the words of one profile."""

    def __init__(self, profile: Profile) -> None:
        words = profile.words
        question = _any_word(words.question)
        notes = (words.answer, words.key_heading, words.explanation, words.options_heading, words.variant)
        labels = (words.topic, words.subject, words.level, words.grade, words.correct)
        note = _any_word([word for group in (*notes, *labels) for word in group])
        self._numbers, self._labels = NumberGrammar(profile), LabelGrammar(profile)
        self._mark = re.compile(rf"(?i:{question}) ?:|<\w+>|[*•✓✔+]|\[[ x]?\]|[-–] (?=[^\W\d]{{2}})")
        self._note = re.compile(rf"[(\[]?(?:\w+ ){{0,2}}{note}(?: \w+)? ?(?:[:=–—-]|\d|\w{{1,3}}\W*$)", re.IGNORECASE)
        self._ending = re.compile(rf"[{STOPS} ]*(?:\*+|[✓✔]|(?<= )\+|\(\+\)|\(?{note}\))?[{STOPS} ]*", re.IGNORECASE)

    def place_options(
        self, old_stem: str, old_options: Sequence[str], stem: str, options: Sequence[str]
    ) -> list[int | None] | None:
        """Return where each old option is now, or None if the question has lost more than clutter."""
        if len(options) > len(old_options) or not self.is_stripped(old_stem, stem):
            return None
        places: list[int | None] = []
        for at, old in enumerate(old_options):
            # Its own place is the likeliest.
            free = sorted(set(range(len(options))).difference(places), key=lambda place: place != at)
            places.append(
                next(
                    (
                        place
                        for place in free
                        if self.is_stripped(old, options[place], last_lines=at >= len(options) - 1)
                    ),
                    None,
                )
            )
            if places[-1] is None and not self._is_note(old):
                return None
        return places if len(places) - places.count(None) == len(options) else None

    def is_stripped(self, old: str, new: str, *, last_lines: bool = False) -> bool:
        """Return whether `new` is `old` without clutter.

        With `last_lines`, any lines may have gone from the end, as when the next heading was read as an option's.
        """
        if old == new:
            return True
        wanted = " ".join(new.split()).rstrip(STOPS + " ")
        whole = [" ".join(line.split()) for line in old.splitlines() if line.strip()]
        for lines in (whole, [line for line in whole if line in new or not self._is_note(line)]):
            text = "\n".join(lines)
            for start in _find_all(wanted, text.replace("\n", " ")):
                *headings, before = text[:start].split("\n")
                after, *following = text[start + len(wanted) :].split("\n")
                if (
                    all(map(self._is_heading, headings))
                    and (self._is_marks(before, wanted) or self._is_leading_note(before, wanted))
                    and (self._ending.fullmatch(after) or self._is_trailing_note(after))
                    and (last_lines or all(map(self._is_note, following)))
                ):
                    return True
        return False

    def _is_marks(self, before: str, text: str) -> bool:
        """Whether all that stands `before` a text on its line is numbers, labels and marks."""
        if not before.strip():
            return True
        line = before + text
        # In "a - b" and "5 - 3", the dash is a sign.
        if before.rstrip()[-1] in "-–—" and not re.match(r"[^\W\d]{2}", text):
            return False
        found = (self._numbers.match(line, bare=text[:1].isupper()), self._labels.match(line, slips=True))
        ends = [one.end for one in found if one] + [mark.end() for mark in [self._mark.match(line)] if mark]
        return any(0 < end <= len(before) and self._is_marks(before[end:].lstrip(), text) for end in ends)

    def _is_note(self, line: str) -> bool:
        """Whether the line is like "Answer: B" or "Topic: cells"."""
        return bool(self._note.match(line))

    def _is_leading_note(self, before: str, text: str) -> bool:
        """Whether the text `before` a stem, on the same line, is a note.

        A PDF's lines are joined by spaces, so only a new sentence shows where "Topic: cells" ends.
        """
        return before.endswith(" ") and not text[:1].islower() and self._is_note(before)

    def _is_trailing_note(self, after: str) -> bool:
        return after[:1] in STOPS + " " and self._is_note(after.lstrip(STOPS + " "))

    def _is_heading(self, line: str) -> bool:
        """Whether a line is a heading or a note. A heading is short, is no sentence, and is no formula like "Let x =
        5".
        """
        is_title = len(line.split()) <= MOST_HEADING_WORDS and line[-1] not in STOPS and not re.search("[=<>]", line)
        return is_title or self._is_note(line) or self._is_marks(line, "")


def _find_all(part: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(part, start + 1)) >= 0:
        yield start


def _any_word(words: Sequence[str]) -> str:
    return any_pattern(sorted(map(re.escape, words), key=len, reverse=True))
