"""Propose the pairs of rows that are worth a close look, in time that grows with the rows alone.

Rows meet in a bucket when they share two options, an option and a word, or a few words. Each row is paired with
only a few rows of a bucket, all of them earlier, so a crowded bucket is cheap and later rows change no earlier pair.
"""

import unicodedata
from collections.abc import Iterator
from hashlib import blake2b
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from normalization.matching.lexicon import Lexicon, Memo
from schemas.tables import LETTERS

Hashes = NDArray[np.uint64]
Rows = NDArray[np.intp]

CHUNK = 20_000
# How many of the rows just before it in a bucket a row is paired with.
WINDOW = 6
MINHASHES = 4
ODD = np.uint64(0x9E3779B97F4A7C15)


def propose_pairs(items: pl.DataFrame, lexicon: Lexicon) -> tuple[Rows, Rows]:
    """Positions of the earlier and of the later rows, ordered by the later."""
    if items.height < 2:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    hasher = Hasher(lexicon)
    chunks = [(*hasher.hash_stems(part), hasher.hash_options(part)) for part in items.iter_slices(CHUNK)]
    stems, words, least, options = (np.concatenate(parts, axis=-1) for parts in zip(*chunks, strict=True))
    choices = np.bitwise_or.reduce(_set_bit(options) * (options != 0), axis=0)
    found = []
    for keys, rows in _make_buckets(stems, least, options):
        for a, b in _pair_neighbours(keys, rows):
            shared, either = np.bitwise_count(words[a] & words[b]), np.bitwise_count(words[a] | words[b])
            common = np.bitwise_count(choices[a] & choices[b])
            likely = (common >= 3) | (
                shared * np.array([10, 14, 22], np.int16)[np.minimum(common, 2)] >= either * np.int16(8)
            )
            found.append(b[likely] << 32 | a[likely])
    pairs = np.sort(np.concatenate(found))
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    a, b = pairs & 0xFFFFFFFF, pairs >> 32
    shared, either = np.bitwise_count(words[a] & words[b]), np.bitwise_count(words[a] | words[b])
    likely = (shared / np.maximum(either, 1) >= 0.35) | (stems[a] == stems[b])
    unsure = np.flatnonzero(~likely)
    texts = [items["question"].gather(side[unsure]).to_list() for side in (a, b)]
    likely[unsure] = process.cpdist(*texts, scorer=Indel.normalized_similarity, score_cutoff=0.75) > 0
    return a[likely], b[likely]


def _make_buckets(stems: Hashes, least: Hashes, options: Hashes) -> Iterator[tuple[Hashes, Rows]]:
    everyone = np.arange(len(stems))
    whole = options.sum(axis=0)
    for keys in (stems + whole, stems, whole, least[0] + least[1] + whole, least[2] + least[3] + whole):
        yield keys, everyone
    yield least[0] + least[1] + least[2], everyone
    given = [np.flatnonzero(option) for option in options]
    two = [(options[i] + options[j], given[j]) for i, j in combinations(range(len(options)), 2)]
    yield np.concatenate([keys[rows] for keys, rows in two]), np.concatenate([rows for _, rows in two])
    for word in least[:2]:
        keys = np.concatenate([(option + word)[rows] for option, rows in zip(options, given, strict=True)])
        yield keys, np.concatenate(given)


def _pair_neighbours(keys: Hashes, rows: Rows) -> Iterator[tuple[Rows, Rows]]:
    # One sort of plain integers, with the row in the low bits, is many times faster than an argsort.
    packed = np.sort((keys * ODD) >> np.uint64(26) << np.uint64(26) | rows.astype(np.uint64))
    buckets, members = packed >> np.uint64(26), (packed & np.uint64(2**26 - 1)).astype(np.intp)
    at = np.flatnonzero(buckets[1:] == buckets[:-1]) + 1
    for step in range(1, WINDOW + 1):
        at = at[(at >= step) & (buckets[at] == buckets[at - step])]
        a, b = members[at - step], members[at]
        yield a[a != b], b[a != b]


def _mix(hashes: Hashes, seed: int = 0) -> Hashes:
    mixed = (hashes + np.uint64(seed)) * ODD
    mixed ^= mixed >> np.uint64(32)
    return mixed * ODD


def _set_bit(hashes: Hashes) -> Hashes:
    return np.uint64(1) << (hashes >> np.uint64(58))


class Hasher:
    """Hashes a text as the sum of its letters' sounds, so that spacing, marks and most respellings change nothing."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._weights = Memo(lambda code: _weigh(chr(code), lexicon))
        fillers = [word for word, sense in lexicon.senses.items() if not sense]
        self._fillers = np.array([self._hash_word(word) for word in fillers], np.uint32)

    def _hash_word(self, word: str) -> int:
        return sum(self._weights[ord(letter)] for letter in word) % 2**32

    def _read(self, texts: pl.Series) -> tuple[NDArray[np.uint32], NDArray[np.uint32], Rows]:
        """Every character of the texts, each text followed by a space; their weights; and where each text starts."""
        codes = np.frombuffer((texts.str.join(" ").item() + " ").encode("utf-32-le"), np.uint32)
        table = np.zeros(int(codes.max()) + 1, np.uint32)
        table[codes] = 1
        present = np.flatnonzero(table)
        table[present] = [self._weights[code] for code in present.tolist()]
        sizes = texts.str.len_chars().to_numpy().astype(np.intp) + 1
        return codes, table.take(codes), np.cumsum(sizes) - sizes

    def hash_stems(self, items: pl.DataFrame) -> tuple[Hashes, Hashes, Hashes]:
        """For each stem: its hash, a bit for each of its words, and its MinHashes over words."""
        codes, weights, starts = self._read(items["question"].fill_null(""))
        word_starts = np.concatenate([[0], np.flatnonzero(codes[:-1] == ord(" ")) + 1])
        sums = np.add.reduceat(weights, word_starts, dtype=np.uint32)
        firsts = np.searchsorted(word_starts, starts)
        counts = (sums != 0) & ~np.isin(sums, self._fillers)
        words = _mix(sums.astype(np.uint64))
        least = [
            np.minimum.reduceat(np.where(counts, _mix(words, seed), ~np.uint64(0)), firsts) for seed in range(MINHASHES)
        ]
        whole = _mix(np.add.reduceat(sums, firsts, dtype=np.uint32).astype(np.uint64))
        return whole, np.bitwise_or.reduceat(_set_bit(words) * counts, firsts), _mix(np.array(least))

    def hash_options(self, items: pl.DataFrame) -> Hashes:
        """A row of hashes for each position, and zero where an item has fewer options."""
        options = items["options"].list.head(len(LETTERS))
        counts = options.list.len().fill_null(0).to_numpy()
        hashes = np.zeros((items.height, len(LETTERS)), np.uint64)
        if counts.any():
            _, weights, starts = self._read(options.filter(counts > 0).explode().fill_null(""))
            sums = np.add.reduceat(weights, starts, dtype=np.uint32)
            hashes[np.arange(len(LETTERS)) < counts[:, None]] = _mix(sums.astype(np.uint64), 1)
        return hashes.T


def _weigh(character: str, lexicon: Lexicon) -> int:
    sounds = lexicon.sound_out(lexicon.fold(unicodedata.normalize("NFKC", character)))
    return sum(_scramble(sound) for sound in sounds if sound.isalnum()) % 2**32


def _scramble(sound: str) -> int:
    return int.from_bytes(blake2b(sound.encode(), digest_size=4).digest())
