"""What duplicate matching knows about a language."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, NonNegativeInt

from schemas.settings import Settings


def _split_on(separator: str | None) -> BeforeValidator:
    """Long lists are easier to keep as one string than as a TOML array."""

    def split(given: object) -> object:
        if not isinstance(given, str):
            return given
        return [part.strip() for part in given.split(separator) if part.strip()]

    return BeforeValidator(split)


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


# A list, or one string: words with spaces between them.
Words = Annotated[tuple[str, ...], _split_on(None)]
# A list, or one string: words or phrases with commas between them.
Phrases = Annotated[tuple[str, ...], _split_on(",")]
# A list of such lists, or one string with a list on each line.
Groups = Annotated[tuple[Phrases, ...], _split_on("\n")]


class MatchingRules(Settings):
    """A profile's [matching]. Without `fillers` and `negations`, only the surest variants merge."""

    same_letters: Words = ()
    """Each word lists letters that always count as the same letter."""
    similar_letters: Words = ()
    """Each word lists letters that writers often confuse."""
    weak_letters: str = ""
    """Letters that writers often add or leave out."""
    endings: Words = ()
    """Endings of inflection. Two words that differ only in these count as one word."""
    decimal_comma: bool = False
    """Whether the language writes one half as 0,5."""
    changed_options: NonNegativeInt = 0
    """How many options may differ between two copies that merge before their answers are known. Exam boards give an
    old question new wrong options, but question banks often make a new question by replacing only the right one."""

    fillers: Phrases = ()
    """Words that a rewording adds or removes without changing what is asked: "is", "which"."""
    pivots: Words = ()
    """Short words that are usually fillers, but matter when one replaces another: "into" for "out of"."""
    postpositions: Words = ()
    """Words that give the word before them a role, so that "solid-from liquid-into" is not "liquid-from solid-into"."""
    vague: Words = ()
    """Common words that are seldom what a question is about: "name", "located". They may differ between copies."""
    generic: Words = ()
    """Words that ask to pick an option. A stem with no other words, such as "Which is correct?", is generic."""
    pointers: Phrases = ()
    """Words that show that a stem needs its options: "of these", "following", "odd one out". Without this list, no
    stem is known to stand alone, so copies with the same answer merge only if they also share wrong options."""
    synonyms: Groups = ()
    """Each group lists words that mean one thing. A group that starts with digits lists the words for that number."""
    articles: Words = ()
    """Words for "one" that are also articles, and so may be added or left out."""
    letter_names: Words = ()
    """How the Latin letters A to Z are spelt out in the language."""

    negations: Words = ()
    """Words that make a stem negative. The default is the `negations` of the language's word list."""
    conjunctions: Words = ()
    """The words for "and", which show that an option lists several things."""
    negating_suffix: Annotated[str, AfterValidator(_check_pattern)] = ""
    """A regular expression for the end of a word that a suffix negates."""
    negating_prefixes: Words = ()
    """Prefixes that negate a word: "un", "non"."""
    opposites: Groups = ()
    """Each group lists words, or parts such as "hyper-" or "-ate", that make another question when exchanged."""
