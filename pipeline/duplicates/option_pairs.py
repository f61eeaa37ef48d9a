"""Pair the options of two copies by their text, and tell whether the copies name the same answer."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from normalization.matching.difference import find_difference
from normalization.matching.lexicon import Lexicon, Memo, load_lexicon
from normalization.matching.scripts import is_word
from normalization.matching.senses import ParsedText, flatten, parse_text, trim_number
from normalization.matching.spelling import Gap
from pipeline.duplicates.copies import ALL_OF_THESE, NONE_OF_THESE, PLAIN, POINTER, ComparedCopy
from schemas.profile import Profile

DIGITS = frozenset("0123456789")
ROMAN = re.compile(r"(?<![A-Za-z])[IVX]+(?![A-Za-z.])")
LIST_MARK = re.compile("[,;\N{ARABIC COMMA}\N{ARABIC SEMICOLON}] ")


@dataclass(slots=True)
class ParsedOption:
    """An option in the forms by which it is compared."""

    text: str
    parsed: ParsedText
    # Two options are surely one if either of these is equal.
    key: str
    gist: str | int
    # Each of these two is None where the option has none.
    numbers: list[str] | None
    # What tells Alexander I from Alexander II, and vitamin A from vitamin C.
    marks: set[str] | None
    # As a scan leaves it: 10⁶ as 106.
    flat: str


class OptionMatcher:
    """Compares the options of copies. It remembers each option that it has parsed."""

    def __init__(self, profile: Profile) -> None:
        self.lexicon: Lexicon = load_lexicon(profile.matching)
        self._labels = [
            {label.lower(): at for at, text in enumerate(labels) for label in self.lexicon.cut(text)}
            for labels in (*profile.option_labels, "12345")
        ]
        self._options = Memo(self._read_option)

    def pair_equal(self, a: ComparedCopy, b: ComparedCopy) -> dict[int, int]:
        """For each of a's options that b has letter for letter, its position in b."""
        places = {text: at for at, text in enumerate(b.options)}
        return {at: places.pop(text) for at, text in enumerate(a.options) if text in places}

    def pair_all(self, a: ComparedCopy, b: ComparedCopy, *, strictly: bool = False) -> dict[int, int]:
        """For each of a's options that b also has, its position in b. The most alike texts pair first.

        An option may be respelt or have added words. With `strictly`, or without word lists, it may only be respelt.
        """
        pairs = self.pair_equal(a, b)
        if len(pairs) == min(len(a.options), len(b.options)):
            return pairs
        strictly = strictly or not self.lexicon.has_word_lists
        rest_a = {at: self._options[text, a.kinds[at]] for at, text in enumerate(a.options) if at not in pairs}
        taken = pairs.values()
        rest_b = {at: self._options[text, b.kinds[at]] for at, text in enumerate(b.options) if at not in taken}
        alike = [
            (-likeness, x.text, y.text, i, j)
            for i, x in rest_a.items()
            for j, y in rest_b.items()
            if (x.key == y.key or (x.gist == y.gist and not _both_given_and_differ(x.marks, y.marks)))
            and (likeness := 1 + Indel.normalized_similarity(x.text, y.text))
        ]
        _take_alike(alike, pairs)
        if len(pairs) == min(len(a.options), len(b.options)):
            return pairs
        alike = [
            (-likeness, x.text, y.text, i, j)
            for i, x in rest_a.items()
            if i not in pairs
            for j, y in rest_b.items()
            if j not in taken and (likeness := self._rate(x, y)) > strictly
        ]
        _take_alike(alike, pairs)
        return pairs

    def name_same_answer(self, a: ComparedCopy, b: ComparedCopy, pairs: dict[int, int]) -> bool:
        """Whether two copies with keys have the same answer, given their paired options."""
        assert a.answer is not None and b.answer is not None
        if POINTER not in (a.kinds[a.answer], b.kinds[b.answer]):
            return pairs.get(a.answer) == b.answer
        named_a, named_b = self._follow(a, a.answer), self._follow(b, b.answer)
        if named_a and named_b:
            return {pairs.get(at) for at in named_a} == named_b
        if named_a:
            return self._spells_out(b.options[b.answer], a, named_a)
        return self._spells_out(a.options[a.answer], b, named_b) if named_b else pairs.get(a.answer) == b.answer

    def are_small_numbers(self, copy: ComparedCopy) -> bool:
        """Whether each option is a number from 0 to 9."""
        options = zip(copy.options, copy.kinds, strict=True)
        return all(kind != PLAIN or self._options[text, kind].gist in DIGITS for text, kind in options)

    def _follow(self, copy: ComparedCopy, at: int) -> set[int]:
        """The options that an option such as "both a and b" or "all of these" stands for."""
        plain = {place for place, kind in enumerate(copy.kinds) if kind == PLAIN}
        if copy.kinds[at] == ALL_OF_THESE:
            return plain
        if copy.kinds[at] != POINTER:
            return set()
        words = [token.lower() for token in self.lexicon.cut(copy.options[at])]
        if any(map(self.lexicon.is_negation, words)):
            return set()
        named = max(({labels[word] for word in words if word in labels} for labels in self._labels), key=len)
        if not named and str(len(plain)) in map(self.lexicon.senses.get, words):
            return plain  # "the first three", of three
        return named if named <= plain else set()

    def _spells_out(self, answer: str, pointing: ComparedCopy, named: set[int]) -> bool:
        """Whether `answer` has the words of exactly the options that the other copy's answer points to."""
        words = set(self.lexicon.cut(answer))
        plain = (at for at, kind in enumerate(pointing.kinds) if kind == PLAIN)
        return named == {at for at in plain if words.issuperset(self.lexicon.cut(pointing.options[at]))}

    def _read_option(self, given: tuple[str, int]) -> ParsedOption:
        text, kind = given
        parsed = parse_text(text, self.lexicon)
        if not parsed.senses:
            # In a grammar question, a filler is the whole option.
            parsed = parse_text(text, self.lexicon, keep_fillers=True)
        senses, numbers = parsed.senses, []
        if not is_word(parsed.key):
            senses = list(map(trim_number, senses))
            numbers = [trim_number(token) for token in parsed.tokens if token[-1].isdigit()]
        gist = kind if kind in (NONE_OF_THESE, ALL_OF_THESE) else " ".join(senses) or text
        marks, last = set(ROMAN.findall(text)), parsed.tokens[-1] if parsed.tokens else ""
        if len(last) == 1 and last in self.lexicon.pivots:
            marks.add(last.lower())
        key, flat = parsed.key.lower() or text, flatten(parsed.tokens) or text
        return ParsedOption(text, parsed, key, gist, numbers or None, marks or None, flat)

    def _count_parts(self, option: ParsedOption) -> int:
        """How many things the option lists."""
        conjunctions = self.lexicon.conjunctions.intersection(option.parsed.tokens)
        return 1 + len(LIST_MARK.findall(option.text)) + len(conjunctions)

    def _rate(self, x: ParsedOption, y: ParsedOption) -> float:
        """Zero for two different options, up to 1 for two that may be one, and more for two spellings of one."""
        if x.flat == y.flat:
            return 0.9
        if _both_given_and_differ(x.numbers, y.numbers) or _both_given_and_differ(x.marks, y.marks):
            return 0
        a, b = x.parsed, y.parsed
        likeness = Indel.normalized_similarity(x.key, y.key)
        if likeness < 0.55 and set(a.tokens).isdisjoint(b.senses) and x.key.isascii() == y.key.isascii():
            return 0
        found = find_difference(a, b, self.lexicon)
        is_swapped = _has_more_than_initials(found.only_a, found.only_b) and _has_more_than_initials(
            found.only_b, found.only_a
        )
        if found.gap > Gap.DOUBT or not found.shared or is_swapped:
            return 0
        # "2x" is not "2xy", nor "a-b" "b-a"; but "1000" is "1000 W".
        is_formula = (a.key + b.key).isascii() and not (a.key + b.key).isalpha()
        if is_formula and (found.gap == Gap.DOUBT or not all(sense[0].isdigit() for sense in found.shared)):
            return 0
        # "Mirza Ghalib" is "Ghalib", but "Ghalib and Mir" is not.
        extra = len(found.only_a) + len(found.only_b)
        more_parts = self._count_parts(x) - self._count_parts(y) if extra else 0
        if (found.only_a and more_parts > 0) or (found.only_b and more_parts < 0):
            return 0
        return (1 + likeness) / 2 / (1 + extra) + (not extra and found.gap < Gap.DOUBT)


def _both_given_and_differ(a: object, b: object) -> bool:
    return a is not None and b is not None and a != b


def _has_more_than_initials(words: list[str], others: list[str]) -> bool:
    """Whether any word is more than the initial of one of the `others`, as in "M. Auezov" for "Mukhtar Auezov"."""
    return bool(words) and not {other[0] for other in others}.issuperset(words)


def _take_alike(alike: list[tuple[float, str, str, int, int]], pairs: dict[int, int]) -> None:
    # Ties fall to the text, so that the result does not depend on the order of the options.
    for _, _, _, i, j in sorted(alike):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
