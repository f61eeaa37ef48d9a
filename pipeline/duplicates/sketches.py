"""Describe every row by a few hashes, computed for whole columns, so that most pairs are never compared in Python.

A text's hash is the sum of its letters' sounds, so spacing, marks and most respellings do not change it.
Sketches only choose which pairs are judged. If two texts get one hash, that costs time but merges nothing.
"""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from normalization.matching.lexicon import Lexicon, Memo, load_lexicon
from normalization.matching.scripts import UNSPACED_RANGES, WORD_MARKS
from normalization.options import is_catch_all
from schemas.profile import Profile
from schemas.tables import LETTERS

Hashes = NDArray[np.uint64]
Sums = NDArray[np.uint32]
Rows = NDArray[np.intp]

# Texts are hashed about this many bytes of text at a time, which keeps the work in the processor's cache.
CHUNK_BYTES = 400_000
MINHASHES = 4
SLOTS = 2**18
# A row is paired with this many rows before it in a bucket.
WINDOW = 6
ROW_BITS = np.uint64(28)
# Multiplying by this odd number scrambles the bits of a hash.
ODD = np.uint64(0x9E3779B97F4A7C15)


class Sketches(NamedTuple):
    """The hashes of a table's rows. The last axis of each array is the row."""

    stem: Hashes
    # A bit for each word about the subject, and for each pair of letters in those words.
    words: Hashes
    grams: Hashes
    # MinHashes over those words.
    least: Hashes
    # One for each position; zero for a catch-all, and where a row has fewer options.
    options: Hashes


def sketch_rows(items: pl.DataFrame, profile: Profile) -> Sketches:
    """Hash the stems and options of at least one row."""
    hasher = _make_hasher(load_lexicon(profile.matching))
    parts = map(hasher.hash_stems, _cut_into_chunks(items["question"]))
    stem, words, grams, least = (np.concatenate(columns, axis=-1) for columns in zip(*parts, strict=True))
    return Sketches(stem, words, grams, least, hasher.hash_options(items["options"], profile))


