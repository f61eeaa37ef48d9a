"""The coordinator's queue, the page of one case, and the decisions that it sends."""

import polars as pl
from fastapi import APIRouter, Response

from pipeline.annotation import decisions
from pipeline.annotation.app.desk import Confirmed, DecisionReply, Desk, Position, Searched, open_desk, turn_to
from pipeline.annotation.app.origin import send_scan
from pipeline.annotation.app.site import Coordinator, Field
from pipeline.annotation.cases import CaseCopy, list_rivals, put_rivals_first, read_case
from pipeline.annotation.queues import REASONS
from pipeline.annotation.search import Search
from pipeline.annotation.store.connection import open_store
from pipeline.annotation.store.decisions import read_in_force
from pipeline.annotation.typed_edits import check_edits
from pipeline.tables.groups import is_among
from schemas.errors import UserError
from schemas.ledger import Reason
from schemas.vote import Edits, Ruling, Text

router = APIRouter()


class SentRuling(Ruling):
    """A ruling as a page sends it. `seen` names the decisions that the page showed."""

    seen: Text = ""


@router.get("/queue")
def show_queue(visit: Coordinator, search: Searched, reason: str = "", at: Position = 0) -> Response:
    """A page of the open cases."""
    desk = open_desk(visit)
    found = _search_cases(desk, search)
    counts = dict(found["reason"].value_counts().rows())
    chosen = _keep_reason(found, reason)
    paging = turn_to(at, chosen)
    page = paging.cut(chosen)
    return desk.render(
        "queue.html",
        search,
        {"reason": reason},
        rows=page.to_dicts(),
        copies=desk.look_up(page["id"]),
        counts={name: counts[name] for name in REASONS if name in counts},
        doubts=dict(desk.build.doubts.filter(is_among("id", page["id"])).select("id", "reason").rows()),
        paging=paging,
        # An item that is not in the queue can be opened by its id.
        named=desk.build.list_copies((pl.col("row_id") == search.q) & ~pl.col("gone"))
        if search.q and page.is_empty()
        else [],
    )


@router.get("/case")
def show_case(visit: Coordinator, search: Searched, copy: str = "", reason: str = "", at: Position = 0) -> Response:
    """The case of `copy`, or else the one at a position in the queue, which the next takes once it is decided."""
    desk, profile = open_desk(visit), visit.project.profile
    chosen = _keep_reason(_search_cases(desk, search), reason)
    if not copy and chosen.is_empty():
        return show_queue(visit, search, reason)
    with open_store(visit.project) as store:
        case = read_case(store, desk.build, copy or chosen["id"][at % chosen.height])
        decided, seen = read_in_force(store, (one.id for one in case)), decisions.stamp_decisions(store, case)
    why = _find_reason(desk, case)
    rivals = list_rivals(case, profile) if why == Reason.ANSWER_CONFLICT else []
    return desk.render(
        "case.html",
        search,
        {"reason": reason},
        case=put_rivals_first(case, profile),
        why=why,
        doubt=next(iter(desk.build.doubts.filter(pl.col("id").is_in([one.id for one in case]))["reason"]), None),
        opinions={one.id: desk.advice.list_opinions(one.id) for one in case},
        decided=decided,
        seen=seen,
        may_part=rivals and not decisions.find_identical(rivals, profile),
        at=chosen["case"].index_of(case[0].row["case"]),
        total=chosen.height,
    )


def _search_cases(desk: Desk, search: Search) -> pl.DataFrame:
    return desk.cases if search == Search() else desk.cases.filter(desk.find(search, desk.cases["case"]))


def _keep_reason(cases: pl.DataFrame, reason: str) -> pl.DataFrame:
    return cases.filter(pl.col("reason") == reason) if reason else cases


def _find_reason(desk: Desk, case: list[CaseCopy]) -> str | None:
    return next(iter(desk.cases.filter(case=pl.lit(case[0].row["case"]))["reason"]), None)


@router.post("/rule")
def take_ruling(visit: Coordinator, ruling: SentRuling) -> DecisionReply:
    """Release an item with the chosen key, or reject it."""
    desk = open_desk(visit)
    row, edits = desk.build.find(ruling.copy_id), (ruling.choice and ruling.edits) or Edits()
    if edits.subdomain and edits.subdomain not in visit.project.labeller.domains:
        raise UserError(f'There is no subdomain "{edits.subdomain}".')
    checked = check_edits(edits, row["question"], row["options"], visit.project.profile)
    with visit.site.write() as store:
        case = read_case(store, desk.build, ruling.copy_id)
        decisions.refuse_unseen(store, case, ruling.seen, desk.build)
        name = decisions.settle_case(
            store, case, ruling.model_copy(update={"edits": checked}), _find_reason(desk, case)
        )
    return DecisionReply(decisions.describe_decision(ruling, desk.build), name)


@router.post("/part")
def take_parting(visit: Coordinator, copy_id: Field, seen: Field = "", confirmed: Confirmed = False) -> DecisionReply:
    """Say that the copies of a case whose answers differ are different questions."""
    desk, profile = open_desk(visit), visit.project.profile
    with visit.site.write() as store:
        case = read_case(store, desk.build, copy_id)
        decisions.refuse_unseen(store, case, seen, desk.build)
        if not (rivals := list_rivals(case, profile)):
            raise UserError("This item has no copies whose answers differ.")
        decisions.refuse_identical(rivals, profile)
        fold = visit.site.board.index.fold
        if not confirmed and any(fold(a.row["question"]) == fold(b.row["question"]) for a, b in rivals):
            return DecisionReply(
                ask="These copies ask their question in the same words. Release each with its own key?"
            )
        pairs = [(a.id, b.id) for a, b in rivals]
        name = decisions.decide_pairs(store, pairs, same=False, reason=Reason.ANSWER_CONFLICT)
    return DecisionReply(f"The copies of {case[0].row['row_id']} are different questions.", name)


@router.get("/page")
def send_any_scan(visit: Coordinator, copy: str) -> Response:
    """The PDF page of any copy."""
    return send_scan(copy, open_desk(visit).build.find(copy), visit.project)
