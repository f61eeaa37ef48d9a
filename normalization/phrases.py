"""Find known phrases in a short label, whatever its case, spacing, punctuation, digits, endings or typos.

The label is read from its start, taking the longest phrase at each word. So "Home Economics" is never
"Economics", and in "Chapter 9 Class 10" the 9 belongs to the chapter.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, product
from typing import Generic, TypeVar

from rapidfuzz import process
from rapidfuzz.distance import OSA

from normalization.numerals import ROMAN
from schemas.labels import SLOT, Taxonomy

Meaning = TypeVar("Meaning")

# The highest class that a label writes as a Roman numeral.
LAST_GRADE = 12
SHORTEST_STEM = 3
LONGEST_PHRASE_WORDS = 12
MOST_GUESSES = 3
LONGEST_TYPO_WORDS = 4
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
# Each Chinese character is a word, since no space shows where a phrase ends.
_WORD = re.compile(r"\d+|[\u3400-\u9fff]|[^\d\s\u3400-\u9fff]+")
# "C++" and "C#" are not "C".
_LOOSE_SIGNS = re.compile(r"(?<![a-z])#|(?<!\+)\+(?!\+)")


class Speller:
    """Reduces words to the form in which they are compared. `templates` are all the phrases that it should know."""

    def __init__(self, taxonomy: Taxonomy, templates: Iterable[str]) -> None:
        self._same = {ord(letter): group[0] for group in taxonomy.same_letters for letter in group}
        endings = {word for ending in taxonomy.endings for word in self.split(ending)}
        self._endings = sorted(endings, key=len, reverse=True)
        self._last_letters = "".join(ending for ending in endings if len(ending) == 1)
        self._roman = {word for numeral in ROMAN[:LAST_GRADE] for word in self.split(numeral)}
        self.stem = lru_cache(maxsize=50_000)(self._stem)
        self.correct = lru_cache(maxsize=50_000)(self._correct)
        self._slots = {name: {self.spell(text) for text in texts} for name, texts in taxonomy.words.items()}
        texts = chain((SLOT.sub(" ", template) for template in templates), *taxonomy.words.values())
        # A typo rarely falls on the first letter, and near subjects often differ just there.
        self._known: dict[str, set[str]] = defaultdict(set)
        for stem in map(self.stem, self.split(" ".join(texts))):
            self._known[stem[0]].add(stem)

    def split(self, text: str) -> list[str]:
        """The words and numbers of a text, without case, accents or punctuation."""
        plain = unicodedata.normalize("NFKD", _CAMEL.sub(" ", text)).casefold()
        return _WORD.findall(_LOOSE_SIGNS.sub(" ", "".join(map(_fold_character, plain))).translate(self._same))

    def spell(self, text: str) -> str:
        """The form in which a whole phrase is compared: the stems of its words, run together."""
        return "".join(map(self.stem, self.split(text)))

    def expand(self, template: str) -> Iterator[str]:
        """The spelling of each phrase that a template stands for."""
        pieces = (self._slots[piece] if i % 2 else [self.spell(piece)] for i, piece in enumerate(SLOT.split(template)))
        return map("".join, product(*pieces))

    def _stem(self, word: str) -> str:
        # Words are joined without spaces, but "X-II" must not become "XII".
        if word.isdecimal() or word in self._roman:
            return f"<{word.lstrip('0')}>"
        word = word.removesuffix(next((end for end in self._endings if word.endswith(end, SHORTEST_STEM)), ""))
        return word[:SHORTEST_STEM] + word[SHORTEST_STEM:].rstrip(self._last_letters)

    def _correct(self, word: str) -> tuple[str, ...]:
        """The known stems that `word` most likely stands for, or else its own."""
        stem = self.stem(word)
        known = self._known.get(stem[0], ())
        if stem in known or stem[0] == "<":
            return (stem,)
        near = process.extract(stem, known, scorer=OSA.distance, score_cutoff=2, limit=None)
        likely = sorted((typos, other) for other, typos, _ in near if typos <= _allow_typos(word, stem, other))
        return tuple(other for typos, other in likely[:MOST_GUESSES] if typos == likely[0][0]) or (stem,)


def _allow_typos(word: str, stem: str, other: str) -> int:
    """Short words lie close together ("geo", "gen"), so in them only swapped letters are a typo."""
    shorter = min(len(stem), len(other))
    if shorter >= 9:
        return 2
    return (shorter >= 5 and len(word) >= 6) or (shorter >= 4 and sorted(stem) == sorted(other))


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if character == "&":
        return " and "
    if unicodedata.combining(character) or category in ("Cf", "Lm"):
        return ""
    return character if category[0] in "LM" or character in "+#" else " "


class PhraseBook(Generic[Meaning]):
    """`phrases` maps each phrase, as `speller` spells it, to its meaning."""

    def __init__(self, speller: Speller, phrases: Mapping[str, Meaning]) -> None:
        self._speller, self._phrases = speller, phrases

    def read(self, text: str) -> list[Meaning | str]:
        """The meaning of each phrase in `text`, in order, with the words that belong to none."""
        words = self._speller.split(text)
        stems = [self._speller.stem(word) for word in words]
        corrected = [self._speller.correct(word) for word in words]
        found: list[Meaning | str] = []
        start = 0
        while start < len(words):
            window = slice(start, start + LONGEST_PHRASE_WORDS)
            length, meaning = self._match(stems[window], corrected[window])
            found.append(words[start] if meaning is None else meaning)
            start += length
        return found

    def _match(self, stems: list[str], corrected: list[tuple[str, ...]]) -> tuple[int, Meaning | None]:
        for length in range(len(stems), 0, -1):
            if (meaning := self._phrases.get("".join(stems[:length]))) is not None:
                return length, meaning
            if length <= LONGEST_TYPO_WORDS:
                meanings = {self._phrases.get("".join(guess)) for guess in product(*corrected[:length])} - {None}
                if len(meanings) == 1:
                    return length, meanings.pop()
        return 1, None
