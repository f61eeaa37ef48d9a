"""Everything that is known about a benchmark's languages."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from schemas.evaluation import EvaluationRules
from schemas.labels import Taxonomy
from schemas.matching import MatchingRules
from schemas.pages import PageRules
from schemas.settings import Settings
from schemas.text import TextRules
from schemas.words import WordList


class Profile(Settings):
    name: str
    # Code -> English name. The first is the language of an item that shows no sign of another.
    languages: dict[str, str] = Field(min_length=1)
    direction: Literal["ltr", "rtl"] = "ltr"
    script: str = ""
    """The ISO 15924 code of the script, such as "Deva"."""
    digits: str = Field("", pattern=r"^(\d{10})?$")
    """The script's own digits from 0 to 9, if it has any."""
    option_counts: tuple[Annotated[int, Field(ge=2, le=5)], ...] = (4, 5)
    # Each sequence in which papers and banks label their options.
    option_labels: tuple[tuple[str, ...], ...] = (("A", "B", "C", "D", "E"),)
    short_words: PositiveInt = 9
    dev_items: NonNegativeInt = 5
    # What makes a config of the release. Each config has its own dev items.
    config_by: tuple[Literal["subdomain", "level", "language"], ...] = Field(("subdomain",), min_length=1)
    labels: Taxonomy
    words: WordList = Field(default_factory=WordList)
    """More words for the first language. A loaded profile also holds the shipped words of its languages and English."""
    unlisted: tuple[str, ...] = ()
    """The languages whose words for "all of these" and "none of these" are not known. Loading works this out."""
    text: TextRules = Field(default_factory=TextRules)
    matching: MatchingRules = Field(default_factory=MatchingRules)
    pages: PageRules = Field(default_factory=PageRules)
    evaluation: EvaluationRules = Field(default_factory=EvaluationRules)

    @property
    def language(self) -> str:
        return next(iter(self.languages))
