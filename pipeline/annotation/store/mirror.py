"""Make the store mirror the assignments and votes files that project.toml names."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from pipeline.annotation.store.connection import Store, get_mark, set_mark

# The file may correct an assignment, unless that would cost a vote cast in the app. Its letters follow the source's
# order, so it takes over a shuffled copy only while that has no votes, and the copy is then recorded anew.
ADD_ASSIGNMENT = """
INSERT INTO assignments (copy, batch, first, second) VALUES (?, ?, ?, ?)
ON CONFLICT DO UPDATE SET batch = excluded.batch, first = excluded.first, second = excluded.second,
    digest = iif(positions IS NULL, digest, NULL), positions = NULL
WHERE (batch, first, second) != (excluded.batch, excluded.first, excluded.second) AND NOT reassigned AND NOT EXISTS (
    SELECT 1 FROM votes WHERE votes.copy = excluded.copy
    AND (positions IS NOT NULL OR NOT from_file AND annotator NOT IN (excluded.first, excluded.second))
)
"""
REMOVE_UNSHOWN = """
DELETE FROM assignments WHERE copy = ?1 AND digest IS NULL
AND NOT EXISTS (SELECT 1 FROM votes WHERE votes.copy = ?1 AND NOT from_file)
"""
VOTE_COLUMNS = "copy, annotator, choice, flagged, flag, note, edits, ms"
# A vote cast in the app outranks the file's.
MIRROR_VOTE = f"INSERT OR IGNORE INTO votes ({VOTE_COLUMNS}, from_file) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1)"

# The values of VOTE_COLUMNS.
VoteRow = tuple[Any, ...]


class Seating(NamedTuple):
    """Who may vote on a copy, and which text and order they were shown. `positions` is JSON."""

    batch: str
    first: str
    second: str
    digest: str | None
    positions: str | None


def read_seats(store: Store) -> dict[str, Seating]:
    """Return the seating of each assigned copy."""
    rows = store.execute("SELECT copy, batch, first, second, digest, positions FROM assignments")
    return {row[0]: Seating._make(row[1:]) for row in rows}


def mirror_assignments(store: Store, seats: dict[str, tuple[str, str, str]]) -> None:
    """Add or correct each copy's (batch, first, second).

    A line that names no known copy is stored under a provisional name, which goes when the line has found its copy.
    """
    earlier = json.loads(get_mark(store, "unshown assignments") or "[]")
    store.executemany(REMOVE_UNSHOWN, ((copy,) for copy in earlier if copy not in seats))
    store.executemany(ADD_ASSIGNMENT, ((copy, *seat) for copy, seat in seats.items()))
    unshown = store.execute("SELECT copy FROM assignments WHERE digest IS NULL")
    set_mark(store, "unshown assignments", json.dumps([copy for (copy,) in unshown if copy in seats]))


def read_mirrored_votes(store: Store) -> set[VoteRow]:
    """Return the votes that came from the votes file."""
    return set(store.execute(f"SELECT {VOTE_COLUMNS} FROM votes WHERE from_file"))


def mirror_votes(store: Store, gone: Iterable[VoteRow], new: Iterable[VoteRow]) -> None:
    """Remove the votes that the file no longer has, and add its new ones."""
    store.executemany("DELETE FROM votes WHERE copy = ? AND annotator = ? AND from_file", (vote[:2] for vote in gone))
    store.executemany(MIRROR_VOTE, sorted(new))
