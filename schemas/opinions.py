"""What a model says about an item whose key it has not seen."""

from enum import StrEnum
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from schemas.vote import Text


class Confidence(StrEnum):
    """How sure the model says that it is."""

    CERTAIN = "certain"
    LIKELY = "likely"
    GUESS = "guess"


class Defect(StrEnum):
    """What can be wrong with an item, apart from its key."""

    SEVERAL_RIGHT = "several_right"
    NO_RIGHT_OPTION = "no_right_option"
    MISSING_CONTEXT = "missing_context"
    DAMAGED_TEXT = "damaged_text"
    DATED = "dated"
    OFFENSIVE = "offensive"


class Opinion(BaseModel):
    """One line of an answers file."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    id: Text = Field(min_length=1)
    """The id of a row or of an item."""
    model: str = Field(min_length=1, max_length=200)
    answer: Text | None
    """The text of the chosen option, and not its letter. It may be null if there is a defect."""
    confidence: Confidence | None = None
    defect: Defect | None = None

    @model_validator(mode="before")
    @classmethod
    def fold_names(cls, given: object) -> object:
        """Take "Answer" for "answer"."""
        return {name.strip().lower(): value for name, value in given.items()} if isinstance(given, dict) else given

    @field_validator("confidence", "defect", mode="before")
    @classmethod
    def fold_word(cls, given: object) -> object:
        """Take "Several right" for "several_right", and "none" for null."""
        if not isinstance(given, str):
            return given
        word = "_".join(given.lower().replace("-", " ").split())
        return None if word in ("", "none") else word

    @model_validator(mode="after")
    def refuse_silence(self) -> Self:
        """An opinion with neither an answer nor a defect says nothing."""
        if not self.answer and not self.defect:
            raise ValueError("it has neither an answer nor a defect")
        return self
