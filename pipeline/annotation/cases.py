"""A case is all that an adjudicator needs to see of one item: its copies, their keys, and the votes on them."""

from dataclasses import dataclass
from itertools import combinations

import polars as pl

from pipeline.annotation.last_build import BuiltCopy, LastBuild
from pipeline.annotation.store.connection import Store
from pipeline.annotation.store.decisions import read_in_force
from pipeline.annotation.store.votes import ShownVote, read_votes_on
from pipeline.duplicates import means_same
from schemas.profile import Profile
from schemas.tables import LETTERS
from schemas.vote import Answer, Ruling


@dataclass(frozen=True)
class CaseCopy:
    """One copy of a case, with what people have said about it."""

    row: BuiltCopy
    # By annotator, with the letters of the source's order. Spare votes came after a reassignment, and do not count.
    votes: dict[str, Answer]
    spare_votes: dict[str, Answer]
    ruling: Ruling | None

    @property
    def id(self) -> str:
        """The name of the copy in the store."""
        return self.row["id"]

    @property
    def key(self) -> int | None:
        """The position of the source's key, or else of the option that both annotators chose."""
        if self.row["answer"] is not None:
            return self.row["answer"]
        for position, letter in enumerate(LETTERS[: len(self.row["options"])]):
            if len(self.list_voters(letter)) > 1:
                return position
        return None

    @property
    def answer(self) -> str | None:
        """The text of the option that its ruling chose, or else of its key. A lapsed copy has none."""
        if self.row["lapsed"]:
            return None
        key = LETTERS.index(self.ruling.choice) if self.ruling and self.ruling.choice else self.key
        return dict(enumerate(self.row["options"])).get(key) if key is not None else None

    def list_voters(self, letter: str) -> list[str]:
        """The annotators who chose this option."""
        return [name for name, vote in self.votes.items() if vote.choice == letter]


def read_case(store: Store, build: LastBuild, copy: str) -> list[CaseCopy]:
    """That copy, and then the others of its case. A lapsed copy cannot bear a ruling, so it comes last."""
    rows = build.list_copies(pl.col("case") == build.find(copy)["case"])
    decided = (stored.record for stored in read_in_force(store, (row["id"] for row in rows)))
    rulings = {record.copy_id: record for record in decided if isinstance(record, Ruling)}
    rows.sort(key=lambda row: (row["lapsed"], row["id"] != copy))
    return [_make_copy(row, read_votes_on(store, row["id"]), rulings.get(row["id"])) for row in rows]


def _make_copy(row: BuiltCopy, votes: list[ShownVote], ruling: Ruling | None) -> CaseCopy:
    counted, spare = (
        {vote.annotator: vote.answer.reletter(vote.positions) for vote in votes if vote.counts == counts}
        for counts in (True, False)
    )
    return CaseCopy(row, counted, spare, ruling)


def list_rivals(case: list[CaseCopy], profile: Profile) -> list[tuple[CaseCopy, CaseCopy]]:
    """The pairs of copies that name different answers, in the order of the case."""
    by_answer: dict[str, list[CaseCopy]] = {}
    for copy in case:
        if copy.answer is not None:
            by_answer.setdefault(copy.answer, []).append(copy)
    differing = (pair for pair in combinations(by_answer, 2) if not means_same(*pair, profile))
    return [(a, b) for one, other in differing for a in by_answer[one] for b in by_answer[other]]


def put_rivals_first(case: list[CaseCopy], profile: Profile) -> list[CaseCopy]:
    """Order a case for its page: two copies that disagree come first, and then one copy for each other answer."""
    leading = [copy.id for pair in list_rivals(case, profile)[:1] for copy in pair]
    if not leading:
        return case
    leading += {copy.answer: copy.id for copy in reversed(case) if copy.answer is not None}.values()
    return sorted(case, key=lambda copy: leading.index(copy.id) if copy.id in leading else len(leading))
