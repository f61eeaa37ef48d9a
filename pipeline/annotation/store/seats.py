"""Who has each of an assignment's two seats, and who had it before."""

from collections import defaultdict
from dataclasses import dataclass

from pipeline.annotation.store.connection import Store, put_row

UNANSWERED = """
SELECT copy, batch, subdomain, iif(first = :person, 'first', 'second'), :person, iif(first = :person, second, first)
FROM assignments AS a WHERE (first = :person OR second = :person)
AND NOT EXISTS (SELECT 1 FROM votes WHERE copy = a.copy AND annotator = :person) ORDER BY rowid
"""
FORMER_SEAT = """
SELECT copy, a.batch, subdomain, seat, iif(seat = 'first', first, second), iif(seat = 'first', second, first)
FROM handovers JOIN assignments AS a USING (copy) WHERE annotator = ?1 AND copy = ?2 AND ?1 NOT IN (first, second)
"""
PEOPLE = """
SELECT copy, first FROM assignments WHERE copy = ?1 UNION SELECT copy, second FROM assignments WHERE copy = ?1
UNION SELECT copy, annotator FROM votes WHERE copy = ?1 UNION SELECT copy, annotator FROM handovers WHERE copy = ?1
"""


@dataclass(frozen=True)
class Seat:
    """One of the two places for a vote on a copy."""

    copy: str
    batch: str
    subdomain: str
    # "first" or "second".
    name: str
    holder: str
    partner: str


def list_unanswered_seats(store: Store, person: str) -> list[Seat]:
    """The seats in which the person has not voted."""
    return [Seat(*row) for row in store.execute(UNANSWERED, {"person": person})]


def find_former_seat(store: Store, person: str, copy: str) -> Seat | None:
    """The seat that the person had on this copy, if it is now someone else's."""
    row = store.execute(FORMER_SEAT, (person, copy)).fetchone()
    return Seat(*row) if row else None


def is_answered(store: Store, seat: Seat) -> bool:
    """Whether the seat's holder has voted."""
    query = "SELECT 1 FROM votes WHERE copy = ? AND annotator = ?"
    return store.execute(query, (seat.copy, seat.holder)).fetchone() is not None


def list_people_on(store: Store, copies: list[str]) -> dict[str, set[str]]:
    """For each copy, everyone who has or had a seat on it."""
    people = defaultdict(set)
    for wanted in copies:
        for copy, person in store.execute(PEOPLE, (wanted,)):
            people[copy].add(person)
    return people


def hand_over(store: Store, seat: Seat, taker: str) -> None:
    """Give the seat to `taker`, and remember who had it."""
    put_row(store, "handovers", {"annotator": seat.holder, "copy": seat.copy, "batch": seat.batch, "seat": seat.name})
    change = f"UPDATE assignments SET {seat.name} = ?, reassigned = reassigned + 1 WHERE copy = ?"
    store.execute(change, (taker, seat.copy))
