"""Measure how much rare wording two stems share.

A stem is its set of trigrams: the runs of three letters in its words. A trigram weighs more the fewer stems have it.
So the words of a template, such as "Who wrote the story", count for little, and the story's title counts for much.
Trigrams need no word list, and survive inflection and misspelling.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from normalization.matching.lexicon import Lexicon
from pipeline.duplicates.sketches import ODD, Hashes, Rows, list_codes, pair_neighbours

Shares = NDArray[np.float64]

TRIGRAM_BITS = 20
# In a tiny table no trigram is rare. Weights are worked out as if there were this many more stems.
UNSEEN_STEMS = 30
# From this code on, a character is a syllable or a word, so two of them say as much as three letters.
FIRST_IDEOGRAPH = 0x2E80
# Only the end of a longer stem is read, which bounds the memory.
MOST_CHARACTERS = 300
SPACE = ord(" ")


class Trigrams:
    """The weighted trigrams of some stems. Rows are positions among those stems."""

    def __init__(self, stems: pl.Series, lexicon: Lexicon) -> None:
        # One sorted number for each trigram of each stem: the row in the high bits, and the trigram in the low bits.
        self._entries = _list_entries(stems, lexicon)
        self._rows, self._trigrams = self._entries >> TRIGRAM_BITS, self._entries % 2**TRIGRAM_BITS
        uses = np.bincount(self._trigrams)[self._trigrams]
        self._weights = np.log((len(stems) + UNSEEN_STEMS) / uses) ** 2
        self._totals = np.bincount(self._rows, self._weights, len(stems))
        self._starts = np.searchsorted(self._rows, np.arange(len(stems) + 1))

    def measure_overlap(self, a: Rows, b: Rows) -> Shares:
        """For each pair of rows, the share of their wording that is the same, from 0 to 1."""
        sizes = self._starts[a + 1] - self._starts[a]
        pair = np.repeat(np.arange(len(a)), sizes)
        entry = np.arange(len(pair)) + np.repeat(self._starts[a] - (sizes.cumsum() - sizes), sizes)
        wanted = b[pair] << TRIGRAM_BITS | self._trigrams[entry]
        is_shared = self._entries.take(np.searchsorted(self._entries, wanted), mode="clip") == wanted
        return self._divide(np.bincount(pair, self._weights[entry] * is_shared, len(a)), a, b)

    def find_overlapping(self, labels: Hashes, least: float) -> tuple[Rows, Rows]:
        """The pairs of rows with the same label that overlap by about `least` or more, the earlier row first.

        A trigram links a row to only a few earlier rows, so the time grows no faster than the rows.
        """
        buckets = labels[self._rows] + self._trigrams.astype(np.uint64)
        first, second = map(np.concatenate, zip(*pair_neighbours(buckets, np.arange(len(buckets))), strict=True))
        pairs, pair = np.unique(self._rows[first] << 32 | self._rows[second], return_inverse=True)
        a, b = pairs >> 32, pairs % 2**32
        shares = self._divide(np.bincount(pair, self._weights[first], len(pairs)), a, b)
        enough = (shares >= least) & (a != b) & (labels[a] == labels[b])
        return a[enough], b[enough]

    def _divide(self, shared: np.ndarray, a: Rows, b: Rows) -> Shares:
        """The mean of the cosine and the share of the shorter stem, since a rewording often adds a clause."""
        x, y = self._totals[a].clip(min=1e-9), self._totals[b].clip(min=1e-9)
        shares: Shares = (shared / np.sqrt(x * y) + shared / np.minimum(x, y)) / 2
        return shares


def _list_entries(stems: pl.Series, lexicon: Lexicon) -> NDArray[np.int64]:
    # Questions that share a passage differ only in their last paragraph.
    asked = stems.fill_null("").str.split("\n\n").list.last().str.tail(MOST_CHARACTERS)
    written = asked.str.replace_all(r"\\[a-z]+|[^\p{L}\p{M}\p{N} ]", " ").str.split(" ")
    # Fillers go, and synonyms become one word.
    words = " " + written.list.eval(pl.element().replace(lexicon.senses)).list.join(" ") + " "
    codes = list_codes(words.str.join("").item() or "")
    counts = np.bincount(codes)
    folded = np.zeros(len(counts), np.uint64)
    for code in np.flatnonzero(counts).tolist():
        folded[code] = ord(lexicon.fold(chr(code))[:1] or "\0")
    letters, rows = folded[codes], np.repeat(np.arange(len(words)), words.str.len_chars().to_numpy())
    letters, rows = letters[letters > 0], rows[letters > 0]
    before, middle, after = letters[:-2], letters[1:-1], letters[2:]
    hashes = (before << np.uint64(42) | middle << np.uint64(21) | after * (middle < FIRST_IDEOGRAPH)) * ODD
    entries = rows[1:-1] << TRIGRAM_BITS | (hashes >> np.uint64(64 - TRIGRAM_BITS)).astype(np.int64)
    entries = np.sort(entries[middle != SPACE])
    unique: NDArray[np.int64] = entries[np.diff(entries, prepend=-1) != 0]
    return unique
