"""The coordinator's list of decisions, and Undo."""

from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl
from fastapi import APIRouter, Response

from pipeline.annotation.app.desk import DecisionReply, Desk, Position, Searched, open_desk, turn_to
from pipeline.annotation.app.site import Coordinator, Field
from pipeline.annotation.decisions import undo
from pipeline.annotation.last_build import BuiltCopy
from pipeline.annotation.search import Search
from pipeline.annotation.store.connection import open_store
from pipeline.annotation.store.decisions import StoredDecision, read_decisions, read_history
from pipeline.tables.groups import is_among

router = APIRouter()


@dataclass(frozen=True)
class DecisionRow:
    """One decision in the list."""

    first_part: StoredDecision
    in_force: bool
    lapsed: bool
    when: str
    # Each copy that it names, with its row if the last build has one.
    copies: dict[str, BuiltCopy | None]


@router.get("/decisions")
def show_decisions(visit: Coordinator, search: Searched, at: Position = 0) -> Response:
    """A page of the decisions that are not undone, the latest first."""
    desk = open_desk(visit)
    with open_store(visit.project) as store:
        history = read_history(store, undone=False)
        found = history.filter(is_among("decision", _search_decisions(desk, history, search)))
        found = found.filter(pl.col("digest").is_not_null() | pl.col("other").is_not_null())
        firsts = found.sort("id").unique("decision", keep="first").sort("made_at", "id", descending=True)
        paging = turn_to(at, firsts)
        page = paging.cut(firsts)
        parts = read_decisions(store, page["decision"])
    copies = desk.look_up(pl.concat([page["copy"], page["other"]]))
    current = set(desk.build.keep_current(page.select("decision", "digest", id="copy"))["decision"])
    rows = []
    for name, copy, other, made_at in page.select("decision", "copy", "other", "made_at").iter_rows():
        own = [part for part in parts if part.record.decision == name and not part.undone]
        named = {end: copies.get(end) for end in (copy, other) if end}
        lapsed = None in named.values() if other else name not in current
        when = f"{datetime.fromtimestamp(made_at, UTC):%Y-%m-%d %H:%M} UTC"
        rows.append(DecisionRow(own[0], any(part.in_force for part in own), lapsed, when, named))
    return desk.render("decisions.html", search, rows=rows, paging=paging)


def _search_decisions(desk: Desk, history: pl.DataFrame, search: Search) -> pl.Series:
    if search == Search():
        return history["decision"]
    named = pl.concat([history["copy"], history["other"].drop_nulls()])
    found = named.filter(desk.find(search, desk.build.find_cases(named)))
    # A copy that the build no longer has is still found by its id.
    ids = found.append(pl.Series([search.q])) if search == Search(search.q) else found
    return history.filter(is_among("copy", ids) | is_among("other", ids))["decision"]


@router.post("/undo")
def take_undo(visit: Coordinator, decision: Field) -> DecisionReply:
    """Undo all of the named decisions, or none of them."""
    build = open_desk(visit).build
    with visit.site.write() as store:
        said = [undo(store, name, build) for name in decision.split() or [""]]
    return DecisionReply(said[0] if len(said) == 1 else f"{len(said)} decisions are undone.")
