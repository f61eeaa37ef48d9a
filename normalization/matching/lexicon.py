"""A profile's word lists for matching, in lower case and without optional marks, as the compared texts are."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, permutations
from string import ascii_lowercase
from typing import TypeVar

from normalization.matching.notation import SHOWN_MARK, SPANNING, TOKEN, spell_plainly
from normalization.matching.scripts import LOOSE_ACCENT, MAYBE_UNSPACED, UNSPACED_LETTER, is_optional, is_word
from schemas.matching import MatchingRules

Tokens = tuple[str, ...]
Key = TypeVar("Key")
Value = TypeVar("Value")

MEMO_SIZE = 50_000
SHORTEST_ROOT = 3
# Case tells Co from CO, m from M, and the genotype Aa from aa.
CASED = re.compile(r"[A-Za-z\N{GREEK CAPITAL LETTER ALPHA}-\N{GREEK SMALL LETTER OMEGA}]{1,2}|(?i:(?:(.)\1)+)")


class Memo(dict[Key, Value]):
    """A dictionary that calls a function for each missing key. It empties itself when it grows too large."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self.function = function

    def __missing__(self, key: Key) -> Value:
        if len(self) >= MEMO_SIZE:
            self.clear()
        value = self[key] = self.function(key)
        return value


class Lexicon:
    """Cuts texts into tokens, and says what a profile knows about each word."""

    def __init__(self, rules: MatchingRules) -> None:
        self.rules = rules
        # Without these two lists, matching cannot tell which words matter, so it merges much less.
        self.has_word_lists = bool(rules.fillers and rules.negations)
        self._same = {letter: group[0] for group in rules.same_letters for letter in group}
        self._letters = Memo(self._fold_letter)
        self._chunks = Memo(self._cut_chunk)
        self._sounds = str.maketrans(
            {letter: group[0] for group in rules.similar_letters for letter in group}
            | dict.fromkeys(rules.weak_letters, "")
        )
        self._sounded: Memo[str, str] = Memo(lambda word: word.lower().translate(self._sounds))
        self._endings = frozenset(("", *self._fold_all(rules.endings)))
        self._negations = frozenset("".join(self.cut(word)) for word in rules.negations)
        self._negating_prefixes = tuple(self._fold_all(rules.negating_prefixes))
        self._negating_suffix = re.compile(f"(?<=..)(?:{rules.negating_suffix or '(?!)'})$")
        self.pivots = frozenset(self._fold_all(rules.pivots))
        self.postpositions = frozenset(self._fold_all(rules.postpositions))
        self.conjunctions = frozenset(self._fold_all(rules.conjunctions))
        self.articles = frozenset(self._fold_all(rules.articles))
        self.letter_names = dict(zip(self._fold_all(rules.letter_names), ascii_lowercase, strict=False))

        # A word's or phrase's sense is the first of its synonyms, and nothing for a filler.
        meanings = {self.cut(filler): "" for filler in rules.fillers}
        # In Chinese or Thai, one negating word is several tokens.
        meanings |= {words: "".join(words) for words in map(self.cut, rules.negations) if len(words) > 1}
        for group in rules.synonyms:
            meanings |= dict.fromkeys(map(self.cut, group), "".join(self.cut(group[0])))
        self.senses = {"".join(words): sense for words, sense in meanings.items() if len(words) > 1 and sense}
        self.senses |= {words[0]: sense for words, sense in meanings.items() if len(words) == 1}
        self.phrases = {words: sense for words, sense in meanings.items() if len(words) > 1}
        self.phrase_starts = frozenset(words[:2] for words in self.phrases)
        self.phrase_firsts = frozenset(words[0] for words in self.phrases)
        self.longest_phrase = max(map(len, meanings), default=1)
        self.vague = self._sense_all(rules.vague)
        self.frame = self.vague | self._sense_all(rules.generic)
        self._pointers = [f" {' '.join(self.cut(phrase))} ".lower() for phrase in rules.pointers]
        self.number_words = frozenset(word for word, sense in self.senses.items() if sense.isdecimal())

        self.opposites: set[Tokens] = set()
        self._opposite_starts: list[Tokens] = []
        self._opposite_ends: set[Tokens] = set()
        for group in rules.opposites:
            words = ["".join(self.cut(word.strip("-"))) for word in group]
            if group[0].endswith("-"):
                self._opposite_starts += permutations(words, 2)
            if group[0].startswith("-"):
                self._opposite_ends.update(permutations(words, 2))
            else:
                self.opposites.update(permutations([self.senses.get(word) or word for word in words], 2))
        self._starts = tuple({start for start, _ in self._opposite_starts})
        ends = "|".join(re.escape(end) for end, _ in sorted(self._opposite_ends)) or "(?!)"
        self._end = re.compile(f"(..+?)({ends})(?:{'|'.join(map(re.escape, sorted(self._endings)))})")

    def cut(self, text: str) -> Tokens:
        """A text's words, numbers and signs, without case, vowel marks or punctuation."""
        shown = []
        if SPANNING.search(text):
            shown = SHOWN_MARK.findall(text)
            text = spell_plainly(SHOWN_MARK.sub(" ", text), decimal_comma=self.rules.decimal_comma)
        return (*chain.from_iterable(map(self._chunks.__getitem__, text.split())), *shown)

    def _cut_chunk(self, chunk: str) -> Tokens:
        """The tokens of a stretch of text that has no spaces."""
        if chunk.isalpha() and unicodedata.is_normalized("NFKC", chunk):
            word = chunk.translate(self._letters)
            # A word without case has no Latin letter, and so is one token.
            if word and word == word.upper() == word.lower() and not MAYBE_UNSPACED.search(chunk):
                return (word,)
        else:
            chunk = LOOSE_ACCENT.sub("", spell_plainly(chunk, decimal_comma=self.rules.decimal_comma))
            word = chunk.translate(self._letters)
        tokens = TOKEN.findall(word)
        if MAYBE_UNSPACED.search(chunk):
            tokens = [part for token in tokens for part in re.findall(UNSPACED_LETTER, token)]
        return tuple([token if CASED.fullmatch(token) else token.lower() for token in tokens])

    def _fold_letter(self, code: int) -> str:
        letter = chr(code)
        if letter.lower() in self._same:
            return self._same[letter.lower()]
        if letter.isdecimal():
            return str(int(letter))
        return "" if is_optional(letter) else letter

    def _fold_all(self, words: Iterable[str]) -> list[str]:
        return list(map(self.fold, words))

    def _sense_all(self, words: Iterable[str]) -> frozenset[str]:
        return frozenset(self.senses.get(word, word) for word in self._fold_all(words))

    def fold(self, word: str) -> str:
        """The word in lower case, without optional marks, and with one letter for each group of `same_letters`."""
        return word.translate(self._letters).lower()

    def sound_out(self, word: str) -> str:
        """A folded word without its `weak_letters`, and with one letter for each group of `similar_letters`."""
        return self._sounded[word]

    def spell_initials(self, words: Tokens) -> str | None:
        """The Latin letters that the words name, if each names one."""
        names = self.letter_names
        return "".join([names[word] for word in words]) if all(map(names.__contains__, words)) else None

    def is_subject(self, sense: str) -> bool:
        """Whether a sense says what a question is about."""
        return sense not in self.frame and (sense.isalnum() or is_word(sense))

    def is_negation(self, word: str) -> bool:
        """Whether the word is a listed negation, or ends in the negating suffix."""
        return word in self._negations or bool(self._negating_suffix.search(word))

    def count_negations(self, words: list[str]) -> int:
        """How many of the words are negations."""
        if not self.rules.negating_suffix and self._negations.isdisjoint(words):
            return 0
        return sum(map(self.is_negation, words))

    def stands_alone(self, tokens: Tokens, senses: list[str]) -> bool:
        """Whether a stem surely can be answered without its options. "Which of these" and "which is not" cannot."""
        if not self._pointers or self.count_negations(senses):
            return False
        return not any(map(f" {' '.join(tokens)} ".lower().__contains__, self._pointers))

    def have_opposite_parts(self, a: str, b: str) -> bool:
        """Whether a prefix or suffix makes two words opposites, as in "organic" and "inorganic"."""
        short, long = (a, b) if len(a) < len(b) else (b, a)
        if long.startswith(self._negating_prefixes) and len(short) < len(long):
            roots = (long.removeprefix(prefix) for prefix in self._negating_prefixes if long.startswith(prefix))
            if any(root == short or self.are_inflections(root, short) for root in roots):
                return True
        if a.startswith(self._starts) and any(a.startswith(x) and b.startswith(y) for x, y in self._opposite_starts):
            return True
        if a[:2] != b[:2]:
            return False
        if bool(self._negating_suffix.search(a)) != bool(self._negating_suffix.search(b)):
            return True
        first = self._end.fullmatch(a)
        second = first and self._end.fullmatch(b)
        return bool(first and second and first[1] == second[1] and (first[2], second[2]) in self._opposite_ends)

    def are_inflections(self, a: str, b: str) -> bool:
        """Whether two words have one root, and differ only in listed endings."""
        if a[:SHORTEST_ROOT] != b[:SHORTEST_ROOT]:
            return False
        # A root of the least length must be one of the words: Иран is not Ирак.
        shorter = min(len(a), len(b))
        roots = range(min(SHORTEST_ROOT + 1, shorter), shorter + 1)
        return any(a[at:] in self._endings and b[at:] in self._endings and a[:at] == b[:at] for at in roots)


@cache
def load_lexicon(rules: MatchingRules) -> Lexicon:
    """The lexicon of these rules. It is made only once."""
    return Lexicon(rules)
