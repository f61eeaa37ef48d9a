"""What waits for the coordinator: cases, and pairs that may be duplicates.

The last build does not know the decisions that were made or undone after it, so they are applied here.
"""

from dataclasses import replace

import polars as pl

from pipeline.annotation.advice import Advice
from pipeline.annotation.ballots import VERDICT, either
from pipeline.annotation.last_build import LastBuild
from pipeline.annotation.store.connection import Store
from pipeline.annotation.store.decisions import read_decided_pairs, read_history, read_ruled
from pipeline.tables.groups import HAS_TRUSTED_KEY, is_among
from schemas.ledger import DISPUTES, Reason

# The reason of a case whose decision was undone, if we do not know why it was first in the queue.
UNDONE = "undone"
DOUBTED = "doubted"
# Why a case can be in the queue, with the sentence on its page.
REASONS = {reason.value: reason.meaning for reason in DISPUTES} | {
    UNDONE: "Its decision was undone after the build.",
    DOUBTED: "It is released, but models doubt it. Confirm its key, choose another, or reject it.",
}
IS_PAIR = pl.col("other").is_not_null()


def find_lone_flags(copies: pl.DataFrame, ballots: pl.DataFrame) -> pl.DataFrame:
    """Cases with a flag on a copy that has one vote. No second vote can release that copy, so it need not wait."""
    flagged = ballots.filter(VERDICT == "single", pl.any_horizontal(either("flagged")))["copy"]
    keyed_elsewhere = copies.filter(HAS_TRUSTED_KEY, ~pl.col("lapsed"), ~is_among("id", flagged))["case"]
    found = copies.filter(is_among("id", flagged), ~pl.col("lapsed"), ~is_among("case", keyed_elsewhere))
    return found.select("case", "id", reason=pl.lit(Reason.FLAGGED.value))


def list_doubted(build: LastBuild) -> pl.DataFrame:
    """The released cases that models doubt, the most doubtful first."""
    cases = build.doubts.select("id").join(build.copies.select("id", "case"), on="id", maintain_order="left")
    return cases.select("case", "id", reason=pl.lit(DOUBTED))


def find_reopened(store: Store, build: LastBuild) -> pl.DataFrame:
    """The copies of each case that the build settled by a decision that is now undone: `decision`, `id`, `reason`."""
    read_at = pl.when(IS_PAIR).then(build.read_pairs_at).otherwise(build.read_rulings_at)
    undone = read_history(store, undone=True).filter(pl.col("recorded_at") <= read_at, pl.col("undone_at") > read_at)
    # A decision on a pair has a reason only if it was made on a case.
    undone = undone.filter(~IS_PAIR | pl.col("reason").is_not_null())
    copies = undone.select("decision", "reason", id=pl.concat_list("copy", "other")).explode("id")
    return copies.filter(is_among("id", build.present))


def rejoin_cases(build: LastBuild, reopened: pl.DataFrame) -> LastBuild:
    """The build with the copies of each reopened case in one case again."""
    copies = build.copies
    for ids in reopened.group_by("decision", maintain_order=True).agg("id")["id"]:
        cases = copies.filter(is_among("id", ids))["case"]
        copies = copies.with_columns(case=pl.when(is_among("case", cases)).then(pl.lit(cases[0])).otherwise("case"))
    return build if reopened.is_empty() else replace(build, copies=copies)


def list_open_cases(store: Store, disputes: pl.DataFrame, build: LastBuild) -> pl.DataFrame:
    """The `case`, `id` and `reason` of each dispute that waits for a decision.

    An item that a build held in spite of its ruling still waits.
    """
    ruled = build.keep_current(read_ruled(store))
    is_new = pl.col("recorded_at") > build.read_rulings_at
    still_held = is_among("case", build.copies.filter(pl.col("held").is_not_null())["case"])
    is_ruled = is_among("case", ruled["case"])

    reopened = find_reopened(store, build)
    cases = build.copies.select("id", "case").filter(is_among("id", reopened["id"]))
    reopened = reopened.join(cases, on="id", maintain_order="left").filter(pl.col("reason").is_not_null() | ~is_ruled)
    open_cases = pl.concat(
        [
            disputes.select("case", "id", "reason").filter(~is_among("case", ruled.filter(~still_held)["case"])),
            reopened.select("case", "id", pl.col("reason").fill_null(UNDONE)),
        ]
    )
    parted = is_among("case", _find_parted(store, build)) & (pl.col("reason") == Reason.ANSWER_CONFLICT.value)
    settled = is_among("case", ruled.filter(is_new)["case"]) | parted
    return open_cases.filter(~settled).unique("case", keep="first", maintain_order=True)


def _find_parted(store: Store, build: LastBuild) -> pl.Series:
    """The cases whose copies were called different questions after the build."""
    apart = read_decided_pairs(store).filter(~pl.col("same"), pl.col("recorded_at") > build.read_pairs_at)
    ends = build.copies.select("id", "case").filter(is_among("id", pl.concat([apart["a"], apart["b"]])))
    cases = apart.select(
        pl.col("a", "b").replace_strict(ends["id"], ends["case"], default=None, return_dtype=pl.String)
    )
    return cases.filter(pl.col("a") == pl.col("b"))["a"]


def list_open_pairs(store: Store, build: LastBuild, advice: Advice | None = None) -> pl.DataFrame:
    """The pairs `a` and `b` that nobody has decided.

    One whose decision was undone comes back, also after a build. Those that only a model found come last.
    """
    undone = read_history(store, undone=True).filter(IS_PAIR, pl.col("reason").is_null()).select(a="copy", b="other")
    undone = undone.filter(is_among("a", build.present), is_among("b", build.present))
    returned = _leave_out(undone.unique(maintain_order=True), build.review)
    pairs, decided = pl.concat([returned, build.review.select("a", "b")]), read_decided_pairs(store).select("a", "b")
    suggested = [advice.list_suggested(pl.concat([pairs, decided]))] if advice else []
    return pl.concat([_leave_out(pairs, decided), *suggested])


def _leave_out(pairs: pl.DataFrame, unwanted: pl.DataFrame) -> pl.DataFrame:
    both_ways = pl.concat([unwanted.select("a", "b"), unwanted.select(a="b", b="a")])
    return pairs.join(both_ways, on=["a", "b"], how="anti", maintain_order="left")
