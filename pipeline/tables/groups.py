"""An item is a group of copies that share an `item_id`. Its copies stay together until its fate is known."""

from collections.abc import Sequence

import polars as pl

from normalization.word_count import count_words
from pipeline.tables.result import Result, make_verdicts
from schemas.ledger import Reason
from schemas.profile import Profile

# All that a verdict on a copy needs.
NAMES = ("id", "source", "source_id", "item_id", "merged_by")
IS_SURVIVOR = pl.col("id") == pl.col("item_id")
HAS_TRUSTED_KEY = pl.col("answer").is_not_null() & ~pl.col("verify")
WORD_COUNT = count_words(pl.col("question"))


def any_copy(test: pl.Expr) -> pl.Expr:
    """True on every copy of an item if the test holds for any of its copies."""
    # Quicker than a window over each item, as most items have one copy.
    return pl.col("item_id").is_in(pl.col("item_id").filter(test).implode())


def first_copy(value: pl.Expr) -> pl.Expr:
    """The first value among an item's copies that is not null."""
    return value.first(ignore_nulls=True).over("item_id")


def is_among(column: str, values: pl.Series) -> pl.Expr:
    """Whether the column's value is one of the values."""
    return pl.col(column).is_in(values.implode())


def add_columns(rows: pl.DataFrame, other: pl.DataFrame, on: str | Sequence[str]) -> pl.DataFrame:
    """A left join with a table that has each key once. Unlike `join`, it makes no copy of the columns of `rows`."""
    found = rows.select(on).join(other, on=on, how="left", maintain_order="left")
    return rows.hstack(found.drop(on))


def find_length_tier(profile: Profile) -> pl.Expr:
    """Give "short" or "long", by the number of words in the stem."""
    return pl.when(WORD_COUNT.le(profile.short_words)).then(pl.lit("short")).otherwise(pl.lit("long"))


def merge_copies(copies: pl.DataFrame, leads: pl.Expr) -> pl.DataFrame:
    """A `merged` verdict for each copy but the one in each item that `leads`."""
    grouped = copies.select(*NAMES, _leads=leads)
    leads = pl.col("_leads")
    grouped = grouped.filter(any_copy(~leads))
    # A group's earliest row has no `merged_by`. It needs one when another copy is chosen for the item.
    reason = pl.coalesce("merged_by", first_copy(pl.when(leads).then("merged_by")), first_copy(pl.col("merged_by")))
    merged = grouped.with_columns(_reason=reason, _lead=first_copy(pl.when(leads).then("id"))).filter(~leads)
    stage = pl.when(pl.col("reason") == Reason.EXACT_DUPLICATE.value).then(pl.lit("exact dedup"))
    verdicts = make_verdicts(merged, pl.col("_reason"), pl.format("a copy of {}", "_lead"))
    return verdicts.with_columns(stage=stage.otherwise(pl.lit("fuzzy dedup")))


def remove_items(copies: pl.DataFrame, reason: pl.Expr, detail: pl.Expr | None = None) -> Result:
    """Remove each item in which a copy has a `reason`. The first such copy gets the verdict; the rest are merged.

    Copies whose answers conflict are each held, since none of them can stand for the others.
    """
    judged = copies.select(*NAMES, _why=reason, _detail=pl.lit(None) if detail is None else detail)
    leaves = judged.select(any_copy(pl.col("_why").is_not_null())).to_series()
    leaving = judged.filter(leaves).with_columns(
        _leads=pl.col("id") == first_copy(pl.when(pl.col("_why").is_not_null()).then("id"))
    )
    own = leaving.filter(pl.col("_leads") | (pl.col("_why") == Reason.ANSWER_CONFLICT.value))
    merged = merge_copies(leaving, pl.col("_leads")).join(
        own, on=["source", "source_id"], how="anti", maintain_order="left"
    )
    verdicts = pl.concat([make_verdicts(own, pl.col("_why"), pl.col("_detail")), merged])
    return Result(copies.filter(~leaves) if leaving.height else copies, verdicts)
