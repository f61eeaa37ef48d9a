"""build/ledger.parquet: exactly one row for every candidate, and for every page or file that gave none."""

import polars as pl

from pipeline.tables.groups import is_among
from schemas.ledger import Outcome
from schemas.tables import LEDGER


def make_ledger(earlier: pl.DataFrame, own: pl.DataFrame, released: pl.DataFrame) -> pl.DataFrame:
    """Join the earlier stages' verdicts, the release stage's own, and the copies that were released."""
    rows = released.with_columns(outcome=pl.lit(Outcome.RELEASED.value), stage=None, reason=None, detail=None)
    last = pl.concat([own, rows.select(LEDGER.names()).cast(LEDGER)]).with_columns(pl.col("stage").fill_null("release"))
    # A released id stays with its question even when the source gives the row's number to a question that is held.
    reused = pl.when(is_among("item_id", last["item_id"])).then(pl.col("item_id") + "~").otherwise("item_id")
    return pl.concat([earlier.with_columns(item_id=reused), last]).sort("source", "source_id")
