"""Find items that may ask the same thing in other words: they have the same answer, and share rare wording.

What is rare depends on all the other rows. So these pairs are only offered for review, and never merged.
"""

import math

import numpy as np
import polars as pl

from normalization.matching.lexicon import load_lexicon
from pipeline.duplicates.candidates import propose_pairs
from pipeline.duplicates.copies import read_copies
from pipeline.duplicates.judge import APART, Judge
from pipeline.duplicates.sketches import Rows, hash_answers
from pipeline.duplicates.trigrams import Shares, Trigrams
from schemas.profile import Profile
from schemas.tables import REVIEW

# Two rows, by position, and the judge's score for them.
Offer = tuple[int, int, float]

# The overlap that two stems need: for a person's review, and for the wider list that a model can go through.
REVIEW_OVERLAP, WIDE_OVERLAP = 0.41, 0.2
# How many earlier rows a row is paired with at most, in each of those lists.
REVIEW_PAIRS, WIDE_PAIRS = 3, 8
# An answer that many items have, such as "2", is weaker evidence. Each doubling of them asks this much more overlap.
COMMON_ANSWER_COST = 0.028
# Stems are weighed about this many at a time, which bounds the memory and is enough to tell what is rare.
BATCH = 20_000


def offer_rewordings(items: pl.DataFrame, rows: Rows, judge: Judge, profile: Profile) -> list[Offer]:
    """The pairs among `rows` of `items` that a person should review."""
    a, b = (rows[side] for side in find_rewordings(items[rows], profile, REVIEW_OVERLAP, REVIEW_PAIRS))
    pairs = list(zip(a.tolist(), b.tolist(), strict=True))
    copies = read_copies(items, (row for pair in pairs for row in pair), profile)
    judged = ((x, y, judge.compare_rewording(copies[x], copies[y])) for x, y in pairs)
    return [(x, y, found.score) for x, y, found in judged if found.verdict != APART]


def list_candidate_pairs(items: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """A much wider list of possible duplicates than the review list, as a REVIEW table of `id`s, likeliest first.

    No rule has judged these pairs, and most are not duplicates. The list is meant for a model to go through.
    """
    variants, rewordings = propose_pairs(items, profile), find_rewordings(items, profile, WIDE_OVERLAP, WIDE_PAIRS)
    a, b = np.concatenate([variants.earlier, rewordings[0]]), np.concatenate([variants.later, rewordings[1]])
    answers = hash_answers(items, profile)
    is_known = (answers[a] != 0) & (answers[b] != 0)
    agreement = np.where(is_known, answers[a] == answers[b], 0.5)
    return rank_offers(items, list(zip(a.tolist(), b.tolist(), agreement.tolist(), strict=True)), profile)


def find_rewordings(items: pl.DataFrame, profile: Profile, least: float, most: int) -> tuple[Rows, Rows]:
    """The earlier and later rows of pairs with like answers and `least` overlap. A later row gets `most` at most."""
    answers = hash_answers(items, profile)
    _, answer, counts = np.unique(answers, return_inverse=True, return_counts=True)
    shared = np.flatnonzero((answers != 0) & (counts[answer] > 1))
    batches = math.ceil(len(shared) / BATCH)
    found = [(shared[:0], shared[:0])]
    for batch in range(batches):
        rows = shared[answer[shared] % batches == batch]
        trigrams = Trigrams(items["question"].gather(rows), load_lexicon(profile.matching))
        a, b = trigrams.find_overlapping(answers[rows], least / 2)
        overlap = trigrams.measure_overlap(a, b) - COMMON_ANSWER_COST * np.log2(counts[answer[rows[a]]])
        order = np.lexsort((-overlap, b))
        a, b, overlap = a[order], b[order], overlap[order]
        best = (overlap >= least) & (np.arange(len(b)) - np.searchsorted(b, b) < most)
        found.append((rows[a[best]], rows[b[best]]))
    return np.concatenate([a for a, _ in found]), np.concatenate([b for _, b in found])


def rank_offers(items: pl.DataFrame, offers: list[Offer], profile: Profile) -> pl.DataFrame:
    """The REVIEW table of the offers' `id`s. A pair's score is the mean of its best offer and its stems' overlap."""
    given = pl.DataFrame(offers, {"a": pl.Int64, "b": pl.Int64, "score": pl.Float64}, orient="row")
    ends = given.select("score", a=pl.min_horizontal("a", "b"), b=pl.max_horizontal("a", "b"))
    pairs = ends.group_by("a", "b").agg(pl.col("score").max()).sort("b", "a")
    overlaps = [_measure_pairs(items["question"], batch, profile) for batch in pairs.iter_slices(BATCH)]
    score = ((pl.col("score") + pl.Series(np.concatenate([np.zeros(0), *overlaps]))) / 2).round(4)
    ranked = pairs.with_columns(score).sort("score", "a", "b", descending=[True, False, False])
    return ranked.with_columns(a=items["id"].gather(ranked["a"]), b=items["id"].gather(ranked["b"])).cast(REVIEW)


def _measure_pairs(stems: pl.Series, pairs: pl.DataFrame, profile: Profile) -> Shares:
    rows, ends = np.unique(pl.concat([pairs["a"], pairs["b"]]).to_numpy(), return_inverse=True)
    trigrams = Trigrams(stems.gather(rows), load_lexicon(profile.matching))
    return trigrams.measure_overlap(ends[: pairs.height], ends[pairs.height :])
