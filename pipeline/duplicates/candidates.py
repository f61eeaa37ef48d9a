"""Propose the pairs of rows that are worth a close look, in time that grows with the rows alone.

Rows are in one bucket when they share a stem, two options, an answer, an option and a word, or a few words. A row
is paired only with the few rows just before it in a bucket, and keeps only its likeliest pairs. So a large bucket
costs little, and later rows change no earlier pair.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from normalization.options import is_catch_all
from pipeline.duplicates.sketches import Hashes, Rows, Sketches, hash_answers, pair_neighbours, sketch_rows
from schemas.profile import Profile

# A row is judged against at most this many earlier rows.
MOST_PAIRS = 5
# How alike two stems must be, by the number of options that the rows share. The same answer counts as one more,
# and as two more if it is the only shared option.
LIKE_ENOUGH = np.array([0.72, 0.64, 0.55, 0.45, 0.4, 0.05], np.float32)
# One wrong letter can hide a short stem's subject from the sketch.
# With the same options, this share of equal text is enough.
SAME_STEM_TEXT = 0.86
# Rows that share neither two options nor an answer may only spell them differently. Then this share must be equal.
SAME_OPTION_TEXT = 0.58
BATCH = 50_000
TINY = np.float32(0.01)


class Candidates(NamedTuple):
    """Pairs of rows by position. They are ordered by the later row, and then likeliest first."""

    earlier: Rows
    later: Rows
    # A hash of each later row's stem.
    stems: Hashes


def propose_pairs(items: pl.DataFrame, profile: Profile, *, across: int | None = None) -> Candidates:
    """The pairs to judge. With `across`, only pairs of a row before that position and a row from there on."""
    if items.height < 2:
        return Candidates(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.uint64))
    sketches = sketch_rows(items, profile)
    whole = sketches.options.sum(axis=0) | np.uint64(1)
    keys, has_key = hash_answers(items, profile), items["answer"].is_not_null().to_numpy()
    a, b = _pair_in_buckets(sketches, whole, keys)
    if across is not None:
        crosses = (a < across) & (b >= across)
        a, b = a[crosses], b[crosses]
    is_keyed = has_key[a] & has_key[b]
    agree = is_keyed & (keys[a] == keys[b])
    common, has_same_options = _count_common(sketches.options, a, b), whole[a] == whole[b]
    needed = LIKE_ENOUGH[np.minimum(common + agree + (agree & (common == 1)), len(LIKE_ENOUGH) - 1)]
    # The fewer words the stems have about a subject, the more options must be shared.
    subject = np.minimum(np.bitwise_count(sketches.words[a]), np.bitwise_count(sketches.words[b]))
    has_enough = has_same_options | (subject + np.maximum(common, 1) >= 3) | (agree & (subject > 0) & (common > 0))
    likeness = _rate_stems(sketches, a, b) * has_enough

    def list_stems(rows: Rows) -> list[str]:
        return items["question"].gather(rows).fill_null("").to_list()

    def join_options(rows: Rows) -> list[str]:
        # Polars takes ten times as long as Python to sort short lists of text.
        plain = pl.when(~is_catch_all(pl.element(), profile)).then(pl.element()).otherwise(pl.lit(""))
        lists = items["options"].gather(rows).fill_null([]).list.eval(plain).to_list()
        return ["".join(sorted(texts)) for texts in lists]

    unsure = np.flatnonzero((likeness < needed) & has_same_options)
    likeness[unsure] = _compare_texts(list_stems, a[unsure], b[unsure], SAME_STEM_TEXT)
    # Only the judge can tell that two answers in different scripts are one, which is worth asking for one long stem.
    may_agree = agree | (is_keyed & (subject >= 3) & (likeness >= SAME_STEM_TEXT))
    unsure = np.flatnonzero((likeness >= needed) & (common < 2) & ~may_agree)
    likeness[unsure] *= _compare_texts(join_options, a[unsure], b[unsure], SAME_OPTION_TEXT) > 0

    likely = np.flatnonzero(likeness >= needed)
    # The last key sorts first: by row, and then likeliest first.
    order = likely[np.lexsort((-(likeness + common / 8)[likely], b[likely]))]
    a, b = a[order], b[order]
    best = np.arange(len(b)) - np.searchsorted(b, b) < MOST_PAIRS
    return Candidates(a[best], b[best], sketches.stem[b[best]])


def _compare_texts(read: Callable[[Rows], list[str]], a: Rows, b: Rows, cutoff: float) -> NDArray[np.float32]:
    """The share of each pair's text that is the same, or zero if that is under `cutoff`."""
    shares = [np.zeros(0, np.float32)]
    for start in range(0, len(a), BATCH):
        rows, ends = np.unique([a[start : start + BATCH], b[start : start + BATCH]], return_inverse=True)
        sides = np.array(read(rows), object)[ends]
        shares.append(process.cpdist(*sides, scorer=Indel.normalized_similarity, score_cutoff=cutoff))
    return np.concatenate(shares)


