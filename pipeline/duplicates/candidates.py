"""Propose the pairs of rows that are worth a close look, in time that grows with the rows alone.

Rows meet in a bucket when they share a stem, two options, an option and a word, or a few words. A row meets only
the few rows just before it in a bucket and keeps only its likeliest pairs, so a crowded bucket is cheap, and later
rows change no earlier pair.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from normalization.matching.lexicon import Lexicon
from pipeline.duplicates.sketches import ODD, Hashes, Rows, Sketches, sketch_rows

WINDOW = 6
MOST_PAIRS = 5
ROW_BITS = np.uint64(24)
# How alike two stems must be, when the rows share no option, one, two, or more.
LIKE_ENOUGH = np.array([0.75, 0.64, 0.5, 0.42], np.float32)
# A slip can hide a short stem's subject from the sketch. With the same options, this much of the same text will do.
SAME_TEXT = 0.86


def propose_pairs(items: pl.DataFrame, lexicon: Lexicon) -> tuple[Rows, Rows]:
    """Positions of the earlier and of the later rows, ordered by the later."""
    if items.height < 2:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    sketches = sketch_rows(items, lexicon)
    whole = sketches.options.sum(axis=0)
    a, b = _meet_in_buckets(sketches, whole)
    likeness = _rate_stems(sketches, a, b)
    common = _count_common(sketches.options, a, b)
    needed = LIKE_ENOUGH[np.minimum(common, len(LIKE_ENOUGH) - 1)]
    unsure = np.flatnonzero((likeness < needed) & (whole[a] == whole[b]))
    texts = (items["question"].fill_null("").gather(side[unsure]).to_list() for side in (a, b))
    likeness[unsure] = process.cpdist(*texts, scorer=Indel.normalized_similarity, score_cutoff=SAME_TEXT)
    likely = np.flatnonzero(likeness >= needed)
    # The last key sorts first: by row, and then likeliest first.
    order = likely[np.lexsort((-(likeness + common / 8)[likely], b[likely]))]
    a, b = a[order], b[order]
    best = np.arange(len(b)) - np.searchsorted(b, b) < MOST_PAIRS
    return a[best], b[best]


def _meet_in_buckets(sketches: Sketches, whole: Hashes) -> tuple[Rows, Rows]:
    found = []
    for keys, rows in _make_buckets(sketches, whole):
        for a, b in _pair_neighbours(keys, rows):
            possible = (_rate_stems(sketches, a, b) >= LIKE_ENOUGH[-1]) | (whole[a] == whole[b])
            found.append(b[possible] << 32 | a[possible])
    pairs = np.sort(np.concatenate(found))
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs & 0xFFFFFFFF, pairs >> 32


def _rate_stems(sketches: Sketches, a: Rows, b: Rows) -> NDArray[np.float32]:
    grams, words = _overlap(sketches.grams, a, b), _overlap(sketches.words, a, b)
    # Respelt and split words spoil the overlap of words far more than that of letters.
    likeness = (grams + np.maximum(words, grams - np.float32(0.25))) / 2
    return np.maximum(likeness, sketches.stem.take(a) == sketches.stem.take(b))


def _count_common(options: Hashes, a: Rows, b: Rows) -> NDArray[np.uint8]:
    common, theirs = np.zeros(len(a), np.uint8), options[:, b]
    for position in options:
        ours = position.take(a)
        common += (ours == theirs).any(axis=0) & (ours != 0)
    return common


def _overlap(bits: Hashes, a: Rows, b: Rows) -> NDArray[np.float32]:
    x, y = bits.take(a), bits.take(b)
    return (np.bitwise_count(x & y) + np.float32(0.01)) / (np.bitwise_count(x | y) + np.float32(0.01))


def _make_buckets(sketches: Sketches, whole: Hashes) -> Iterator[tuple[Hashes, Rows]]:
    stem, least, options = sketches.stem, sketches.least, sketches.options
    everyone = np.arange(len(stem))
    for keys in (
        stem + whole,
        stem,
        least.sum(axis=0),
        least[0] + least[1],
        least[2] + least[3],
        whole,
        least[0] + least[1] + whole,
        least[2] + least[3] + whole,
    ):
        yield keys, everyone
    given = [np.flatnonzero(option) for option in options]
    two = [(options[i] + options[j], given[j]) for i, j in combinations(range(len(options)), 2)]
    yield np.concatenate([keys[rows] for keys, rows in two]), np.concatenate([rows for _, rows in two])
    for word in least[:2]:
        keys = np.concatenate([(option + word)[rows] for option, rows in zip(options, given, strict=True)])
        yield keys, np.concatenate(given)


def _pair_neighbours(keys: Hashes, rows: Rows) -> Iterator[tuple[Rows, Rows]]:
    # One sort of plain integers, with the row in the low bits, is many times faster than an argsort.
    packed = np.sort((keys * ODD) >> ROW_BITS << ROW_BITS | rows.astype(np.uint64))
    buckets = packed >> ROW_BITS
    members = (packed - (buckets << ROW_BITS)).astype(np.intp)
    at = np.flatnonzero(buckets[1:] == buckets[:-1]) + 1
    for step in range(1, WINDOW + 1):
        at = at[(at >= step) & (buckets[at] == buckets[at - step])]
        a, b = members[at - step], members[at]
        yield a[a != b], b[a != b]
