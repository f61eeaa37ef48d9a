"""Give items their released ids. state/released.parquet remembers them from one build to the next.

An id follows its question's text when a source is renamed or renumbered. Once a version with the id is published,
the id and its split are binding: the id is never given to another question. When two released items merge, the older
id survives, except that a published test id outranks a published dev id.
"""

from collections.abc import Collection

import polars as pl
from rapidfuzz import fuzz

from pipeline.identity.following import rename_clashes
from pipeline.identity.likeness import fold
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.tables.groups import add_columns, is_among
from pipeline.tables.receipts import scan_table
from pipeline.tables.state import choose_texts, read_state, write_state
from schemas.tables import lay_out

# One row for each copy that has been part of a released item.
RELEASED = lay_out(
    {
        "released_id": pl.String,
        "split": pl.String,
        "rank": pl.Int64,  # the order in which ids were first released
        "id": pl.String,
        "lasting_id": pl.String,
        "digest": pl.String,
        "chosen": pl.Boolean,  # the item was last released in this copy's wording
        "question": pl.String,
        "options": pl.List(pl.String),
        "answer": pl.Int32,
    }
)
PUBLISHED = pl.Schema({"released_id": pl.String})
# What `settle_ids` adds for an item that has been released before. `is_binding` says that it has been published.
SETTLED = lay_out({"split": pl.String, "rank": pl.Int64, "is_binding": pl.Boolean})
# An unpublished split does not count: it is drawn again by each build, and the id would change with it.
SENIORITY = (~pl.col("is_binding"), pl.col("is_binding") & (pl.col("split") == "dev"), pl.col("rank"))
# A row that keeps less than this of its stem or of its options has become another question.
LEAST_LIKENESS = 60


def bind_release(project: Project) -> None:
    """Make the ids and splits of the last build's release binding. Call this before a version goes out."""
    ids = scan_table(project, "release", "released").select(released_id="id").collect()
    published = pl.concat([read_state(project, "published", PUBLISHED), ids])
    write_state(project, "published", published.unique(maintain_order=True))


def read_released(project: Project, register: Register, *, texts: bool = False) -> pl.DataFrame:
    """Return RELEASED with `is_binding`, and with today's copy that has its text (`home`) or a rewording (`heir`).

    It has the stems and options only with `texts`.
    """
    published = read_state(project, "published", PUBLISHED)["released_id"]
    heirs = register.table.select("lasting_id", heir=register.follow(pl.col("reworded_as"))).drop_nulls()
    released = read_state(project, "released", RELEASED, choose_texts(texts))
    return add_columns(released, heirs, "lasting_id").with_columns(
        is_binding=is_among("released_id", published), home=register.follow(pl.col("lasting_id"))
    )


