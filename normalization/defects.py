"""Find the words that show that a question cannot be asked as written. In doubt, a question is sound.

Each `..._sign` is a quick pattern that matches whatever its finder could find.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from normalization.formulas import mask_notation
from normalization.rules import NOTHING, any_letter, any_pattern
from schemas.text import TextRules

_EDGE = r"""[\s.,;:!?()"'«»،۔؟।-]"""
_PICTURE_MARKUP = r"!\[[^\[\]]*\]\([^()]+\)|\[(?i:image|img|figure|picture)\]|\\includegraphics"
# A longer question has room for the passage that it speaks of.
MAX_WORDS_WITHOUT_PASSAGE = 16
# A quotation, another line, words after the question's end, or a second sentence of some length.
_PASSAGE = re.compile(r"""["“”«»’‘\n]| [—–/] |[:?؟۔] *[^\s:?؟۔_]|[.!](?: \S+){7}|^(?:\S+ ){4,}\S+[.!] \S""")

_ASIDE = re.compile(r"\([^()]*\)")
_WORD = re.compile(r"(?<![\w\\])[A-Za-z][a-z]+(?![\w(])")
_MATHS = re.compile(
    "(?i)(?:arc)?(?:sin|cos|tan|cot|sec|csc|cosec|c?tg)h?|(?:anti)?log|l[ng]|lim|exp|det|adj|mod|sqrt|d[xyt]"
)
_NOTATION = re.compile(r"[{}=+^×÷√→⇌]|;\s*$|\w\((?!s\))|</?\w+>")

# The replacement character, controls, and the private codes of symbol fonts.
_UNREADABLE = r"[\ufffd\x01-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff]"
_CODE_SIGN = re.compile(r"[=/*]|\w[:.]\w")
_SHOWN = 40


def _describe_cues(cues: Iterable[str], rules: TextRules) -> str:
    if not rules.spaces:
        return f"(?i:({any_pattern(cues)}))"
    return f"(?i:(?:^|{_EDGE})({any_pattern(cues)})(?:{_EDGE}|$))"


class Defects:
    """Finds one language's defects. Each finder gives the words that show its defect, or None."""

    def __init__(self, rules: TextRules) -> None:
        self.rules = rules
        letter = any_letter(rules.letters)
        self.letter = re.compile(letter)
        self._asking = re.compile(rf"(?i)\b{any_pattern(rules.foreign_asking)}\b")
        self.figure_sign = f"{_describe_cues(rules.figure_cues, rules)}|{_PICTURE_MARKUP}"
        self.passage_sign = _describe_cues(rules.passage_cues, rules)
        lost_letter = f"|\\?{letter}{{2}}" if rules.spaces else ""
        self.damage_sign = f"{_UNREADABLE}|\\?{{3}} \\?{{3}}{lost_letter}"
        # Script tells English from a language only if that language has another.
        outside = f"(?:[^({rules.letters}]|\\([^()]*\\)|\\()*"
        self.foreign_sign = (
            f"^{outside}[A-Za-z][a-z]{outside}$" if rules.letters and not self.letter.match("e") else NOTHING
        )

    def find_repeat(self, options: Sequence[str]) -> str | None:
        """Return an option that occurs twice, or None.

        Case matters, since "Co" is cobalt and "CO" is carbon monoxide. A full stop after a word does not.
        """
        tests_punctuation = any(
            text.endswith(("?", "!", ",", self.rules.question_mark, self.rules.comma)) for text in options
        )
        if not tests_punctuation:
            options = [text.removesuffix(self.rules.full_stop) if text[-3:-1].isalpha() else text for text in options]
        return next((text for text, count in Counter(options).items() if text and count > 1), None)

    def find_figure_cue(self, question: str) -> str | None:
        """The words by which the question points at a picture."""
        cue = re.search(self.figure_sign, question)
        return (cue[1] or cue[0]) if cue else None

    def find_passage_cue(self, question: str) -> str | None:
        """The words by which the question points at a passage that it does not hold."""
        words = len(question.split()) if self.rules.spaces else len(question) // 2
        if words > MAX_WORDS_WITHOUT_PASSAGE or _PASSAGE.search(question):
            return None
        cue = re.search(self.passage_sign, question)
        return cue[1] if cue else None

    def find_damage(self, question: str, options: Sequence[str]) -> str | None:
        """The text around a character that was lost or cannot be read."""
        for text in (question, *options):
            for found in re.finditer(self.damage_sign, text):
                # A code page that lacks a letter writes "?" for it: "?аза?стан". "Что?Где?" only lacks spaces.
                lost = found[0][1:2].islower() and not _is_code(text, found.start())
                if lost or not self.letter.match(found[0], 1):
                    shown = text[max(found.start() - _SHOWN // 2, 0) : found.end() + _SHOWN // 2]
                    return re.sub(_UNREADABLE, "\N{REPLACEMENT CHARACTER}", shown)
        return None

    def find_foreign_prose(self, question: str, options: Sequence[str]) -> str | None:
        """Return the start of the question if it and its options are prose in Latin script, or else None.

        Formulas, code and translations do not count as prose.
        """
        if self._is_own(question) or 2 * sum(map(self._is_own, options)) >= max(len(options), 1):
            return None
        if _NOTATION.search(question):
            foreign = bool(self._asking.search(mask_notation(question)))
        else:
            words = _count_words(question)
            foreign = words >= 3 or (words > 0 and sum(map(_count_words, options)) >= len(options))
        return question[:_SHOWN] if foreign else None

    def _is_own(self, text: str) -> bool:
        # "Hazrat Ali (رضی اللہ عنہ)" is still English.
        bare = _ASIDE.sub("", text)
        return bool(self.letter.search(bare if _WORD.search(bare) else text))


def _is_code(text: str, at: int) -> bool:
    """Whether the "?" at `at` is part of an address, a wildcard or an operator: "page.php?id=3", "a?bb:cc"."""
    term = text[max(at - _SHOWN, 0) : at].rpartition(" ")[2] + text[at : at + _SHOWN].partition(" ")[0]
    return term.isascii() and bool(_CODE_SIGN.search(term))


def _count_words(text: str) -> int:
    return sum(not _MATHS.fullmatch(word) for word in _WORD.findall(mask_notation(text)))
