"""What the coordinator needs from the last build, held in memory, since the next build may replace it at any time."""

from dataclasses import dataclass

import polars as pl

from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import read_receipt, scan_table
from pipeline.tables.result import ROW_ID
from schemas.errors import UserError
from schemas.ledger import DISPUTES, Reason

TEXT = ("digest", "question", "options", "answer", "verify", "subdomain", "language", "url", "document", "page")


@dataclass(frozen=True)
class LastBuild:
    # Every copy, with its `item_id` as votes are counted. `case` differs where items conflicted once they had keys.
    # `held` and `detail` are the ledger's, on copies that are disputed.
    copies: pl.DataFrame
    # Possible duplicates, the most pressing first.
    review: pl.DataFrame
    # When it read the votes and decisions, in Unix time.
    counted_at: float


def stamp_build(project: Project) -> object:
    """Differs from one build to the next. None while there is no whole build to read."""
    try:
        return project.ledger.stat().st_mtime_ns
    except FileNotFoundError:
        return None


def load_build(project: Project) -> LastBuild | None:
    """None if there is no build, or if a running one took a file away just now."""
    try:
        # Unlike later tables, this one has the copies that are over the cap, which may be offered for review.
        copies = scan_table(project, "fuzzy dedup").select("id", "item_id", *TEXT).collect()
        review = scan_table(project, "consolidate", "review").collect()
        ledger = pl.read_parquet(project.ledger.read_bytes()).with_columns(ROW_ID)
        receipt = read_receipt(project, "consensus")
        counted_at = receipt.started_at if receipt else 0
    except (UserError, OSError, pl.exceptions.PolarsError):
        return None

    disputed = ledger.filter(pl.col("reason").is_in(list(map(str, DISPUTES)))).select(
        "id", "detail", held="reason", case=pl.col("id").first().over("item_id"), stage="stage"
    )
    copies = copies.join(disputed, on="id", how="left", maintain_order="left")
    joined = pl.when(pl.col("stage") == "consolidate").then("case").first(ignore_nulls=True).over("item_id")
    copies = copies.with_columns(case=pl.coalesce(joined, "item_id")).drop("stage")

    waiting = ledger.filter(pl.col("reason") == Reason.DEV_TWIN.value)["id"].implode()
    review = review.filter(is_among("a", copies["id"]), is_among("b", copies["id"]))
    review = review.sort(~pl.any_horizontal(pl.col("a", "b").is_in(waiting)), maintain_order=True)
    return LastBuild(copies, review, counted_at)
