"""The coordinator's two queues: disputed items, and possible duplicates.

Disputes among votes are found as the votes come in. Conflicting keys or edits and changed sources take a build to find.
"""

import sqlite3

import polars as pl

from pipeline.annotation.ballots import HAS_OBJECTION, UNSETTLED, VERDICT, find_voted
from pipeline.annotation.last_build import LastBuild
from pipeline.annotation.store.connection import read_frame
from pipeline.tables.groups import HAS_TRUSTED_KEY, is_among
from pipeline.tables.result import choose_first
from schemas.ledger import Reason


def find_disputes(copies: pl.DataFrame, ballots: pl.DataFrame) -> pl.DataFrame:
    """A `reason` for each disputed `case`, decided or not, with the `id` of the copy that is its cause."""
    votes = ballots.lazy().select(VERDICT, id="copy", objects=HAS_OBJECTION, voted=find_voted())
    judged = (
        copies.lazy()
        .select("id", "item_id", "case", "held", "answer", trusted=HAS_TRUSTED_KEY)
        .join(votes, on="id", how="left", maintain_order="left")
        .collect()
    )
    keyed = pl.col("trusted") | pl.col("voted").is_not_null()
    doubtful = judged.filter(~keyed, VERDICT.is_in(list(UNSETTLED)))["item_id"]
    unkeyed = ~is_among("item_id", judged.filter(keyed, is_among("item_id", doubtful))["item_id"])
    troubles: list[tuple[pl.Expr, str | pl.Expr]] = [
        # What the build said about votes may be out of date, so that part is judged afresh.
        (~pl.col("held").is_in([reason.value for reason in UNSETTLED.values()]), pl.col("held")),
        (pl.col("answer") != pl.col("voted"), Reason.KEY_DISPUTED),
        (pl.col("objects"), Reason.FLAGGED),
        *((unkeyed & (verdict == VERDICT), reason) for verdict, reason in UNSETTLED.items()),
    ]
    gravity = pl.coalesce(pl.when(test).then(rank) for rank, (test, _) in enumerate(troubles))
    found = judged.lazy().select("case", "id", reason=choose_first(troubles), gravity=gravity).drop_nulls().collect()
    gravest = found.filter(pl.col("gravity") == pl.col("gravity").min().over("case"))
    return gravest.filter(pl.col("case").is_first_distinct()).drop("gravity")


def list_open_cases(store: sqlite3.Connection, disputes: pl.DataFrame, build: LastBuild) -> pl.DataFrame:
    """The disputes that await a decision. An item that a build held in spite of its ruling still does."""
    text, copies = pl.String, build.copies.select("id", "digest", "case", "held")
    rulings = read_frame(store, "rulings", copy=text, digest=text, made_at=pl.Float64)
    ruled = copies.filter(is_among("id", rulings["copy"])).join(
        rulings, left_on=["id", "digest"], right_on=["copy", "digest"]
    )
    is_new = pl.col("made_at") > build.counted_at
    still_held = is_among("case", copies.filter(pl.col("held").is_not_null())["case"])
    settled = is_among("case", ruled.filter(is_new | ~still_held)["case"])

    apart = read_frame(store, "pairs WHERE NOT same", a=text, b=text, made_at=pl.Float64).filter(is_new)
    ends = copies.filter(is_among("id", pl.concat([apart["a"], apart["b"]])))
    cases = apart.select(pl.col("a", "b").replace_strict(ends["id"], ends["case"], default=None, return_dtype=text))
    parted = is_among("case", cases.filter(pl.col("a") == pl.col("b"))["a"])
    return disputes.filter(~settled, ~(parted & (pl.col("reason") == Reason.ANSWER_CONFLICT.value)))


def list_open_pairs(store: sqlite3.Connection, build: LastBuild) -> pl.DataFrame:
    decided = read_frame(store, "pairs", a=pl.String, b=pl.String)
    both_ways = pl.concat([decided, decided.select(a="b", b="a")])
    return build.review.join(both_ways, on=["a", "b"], how="anti", maintain_order="left")
