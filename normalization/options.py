"""Recognise options whose meaning depends on the other options. Each function maps a string column to a test.

An option counts only if all of it is about the others: "سب رس" is a book, and "Со всех сторон" an ordinary answer.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import polars as pl

from normalization.rules import any_pattern
from schemas.profile import Profile
from schemas.text import TextRules
from schemas.words import WordList

_GAP = r"""[\s.,;:!?؟()\[\]"'“”‘’«»&/،۔।։።。、，（）-]"""
# Longer options are sentences of their own.
MAX_REFERENCE_CHARS = 80


class OptionPatterns:
    """Each list of a profile's [text.options] as one pattern, for both Python and Polars."""

    def __init__(self, rules: TextRules, words: WordList, labels: tuple[tuple[str, ...], ...], touch: bool) -> None:
        lists = rules.options
        self.none, self.all, self.both = any_pattern(lists.none), any_pattern(lists.all), any_pattern(lists.both)
        self.above, self.positions = any_pattern(lists.above), any_pattern(lists.positions)
        self.joiner, self.noun = any_pattern(lists.joiners), any_pattern(lists.nouns)
        self.pointer = any_pattern((*lists.these, self.above))
        self.filler = any_pattern((*lists.fillers, self.pointer, self.noun))
        # The nouns that mean nothing but an option. "Пункт А" is also a town in a sum.
        phrases = [phrase.casefold() for phrase in (*words.option, *words.answer) if len(phrase) > 3]
        self.option_noun = any_pattern(
            noun for noun in lists.nouns if any(re.fullmatch(noun, phrase, re.IGNORECASE) for phrase in phrases)
        )
        self.verdict = any_pattern(map(_escape, (*words.correct, *words.wrong)))
        self.negation = any_pattern(map(_escape, (*words.negations, "except", "not", "but")))
        own = sorted({re.escape(label) for row in labels for label in row if not re.fullmatch("[A-E]", label)})
        self.own_label, self.label = any_pattern(own), any_pattern((*own, "[A-E]"))
        # Without those that spell a Latin letter's name, which are also parts of words and names: "بی بی", "کون سی".
        self.lone_label = any_pattern((*(label for label in own if len(label) != 2), "[A-E]"))
        # What stands between two words. In Chinese, Thai and Korean, they may touch.
        self.touch, self.gap = touch, _GAP + ("*" if touch else "+")

    def has_word(self, pattern: str) -> str:
        """A pattern for texts that have `pattern` as a whole word."""
        return f"(?i:{pattern})" if self.touch else f"(?i:(?:^|{_GAP})(?:{pattern})(?:{_GAP}|$))"

    def describe_catch_all(self, core: str, *, joined: bool = False) -> str:
        """A pattern for an option such as "all of these", built around the words in `core`.

        With `joined`, words may have lost the spaces between them, as they do in scans.
        """
        gap = f"{_GAP}*" if joined else self.gap
        before, after, word = f"(?:{self.filler}{gap})*", f"(?:{gap}{self.filler})*", r"(?: \S+)"
        # Beside "these" or "listed", a noun may name what the options are: "Все перечисленные ученые".
        named = f"{self.pointer} {before}{core}{word}?|{core}{after}{word}?{after} {self.pointer}{word}{{0,2}}"
        return f"(?i:^{_GAP}*{before}(?:{core}|{named}){after}{_GAP}*$)"

    def describe_list(self, lists: Sequence[str], more: Sequence[str] = ()) -> str:
        """A pattern for texts that are one of `lists`, among words that add nothing to it."""
        extra = any_pattern((self.filler, self.both, self.all, self.joiner, *more))
        return f"(?i:^{_GAP}*(?:{extra}{self.gap})*{any_pattern(lists)}(?:{self.gap}{extra})*{_GAP}*$)"

    @property
    def link(self) -> str:
        """What stands between two labels of a list."""
        around = f"{_GAP}?" if self.touch else _GAP
        return f"{_GAP}*(?:(?:[,;،、，&/]|{around}{self.joiner}{around}){_GAP}*)+"


_make_patterns = cache(OptionPatterns)


def find_option_words(profile: Profile) -> OptionPatterns:
    """The patterns of one profile, which are made only once."""
    touch = not profile.text.spaces or profile.script in ("Kore", "Hang")
    return _make_patterns(profile.text, profile.words, profile.option_labels, touch)


def _escape(phrase: str) -> str:
    return re.escape(phrase).replace("\\ ", " ")


def is_none_of_these(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether it says "none of these"."""
    words = find_option_words(profile)
    return option.str.contains(words.describe_catch_all(words.none, joined=True))


def is_catch_all(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether it says "none of these" or "all of these"."""
    words = find_option_words(profile)
    return option.str.contains(
        f"{words.describe_catch_all(words.none, joined=True)}|{words.describe_catch_all(words.all)}"
    )


def points_upward(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether a catch-all says "above", and so covers only the options before it."""
    words = find_option_words(profile)
    return option.str.contains(words.has_word(words.above))


def names_other_options(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether it is like "A and B", "both", "option (c)", "1 and 2" or "the first two"."""
    words = find_option_words(profile)
    extra = any_pattern((words.filler, words.both, words.all, words.joiner))
    link = words.link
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
    whole = words.describe_list(lists)
    # With a word between them, two labels are references whatever follows: "اے اور بی طرف".
    joined = f"{words.label}{_GAP}+{words.joiner}{_GAP}+{words.label}"
    paired = f"{words.label}{link}{words.label}{_GAP}+{words.both}|{words.both}{_GAP}+{words.label}{link}{words.label}"
    return option.str.contains(f"{whole}|{words.has_word(f'{joined}|{paired}')}")


def names_by_letters(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether all of it is a reference by letters: "A and B", "only A", "all except B", "A+B are correct"."""
    words = find_option_words(profile)
    more = (words.verdict, words.negation, words.none)
    several = f"{words.label}(?:(?:{words.link}|{_GAP}*\\+{_GAP}*){words.label})+"
    spaced = f"(?-i:{words.lone_label}(?:[ -]{words.lone_label})*)|\\(?{words.label}\\)"
    is_list = option.str.contains(words.describe_list((several, spaced), more))
    # A bare "A" is an answer of its own, and "a+b" is a sum.
    is_bare = option.str.contains(f"(?i:^{_GAP}*{words.label}(?:[ -]{words.label})*{_GAP}*$)") | option.str.contains(
        r"^\W*(?:[A-E] ?/ ?[A-E]|[a-e] ?[+/] ?[a-e])\W*$"
    )
    # No sum or name is written as "А-В" with such letters alone.
    is_bare &= ~option.str.contains(f"^(?i:{words.own_label}-{words.own_label})$") | ~option.str.contains(
        r"^\p{Lu}-\p{Lu}$"
    )
    pair = words.has_word(f"{words.label}{words.link}{words.label}")
    is_judged = option.str.contains(words.has_word(f"{words.verdict}|{words.option_noun}|{words.both}"))
    return (is_list & ~is_bare) | (option.str.contains(pair) & is_judged)


def may_name_options(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether it could be about the other options, in any wording. To keep an order is safe, so this test is wide."""
    words = find_option_words(profile)
    more = (words.verdict, words.negation, words.none)
    number = "(?:[1-5۱-۵١-٥①-⑤]|i{1,3}|iv|v)"
    numbers = f"{number}(?:(?:{words.link}|{_GAP}*[+–-]{_GAP}*| ){number})*"
    # A bare pair such as "1,2" is left to `may_count_options`.
    worded = option.str.contains(words.describe_list((numbers,), more)) & option.str.contains(
        r"\pL\W+\w|\w\W+\pL|[^\x00-\x7f]|^\d(?: ?[,+] ?\d){2}"
    )
    # Two lone letters, whatever the words around them: "A dan B benar", "a+b". Initials have full stops.
    edge = r"[^A-Za-z]" if words.touch else r"[\s,;&+()،-]"
    lone = f"(?:{words.lone_label}|(?i:{words.label})\\))"
    start, end = f"(?:^|{edge})", f"(?:{edge}|[.۔]?$)"
    letters = option.str.contains(f"{start}{lone}(?:{edge}|{edge}.{{0,12}}{edge}){lone}{end}")
    if words.touch:
        letters |= option.str.contains(f"[A-E][A-E].*(?:{words.verdict}|{words.all})")
    small = option.str.contains(r"^[a-e](?: ?[+&,-] ?| \pL{1,5} )[a-e](?:[ ,]|\.?$)")
    is_formula = option.str.contains(r"[=^²³*×$∩∪{\[°\\]")
    has_letter = option.str.contains(f"{start}{lone}{end}")
    about = words.has_word(any_pattern((words.all, words.none, words.both, words.verdict, words.option_noun)))
    points = option.str.contains(words.has_word(words.above))
    # "As in option B" and "除B以外", but not "vitamin B".
    is_near = option.str.contains(
        words.has_word(f"(?:{words.noun}|{words.negation}){words.gap}(?-i:{words.lone_label})")
    )
    is_wide = is_near | option.str.contains(about) & (has_letter | points) & ~is_catch_all(option, profile)
    return (
        (option.str.len_chars() <= MAX_REFERENCE_CHARS)
        & ~is_formula
        & (worded | letters | small | is_wide | names_by_letters(option, profile))
    )


def may_count_options(option: pl.Expr) -> pl.Expr:
    """Whether it is like "1-3", "1+2" or "1,2", which may be a range, a sum or a decimal too."""
    return option.str.contains(r"^(?:1 ?[,;&+–-] ?[234]|2 ?[,;&+–-] ?[34]|3 ?[,;&+–-] ?4)[.;]?$")


def may_join_labels(option: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether it is the first labels run together in their order, like "AC", which may be an abbreviation too."""
    rows = {row[:4] for row in (*profile.option_labels, tuple("ABCD")) if all(len(label) == 1 for label in row)}
    joined = {"".join(some).upper() for row in rows for size in (2, 3) for some in combinations(row, size)}
    return option.is_in(sorted(joined))


def lists_statements(question: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether a question numbers or letters statements of its own, for its options to choose among."""
    words = find_option_words(profile)
    return question.str.count_matches(f"(?i)(?:^|[\\s(;:])(?:[1-4]|i{{1,3}}|{words.label})[.):۔] ?[^\\d\\s.]") >= 2


def names_an_option(question: pl.Expr, profile: Profile) -> pl.Expr:
    """Whether a question speaks of an option by its label or place: "Unlike option B, ..."."""
    words = find_option_words(profile)
    # A small letter needs its bracket, or "ответ в" would count.
    which = f"(?:(?-i:{words.lone_label})|{words.label}\\)|[1-5]|{words.positions})"
    return question.str.contains(words.has_word(f"{words.noun} [(«]?{which}|{which}[)»]? {words.noun}"))
