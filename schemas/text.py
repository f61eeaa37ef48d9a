"""What cleaning knows about a language. With every list empty, only the rules that suit any language apply."""

import codecs
import re
from typing import Annotated

from pydantic import AfterValidator, Field

from schemas.settings import Settings


def _check_pattern(pattern: str) -> str:
    """Patterns run in both Python and Polars, and Polars can neither look around nor refer back."""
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
    """The words of options that speak of other options. English ones are always known."""

    none: Patterns = ()
    all: Patterns = ()
    both: Patterns = ()
    # "These", "listed".
    these: Patterns = ()
    # Like `these`, but tied to a position.
    above: Patterns = ()
    # "First two", "the previous".
    positions: Patterns = ()
    # "And", "or".
    joiners: Patterns = ()
    # "Option", "answer".
    nouns: Patterns = ()
    # Words that add nothing to the others: "of", "is", "correct", "only".
    fillers: Patterns = ()


class TextRules(Settings):
    """A profile's [text]. docs/text.md explains each setting."""

    # The language's letters, as in a character class.
    letters: Annotated[str, AfterValidator(_check_letters)] = ""

    spaces: bool = True
    """Whether the language puts spaces between its words. Chinese, Japanese and Thai do not."""

    # Code pages that its UTF-8 is misread as, beside the Western ones, and the one that its old files are in.
    misread_as: tuple[Encoding, ...] = ()
    legacy_encoding: Encoding | None = None

    # Arabic letters and the language's own forms of them.
    arabic_letters: Pairs = ()

    # Latin letters and the language's letters that look the same; those of `stand_ins` are only ever repaired one way.
    lookalikes: Pairs = ()
    stand_ins: Pairs = ()
    # Words that follow a Roman numeral, such as "century".
    numeral_nouns: Patterns = ()
    # One-letter words, each with the words that can follow it.
    prepositions: tuple[tuple[Letter, Annotated[str, AfterValidator(_check_pattern)]], ...] = ()

    # Whether pages show the text in the Nastaliq font that they carry, and not in the reader's own.
    nastaliq: bool = False

    question_mark: Letter = "?"
    comma: Letter = ","
    full_stop: Letter = "."
    # Signs written close up to a number, and so to the blank that stands for one.
    number_suffixes: tuple[Letter, ...] = ()

    # What may come before a question's number, and words that cannot start a question.
    question_words: Patterns = ()
    never_first: tuple[str, ...] = ()
    # Whether "2." can mean "second", as in "2. Dünya Savaşı". Unless a profile denies it, such a number stays.
    dotted_ordinals: bool = True
    # Words that show a question to be about HTML, so that its tags stay.
    markup_words: Patterns = ()
    # What a question says when it points at a picture or a passage.
    figure_cues: Patterns = ()
    passage_cues: Patterns = ()

    options: OptionWords = Field(default_factory=OptionWords)
