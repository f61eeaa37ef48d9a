"""Keep track of which rows belong together, by their positions, and apply the reviewers' decisions."""

from collections import defaultdict

import polars as pl

from pipeline.duplicates.sketches import Rows
from schemas.ledger import Reason
from schemas.tables import PAIR_DECISIONS


def locate_decisions(ids: pl.Series, decisions: pl.DataFrame) -> dict[tuple[int, int], bool]:
    """For each decided pair, as (earlier row, later row), whether it is one question. The latest decision counts."""
    named = ids.is_in(pl.concat([decisions["a"], decisions["b"]]).implode()).arg_true()
    rows = dict(zip(ids.gather(named), named, strict=True))
    return {
        (min(rows[a], rows[b]), max(rows[a], rows[b])): same
        for a, b, same in decisions.select(PAIR_DECISIONS.names()).iter_rows()
        if a in rows and b in rows and a != b
    }


class GroupedRows:
    """Groups of rows. The earliest row of a group is its survivor.

    Only heads are grouped here. A head is the earliest of some exact copies, and the other copies follow it.
    """

    def __init__(self, heads: Rows, decided: dict[tuple[int, int], bool]) -> None:
        """Apply the decisions. Where one parts exact copies, this changes `heads` in place."""
        self.parents: dict[int, int] = {}
        self.reasons: dict[int, str | None] = {}
        self._kept_apart: dict[int, set[int]] = defaultdict(set)
        # If a reviewer parts exact copies, each of those copies that has a decision becomes a head.
        parted = {heads[a] for (a, b), same in decided.items() if not same and heads[a] == heads[b]}
        for row in {row for pair in decided for row in pair if heads[row] in parted}:
            heads[row], self.reasons[row] = row, None
        pairs = [(int(heads[a]), int(heads[b]), same) for (a, b), same in decided.items()]
        for a, b, same in pairs:
            if not same:
                self._kept_apart[a].add(b)
                self._kept_apart[b].add(a)
        for a, b, same in pairs:
            if same and not self.are_settled(a, b):
                self.join(a, b, Reason.DECIDED_DUPLICATE)

    def find_survivor(self, row: int) -> int:
        """The earliest row of the row's group."""
        while row in self.parents:
            row = self.parents[row]
        return row

    def are_settled(self, a: int, b: int) -> bool:
        """Whether two rows are in one group already, or in groups that a reviewer keeps apart."""
        a, b = self.find_survivor(a), self.find_survivor(b)
        return a == b or (b in self._kept_apart and a in map(self.find_survivor, self._kept_apart[b]))

    def join(self, a: int, b: int, reason: Reason) -> None:
        """Make one group of the two rows' groups."""
        survivor, row = sorted((self.find_survivor(a), self.find_survivor(b)))
        self.parents[row], self.reasons[row] = survivor, reason.value
        if row in self._kept_apart:
            self._kept_apart[survivor] |= self._kept_apart[row]
