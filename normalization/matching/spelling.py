"""Tell two spellings of one word from two words. The shorter the word, the less a changed letter is a slip."""

import re
from enum import IntEnum

from rapidfuzz.distance import OSA

from normalization.matching.lexicon import Lexicon, Tokens

LONG_WORD = 6
SHORT_VOWEL = re.compile("([\N{ARABIC FATHA}\N{ARABIC DAMMA}\N{ARABIC KASRA}])")


class Gap(IntEnum):
    """The worst difference between the parts of two texts that correspond."""

    NONE = 0  # spacing, notation, fillers, synonyms, inflections
    SPELLING = 1  # a word is spelt otherwise, and sounds the same
    SLIP = 2  # a long word has another letter
    DOUBT = 3  # a short word is spelt otherwise; case, brackets or word order differ
    ODD_VALUE = 4  # a number or a sign that the other text lacks; a slip that makes the opposite word
    CLASH = 5  # another number or sign, a negation, or an opposite


def compare_spelling(a: str, b: str, words_a: Tokens, words_b: Tokens, lexicon: Lexicon) -> Gap | None:
    """How far apart two spellings are, or None if they are different words.

    `a` and `b` are `words_a` and `words_b` without their spaces, since a word may be split in one of the texts.
    """
    if a.isascii() != b.isascii():
        return _compare_scripts(a, words_b, lexicon) if a.isascii() else _compare_scripts(b, words_a, lexicon)
    size, edits = max(len(a), len(b)), OSA.distance(a, b)
    if not edits:
        return Gap.NONE
    if size <= LONG_WORD and a.lower() == b.lower():
        return Gap.DOUBT
    is_inflected = a[0] == b[0] and len(words_a) == len(words_b) == 1 and lexicon.are_inflections(a, b)
    if edits > 1 + size // 3 and not is_inflected:
        return None
    if size == 1 or (a in lexicon.letter_names and b in lexicon.letter_names) or lexicon.have_opposite_parts(a, b):
        return Gap.ODD_VALUE
    if is_inflected:
        return Gap.NONE
    if a.isascii():
        # Among Latin letters in a question, one more or less is another variable, unit or formula.
        return Gap.DOUBT if edits == 1 and size >= LONG_WORD else None
    if not lexicon.has_word_lists:
        # Any changed letter may be a negation, a tense or another name.
        return Gap.DOUBT if edits == 1 else None
    sounds = lexicon.sound_out(a)
    slips = OSA.distance(sounds, lexicon.sound_out(b))
    if not slips and edits <= 1 + size // 4:
        # In a short word, one weak letter more is another name: حسن, حسین.
        return Gap.SPELLING if size >= (4 if len(sounds) == size else 5) else Gap.DOUBT
    if edits == 1:
        return Gap.SLIP if size >= LONG_WORD else Gap.DOUBT
    return Gap.DOUBT if not slips or (slips == 1 and edits <= size // 3) else None


def lacks_a_letter(a: str, b: str) -> bool:
    """Whether one long word is the other without one letter, which is not the first.

    In any language this is seldom another word. A first letter may negate, and a changed one makes sulfate sulfite.
    """
    short, long = sorted((a, b), key=len)
    return LONG_WORD <= len(short) == len(long) - 1 and a[0] == b[0] and OSA.distance(a, b) == 1


def _compare_scripts(latin: str, words: Tokens, lexicon: Lexicon) -> Gap | None:
    """Compare a Latin word with words that may spell it, or its initials, in the language's own letters."""
    if latin.lower() == lexicon.spell_initials(words):
        return Gap.SPELLING
    native = "".join(words)
    sound_a, sound_b = lexicon.sound_out(latin), lexicon.sound_out(native)
    if len(latin) > 2 and len(sound_a) > 1 and OSA.distance(sound_a, sound_b) <= (len(sound_a) > 3):
        return Gap.DOUBT
    return Gap.DOUBT if len(latin) > 3 and OSA.distance(latin, native) == 1 else None


def have_other_vowels(a: str, b: str, lexicon: Lexicon) -> bool:
    """Whether both texts mark a vowel of one word, and mark it differently: عالِم (scholar), عالَم (world)."""
    if not (SHORT_VOWEL.search(a) and SHORT_VOWEL.search(b)):
        return False
    first, second = _list_vowels(a, lexicon), _list_vowels(b, lexicon)
    return any(first[place] != second[place] for place in first.keys() & second.keys())


def _list_vowels(text: str, lexicon: Lexicon) -> dict[tuple[str, int], str]:
    vowels = {}
    for word in text.split():
        bare, letters = "".join(lexicon.cut(word)), 0
        parts = SHORT_VOWEL.split(word)
        for before, vowel in zip(parts[::2], parts[1::2], strict=False):
            letters += sum(map(str.isalpha, before))
            vowels[bare, letters] = vowel
    return vowels
