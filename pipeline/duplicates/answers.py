"""Tell whether two answers are the same. Answers are compared as text, never as letters."""

import polars as pl

from normalization.matching.difference import find_difference
from normalization.matching.lexicon import load_lexicon
from normalization.matching.senses import parse_text
from normalization.matching.spelling import Gap, have_other_vowels
from normalization.options import names_other_options
from pipeline.duplicates.copies import ComparedCopy, read_copies
from pipeline.duplicates.option_pairs import OptionMatcher
from schemas.profile import Profile

# An answer is compared with at most this many earlier wordings in its group.
MOST_WORDINGS = 8


def means_same(a: str, b: str, profile: Profile) -> bool:
    """Whether two option texts differ only in spelling, spacing or notation."""
    lexicon = load_lexicon(profile.matching)
    first, second = (parse_text(text, lexicon, keep_fillers=True) for text in (a, b))
    if not (first.tokens and second.tokens):
        return a.strip() == b.strip()
    found = find_difference(first, second, lexicon)
    return found.gap < Gap.DOUBT and not (found.only_a or found.only_b or have_other_vowels(a, b, lexicon))


def find_conflicts(items: pl.DataFrame, profile: Profile) -> pl.Series:
    """The `item_id`s whose keyed copies name different answers."""
    answer = pl.col("options").list.get("answer", null_on_oob=True)
    keyed = items.filter(answer.is_not_null()).filter(pl.col("item_id").is_duplicated())
    # Most copies give the very same text, which settles it unless that text points at other options.
    points = names_other_options(answer, profile)
    keyed = keyed.filter((answer.n_unique().over("item_id") > 1) | points.any().over("item_id"))
    matcher, copies = OptionMatcher(profile), read_copies(keyed, range(keyed.height), profile)
    agreed: dict[str, list[ComparedCopy]] = {}
    conflicts: dict[str, None] = {}
    for item_id, copy in zip(keyed["item_id"], copies.values(), strict=True):
        # A wording may be too far from the first copy's, and yet plainly the same as the second's.
        others = agreed.setdefault(item_id, [])
        if others and not any(matcher.name_same_answer(other, copy, matcher.pair_all(other, copy)) for other in others):
            conflicts[item_id] = None
        elif len(others) < MOST_WORDINGS:
            others.append(copy)
    return pl.Series("item_id", list(conflicts), pl.String)
