"""Group the variants of a question under its earliest row, and list the pairs that a person should decide.

Rows are taken in order, and each is judged against earlier survivors alone. So there are no chains, and
appending rows never regroups the earlier ones. A reviewer's decisions override the matching both ways.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

from pipeline.duplicates.candidates import propose_pairs
from pipeline.duplicates.copies import read_copies
from pipeline.duplicates.judge import APART, SAME, Judge, Verdict
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.tables import PAIR_DECISIONS, REVIEW

# A row is offered for review beside at most this many earlier items.
MOST_OFFERS = 2
# A stem that has headed this many different questions is generic, whatever its words.
CROWD = 6


def group_fuzzy(
    items: pl.DataFrame, profile: Profile, decisions: pl.DataFrame | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Update `item_id` and `merged_by` from `group_exact`, and give the pairs of `item_id`s to review, best first."""
    ids = items["id"]
    heads = (
        items.select("item_id").with_row_index().select(pl.col("index").first().over("item_id")).to_series().to_numpy()
    )
    decided = _locate_decisions(ids, PAIR_DECISIONS.to_frame() if decisions is None else decisions)
    grouping = Grouping(items, heads.tolist(), decided, profile)
    grouping.run()

    rows = np.arange(items.height)
    moved = np.array(list(grouping.survivors), np.intp)
    survivors = rows.copy()
    survivors[moved] = list(grouping.survivors.values())
    survivors = survivors[np.array(grouping.heads, np.intp)]
    reasons = items["merged_by"].cast(pl.String).scatter(list(grouping.reasons), list(grouping.reasons.values()))
    grouped = items.with_columns(item_id=ids.gather(survivors), merged_by=reasons)
    review = pl.DataFrame(grouping.list_offers(), {"a": pl.UInt32, "b": pl.UInt32, "score": pl.Float64}, orient="row")
    return grouped, review.with_columns(a=ids.gather(review["a"]), b=ids.gather(review["b"])).cast(REVIEW)


def _locate_decisions(ids: pl.Series, decisions: pl.DataFrame) -> dict[tuple[int, int], bool]:
    """Each decided pair as (earlier row, later row). The last word on a pair stands."""
    if decisions.is_empty():
        return {}
    named = ids.is_in(pl.concat([decisions["a"], decisions["b"]]).implode()).arg_true()
    rows = dict(zip(ids.gather(named), named, strict=True))
    return {
        (min(rows[a], rows[b]), max(rows[a], rows[b])): same
        for a, b, same in decisions.select(PAIR_DECISIONS.names()).iter_rows()
        if a in rows and b in rows and a != b
    }


class Grouping:
    """Works on row positions. A head is the earliest of a set of exact copies; the others follow it."""

    def __init__(
        self, items: pl.DataFrame, heads: list[int], decided: dict[tuple[int, int], bool], profile: Profile
    ) -> None:
        self.items, self.heads, self.profile = items, heads, profile
        self.judge = Judge(profile)
        self.survivors: dict[int, int] = {}
        self.reasons: dict[int, str | None] = {}
        self.offers: dict[tuple[int, int], float] = {}
        self.stem_uses: Counter[str] = Counter()
        self.joined = [pair for pair, same in decided.items() if same]
        parted = [pair for pair, same in decided.items() if not same]
        for a, b in sorted(parted, key=lambda pair: pair[1]):
            if heads[a] == heads[b]:
                heads[b], self.reasons[b] = b, None
        self.rivals: dict[int, set[int]] = defaultdict(set)
        for a, b in parted:
            self.rivals[heads[a]].add(heads[b])
            self.rivals[heads[b]].add(heads[a])

    def run(self) -> None:
        heads = np.array(self.heads, np.intp)
        rows = np.flatnonzero(heads == np.arange(len(heads)))
        earlier, later = (rows[side].tolist() for side in propose_pairs(self.items[rows], self.judge.lexicon))
        candidates = defaultdict(list)
        for a, b in zip(earlier, later, strict=True):
            candidates[b].append(a)
        keyed = np.flatnonzero(self.items["answer"].is_not_null().to_numpy() & (heads != np.arange(len(heads))))[::-1]
        self.keyed = dict(zip(heads[keyed].tolist(), keyed.tolist(), strict=True))
        self.copies = read_copies(self.items, [*earlier, *later, *self.keyed.values()], self.profile)
        for row, others in candidates.items():
            self._place(row, others)
        for a, b in self.joined:
            self._join(*sorted((self._find(self.heads[a]), self._find(self.heads[b]))), Reason.DECIDED_DUPLICATE)
        self.survivors = {row: self._find(row) for row in self.survivors}

    def _find(self, row: int) -> int:
        while row in self.survivors:
            row = self.survivors[row]
        return row

    def _are_parted(self, a: int, b: int) -> bool:
        return any(self._find(rival) == a for rival in self.rivals.get(b, ()))

    def _join(self, survivor: int, row: int, reason: Reason) -> None:
        if survivor != row and not self._are_parted(survivor, row):
            self.survivors[row], self.reasons[row] = survivor, reason.value
            if row in self.rivals:
                self.rivals[survivor] |= self.rivals[row]

    def _compare(self, a: int, b: int, crowded: bool) -> tuple[Verdict, float]:
        # Only a key that comes before row b may count, or appending a keyed copy could regroup b.
        lender = self.keyed.get(a, b)
        borrows = lender < b and self.copies[a].answer is None
        return self.judge.compare(self.copies[lender if borrows else a], self.copies[b], crowded=crowded)

    def _place(self, row: int, others: Iterable[int]) -> None:
        """Join the first of the `others`' survivors that the row matches, or else offer it beside the doubtful ones."""
        stem = self.judge.name_stem(self.copies[row])
        crowded = self.stem_uses[stem] >= CROWD
        doubts: dict[int, float] = {}
        for other in others:
            survivor = self._find(other)
            if survivor in doubts or self._are_parted(survivor, row):
                continue
            verdict, score = self._compare(survivor, row, crowded)
            if verdict == SAME:
                self._join(survivor, row, Reason.FUZZY_DUPLICATE)
                return
            if verdict == APART and other != survivor:
                # A twin of a member is no twin of the survivor, but it must not go unnoticed.
                verdict, score = self._compare(other, row, crowded)
                verdict = verdict if verdict == SAME else APART
            doubts[survivor] = score if verdict else 0
        self.stem_uses[stem] += 1
        for survivor in sorted(doubts, key=doubts.__getitem__, reverse=True)[:MOST_OFFERS]:
            if doubts[survivor]:
                self.offers[survivor, row] = doubts[survivor]

    def list_offers(self) -> list[tuple[int, int, float]]:
        best: dict[tuple[int, int], float] = {}
        for pair, score in self.offers.items():
            a, b = sorted(map(self._find, pair))
            if a != b and not self._are_parted(a, b):
                best[a, b] = max(score, best.get((a, b), 0))
        return sorted(((a, b, score) for (a, b), score in best.items()), key=lambda offer: (-offer[2], offer))
