"""Find known phrases in a short label, whatever its case, spacing, punctuation, digits or endings.

The label is read from its start, taking the longest phrase at each word. So "Home Economics" is never
"Economics", and in "Chapter 9 Class 10" the 9 belongs to the chapter.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import groupby, product
from typing import Generic, TypeVar

from rapidfuzz import process
from rapidfuzz.distance import OSA

from schemas.labels import SLOT, Taxonomy

Meaning = TypeVar("Meaning")

ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
SHORTEST_STEM = 3
LONGEST_PHRASE_WORDS = 12
# One typo is forgiven from six letters on, and two from twelve: "ecology" is two from "biology".
LETTERS_PER_TYPO, MOST_TYPOS = 6, 2
LONGEST_TYPO_WORDS = 4
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WORD = re.compile(r"\d+|[^\d\s]+")
# "C++" and "C#" are not "C".
_LOOSE_SIGNS = re.compile(r"(?<![a-z])#|(?<!\+)\+(?!\+)")


class Speller:
    """Reduces words to the form in which they are compared."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._words = taxonomy.words
        self._same = {ord(letter): group[0] for group in taxonomy.same_letters for letter in group}
        self._endings = sorted({self._fold(end) for end in taxonomy.endings} - {""}, key=len, reverse=True)
        self._roman = {self._fold(numeral) for numeral in ROMAN}
        self.stem = lru_cache(maxsize=50_000)(self._stem)
        self.spell = lru_cache(maxsize=50_000)(self._spell)

    def split(self, text: str) -> list[str]:
        return _WORD.findall(_LOOSE_SIGNS.sub(" ", self._fold(_CAMEL.sub(" ", text), same=False)).translate(self._same))

    def expand(self, template: str) -> Iterator[str]:
        """The key of each phrase that a template stands for."""
        pieces = [self._words[piece] if i % 2 else (piece,) for i, piece in enumerate(SLOT.split(template))]
        return map("".join, product(*({self.spell(text) for text in piece} for piece in pieces)))

    def _spell(self, text: str) -> str:
        return "".join(map(self.stem, self.split(text)))

    def _fold(self, text: str, same: bool = True) -> str:
        folded = "".join(map(_fold_character, unicodedata.normalize("NFKD", text).casefold()))
        return folded.translate(self._same) if same else folded

    def _stem(self, word: str) -> str:
        # Words are joined without spaces, but "X-II" must not become "XII".
        if word.isdecimal() or word in self._roman:
            return f"<{word.lstrip('0')}>"
        while ending := next((e for e in self._endings if word.endswith(e, SHORTEST_STEM)), None):
            word = word.removesuffix(ending)
        return word


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if unicodedata.combining(character) or category in ("Cf", "Lm"):
        return ""
    return character if category[0] in "LM" or character in "+#" else " "


class PhraseBook(Generic[Meaning]):
    """`phrases` maps keys to meanings. Those in `forgiving` are also found through a typo."""

    def __init__(self, speller: Speller, phrases: Mapping[str, Meaning], forgiving: set[str]) -> None:
        self._speller, self._phrases = speller, phrases
        # A typo rarely falls on the first letter, and near subjects often differ just there.
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for key in sorted(forgiving):
            if key and "<" not in key:
                self._by_initial[key[0]].append(key)

    def read(self, text: str) -> list[Meaning | str]:
        """The meaning of each phrase in `text`, in order, with the words that belong to none."""
        words = self._speller.split(text)
        stems = [self._speller.stem(word) for word in words]
        found: list[Meaning | str] = []
        start = 0
        while start < len(words):
            length, meaning = self._match(words[start:], stems[start:])
            found.append(words[start] if meaning is None else meaning)
            start += length
        return found

    def _match(self, words: list[str], stems: list[str]) -> tuple[int, Meaning | None]:
        for length in range(min(len(words), LONGEST_PHRASE_WORDS), 0, -1):
            meaning = self._phrases.get("".join(stems[:length]))
            if meaning is None and length <= LONGEST_TYPO_WORDS:
                meaning = self._forgive(words[:length], stems[:length])
            if meaning is not None:
                return length, meaning
        return 1, None

    def _forgive(self, words: list[str], stems: list[str]) -> Meaning | None:
        key = "".join(stems)
        typos = min(sum(map(len, words)) // LETTERS_PER_TYPO, MOST_TYPOS)
        # A whole short word is no typo, and neither are words that are each known.
        if not typos or "<" in key or len(words[-1]) <= typos or all(stem in self._phrases for stem in stems):
            return None
        known = self._by_initial.get(key[0], ())
        near = process.extract(key, known, scorer=OSA.distance, score_cutoff=typos, limit=None)
        for _, nearest in groupby(near, key=lambda hit: hit[1]):
            meanings = {self._phrases[hit[0]] for hit in nearest}
            return meanings.pop() if len(meanings) == 1 else None
        return None
