"""Match two copies' options by their text, and so tell whether the copies name the same answer."""

from itertools import product

import polars as pl
from rapidfuzz.distance import Indel

from normalization.matching.difference import Gap, find_difference, read_senses, squash
from normalization.matching.lexicon import Lexicon, Memo, load_lexicon
from normalization.options import names_other_options
from pipeline.duplicates.copies import ALL_OF_THESE, NONE_OF_THESE, POINTER, Copy, read_copies
from schemas.profile import Profile


def means_same(a: str, b: str, profile: Profile) -> bool:
    """Whether two option texts differ only in spelling, spacing or notation."""
    lexicon = load_lexicon(profile.matching)
    first, second = lexicon.cut(a), lexicon.cut(b)
    if not (first and second):
        return a.strip() == b.strip()
    found = find_difference(first, second, lexicon, keep_fillers=True)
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
        self._tokens = Memo(self.lexicon.cut)
        self._keys = Memo(self._make_key)

    def align(self, a: Copy, b: Copy) -> dict[int, int]:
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
            if (likeness := self._rate_options(a, i, b, j))
        )
        for *_, i, j in likest:
            if i not in pairs and j not in pairs.values():
                pairs[i] = j
        return pairs

    def name_same_answer(self, a: Copy, b: Copy, pairs: dict[int, int]) -> bool:
        assert a.answer is not None and b.answer is not None
        named_a, named_b = self._follow(a, a.answer), self._follow(b, b.answer)
        if named_a and named_b:
            return {pairs.get(at) for at in named_a} == named_b
        if named_a or named_b:
            return self._spells_out(a, named_a, b) if named_a else self._spells_out(b, named_b, a)
        return pairs.get(a.answer) == b.answer

    def _follow(self, copy: Copy, at: int) -> set[int]:
        """The options that an option such as "both a and b" names."""
        if copy.kinds[at] != POINTER:
            return set()
        words = [token.lower() for token in self._tokens[copy.options[at]]]
        named = max(({labels[word] for word in words if word in labels} for labels in self._labels), key=len)
        return named if len(named) > 1 and at not in named and max(named) < len(copy.options) else set()

    def _spells_out(self, pointing: Copy, named: set[int], other: Copy) -> bool:
        assert other.answer is not None
        answer = self._keys[other.options[other.answer]]
        return all((self._keys[text] in answer) == (at in named) for at, text in enumerate(pointing.options))

    def _make_key(self, text: str) -> str:
        tokens = self._tokens[text]
        letters = [self.lexicon.letter_names.get(token, "") for token in tokens]
        if len(letters) > 1 and all(letters):
            return "".join(letters)
        return squash(tuple(read_senses(tokens, self.lexicon, keep_fillers=True))).lower() or text

    def _rate_options(self, a: Copy, i: int, b: Copy, j: int) -> float:
        """Zero for two different options, and more the more alike they are."""
        if a.kinds[i] == b.kinds[j] and a.kinds[i] in (NONE_OF_THESE, ALL_OF_THESE):
            return 1
        x, y = a.options[i], b.options[j]
        first, second = self._keys[x], self._keys[y]
        if first == second:
            return 2 + Indel.normalized_similarity(x, y)
        likeness = Indel.normalized_similarity(first, second, score_cutoff=0.4)
        if not likeness or (first[:-1].isdigit() and second[:-1].isdigit()):
            return 0
        found = find_difference(self._tokens[x], self._tokens[y], self.lexicon)
        if found.gap > Gap.DOUBT or not found.shared or (found.only_a and found.only_b):
            return 0
        if found.gap == Gap.DOUBT and not (first + second).isalpha():
            return 0
        return likeness
