"""Repair Arabic script: shapes become letters, stretching goes, and a language's words get its own letters.

Vocalised Arabic, such as a verse of the Quran inside an Urdu question, keeps its Arabic letters.
"""

import re
import unicodedata
from functools import partial

from normalization.rules import Rule, any_of
from schemas.text import TextRules

_LETTER = "\u0621-\u063a\u0641-\u064a\u0671-\u06d3"
MARKS = "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed"
_TATWEEL = "\N{ARABIC TATWEEL}"
_ALLAH = "\N{ARABIC LIGATURE ALLAH ISOLATED FORM}"
# Latin ligatures too. The gap leaves out the honorifics, ﷺ among them.
_FORMS = "[\ufb00-\ufb06\ufb50-\ufdf9\ufe70-\ufefc]"
_FORM_RUN = re.compile(f"{_FORMS}+")
# Many fonts draw the ligature without its alef, so typists add one.
_ALEF_ALLAH = re.compile(f"[\N{ARABIC LETTER ALEF}\ufe8d\ufe8e]{_ALLAH}")


def _expand_forms(text: str) -> str:
    # The isolated form of a vowel sign expands to a space and the sign.
    return _FORM_RUN.sub(
        lambda run: unicodedata.normalize("NFKC", run[0]).replace(" ", ""), _ALEF_ALLAH.sub(_ALLAH, text)
    )


PRESENTATION_FORMS = Rule("presentation_forms", _FORMS, _expand_forms)

_STRETCH = re.compile(f"{_TATWEEL}+")
_IS_LETTER, _IS_MARK = re.compile(f"[{_LETTER}]").match, re.compile(f"[{MARKS}]").match
# These never join the next letter, so a line after them is no stretching.
_UNJOINED = "ءآأؤإاةدذرزوڈڑژۃے"


def _remove_tatweel(text: str, *, at_edges: bool) -> str:
    def judge(run: re.Match[str]) -> str:
        before, after = text[run.start() - 1 : run.start()], text[run.end() : run.end() + 1]
        joined = _IS_MARK(before) or (_IS_LETTER(before) and before not in _UNJOINED)
        if joined and _IS_LETTER(after):
            return ""
        # What is left may be a blank, a dash between numbers, the seat of a vowel sign, or a prefix such as بِـ.
        stray = len(run[0]) < 3 and (_IS_LETTER(before) or _IS_LETTER(after)) and not _IS_MARK(after)
        return "" if stray and at_edges else run[0]

    return _STRETCH.sub(judge, text)


def make_tatweel_rule(rules: TextRules) -> Rule:
    """Remove the lines that stretch a word. Arabic itself ends some words in one: the prefix بـ and the era هـ."""
    return Rule("tatweel", _TATWEEL, partial(_remove_tatweel, at_edges=not rules.cautious))


# NFC joins a hamza to the Arabic yeh, but not to the Persian and Urdu one. Vowel signs may stand between the two.
_YEH_AND_HAMZA = "\N{ARABIC LETTER FARSI YEH}([\u064b-\u0652]*)\N{ARABIC HAMZA ABOVE}"
YEH_WITH_HAMZA = Rule(
    "yeh_with_hamza",
    _YEH_AND_HAMZA,
    partial(re.compile(_YEH_AND_HAMZA).sub, "\N{ARABIC LETTER YEH WITH HAMZA ABOVE}\\1"),
)

_WORD = re.compile(f"[{_LETTER}{MARKS}]+")
# Shadda and fathatan are left out, because Urdu spells with them: مکّہ, تقریباً.
_VOWEL = re.compile("[\N{ARABIC DAMMATAN}-\N{ARABIC KASRA}\N{ARABIC SUKUN}\N{ARABIC SMALL HIGH DOTLESS HEAD OF KHAH}]")
_TANWIN_OR_SHADDA = re.compile("[\N{ARABIC FATHATAN}\N{ARABIC SHADDA}]")
_NOT_ARABIC = re.compile("[\u0672-\u06d3]")
_QUOTES = frozenset("\"'“”‘’«»()\N{ORNATE LEFT PARENTHESIS}\N{ORNATE RIGHT PARENTHESIS}")


def make_letter_rule(rules: TextRules) -> Rule:
    """Replace Arabic letters with the language's own forms, except in vocalised Arabic."""
    own_forms = str.maketrans(dict(rules.arabic_letters))
    sign = re.compile(any_of(arabic for arabic, _ in rules.arabic_letters))

    def fold(text: str) -> str:
        if not sign.search(text):
            return text
        if not _VOWEL.search(text):
            return text.translate(own_forms)
        words = list(_WORD.finditer(text))
        arabic = {word.start() for word, keep in zip(words, _find_arabic(text, words), strict=True) if keep}
        return _WORD.sub(lambda word: word[0] if word.start() in arabic else word[0].translate(own_forms), text)

    return Rule("arabic_letters", sign.pattern, fold)


def _find_arabic(text: str, words: list[re.Match[str]]) -> list[bool]:
    """Which words belong to vocalised Arabic. Those with few vowel signs or none are judged by their neighbours."""
    vowels = [len(_VOWEL.findall(word[0])) for word in words]
    possible = [not _NOT_ARABIC.search(word[0]) for word in words]
    if all(possible) and 3 * sum(map(bool, vowels)) >= len(words):
        return possible
    sure = [
        count > 2 or (can and count > 0 and count + len(_TANWIN_OR_SHADDA.findall(word[0])) > 1)
        for word, count, can in zip(words, vowels, possible, strict=True)
    ]
    found: list[bool] = []
    for at, word in enumerate(words):
        follows, leads = at > 0 and (sure[at - 1] or found[-1]), any(sure[at + 1 : at + 3]) and possible[at + 1]
        opens, closes = text[word.start() - 1 : word.start()] in _QUOTES, text[word.end() : word.end() + 1] in _QUOTES
        if vowels[at]:
            belongs = follows or leads or opens or closes
        else:
            belongs = (follows and (leads or closes or word[0].startswith("ال"))) or (opens and leads)
        found.append(sure[at] or (possible[at] and belongs))
    return found
