"""Shuffle options by the seed and the item's id alone, without changing what any option means."""

import numpy as np
import polars as pl

from normalization.options import is_catch_all, names_other_options
from pipeline.seeded import draw_lots
from schemas.profile import Profile


def shuffle_options(items: pl.DataFrame, profile: Profile, seed: int) -> pl.DataFrame:
    options = pl.col("options")
    frozen = items.select(options.list.eval(names_other_options(pl.element(), profile)).list.any()).to_series()
    pinned = items.select(options.list.eval(is_catch_all(pl.element(), profile))).to_series()
    orders = []
    for lot, stays, pins in zip(draw_lots(items["item_id"], seed, "shuffle"), frozen, pinned.to_list(), strict=True):
        free = [place for place, pin in enumerate(pins) if not pin]
        order = [*np.random.default_rng(lot).permutation(free).tolist(), *(p for p, pin in enumerate(pins) if pin)]
        orders.append(list(range(len(pins))) if stays else order)
    answers = [None if key is None else order.index(key) for key, order in zip(items["answer"], orders, strict=True)]
    return items.with_columns(
        options=options.list.gather(pl.Series(orders, dtype=pl.List(pl.Int64))),
        answer=pl.Series(answers, dtype=pl.Int32),
    )
