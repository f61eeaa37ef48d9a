"""What matching must know about writing systems: which marks belong to a word, and which scripts have no spaces."""

import re
import unicodedata


def _list_marks(*blocks: range) -> str:
    return "".join(mark for block in blocks for mark in map(chr, block) if unicodedata.category(mark).startswith("M"))


# Each constant is the inside of a character class of a regular expression.
LATIN = "A-Za-zÀ-ÖØ-öø-ʯ\u1e00-\u1eff\N{GREEK CAPITAL LETTER ALPHA}-\N{GREEK SMALL LETTER OMEGA}"
# Marks that make another word, and that `\w` and `str.isalpha` leave out: accents that have no precomposed letter,
# as in Yoruba, and the vowels, viramas and tones of the scripts from Thaana to Khmer.
WORD_MARKS = _list_marks(range(0x300, 0x370), range(0x780, 0x7C0), range(0x900, 0x1800))
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Chinese characters.
UNSPACED_RANGES = (
    (0x0E00, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x3007),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0x20000, 0x323AF),
)
UNSPACED = "".join(f"{chr(first)}-{chr(last)}" for first, last in UNSPACED_RANGES)
MAYBE_UNSPACED = re.compile(f"[^\0-{chr(UNSPACED_RANGES[0][0] - 1)}]")
# Without a dictionary, words cannot be told apart in these scripts, so each letter with its marks counts as one.
UNSPACED_LETTER = rf"[{UNSPACED}][{WORD_MARKS}]*|[^{UNSPACED}]+"
# A separate accent is part of the spelling only on a Latin letter. On a Russian one, it shows the stress.
LOOSE_ACCENT = re.compile(f"(?<![{LATIN}\u0300-\u036f])[\u0300-\u036f]+")

_WORD_MARK = re.compile(f"[{WORD_MARKS}]")


def is_word(text: str) -> bool:
    """Whether the text has only letters and their marks, and so no digit or sign."""
    return text.isalpha() or (not text.isascii() and _WORD_MARK.sub("", text).isalpha())


def is_optional(character: str) -> bool:
    """Whether writers may leave the character out: an Arabic or Hebrew vowel mark, a tatweel, or a joiner."""
    if unicodedata.combining(character):
        return character not in WORD_MARKS
    return unicodedata.category(character) == "Cf" or character == "\N{ARABIC TATWEEL}"
