"""The routes behind an annotator's page."""

from fastapi import APIRouter, HTTPException, Response

from pipeline.annotation.app.origin import describe_origin, name_page, send_scan
from pipeline.annotation.app.site import Annotator, Visit
from pipeline.annotation.store.connection import Row, open_store
from pipeline.annotation.voting import Question, cast_vote, find_question, list_batches, read_batch
from schemas.vote import CastVote

router = APIRouter()


@router.get("/batches")
def send_batches(visit: Annotator) -> list[Row]:
    with open_store(visit.project) as store:
        return list_batches(store, visit.person)


@router.get("/batch")
def send_batch(visit: Annotator, name: str) -> Row:
    with open_store(visit.project) as store:
        batch = read_batch(store, visit.person, name)
    if batch is None:
        raise HTTPException(404)
    scans: dict[object, str] = {}
    return vars(batch) | {"questions": [_describe(question, visit, scans) for question in batch.questions]}


def _describe(question: Question, visit: Visit, scans: dict[object, str]) -> Row:
    language = question.language or visit.project.profile.language
    subject = visit.site.labeller.translate(question.subdomain, language)
    row = question.origin or {"copy": None}
    origin = describe_origin(row["copy"], row, visit.project)
    if origin and "page" in origin:
        # Questions of one page ask for it by one ticket, so that a phone downloads it once.
        origin["ticket"] = scans.setdefault(name_page(row["copy"], row["page"]), question.ticket)
    return vars(question) | {"language": language, "subject": subject, "origin": origin}


@router.post("/vote", status_code=204)
def take_vote(visit: Annotator, vote: CastVote) -> None:
    with visit.site.write() as store:
        cast_vote(store, visit.person, vote)


@router.get("/source/{ticket}")
def send_source(visit: Annotator, ticket: str) -> Row | None:
    question = _find_own(visit, ticket)
    return describe_origin(question["copy"], question, visit.project)


@router.get("/scan/{ticket}")
def send_own_scan(visit: Annotator, ticket: str) -> Response:
    question = _find_own(visit, ticket)
    return send_scan(question["copy"], question, visit.project)


def _find_own(visit: Visit, ticket: str) -> Row:
    with open_store(visit.project) as store:
        question = find_question(store, visit.person, ticket)
    if question is None:
        raise HTTPException(404)
    return question
