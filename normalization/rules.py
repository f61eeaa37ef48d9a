"""A rule is a named repair of one string. Rules run in order, and again until none of them changes anything."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

# Only text that is nested on purpose, such as "&#38;#38;#38;...", needs more.
MAX_ROUNDS = 20


@dataclass(frozen=True)
class Rule:
    name: str
    # Matches every string that `fix` would change, so that a column can skip the others. In Polars' syntax.
    sign: str
    fix: Callable[[str], str]
    # Set when `fix` merely replaces each match of `sign` with this, which Polars can do by itself.
    replacement: str | None = None


class Change(NamedTuple):
    rule: str
    before: str
    after: str


def make_swap(name: str, pattern: str, replacement: str) -> Rule:
    """A rule that replaces a pattern, which must mean the same to Python and to Polars."""
    return Rule(name, pattern, partial(re.compile(pattern).sub, replacement), replacement)


def any_of(characters: str) -> str:
    """A character class for both Python and Polars. With no characters, it matches nothing."""
    if not characters:
        return r"[^\s\S]"
    return "[" + "".join(f"\\{char}" if char in r"\[]^-&~|" else char for char in characters) + "]"


def apply_rules(text: str, rules: Sequence[Rule]) -> Iterator[Change]:
    for _ in range(MAX_ROUNDS):
        start = text
        for rule in rules:
            if (after := rule.fix(text)) != text:
                yield Change(rule.name, text, after)
                text = after
        if text == start:
            return
