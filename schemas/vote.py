"""What annotators and adjudicators record. A letter always means an option of one copy, in the order shown."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

UNSURE = "unsure"
MAX_TEXT = 20_000

Letter = Literal["A", "B", "C", "D", "E"]
Text = Annotated[str, Field(max_length=MAX_TEXT)]


class Flag(StrEnum):
    AMBIGUOUS = "ambiguous"
    NO_RIGHT_OPTION = "no_right_option"
    SEVERAL_RIGHT = "several_right"
    MISSING_CONTEXT = "missing_context"
    DAMAGED_TEXT = "damaged_text"
    DUPLICATE = "duplicate"


# These fault one copy and say nothing against its answer, so another copy of the item can still be released.
FLAGS_ON_THE_COPY = (Flag.DAMAGED_TEXT, Flag.DUPLICATE)


class KeyBasis(StrEnum):
    """How a released key was established."""

    SOURCE = "source"
    CONSENSUS = "consensus"
    VERIFIED = "verified"
    ADJUDICATED = "adjudicated"
    CORRECTED = "corrected"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Edits(Record):
    model_config = ConfigDict(extra="forbid")

    question: Text | None = None
    options: dict[Letter, Text] = {}
    subdomain: Text | None = None


class Vote(Record):
    batch: str
    source: str
    source_id: str
    annotator: str
    # A letter or "unsure". Anything else is kept, and counts as invalid.
    choice: Text | None
    flagged: bool = False
    flag: Flag | None = None
    note: Text | None = None
    edits: Edits | None = None
    ms: int | None = Field(None, ge=0, lt=2**63)

    @field_validator("choice")
    @classmethod
    def fold_case(cls, choice: str | None) -> str | None:
        typed = (choice or "").strip()
        return UNSURE if typed.lower() == UNSURE else typed.upper() or None
