"""All that an annotator can read and write: their own batches and their own votes. None of it needs build/.

Nothing here gives away a key or another person's vote, and a check item comes as any other question does.
"""

import json
import sqlite3
from dataclasses import dataclass, replace

from pipeline.annotation.store.connection import Row, put_row, read_rows
from schemas.errors import UserError
from schemas.tables import LETTERS
from schemas.vote import UNSURE, Answer, CastVote

ORIGIN = ("copy", "url", "document", "page")
MINE = "digest IS NOT NULL AND (first = :person OR (second = :person AND NOT second_waits))"
MY_VOTE = "choice, flagged, flag, note, edits, ms, revision"
BATCHES = f"""
SELECT batch AS name, min(subdomain) AS subdomain,
    count(*) + (SELECT count(*) FROM checks WHERE checks.batch = a.batch) AS size,
    count(annotator) + (
        SELECT count(*) FROM checks JOIN check_votes USING (ticket) WHERE checks.batch = a.batch AND annotator = :person
    ) AS done
FROM assignments AS a LEFT JOIN votes AS v ON v.copy = a.copy AND annotator = :person
WHERE {MINE} GROUP BY batch ORDER BY min(a.rowid)
"""
QUESTIONS = f"""
SELECT a.copy, ticket, question, options, disguise, subdomain, language, url, document, page, {MY_VOTE}
FROM assignments AS a INDEXED BY assignments_by_batch LEFT JOIN votes AS v ON v.copy = a.copy AND annotator = :person
WHERE batch = :batch AND {MINE} ORDER BY a.rowid
"""
CHECKS = f"""
SELECT c.ticket, question, options, NULL AS disguise, language, place, {MY_VOTE}
FROM checks AS c LEFT JOIN check_votes AS v ON v.ticket = c.ticket AND annotator = :person
WHERE batch = :batch ORDER BY place, copy
"""
ASSIGNED = f"SELECT copy, options, disguise, url, document, page FROM assignments WHERE ticket = :ticket AND {MINE}"
CHECKED = f"""
SELECT NULL AS copy, options, NULL AS disguise FROM checks AS c
WHERE ticket = :ticket
AND EXISTS (SELECT 1 FROM assignments INDEXED BY assignments_by_batch WHERE batch = c.batch AND {MINE})
"""


@dataclass(frozen=True)
class Question:
    ticket: str
    question: str
    options: list[str]
    subdomain: str
    language: str | None
    vote: Answer | None
    revision: int
    # Its `copy`, `url`, `document` and `page`, unless they must be asked for.
    origin: Row | None


@dataclass(frozen=True)
class Batch:
    questions: list[Question]
    ask_for_source: bool


def list_batches(store: sqlite3.Connection, person: str) -> list[Row]:
    return read_rows(store, BATCHES, {"person": person})


def read_batch(store: sqlite3.Connection, person: str, batch: str) -> Batch | None:
    rows = read_rows(store, QUESTIONS, {"person": person, "batch": batch})
    if not rows:
        return None
    checks = read_rows(store, CHECKS, {"person": person, "batch": batch})
    for check in checks:
        at = int(check["place"] * (len(rows) + 1))
        rows.insert(at, check | {"subdomain": rows[max(0, at - 1)]["subdomain"]})
    # A check item has no source to show, so in its batch no question shows one unasked.
    questions = [replace(_show(row), origin=None) if checks else _show(row) for row in rows]
    return Batch(questions, ask_for_source=bool(checks))


def _show(row: Row) -> Question:
    options, vote = json.loads(row["options"]), Answer.unflatten(row)
    if row["disguise"]:
        order = json.loads(row["disguise"])
        vote = vote and vote.reletter([order.index(position) for position in range(len(order))])
        options = [options[position] for position in order]
    revision = row["revision"] or 0
    shown = (row["ticket"], row["question"], options, row["subdomain"], row["language"])
    return Question(*shown, vote, revision, {name: row.get(name) for name in ORIGIN})


def find_question(store: sqlite3.Connection, person: str, ticket: str) -> Row | None:
    """The question, if it is this person's. A check item has no `copy`."""
    given = {"person": person, "ticket": ticket}
    return next(iter(read_rows(store, ASSIGNED, given) or read_rows(store, CHECKED, given)), None)


def cast_vote(store: sqlite3.Connection, person: str, vote: CastVote) -> None:
    """Record the vote in place of the person's earlier one, so that sending it twice does no harm."""
    question = find_question(store, person, vote.ticket)
    if question is None:
        raise UserError("That question is not in your batches; it may have been given to someone else.")
    _check_letters(vote, LETTERS[: len(json.loads(question["options"]))])
    table, key, name = (
        ("votes", "copy", question["copy"]) if question["copy"] else ("check_votes", "ticket", vote.ticket)
    )
    earlier = store.execute(
        f"SELECT revision FROM {table} WHERE {key} = ? AND annotator = ?", (name, person)
    ).fetchone()
    if earlier and earlier[0] > vote.revision:
        raise UserError("You have since answered that question in another window, and the later answer stands.")
    stored = vote.reletter(json.loads(question["disguise"] or "null"))
    put_row(store, table, {key: name, "annotator": person, "revision": vote.revision} | stored.flatten())


def _check_letters(vote: CastVote, letters: str) -> None:
    if vote.choice is None and not vote.flatten()["flagged"]:
        raise UserError("A vote needs an option, a flag, or to be marked unsure.")
    named = {vote.choice, *(vote.edits.options if vote.edits else ())}
    if named - {*letters, UNSURE, None}:
        raise UserError(f"That question has options {letters[0]} to {letters[-1]} only.")
