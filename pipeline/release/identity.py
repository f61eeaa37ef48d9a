"""A released id keeps its question and its split for good. state/released.parquet remembers them.

An id follows its question's text when a source renumbers its rows, and is never given to another question.
When two released items merge, the older id survives, except that a test id outranks a dev id.
"""

import polars as pl
from rapidfuzz import fuzz

from pipeline.groups import is_among
from pipeline.project import Project
from pipeline.state import read_state, write_state
from schemas.tables import lay_out

# One row for each copy that has been part of a released item.
RELEASED = lay_out(
    {
        "released_id": pl.String,
        "split": pl.String,
        "rank": pl.Int64,  # the order in which ids were first released
        "id": pl.String,
        "digest": pl.String,
        "chosen": pl.Boolean,  # the item was last released in this copy's wording
        "question": pl.String,
        "options": pl.List(pl.String),
    }
)
SENIORITY = (pl.col("split") == "dev", pl.col("rank"))
# A row that keeps less than this of both its stem and its options has become another question.
LEAST_LIKENESS = 60


def rank_released_copies(project: Project) -> pl.DataFrame:
    """The `seniority` of each copy whose wording has been released; the lowest keeps its wording in a merge."""
    released = read_state(project, "released", RELEASED).filter("chosen").sort(*SENIORITY)
    return released.select("id").unique(keep="first", maintain_order=True).with_row_index("seniority")


def settle_ids(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Turn `item_id` into the id of the release, and add the `split` and `rank` of items released before."""
    released = read_state(project, "released", RELEASED)
    current = copies.select("item_id", "id", "digest", "question", "options")
    found = pl.Schema({"item_id": pl.String, "released_id": pl.String, "split": pl.String, "rank": pl.Int64}).to_frame()
    for keys in (["id", "digest"], ["digest"], ["id"]):
        claims = current.filter(~is_among("item_id", found["item_id"])).join(
            released.filter(~is_among("released_id", found["released_id"])), on=keys, suffix="_then"
        )
        if "digest" not in keys:
            claims = claims.filter(_is_reworded(claims))
        found = pl.concat([found, _grant(claims).select(found.columns)])

    names = _rename_clashes(copies.filter(~is_among("item_id", found["item_id"]))["item_id"], released["released_id"])
    return (
        copies.join(found, on="item_id", how="left", maintain_order="left")
        .with_columns(item_id=pl.coalesce("released_id", pl.col("item_id").replace(names)))
        .drop("released_id")
    )


def record_release(copies: pl.DataFrame, project: Project) -> None:
    """Add the copies of this release's items, which have their `split`, to what is remembered."""
    released = read_state(project, "released", RELEASED)
    next_rank = released.select(pl.col("rank").max().fill_null(-1) + 1).item()
    first_row = pl.int_range(pl.len()).alias("row")
    now = copies.with_columns(first_row).with_columns(
        released_id="item_id", rank=pl.col("rank").fill_null(pl.col("row").min().over("item_id") + next_rank)
    )
    earlier = released.join(now, on=["released_id", "id"], how="anti").with_columns(
        pl.col("chosen") & ~is_among("released_id", now["released_id"])
    )
    write_state(project, "released", pl.concat([earlier, now.select(RELEASED.names())]).sort("rank", "id"))


def _is_reworded(claims: pl.DataFrame) -> pl.Series:
    options = pl.col("options", "options_then").list.sort().list.join(" ")
    texts = claims.select("question", "question_then", options).iter_rows()
    likeness = [max(fuzz.ratio(stem, old_stem), fuzz.ratio(now, then)) for stem, old_stem, now, then in texts]
    return pl.Series(likeness, dtype=pl.Float64) >= LEAST_LIKENESS


def _grant(claims: pl.DataFrame) -> pl.DataFrame:
    """Each id goes to one item, the one with its released wording if it has split; each item keeps one id."""
    owners = claims.sort(~pl.col("chosen"), "item_id").filter(pl.col("released_id").is_first_distinct())
    return owners.sort(*SENIORITY).filter(pl.col("item_id").is_first_distinct())


def _rename_clashes(wanted: pl.Series, taken: pl.Series) -> dict[str, str]:
    clashes = wanted.filter(wanted.is_in(taken.implode())).unique(maintain_order=True)
    used = {*taken, *wanted} if len(clashes) else set()
    names = {}
    for name in clashes:
        number = 2
        while f"{name}~{number}" in used:
            number += 1
        names[name] = f"{name}~{number}"
    return names
