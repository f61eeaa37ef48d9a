"""Read option letters in any of the profile's alphabets.

A letter's place depends on the alphabet: Cyrillic В is second in АВСД, third in АБВГ and fourth in АӘБВ.
A Latin B may be a slip for it. The options' labels and the other keys decide. Where they do not, nothing is guessed.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from typing import Annotated

from pydantic import BeforeValidator, Field

from pipeline.sources.rows import NO_OPTION
from pipeline.util import limits
from schemas.errors import FileError
from schemas.profile import Profile

LATIN = tuple(ascii_lowercase)
# So many labels tell one alphabet from another.
TELLING_LABELS = 3


def _split_letters(given: object) -> object:
    return (re.findall(r"\w+", given) if re.search(r"\W", given) else list(given)) if isinstance(given, str) else given


# The `letters` setting: "АБВГД", "الف ب ج د" or a list.
Letters = Annotated[tuple[str, ...], BeforeValidator(_split_letters), Field(min_length=2)]


def fold_label(label: str) -> str:
    return label.strip(" .()").casefold()


class Alphabets:
    def __init__(self, profile: Profile, chosen: Sequence[str] | None = None) -> None:
        self.profile = profile
        given = [tuple(letter.casefold() for letter in row) for row in ([chosen] if chosen else profile.option_labels)]
        self.own = [row for row in given if row != LATIN[: len(row)]]
        self.known = {letter for row in (*self.own, LATIN) for letter in row}
        self.chosen = given[0] if chosen else ()
        self._twins = {own.casefold(): latin.casefold() for latin, own in profile.text.lookalikes if latin.isupper()}

    def find_shapes(self, letters: Iterable[str]) -> tuple[str, ...]:
        """Folded letters, with those whose capitals look alike made one."""
        return tuple(self._twins.get(letter, letter) for letter in letters)

    def place_labels(self, labels: Sequence[str]) -> list[int]:
        """Where the options with these labels belong: "B", "A", "D" gives 1, 0, 3. Unknown labels keep their order."""
        folded = list(map(fold_label, labels))
        numbers = [tuple(map(str, range(first, first + limits.MAX_OPTIONS))) for first in (0, 1)]
        fitting = [
            [row.index(label) for label in folded]
            for row in (*self.own, LATIN, *numbers)
            if set(folded) <= set(row) and len(set(folded)) == len(folded)
        ]
        places = min(fitting, key=lambda places: max(places, default=0), default=[])
        return places if places and max(places) < 2 * len(places) else list(range(len(labels)))


class DoubtfulKey(Exception):
    """One question's key can be read in two ways. The message is its cause in the ledger."""


class KeyLetters:
    """Place a source's key letters, once each has been noted. Questions that are labelled alike inform each other.

    Letters and labels are folded, and a label's index is its option's.
    """

    def __init__(self, alphabets: Alphabets) -> None:
        self._alphabets = alphabets
        # First labels -> key letter -> the most options that a question with that key has.
        self._used: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)

    def note(self, letter: str, labels: Sequence[str], size: int) -> None:
        if letter in self._alphabets.known:
            used = self._find_used(labels)
            used[letter] = max(used.get(letter, 0), size)

    def place(self, letter: str, labels: Sequence[str], written: str) -> int:
        """Raises FileError if the `letters` setting would settle it, and DoubtfulKey if only retyping would."""
        alphabets, used = self._alphabets, self._find_used(labels)
        if letter in labels and (letter not in used or used.keys() <= set(labels)):
            return labels.index(letter)
        if letter in alphabets.chosen and letter not in LATIN:
            return alphabets.chosen.index(letter)
        (shape,) = alphabets.find_shapes([letter])
        rows = self._find_likely_rows(used)
        found = {shapes.index(shape) for shapes in map(alphabets.find_shapes, rows) if shape in shapes}
        if shape in (printed := alphabets.find_shapes(labels)):
            # The labels may be only the first of their alphabet, in a source whose other questions have more options.
            longer = [row for row in (LATIN, *alphabets.own) if alphabets.find_shapes(row[: len(labels)]) == printed]
            keys = set(alphabets.find_shapes(used))
            covered = keys & set(printed) | self._explain(longer[0] if longer else (), used)[0]
            are_likely = not any(covered < self._explain(row, used)[0] for row in rows)
            if letter in labels and are_likely:
                return labels.index(letter)
            # Under А, Б, В and Г, a capital B is the third letter if the second is written as Б and no key is C or D.
            is_slip = letter in LATIN[: len(labels)] and letter.upper() in written
            if is_slip and covered == keys and labels[LATIN.index(letter)] in used:
                return printed.index(shape)
            if are_likely or letter in labels:
                found.add(printed.index(shape))
        if letter in LATIN:
            found.add(LATIN.index(letter))
        if len(found) < 2:
            return found.pop() if found else NO_OPTION
        doubt = f'the key "{letter.upper()}" could be option {" or ".join(str(place + 1) for place in sorted(found))}'
        if letter in LATIN:
            raise DoubtfulKey(f"{doubt}, as it is a Latin letter among others; retype it.")
        choices = [row for row in alphabets.own if letter in row and row.index(letter) in found]
        raise FileError(f"{doubt}; set " + " or ".join(f'letters = "{" ".join(row).upper()}"' for row in choices) + ".")

    def _find_used(self, labels: Sequence[str]) -> dict[str, int]:
        first = labels[:TELLING_LABELS]
        return self._used[self._alphabets.find_shapes(first) if self._alphabets.known.issuperset(first) else ()]

    def _explain(self, row: Sequence[str], used: dict[str, int]) -> tuple[set[str], set[str]]:
        """The keys that name an option in this alphabet: by their shape, and exactly as typed."""
        shapes = self._alphabets.find_shapes
        sizes = zip(shapes(used), used.values(), strict=True)
        return (
            {shape for shape, size in sizes if shape in shapes(row[:size])},
            {letter for letter, size in used.items() if letter in row[:size]},
        )

    def _find_likely_rows(self, used: dict[str, int]) -> list[tuple[str, ...]]:
        """The alphabets that no other outdoes. Keys that mix two leave both."""
        fits = {row: self._explain(row, used) for row in (LATIN, *self._alphabets.own)}
        return [
            row
            for row, (shapes, exact) in fits.items()
            if not any(shapes < more or (shapes == more and exact < closer) for more, closer in fits.values())
        ]
