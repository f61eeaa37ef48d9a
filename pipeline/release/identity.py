"""A released id keeps its question and its split for good. state/released.parquet remembers them.

An id follows its question's text when a source renumbers its rows, and is never given to another question.
When two released items merge, the older id survives, except that a test id outranks a dev id.
"""

import polars as pl
from rapidfuzz import fuzz

from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.state import read_state, write_state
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
        "answer": pl.Int32,
    }
)
SENIORITY = (pl.col("split") == "dev", pl.col("rank"))
# A row that keeps less than this of its stem or of its options has become another question.
LEAST_LIKENESS = 60


def rank_released_copies(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Add the `seniority` of each copy whose wording has been released; the lowest keeps its wording in a merge."""
    released = read_state(project, "released", RELEASED).filter("chosen").sort(*SENIORITY).with_row_index("place")
    # A row's id counts for less than its text, since the source may have given it to another question.
    ranked = copies.select("id", "digest")
    for tier, keys in enumerate((["id", "digest"], ["digest"], ["id"])):
        place = pl.col("place").min().cast(pl.Int64) * 3 + tier + 3 * released.height * ("digest" not in keys)
        places = released.group_by(keys).agg(place.alias(f"tier_{tier}"))
        ranked = ranked.join(places, on=keys, how="left", maintain_order="left")
    return copies.with_columns(ranked.select(seniority=pl.coalesce("^tier_.*$")))


def settle_ids(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Turn `item_id` into the id of the release, and add the `split` and `rank` of items released before."""
    released = read_state(project, "released", RELEASED)
    taken = released["released_id"]
    # A copy that has borne another id came to this one by a merge, and does not take it along if they part.
    released = released.with_columns(adopted=pl.struct("id", "digest").is_duplicated())
    current = copies.select("item_id", "id", "digest", "question", "options", "answer")
    found = pl.Schema({"item_id": pl.String, "released_id": pl.String, "split": pl.String, "rank": pl.Int64}).to_frame()
    for match in (_match_rows, _match_raw_texts, _match_wordings, _match_reworded_rows):
        granted = _grant(match(current, released))
        found = pl.concat([found, granted.select(found.columns)])
        current = current.filter(~is_among("item_id", granted["item_id"]))
        released = released.filter(~is_among("released_id", granted["released_id"]))

    names = _rename_clashes(current["item_id"], taken)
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


def _match_rows(current: pl.DataFrame, released: pl.DataFrame) -> pl.DataFrame:
    return current.select("item_id", "id", "digest").join(released, on=["id", "digest"])


def _match_raw_texts(current: pl.DataFrame, released: pl.DataFrame) -> pl.DataFrame:
    return current.select("item_id", "digest").join(released, on="digest")


def _match_wordings(current: pl.DataFrame, released: pl.DataFrame) -> pl.DataFrame:
    """The same cleaned stem and options, in any order."""
    near = current.filter(is_among("question", released["question"]))
    now, then = (copies.with_columns(pl.col("options").list.sort()) for copies in (near, released))
    return now.join(then, on=["question", "options"])


def _match_reworded_rows(current: pl.DataFrame, released: pl.DataFrame) -> pl.DataFrame:
    claims = current.join(released, on="id", suffix="_then")
    texts = claims.select("question", "question_then", "options", "options_then", "answer", "answer_then")
    return claims.filter(pl.Series([_is_reworded(*row) for row in texts.iter_rows()], dtype=pl.Boolean))


def _is_reworded(
    stem: str, old_stem: str, options: list[str], old_options: list[str], answer: int | None, old_answer: int | None
) -> bool:
    """Likeness alone would not do: neighbouring rows often share a pattern, a stock stem or their options."""
    if stem == old_stem and len(set(options) - set(old_options)) <= 1:
        return True
    if answer is None or old_answer is None or options[answer] != old_options[old_answer]:
        return False
    listed = (" ".join(sorted(texts)) for texts in (options, old_options))
    return min(fuzz.ratio(stem, old_stem), fuzz.ratio(*listed)) >= LEAST_LIKENESS


def _grant(claims: pl.DataFrame) -> pl.DataFrame:
    """Each id goes to one item, the one with its released wording if it has split; each item keeps one id."""
    owners = claims.sort("adopted", ~pl.col("chosen"), "item_id").filter(pl.col("released_id").is_first_distinct())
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
