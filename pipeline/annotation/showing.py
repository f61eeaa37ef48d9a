"""Decide what annotators are shown for each copy, so that nothing on their screen gives a key away."""

import json

import polars as pl

from pipeline.annotation.store.assignments import ORIGIN, SHOWN, TEXT, read_assigned, read_unfinished, revise_shown
from pipeline.annotation.store.connection import Store
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.shuffle import keeps_order, shuffle_options

IS_KEYED = pl.col("answer").is_not_null()
# A source also puts the key first if its own keys say so, as when its answer column is "A" all the way down.
LEAST_FIRST_KEYS, LEAST_FIRST_SHARE = 10, 0.9
OPTIONS_AS_JSON = pl.struct("options").struct.json_encode().str.strip_prefix('{"options":').str.strip_suffix("}")


def find_key_showing(items: pl.DataFrame, project: Project) -> pl.Series:
    """Return the lasting ids of the copies whose source puts the key first, and whose order must be kept."""
    sources = [source.name for source in project.settings.sources if source.answer == "first"]
    is_first = pl.col("answer") == 0
    is_habit = (is_first.sum() >= LEAST_FIRST_KEYS) & (is_first.mean() >= LEAST_FIRST_SHARE)
    first = items.filter(pl.col("source").is_in(sources) | is_habit.over("source"), is_first)
    return first["lasting_id"].filter(keeps_order(first, project.profile))


def hide_revealing_origins(items: pl.DataFrame) -> pl.DataFrame:
    """Remove the link and the page of each copy whose page bears any key, its own or another question's."""
    page = pl.struct("source", "document", "page")
    keyed = items.filter(IS_KEYED | (pl.col("marked").list.len() > 0))
    reveals = (
        IS_KEYED
        | pl.col("page_shows_key")
        | is_among("url", keyed["url"].drop_nulls())
        | page.is_in(keyed.drop_nulls("page").select(page).to_series().implode())
    ).fill_null(False)
    return items.with_columns(pl.when(~reveals).then(name).alias(name) for name in ORIGIN)


def lay_out_shown(copies: pl.DataFrame, project: Project, *, from_file: bool) -> pl.DataFrame:
    """Return the SHOWN columns. A keyed copy is shuffled, because many banks list the key first.

    The letters of a votes file follow the source's order. So a copy that is assigned `from_file` is stored in that
    order, and only the app shuffles it, by its `disguise`.
    """
    keyed = copies.filter(IS_KEYED)
    named = keyed.with_columns(item_id="shown " + pl.col("lasting_id"))
    shuffled = shuffle_options(named, project.profile, project.settings.seed)["options"]
    both = zip(keyed["options"].to_list(), shuffled.to_list(), strict=True)
    orders = pl.Series([json.dumps([*map(given.index, shown)]) for given, shown in both], dtype=pl.String)
    keyed = keyed.with_columns(disguise=orders) if from_file else keyed.with_columns(options=shuffled, positions=orders)
    shown = pl.concat([copies.filter(~IS_KEYED), keyed], how="diagonal").with_columns(
        OPTIONS_AS_JSON, copy="lasting_id"
    )
    return pl.concat([SHOWN.to_frame(), shown], how="diagonal").select(SHOWN.names())


def refresh_shown(store: Store, items: pl.DataFrame, register: Register) -> None:
    """Bring earlier assignments up to date, since a page may have gained a key, or a key line may have been stripped.

    `items` have been through `hide_revealing_origins`.
    """
    copies = items.select(*TEXT, *ORIGIN, copy="lasting_id")
    stored = read_assigned(store).drop_nulls("digest").select("copy", *ORIGIN)
    homes = stored.select("copy", home=register.follow(pl.col("copy")))
    wanted = homes.join(copies, left_on="home", right_on="copy", how="left").select(stored.columns)
    revise_shown(store, wanted.join(stored, on=stored.columns, how="anti", nulls_equal=True))

    unfinished = read_unfinished(store)
    order = pl.col("positions").str.json_decode(pl.List(pl.Int32))
    texts = unfinished.select("copy", order).join(copies, on="copy")
    ordered = pl.coalesce(pl.col("options").list.gather("positions", null_on_oob=True), "options")
    texts = texts.with_columns(options=ordered).select("copy", "question", OPTIONS_AS_JSON)
    revise_shown(store, texts.join(unfinished, on=texts.columns, how="anti"))
