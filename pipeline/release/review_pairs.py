"""build/review.parquet: the pairs that may be duplicates, under the ids that the ledger gives their items."""

import polars as pl

from pipeline.tables.groups import is_among
from pipeline.tables.result import ROW_ID


def name_review_pairs(review: pl.DataFrame, ledger: pl.DataFrame) -> pl.DataFrame:
    """The stages name an item by its oldest copy, which need not be its released id. This gives the ledger's ids."""
    names = ledger.select(ROW_ID, "item_id").filter(is_among("id", pl.concat([review["a"], review["b"]])))
    return review.with_columns(pl.col("a", "b").replace(names["id"], names["item_id"])).filter(
        pl.col("a") != pl.col("b")
    )
