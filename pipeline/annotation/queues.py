"""What waits for the coordinator: cases, and pairs that may be duplicates.

The last build does not know the decisions that were made or undone after it, so they are applied here.
"""

from dataclasses import replace

import polars as pl

from pipeline.annotation.advice import Advice
from pipeline.annotation.ballots import VERDICT, either
from pipeline.annotation.disputes import find_disputes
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
QUEUE_ORDER = ("group", "rank", "place")
IS_PAIR = pl.col("other").is_not_null()


def list_disputes(build: LastBuild, ballots: pl.DataFrame, advice: Advice) -> pl.DataFrame:
    """The `case`, `id` and `reason` of each doubted or disputed case, decided or not, in the order of the queue.

    Doubts come first, the most doubtful at the top. Then come the disputes on which the models are surest.
    """
    return _judge_cases(build.copies.with_row_index("place"), build, ballots, advice).sort(QUEUE_ORDER)


def update_disputes(
    disputes: pl.DataFrame, voted_on: pl.Series, build: LastBuild, ballots: pl.DataFrame, advice: Advice
) -> pl.DataFrame:
    """What `list_disputes` gives now, if only these copies have new votes since it gave `disputes`."""
    cases = build.find_cases(voted_on)
    copies = build.copies.with_row_index("place").filter(is_among("case", cases))
    judged = _judge_cases(copies, build, ballots.filter(is_among("copy", copies["id"])), advice)
    return pl.concat([disputes.filter(~is_among("case", cases)), judged]).sort(QUEUE_ORDER)


def _judge_cases(copies: pl.DataFrame, build: LastBuild, ballots: pl.DataFrame, advice: Advice) -> pl.DataFrame:
    found = find_disputes(copies, ballots).select("case", "id", "reason")
    disputed = pl.concat([found, _find_lone_flags(copies, ballots)])
    disputed = disputed.join(advice.find_sureness(disputed["id"]), on="id", how="left", maintain_order="left")
    doubted = build.doubts.with_row_index("doubt").join(copies.select("id", "case"), on="id", maintain_order="left")
    cases = pl.concat(
        [
            disputed.select("case", "id", "reason", group=1, rank=-pl.col("sureness").fill_null(0).cast(pl.Int64)),
            doubted.select("case", "id", reason=pl.lit(DOUBTED), group=0, rank=pl.col("doubt").cast(pl.Int64)),
        ]
    )
    return cases.unique("case", keep="first", maintain_order=True).join(copies.select("id", "place"), on="id")


def _find_lone_flags(copies: pl.DataFrame, ballots: pl.DataFrame) -> pl.DataFrame:
    """The cases in which a copy has only one vote, and it is flagged.

    A second vote cannot release that copy, so the coordinator need not wait for it.
    """
    flagged = ballots.filter(VERDICT == "single", pl.any_horizontal(either("flagged")))["copy"]
    copies = copies.select("id", "case", "lapsed", trusted=HAS_TRUSTED_KEY).filter(~pl.col("lapsed"))
    keyed_elsewhere = copies.filter("trusted", ~is_among("id", flagged))["case"]
    found = copies.filter(is_among("id", flagged), ~is_among("case", keyed_elsewhere))
    return found.select("case", "id", reason=pl.lit(Reason.FLAGGED.value))


def find_reopened(store: Store, build: LastBuild) -> pl.DataFrame:
    """The copies of each case that the build settled by a decision that is now undone: `decision`, `id`, `reason`."""
    read_at = pl.when(IS_PAIR).then(build.read_pairs_at).otherwise(build.read_rulings_at)
    undone = read_history(store, undone=True).filter(pl.col("recorded_at") <= read_at, pl.col("undone_at") > read_at)
    # A decision on a pair has a reason only if it was made on a case.
    undone = undone.filter(~IS_PAIR | pl.col("reason").is_not_null())
    copies = undone.select("decision", "reason", id=pl.concat_list("copy", "other")).explode("id")
    return _keep_present(copies, build, "id")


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
    still_held, is_ruled = is_among("case", build.held_cases), is_among("case", ruled["case"])
    disputes = disputes.select("case", "id", "reason").filter(~is_among("case", ruled.filter(~still_held)["case"]))

    reopened = find_reopened(store, build)
    reopened = reopened.with_columns(case=build.find_cases(reopened["id"]))
    reopened = reopened.filter(pl.col("reason").is_not_null() | ~is_ruled).unique(
        "case", keep="first", maintain_order=True
    )
    reopened = reopened.join(disputes, on="case", how="anti", maintain_order="left")
    open_cases = pl.concat([disputes, reopened.select("case", "id", pl.col("reason").fill_null(UNDONE))])
    parted = is_among("case", _find_parted(store, build)) & (pl.col("reason") == Reason.ANSWER_CONFLICT.value)
    settled = is_among("case", ruled.filter(is_new)["case"]) | parted
    return open_cases.filter(~settled)


def _find_parted(store: Store, build: LastBuild) -> pl.Series:
    """The cases whose copies were called different questions after the build."""
    apart = read_decided_pairs(store).filter(~pl.col("same"), pl.col("recorded_at") > build.read_pairs_at)
    one, other = build.find_cases(apart["a"]), build.find_cases(apart["b"])
    return one.filter(one == other)


def list_open_pairs(store: Store, build: LastBuild, advice: Advice | None = None) -> pl.DataFrame:
    """The pairs `a` and `b` that nobody has decided.

    One whose decision was undone comes back, also after a build. Those that only a model found come last.
    """
    undone = read_history(store, undone=True).filter(IS_PAIR, pl.col("reason").is_null()).select(a="copy", b="other")
    undone = _keep_present(undone, build, "a", "b")
    returned = _leave_out(undone.unique(maintain_order=True), build.review)
    pairs, decided = pl.concat([returned, build.review.select("a", "b")]), read_decided_pairs(store).select("a", "b")
    suggested = [advice.list_suggested(pl.concat([pairs, decided]))] if advice else []
    return pl.concat([_leave_out(pairs, decided), *suggested])


def _keep_present(rows: pl.DataFrame, build: LastBuild, *columns: str) -> pl.DataFrame:
    """The rows that name only copies whose text a source still has."""
    named = pl.concat([rows[column] for column in columns])
    present = build.copies.select("id", "lapsed").filter(is_among("id", named), ~pl.col("lapsed"))["id"]
    return rows.filter(is_among(column, present) for column in columns)


def _leave_out(pairs: pl.DataFrame, unwanted: pl.DataFrame) -> pl.DataFrame:
    both_ways = pl.concat([unwanted.select("a", "b"), unwanted.select(a="b", b="a")])
    return pairs.join(both_ways, on=["a", "b"], how="anti", maintain_order="left")
