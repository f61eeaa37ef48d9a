"""What cleaning knows about a language. With every list empty, only the rules that suit any language apply."""

import codecs
import re
from typing import Annotated

from pydantic import AfterValidator, Field

from schemas.settings import Settings


def _check_pattern(pattern: str) -> str:
    """Patterns run in both Python and Polars, and Polars can neither look around nor refer back."""
    if pattern.replace(" ", "").isalpha():
        return pattern  # most are plain words, and compiling each one is slow
    try:
        matches_nothing = re.fullmatch(pattern, "")
    except re.error as error:
        raise ValueError(f'"{pattern}" is not a regular expression: {error}') from None
    if matches_nothing or re.search(r"\(\?<?[=!]|\\[1-9]", pattern):
        raise ValueError(f'"{pattern}" must match some text, without look-arounds or back-references')
    return pattern


def _check_letters(letters: str) -> str:
    if re.search(r"[\[\]\\^]", letters):
        raise ValueError('give letters and ranges without brackets, such as "a-zäö"')
    return letters and _check_pattern(f"[{letters}]")[1:-1]


def _check_encoding(name: str) -> str:
    try:
        if len(codecs.decode(bytes(range(256)), name, "replace")) == 256 and codecs.lookup(name).name != "utf-8":
            return name
    except (LookupError, ValueError):
        pass
    raise ValueError(f'"{name}" is not a single-byte encoding, such as "cp1251"')


Patterns = tuple[Annotated[str, AfterValidator(_check_pattern)], ...]
Letter = Annotated[str, Field(min_length=1, max_length=1)]
Pairs = tuple[tuple[Letter, Letter], ...]
Encoding = Annotated[str, AfterValidator(_check_encoding)]


class OptionWords(Settings):
    """A profile's [text.options]: patterns for options that speak of other options, beside those of its word lists."""

    none: Patterns = ()
    """The "none" of "none of these"."""
    all: Patterns = ()
    """The "all" of "all of these"."""
    both: Patterns = ()
    """Words for "both"."""
    these: Patterns = ()
    """Words for "these" and "listed"."""
    above: Patterns = ()
    """Words like `these` that are tied to a position."""
    positions: Patterns = ()
    """Words for "the first two" and "the previous"."""
    joiners: Patterns = ()
    """Words for "and" and "or"."""
    nouns: Patterns = ()
    """Words for "option" and "answer"."""
    fillers: Patterns = ()
    """Words that add nothing to the others: "of", "is", "correct", "only"."""


class TextRules(Settings):
    """A profile's [text]."""

    letters: Annotated[str, AfterValidator(_check_letters)] = ""
    """The language's letters, as in a character class. If they are not Latin, questions in Latin prose are dropped."""
    spaces: bool = True
    """Whether the language puts spaces between its words. Chinese, Japanese and Thai do not."""
    cautious: bool = False
    """Whether to skip the repairs that are wrong in some languages: putting back a lost opening quote, reading a few
    dots or dashes as a blank, and removing a tatweel at the edge of a word. It is on for a language code."""

    misread_as: tuple[Encoding, ...] = ()
    """Code pages that the language's UTF-8 is misread as, beside the Western ones."""
    legacy_encoding: Encoding | None = None
    """The code page that the language's old files are in."""

    arabic_letters: Pairs = ()
    """Pairs of an Arabic letter and the language's own form of it."""
    lookalikes: Pairs = ()
    """Pairs of a Latin letter and the language's letter that looks the same."""
    stand_ins: Pairs = ()
    """Pairs like `lookalikes`, which are only ever repaired from the Latin letter to the language's."""
    numeral_nouns: Patterns = ()
    """Words that follow a Roman numeral, such as "century"."""
    prepositions: tuple[tuple[Letter, Annotated[str, AfterValidator(_check_pattern)]], ...] = ()
    """One-letter words, each with a pattern for the words that can follow it."""

    nastaliq: bool = False
    """Whether web pages show the text in the Nastaliq font that they carry, and not in the reader's own."""

    question_mark: Letter = "?"
    """The mark that ends a question."""
    comma: Letter = ","
    """The language's comma."""
    full_stop: Letter = "."
    """The mark that ends a sentence."""
    number_suffixes: tuple[Letter, ...] = ()
    """Signs that are written close up to a number, and so to a blank that stands for one."""

    question_words: Patterns = ()
    """Patterns for what may come before a question's number, beside the words in `words.question`."""
    never_first: tuple[str, ...] = ()
    """Words that cannot start a question, so that a number before them is part of it."""
    dotted_ordinals: bool = True
    """Whether "2." can mean "second", as in "2. Dünya Savaşı". If so, such a number stays."""
    markup_words: Patterns = ()
    """Words that show a question to be about HTML, so that its tags stay."""
    figure_cues: Patterns = ()
    """What a question says when it points at a picture."""
    passage_cues: Patterns = ()
    """What a question says when it points at a passage."""
    foreign_words: Patterns = ()
    """Words that show a sentence in Latin letters to be English, so that it keeps its own marks."""
    foreign_asking: Patterns = ()
    """Words that show a question full of formulas to be asked in English."""

    options: OptionWords = Field(default_factory=OptionWords)
    """More patterns for options such as "all of these"."""
