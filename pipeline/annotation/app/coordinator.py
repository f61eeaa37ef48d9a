"""The coordinator's pages, and the decisions that they send."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Body, Query, Response

from pipeline.annotation import decisions
from pipeline.annotation.app.origin import send_scan
from pipeline.annotation.app.site import Coordinator, Visit
from pipeline.annotation.cases import find_row, read_case, read_copy
from pipeline.annotation.checks import score_checks
from pipeline.annotation.disputes import list_open_cases, list_open_pairs
from pipeline.annotation.last_build import LastBuild
from pipeline.annotation.reassign import reassign
from pipeline.annotation.store.connection import Row, open_store, read_rows
from pipeline.tables.groups import is_among
from schemas.errors import UserError
from schemas.ledger import DISPUTES, Reason
from schemas.vote import MAX_TEXT, PairDecision, Ruling

router = APIRouter()

PAGE_SIZE = 50
Position = Annotated[int, Query(ge=0, lt=2**31)]
Field = Annotated[str, Body(embed=True, max_length=MAX_TEXT)]


def show_overview(visit: Visit) -> Response:
    standing = visit.site.board.look(visit.project)
    with open_store(visit.project) as store:
        checks, build = score_checks(store), standing.last_build
        cases = list_open_cases(store, standing.disputes, build).height if build else None
        pairs = list_open_pairs(store, build).height if build else None
    idle = {"assigned": 0, "done": 0, "flagged": 0}
    people = dict.fromkeys(visit.project.settings.annotation.annotators, idle) | standing.progress
    return visit.site.render(
        "overview.html", people=people, checks=checks, cases=cases, pairs=pairs, agreement=standing.agreement
    )


@router.post("/reassign")
def take_reassignment(visit: Coordinator, name: Field, heir: Field = "") -> Row:
    return {"said": reassign(visit.project, name, heir or None).describe()}


@router.get("/agreement")
def show_agreement(visit: Coordinator) -> Response:
    standing = visit.site.board.look(visit.project)
    return visit.site.render("agreement.html", overall=standing.agreement, groups=standing.breakdown)


@router.get("/queue")
def show_queue(visit: Coordinator, reason: str = "", at: Position = 0) -> Response:
    cases, build = _list_cases(visit)
    counts = dict(cases["reason"].value_counts().rows())
    chosen = _narrow(cases, reason)
    page = chosen.slice(at, PAGE_SIZE)
    texts = build.copies.filter(is_among("id", page["id"])).select("id", "question", "subdomain", "language")
    return visit.site.render(
        "queue.html",
        rows=page.join(texts, on="id", maintain_order="left").to_dicts(),
        counts={name: counts[name] for name in DISPUTES if name in counts},
        reason=reason,
        paging={"at": at, "size": PAGE_SIZE, "total": chosen.height},
    )


@router.get("/case")
def show_case(visit: Coordinator, copy: str = "", reason: str = "", at: Position = 0) -> Response:
    """The case of `copy`, or else the one at a position in the queue, which the next takes once it is decided."""
    cases, build = _list_cases(visit)
    chosen = _narrow(cases, reason)
    if not copy and chosen.is_empty():
        return show_queue(visit)
    copy = copy or chosen["id"][at % chosen.height]
    with open_store(visit.project) as store:
        case = read_case(store, build, copy)
        ids = [one.row["id"] for one in case]
        rulings = read_rows(store, f"SELECT * FROM rulings WHERE copy IN ({', '.join('?' * len(ids))})", ids)
    here = pl.col("case") == case[0].row["case"]
    why = next((Reason(name) for name in cases.filter(here)["reason"]), None)
    return visit.site.render(
        "case.html",
        case=case,
        why=why,
        rulings=[_describe_decision(ruling | {"other": None}, build) for ruling in rulings],
        may_part=why == Reason.ANSWER_CONFLICT and decisions.list_rivals(case, visit.project.profile),
        reason=reason,
        at=chosen["case"].index_of(case[0].row["case"]),
        total=chosen.height,
    )


def _list_cases(visit: Visit) -> tuple[pl.DataFrame, LastBuild]:
    standing = visit.site.board.look(visit.project)
    with open_store(visit.project) as store:
        return list_open_cases(store, standing.disputes, standing.build), standing.build


def _narrow(cases: pl.DataFrame, reason: str) -> pl.DataFrame:
    return cases.filter(pl.col("reason") == reason) if reason else cases


def _find_build(visit: Visit) -> LastBuild:
    return visit.site.board.look(visit.project).build


@router.post("/rule")
def take_ruling(visit: Coordinator, ruling: Ruling) -> Row:
    subdomain = ruling.edits and ruling.edits.subdomain
    if subdomain and subdomain not in visit.site.labeller.domains:
        raise UserError(f'There is no subdomain "{subdomain}".')
    build = _find_build(visit)
    with visit.site.write() as store:
        decision = decisions.settle_case(store, read_case(store, build, ruling.copy_id), ruling)
    said = f"The key of {ruling.copy_id} is {ruling.choice}." if ruling.choice else f"Rejected {ruling.copy_id}."
    return {"said": said, "decision": decision}


@router.post("/part")
def take_parting(visit: Coordinator, copy_id: Field) -> Row:
    build = _find_build(visit)
    with visit.site.write() as store:
        if not (rivals := decisions.list_rivals(read_case(store, build, copy_id), visit.project.profile)):
            raise UserError("This item has no copies whose answers differ.")
        decision = decisions.decide_pairs(store, rivals, same=False)
    return {"said": f"The copies of {copy_id} are different questions.", "decision": decision}


@router.get("/duplicates")
def show_duplicates(visit: Coordinator, at: Position = 0) -> Response:
    build = _find_build(visit)
    with open_store(visit.project) as store:
        pairs = list_open_pairs(store, build)
        at %= pairs.height or 1
        pair = [read_copy(store, build, copy) for ids in pairs.slice(at, 1).select("a", "b").rows() for copy in ids]
    return visit.site.render("duplicates.html", pair=pair, at=at, total=pairs.height)


@router.post("/pair")
def take_pair(visit: Coordinator, pair: PairDecision) -> Row:
    build = _find_build(visit)
    a, b = (find_row(build, copy)["id"] for copy in (pair.a, pair.b))
    with visit.site.write() as store:
        decision = decisions.decide_pairs(store, [(a, b)], pair.same)
    return {"said": f"{a} and {b} are {'one question' if pair.same else 'different questions'}.", "decision": decision}


@router.get("/decisions")
def show_decisions(visit: Coordinator, at: Position = 0) -> Response:
    build = _find_build(visit)
    with open_store(visit.project) as store:
        rows, total = decisions.list_decisions(store, at, PAGE_SIZE), decisions.count_decisions(store)
    named = [row[end] for row in rows for end in ("copy", "other")]
    excerpt = replace(build, copies=build.copies.filter(pl.col("id").is_in(named)))
    paging = {"at": at, "size": PAGE_SIZE, "total": total}
    return visit.site.render("decisions.html", rows=[_describe_decision(row, excerpt) for row in rows], paging=paging)


def _describe_decision(row: Row, build: LastBuild) -> Row:
    copies = build.copies.filter(pl.col("id").is_in([row["copy"], row["other"] or ""])).to_dicts()
    lapsed = not copies or (not row["other"] and copies[0]["digest"] != row["digest"])
    return row | {
        "copies": copies,
        "lapsed": lapsed,
        "edited": bool(row["edits"]),
        "when": f"{datetime.fromtimestamp(row['made_at'] or 0, UTC):%Y-%m-%d %H:%M} UTC",
    }


@router.post("/undo")
def take_undo(visit: Coordinator, decision: Field) -> Row:
    with visit.site.write() as store:
        decisions.undo(store, decision)
    return {"said": "The decision is undone."}


@router.get("/page")
def send_any_scan(visit: Coordinator, copy: str) -> Response:
    return send_scan(copy, find_row(_find_build(visit), copy), visit.project)
