"""The questions that a person was given, each with that person's own vote."""

import json
from collections import Counter
from dataclasses import dataclass

from pipeline.annotation.store.connection import Row, Store, read_rows
from schemas.vote import Answer

MINE = "digest IS NOT NULL AND (first = :person OR (second = :person AND NOT second_waits))"
MY_VOTE = "choice, flagged, flag, note, edits, ms, revision"
SELECT_ASSIGNED = f"""
SELECT a.copy, ticket, batch, question, options, disguise, subdomain, language, url, document, page, {MY_VOTE}
FROM assignments AS a {{index}} LEFT JOIN votes AS v ON v.copy = a.copy AND annotator = :person
"""
SELECT_CHECKS = f"""
SELECT c.copy AS checked, c.ticket, batch, question, options, language, place, {MY_VOTE}
FROM checks AS c LEFT JOIN check_votes AS v ON v.ticket = c.ticket AND annotator = :person
"""
BATCHES = f"""
SELECT batch, min(subdomain), count(*), count(annotator)
FROM assignments AS a LEFT JOIN votes AS v ON v.copy = a.copy AND annotator = :person
WHERE {MINE} GROUP BY batch ORDER BY min(a.rowid)
"""
# Those with a vote come first, and then those of batches that have not changed hands.
MY_CHECKS = f"""
{SELECT_CHECKS} WHERE annotator IS NOT NULL OR batch IN (SELECT batch FROM assignments WHERE {MINE})
ORDER BY annotator IS NULL, batch IN (SELECT batch FROM handovers), c.rowid
"""
BATCHES_LEFT = f"""
SELECT batch FROM (SELECT DISTINCT batch FROM handovers WHERE annotator = :person) AS h WHERE NOT EXISTS (
    SELECT 1 FROM assignments AS a INDEXED BY assignments_by_batch WHERE batch = h.batch AND {MINE}
    AND NOT EXISTS (SELECT 1 FROM votes WHERE copy = a.copy AND annotator = :person)
)
"""
WAS_MINE = """
(:person IN (first, second) OR EXISTS (SELECT 1 FROM handovers WHERE annotator = :person AND copy = a.copy))
"""
WAITING = """
SELECT second, count(*) FROM assignments AS a WHERE second_waits AND digest IS NOT NULL
AND NOT EXISTS (SELECT 1 FROM votes WHERE copy = a.copy AND annotator = second) GROUP BY second
"""


@dataclass(frozen=True)
class BatchCount:
    """How far one person is in one batch."""

    name: str
    subdomain: str
    size: int
    done: int


@dataclass(frozen=True)
class GivenQuestion:
    """An assigned copy or a check item. The letters of `vote` follow `options`."""

    ticket: str
    batch: str
    question: str
    options: list[str]
    language: str | None
    vote: Answer | None
    revision: int
    # A check item has a `place` in its batch, from 0 to 1, and none of the fields after it.
    place: float = 0
    copy: str | None = None
    subdomain: str | None = None
    disguise: list[int] | None = None
    url: str | None = None
    document: str | None = None
    page: int | None = None


def has_questions(store: Store) -> bool:
    """Whether anyone has a question to answer."""
    return store.execute("SELECT 1 FROM assignments WHERE digest IS NOT NULL").fetchone() is not None


def count_batches(store: Store, person: str) -> list[BatchCount]:
    """The person's batches in the order of dealing, without their check items."""
    return [BatchCount(*row) for row in store.execute(BATCHES, {"person": person})]


def count_waiting_seats(store: Store) -> Counter[str]:
    """For each person, the questions that they are not shown yet because one vote may be enough."""
    return Counter(dict(store.execute(WAITING).fetchall()))


def read_assigned(store: Store, person: str, batch: str) -> list[GivenQuestion]:
    """The person's questions in a batch, without its check items."""
    select = SELECT_ASSIGNED.format(index="INDEXED BY assignments_by_batch")
    query = f"{select} WHERE batch = :batch AND {MINE} ORDER BY a.rowid"
    return [_make_question(row) for row in read_rows(store, query, {"person": person, "batch": batch})]


def read_checks(store: Store, person: str) -> list[GivenQuestion]:
    """The person's check items. One that is in several of their batches, as after a reassignment, comes only once."""
    given = {"person": person}
    once: dict[object, Row] = {}
    for row in read_rows(store, MY_CHECKS, given):
        once.setdefault(row["checked"] if row["flagged"] is None or row["checked"] not in once else row["ticket"], row)
    left = {batch for (batch,) in store.execute(BATCHES_LEFT, given)} if once else set()
    checks = map(_make_question, once.values())
    return [check for check in checks if check.vote or check.batch not in left]


def find_question(store: Store, person: str, ticket: str) -> GivenQuestion | None:
    """The question with this ticket, if it is this person's or was theirs before a reassignment."""
    given = {"person": person, "ticket": ticket}
    assigned = f"{SELECT_ASSIGNED.format(index='')} WHERE ticket = :ticket AND digest IS NOT NULL AND {WAS_MINE}"
    in_batch = f"SELECT 1 FROM assignments AS a WHERE batch = c.batch AND {WAS_MINE}"
    checked = f"{SELECT_CHECKS} WHERE c.ticket = :ticket AND EXISTS ({in_batch})"
    rows = read_rows(store, assigned, given) or read_rows(store, checked, given)
    return _make_question(rows[0]) if rows else None


def _make_question(row: Row) -> GivenQuestion:
    decoded = {
        "options": json.loads(row["options"]),
        "disguise": json.loads(row.get("disguise") or "null"),
        "vote": Answer.unflatten(row),
        "revision": row["revision"] or 0,
    }
    return GivenQuestion(**{name: row[name] for name in GivenQuestion.__dataclass_fields__ if name in row} | decoded)
