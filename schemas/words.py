"""The word list of a language. Each word stands once, for readers, cleaning, matching and the reading of replies."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from schemas.matching import Phrases, Words
from schemas.settings import Settings
from schemas.text import Patterns


def _split_patterns(given: object) -> object:
    """Split at commas, but not at the one in "{0,2}"."""
    if not isinstance(given, str):
        return given
    return [part.strip() for part in re.split(r",(?!\d*\})", given) if part.strip()]


# Like `Phrases`, but each entry is a regular expression.
PatternList = Annotated[Patterns, BeforeValidator(_split_patterns)]


class WordList(Settings):
    """A profile's [words]. A list is an array, or one string with commas. The usual word comes first.

    Case does not count, and entries are plain text unless the setting says that they are patterns.
    """

    also: Words = ()
    """Codes of other languages whose words the documents often use, such as Russian in an Uzbek bank.
    English is always known."""

    question: Phrases = ()
    """What stands beside a question's number: "Question", "Q"."""
    answer: Phrases = ()
    """What stands before a key, in a document or in a model's reply: "Answer", "Correct answer"."""
    pupil: Phrases = ()
    """Words that show an answer to be a pupil's and not the key: "your", "chosen"."""
    later: Phrases = ()
    """Words for the place of an option that is not the first: "second", "last"."""
    key_heading: Phrases = ()
    """What heads a list or grid of keys: "Answer key", "Answers"."""
    explanation: Phrases = ()
    """What begins the explanation of a key: "Explanation", "Solution"."""
    variant: Phrases = ()
    """What stands beside the number or letter of one paper among several: "Variant", "Booklet"."""
    passage: Phrases = ()
    """What introduces a text that several questions share: "Read the text"."""
    underlined: Phrases = ()
    """How a stem refers to underlined words. The beginning of a word is enough: "underlined"."""
    option: Phrases = ()
    """What an option is called: "Option", "Choice"."""
    options_heading: Phrases = ()
    """A line that stands between a stem and its options: "Select one"."""
    topic: Phrases = ()
    """What opens the heading of a part of a bank: "Topic", "Chapter"."""
    subject: Phrases = ()
    """The word for a school subject."""
    level: Phrases = ()
    """The word for a level of study."""
    difficulty: Phrases = ()
    """What opens a line that says how hard a question is: "Difficulty"."""
    grade: Phrases = ()
    """What stands beside the number of a school year: "Grade", "Class"."""
    labels: tuple[Words, ...] = ()
    """Each sequence that labels options, other than A to E: ["А Б В Г Д"]."""

    correct: Phrases = ()
    """Words that call an option right: "correct", "true"."""
    wrong: Phrases = ()
    """Words that call an option wrong: "incorrect", "false"."""
    choose: Phrases = ()
    """What a reply says when it picks an option: "I choose"."""
    linking: Phrases = ()
    """Words that link "answer" to a letter or end such a sentence: "is", "would be"."""
    therefore: Phrases = ()
    """Words that may open a conclusion: "so", "therefore", "the"."""
    because: Phrases = ()
    """Words that open a reason: "because", "since"."""
    joiners: Phrases = ()
    """The words for "and" and "or", with "and" first."""
    negations: Phrases = ()
    """Words that make a sentence negative: "not", "except"."""
    yes: Phrases = ()
    """What a table's cell says for yes."""
    no: Phrases = ()
    """What a table's cell says for no."""
    months: Phrases = ()
    """The short names of months, as a spreadsheet writes them when it takes "1-5" for a date."""

    none: PatternList = ()
    """Patterns for the "none" of "none of these"."""
    all: PatternList = ()
    """Patterns for the "all" of "all of these"."""
    both: PatternList = ()
    """Patterns for "both"."""
    these: PatternList = ()
    """Patterns for "these" and "listed"."""
    above: PatternList = ()
    """Patterns like `these` that are tied to a position: "above"."""
    positions: PatternList = ()
    """Patterns for "the first two" and "the previous"."""
    fillers: PatternList = ()
    """Patterns for other words that add nothing to "all of these": "of", "the", "only"."""

    instruction: str = ""
    """The sentence that opens the evaluation prompt. The prompt's other words are the first of `subject`, `level`,
    `question` and `answer`."""
    columns: dict[str, Phrases] = {}
    """Names of a table's columns, by role. Each word of `answer`, `option` and `subject`, and the first of `question`,
    `level` and `grade`, names its column already."""
    subjects: dict[str, Phrases] = {}
    """What the language calls each subdomain of the general taxonomy."""
    levels: dict[str, Phrases] = {}
    """What the language calls each level of the general taxonomy."""

    def __hash__(self) -> int:
        """Let a word list be the argument of a cached function, although it holds dictionaries."""
        return hash((self.question, self.answer, self.none))

    def list_columns(self, role: str) -> tuple[str, ...]:
        """Every name of a table's column with this role, likeliest first."""
        return self.columns.get(role, ())