def _pair_in_buckets(sketches: Sketches, whole: Hashes, keys: Hashes) -> tuple[Rows, Rows]:
    """Each pair that shares a bucket, and has the same options or stems that are at all alike."""
    found = []
    for buckets in _list_buckets(sketches, whole, keys):
        for a, b in pair_neighbours(*buckets):
            possible = (_rate_stems(sketches, a, b) >= LIKE_ENOUGH[-2]) | (whole.take(a) == whole.take(b))
            found.append(b[possible] << 32 | a[possible])
    pairs = np.sort(np.concatenate(found))
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs & 0xFFFFFFFF, pairs >> 32


def _rate_stems(sketches: Sketches, a: Rows, b: Rows) -> NDArray[np.float32]:
    """How alike each pair's stems are by their sketches, from 0 to 1."""
    grams, words = _overlap(sketches.grams, a, b), _overlap(sketches.words, a, b)
    # Respelt and split words spoil the overlap of words far more than that of letters.
    likeness: NDArray[np.float32] = (grams + np.maximum(words, grams - np.float32(0.25))) / 2
    likeness[sketches.stem.take(a) == sketches.stem.take(b)] = 1
    return likeness


def _count_common(options: Hashes, a: Rows, b: Rows) -> NDArray[np.uint8]:
    """How many options each pair shares."""
    common, theirs = np.zeros(len(a), np.uint8), options[:, b]
    for position in options:
        ours = position.take(a)
        common += (ours == theirs).any(axis=0) & (ours != 0)
    return common


def _overlap(bits: Hashes, a: Rows, b: Rows) -> NDArray[np.float32]:
    x, y = bits.take(a), bits.take(b)
    # Two stems with no subject overlap fully.
    shares: NDArray[np.float32] = (np.bitwise_count(x & y) + TINY) / (np.bitwise_count(x | y) + TINY)
    return shares


def _list_buckets(sketches: Sketches, whole: Hashes, answers: Hashes) -> Iterator[tuple[Hashes, Rows]]:
    """For each way to sort rows into buckets: the buckets' hashes, and the row that each one belongs to."""
    stem, least, options = sketches.stem, sketches.least, list(sketches.options)

    def by(*keys: tuple[Hashes, ...]) -> tuple[Hashes, Rows]:
        """A row's buckets are each key's sum, unless the key has an option that the row lacks."""
        rows = [np.flatnonzero(reduce(np.minimum, key)) for key in keys]
        sums = [reduce(np.add, key).take(given) for key, given in zip(keys, rows, strict=True)]
        return np.concatenate(sums), np.concatenate(rows)

    halves = (least[0], least[1]), (least[2], least[3])
    yield by(*combinations(options, 2))
    for word in least[:2]:
        yield by(*((word, option) for option in options))
    yield by((answers,), *((word, answers) for word in least[2:]))
    for key in ((stem, whole), (stem,), (whole,), tuple(least), *halves, *((*half, whole) for half in halves)):
        yield by(key)
