"""Group the copies that have the same stem and the same options, in any order."""

import polars as pl

from pipeline.duplicates.sketches import find_earliest
from schemas.ledger import Reason
from schemas.profile import Profile

# One paper ends a stem with a question mark and the next with a colon.
CLOSING_MARKS = " .:?\N{ARABIC FULL STOP}\N{ARABIC QUESTION MARK}"


def group_exact(items: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """Add `item_id`, the `id` of the group's earliest row, and `merged_by`, which is null on that row."""
    text = pl.col("question").str.strip_chars_end(CLOSING_MARKS)
    # Writers join and split words freely, but "2 1/2" is not "21/2".
    stem = pl.when(text.str.contains(r"\d \d")).then(text).otherwise(text.str.replace_all(" ", "", literal=True)).hash()
    options = pl.col("options").list.eval(pl.element().hash()).list.sum()
    grouped = items.with_columns(
        item_id=items["id"].gather(find_earliest(items.select(pl.struct(stem, options)).to_series()))
    )
    return grouped.with_columns(
        merged_by=pl.when(pl.col("id") != pl.col("item_id")).then(pl.lit(Reason.EXACT_DUPLICATE.value))
    )
