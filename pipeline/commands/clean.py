"""Run the stages from characters to fuzzy dedup on one table, with no project.

One row comes out for each row in, in order. The row that is kept for a group is its first copy with a key,
or else its first copy. If the copies' answers differ, that row is held.
"""

import polars as pl

from pipeline.cleaning.chain import clean_text
from pipeline.cleaning.structure import find_defects
from pipeline.duplicates import find_conflicts, group_exact, group_fuzzy
from pipeline.tables.result import OUTCOMES
from schemas.ledger import Reason
from schemas.profile import Profile

KEPT = "kept"


def clean_rows(rows: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """Clean the text of a reader's rows, and fill in `outcome`, `reason`, `detail`, `item_id` and `similar_to`.

    `item_id` and `similar_to` hold `id`s. Other columns pass through.
    """
    rows = clean_text(rows, profile)
    checked = find_defects(rows.filter(pl.col("reason").is_null()), profile)
    groups = _group(checked.kept.select("id", "question", "options", "answer"), profile)
    defects = checked.verdicts.select("reason", "detail", id="item_id")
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


def _group(items: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """The `item_id`, `reason`, `detail` and `similar_to` of each row that is merged, held or offered for review."""
    grouped, review = group_fuzzy(group_exact(items, profile), profile)
    conflicts = find_conflicts(grouped, profile)
    earliest, merged_by = pl.col("item_id"), pl.col("merged_by")
    # If a group's earliest row has no key, its first row with a key is kept instead.
    keyed = (
        grouped.filter(pl.col("answer").is_not_null()).unique("item_id", keep="first").filter(merged_by.is_not_null())
    )
    names = (keyed["item_id"], keyed["id"])
    review = review.with_columns(pl.col("a", "b").replace(*names))
    offers = pl.concat([review, review.rename({"a": "b", "b": "a"})], how="diagonal")
    similar = offers.sort("score", "b", descending=[True, False]).group_by(item_id="a").agg(similar_to="b")
    item_id = earliest.replace(*names)
    is_named = earliest.is_in(pl.concat([conflicts, keyed["item_id"], similar["item_id"]]).implode())
    return (
        grouped.filter(merged_by.is_not_null() | is_named)
        .select(
            "id",
            item_id=item_id,
            reason=pl.when(pl.col("id") != item_id)
            .then(pl.coalesce(merged_by, earliest.replace(keyed["item_id"], keyed["merged_by"])))
            .when(earliest.is_in(conflicts.implode()))
            .then(pl.lit(Reason.ANSWER_CONFLICT.value)),
            detail=pl.when(pl.col("id") != item_id).then(
                pl.coalesce("merge_rule", earliest.replace_strict(keyed["item_id"], keyed["merge_rule"], default=None))
            ),
        )
        .join(similar, on="item_id", how="left")
    )
