"""Merge imported rows into the store. No vote or decision is overwritten unasked, and no letter changes its meaning."""

import json
import sqlite3
from functools import cached_property
from itertools import count, repeat
from secrets import token_hex

from pipeline.annotation.cases import find_row
from pipeline.annotation.decisions import check_ruling, flatten_ruling, put_pair, put_ruling
from pipeline.annotation.imports import Seats, find_mismatch, read_seats
from pipeline.annotation.last_build import LastBuild
from pipeline.annotation.store.connection import Row, put_row, read_rows
from schemas.errors import UserError
from schemas.vote import Assignment, Check, PairDecision, Ruling, Vote

SEATING = ("batch", "first", "second", "reassigned", "second_waits")


class Merger:
    """Each `add_` method returns whether it changed anything, or raises the reason why it leaves the row out."""

    def __init__(self, store: sqlite3.Connection, build: LastBuild | None, replace: bool) -> None:
        self.store, self.build, self.replace = store, build, replace
        # Numbers below the project's own, whose ruling on another copy of the same item must still win.
        lowest = store.execute("SELECT min(number) FROM rulings").fetchone()[0]
        self.numbers = repeat(None) if replace or lowest is None else count(lowest - 2**32)

    @cached_property
    def seats(self) -> Seats:
        """Read for the first vote, when all assignments are in."""
        return read_seats(self.store)

    def add_assignment(self, given: Assignment) -> bool:
        copy, row = given.copy_id, _flatten(given) | {"ticket": _make_ticket()}
        if ours := self._find("assignments", copy=copy):
            row = self._reconcile(ours, row)
            if row == ours:
                return False
            changes = ", ".join(f"{name} = :{name}" for name in row)
            self.store.execute(f"UPDATE assignments SET {changes} WHERE copy = :copy", row)
        else:
            put_row(self.store, "assignments", row)
        return True

    def _reconcile(self, ours: Row, given: Row) -> Row:
        cast = self.store.execute("SELECT annotator FROM votes WHERE copy = ? AND NOT from_file", (ours["copy"],))
        voters = {name for (name,) in cast}
        same_text = ours["digest"] == given["digest"] or None in (ours["digest"], given["digest"])
        same_letters = same_text and ours["positions"] == given["positions"]
        if ours["reassigned"] > given["reassigned"]:
            raise UserError("This project has reassigned the item since.")
        if voters - {given["first"], given["second"]} or (voters and not same_letters):
            raise UserError("This project has votes on the item under another assignment.")
        keeps_text = same_letters and (ours["digest"] or not given["digest"])
        return ours | {name: given[name] for name in SEATING} if keeps_text else given

    def add_check(self, given: Check) -> bool:
        row = _flatten(given)
        del row["votes"]
        ours = self._find("checks", batch=given.batch, copy=given.copy_id)
        if ours and (ours["options"], ours["answer"]) != (row["options"], row["answer"]):
            raise UserError("This project shows the check item differently.")
        ticket = ours["ticket"] if ours else _make_ticket()
        if not ours:
            put_row(self.store, "checks", row | {"ticket": ticket})
        added = [
            self._add_answer("check_votes", {"ticket": ticket, "annotator": name}, vote.flatten())
            for name, vote in given.votes.items()
        ]
        return not ours or any(added)

    def add_vote(self, given: Vote) -> bool:
        if mismatch := find_mismatch(given, self.seats):
            raise UserError(mismatch)
        return self._add_answer("votes", {"copy": given.copy_id, "annotator": given.annotator}, given.flatten())

    def _add_answer(self, table: str, key: Row, answer: Row) -> bool:
        ours = self._find(table, **key)
        if not self._should_write(ours, answer, "vote"):
            return False
        put_row(self.store, table, key | answer)
        return True

    def add_ruling(self, given: Ruling) -> bool:
        if not self._should_write(self._find("rulings", copy=given.copy_id), flatten_ruling(given), "ruling"):
            return False
        if self.build and (row := find_row(self.build, given.copy_id))["digest"] == given.digest and given.choice:
            check_ruling(given, row)
        put_ruling(self.store, given, next(self.numbers))
        return True

    def add_pair(self, given: PairDecision) -> bool:
        a, b = sorted((given.a, given.b))
        if not self._should_write(self._find("pairs", a=a, b=b), {"same": given.same}, "decision"):
            return False
        if self.build:
            for copy in (a, b):
                find_row(self.build, copy)
        put_pair(self.store, given)
        return True

    def _should_write(self, ours: Row | None, given: Row, what: str) -> bool:
        if ours and ours | given == ours:
            return False
        # As in the app, a vote outranks the line of the votes file that it contradicts.
        if ours and not self.replace and not ours.get("from_file"):
            raise UserError(f"This project has a different {what}, which stays; --replace overwrites it.")
        return True

    def _find(self, table: str, **key: str) -> Row | None:
        test = " AND ".join(f"{name} = :{name}" for name in key)
        rows = read_rows(self.store, f"SELECT * FROM {table} WHERE {test}", key)
        return rows[0] if rows else None


def _flatten(record: Assignment | Check) -> Row:
    fields = record.model_dump(exclude={"source", "source_id"})
    lists = {name: json.dumps(value, ensure_ascii=False) for name, value in fields.items() if isinstance(value, list)}
    return {"copy": record.copy_id} | fields | lists


def _make_ticket() -> str:
    """In the form of the store's own, so that no question stands out."""
    return token_hex(12).upper()
