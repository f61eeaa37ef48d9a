"""Choices that look random, but depend only on the seed and an id, so that other rows never disturb them."""

from collections.abc import Iterable
from hashlib import blake2b

import polars as pl


def draw_lots(ids: Iterable[str], seed: int, purpose: str) -> pl.Series:
    """A number for each id. Polars' own hash would do, but it may change between its versions."""
    prefix = f"{seed}:{purpose}:"
    lots = [int.from_bytes(blake2b((prefix + id_).encode(), digest_size=8).digest()) for id_ in ids]
    return pl.Series("lot", lots, dtype=pl.UInt64)
