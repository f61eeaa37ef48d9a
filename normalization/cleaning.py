"""Clean one string: characters first, then punctuation. Cleaning twice equals cleaning once."""

from functools import cache
from typing import NamedTuple

from normalization.characters import list_character_rules
from normalization.profiles import load_profile
from normalization.punctuation import list_punctuation_rules
from normalization.rules import Change, Rule, apply_rules
from schemas.profile import Profile
from schemas.text import TextRules


class Rulebook(NamedTuple):
    """A language's cleaning rules."""

    characters: list[Rule]
    punctuation: list[Rule]

    @property
    def everything(self) -> list[Rule]:
        """All the rules, in order."""
        return self.characters + self.punctuation


@cache
def make_rulebook(text: TextRules) -> Rulebook:
    """The rules for a profile's [text], which are made only once."""
    return Rulebook(list_character_rules(text), list_punctuation_rules(text))


def trace(text: str, language: str | Profile) -> list[Change]:
    """Each step of cleaning, in order. `language` is a code such as "ur", a profile's name or path, or a profile."""
    book = make_rulebook((load_profile(language) if isinstance(language, str) else language).text)
    changes = list(apply_rules(text, book.characters))
    return [*changes, *apply_rules(changes[-1].after if changes else text, book.everything, first=book.punctuation)]


def clean(text: str, language: str | Profile) -> str:
    """The cleaned text. `language` is as for `trace`."""
    changes = trace(text, language)
    return changes[-1].after if changes else text