def _cut_into_chunks(texts: pl.Series) -> list[pl.Series]:
    sizes = texts.str.len_bytes().fill_null(0).to_numpy().cumsum(dtype=np.int64)
    cuts = [0, *(np.flatnonzero(np.diff(sizes // CHUNK_BYTES)) + 1).tolist(), len(texts)]
    return [texts[start:end] for start, end in pairwise(cuts)]


def find_earliest(values: pl.Series) -> Rows:
    """For each value, the position of the first value that has the same hash. Several times as quick as `over`."""
    hashes = values.hash().to_numpy()
    order, earliest = hashes.argsort(), np.zeros(len(hashes), np.intp)
    if len(hashes):
        ordered = hashes.take(order)
        starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
        earliest[order] = np.minimum.reduceat(order, starts).repeat(np.diff(starts, append=len(order)))
    return earliest


def hash_answers(items: pl.DataFrame, profile: Profile) -> Hashes:
    """A hash of each row's answer text. It is zero without a key, and for "all of these" and its like."""
    texts = items.select(pl.col("options").list.get(pl.col("answer"), null_on_oob=True)).to_series()
    hashes = np.zeros(items.height, np.uint64)
    hashes[texts.is_not_null().to_numpy()] = _make_hasher(load_lexicon(profile.matching)).hash_texts(
        texts.drop_nulls(), profile
    )
    return hashes


def pair_neighbours(buckets: Hashes, rows: Rows) -> Iterator[tuple[Rows, Rows]]:
    """Pair each row with the few rows just before it in its bucket. Gives batches of (earlier, later) rows."""
    # One sort of plain integers, with the row in the low bits, is many times faster than an argsort.
    packed = np.sort((buckets * ODD) >> ROW_BITS << ROW_BITS | rows.astype(np.uint64))
    buckets = packed >> ROW_BITS
    members = (packed - (buckets << ROW_BITS)).astype(np.intp)
    at = np.flatnonzero(buckets[1:] == buckets[:-1]) + 1
    for step in range(1, WINDOW + 1):
        at = at[at >= step]
        at = at[buckets[at] == buckets[at - step]]
        a, b = members[at - step], members[at]
        yield a[a != b], b[a != b]


def list_codes(text: str) -> NDArray[np.uint32]:
    """The code of each character."""
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _mix(values: Hashes | Sums) -> Hashes:
    mixed = (values.astype(np.uint64) + np.uint64(1)) * ODD
    mixed ^= mixed >> np.uint64(32)
    return mixed * ODD


def _set_bit(hashes: Hashes) -> Hashes:
    return np.uint64(1) << (hashes >> np.uint64(58))


class Hasher:
    """Hashes texts by adding up a number for each character: its sound in the high half, its letter in the low half.

    The sum of a word's letters finds the word in the lexicon. A listed word then takes the sound of its sense.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._weigh = Memo(self._weigh_character)
        self._weights = np.zeros(0x110000, np.uint64)
        self._ranks = np.zeros(0x110000, np.uint8)
        self._seen = np.zeros(0x110000, bool)
        self._starts_word = np.zeros(0x110000, bool)
        self._has_unspaced = False
        fillers = {word: word for words, sense in lexicon.phrases.items() if not sense for word in words}
        senses = fillers | {word: word for word in sorted(lexicon.frame)} | lexicon.senses
        senses |= {name: letter for name, letter in lexicon.letter_names.items() if name not in lexicon.senses}
        letters = np.array([(self._add_up(word) + self._weigh[word[0]]) % 2**32 for word in senses], np.uint32)
        # Of two words with one slot the later wins, so their order must be the same in every process.
        slots = letters % SLOTS
        self._letters, self._senses = np.zeros(SLOTS, np.uint32), np.zeros(SLOTS, np.uint32)
        self._is_frame = np.zeros(SLOTS, bool)
        self._letters[slots] = letters
        self._senses[slots] = [(self._add_up(sense) >> 32) % 2**32 for sense in senses.values()]
        self._is_frame[slots] = [
            word in fillers or not sense or sense in lexicon.frame for word, sense in senses.items()
        ]

    def _add_up(self, word: str) -> int:
        return sum(map(self._weigh.__getitem__, word))

    def _weigh_character(self, character: str) -> int:
        if "GREEK" in unicodedata.name(character, ""):
            return 0
        folded = self._lexicon.fold(unicodedata.normalize("NFKC", character))
        letters = "".join(letter for letter in folded if letter.isalnum() or letter in WORD_MARKS)
        # Letters take 24 bits, so that a word's sum does not carry into its sounds.
        sounds = sum(_scramble(sound, 4) for sound in self._lexicon.sound_out(letters)) % 2**32
        return sounds << 32 | sum(_scramble(letter, 3) for letter in letters)

    def _read(self, texts: pl.Series) -> tuple[NDArray[np.uint32], Rows, Rows]:
        """The texts' characters, where each word starts among them, and where each text starts among the words."""
        # LaTeX spells out what other copies write as signs, and signs weigh nothing.
        texts = texts.fill_null("").str.replace_all(r"\\[a-z]+", "")
        codes = list_codes(texts.str.join(" ").item() + " ")
        for code in np.flatnonzero(np.bincount(codes[~self._seen.take(codes)])).tolist():
            weight = self._weigh[chr(code)]
            self._weights[code] = weight
            self._ranks[code] = weight and 1 + (weight >> 32 or weight) % 255
            self._starts_word[code] = chr(code).isalpha() and any(low <= code <= high for low, high in UNSPACED_RANGES)
            self._has_unspaced |= self._starts_word[code]
            self._seen[code] = True
        sizes = texts.str.len_chars().to_numpy().astype(np.intp) + 1
        is_start = codes[:-1] == ord(" ")
        if self._has_unspaced:
            is_start |= self._starts_word.take(codes[1:])
        words = np.concatenate([[0], np.flatnonzero(is_start) + 1])
        return codes, words, np.searchsorted(words, np.cumsum(sizes) - sizes)

    def _hash_words(self, codes: NDArray[np.uint32], words: Rows) -> tuple[Sums, Sums, NDArray[np.bool_]]:
        """Each word's sound, the sound of its sense, and whether it only frames the question."""
        weights = self._weights.take(codes)
        sums = np.add.reduceat(weights, words)
        sounds, letters = (sums >> np.uint64(32)).astype(np.uint32), sums.astype(np.uint32)
        letters += weights.take(words).astype(np.uint32)  # the first letter twice, which tells most anagrams apart
        slots = letters % SLOTS
        known = self._letters.take(slots) == letters
        senses = np.where(known, self._senses.take(slots), sounds)
        return sounds, senses, (known & self._is_frame.take(slots)) | (letters == 0)

    def hash_stems(self, questions: pl.Series) -> tuple[Hashes, Hashes, Hashes, Hashes]:
        """The `stem`, `words`, `grams` and `least` of `Sketches`."""
        codes, words, firsts = self._read(questions)
        sounds, senses, is_frame = self._hash_words(codes, words)
        hashes, absent = _mix(senses), -is_frame.astype(np.uint64)
        ranks = self._ranks.take(codes)
        following = np.roll(ranks, -1)
        grams = ((ranks != 0) & ((following != 0) | (codes < ord("z")))).astype(np.uint64)
        grams <<= (ranks * np.uint8(37) + following) * np.uint8(101) >> np.uint8(2)
        least = [np.minimum.reduceat(hashes * (ODD + np.uint64(2 * n)) | absent, firsts) for n in range(MINHASHES)]
        return (
            _mix(np.add.reduceat(sounds, firsts, dtype=np.uint32)),
            np.bitwise_or.reduceat(_set_bit(hashes) & ~absent, firsts),
            np.bitwise_or.reduceat(np.bitwise_or.reduceat(grams, words) & ~absent, firsts),
            _mix(np.array(least)),
        )

    def hash_options(self, options: pl.Series, profile: Profile) -> Hashes:
        """The `options` of `Sketches`."""
        if (options.list.len() > len(LETTERS)).any():
            options = options.list.sort().list.head(len(LETTERS))
        counts = options.list.len().fill_null(0).to_numpy()
        hashes = np.zeros((len(options), len(LETTERS)), np.uint64)
        texts = options.explode(empty_as_null=False, keep_nulls=False)
        hashes[np.arange(len(LETTERS)) < counts[:, None]] = self.hash_texts(texts, profile)
        return np.ascontiguousarray(hashes.T)

    def hash_texts(self, options: pl.Series, profile: Profile) -> Hashes:
        """A hash of each option's senses, or zero for "all of these" and its like."""
        if options.is_empty():
            return np.zeros(0, np.uint64)
        # Names, years and "none of these" come again and again, so each text is read only once.
        earliest, hashes = find_earliest(options), np.zeros(len(options), np.uint64)
        places = np.flatnonzero(earliest == np.arange(len(options)))
        texts = options.gather(places)
        is_plain = ~texts.to_frame().select(is_catch_all(pl.first(), profile).fill_null(False)).to_series().to_numpy()
        hashes[places] = _mix(np.concatenate(list(map(self._add_up_senses, _cut_into_chunks(texts))))) * is_plain
        return hashes.take(earliest)

    def _add_up_senses(self, texts: pl.Series) -> Sums:
        codes, words, firsts = self._read(texts)
        return np.add.reduceat(self._hash_words(codes, words)[1], firsts, dtype=np.uint32)


_make_hasher = lru_cache(maxsize=2)(Hasher)


def _scramble(letter: str, size: int) -> int:
    return int.from_bytes(blake2b(letter.encode(), digest_size=size).digest())
