"""Give the matcher the coordinator's decisions on pairs, under today's row ids."""

import polars as pl

from pipeline.annotation.store.ballots import read_pairs
from pipeline.annotation.store.connection import open_store
from pipeline.identity.register import Register
from pipeline.project import Project


def read_pair_decisions(project: Project) -> pl.DataFrame:
    """Return the PAIR_DECISIONS whose two texts are both still in a source."""
    with open_store(project) as store:
        pairs = read_pairs(store)
    if pairs.is_empty():
        return pairs
    register = Register.read(project)
    rows = pairs.with_columns(register.find_row_ids(pairs[end]).alias(end) for end in "ab")
    ordered = rows.filter(pl.col("a") != pl.col("b")).with_columns(
        a=pl.min_horizontal("a", "b"), b=pl.max_horizontal("a", "b")
    )
    # Decisions on twins can meet in one pair. The latest counts.
    return ordered.unique(["a", "b"], keep="last").sort("a", "b")
