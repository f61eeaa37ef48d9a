"""Remember which copies were one item. If a copy leaves its source, its votes and rulings can still hold the others."""

from typing import Literal, get_args

import polars as pl

from pipeline.project import Project
from pipeline.tables.groups import any_copy, is_among
from pipeline.tables.state import read_state, write_state

# The state file of each matching pass: before the votes are counted, and after.
Pass = Literal["items", "joined_items"]
MEMBERS = pl.Schema({"lasting_id": pl.String, "item_id": pl.String})
# Without this limit, an item with n copies would need n * n entries.
MOST_FELLOWS = 20


def remember_items(copies: pl.DataFrame, project: Project, name: Pass) -> None:
    """Store the copies of each item that has several. Those that come first are the last to be forgotten."""
    members = copies.select(MEMBERS.names()).filter(pl.col("item_id").is_duplicated())
    if not members.equals(read_state(project, name, MEMBERS)):
        write_state(project, name, members)


def find_fellows(copies: pl.Series, project: Project) -> pl.DataFrame:
    """Return `lasting_id` and `fellows` for each of these copies that shared its item in the last build."""
    pairs = []
    for name in get_args(Pass):
        members = read_state(project, name, MEMBERS).filter(any_copy(is_among("lasting_id", copies)))
        first = members.filter(pl.int_range(pl.len()).over("item_id") < MOST_FELLOWS).rename({"lasting_id": "fellows"})
        pairs.append(
            members.filter(is_among("lasting_id", copies)).join(first, on="item_id", maintain_order="left_right")
        )
    others = pl.concat(pairs).filter(pl.col("lasting_id") != pl.col("fellows"))
    return others.group_by("lasting_id").agg(pl.col("fellows").unique(maintain_order=True))
