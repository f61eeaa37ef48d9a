"""How a model is asked a question, and what is kept of a run."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from schemas.matching import Words
from schemas.settings import Settings

PromptName = Literal["english", "native"]


class Wording(Settings):
    """The fixed words of a prompt. They are printed as they are: none is a template."""

    instruction: str = Field(
        "Answer the following multiple-choice exam question. Give only the letter of the correct option.", min_length=1
    )
    """The sentence that opens the prompt."""
    subject: str = "Subject"
    """The word before an item's subject."""
    level: str = "Level"
    """The word before an item's level."""
    question: str = "Question"
    """The word before an item's stem."""
    answer: str = Field("Answer", min_length=1)
    """The word that ends the prompt, and that stands before each example's key."""


class EvaluationRules(Settings):
    """A profile's [evaluation]. With none of it, models are asked in English."""

    prompts: dict[str, Wording] = {}
    """For each language code, the native prompt for items in that language."""
    negations: dict[str, Words] = {}
    """For each language code, the words that make a question negative. Other languages use `matching.negations`."""


class StoredResult(BaseModel):
    """Kept in state/, where later versions must open it: add fields only with a default."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Score(StoredResult):
    """A model's accuracy on one group of items."""

    # None where the items have no such label.
    label: str | None
    items: int
    right: int
    accuracy: float
    # The 95% Wilson interval.
    low: float
    high: float
    # Replies that name no one option. They count as wrong.
    unparseable: int
    # The mean probability of the chosen letter, among the item's letters. None for a model that only generates.
    confidence: float | None


class Setup(StoredResult):
    """The model of a run, and how it was asked."""

    model: str
    # "claude", "openai", or one of lm-eval's model types.
    backend: str
    # Without secrets.
    arguments: dict[str, str]
    prompt: PromptName
    shots: int
    chat_template: bool


class Board(StoredResult):
    """Runs may be ranked together only if they have the same board."""

    # A digest of the release's items and tasks, and one of the ids that were asked.
    release: str
    subset: str
    items: int
    test_items: int


class Run(StoredResult):
    """One finished evaluation, with its scores overall and by each kind of label."""

    board: Board
    setup: Setup
    finished: str
    overall: Score
    by: dict[str, list[Score]]
    # What guessing would score.
    chance: float
    # Items whose config has fewer dev items than the shots asked for.
    short_of_shots: int
    # The mean gap between confidence and accuracy, over the bands of confidence.
    calibration_error: float | None
