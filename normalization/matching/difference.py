"""Say what differs between two texts, which matters more than how much.

"When was he born?" is nearer to "When did he die?" than to most of its own rewordings.
"""

from dataclasses import dataclass
from itertools import pairwise, product
from operator import add, ne

from rapidfuzz.distance import Indel

from normalization.matching.lexicon import Lexicon, Tokens
from normalization.matching.scripts import is_word
from normalization.matching.senses import ParsedText, flatten, parse_tokens, trim_number
from normalization.matching.spelling import Gap, compare_spelling, lacks_a_letter

# Signs that typists leave out, or write as a word.
OPERATORS = frozenset("^×/=%&")
LOOSE_SIGNS = OPERATORS | frozenset("()[]{}°':")
# Past this many unmatched words on a side, two texts are not variants, and pairing the words is wasted work.
MOST_UNMATCHED = 10
MOST_RUNS = 60
LONGEST_SPLIT = 4
SHORT_WORD = 4


@dataclass(slots=True)
class Difference:
    """What two texts share, and what only one of them has."""

    gap: Gap
    # The senses that both texts have, and the words that nothing in the other text accounts for.
    shared: list[str]
    only_a: list[str]
    only_b: list[str]
    # Two short words were taken for spellings of one, although they may be two names.
    other_name: bool = False
    # Nothing made `gap` what it is, except letters that were left out of long words.
    only_lost_letters: bool = True


def find_difference(a: ParsedText, b: ParsedText, lexicon: Lexicon) -> Difference:
    """Pair up the words of two texts, allowing for joined, split and respelt words, and say what is left."""
    if a.key == b.key:
        # A split word may read as more senses than it has, or as fillers.
        return Difference(Gap.NONE, a.senses if len(a.tokens) <= len(b.tokens) else b.senses, [], [])
    words_a, words_b = set(a.tokens), set(b.tokens)
    new_a, new_b = words_a - words_b, words_b - words_a
    pivoted = not (lexicon.pivots.isdisjoint(new_a) or lexicon.pivots.isdisjoint(new_b))
    found = Difference(Gap.DOUBT if pivoted else Gap.NONE, a.senses, [], [], only_lost_letters=not pivoted)
    if a.senses == b.senses:
        return found
    if new_a and new_b:
        a, b = _rejoin(a, new_b, lexicon), _rejoin(b, new_a, lexicon)
    found.shared, found.only_a, found.only_b = _, only_a, only_b = _subtract(a.senses, b.senses)
    if len(only_a) > MOST_UNMATCHED or len(only_b) > MOST_UNMATCHED:
        found.gap = Gap.CLASH
        return found
    renamed: dict[str, str] = {}
    if only_a or only_b:
        if not is_word("".join(only_a + only_b)):
            found.gap = max(found.gap, _compare_values(found, a.tokens, b.tokens, lexicon))
            found.only_lost_letters &= found.gap == Gap.NONE
        if found.gap == Gap.CLASH or not lexicon.opposites.isdisjoint(product(only_a, only_b)):
            found.gap = Gap.CLASH
            return found
        negated = _is_one_negated(found, lexicon)
        renamed = _pair_spellings(found, a, b, lexicon) if new_a and new_b else {}
        if negated:
            # A negation that pairs with another word may only be misspelt.
            found.gap = max(found.gap, Gap.CLASH if _is_one_negated(found, lexicon) else Gap.ODD_VALUE)
    may_matter = found.gap < Gap.DOUBT or (found.gap == Gap.DOUBT and not lexicon.has_word_lists)
    if may_matter and _changes_roles(a, b, renamed, lexicon):
        found.gap, found.only_lost_letters = Gap.DOUBT, False
    return found


def _rejoin(parsed: ParsedText, words: set[str], lexicon: Lexicon) -> ParsedText:
    """Join the neighbours that the other text writes as one of `words`."""
    wanted = [word for word in words if word in parsed.key and is_word(word)]
    if not wanted:
        return parsed
    tokens, joined, at = parsed.tokens, [], 0
    neighbours = tuple(map(add, tokens, tokens[1:]))
    starts = {start for word in wanted if word.startswith(neighbours) for start in filter(word.startswith, tokens)}
    if not starts:
        return parsed
    while at < len(tokens):
        size = 1
        if tokens[at] in starts:
            size = next((n for n in range(2, LONGEST_SPLIT + 1) if "".join(tokens[at : at + n]) in wanted), 1)
        joined.append("".join(tokens[at : at + size]))
        at += size
    if len(joined) == len(tokens):
        return parsed
    return parse_tokens(tuple(joined), lexicon, keep_fillers=parsed.keeps_fillers)


def _subtract(a: list[str], b: list[str]) -> tuple[list[str], list[str], list[str]]:
    """What both have, what only `a` has and what only `b` has, counting repeats."""
    shared, only_a, only_b = [], [], b.copy()
    for sense in a:
        if sense in only_b:
            only_b.remove(sense)
            shared.append(sense)
        else:
            only_a.append(sense)
    return shared, only_a, only_b


