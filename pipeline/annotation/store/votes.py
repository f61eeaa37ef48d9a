"""Votes cast in the app, and their history."""

import json
from dataclasses import dataclass

from pipeline.annotation.store.connection import Store, put_row, read_rows
from pipeline.annotation.store.questions import GivenQuestion
from schemas.vote import Answer, CastVote

VOTES_ON_COPY = """
SELECT votes.*, annotator IN (first, second) AS counts, digest, question, options, positions
FROM assignments JOIN votes USING (copy) WHERE copy = ? AND digest IS NOT NULL ORDER BY annotator
"""


@dataclass(frozen=True)
class ShownVote:
    """A vote, and the text that its annotator saw. The letters of `answer` follow `options`."""

    annotator: str
    answer: Answer
    # False if someone else has the seat.
    counts: bool
    digest: str
    question: str
    options: list[str]
    positions: list[int] | None


def read_votes_on(store: Store, copy: str) -> list[ShownVote]:
    """Everyone's votes on one copy."""
    return [
        ShownVote(
            row["annotator"],
            answer,
            bool(row["counts"]),
            row["digest"],
            row["question"],
            json.loads(row["options"]),
            json.loads(row["positions"] or "null"),
        )
        for row in read_rows(store, VOTES_ON_COPY, (copy,))
        if (answer := Answer.unflatten(row))
    ]


def read_sent_votes(store: Store, question: GivenQuestion, person: str) -> list[CastVote]:
    """Every vote that the person has sent for this question."""
    query = "SELECT * FROM vote_history WHERE question = ? AND annotator = ?"
    rows = read_rows(store, query, (question.copy or question.ticket, person))
    sent = (CastVote.unflatten(row | {"ticket": question.ticket, "changed": row["changed"].split()}) for row in rows)
    return [vote for vote in sent if vote]


def add_sent_vote(store: Store, question: GivenQuestion, person: str, vote: CastVote) -> None:
    """Add a vote to the history."""
    sent = {"annotator": person, "revision": vote.revision, "changed": " ".join(sorted(vote.changed))}
    put_row(store, "vote_history", {"question": question.copy or question.ticket} | sent | vote.flatten())


def put_vote(store: Store, question: GivenQuestion, person: str, answer: Answer, revision: int) -> None:
    """Make this the person's vote on the question."""
    table, key = ("votes", {"copy": question.copy}) if question.copy else ("check_votes", {"ticket": question.ticket})
    put_row(store, table, {**key, "annotator": person, "revision": revision, **answer.flatten()})


def read_last_turn(store: Store) -> int:
    """A number that grows with each vote."""
    return int(store.execute("SELECT coalesce(max(turn), 0) FROM turns").fetchone()[0])
