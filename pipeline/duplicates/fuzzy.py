"""Group the variants of a question under its earliest row, and list the pairs that a person should decide.

Rows are taken in order, and a row joins a group only by matching the group's earliest row. So there are no chains,
and adding rows never regroups the earlier ones. A reviewer's decisions override the matching both ways.
"""

from itertools import groupby
from operator import itemgetter

import numpy as np
import polars as pl

from pipeline.duplicates.candidates import Candidates, propose_pairs
from pipeline.duplicates.copies import ComparedCopy, read_copies
from pipeline.duplicates.grouped_rows import GroupedRows, locate_decisions
from pipeline.duplicates.judge import APART, MERGE, REVIEW, Judge, Judgement, Verdict
from pipeline.duplicates.rewordings import Offer, offer_rewordings, rank_offers
from pipeline.duplicates.sketches import Rows, find_earliest
from schemas.ledger import Reason
from schemas.profile import Profile

# A row is offered for review beside at most this many earlier variants.
MOST_OFFERS = 2


def group_fuzzy(
    items: pl.DataFrame,
    profile: Profile,
    decisions: pl.DataFrame | None = None,
    *,
    rewordings: bool = True,
    judge: Judge | None = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Merge the groups of `group_exact` that are variants. Returns the rows, and the REVIEW table of `item_id`s.

    The rows get a new `item_id` and `merged_by`. A row that the rules merged also gets a `merge_rule`, which says why
    in words. Without `rewordings`, items are not offered merely for having the same answer and rare wording.
    """
    ids, everyone = items["id"], np.arange(items.height)
    columns = items.select("question", "options", "answer")
    heads = find_earliest(items["item_id"])
    groups = GroupedRows(heads, {} if decisions is None else locate_decisions(ids, decisions))

    rows = np.flatnonzero(heads == everyone)
    found = propose_pairs(columns[rows], profile)
    pairs = Candidates(rows[found.earlier], rows[found.later], found.stems)
    is_keyed = items["answer"].is_not_null().to_numpy()
    keyed_copies = _find_keyed_copies(heads, is_keyed)
    wanted = [*pairs.earlier.tolist(), *pairs.later.tolist(), *keyed_copies.values(), *groups.parents.values()]
    judge = judge or Judge(profile)
    grouper = Grouper(groups, judge, read_copies(columns, wanted, profile), keyed_copies)
    grouper.place_rows(pairs)

    survivors = everyone.copy()
    survivors[list(groups.parents)] = [groups.find_survivor(row) for row in groups.parents]
    survivors = survivors[heads]
    offers = grouper.offers
    if rewordings:
        keyed = np.flatnonzero(is_keyed)
        first_keyed = np.sort(keyed[np.unique(survivors[keyed], return_index=True)[1]])
        offers += offer_rewordings(columns, first_keyed, judge, profile)
    # A reviewer may have parted exact copies, so an offer names heads before it names survivors.
    open_offers = [
        (int(survivors[a]), int(survivors[b]), score)
        for a, b, score in offers
        if not groups.are_settled(int(heads[a]), int(heads[b]))
    ]
    no_rules = pl.repeat(None, items.height, dtype=pl.String, eager=True)
    grouped = items.with_columns(
        item_id=ids.gather(survivors),
        merged_by=items["merged_by"].cast(pl.String).scatter(list(groups.reasons), list(groups.reasons.values())),
        merge_rule=no_rules.scatter(list(grouper.rules), list(grouper.rules.values())),
    )
    return grouped, rank_offers(items, open_offers, profile)


def list_merges(grouped: pl.DataFrame) -> pl.DataFrame:
    """The rows that `group_fuzzy` merged by a rule: each one's `id`, the row that it `matched`, and the `rule`."""
    return grouped.select("id", matched="item_id", rule="merge_rule").drop_nulls("rule")


def _find_keyed_copies(heads: Rows, is_keyed: np.ndarray) -> dict[int, int]:
    """For each head that has no key, its first exact copy that has one."""
    keyed = np.flatnonzero(is_keyed & ~is_keyed[heads])[::-1]
    return dict(zip(heads[keyed].tolist(), keyed.tolist(), strict=True))


class Grouper:
    """Has each row's candidates judged, and joins the row to the first group that it matches."""

    def __init__(
        self, groups: GroupedRows, judge: Judge, copies: dict[int, ComparedCopy], keyed: dict[int, int]
    ) -> None:
        self._groups, self._judge, self._copies, self._keyed_copies = groups, judge, copies, keyed
        # How many different questions have had each stem so far.
        self._stem_uses: dict[tuple[int, str], int] = {}
        self.offers: list[Offer] = []
        # Why each joined row was joined.
        self.rules: dict[int, str | None] = {}

    def place_rows(self, pairs: Candidates) -> None:
        """Place each later row of the pairs, in order."""
        listed = zip(pairs.later.tolist(), pairs.stems.tolist(), pairs.earlier.tolist(), strict=True)
        for (row, stem), own in groupby(listed, itemgetter(0, 1)):
            self._place_row(row, stem, [other for _, _, other in own])

    def _place_row(self, row: int, stem_hash: int, others: list[int]) -> None:
        stem = stem_hash, self._judge.reader.stems[self._copies[row].question].key
        uses = self._stem_uses.get(stem, 0)
        judged: dict[int, Judgement] = {}
        least = REVIEW
        for other in others:
            survivor = self._groups.find_survivor(other)
            if survivor in judged or self._groups.are_settled(survivor, row):
                continue
            verdict, _, rule = judged[survivor] = self._compare(survivor, row, uses, least)
            if verdict == MERGE and row not in self.rules:
                self._groups.join(survivor, row, Reason.FUZZY_DUPLICATE)
                self.rules[row] = rule
                del judged[survivor]
                # From now on only a match counts: it shows that two groups may be one question.
                least = MERGE
            elif verdict == APART and other != survivor:
                # A row that matches only a later member of a group cannot join it, but a person should see the pair.
                needed = MERGE if self._copies[row].answer is None else least
                if (found := self._compare(other, row, uses, needed)).verdict >= needed:
                    judged[survivor] = found
        self._stem_uses[stem] = uses + (row not in self.rules)
        if offers := [(found.score, survivor) for survivor, found in judged.items() if found.verdict >= least]:
            self.offers += [(survivor, row, score) for score, survivor in sorted(offers)[-MOST_OFFERS:]]

    def _compare(self, a: int, b: int, uses: int, least: Verdict) -> Judgement:
        # Only a key that comes before row b may count. Otherwise adding a copy with a key could regroup b.
        keyed = self._keyed_copies.get(a, b)
        return self._judge.compare(self._copies[keyed if keyed < b else a], self._copies[b], uses, least)
