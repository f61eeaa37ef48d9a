"""Read option letters in any of the profile's alphabets.

A letter's place depends on the alphabet: Cyrillic В is second in АВСД, third in АБВГ and fourth in АӘБВ.
The other letters in use decide. Where they do not, nothing is guessed.
"""

import re
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Annotated

from pydantic import BeforeValidator, Field

from pipeline.sources import limits
from pipeline.sources.disk import FileError
from pipeline.sources.rows import NO_OPTION
from schemas.profile import Profile

LATIN = tuple(ascii_lowercase)
CYRILLIC_VE = "\N{CYRILLIC SMALL LETTER VE}"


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

    def place_keys(self, used: Mapping[str, int]) -> dict[str, int]:
        """The position of each folded letter, given the most options that a question with that key has."""
        places = {letter: LATIN.index(letter) for letter in used if letter in LATIN}
        own = sorted(letter for letter in used if any(letter in row for row in self.own))
        if not own:
            return places
        readings = [{letter: row.index(letter) if letter in row else NO_OPTION for letter in own} for row in self.own]
        scores = [sum(0 <= place < used[letter] for letter, place in reading.items()) for reading in readings]
        best = [reading for reading, score in zip(readings, scores, strict=True) if score == max(scores)]
        for letter in own:
            found = {reading[letter] for reading in best} - {NO_OPTION}
            if len(found) > 1:
                choices = [" ".join(row).upper() for row, one in zip(self.own, readings, strict=True) if one in best]
                raise FileError(
                    f'the key "{letter.upper()}" could be option {" or ".join(str(n + 1) for n in sorted(found))}; '
                    "set " + " or ".join(f'letters = "{choice}"' for choice in choices) + "."
                )
            places[letter] = found.pop() if found else NO_OPTION
        # Among А, Б, В and Г, a Latin B is as likely a slip for the third letter as the name of the second.
        if places.get(CYRILLIC_VE, 1) != 1 and "b" in places and not {"c", "d"} & places.keys():
            places["b"] = NO_OPTION
        return places
