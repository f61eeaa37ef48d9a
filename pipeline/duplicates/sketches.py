"""Boil every row down to a few integers, a column at a time, so that most pairs never reach Python.

A text's hash is the sum of its letters' sounds, so spacing, marks and most respellings change nothing.
Sketches only choose which pairs are judged: a collision costs time, and never merges anything.
"""

import unicodedata
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from normalization.matching.lexicon import Memo, load_lexicon
from normalization.options import is_catch_all
from schemas.profile import Profile
from schemas.tables import LETTERS

Hashes = NDArray[np.uint64]
Sums = NDArray[np.uint32]
Rows = NDArray[np.intp]

# Rows are hashed about this many bytes of text at a time, which keeps the work in the processor's cache.
CHUNK_BYTES = 400_000
THREADS = min(4, pl.thread_pool_size())
MINHASHES = 4
SLOTS = 2**18
ODD = np.uint64(0x9E3779B97F4A7C15)


class Sketches(NamedTuple):
    """The last axis of each is the row."""

    stem: Hashes
    # A bit for each word about the subject, and for each pair of letters in those words.
    words: Hashes
    grams: Hashes
    # MinHashes over those words.
    least: Hashes
    # One for each position; zero for a catch-all, and where a row has fewer options.
    options: Hashes


def sketch_rows(items: pl.DataFrame, profile: Profile) -> Sketches:
    hasher = Hasher(profile)
    sizes = items["question"].str.len_bytes().fill_null(0).to_numpy().cumsum(dtype=np.int64)
    cuts = [0, *(np.flatnonzero(np.diff(sizes // CHUNK_BYTES)) + 1).tolist(), items.height]

    def sketch(span: tuple[int, int]) -> tuple[Hashes, ...]:
        chunk = items[span[0] : span[1]]
        return *hasher.hash_stems(chunk["question"]), hasher.hash_options(chunk["options"])

    with ThreadPoolExecutor(THREADS) as pool:
        parts = list(pool.map(sketch, pairwise(cuts)))
    return Sketches(*(np.concatenate(columns, axis=-1) for columns in zip(*parts, strict=True)))


def mix(values: Hashes | Sums, seed: int = 1) -> Hashes:
    mixed = (values.astype(np.uint64) + np.uint64(seed)) * ODD
    mixed ^= mixed >> np.uint64(32)
    return mixed * ODD


def set_bit(hashes: Hashes) -> Hashes:
    return np.uint64(1) << (hashes >> np.uint64(58))


class Hasher:
    """A character weighs one integer: its sound in the high half and its letter in the low half.

    A word's sum of letters finds it in the lexicon, which may give it the sound of its sense instead.
    """

    def __init__(self, profile: Profile) -> None:
        self._lexicon = lexicon = load_lexicon(profile.matching)
        self._is_catch_all = is_catch_all(pl.first(), profile)
        self._weigh = Memo(self._weigh_character)
        self._weights = np.zeros(0x110000, np.uint64)
        self._ranks = np.zeros(0x110000, np.uint8)
        self._seen = np.zeros(0x110000, bool)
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
        letters = "".join(filter(str.isalnum, self._lexicon.fold(unicodedata.normalize("NFKC", character))))
        # Letters take 24 bits, so that a word's sum does not carry into its sounds.
        sounds = sum(_scramble(sound, 4) for sound in self._lexicon.sound_out(letters)) % 2**32
        return sounds << 32 | sum(_scramble(letter, 3) for letter in letters)

    def _read(self, texts: pl.Series) -> tuple[NDArray[np.uint32], Rows, Rows]:
        """The texts' characters, where each word starts among them, and where each text starts among the words."""
        # LaTeX spells out what other copies write as signs, and signs weigh nothing.
        texts = texts.fill_null("").str.replace_all(r"\\[a-z]+", "")
        codes = np.frombuffer((texts.str.join(" ").item() + " ").encode("utf-32-le"), np.uint32)
        for code in np.flatnonzero(np.bincount(codes[~self._seen.take(codes)])).tolist():
            weight = self._weigh[chr(code)]
            self._weights[code] = weight
            self._ranks[code] = weight and 1 + (weight >> 32 or weight) % 255
            self._seen[code] = True  # last, as another thread may be reading
        sizes = texts.str.len_chars().to_numpy().astype(np.intp) + 1
        words = np.concatenate([[0], np.flatnonzero(codes[:-1] == ord(" ")) + 1])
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
        codes, words, firsts = self._read(questions)
        sounds, senses, is_frame = self._hash_words(codes, words)
        hashes, absent = mix(senses), -is_frame.astype(np.uint64)
        ranks = self._ranks.take(codes)
        following = np.roll(ranks, -1)
        grams = ((ranks != 0) & ((following != 0) | (codes < ord("z")))).astype(np.uint64)
        grams <<= (ranks * np.uint8(37) + following) * np.uint8(101) >> np.uint8(2)
        least = [np.minimum.reduceat(hashes * (ODD + np.uint64(2 * n)) | absent, firsts) for n in range(MINHASHES)]
        return (
            mix(np.add.reduceat(sounds, firsts, dtype=np.uint32)),
            np.bitwise_or.reduceat(set_bit(hashes) & ~absent, firsts),
            np.bitwise_or.reduceat(np.bitwise_or.reduceat(grams, words) & ~absent, firsts),
            mix(np.array(least)),
        )

    def hash_options(self, options: pl.Series) -> Hashes:
        if (options.list.len() > len(LETTERS)).any():
            options = options.list.sort().list.head(len(LETTERS))
        counts = options.list.len().fill_null(0).to_numpy()
        hashes = np.zeros((len(options), len(LETTERS)), np.uint64)
        if counts.any():
            texts = options.explode(empty_as_null=False, keep_nulls=False)
            is_plain = ~texts.to_frame().select(self._is_catch_all.fill_null(False)).to_series().to_numpy()
            codes, words, firsts = self._read(texts)
            sums = np.add.reduceat(self._hash_words(codes, words)[1], firsts, dtype=np.uint32)
            hashes[np.arange(len(LETTERS)) < counts[:, None]] = mix(sums) * is_plain
        return hashes.T


def _scramble(letter: str, size: int) -> int:
    return int.from_bytes(blake2b(letter.encode(), digest_size=size).digest())
