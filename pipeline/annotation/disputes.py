"""The coordinator's two queues: disputed items, and possible duplicates.

Disputes among votes are found as the votes come in. Conflicting keys or edits and changed sources take a build to find.
"""

import polars as pl

from pipeline.annotation.ballots import HAS_OBJECTION, VERDICT, find_voted
from pipeline.annotation.troubles import UNSETTLED, rank_trouble
from pipeline.tables.groups import HAS_TRUSTED_KEY, is_among
from pipeline.tables.result import choose_first
from schemas.ledger import Reason


def find_disputes(copies: pl.DataFrame, ballots: pl.DataFrame) -> pl.DataFrame:
    """Return the gravest `reason` for each disputed `case`, decided or not, with the `id` of the copy at fault."""
    votes = ballots.lazy().select(VERDICT, id="copy", objects=HAS_OBJECTION, voted=find_voted())
    judged = (
        copies.lazy()
        .filter(~pl.col("lapsed"))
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
    found = pl.concat(
        judged.with_row_index()
        .filter(test)
        .select("index", "case", "id", reason=choose_first([(pl.lit(True), reason)]))
        for test, reason in troubles
    )
    found = found.drop_nulls().sort("index", maintain_order=True).drop("index")
    found = found.with_columns(gravity=rank_trouble(pl.col("reason")))
    gravest = found.filter(pl.col("gravity") == pl.col("gravity").min().over("case"))
    return gravest.filter(pl.col("case").is_first_distinct()).drop("gravity")
