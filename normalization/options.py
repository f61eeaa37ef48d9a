"""Recognise options whose meaning depends on the other options. Each function maps a string column to a test.

An option counts only if all of it is about the others: "سب رس" is a book, and "Со всех сторон" an ordinary answer.
"""

import re
from functools import cache

import polars as pl

from normalization.rules import any_pattern
from schemas.profile import Profile
from schemas.text import OptionWords

# Papers in any language slip into English.
_ENGLISH = {
    "none": (
        "none",
        "neither",
        "no one of",
        "not any",
        "no correct",
        "all (are |of these are )?(wrong|incorrect|false)",
    ),
    "all": ("all", "any of"),
    "both": ("both", "neither", "either"),
    "these": ("these", "them", "those", "this", "given", "listed", "mentioned"),
    "above": ("above", "foregoing", "preceding"),
    "positions": ("(first|last) (two|three)", "(first|second) (and|or) (second|third|fourth)"),
    "joiners": ("and", "or", "nor"),
    "nouns": ("options?", "answers?", "choices?"),
    "fillers": ("of", "the", "is", "are", "correct", "true", "right", "only", "three", "four", "statements?"),
}
_GAP = r"""[\s.,;:!?؟()\[\]"'“”‘’«»&/،۔।։።。、，-]"""


class _Words:
    """Each list of a profile's [text.options] as one pattern."""

    def __init__(self, words: OptionWords, labels: tuple[tuple[str, ...], ...]) -> None:
        def join(name: str) -> str:
            return any_pattern((*getattr(words, name), *_ENGLISH[name]))

        self.none, self.all, self.both, self.above = join("none"), join("all"), join("both"), join("above")
        self.positions, self.joiner, self.noun = join("positions"), join("joiners"), join("nouns")
        self.pointer = any_pattern((join("these"), self.above))
        self.filler = any_pattern((join("fillers"), self.pointer, self.noun))
        own = sorted({re.escape(label) for row in labels for label in row if not re.fullmatch("[A-E]", label)})
        self.own_label, self.label = any_pattern(own), any_pattern((*own, "[A-E]"))

    def describe_catch_all(self, core: str, *, joined: bool = False) -> str:
        """With `joined`, words may have lost the spaces between them, as they do in scans."""
        gap = _GAP + ("*" if joined else "+")
        before, after, word = f"(?:{self.filler}{gap})*", f"(?:{gap}{self.filler})*", r"(?: \S+)"
        # Beside "these" or "listed", a noun may name what the options are: "Все перечисленные ученые".
        named = f"{self.pointer} {before}{core}{word}?|{core}{after}{word}?{after} {self.pointer}{word}{{0,2}}"
        return f"(?i:^{_GAP}*{before}(?:{core}|{named}){after}{_GAP}*$)"


_make_words = cache(_Words)


def _find_words(profile: Profile) -> _Words:
    return _make_words(profile.text.options, profile.option_labels)


def _has_word(pattern: str) -> str:
    return f"(?i:(?:^|{_GAP})(?:{pattern})(?:{_GAP}|$))"


def is_none_of_these(option: pl.Expr, profile: Profile) -> pl.Expr:
    words = _find_words(profile)
    return option.str.contains(words.describe_catch_all(words.none, joined=True))


def is_catch_all(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether it says "none of these" or "all of these"."""
    words = _find_words(profile)
    return option.str.contains(
        f"{words.describe_catch_all(words.none, joined=True)}|{words.describe_catch_all(words.all)}"
    )


def points_upward(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether a catch-all says "above", and so covers only the options before it."""
    return option.str.contains(_has_word(_find_words(profile).above))


def names_other_options(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether it is like "A and B", "both", "option (c)", "1 and 2" or "the first two"."""
    words = _find_words(profile)
    extra = any_pattern((words.filler, words.both, words.all, words.joiner))
    link = f"{_GAP}*(?:(?:[,;،&/]|{_GAP}{words.joiner}{_GAP}){_GAP}*)+"
    number, numeral, word = "[1-4۱-۴]", "(?:i{1,3}|iv)", r"(?: \S+)"
    lists = (
        f"{words.label}(?:{link}{words.label})+",
        # Between Latin letters, a plus makes a formula.
        f"{words.own_label}(?: ?\\+ ?{words.own_label})+",
        f"{numeral}(?:{link}{numeral})+",
        # "1,2" is a decimal.
        f"(?:{number}, ?)*{number}(?:(?:[,،] |{_GAP}+{words.joiner}{_GAP}+){number})+",
        f"{words.noun}{_GAP}+(?:{words.label}|{number})(?:{_GAP}+(?:{words.label}|{number}))*",
        f"{words.positions}{word}?",
        # "Both statements are true", but not "По обе стороны от легких".
        f"(?:\\S+ )?{words.both}(?:{_GAP}+{extra})*{word}{{0,2}}",
    )
    whole = f"(?i:^{_GAP}*(?:{extra}{_GAP}+)*{any_pattern(lists)}(?:{_GAP}+{extra})*{_GAP}*$)"
    # With a word between them, two labels are references whatever follows: "اے اور بی طرف".
    joined = f"{words.label}{_GAP}+{words.joiner}{_GAP}+{words.label}"
    paired = f"{words.label}{link}{words.label}{_GAP}+{words.both}|{words.both}{_GAP}+{words.label}{link}{words.label}"
    return option.str.contains(f"{whole}|{_has_word(f'{joined}|{paired}')}")


def lists_statements(question: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether a question numbers or letters statements of its own, for its options to choose among."""
    words = _find_words(profile)
    return question.str.count_matches(f"(?i)(?:^|[\\s(;:])(?:[1-4]|i{{1,3}}|{words.label})[.):۔] ?[^\\d\\s.]") >= 2


def names_an_option(question: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether a question speaks of an option by its label or place: "Unlike option B, ..."."""
    words = _find_words(profile)
    # A small letter needs its bracket, or "ответ в" would count.
    which = f"(?:(?-i:{words.label})|{words.label}\\)|[1-5]|{words.positions})"
    return question.str.contains(_has_word(f"{words.noun} [(«]?{which}|{which}[)»]? {words.noun}"))
