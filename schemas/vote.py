"""What annotators and adjudicators record. A letter always means an option of one copy, in the order shown."""

import json
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

UNSURE = "unsure"
MAX_TEXT = 50_000

Letter = Literal["A", "B", "C", "D", "E"]
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Count = Annotated[int, Field(ge=0, lt=2**53)]
UnixTime = Annotated[float, Field(ge=0, lt=2**35)]

VotePart = Literal["choice", "flag", "edits"]
# The parts of a vote that can be changed one at a time, each with its fields.
VOTE_PARTS: dict[VotePart, tuple[str, ...]] = {
    "choice": ("choice",),
    "flag": ("flagged", "flag", "note"),
    "edits": ("edits",),
}


class Flag(StrEnum):
    """What an annotator can say is wrong with a question."""

    AMBIGUOUS = "ambiguous"
    NO_RIGHT_OPTION = "no_right_option"
    SEVERAL_RIGHT = "several_right"
    MISSING_CONTEXT = "missing_context"
    DAMAGED_TEXT = "damaged_text"
    DUPLICATE = "duplicate"
    OFFENSIVE = "offensive"


# These flags are about one copy and say nothing against its answer, so another copy of the item can still be released.
FLAGS_ON_THE_COPY = (Flag.DAMAGED_TEXT, Flag.DUPLICATE)


class KeyBasis(StrEnum):
    """How a released key was established."""

    SOURCE = "source"
    CONSENSUS = "consensus"
    VERIFIED = "verified"
    ASSISTED = "assisted"
    ADJUDICATED = "adjudicated"
    CORRECTED = "corrected"


class Frozen(BaseModel):
    """The base of these models: they cannot be changed, and a number is accepted as text."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Edits(Frozen):
    """New text for the parts of a question that someone changed."""

    model_config = ConfigDict(extra="forbid")

    question: Text | None = None
    options: dict[Letter, Text] = {}
    subdomain: Text | None = None


def write_edits(edits: Edits | None) -> str | None:
    """Edits as the store keeps them."""
    return edits.model_dump_json(exclude_defaults=True) if edits and edits != Edits() else None


class Answer(Frozen):
    """What one person says about one question."""

    # A letter or "unsure". Anything else is kept, and counts as invalid.
    choice: Text | None
    flagged: bool = False
    flag: Flag | None = None
    note: Text | None = None
    edits: Edits | None = None
    ms: Count | None = None

    @field_validator("choice")
    @classmethod
    def fold_case(cls, choice: str | None) -> str | None:
        """Accept "b" for "B", and "Unsure" for "unsure"."""
        typed = (choice or "").strip()
        return UNSURE if typed.lower() == UNSURE else typed.upper() or None

    @classmethod
    def unflatten(cls, row: dict[str, Any]) -> Self | None:
        """The vote in a row of the store, if its columns are filled."""
        if row["flagged"] is None:
            return None
        return cls.model_validate(row | {"edits": json.loads(row["edits"] or "null")})

    def flatten(self) -> dict[str, Any]:
        """Its columns in the store."""
        return {
            "choice": self.choice,
            "flagged": self.flagged or self.flag is not None,
            "flag": self.flag,
            "note": self.note,
            "edits": write_edits(self.edits),
            "ms": self.ms,
        }

    def reletter(self, positions: Sequence[int] | None) -> Self:
        """The same answer in another order, in which the option now at `i` is at `positions[i]`."""
        if positions is None:
            return self
        letters = get_args(Letter)
        moved: dict[Any, Any] = {letters[now]: letters[then] for now, then in enumerate(positions)}
        edits = self.edits and self.edits.model_copy(
            update={"options": {moved[letter]: text for letter, text in self.edits.options.items() if letter in moved}}
        )
        return self.model_copy(update={"choice": moved.get(self.choice, self.choice), "edits": edits})


class OnCopy(Frozen):
    """Something that is about one copy."""

    source: Text
    source_id: Text

    @property
    def copy_id(self) -> str:
        """The id of the copy, such as "bank:17"."""
        return f"{self.source}:{self.source_id}"


class Vote(Answer, OnCopy):
    """A line of a votes file."""

    batch: str
    annotator: str
    # An export adds these from the assignment, so that the vote never counts for another text or order.
    digest: str | None = None
    positions: list[int] | None = None


class CastVote(Answer):
    """A vote as the annotator's page sends it."""

    ticket: Text
    # When it was cast, in milliseconds by the server's clock. It is above that of any vote that the page showed.
    revision: Count
    # The parts that the person set now. The others only repeat what the page showed.
    changed: frozenset[VotePart] = frozenset(VOTE_PARTS)


class SpareVote(Vote):
    """An exported vote that does not count, because someone else had answered in that seat when it arrived."""


class Assignment(OnCopy):
    """An exported assignment. The store explains its fields."""

    batch: str
    first: str
    second: str
    reassigned: Count = 0
    second_waits: bool = False
    digest: str | None = None
    question: str | None = None
    options: list[str] | None = Field(None, max_length=len(get_args(Letter)))
    positions: list[int] | None = None
    subdomain: str | None = None
    language: str | None = None
    url: str | None = None
    document: str | None = None
    page: Count | None = None
    disguise: list[int] | None = None

    @model_validator(mode="after")
    def refuse_contradictions(self) -> Self:
        """Refuse an assignment that the app could not show."""
        if self.first == self.second:
            raise ValueError("one annotator has both seats")
        if len({self.digest is None, self.question is None, self.options is None}) > 1:
            raise ValueError("digest, question and options must be given together")
        for order in (self.positions, self.disguise):
            if order is not None and sorted(order) != list(range(len(self.options or ()))):
                raise ValueError(f"{order} is not an order of its options")
        return self


class Check(OnCopy):
    """An exported check item, with the answers that it got."""

    batch: str
    place: float = Field(ge=0, lt=1)
    question: str
    options: list[str] = Field(max_length=len(get_args(Letter)))
    language: str | None = None
    answer: Letter
    votes: dict[str, Answer] = {}


class Ruling(OnCopy):
    """An adjudicator's decision on an item, given on one copy with its options in the source's order."""

    digest: Text
    # None rejects the item.
    choice: Letter | None
    edits: Edits | None = None
    note: Text | None = None
    decision: str | None = None
    made_at: UnixTime | None = None
    # The other copies of the case, whose earlier rulings this one replaces.
    covers: tuple[Text, ...] = ()
    # The keys that the adjudicator saw: a copy's digest, a position among its options, and whether it won.
    weighed: tuple[tuple[Text, Annotated[int, Field(ge=0, le=25)], bool], ...] = ()


class PairDecision(Frozen):
    """Whether two copies are one question."""

    a: Text
    b: Text
    same: bool
    decision: str | None = None
    made_at: UnixTime | None = None
