"""Check that a stage lost no row, and count what became of its rows."""

import polars as pl

from pipeline.tables.receipts import Count
from pipeline.tables.result import ROW_ID, Result
from schemas.ledger import Outcome


class LostRowsError(RuntimeError):
    """A stage broke its contract. This is a bug in the stage, not in the user's data."""


def check_rows(stage: str, given: pl.DataFrame | None, result: Result) -> None:
    """Every row that went in comes out or has a verdict, and none does both or appears twice."""
    accounted = pl.concat([result.kept.select(ROW_ID), result.verdicts.select(ROW_ID)])
    faults = {"listed twice": accounted.filter(pl.col("id").is_duplicated())}
    if given is not None:
        faults["lost"] = given.select(ROW_ID).join(accounted, on="id", how="anti")
    for fault, rows in faults.items():
        if rows.height:
            raise LostRowsError(f"The {stage} stage {fault} {rows.height:,} rows, such as {rows['id'][0]}.")


def count_rows(stage: str, unit: str, given: pl.DataFrame | None, result: Result) -> Count:
    """Count items, so that each line of the funnel is the line above less what was merged, held and dropped."""
    removed = result.verdicts.filter(pl.col("outcome") != Outcome.MERGED.value).unique("item_id", maintain_order=True)

    def count_reasons(outcome: Outcome) -> dict[str, int]:
        counts = removed.filter(pl.col("outcome") == outcome.value).group_by("reason").len()
        return dict(counts.sort("len", "reason", descending=[True, False]).rows())

    kept = _count_items(result.kept)
    merged = 0 if given is None else max(0, _count_items(given) - kept - removed.height)
    return Count(stage, unit, kept, merged, count_reasons(Outcome.HELD), count_reasons(Outcome.DROPPED))


def _count_items(rows: pl.DataFrame) -> int:
    return rows["item_id"].n_unique() if "item_id" in rows.columns else rows.height
