"""Find the place of an option's letter in any of the profile's alphabets.

A letter's place depends on the alphabet: Cyrillic В is second in АВСД, third in АБВГ and fourth in АӘБВ.
A Latin B may be a slip for it. The options' labels and the other keys decide. Where they do not, nothing is guessed.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_lowercase

from normalization.numerals import ROMAN
from schemas.profile import Profile

LATIN = tuple(ascii_lowercase)
DIGITS = tuple(map(str, range(1, len(LATIN) + 1)))
# The place given for a key that names no option.
NO_OPTION = -1
# So many labels tell one alphabet from another.
TELLING_LABELS = 3
# More options than any profile allows, so that a sixth is seen as an option and not as the end of the fifth.
MOST_LABELS = 8
# Typists mix these capitals in any language. They are given here as small letters, like all labels.
_CYRILLIC_TWINS = {
    unicodedata.lookup(f"CYRILLIC SMALL LETTER {name}"): latin
    for name, latin in (("A", "a"), ("VE", "b"), ("ES", "c"), ("IE", "e"), ("EN", "h"))
}


def fold_label(label: str) -> str:
    """A label without its marks, in small letters and Western digits: "(B)" gives "b", and "②" gives "2"."""
    bare = unicodedata.normalize("NFKC", label).strip(" .()[]:-\N{ARABIC FULL STOP}").casefold()
    return str(int(bare)) if bare.isdecimal() and len(bare) < 3 else bare


class Alphabets:
    """The sequences in which options may be labelled. `chosen` is a source's `letters` setting."""

    def __init__(self, profile: Profile, chosen: Sequence[str] | None = None) -> None:
        self.profile = profile
        given = [tuple(map(fold_label, row)) for row in ([chosen] if chosen else profile.option_labels)]
        self.own = [row for row in given if row != LATIN[: len(row)]]
        self.known = {letter for row in (*self.own, LATIN) for letter in row}
        self.chosen = given[0] if chosen else ()
        twins = {own.casefold(): latin.casefold() for latin, own in profile.text.lookalikes if latin.isupper()}
        self._twins = _CYRILLIC_TWINS | twins
        # Every sequence of labels, with digits last.
        self.sequences = (*map(_lengthen, self.own), LATIN, ROMAN[:MOST_LABELS], DIGITS)
        self._shapes = [self.find_shapes(row) for row in self.sequences]
        self._places: dict[str, set[int]] = defaultdict(set)
        for row in self._shapes:
            for place, shape in enumerate(row):
                self._places[shape].add(place)

    def find_shapes(self, letters: Iterable[str]) -> tuple[str, ...]:
        """Folded letters, with those whose capitals look alike made one."""
        listed = tuple(letters)
        return tuple(map(self._twins.get, listed, listed))

    def list_places(self, label: str) -> set[int]:
        """Each place, counted from 0, that a folded label has in some sequence. Empty if it is no label."""
        return self._places.get(self._twins.get(label, label), set())

    def find_places(self, labels: Sequence[str]) -> list[int] | None:
        """The places of folded labels in the one sequence that fits them best: "b", "a", "d" gives 1, 0, 3.

        None if a label is repeated, or no sequence has them all.
        """
        shapes = self.find_shapes(labels)
        tries = [(row, tuple(labels)) for row in (*self.sequences, ("0", *DIGITS))]
        fitting = [
            [row.index(label) for label in wanted]
            for row, wanted in (*tries, *((row, shapes) for row in self._shapes))
            if set(wanted) <= set(row) and len(set(wanted)) == len(wanted)
        ]
        places = min(fitting, key=lambda places: max(places, default=0), default=[])
        return places if places and max(places) < 2 * len(places) else None

    def place_labels(self, labels: Sequence[str]) -> list[int]:
        """As `find_places`, for labels as they are printed. Unknown labels keep their order."""
        return self.find_places(list(map(fold_label, labels))) or list(range(len(labels)))


def _lengthen(row: tuple[str, ...]) -> tuple[str, ...]:
    """Continue a sequence that follows Unicode's order, so that АБВГД goes on with ЕЖЗ."""
    if any(len(letter) != 1 for letter in row) or [ord(one) - ord(row[0]) for one in row] != list(range(len(row))):
        return row
    return (*row, *(chr(ord(row[0]) + place) for place in range(len(row), MOST_LABELS)))


class DoubtfulKey(Exception):
    """A key can be read in two ways. The message is its cause in the ledger."""


class MissingSetting(DoubtfulKey):
    """A key can be read in two ways, and a setting of the source would decide. The message names the setting."""


class KeyLetters:
    """Place a source's key letters, once each has been noted. Questions that are labelled alike inform each other.

    Letters and labels are folded, and a label's index is its option's.
    """

    def __init__(self, alphabets: Alphabets) -> None:
        self._alphabets = alphabets
        # First labels -> key letter -> the most options that a question with that key has.
        self._used: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)

    def note(self, letter: str, labels: Sequence[str], size: int) -> None:
        """Learn that a question with these labels and `size` options has this key."""
        if letter in self._alphabets.known:
            used = self._find_used(labels)
            used[letter] = max(used.get(letter, 0), size)

    def place(self, letter: str, labels: Sequence[str], written: str) -> int:
        """The option's place. Raises MissingSetting if `letters` would decide, and DoubtfulKey if retyping would."""
        alphabets, used = self._alphabets, self._find_used(labels)
        if letter in labels and (letter not in used or used.keys() <= set(labels)):
            return labels.index(letter)
        if letter in alphabets.chosen and letter not in LATIN:
            return alphabets.chosen.index(letter)
        # Under А, Б, В and Г, the key Д names a lost fifth option, although it is fourth in АВСД.
        is_whole = len(labels) >= TELLING_LABELS
        if is_whole and any(
            list(row[: len(labels)]) == list(labels) and letter in row[len(labels) :] for row in alphabets.own
        ):
            return NO_OPTION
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
        raise MissingSetting(
            f"{doubt}; set " + " or ".join(f'letters = "{" ".join(row).upper()}"' for row in choices) + "."
        )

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
        """The alphabets that explain the keys best. If the keys mix two alphabets, both are given."""
        fits = {row: self._explain(row, used) for row in (LATIN, *self._alphabets.own)}
        return [
            row
            for row, (shapes, exact) in fits.items()
            if not any(shapes < more or (shapes == more and exact < closer) for more, closer in fits.values())
        ]
