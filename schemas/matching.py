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
    """A profile's [matching]. With none of it, variants in spelling, spacing and notation are still found."""

    # Each word lists letters that are always the same letter.
    same_letters: Words = ()
    # Each word lists letters that spellers confuse.
    similar_letters: Words = ()
    # Letters that spellers add and leave out freely.
    weak_letters: str = ""
    # Inflections: two words that differ only in these are one word.
    endings: Words = ()
    decimal_comma: bool = False
    # How many options may differ between two copies that merge before their answers are known. Exam boards redraw
    # the distractors of an old question, but question banks make a new one by replacing only the right option.
    changed_options: NonNegativeInt = 0

    # Words that a rewording adds or removes without changing what is asked.
    fillers: Phrases = ()
    # Short words that are usually fillers, but may be the point: "into" for "out of", or one letter for another.
    pivots: Words = ()
    # Each gives the word before it a role: "solid-from liquid-into" is not "liquid-from solid-into".
    postpositions: Words = ()
    # Common words that frame a question and are seldom its subject. They may differ if the options agree.
    vague: Words = ()
    # Words that ask to pick an option. A stem with no others, such as "Which is correct?", says nothing by itself.
    generic: Words = ()
    # Each group means one thing. A group that starts with digits lists the words for that number.
    synonyms: Groups = ()
    # Number words that are also articles, and so may come and go.
    articles: Words = ()
    # How the Latin letters A to Z are spelt out.
    letter_names: Words = ()

    negations: Words = ()
    # The words for "and", which make an option a list.
    conjunctions: Words = ()
    # Matches the end of a word that is negated by a suffix.
    negating_suffix: Annotated[str, AfterValidator(_check_pattern)] = ""
    negating_prefixes: Words = ()
    # Each group lists words, or "prefix-" or "-suffix" parts of words, that make another question when swapped.
    opposites: Groups = ()
