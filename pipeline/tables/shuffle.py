"""Shuffle options by the seed and the item's id alone, without changing what any option means.

"None of these" and "all of these" go last. An item keeps its order if an option may name others ("A and B", "1-3"),
if its question names one, or if "all of the above" covers only some of them. So does an item in a language whose
"all of the above" we do not know.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from normalization.options import (
    is_catch_all,
    lists_statements,
    may_count_options,
    may_join_labels,
    may_name_options,
    names_an_option,
    names_other_options,
    points_upward,
)
from pipeline.tables.fields import list_options
from pipeline.tables.seeded import draw_lots
from schemas.profile import Profile
from schemas.tables import FIRST_IS_KEY


def shuffle_options(items: pl.DataFrame, profile: Profile, seed: int) -> pl.DataFrame:
    """`items` with `options` reordered, and `answer` following the right one."""
    if items.is_empty():
        return items
    sizes = items["options"].list.len().to_numpy().astype(np.int64)
    places = np.arange(sizes.max())
    # One row for each item and one column for each place.
    present = places < sizes[:, None]
    last, frozen = _find_limits(items, profile, present)

    ranks = _draw_ranks(draw_lots(items["item_id"], seed, "shuffle").to_numpy(), len(places))
    ranks = np.where(last | frozen[:, None] | ~present, 2**62 + places, ranks)
    order = ranks.argsort(axis=1, kind="stable")

    options = pl.col("options")
    moved = pl.lit(pl.Series(order)).arr.to_list().list.head(options.list.len())
    answer = pl.lit(pl.Series(order.argsort(axis=1))).arr.to_list().list.get(pl.col("answer"), null_on_oob=True)
    return items.with_columns(options=options.list.gather(moved), answer=answer.cast(pl.Int32))


def keeps_order(items: pl.DataFrame, profile: Profile) -> pl.Series:
    """Whether each item's options are left in the source's order."""
    if items.is_empty():
        return pl.Series(dtype=pl.Boolean)
    sizes = items["options"].list.len().to_numpy().astype(np.int64)
    return pl.Series(_find_limits(items, profile, np.arange(sizes.max()) < sizes[:, None])[1])


def keep_released_order(before: pl.DataFrame, after: pl.DataFrame, profile: Profile, seed: int) -> pl.DataFrame:
    """`after` holds the items of `before` with corrected text, row for row.

    A correction that writes "A and B" into a shuffled item means the released letters. The item is then no longer
    shuffled, so it is put into the released order for good.
    """
    if before.is_empty():
        return after
    is_fixed = keeps_order(after, profile) & ~keeps_order(before, profile)
    shuffled = shuffle_options(before, profile, seed)["options"].to_list()
    orders = [
        [old.index(text) for text in new] if fixed else list(range(len(old)))
        for old, new, fixed in zip(before["options"].to_list(), shuffled, is_fixed, strict=True)
    ]
    answers = [None if key is None else order.index(key) for order, key in zip(orders, after["answer"], strict=True)]
    return after.with_columns(
        options=pl.col("options").list.gather(pl.lit(pl.Series(orders))), answer=pl.Series(answers, dtype=pl.Int32)
    )


def _find_limits(
    items: pl.DataFrame, profile: Profile, present: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which options go last, and which items keep their order."""
    options = list_options(items).to_frame()
    option = pl.col("options")
    tests = (
        is_catch_all(option, profile),
        names_other_options(option, profile),
        may_name_options(option, profile),
        points_upward(option, profile),
        may_count_options(option) | may_join_labels(option, profile),
        option.str.contains(r"^\W*\d+ ?[,;&+–-] ?\d+\W*$|^\p{Lu}{2,3}$"),
    )
    last, naming, maybe, upward, counting, paired = grids = np.zeros((len(tests), *present.shape), dtype=bool)
    for grid, test in zip(grids, tests, strict=True):
        grid[present] = _ask(options, test)

    plain = present & ~last & ~naming
    named = naming.any(axis=1)
    # With no plain option to name, "1 and 2" speaks of the question's own statements, if it has any.
    doubtful = named & ~plain.any(axis=1)
    named[doubtful] = ~_ask(items.filter(doubtful), lists_statements(pl.col("question"), profile))
    # With fewer than two options above it, "all of the above" comes from a bank that lists the right answer first.
    above = plain.cumsum(axis=1)
    partial = (last & upward & (above >= 2) & (above < above[:, -1:])).any(axis=1)
    # Among "4-6" and "7-9", "1-3" is a range.
    counted = counting.any(axis=1) & ((plain & ~paired).sum(axis=1) >= 2)
    named |= maybe.any(axis=1) & (plain & ~maybe).any(axis=1)
    unlisted = _is_unlisted(items, profile)
    # A bank that lists the key first is meant to be shuffled, and unshuffled its key would always be A.
    # Only its last option stays, in case that is an "all of the above" which we do not know.
    if unlisted.any() and "key_evidence" in items:
        is_free = unlisted & _ask(items, pl.col("key_evidence") == FIRST_IS_KEY)
        last[is_free, present.sum(axis=1)[is_free] - 1] = True
        unlisted &= ~is_free
    return last, named | partial | counted | unlisted | _ask(items, names_an_option(pl.col("question"), profile))


def _is_unlisted(items: pl.DataFrame, profile: Profile) -> NDArray[np.bool_]:
    """Whether each item is in a language whose "all of the above" we do not know."""
    if not profile.unlisted or "language" not in items:
        return np.full(items.height, bool(profile.unlisted))
    known = [code for code in profile.languages if code not in profile.unlisted]
    return ~_ask(items, pl.col("language").fill_null(profile.language).is_in(known))


def _ask(rows: pl.DataFrame, test: pl.Expr) -> NDArray[np.bool_]:
    return rows.select(test.fill_null(False)).to_series().to_numpy()


def _draw_ranks(lots: NDArray[np.uint64], count: int) -> NDArray[np.int64]:
    """SplitMix64 from each lot, under 2**62. A library's generator may change between its versions."""
    mixed = lots[:, None] + np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(2), dtype=np.int64)
