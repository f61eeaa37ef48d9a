"""Give each item that needs votes to two annotators, in batches of one subdomain.

Assignments are only ever added. Each stores what is shown, and never a key.
"""

import json
import sqlite3
from itertools import count

import polars as pl

from pipeline.annotation.checks import add_checks
from pipeline.annotation.imports import sync_assignments
from pipeline.annotation.pairing import Roster
from pipeline.annotation.store.connection import open_store, read_frame
from pipeline.annotation.store.fingerprints import fingerprint_assignments
from pipeline.annotation.store.layout import NEW_TICKET
from pipeline.project import Project
from pipeline.stages import subsample
from pipeline.stages.stage import Stage
from pipeline.tables.groups import HAS_TRUSTED_KEY, any_copy, is_among
from pipeline.tables.result import ROW_ID, Result
from pipeline.tables.shuffle import shuffle_options

SHOWN = ("digest", "question", "options", "positions", "disguise", "subdomain", "language", "url", "document", "page")
RECORD_SHOWN = (
    f"UPDATE assignments SET {', '.join(f'{name} = ?' for name in SHOWN)}, ticket = {NEW_TICKET} WHERE copy = ?"
)
IS_KEYED = pl.col("answer").is_not_null()


def assign(items: pl.DataFrame, verdicts: pl.DataFrame, project: Project) -> Result:
    sync_assignments(project)
    settings, notes = project.settings.annotation, []
    with open_store(project, write=True) as store:
        roster = Roster(project, store)
        assigned = read_frame(store, "assignments", copy=pl.String, digest=pl.String)
        unmet = assigned.filter(pl.col("digest").is_null())
        imported = items.filter(is_among("id", unmet["copy"]))
        notes += _report_strays(unmet.filter(~is_among("copy", imported["id"])), verdicts)
        _record_shown(store, _blind(imported, project).with_columns(positions=None, disguise="order"))

        waiting = items.filter(~any_copy(HAS_TRUSTED_KEY | is_among("id", assigned["copy"])))
        # A copy whose key awaits verification is the one to show.
        chosen = waiting.filter(pl.col("id") == pl.col("id").get(pl.col("answer").is_null().arg_min()).over("item_id"))
        if chosen.height and not settings.annotators:
            notes.append(f"{chosen.height:,} items need votes: list annotators under [annotation] in project.toml.")
        elif chosen.height:
            _add_batches(store, chosen, roster)
            blind = _blind(chosen, project)
            _record_shown(store, blind.with_columns(options="shuffled", positions="order", disguise=None))
            if idle := roster.list_idle():
                notes.append(f"never_paired leaves no partner for {', '.join(idle)}, who got no work.")
        if short := add_checks(store, items, project):
            notes.append(f"{short:,} batches lack check items: too few items of their subdomain have a source's key.")
    return Result(items, notes=tuple(notes))


def _report_strays(absent: pl.DataFrame, verdicts: pl.DataFrame) -> list[str]:
    """An assignment that names no row of any source has a mistyped id, and its votes would vanish unseen."""
    absent = absent.filter(~is_among("copy", verdicts.select(ROW_ID)["id"]))
    if absent.is_empty():
        return []
    return [f"{absent.height:,} assignments name no row of any source, such as {absent['copy'][0]}; check their ids."]


def _add_batches(store: sqlite3.Connection, copies: pl.DataFrame, roster: Roster) -> None:
    part = (pl.int_range(pl.len()).over("subdomain") // roster.settings.batch_size).alias("part")
    batches = copies.with_columns(part).group_by("subdomain", "part").agg("id").sort("subdomain", "part")
    pairs = roster.pair_batches(batches.select("subdomain", pl.col("id").list.len()).rows())
    taken = {batch for (batch,) in store.execute("SELECT DISTINCT batch FROM assignments")}
    names = (name for number in count(len(taken) + 1) if (name := f"batch_{number:03}") not in taken)
    store.executemany(
        "INSERT INTO assignments (copy, batch, first, second) VALUES (?, ?, ?, ?)",
        ((copy, name, *pair) for ids, pair, name in zip(batches["id"], pairs, names, strict=False) for copy in ids),
    )


def _blind(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """A keyed copy loses its page and link, and is `shuffled` into an `order`: many banks list the key first."""
    keyed = copies.filter(IS_KEYED)
    named = keyed.with_columns(item_id="shown " + pl.col("id"))
    shuffled = shuffle_options(named, project.profile, project.settings.seed)["options"]
    both = zip(keyed["options"].to_list(), shuffled.to_list(), strict=True)
    orders = pl.Series(
        [json.dumps([given.index(option) for option in shown]) for given, shown in both], dtype=pl.String
    )
    blind = keyed.drop("url", "document", "page").with_columns(shuffled=shuffled, order=orders)
    return pl.concat([copies.filter(~IS_KEYED).with_columns(shuffled="options"), blind], how="diagonal")


def _record_shown(store: sqlite3.Connection, copies: pl.DataFrame) -> None:
    options = pl.struct("options").struct.json_encode().str.strip_prefix('{"options":').str.strip_suffix("}")
    store.executemany(RECORD_SHOWN, copies.with_columns(options).select(*SHOWN, "id").iter_rows())


def _fingerprint(project: Project) -> object:
    return subsample.STAGE.reads(project), project.settings.annotation.model_dump(exclude={"votes"})


STAGE = Stage("assign", assign, reads=_fingerprint, writes=fingerprint_assignments)
