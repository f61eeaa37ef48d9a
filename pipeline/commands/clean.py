"""Run the stages from characters to fuzzy dedup on one table, with no project.

One row comes out for each row in, in order. The row that is kept for a group is its first copy with a key,
or else its first copy. If the copies' answers differ, that row is held.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import polars as pl

from pipeline.cleaning.chain import clean_text
from pipeline.cleaning.structure import find_defects
from pipeline.duplicates import find_conflicts, group_exact, group_fuzzy
from pipeline.duplicates.sketches import THREADS
from pipeline.tables.result import OUTCOMES
from schemas.ledger import Reason
from schemas.profile import Profile

KEPT = "kept"
SMALLEST_SLICE = 10_000


def clean_rows(rows: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """Clean the text of a reader's rows, and fill in `outcome`, `reason`, `detail`, `item_id` and `similar_to`.

    `item_id` and `similar_to` hold `id`s. Other columns pass through.
    """
    # Each row is cleaned by itself, and Polars matches a column's text on one core.
    size = max(SMALLEST_SLICE, math.ceil(rows.height / THREADS))
    with ThreadPoolExecutor(THREADS) as pool:
        slices = list(pool.map(partial(_clean_slice, profile=profile), [*rows.iter_slices(size)] or [rows]))
    rows, sound, defects = (pl.concat([parts[at] for parts in slices]) for at in range(3))
    groups = _group(sound, profile)
    judged = rows.join(
        pl.concat([groups, defects], how="diagonal"), on="id", how="left", suffix="_found", maintain_order="left"
    )
    reason = pl.coalesce("reason", "reason_found")
    return judged.with_columns(
        outcome=reason.replace_strict(OUTCOMES, default=KEPT, return_dtype=pl.String),
        reason=reason,
        detail=pl.coalesce("detail", "detail_found"),
        item_id=pl.coalesce("item_id", "id"),
        similar_to=pl.col("similar_to").fill_null([]),
    ).drop("reason_found", "detail_found")


def _clean_slice(rows: pl.DataFrame, profile: Profile) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The cleaned rows, those of them that are sound, and the others' defects."""
    rows = clean_text(rows, profile)
    checked = find_defects(rows.filter(pl.col("reason").is_null()), profile)
    sound = checked.kept.select("id", "question", "options", "answer")
    return rows, sound, checked.verdicts.select("reason", "detail", id="item_id")


def _group(items: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    grouped, review = group_fuzzy(group_exact(items, profile), profile)
    conflicts = find_conflicts(grouped, profile)
    earliest, merged_by = pl.col("item_id"), pl.col("merged_by")
    # The groups whose earliest row gives way to a later one that has a key.
    heirs = (
        grouped.filter(pl.col("answer").is_not_null()).unique("item_id", keep="first").filter(merged_by.is_not_null())
    )
    names = (heirs["item_id"], heirs["id"])
    review = review.with_columns(pl.col("a", "b").replace(*names))
    offers = pl.concat([review, review.rename({"a": "b", "b": "a"})], how="diagonal")
    similar = offers.sort("score", "b", descending=[True, False]).group_by(item_id="a").agg(similar_to="b")
    item_id = earliest.replace(*names)
    return grouped.select(
        "id",
        item_id=item_id,
        reason=pl.when(pl.col("id") != item_id)
        .then(pl.coalesce(merged_by, earliest.replace(heirs["item_id"], heirs["merged_by"])))
        .when(earliest.is_in(conflicts.implode()))
        .then(pl.lit(Reason.ANSWER_CONFLICT.value)),
    ).join(similar, on="item_id", how="left")
