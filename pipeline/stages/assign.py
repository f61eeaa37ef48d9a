"""Give each item that needs votes to two annotators, in batches of one subdomain.

An assignment is never taken back. Each stores what is shown, and never a key.
"""

from itertools import count

import polars as pl

from pipeline.annotation.ballots import read_ballots
from pipeline.annotation.checks import add_checks
from pipeline.annotation.imports import sync_assignments, sync_votes
from pipeline.annotation.pairing import Roster
from pipeline.annotation.row_names import list_left_out
from pipeline.annotation.second_votes import PLAN, plan_second_votes, spares_votes
from pipeline.annotation.showing import find_key_showing, hide_revealing_origins, lay_out_shown, refresh_shown
from pipeline.annotation.store.assignments import (
    add_assignments,
    hide_unfinished,
    list_batch_names,
    open_all_second_seats,
    read_assigned,
    record_shown,
    set_second_waits,
)
from pipeline.annotation.store.connection import Store, open_store
from pipeline.annotation.store.fingerprints import fingerprint_assignments, fingerprint_votes
from pipeline.identity.fellows import remember_items
from pipeline.identity.register import Register
from pipeline.opinions.stored import fingerprint_opinions
from pipeline.project import Project
from pipeline.stages import subsample
from pipeline.stages.stage import Stage
from pipeline.tables.batches import ROWS_IN_A_BATCH
from pipeline.tables.groups import HAS_TRUSTED_KEY, any_copy, is_among
from pipeline.tables.result import ROW_ID, Result


def assign(items: pl.DataFrame, verdicts: pl.DataFrame, project: Project) -> Result:
    """Hand out the new work. The items go on unchanged.

    The table `key_shows` lists the copies that cannot be shown, and `second_votes` says where one vote is enough.
    """
    sync_assignments(project)
    if spares_votes(project):
        sync_votes(project, in_build=True)
    register, key_shows = Register.read(project), find_key_showing(items, project)
    blind = hide_revealing_origins(items)
    is_hidden = is_among("lasting_id", key_shows)
    with open_store(project, write=True) as store:
        hide_unfinished(store, key_shows)
        refresh_shown(store, blind, register)
        assigned = read_assigned(store)
        unshown = assigned.filter(pl.col("digest").is_null())["copy"]
        _show(store, blind.filter(~is_hidden, is_among("lasting_id", unshown)), project, from_file=True)
        notes = _report_strays(unshown, register, verdicts, project)

        is_assigned = is_among("lasting_id", register.find_homes(assigned["copy"]))
        waiting = blind.filter(~any_copy(HAS_TRUSTED_KEY | (is_assigned & ~is_hidden)), ~is_hidden)
        notes += _hand_out(store, waiting, project)
        if short := add_checks(store, items, key_shows, register, project):
            notes.append(f"{short:,} batches lack check items: too few items of their subdomain have a source's key.")
        second_votes = _open_second_seats(store, items, register, project)
    members = items.select("lasting_id", "item_id")
    remember_items(members.sort(~is_assigned, maintain_order=True), project, "items")
    return Result(items, tables={"key_shows": key_shows.to_frame(), "second_votes": second_votes}, notes=tuple(notes))


def _open_second_seats(store: Store, items: pl.DataFrame, register: Register, project: Project) -> pl.DataFrame:
    """Decide which assignments the second annotators see, and return that PLAN. By default they see all."""
    if not spares_votes(project):
        open_all_second_seats(store)
        return PLAN.to_frame()
    ballots = read_ballots(store)
    plan = plan_second_votes(ballots, items, register, project)
    set_second_waits(store, plan.filter(plan["second_waits"] != ballots["second_waits"]))
    return plan


def _hand_out(store: Store, waiting: pl.DataFrame, project: Project) -> list[str]:
    """Assign one copy of each waiting item, and return notes for the summary."""
    roster = Roster(project, store)
    # A copy whose key awaits verification is the one to show.
    chosen = waiting.filter(pl.col("id") == pl.col("id").get(pl.col("answer").is_null().arg_min()).over("item_id"))
    if chosen.is_empty():
        return []
    if not roster.settings.annotators:
        return [f"{chosen.height:,} items need votes: list annotators under [annotation] in project.toml."]

    part = (pl.int_range(pl.len()).over("subdomain") // roster.settings.batch_size).alias("part")
    batches = chosen.with_columns(part).group_by("subdomain", "part").agg("lasting_id").sort("subdomain", "part")
    pairs = roster.pair_batches(batches.select("subdomain", pl.col("lasting_id").list.len()).rows())
    taken = list_batch_names(store)
    names = (name for number in count(len(taken) + 1) if (name := f"batch_{number:03}") not in taken)
    named = zip(batches["lasting_id"], pairs, names, strict=False)
    add_assignments(store, ((copy, name, *pair) for copies, pair, name in named for copy in copies))
    _show(store, chosen, project, from_file=False)
    idle = roster.list_idle()
    return [f"never_paired leaves no partner for {', '.join(idle)}, who got no work."] if idle else []


def _show(store: Store, copies: pl.DataFrame, project: Project, *, from_file: bool) -> None:
    """Store what the app shows for these copies, which are assigned already."""
    for batch in copies.iter_slices(ROWS_IN_A_BATCH):
        record_shown(store, lay_out_shown(batch, project, from_file=from_file))


def _report_strays(unshown: pl.Series, register: Register, verdicts: pl.DataFrame, project: Project) -> list[str]:
    """Warn about assignments that name no row of any source. Their ids are mistyped, so their votes would not count."""
    known = pl.concat([register.table["lasting_id"], verdicts.select(ROW_ID)["id"], list_left_out(project)])
    absent = unshown.str.strip_suffix("~unread").to_frame().filter(~is_among("copy", known))
    if absent.is_empty():
        return []
    return [f"{absent.height:,} assignments name no row of any source, such as {absent['copy'][0]}; check their ids."]


def _fingerprint(project: Project) -> object:
    first = [source.answer for source in project.settings.sources]
    votes = spares_votes(project) and (fingerprint_votes(project), fingerprint_opinions(project))
    return subsample.STAGE.reads(project), project.settings.annotation.model_dump(exclude={"votes"}), first, votes


STAGE = Stage("assign", assign, reads=_fingerprint, writes=fingerprint_assignments)
