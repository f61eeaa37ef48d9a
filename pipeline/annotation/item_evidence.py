"""All that is known about an item's key: the sources' keys, the votes and the rulings, by copy.

Every position here is one among the options of today's copy, however the options were ordered when people saw them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl


class KeyPosition(NamedTuple):
    """An option that somebody holds to be right. `row` is its copy's place in the table of texts."""

    row: int
    position: int


class Edit(NamedTuple):
    """One person's edits as JSON, and the position that each of their letters stands for (None: A is 0, and so on)."""

    written: str
    positions: list[int | None] | None


@dataclass(slots=True)
class Ballot:
    """The votes of one assignment. At least one has been cast."""

    # One of `ballots.VERDICTS`.
    verdict: str
    # As the annotators gave them, for the ledger: "A and unsure".
    choices: str
    # The option that both chose, or that the first chose if a model agreed and so `is_assisted`.
    voted: int | None
    is_assisted: bool
    # Whether a flag disputes the answer.
    objects: bool
    edits: list[Edit]


@dataclass(slots=True)
class PlacedRuling:
    """The coordinator's decision on an item, with its key as a position in today's copy."""

    # The highest wins.
    number: int
    # None rejects the item.
    answer: int | None
    edit: Edit | None
    # The keys that the adjudicator saw, as CLAIMS. None if the ruling was imported without them.
    weighed: list[int] | None


@dataclass(slots=True)
class CopyEvidence:
    """One row of this build, with its source's key and the votes and ruling on it."""

    row: int
    lasting_id: str
    source_key: int | None
    # False if the source's key counts only once annotators confirm it.
    is_trusted: bool
    # Annotators cannot be shown it without seeing its key.
    shows_key: bool
    # The CLAIMS of its options. None while the project has no ruling, since only rulings need them.
    claims: list[int] | None
    # It has several if copies with the same text were voted on and have gone.
    ballots: list[Ballot] = field(default_factory=list)
    ruling: PlacedRuling | None = None

    def list_voted(self) -> list[int]:
        """Return the options that its ballots settled on."""
        return [ballot.voted for ballot in self.ballots if ballot.voted is not None]

    def list_keys(self) -> list[int]:
        """Return the keys that it could be released with, leaving out a source's key that still needs verifying."""
        return [self.source_key] if self.is_trusted and self.source_key is not None else self.list_voted()

    def list_claims(self) -> list[tuple[KeyPosition, int]]:
        """Return the keys that an adjudicator sees on it, with their CLAIMS: its source's, or else the voted ones."""
        if self.claims is None:
            return []
        positions = self.list_voted() if self.source_key is None else [self.source_key]
        return [(KeyPosition(self.row, position), self.claims[position]) for position in positions]


class EarlierWork(NamedTuple):
    """Votes or a ruling on a text that has changed or gone. They can hold an item, but cannot give it a key."""

    # Today's copy that has taken the text's place, or was in its item.
    row: int
    key: KeyPosition | None
    # A sentence for the ledger, if it speaks against every key.
    objection: str | None
    is_ruling: bool


@dataclass(slots=True)
class ItemEvidence:
    """The copies of one question."""

    copies: list[CopyEvidence]
    earlier: list[EarlierWork] = field(default_factory=list)
    # The copy with the latest ruling.
    ruled: CopyEvidence | None = None

    def list_ballots(self) -> Iterator[tuple[CopyEvidence, Ballot]]:
        """Yield each ballot with its copy."""
        return ((copy, ballot) for copy in self.copies for ballot in copy.ballots)


# A number for each option of a row, which stands for the claim that this option is the key of this question. Copies
# with the same text get the same numbers, in any order of options. The numbers are never kept beyond one build.
_OPTIONS = pl.col("options").list.eval(pl.element().hash())
CLAIMS = _OPTIONS + (pl.col("question").hash() + _OPTIONS.list.sum()).hash()
