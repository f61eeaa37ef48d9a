"""Group the variants of a question under its earliest row, and list the pairs that a person should decide.

Rows are taken in order, and each is judged against earlier survivors alone. So there are no chains, and
appending rows never regroups the earlier ones. A reviewer's decisions override the matching both ways.
"""

from collections import defaultdict
from itertools import groupby
from operator import itemgetter

import numpy as np
import polars as pl

from pipeline.duplicates.candidates import propose_pairs
from pipeline.duplicates.copies import Copy, read_copies
from pipeline.duplicates.judge import APART, SAME, Judge, Verdict
from pipeline.duplicates.sharing import count_shares, deal_islands, find_islands, map_parts
from pipeline.duplicates.sketches import Hashes, Rows
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.tables import PAIR_DECISIONS, REVIEW

Offer = tuple[int, int, float]

# A row is offered for review beside at most this many earlier items.
MOST_OFFERS = 2
# A stem that has headed this many different questions is generic, whatever its words.
CROWD = 6


def group_fuzzy(
    items: pl.DataFrame, profile: Profile, decisions: pl.DataFrame | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Update `item_id` and `merged_by` from `group_exact`, and give the pairs of `item_id`s to review, best first."""
    ids, everyone = items["id"], np.arange(items.height)
    numbered = items.select("item_id").with_row_index()
    heads = numbered.select(pl.col("index").first().over("item_id")).to_series().to_numpy().astype(np.intp)
    decided = {} if decisions is None else _locate_decisions(ids, decisions)
    groups = Groups(heads, decided)

    rows = np.flatnonzero(heads == everyone)
    judge = Judge(profile)
    columns = items.select("question", "options", "answer")
    a, b, stems = propose_pairs(columns[rows], profile)
    earlier, later = rows[a], rows[b]
    # Each keyless head's first exact copy that has a key.
    is_keyed = items["answer"].is_not_null().to_numpy()
    keyed = np.flatnonzero(is_keyed & ~is_keyed[heads])[::-1]
    lenders = dict(zip(heads[keyed].tolist(), keyed.tolist(), strict=True))
    wanted = [*earlier.tolist(), *later.tolist(), *lenders.values(), *groups.parents.values()]
    placer = Placer(groups, judge, read_copies(columns, wanted, profile), lenders)
    shares = _share_pairs(earlier, later, stems, heads[np.array(list(decided), np.intp).reshape(-1, 2)], items.height)
    parts = [[column[share].tolist() for column in (later, stems, earlier)] for share in shares]
    found = map_parts(placer.place_all, parts)
    for pair in (pair for joined, _ in found for pair in joined):
        if not groups.are_settled(*pair):  # it was joined in another process
            groups.join(*pair, Reason.FUZZY_DUPLICATE)
    doubts = _rank_offers([offer for _, offers in found for offer in offers], groups)

    survivors = everyone.copy()
    survivors[list(groups.parents)] = [groups.find(row) for row in groups.parents]
    reasons = items["merged_by"].cast(pl.String).scatter(list(groups.reasons), list(groups.reasons.values()))
    offers = pl.DataFrame(doubts, {"a": pl.UInt32, "b": pl.UInt32, "score": pl.Float64}, orient="row")
    review = offers.with_columns(a=ids.gather(offers["a"]), b=ids.gather(offers["b"])).cast(REVIEW)
    return items.with_columns(item_id=ids.gather(survivors[heads]), merged_by=reasons), review


def _share_pairs(earlier: Rows, later: Rows, stems: Hashes, decided: Rows, size: int) -> list[Rows]:
    """Parts of the pairs that can be judged apart: no row, decision or crowded stem spans two."""
    by_stem = np.argsort(stems)
    alike = np.flatnonzero(np.diff(stems[by_stem]) == 0)
    links = [np.stack([earlier, later], 1), later[by_stem[np.stack([alike, alike + 1], 1)]], decided]
    count = count_shares(len(later))
    shares = deal_islands(find_islands(size, *np.concatenate(links).T)[later], count)
    return [np.flatnonzero(shares == share) for share in range(count)]


def _rank_offers(offers: list[Offer], groups: "Groups") -> list[Offer]:
    best: dict[tuple[int, int], float] = {}
    for first, second, score in offers:
        if not groups.are_settled(first, second):
            a, b = sorted((groups.find(first), groups.find(second)))
            best[a, b] = max(round(score, 4), best.get((a, b), 0))
    return sorted(((a, b, score) for (a, b), score in best.items()), key=lambda offer: (-offer[2], offer))


def _locate_decisions(ids: pl.Series, decisions: pl.DataFrame) -> dict[tuple[int, int], bool]:
    """Each decided pair as (earlier row, later row). The last word on a pair stands."""
    named = ids.is_in(pl.concat([decisions["a"], decisions["b"]]).implode()).arg_true()
    rows = dict(zip(ids.gather(named), named, strict=True))
    return {
        (min(rows[a], rows[b]), max(rows[a], rows[b])): same
        for a, b, same in decisions.select(PAIR_DECISIONS.names()).iter_rows()
        if a in rows and b in rows and a != b
    }


class Groups:
    """Which rows belong together, by position. A head is the earliest of some exact copies; the others follow it."""

    def __init__(self, heads: Rows, decided: dict[tuple[int, int], bool]) -> None:
        """Apply the decisions, which may make new `heads`."""
        self.parents: dict[int, int] = {}
        self.reasons: dict[int, str | None] = {}
        self._rivals: dict[int, set[int]] = defaultdict(set)
        # Where a reviewer parts exact copies, each copy that has a decision goes its own way.
        broken = {heads[a] for (a, b), same in decided.items() if not same and heads[a] == heads[b]}
        for row in {row for pair in decided for row in pair if heads[row] in broken}:
            heads[row], self.reasons[row] = row, None
        pairs = [(int(heads[a]), int(heads[b]), same) for (a, b), same in decided.items()]
        for a, b, same in pairs:
            if not same:
                self._rivals[a].add(b)
                self._rivals[b].add(a)
        for a, b, same in pairs:
            if same and not self.are_settled(a, b):
                self.join(a, b, Reason.DECIDED_DUPLICATE)

    def find(self, row: int) -> int:
        while row in self.parents:
            row = self.parents[row]
        return row

    def are_settled(self, a: int, b: int) -> bool:
        """Whether two rows are in one group already, or in groups that a reviewer keeps apart."""
        a, b = self.find(a), self.find(b)
        return a == b or (b in self._rivals and a in map(self.find, self._rivals[b]))

    def join(self, a: int, b: int, reason: Reason) -> None:
        survivor, row = sorted((self.find(a), self.find(b)))
        self.parents[row], self.reasons[row] = survivor, reason.value
        if row in self._rivals:
            self._rivals[survivor] |= self._rivals[row]


class Placer:
    def __init__(self, groups: Groups, judge: Judge, copies: dict[int, Copy], lenders: dict[int, int]) -> None:
        self._groups, self._judge, self._copies, self._lenders = groups, judge, copies, lenders
        self._stem_uses: dict[tuple[int, str], int] = {}
        self._joined: list[tuple[int, int]] = []
        self._offers: list[Offer] = []

    def place_all(self, pairs: list[list[int]]) -> tuple[list[tuple[int, int]], list[Offer]]:
        """Given the later rows, their stems' hashes and the earlier rows: what has been joined, and offered."""
        for (row, stem), own in groupby(zip(*pairs, strict=True), itemgetter(0, 1)):
            self._place(row, stem, [other for _, _, other in own])
        return self._joined, self._offers

    def _place(self, row: int, stem_hash: int, others: list[int]) -> None:
        """Join the first of the `others`' survivors that the row matches, or else offer it beside the doubtful ones."""
        stem = stem_hash, self._judge.name_stem(self._copies[row])
        uses = self._stem_uses.get(stem, 0)
        judged: dict[int, tuple[Verdict, float]] = {}
        has_joined = False
        for other in others:
            survivor = self._groups.find(other)
            if survivor in judged or self._groups.are_settled(survivor, row):
                continue
            judged[survivor] = self._compare(survivor, row, uses)
            if judged[survivor][0] == SAME and not has_joined:
                self._groups.join(survivor, row, Reason.FUZZY_DUPLICATE)
                self._joined.append((survivor, row))
                has_joined = True
                del judged[survivor]
            elif judged[survivor][0] == APART and other != survivor:
                # A twin of a member is no twin of the survivor, but it must not go unnoticed.
                verdict, score = self._compare(other, row, uses)
                if verdict == SAME or self._copies[row].answer is not None:
                    judged[survivor] = verdict, score
        self._stem_uses[stem] = uses + (not has_joined)
        # A row that matches two groups joins one, and shows that they may be the same.
        least = SAME if has_joined else Verdict.REVIEW
        offers = sorted(((score, survivor) for survivor, (verdict, score) in judged.items() if verdict >= least))
        self._offers += [(survivor, row, score) for score, survivor in offers[-MOST_OFFERS:]]

    def _compare(self, a: int, b: int, uses: int) -> tuple[Verdict, float]:
        # Only a key that comes before row b may count, or appending a keyed copy could regroup b.
        lender = self._lenders.get(a, b)
        return self._judge.compare(self._copies[lender if lender < b else a], self._copies[b], crowded=uses >= CROWD)
