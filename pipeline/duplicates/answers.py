"""Match two copies' options by their text, and so tell whether the copies name the same answer."""

from itertools import product

import polars as pl
from rapidfuzz.distance import Indel

from normalization.matching.difference import find_difference
from normalization.matching.lexicon import Lexicon, Memo, load_lexicon
from normalization.matching.reading import Reading, read_text
from normalization.matching.spelling import Gap
from normalization.options import names_other_options
from pipeline.duplicates.copies import ALL_OF_THESE, NONE_OF_THESE, PLAIN, POINTER, Copy, read_copies
from schemas.profile import Profile

# Two options' likeness is above 0 if they may be one, and above these if they are surely so.
RESPELT, SAME = 1, 2


def means_same(a: str, b: str, profile: Profile) -> bool:
    """Whether two option texts differ only in spelling, spacing or notation."""
    lexicon = load_lexicon(profile.matching)
    first, second = (read_text(text, lexicon, keep_fillers=True) for text in (a, b))
    if not (first.tokens and second.tokens):
        return a.strip() == b.strip()
    found = find_difference(first, second, lexicon)
    return found.gap <= Gap.SPELLING and not found.only_a and not found.only_b


def find_conflicts(items: pl.DataFrame, profile: Profile) -> pl.Series:
    """The `item_id`s whose keyed copies name different answers."""
    answer = pl.col("options").list.get("answer", null_on_oob=True)
    keyed = items.filter(answer.is_not_null()).filter(pl.col("item_id").is_duplicated())
    # Most copies give the very same text, which settles it unless that text points at other options.
    points = names_other_options(answer, profile)
    keyed = keyed.filter((answer.n_unique().over("item_id") > 1) | points.any().over("item_id"))
    matcher, copies = OptionMatcher(profile), read_copies(keyed, range(keyed.height), profile)
    firsts: dict[str, Copy] = {}
    conflicts: dict[str, None] = {}
    for item_id, copy in zip(keyed["item_id"], copies.values(), strict=True):
        first = firsts.setdefault(item_id, copy)
        if item_id not in conflicts and not matcher.name_same_answer(first, copy, matcher.align(first, copy)):
            conflicts[item_id] = None
    return pl.Series("item_id", list(conflicts), pl.String)


class OptionMatcher:
    def __init__(self, profile: Profile) -> None:
        self.lexicon: Lexicon = load_lexicon(profile.matching)
        self._labels = [
            {label.lower(): at for at, text in enumerate(labels) for label in self.lexicon.cut(text)}
            for labels in (*profile.option_labels, "12345")
        ]
        self._readings = Memo(self._read_option)
        self._likeness = Memo(self._rate_texts)

    def align(self, a: Copy, b: Copy, *, strictly: bool = False) -> dict[int, int]:
        """For each of a's options that b has too, its position in b. The likest texts pair first."""
        places = {text: at for at, text in enumerate(b.options)}
        pairs = {at: places.pop(text) for at, text in enumerate(a.options) if text in places}
        if len(pairs) == len(a.options) or not places:
            return pairs
        rest = [at for at in range(len(a.options)) if at not in pairs]
        # Ties fall to the text, so that the result does not depend on the order of the options.
        likest = sorted(
            (-likeness, a.options[i], b.options[j], i, j)
            for i, j in product(rest, places.values())
            if (likeness := self._rate_options(a, i, b, j)) > (RESPELT if strictly else 0)
        )
        for *_, i, j in likest:
            if i not in pairs and j not in pairs.values():
                pairs[i] = j
        return pairs

    def name_same_answer(self, a: Copy, b: Copy, pairs: dict[int, int]) -> bool:
        assert a.answer is not None and b.answer is not None
        if POINTER not in (a.kinds[a.answer], b.kinds[b.answer]):
            return pairs.get(a.answer) == b.answer
        named_a, named_b = self._follow(a, a.answer), self._follow(b, b.answer)
        if named_a and named_b:
            return {pairs.get(at) for at in named_a} == named_b
        if named_a:
            return self._spells_out(b.options[b.answer], a, named_a)
        return self._spells_out(a.options[a.answer], b, named_b) if named_b else pairs.get(a.answer) == b.answer

    def are_small_numbers(self, copy: Copy) -> bool:
        senses = (self._readings[text].senses for text, kind in zip(copy.options, copy.kinds, strict=True) if not kind)
        return all(len(sense) == 1 and len(sense[0]) == 1 and sense[0].isdigit() for sense in senses)

    def _follow(self, copy: Copy, at: int) -> set[int]:
        """The options that an option such as "both a and b" or "all of these" stands for."""
        if copy.kinds[at] == ALL_OF_THESE:
            return {place for place, kind in enumerate(copy.kinds) if kind == PLAIN}
        if copy.kinds[at] != POINTER:
            return set()
        words = [token.lower() for token in self._readings[copy.options[at]].tokens]
        if any(map(self.lexicon.is_negation, words)):
            return set()
        named = max(({labels[word] for word in words if word in labels} for labels in self._labels), key=len)
        return named if named and at not in named and max(named) < len(copy.options) else set()

    def _spells_out(self, answer: str, pointing: Copy, named: set[int]) -> bool:
        words = self._readings[answer].words
        plain = (at for at, kind in enumerate(pointing.kinds) if kind == PLAIN)
        return named == {at for at in plain if self._readings[pointing.options[at]].words <= words}

    def _read_option(self, text: str) -> Reading:
        # In a grammar question, a filler is the whole option.
        reading = read_text(text, self.lexicon)
        return reading if reading.senses else read_text(text, self.lexicon, keep_fillers=True)

    def _rate_options(self, a: Copy, i: int, b: Copy, j: int) -> float:
        if a.kinds[i] == b.kinds[j] and a.kinds[i] in (NONE_OF_THESE, ALL_OF_THESE):
            return SAME
        return self._likeness[a.options[i], b.options[j]]

    def _rate_texts(self, texts: tuple[str, str]) -> float:
        """Zero for two different options, and more the more alike they are."""
        a, b = self._readings[texts[0]], self._readings[texts[1]]
        if not (a.tokens and b.tokens):
            return 0
        if a.senses == b.senses or a.key.lower() == b.key.lower():
            return SAME + Indel.normalized_similarity(*texts)
        likeness = Indel.normalized_similarity(a.key, b.key)
        if likeness < 0.5 and a.words.isdisjoint(b.senses) and a.key.isascii() == b.key.isascii():
            return 0
        found = find_difference(a, b, self.lexicon)
        if found.gap > Gap.DOUBT or not found.shared or (found.only_a and found.only_b):
            return 0
        # "2x" is not "2xy", nor "a-b" "b-a"; but "1000" is "1000 W".
        is_formula = (a.key + b.key).isascii() and not (a.key + b.key).isalpha()
        if is_formula and (found.gap == Gap.DOUBT or not all(sense[0].isdigit() for sense in found.shared)):
            return 0
        extra = len(found.only_a) + len(found.only_b)
        return (1 + likeness) / 2 / (1 + extra) + (0 if extra or found.gap == Gap.DOUBT else RESPELT)
