"""A draft is a question while it is being put together: its pieces, and what is known of its key."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.documents.pieces import Piece
from pipeline.documents.runs import Run
from pipeline.documents.starts import Start
from schemas.ledger import Reason


class KeyEvidence(NamedTuple):
    """One thing in a document that names a question's key."""

    # In words, such as "bold type" or 'the key line "Answer: B"'.
    name: str
    places: tuple[int, ...]
    # Whether it is a sign that stands apart in the text, where annotators would see it.
    is_typed: bool = False


@dataclass(slots=True)
class Draft:
    """The pieces of one question."""

    run: Run
    start: Start | None = None
    # The pieces before the question that are part of no other.
    above: list[Piece] = field(default_factory=list)
    stem: list[Piece] = field(default_factory=list)
    # The pieces after the options: key lines and explanations.
    below: list[Piece] = field(default_factory=list)
    # The first and the last line of the document that are its own.
    first_line: int = 0
    last_line: int = 0
    paper: int = 0
    # A key that stands before its number.
    key_before: str = ""
    heading: str = ""
    passage: str | None = None
    needs_figure: bool = False
    stem_text: str = ""
    options: list[str] = field(default_factory=list)
    evidence: list[KeyEvidence] = field(default_factory=list)
    # What is too weak to be a key, but speaks against `answer = "first"`.
    hints: list[KeyEvidence] = field(default_factory=list)
    reason: Reason | None = None
    doubt: str | None = None

    @property
    def number(self) -> str | None:
        """The printed number."""
        return self.start.number if self.start else None

    @property
    def labels(self) -> list[str]:
        """The printed labels, or nothing if the options have none."""
        return [choice.label for choice in self.run.choices if choice.label]

    def hold(self, doubt: str, reason: Reason = Reason.UNREADABLE_QUESTION) -> None:
        """Keep the question out of the release. The first cause is the one that people see."""
        if self.doubt is None:
            self.reason, self.doubt = reason, doubt

    def hold_key(self, doubt: str) -> None:
        """Keep the question out of the release because of its key."""
        self.hold(doubt, Reason.UNCLEAR_KEY)
