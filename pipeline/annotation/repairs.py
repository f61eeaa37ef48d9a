"""Tell a repair of a text from a change of its meaning.

Duplicate matching forgives one wrong letter in a long word, because the rest of two questions shows that they are one.
An edit has no such evidence: "бутадиен" and "бутадион" are two substances. So the rule here is stricter.
"""

import re
import unicodedata
from difflib import SequenceMatcher
from itertools import groupby

from rapidfuzz.distance import OSA

from normalization.matching.lexicon import Lexicon, load_lexicon
from normalization.matching.spelling import LONG_WORD
from pipeline.duplicates import means_same
from schemas.profile import Profile

# Matching ignores these, but a question may be about them: a power, a stressed letter, a dash between two symbols.
FINE_MARKS = re.compile(r"[⁰¹²³⁴-⁹⁺⁻]|\w+\N{COMBINING ACUTE ACCENT}|(?<=\b\w)[-–—](?=\w\b)")
DOUBLED = re.compile(r"(?<=.)(.)\1")


def is_repair(before: str, after: str, profile: Profile) -> bool:
    """Return whether the edit only mends spacing, punctuation, or a spelling that is hardly another word."""
    if not means_same(before, after, profile) or FINE_MARKS.findall(before) != FINE_MARKS.findall(after):
        return False
    old, new, lexicon = _list_words(before), _list_words(after), load_lexicon(profile.matching)
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = old[old_start:old_end], new[new_start:new_end]
        if "".join(removed) == "".join(added):
            continue
        if len(removed) != len(added) or not all(
            _is_same_word(a, b, lexicon) for a, b in zip(removed, added, strict=True)
        ):
            return False
    return True


def _list_words(text: str) -> list[str]:
    bare = (character for character in text if unicodedata.category(character) != "Mn")
    return ["".join(letters) for is_word, letters in groupby(bare, str.isalpha) if is_word]


def _is_same_word(a: str, b: str, lexicon: Lexicon) -> bool:
    if max(len(a), len(b)) < LONG_WORD:
        # Only a capital at the start of a plain word may change: "мВт" is not "МВт", and "мм" is not "Мм".
        return a == b or (a.lower() == b.lower() and len(a) > 2 and a[1:] == b[1:] and a[1:].islower())
    a, b = ("".join(lexicon.cut(word)) for word in (a, b))
    has_swapped_letters = sorted(a) == sorted(b) and OSA.distance(a, b) == 1
    has_doubled_letter = DOUBLED.sub(r"\1", a) == DOUBLED.sub(r"\1", b)
    return has_swapped_letters or has_doubled_letter or lexicon.sound_out(a) == lexicon.sound_out(b)
