"""Everything that is known about a benchmark's languages."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from schemas.app_words import AppWords
from schemas.evaluation import EvaluationRules
from schemas.labels import Taxonomy
from schemas.matching import MatchingRules
from schemas.pages import PageRules
from schemas.settings import Settings
from schemas.text import TextRules
from schemas.words import WordList


class Profile(Settings):
    """A profile file, or what `load_profile` makes of a language code."""

    name: str
    """What messages call the profile."""
    languages: dict[str, str] = Field(min_length=1)
    """Each language's code and English name. The first is the language of an item that shows no sign of another."""
    direction: Literal["ltr", "rtl"] = "ltr"
    """Whether the text runs from left to right, or from right to left."""
    script: str = ""
    """The ISO 15924 code of the script, such as "Deva"."""
    digits: str = Field("", pattern=r"^(\d{10})?$")
    """The script's own digits from 0 to 9, if it has any."""
    option_counts: tuple[Annotated[int, Field(ge=2, le=5)], ...] = (4, 5)
    """How many options a question may have, from 2 to 5."""
    option_labels: tuple[tuple[str, ...], ...] = (("A", "B", "C", "D", "E"),)
    """Each sequence in which papers and banks label their options, beside those of the word lists."""
    short_words: PositiveInt = 9
    """The most words that a `short` question has."""
    dev_items: NonNegativeInt = 5
    """How many items of each config go to the dev split, as few-shot examples."""
    config_by: tuple[Literal["subdomain", "level", "language"], ...] = Field(("subdomain",), min_length=1)
    """What makes a config of the release. Each config has its own dev items."""
    labels: Taxonomy
    """The subjects and levels."""
    words: WordList = Field(default_factory=WordList)
    """More words for the first language. A loaded profile also holds the shipped words of its languages and English."""
    unlisted: tuple[str, ...] = ()
    """The languages whose words for "all of these" and "none of these" are not known. Loading works this out."""
    text: TextRules = Field(default_factory=TextRules)
    """What cleaning knows about the language."""
    matching: MatchingRules = Field(default_factory=MatchingRules)
    """What duplicate matching knows about the language."""
    pages: PageRules = Field(default_factory=PageRules)
    """What the reading of PDF pages knows about the language."""
    evaluation: EvaluationRules = Field(default_factory=EvaluationRules)
    """How models are asked in the language."""
    app: dict[str, AppWords] = {}
    """The words on an annotator's page, by language code. Without them, the page is in English."""

    @property
    def language(self) -> str:
        """The code of the main language."""
        return next(iter(self.languages))
