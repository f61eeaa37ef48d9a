"""Read assignments, check items and votes for an export, and write those of an import."""

import json
from collections.abc import Iterator
from secrets import token_hex

from pipeline.annotation.store.connection import Row, Store, iterate_rows, put_row, read_rows
from schemas.vote import Answer, Assignment, Check, SpareVote, Vote

JSON_COLUMNS = ("options", "positions", "disguise", "edits")
ANSWER = "choice, flagged, flag, note, edits, ms"
VOTES = f"""
SELECT batch, copy, annotator, {ANSWER}, digest, positions FROM assignments JOIN votes USING (copy)
WHERE (annotator IN (first, second)) = ? ORDER BY assignments.rowid, annotator
"""


def iterate_assignments(store: Store) -> Iterator[Assignment]:
    """Every assignment, in the order of dealing."""
    return (Assignment(**_unfold(row)) for row in iterate_rows(store, "SELECT * FROM assignments ORDER BY rowid"))


def iterate_votes(store: Store, *, spare: bool = False) -> Iterator[Vote]:
    """The votes that count, or else the spare ones."""
    kind = SpareVote if spare else Vote
    return (kind(**_unfold(row)) for row in iterate_rows(store, VOTES, (not spare,)))


def iterate_checks(store: Store) -> Iterator[Check]:
    """Every check item, with its votes."""
    return (_make_check(store, row) for row in read_rows(store, "SELECT * FROM checks ORDER BY batch, copy"))


def find_assignment(store: Store, copy: str) -> Assignment | None:
    """The assignment of a copy."""
    rows = read_rows(store, "SELECT * FROM assignments WHERE copy = ?", (copy,))
    return Assignment(**_unfold(rows[0])) if rows else None


def find_check(store: Store, batch: str, copy: str) -> Check | None:
    """The check item that shows this copy in this batch."""
    rows = read_rows(store, "SELECT * FROM checks WHERE batch = ? AND copy = ?", (batch, copy))
    return _make_check(store, rows[0]) if rows else None


def find_votes(store: Store, copy: str, *, from_file: bool) -> dict[str, Answer]:
    """The votes on a copy by annotator: those of the project's votes file, or all others."""
    query = f"SELECT annotator, {ANSWER} FROM votes WHERE copy = ? AND from_file = ?"
    return {row["annotator"]: Answer(**_unfold(row)) for row in read_rows(store, query, (copy, from_file))}


def put_assignment(store: Store, assignment: Assignment, *, keep_ticket: bool) -> None:
    """Add or change an assignment. A new ticket makes pages that show its earlier text unable to vote on it."""
    row = _fold(assignment) | ({} if keep_ticket else {"ticket": _make_ticket()})
    changes = ", ".join(f"{name} = :{name}" for name in row)
    if not store.execute(f"UPDATE assignments SET {changes} WHERE copy = :copy", row).rowcount:
        put_row(store, "assignments", row)


def add_check(store: Store, check: Check) -> None:
    """Add a check item, without its votes."""
    put_row(store, "checks", _fold(check) | {"ticket": _make_ticket()})


def put_check_vote(store: Store, check: Check, annotator: str, answer: Answer) -> None:
    """Make this the annotator's vote on a stored check item."""
    query = "SELECT ticket FROM checks WHERE batch = ? AND copy = ?"
    [ticket] = store.execute(query, (check.batch, check.copy_id)).fetchone()
    put_row(store, "check_votes", {"ticket": ticket, "annotator": annotator} | answer.flatten())


def put_imported_vote(store: Store, vote: Vote) -> None:
    """Make this its annotator's vote on its copy."""
    put_row(store, "votes", {"copy": vote.copy_id, "annotator": vote.annotator} | vote.flatten())


def _make_check(store: Store, row: Row) -> Check:
    votes = read_rows(store, f"SELECT annotator, {ANSWER} FROM check_votes WHERE ticket = ?", (row["ticket"],))
    return Check(**_unfold(row), votes={vote["annotator"]: Answer(**_unfold(vote)) for vote in votes})


def _unfold(row: Row) -> Row:
    """A row of the store as the fields of a model."""
    source, _, source_id = row.get("copy", "").partition(":")
    lists = {name: json.loads(row[name]) for name in JSON_COLUMNS if row.get(name)}
    return row | lists | {"source": source, "source_id": source_id}


def _fold(record: Assignment | Check) -> Row:
    fields = record.model_dump(exclude={"source", "source_id", "votes"})
    lists = {name: json.dumps(value, ensure_ascii=False) for name, value in fields.items() if isinstance(value, list)}
    return {"copy": record.copy_id} | fields | lists


def _make_ticket() -> str:
    """In the form of the store's own tickets, so that no question stands out."""
    return token_hex(12).upper()
