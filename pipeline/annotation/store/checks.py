"""Read and write check items."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pipeline.annotation.store.connection import Store, put_row
from schemas.vote import UNSURE

UNSTARTED_BATCHES = """
SELECT batch, min(subdomain), json_group_array(DISTINCT language),
    json_group_array(DISTINCT first), json_group_array(DISTINCT second),
    :wanted - (SELECT count(*) FROM checks WHERE checks.batch = a.batch) AS lacking
FROM assignments AS a WHERE digest IS NOT NULL GROUP BY batch
HAVING lacking > 0 AND NOT max(EXISTS (SELECT 1 FROM votes WHERE votes.copy = a.copy)) ORDER BY batch
"""
ALREADY_MET = """
SELECT first, c.copy FROM checks AS c JOIN assignments USING (batch)
UNION SELECT second, c.copy FROM checks AS c JOIN assignments USING (batch)
"""
SCORES = f"""
SELECT annotator, count(*), sum(choice = answer)
FROM check_votes JOIN checks USING (ticket) WHERE choice != '{UNSURE}' GROUP BY annotator
"""


class UnstartedBatch(NamedTuple):
    """A batch without votes, which is `lacking` some check items."""

    name: str
    subdomain: str
    languages: list[str | None]
    people: list[str]
    lacking: int


class CheckItem(NamedTuple):
    """A row of the `checks` table."""

    batch: str
    copy: str
    place: float
    question: str
    options: list[str]
    language: str | None
    answer: str


class CheckScore(NamedTuple):
    """On how many check items a person chose an option, and on how many it was the right one."""

    checks: int
    passed: int


def list_unstarted_batches(store: Store, wanted: int) -> list[UnstartedBatch]:
    """Return the batches that nobody has begun and that have fewer check items than wanted."""
    return [
        UnstartedBatch(name, subdomain, json.loads(languages), json.loads(firsts) + json.loads(seconds), lacking)
        for name, subdomain, languages, firsts, seconds, lacking in store.execute(UNSTARTED_BATCHES, {"wanted": wanted})
    ]


def list_met_checks(store: Store) -> defaultdict[str, set[str]]:
    """Return, for each annotator, the copies that are check items in their batches."""
    met = defaultdict(set)
    for annotator, copy in store.execute(ALREADY_MET):
        met[annotator].add(copy)
    return met


def put_check(store: Store, check: CheckItem) -> None:
    """Add a check item to its batch."""
    put_row(store, "checks", check._asdict() | {"options": json.dumps(check.options, ensure_ascii=False)})


def remove_unanswered_checks(store: Store, copies: Iterable[str]) -> None:
    """Take these copies out of every batch in which nobody has answered them."""
    if unwanted := set(copies):
        rows = store.execute("SELECT ticket, copy FROM checks WHERE ticket NOT IN (SELECT ticket FROM check_votes)")
        store.executemany("DELETE FROM checks WHERE ticket = ?", [row[:1] for row in rows if row[1] in unwanted])


def score_checks(store: Store) -> dict[str, CheckScore]:
    """Return the score of each annotator who has answered a check item."""
    return {annotator: CheckScore(*score) for annotator, *score in store.execute(SCORES)}
