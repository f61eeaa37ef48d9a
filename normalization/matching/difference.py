"""Say what differs between two texts, which matters more than how much.

"When was he born?" is nearer to "When did he die?" than to most of its own rewordings.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

from rapidfuzz.distance import OSA, Indel

from normalization.matching.lexicon import Lexicon, Tokens

# Signs that typists leave out, or that turn up as punctuation.
LOOSE_SIGNS = frozenset("()[]{}^°×'/:")
# Past this many unmatched words on a side, two texts are not variants, and pairing the words is wasted work.
MOST_UNMATCHED = 12


class Gap(IntEnum):
    """The worst difference between the parts of two texts that correspond."""

    NONE = 0  # spacing, notation, fillers, synonyms, inflections
    SPELLING = 1  # a long word is spelt otherwise
    DOUBT = 2  # a short word is spelt otherwise; case, brackets or word order differ
    ODD_VALUE = 3  # one text has a number, a sign or a negation where the other has none
    CLASH = 4  # another number or sign, or an opposite


@dataclass(slots=True)
class Difference:
    gap: Gap = Gap.NONE
    # The senses that both have, and those that nothing in the other text accounts for.
    shared: list[str] = field(default_factory=list)
    only_a: list[str] = field(default_factory=list)
    only_b: list[str] = field(default_factory=list)


def find_difference(a: Tokens, b: Tokens, lexicon: Lexicon, *, keep_fillers: bool = False) -> Difference:
    if squash(a) == squash(b):
        return Difference(shared=read_senses(a, lexicon))
    a, b = _rejoin(a, b), _rejoin(b, a)
    first, second = (read_senses(tokens, lexicon, keep_fillers=keep_fillers) for tokens in (a, b))
    if first == second:
        return Difference(shared=first)
    (shared, only_a), (also_shared, only_b) = _subtract(first, second), _subtract(second, first)
    found = Difference(Gap.NONE if shared == also_shared else Gap.DOUBT, shared, only_a, only_b)
    if max(len(only_a), len(only_b)) > MOST_UNMATCHED:
        return found
    _compare_values(found, a, b, lexicon)
    if found.gap < Gap.CLASH:
        _compare_words(found, a, b, lexicon)
    return found


def squash(tokens: Tokens) -> str:
    """The tokens as one key. Only numbers stay apart: "2 1/2" is not "21/2"."""
    key = "".join(tokens)
    return key if key.isalpha() else "".join([f"{token} " if token[-1].isdigit() else token for token in tokens])


def read_senses(tokens: Tokens, lexicon: Lexicon, *, keep_fillers: bool = False) -> list[str]:
    """What the tokens mean: one word for all its synonyms, digits for a number, and no fillers."""
    sense_of = lexicon.senses.get
    senses = list(map(sense_of, tokens, tokens))
    if not lexicon.phrase_starts.isdisjoint(pairwise(tokens)):
        _read_phrases(tokens, senses, lexicon)
    if keep_fillers:
        senses = [token if sense_of(token) == "" else sense for token, sense in zip(tokens, senses, strict=True)]
    senses = list(filter(None, senses))
    return senses if "".join(senses).isalpha() else _add_up_numbers(senses, tokens)


def _read_phrases(tokens: Tokens, senses: list[str], lexicon: Lexicon) -> None:
    free = 0
    for at, start in enumerate(pairwise(tokens)):
        if at >= free and start in lexicon.phrase_starts:
            for end in range(min(len(tokens), at + lexicon.longest_phrase), at + 1, -1):
                if tokens[at:end] in lexicon.phrases:
                    senses[at:end] = [lexicon.phrases[tokens[at:end]], *[""] * (end - at - 1)]
                    free = end
                    break


def _add_up_numbers(senses: list[str], tokens: Tokens) -> list[str]:
    """Read "30 thousand" as 30000 and "twenty five" as 25."""
    added: list[str] = []
    for sense in senses:
        if added and sense.isdigit() and sense not in tokens and added[-1].isdigit() and len(added[-1]) < 12:
            before, number = int(added[-1]), int(sense)
            if number >= 100 and sense.strip("0") == "1" and before < number:
                added[-1] = str(before * number)
                continue
            if before > number and added[-1].endswith("0" * len(sense)):
                added[-1] = str(before + number)
                continue
        added.append(sense)
    return added


def _rejoin(tokens: Tokens, other: Tokens) -> Tokens:
    """Join the neighbours that the other text writes as one word."""
    wanted = set(other).difference(tokens)
    text = "".join(tokens)
    wanted = {word for word in wanted if word in text and word.isalpha()}
    if not wanted:
        return tokens
    joined, at = [], 0
    while at < len(tokens):
        size = next((size for size in (2, 3, 4) if "".join(tokens[at : at + size]) in wanted), 1)
        joined.append("".join(tokens[at : at + size]))
        at += size
    return tuple(joined)


def _subtract(senses: list[str], other: list[str]) -> tuple[list[str], list[str]]:
    """Split `senses` into those that `other` has too and the rest, counting repeats."""
    left = dict.fromkeys(other, 0)
    for sense in other:
        left[sense] += 1
    shared, rest = [], []
    for sense in senses:
        if left.get(sense):
            left[sense] -= 1
            shared.append(sense)
        else:
            rest.append(sense)
    return shared, rest


def _compare_values(found: Difference, a: Tokens, b: Tokens, lexicon: Lexicon) -> None:
    """Account for the numbers, signs and negations that only one text has."""
    values_a, values_b = ([sense for sense in only if not sense.isalpha()] for only in (found.only_a, found.only_b))
    if values_a or values_b:
        found.only_a = [sense for sense in found.only_a if sense.isalpha()]
        found.only_b = [sense for sense in found.only_b if sense.isalpha()]
        firm_a, firm_b = (
            [_trim(value) for value in values if value not in LOOSE_SIGNS] for values in (values_a, values_b)
        )
        if firm_a == firm_b:
            gap = Gap.DOUBT
        elif firm_a and firm_b:
            gap = Gap.CLASH
        elif firm_a + firm_b == ["1"] and not lexicon.articles.isdisjoint(a if firm_a else b):
            gap = Gap.NONE if len(values_a + values_b) == 1 else Gap.DOUBT
        elif firm_a + firm_b == ["-"] and not _has_minus(a if firm_a else b):
            gap = Gap.DOUBT
        else:
            gap = Gap.ODD_VALUE
        found.gap = max(found.gap, gap)
    if sum(map(lexicon.is_negation, found.only_a)) != sum(map(lexicon.is_negation, found.only_b)):
        found.gap = max(found.gap, Gap.ODD_VALUE)


def _trim(value: str) -> str:
    return value.rstrip("0").rstrip(".").lstrip("0") if "." in value else value.lstrip("0")


def _has_minus(tokens: Tokens) -> bool:
    """A dash beside a number or a variable may be a minus; between words it is punctuation."""
    return any("-" in pair and "".join(pair).isascii() for pair in pairwise(tokens))


def _compare_words(found: Difference, a: Tokens, b: Tokens, lexicon: Lexicon) -> None:
    """Account for the words that the other text spells otherwise."""
    only_a, only_b = found.only_a, found.only_b
    if any(lexicon.are_opposed(x, y) for x in only_a for y in only_b):
        found.gap = Gap.CLASH
        return
    if not (only_a or only_b):
        return
    # A misspelt word may be a filler or a synonym in the other text, or be split in either.
    runs_a, runs_b = _list_runs(a, b), _list_runs(b, a)
    likeliest = sorted(
        (-nearness, x, y)
        for x in runs_a
        for y in runs_b
        if (nearness := Indel.normalized_similarity(x, y, score_cutoff=0.5))
    )
    used: set[tuple[int, str]] = set()
    for _, x, y in likeliest:
        words = {(0, word) for word in runs_a[x]} | {(1, word) for word in runs_b[y]}
        gone_a, gone_b = _find_unmatched(runs_a[x], only_a, lexicon), _find_unmatched(runs_b[y], only_b, lexicon)
        if not used.isdisjoint(words) or not (gone_a or gone_b):
            continue
        gap = compare_spelling(x, y, lexicon)
        if gap is None:
            continue
        used |= words
        found.gap = max(found.gap, gap)
        found.shared.append(min(x, y))
        only_a[:] = _subtract(only_a, gone_a)[1]
        only_b[:] = _subtract(only_b, gone_b)[1]


def _list_runs(tokens: Tokens, other: Tokens) -> dict[str, Tokens]:
    """The words that `other` lacks, alone and joined to such neighbours."""
    has = set(other)
    runs: dict[str, Tokens] = {}
    run: Tokens = ()
    for token in tokens:
        if token in has or not token.isalpha():
            run = ()
            continue
        run = (*run[-2:], token)
        for start in range(len(run)):
            runs["".join(run[start:])] = run[start:]
    return runs


def _find_unmatched(words: Sequence[str], unmatched: list[str], lexicon: Lexicon) -> list[str]:
    return [sense for word in words if (sense := lexicon.senses.get(word, word)) in unmatched]


def compare_spelling(a: str, b: str, lexicon: Lexicon) -> Gap | None:
    """How far apart two spellings of one word are, or None if they are two words."""
    if a == b:
        return Gap.NONE
    if a.lower() == b.lower():
        return Gap.DOUBT
    size = max(len(a), len(b))
    if a.isascii() and b.isascii() and size < 5:
        return None
    if lexicon.are_opposed(a, b):
        return Gap.CLASH
    if lexicon.are_inflections(a, b):
        return Gap.NONE
    edits = OSA.distance(a, b)
    sound_a, sound_b = lexicon.sound_out(a), lexicon.sound_out(b)
    if a.isascii() and b.isascii():
        return Gap.DOUBT if edits == 1 else None
    if sound_a == sound_b and edits <= 1 + size // 4:
        return Gap.SPELLING if size >= 4 else Gap.DOUBT
    if edits == 1:
        return Gap.SPELLING if size >= 6 else Gap.DOUBT
    if size >= 6 and edits <= size // 3 and OSA.distance(sound_a, sound_b) <= 1:
        return Gap.DOUBT
    return None
