"""The routes behind an annotator's page."""

from time import time

from fastapi import APIRouter, HTTPException, Response

from pipeline.annotation.app.origin import describe_origin, name_page, send_scan
from pipeline.annotation.app.site import Annotator, Visit
from pipeline.annotation.store.connection import Row, open_store
from pipeline.annotation.store.questions import BatchCount, GivenQuestion, find_question
from pipeline.annotation.voting import VoteReceipt, cast_vote, list_batches, read_batch
from pipeline.html.display import isolate
from schemas.vote import CastVote

router = APIRouter()

# All that a browser is told of a question, apart from its origin. An id would let an annotator look the key up.
SHOWN = ("ticket", "question", "options", "subdomain", "vote", "revision")


@router.get("/batches")
def send_batches(visit: Annotator) -> list[BatchCount]:
    """The person's batches, and how far they are in each."""
    with open_store(visit.project) as store:
        return list_batches(store, visit.person)


@router.get("/batch")
def send_batch(visit: Annotator, name: str) -> Row:
    """A whole batch, so that work can go on without a connection."""
    with open_store(visit.project) as store:
        questions = read_batch(store, visit.person, name)
    if not questions:
        raise HTTPException(404)
    # A check item has no source to show, so in its batch a question shows its source only on request.
    has_checks = any(question.copy is None for question in questions)
    scans: dict[object, str] = {}
    profile = visit.project.profile
    described = [
        {field: getattr(question, field) for field in SHOWN}
        | {"language": question.language or profile.language}
        | {"origin": None if has_checks else _describe_origin(question, visit, scans)}
        for question in questions
    ]
    drawn = {text: isolate(text, profile) for question in questions for text in _list_texts(question)}
    return {"questions": described, "drawn": drawn, "ask_for_source": has_checks, "now": round(time() * 1000)}


def _list_texts(question: GivenQuestion) -> list[str]:
    edits = question.vote and question.vote.edits
    edited = [edits.question or "", *edits.options.values()] if edits else []
    return [question.question, *question.options, *edited]


def _describe_origin(question: GivenQuestion, visit: Visit, scans: dict[object, str]) -> Row | None:
    origin = describe_origin(question.copy, vars(question), visit.project)
    if origin and question.copy and "page" in origin:
        # Questions of one page ask for it by one ticket, so that a phone downloads it once.
        origin["ticket"] = scans.setdefault(name_page(question.copy, origin["page"], visit.project), question.ticket)
    return origin


@router.post("/vote")
def take_vote(visit: Annotator, vote: CastVote) -> VoteReceipt:
    """Store a vote. The reply is sent once it is on the disk."""
    with visit.site.write() as store:
        return cast_vote(store, visit.project, visit.person, vote)


@router.get("/source/{ticket}")
def send_source(visit: Annotator, ticket: str) -> Row | None:
    """Where one of the person's questions comes from."""
    return _describe_origin(_find_own(visit, ticket), visit, {})


@router.get("/scan/{ticket}")
def send_own_scan(visit: Annotator, ticket: str) -> Response:
    """The PDF page of one of the person's questions."""
    question = _find_own(visit, ticket)
    return send_scan(question.copy, vars(question), visit.project)


def _find_own(visit: Visit, ticket: str) -> GivenQuestion:
    with open_store(visit.project) as store:
        question = find_question(store, visit.person, ticket)
    if question is None:
        raise HTTPException(404)
    return question
