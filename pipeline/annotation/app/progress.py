"""The coordinator's Progress and Agreement pages, and reassigning."""

from fastapi import APIRouter, Response

from pipeline.annotation.app.desk import Confirmed, DecisionReply, open_desk
from pipeline.annotation.app.site import Coordinator, Field, Visit
from pipeline.annotation.reassign import reassign
from pipeline.annotation.snapshot import Progress
from pipeline.annotation.store.checks import score_checks
from pipeline.annotation.store.connection import open_store

router = APIRouter()


def show_progress(visit: Visit) -> Response:
    """Votes cast and left by person, and how much waits for the coordinator."""
    snapshot = visit.site.board.look(visit.project)
    with open_store(visit.project) as store:
        checks, progress = score_checks(store), snapshot.count_progress(store)
    desk = open_desk(visit) if snapshot.last_build else None
    return visit.site.render(
        "progress.html",
        people=dict.fromkeys(visit.project.settings.annotation.annotators, Progress()) | progress,
        checks=checks,
        cases=desk and desk.cases.height,
        pairs=desk and desk.pairs.height,
        agreement=snapshot.agreement,
    )


@router.post("/reassign")
def take_reassignment(
    visit: Coordinator, name: Field, taker: Field = "", confirmed: Confirmed = False
) -> DecisionReply:
    """Say who would get a person's unfinished work, and move it once that is confirmed."""
    handover = reassign(visit.project, name, taker or None, build=open_desk(visit).build, dry_run=not confirmed)
    if handover.given and not confirmed:
        return DecisionReply(ask=f"Take the unfinished work from {name}? {handover.describe()}")
    return DecisionReply(said="Reassigned. " * bool(handover.given) + handover.describe())


@router.get("/agreement")
def show_agreement(visit: Coordinator) -> Response:
    """How far the annotators agree with each other, and with the settled keys."""
    snapshot = visit.site.board.look(visit.project)
    keys = visit.site.board.compare_with_keys(visit.project)
    return visit.site.render("agreement.html", overall=snapshot.agreement, groups=snapshot.breakdown, keys=keys)
