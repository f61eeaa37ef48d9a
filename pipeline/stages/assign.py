"""Give each item that needs votes to two annotators, in batches of one subdomain.

Assignments are only ever added. Each stores what is shown, and never a key.
"""

import json
import sqlite3
from itertools import count

import polars as pl

from normalization.labels import Labeller
from pipeline.annotation.imports import sync_assignments
from pipeline.annotation.pairing import pair_batches
from pipeline.annotation.store import open_store, read_frame
from pipeline.groups import HAS_TRUSTED_KEY, any_copy, is_among
from pipeline.project import Project
from pipeline.result import Result
from pipeline.shuffle import shuffle_options
from schemas.errors import UserError, suggest

SHOWN = ("digest", "question", "options", "positions", "subdomain", "language", "url", "document", "page")
RECORD_SHOWN = f"UPDATE assignments SET {', '.join(f'{name} = :{name}' for name in SHOWN)} WHERE copy = :id"


def assign(items: pl.DataFrame, project: Project) -> Result:
    sync_assignments(project)
    specialists = _resolve_specialists(project)
    with open_store(project, write=True) as store:
        assigned = read_frame(store, "assignments", copy=pl.String, digest=pl.String)
        imported = items.filter(is_among("id", assigned.filter(pl.col("digest").is_null())["copy"]))
        _record_shown(store, imported.with_columns(positions=None))

        waiting = items.filter(~any_copy(HAS_TRUSTED_KEY | is_among("id", assigned["copy"])))
        # A copy whose key awaits verification is the one to show.
        chosen = waiting.filter(pl.col("id") == pl.col("id").get(pl.col("answer").is_null().arg_min()).over("item_id"))
        if chosen.height and not project.settings.annotation.annotators:
            note = f"{chosen.height:,} items need votes: list annotators under [annotation] in project.toml."
            return Result(items, notes=(note,))
        if chosen.height:
            _add_batches(store, chosen, project, specialists)
            _record_shown(store, _hide_keys(chosen, project))
    return Result(items)


def _resolve_specialists(project: Project) -> dict[str, set[str]]:
    labeller = Labeller(project.profile.labels, project.settings.labels)
    specialists: dict[str, set[str]] = {}
    for subject, names in project.settings.annotation.specialists.items():
        if not (subdomain := labeller.find_subdomain(subject)):
            raise UserError(
                f'[annotation.specialists]: "{subject}" is no subdomain; {suggest(subject, labeller.domains)}'
            )
        specialists.setdefault(subdomain, set()).update(names)
    return specialists


def _add_batches(
    store: sqlite3.Connection, copies: pl.DataFrame, project: Project, specialists: dict[str, set[str]]
) -> None:
    settings = project.settings.annotation
    part = (pl.int_range(pl.len()).over("subdomain") // settings.batch_size).alias("part")
    batches = copies.with_columns(part).group_by("subdomain", "part").agg("id").sort("subdomain", "part")
    earlier = store.execute("SELECT first, second, count(*) FROM assignments GROUP BY first, second")
    pairs = pair_batches(batches.select("subdomain", pl.col("id").list.len()).rows(), settings, specialists, earlier)
    taken = {batch for (batch,) in store.execute("SELECT DISTINCT batch FROM assignments")}
    names = (name for number in count(len(taken) + 1) if (name := f"batch_{number:03}") not in taken)
    store.executemany(
        "INSERT INTO assignments (copy, batch, first, second) VALUES (?, ?, ?, ?)",
        ((copy, name, *pair) for ids, pair, name in zip(batches["id"], pairs, names, strict=False) for copy in ids),
    )


def _hide_keys(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """A keyed copy is shown shuffled, as many banks list the right option first, and without its page or link."""
    keyed = copies.filter(pl.col("answer").is_not_null())
    shuffled = shuffle_options(
        keyed.with_columns(item_id="shown " + pl.col("id")), project.profile, project.settings.seed
    )
    orders = zip(keyed["options"].to_list(), shuffled["options"].to_list(), strict=True)
    positions = [json.dumps([given.index(option) for option in shown]) for given, shown in orders]
    blind = shuffled.drop("url", "document", "page").with_columns(positions=pl.Series(positions, dtype=pl.String))
    return pl.concat([copies.filter(pl.col("answer").is_null()), blind], how="diagonal")


def _record_shown(store: sqlite3.Connection, copies: pl.DataFrame) -> None:
    options = pl.struct("options").struct.json_encode().str.strip_prefix('{"options":').str.strip_suffix("}")
    store.executemany(RECORD_SHOWN, copies.with_columns(options).select("id", *SHOWN).iter_rows(named=True))
