"""Read the number at the start of a question: "12.", "(12)", "Вопрос № 12", "12-сұрақ", "1.12." or "第12题".

The grammar says what could be a number. Whether it is one is for the caller to decide: a reader checks that the
numbers of a document count up, and cleaning looks at the words that follow.
"""

import re
from typing import NamedTuple

from normalization.rules import any_of, any_pattern
from schemas.profile import Profile

_SIGNS = r"(?:(?i:no)\.?|[№#]|\${3})"
_DIGITS = r"\d{1,6}+"
_SAME_CLOSERS = str.maketrans("）．、：–—", ")..:--")


class QuestionNumber(NamedTuple):
    """A number and what is printed around it."""

    # (12,) for "12.", and (1, 12) for "1.12.".
    parts: tuple[int, ...]
    # The word or sign beside the number, in small letters, such as "вопрос" or "№". Empty if there is none.
    word: str
    # "(", "[" or nothing.
    opener: str
    # One of . ) ] : - / or nothing. Other scripts' forms of these marks are given as these.
    closer: str
    # Where the question's own text begins.
    end: int
    # Whether a space, or the end of the text, follows.
    spaced: bool

    @property
    def value(self) -> int:
        """The part that counts the questions, which is the last."""
        return self.parts[-1]

    @property
    def text(self) -> str:
        """The number alone in Western digits, such as "1.12"."""
        return ".".join(map(str, self.parts))

    @property
    def style(self) -> tuple[str, str, str, int]:
        """Equal for numbers that are printed alike."""
        return self.word, self.opener, self.closer, len(self.parts)


class NumberGrammar:
    """Finds question numbers, with the words of one profile."""

    def __init__(self, profile: Profile) -> None:
        words = (*profile.text.question_words, *map(re.escape, profile.words.question))
        known = f"(?i:{any_pattern(sorted(set(words), key=lambda word: (-len(word), word)))})"
        self._full_stop = profile.text.full_stop
        closers = any_of({*".)]:-/）．、：–—", self._full_stop})
        self._known = _compile(known, known, closers)
        unknown = r"[^\W\d_]{1,12}+"
        self._any = _compile(f"{known}|{unknown}(?: {unknown})?", f"{known}|(?<=\\d-){unknown}", closers)
        # A quick test in Polars' syntax, which every text with a number passes.
        self.sign = rf"^\s*(?:{known}[.-]? ?)?{_SIGNS}? ?[(\[（]?\d"

    def match(self, text: str, *, bare: bool = False, any_word: bool = False) -> QuestionNumber | None:
        """The number that `text` starts with.

        With `bare`, digits with no word or mark count too, as in "12 Which…". With `any_word`, so does a word
        that the profile does not know, as in "Câu 12:". Use both only where a document repeats the style.
        """
        match = (self._any if any_word else self._known).match(text)
        if not match:
            return None
        word = (match["word"] or match["after"] or match["sign"] or "").casefold()
        closer = (match["closer"] or "").translate(_SAME_CLOSERS).replace(self._full_stop, ".")
        opener = (match["opener"] or "").replace("（", "(")
        spaced = match.end() == len(text) or text[match.end() - 1].isspace()
        if (opener and closer not in (")", "]")) or not (closer or (spaced and (word or bare)) or match["counter"]):
            return None
        return QuestionNumber(tuple(map(int, match["digits"].split("."))), word, opener, closer, match.end(), spaced)


def _compile(word: str, word_after: str, closers: str) -> re.Pattern[str]:
    # "3.1991 год" is question 3, so an inner part has at most three digits, and a mark or a space follows it.
    inner = rf"(?:\.\d{{1,3}}+(?=\s|$|{closers}))"
    # In "第12题", a character stands on each side of the digits. In "12-сұрақ", the word follows them.
    counter, after = r"(?P<counter>[\u4e00-\u9fff])", rf"(?:[- ]| - )(?P<after>{word_after})(?=[.:)]|\s*$)"
    return re.compile(
        rf"[\s\N{{LEFT-TO-RIGHT MARK}}\N{{RIGHT-TO-LEFT MARK}}]*+(?:(?P<word>{word})(?:-(?=\d)|\.?\s{{0,3}}))?"
        rf"(?:(?P<sign>{_SIGNS})\s{{0,3}})?(?P<opener>[(\[（])?(?P<digits>{_DIGITS}{inner}{{0,2}})"
        rf"(?(word){counter}?|(?:{after})?)(?: ?(?P<closer>{closers}))?\s*"
    )