def _compare_values(found: Difference, a: Tokens, b: Tokens, lexicon: Lexicon) -> Gap:
    """Take the numbers and signs out of what only one text has, and say how much they matter."""
    values = [sense for sense in found.only_a + found.only_b if not is_word(sense)]
    loose = LOOSE_SIGNS if "-" not in values or _has_minus(a) or _has_minus(b) else LOOSE_SIGNS | {"-"}
    firm_a, firm_b = (
        [trim_number(sense) for sense in only if sense in values and sense not in loose]
        for only in (found.only_a, found.only_b)
    )
    signs = found.only_a.copy(), found.only_b.copy()
    for only in (found.only_a, found.only_b):
        only[:] = filter(is_word, only)
    if firm_a == firm_b:
        if all(OPERATORS.intersection(side) for side in signs):
            return Gap.ODD_VALUE
        # Brackets around a gloss are punctuation; in a formula they may be all that differs.
        in_formula = any(token.isascii() and token.isalnum() for token in found.shared)
        return Gap.DOUBT if firm_a or (in_formula and (values != ["="] or "=" in found.shared)) else Gap.NONE
    if firm_a and firm_b:
        return Gap.ODD_VALUE if flatten(a) == flatten(b) else Gap.CLASH
    if firm_a + firm_b == ["1"] and not lexicon.articles.isdisjoint(a if firm_a else b):
        return Gap.SPELLING if len(values) == 1 else Gap.DOUBT
    return Gap.ODD_VALUE


def _is_one_negated(found: Difference, lexicon: Lexicon) -> bool:
    return lexicon.count_negations(found.only_a) != lexicon.count_negations(found.only_b)


def _has_minus(tokens: Tokens) -> bool:
    """A dash before a formula, after a number, or at the end of one (Cl-) is a sign; in prose it is punctuation."""
    return tokens == ("-",) or any(
        (x == "-" and y.isascii() and not (y.isalpha() and len(y) > 3))
        or (y == "-" and (x[-1].isdigit() or "".join(tokens).isascii()))
        for x, y in pairwise(tokens)
    )


def _pair_spellings(found: Difference, a: ParsedText, b: ParsedText, lexicon: Lexicon) -> dict[str, str]:
    """Move the words that the other text spells otherwise to `shared`. Returns a's sense for each such one of b."""
    # A misspelt word may be split, or be a filler or a synonym in the other text: so this goes by words, not senses.
    runs_a = _list_runs(a, b, found.only_a, lexicon)
    runs_b = _list_runs(b, a, found.only_b, lexicon) if runs_a else []
    if not runs_b:
        return {}
    alike = []
    unmatched_b, likeness = [run for run in runs_b if run[2]], Indel.normalized_similarity
    for x, words_a, senses_a in runs_a:
        is_latin = x.isascii()
        for y, words_b, senses_b in runs_b if senses_a else unmatched_b:
            # This is only a quick way past most unrelated words.
            if is_latin or likeness(x, y) >= 0.5 or y.isascii():
                gap = compare_spelling(x, y, words_a, words_b, lexicon)
                if gap is not None:
                    alike.append((gap, -len(x) - len(y), x, y, words_a, words_b, senses_a, senses_b))
    renamed: dict[str, str] = {}
    used_a: set[str] = set()
    used_b: set[str] = set()
    for gap, _, x, y, words_a, words_b, senses_a, senses_b in sorted(alike):
        if used_a.isdisjoint(words_a) and used_b.isdisjoint(words_b):
            used_a.update(words_a)
            used_b.update(words_b)
            is_inflected = a.keeps_fillers and x != y and lexicon.are_inflections(x, y)
            found.gap = max(found.gap, gap, Gap.DOUBT if is_inflected else Gap.NONE)
            found.other_name |= gap == Gap.DOUBT and x.isascii() == y.isascii() and max(len(x), len(y)) <= SHORT_WORD
            found.only_lost_letters &= gap == Gap.NONE or lacks_a_letter(x, y)
            found.only_a = [sense for sense in found.only_a if sense not in senses_a]
            found.only_b = [sense for sense in found.only_b if sense not in senses_b]
            if senses_a and senses_b:
                found.shared.append(min(senses_a[0], senses_b[0], key=lexicon.is_subject))
                renamed[senses_b[0]] = senses_a[0]
    return renamed


def _list_runs(
    parsed: ParsedText, other: ParsedText, unmatched: list[str], lexicon: Lexicon
) -> list[tuple[str, Tokens, Tokens]]:
    """Each run of one to three words that `other` lacks, as (joined text, words, unmatched senses)."""
    runs: list[tuple[str, Tokens, Tokens]] = []
    # How many runs end at the word before, and may grow by this one.
    growing, known = 0, set(other.tokens)
    for word in parsed.tokens:
        if word in known or not is_word(word):
            growing = 0
            continue
        sense = lexicon.senses.get(word, word)
        lost = (sense,) if sense in unmatched else ()
        if growing:
            for text, words, senses in runs[-growing:]:
                runs.append((text + word, (*words, word), senses + lost))
        runs.append((word, (word,), lost))
        growing = 2 if growing else 1
    return runs[:MOST_RUNS]


def _changes_roles(a: ParsedText, b: ParsedText, renamed: dict[str, str], lexicon: Lexicon) -> bool:
    """Whether the order changed as in "solid to liquid" and "liquid to solid", or "a - b" and "b - a".

    Rewording moves words too, but seldom leaves all else as it was.
    """
    senses_b = list(map(renamed.get, b.senses, b.senses)) if renamed else b.senses
    if a.senses == senses_b:
        return False
    both = set(a.senses).intersection(senses_b) - lexicon.vague - LOOSE_SIGNS
    first, second = list(filter(both.__contains__, a.senses)), list(filter(both.__contains__, senses_b))
    if first == second:
        return False
    if set(a.tokens) == set(b.tokens) or list(filter(str.isascii, first)) != list(filter(str.isascii, second)):
        return True
    if len(first) == len(second) and sum(map(ne, first, second)) == 2:
        return True
    for role in lexicon.postpositions.intersection(a.tokens, b.tokens):
        before_a, before_b = (
            {lexicon.senses.get(word, word) for word, after in pairwise(parsed.tokens) if after == role} & both
            for parsed in (a, b)
        )
        if before_a and before_b and before_a.isdisjoint(before_b):
            return True
    return False