def rank_released_copies(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Add the `seniority` of each copy whose wording has been released; the lowest keeps its wording in a merge."""
    released = read_released(project, Register.read(project)).filter("chosen").sort(*SENIORITY).with_row_index("place")
    # The copy itself comes before a twin of it, and both before a rewording.
    ranked, count = copies.select("lasting_id", "digest", home="lasting_id", heir="lasting_id"), released.height
    for tier, key in enumerate(("lasting_id", "home", "digest", "heir")):
        place = pl.col("place").min().cast(pl.Int64) * 3 + (3 * count if key == "heir" else tier)
        ranked = ranked.join(
            released.group_by(key).agg(place.alias(f"tier_{tier}")), key, "left", maintain_order="left"
        )
    return copies.with_columns(ranked.select(seniority=pl.min_horizontal("^tier_.*$")))


def settle_ids(copies: pl.DataFrame, project: Project, corrected: Collection[str] = ()) -> pl.DataFrame:
    """Turn `item_id` into the id of the release, and add the SETTLED columns.

    An unpublished id is free again once its question has gone, unless it is among the `corrected` ids.
    """
    released = read_released(project, Register.read(project), texts=True)
    is_kept = pl.col("is_binding") | pl.col("home").is_not_null() | pl.col("released_id").is_in(list(corrected))
    taken = released.filter(is_kept)["released_id"]
    # A copy that once had another id got this one by a merge. If the item splits again, it does not keep this id.
    released = released.with_columns(adopted=pl.struct(pl.coalesce("lasting_id", "id"), "digest").is_duplicated())

    current = copies.select("item_id", "id", "lasting_id", "digest", "question", "options", "answer")
    found = pl.Schema({"item_id": pl.String(), "released_id": pl.String(), **SETTLED}).to_frame()
    for match in (_match_copies, _match_raw_texts, _match_wordings, _match_reworded_rows):
        granted = _grant(match(current, released))
        found = pl.concat([found, granted.select(found.columns)])
        current = current.filter(~is_among("item_id", granted["item_id"]))
        released = released.filter(~is_among("released_id", granted["released_id"]))

    # A correction may have been written for a row that was still held, under the id that the row had then.
    waiting = {*corrected}.difference(taken, copies["id"]) if corrected else set()
    promised = dict(current.filter(pl.col("lasting_id").is_in(list(waiting))).select("item_id", "lasting_id").rows())
    names = rename_clashes(current["item_id"], pl.concat([taken, found["released_id"]])) | promised
    return (
        add_columns(copies, found, "item_id")
        .with_columns(
            pl.col("is_binding").fill_null(False), item_id=pl.coalesce("released_id", pl.col("item_id").replace(names))
        )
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
    # An unpublished id may have gone to a new question, and an unpublished item may have changed its split.
    reused = copies["item_id"].filter(copies["rank"].is_null())
    released = (
        released.filter(~is_among("released_id", reused))
        .join(
            now.select("released_id", "lasting_id"), on=["released_id", "lasting_id"], how="anti", maintain_order="left"
        )
        .update(now.select("released_id", "split", "chosen").filter("chosen").drop("chosen"), on="released_id")
        .with_columns(pl.col("chosen") & ~is_among("released_id", now["released_id"]))
    )
    table = pl.concat([released, now.select(RELEASED.names())])
    write_state(project, "released", table.sort("rank", "id", "lasting_id", "digest"))


def _match_copies(current: pl.DataFrame, released: pl.DataFrame) -> pl.DataFrame:
    return current.select("item_id", home="lasting_id").join(released.drop("question", "options"), on="home")


def _match_raw_texts(current: pl.DataFrame, released: pl.DataFrame) -> pl.DataFrame:
    return current.select("item_id", "digest").join(released, on="digest")


def _match_wordings(current: pl.DataFrame, released: pl.DataFrame) -> pl.DataFrame:
    """The same cleaned stem and options, in any order."""
    near = current.filter(is_among("question", released["question"]))
    now, then = (copies.with_columns(pl.col("options").list.sort()) for copies in (near, released))
    return now.join(then, on=["question", "options"])


def _match_reworded_rows(current: pl.DataFrame, released: pl.DataFrame) -> pl.DataFrame:
    in_place = current.join(released, on="id", suffix="_then")
    moved = current.join(released, left_on="lasting_id", right_on="heir", suffix="_then")
    claims = pl.concat([in_place, moved], how="diagonal")
    texts = claims.select("question", "question_then", "options", "options_then", "answer", "answer_then")
    return claims.filter(pl.Series([_is_reworded(*row) for row in texts.iter_rows()], dtype=pl.Boolean))


def _is_reworded(
    stem: str, old_stem: str, options: list[str], old_options: list[str], answer: int | None, old_answer: int | None
) -> bool:
    """Whether a row is still the question that was released, with small changes.

    Similar text is not enough, because different questions of one source often have similar stems or options.
    """
    stem, old_stem, options, old_options = fold(stem), fold(old_stem), [*map(fold, options)], [*map(fold, old_options)]
    if stem == old_stem and len(set(options) - set(old_options)) <= 1:
        return True
    if answer is None or old_answer is None or options[answer] != old_options[old_answer]:
        return False
    listed = (" ".join(sorted(texts)) for texts in (options, old_options))
    return min(fuzz.ratio(stem, old_stem), fuzz.ratio(*listed)) >= LEAST_LIKENESS


def _grant(claims: pl.DataFrame) -> pl.DataFrame:
    """Give each released id to at most one item, and each item at most one id.

    If an item has split in two, the part with the released wording keeps the id.
    """
    owners = claims.sort("adopted", ~pl.col("chosen"), "item_id").filter(pl.col("released_id").is_first_distinct())
    return owners.sort(*SENIORITY).filter(pl.col("item_id").is_first_distinct())
