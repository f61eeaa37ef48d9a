"""A case is all that an adjudicator needs to see of one item: its copies, their keys, and the votes on them."""

import json
import sqlite3
from dataclasses import dataclass

import polars as pl

from pipeline.annotation.last_build import LastBuild
from pipeline.annotation.store.connection import Row, read_rows
from schemas.errors import UserError
from schemas.tables import LETTERS
from schemas.vote import Answer

VOTES = """
SELECT votes.*, digest, question, options, positions FROM assignments JOIN votes USING (copy)
WHERE copy = ? AND annotator IN (first, second) ORDER BY annotator
"""


@dataclass(frozen=True)
class Copy:
    # Its row in the last build.
    row: Row
    # By annotator, with the letters of the source's order.
    votes: dict[str, Answer]
    # The question and options that were voted on, if the source has changed them since.
    earlier: tuple[str, list[str]] | None

    @property
    def key(self) -> int | None:
        """The position of the source's key, or else of the option that both annotators chose."""
        if self.row["answer"] is not None:
            return int(self.row["answer"])
        for position, letter in enumerate(LETTERS[: len(self.row["options"])]):
            if len(self.list_voters(letter)) > 1:
                return position
        return None

    def list_voters(self, letter: str) -> list[str]:
        return [name for name, vote in self.votes.items() if vote.choice == letter and not self.earlier]


def read_copy(store: sqlite3.Connection, build: LastBuild, copy: str) -> Copy:
    return _attach_votes(store, find_row(build, copy))


def read_case(store: sqlite3.Connection, build: LastBuild, copy: str) -> list[Copy]:
    """That copy, and then the others of its case."""
    rows = build.copies.filter(pl.col("case") == find_row(build, copy)["case"])
    return [_attach_votes(store, row) for row in sorted(rows.to_dicts(), key=lambda row: row["id"] != copy)]


def find_row(build: LastBuild, copy: str) -> Row:
    position = build.copies["id"].index_of(copy)
    if position is None:
        raise UserError(f"The last build has no item {copy}.")
    return build.copies.row(position, named=True)


def _attach_votes(store: sqlite3.Connection, row: Row) -> Copy:
    votes, earlier = {}, None
    for vote in read_rows(store, VOTES, (row["id"],)):
        if not vote["digest"] or not (answer := Answer.unflatten(vote)):
            continue
        shown, positions = json.loads(vote["options"]), json.loads(vote["positions"] or "null")
        votes[vote["annotator"]] = answer.reletter(positions)
        then = vote["question"], [text for _, text in sorted(zip(positions or range(len(shown)), shown, strict=True))]
        if vote["digest"] != row["digest"] and then != (row["question"], row["options"]):
            earlier = then
    return Copy(row, votes, earlier)
