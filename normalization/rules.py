"""A rule is a named repair of one string. Rules run in order, and again until none of them changes anything."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

# Only text that is nested on purpose, such as "&#38;#38;#38;...", needs more.
MAX_ROUNDS = 20
NOTHING = r"[^\s\S]"
# Kana, Chinese characters and Hangul, which have punctuation of their own.
EAST_ASIAN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]")


@dataclass(frozen=True)
class Rule:
    """A named repair of one string."""

    name: str
    # Matches every string that `fix` would change, so that a column can skip the others. In Polars' syntax.
    sign: str
    fix: Callable[[str], str]
    # True when `fix` merely deletes each match of `sign`, which Polars can do by itself.
    deletes: bool = False


class Change(NamedTuple):
    """What one rule did to a string."""

    rule: str
    before: str
    after: str


def make_deletion(name: str, characters: str) -> Rule:
    """A rule that deletes the characters of a class."""
    return Rule(name, characters, partial(re.compile(characters).sub, ""), deletes=True)


def any_pattern(patterns: Iterable[str]) -> str:
    """A pattern that matches what any of `patterns` matches. With none, it matches nothing."""
    return "(?:" + ("|".join(patterns) or NOTHING) + ")"


def any_letter(letters: str) -> str:
    """The class of a profile's `letters`, which may hold ranges."""
    return f"[{letters}]" if letters else NOTHING


def any_of(characters: Iterable[str]) -> str:
    """A character class for both Python and Polars."""
    return any_letter("".join(f"\\{char}" if char in r"\[]^-&~|" else char for char in characters))


def apply_rules(text: str, rules: Sequence[Rule], *, first: Sequence[Rule] | None = None) -> Iterator[Change]:
    """Each change that the rules make, until the text stays the same.

    `first` replaces `rules` in the first round, for text that the others are known to leave alone.
    """
    for done in range(MAX_ROUNDS):
        start = text
        for rule in rules if done else first or rules:
            if (after := rule.fix(text)) != text:
                yield Change(rule.name, text, after)
                text = after
        if text == start:
            return
