"""Draw the dev split: a few items for each config, at most half of it, and none with a possible twin.

An item that has been published keeps its split. Of the others, those that were in dev in the last build come first.
"""

import polars as pl

from pipeline.project import Project
from pipeline.tables.groups import is_among, remove_items
from pipeline.tables.result import Result
from pipeline.tables.seeded import draw_lots
from schemas.ledger import Reason

IS_DEV = pl.col("split").eq_missing("dev")


def draw_splits(copies: pl.DataFrame, review: pl.DataFrame, project: Project) -> Result:
    """Fill in `split`, and hold each dev item that has gained a possible twin in test."""
    copies = copies.with_columns(was_dev=IS_DEV, split=pl.when("is_binding").then("split"))
    items = copies.select("item_id", "split", "chosen").filter("chosen")
    # The review list names an item by its oldest copy, which its released id need not be. A held one is null.
    named = copies.select("id", "item_id").filter(is_among("id", pl.concat([review["a"], review["b"]])))
    pairs = review.select(
        pl.col("a", "b").replace_strict(named["id"], named["item_id"], default=None, return_dtype=pl.String)
    )
    twins = pl.concat([pairs, pairs.select(a="b", b="a")]).drop_nulls("a")
    leaks = twins.filter(
        is_among("a", items.filter(IS_DEV)["item_id"]), is_among("b", items.filter(~IS_DEV)["item_id"])
    )
    twin = pl.col("item_id").replace_strict(dict(leaks.rows()), default=None, return_dtype=pl.String)
    reason = pl.when(pl.col("chosen") & twin.is_not_null()).then(pl.lit(Reason.DEV_TWIN.value))
    result = remove_items(copies, reason, "its possible twin is " + twin)

    dev = _top_up(result.kept, twins["a"], project)
    split = pl.coalesce("split", pl.when(is_among("item_id", dev)).then(pl.lit("dev")), pl.lit("test"))
    return Result(result.kept.with_columns(split=split).drop("was_dev"), result.verdicts)


def _top_up(copies: pl.DataFrame, doubtful: pl.Series, project: Project) -> pl.Series:
    config = project.profile.config_by
    room = (pl.len().over(config) // 2).clip(upper_bound=project.profile.dev_items).cast(pl.Int64)
    # An example that shares its stem or passage with a test item would give that item away.
    opening = pl.col("question").str.split("\n\n").list.first()
    # A rewording that matching missed still has the same answer, so items whose answer is theirs alone go first.
    shares_answer = pl.col("options").list.get("answer").is_duplicated()
    items = copies.select("item_id", "split", "was_dev", "question", "options", "answer", *config).filter(
        copies["chosen"]
    )
    fit = items.select(
        "item_id",
        "split",
        "was_dev",
        "question",
        *config,
        room=room - IS_DEV.sum().over(config),
        shares_answer=shares_answer,
    ).filter(pl.col("split").is_null(), pl.col("room") > 0, ~is_among("item_id", doubtful), opening.is_unique())
    queue = fit.with_columns(draw_lots(fit["item_id"], project.settings.seed, "dev")).sort(
        ~pl.col("was_dev"), "shares_answer", "lot"
    )
    return queue.filter(pl.int_range(pl.len()).over(config) < pl.col("room"))["item_id"]
