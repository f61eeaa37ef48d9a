"""Bring the assignments and votes files that project.toml names into the store.

A vote counts only if its batch, copy and annotator match an assignment. The others are reported.
"""

import csv
import json
import sqlite3
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from pipeline.annotation.store.connection import get_mark, open_store, set_mark
from pipeline.project import Project
from pipeline.sources.table.column_names import fold
from pipeline.sources.table.grid import DELIMITERS
from pipeline.util.files import digest_path, digest_value
from pipeline.util.limits import MAX_TITLE_ROWS
from pipeline.util.text_files import read_text
from schemas.errors import FileError, UserError
from schemas.settings import describe
from schemas.vote import Vote

Parsed = TypeVar("Parsed")
# Copy -> its batch, two annotators, digest and positions.
Seats = dict[str, tuple[Any, ...]]

ASSIGNMENT_COLUMNS = ("batch", "source", "source_id", "first", "second")

# The file may correct an assignment, unless that would cost a vote cast in the app. Its letters follow the source's
# order, so it takes over a shuffled copy only while that has no votes, and the copy is then recorded anew.
ADD_ASSIGNMENT = """
INSERT INTO assignments (copy, batch, first, second) VALUES (?, ?, ?, ?)
ON CONFLICT DO UPDATE SET batch = excluded.batch, first = excluded.first, second = excluded.second,
    digest = iif(positions IS NULL, digest, NULL)
WHERE (batch, first, second) != (excluded.batch, excluded.first, excluded.second) AND NOT reassigned AND NOT EXISTS (
    SELECT 1 FROM votes WHERE votes.copy = excluded.copy
    AND (positions IS NOT NULL OR NOT from_file AND annotator NOT IN (excluded.first, excluded.second))
)
"""
VOTE_COLUMNS = "copy, annotator, choice, flagged, flag, note, edits, ms"
# A vote cast in the app outranks the file's.
MIRROR_VOTE = f"INSERT OR IGNORE INTO votes ({VOTE_COLUMNS}, from_file) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1)"


def sync_assignments(project: Project) -> None:
    path = _locate(project, "assignments")
    if path is None:
        return
    digest = digest_value(digest_path(path))
    with open_store(project, write=True) as store:
        if get_mark(store, "assignments file") != digest:
            store.executemany(ADD_ASSIGNMENT, _read_assignments(path))
            set_mark(store, "assignments file", digest)


def sync_votes(project: Project) -> list[int]:
    """Make the store mirror the votes file, and return the lines that match no assignment."""
    sync_assignments(project)
    path = _locate(project, "votes")
    # The file is compared in a transaction that only reads, so that people can vote meanwhile.
    with open_store(project) as store:
        digest = digest_value(path and [digest_path(path), get_mark(store, "assignments")])
        if get_mark(store, "votes file") == digest:
            return list(json.loads(get_mark(store, "unmatched lines") or "[]"))
        wanted, unmatched = _match_votes(store, path) if path else (set(), [])
        mirrored = set(store.execute(f"SELECT {VOTE_COLUMNS} FROM votes WHERE from_file"))
    with open_store(project, write=True) as store:
        gone = (vote[:2] for vote in mirrored - wanted)
        store.executemany("DELETE FROM votes WHERE copy = ? AND annotator = ? AND from_file", gone)
        store.executemany(MIRROR_VOTE, sorted(wanted - mirrored))
        set_mark(store, "votes file", digest)
        set_mark(store, "unmatched lines", json.dumps(unmatched))
    return unmatched


def _locate(project: Project, setting: str) -> Path | None:
    name: str | None = getattr(project.settings.annotation, setting)
    if name and not (project.folder / name).is_file():
        raise UserError(f"There is no file {project.folder / name}, which [annotation] names as its {setting}.")
    return project.folder / name if name else None


def _read_assignments(path: Path) -> list[tuple[str, ...]]:
    assigned: dict[str, tuple[str, ...]] = {}
    for line, cells in _read_cells(path):
        batch, source, source_id, first, second = cells
        copy = f"{source}:{source_id}"
        if "" in cells:
            raise UserError(f'{path}, line {line}: its "{ASSIGNMENT_COLUMNS[cells.index("")]}" is empty.')
        if first == second:
            raise UserError(f"{path}, line {line}: one annotator has both seats.")
        if assigned.setdefault(copy, (batch, first, second)) != (batch, first, second):
            raise UserError(f"{path}, line {line}: an earlier line already assigns this item.")
    return [(copy, *seats) for copy, seats in assigned.items()]


def _read_cells(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The cells under ASSIGNMENT_COLUMNS, by line. As in a table source, the header tells the delimiter."""
    lines, wanted = _read_lines(path), [fold(name) for name in ASSIGNMENT_COLUMNS]
    try:
        headers = (
            (number, delimiter, [fold(name) for name in next(csv.reader([line], delimiter=delimiter))])
            for number, line in enumerate(lines[: MAX_TITLE_ROWS + 1], 1)
            for delimiter in DELIMITERS
        )
        start, delimiter, names = max(headers, key=lambda header: len(set(wanted).intersection(header[2])))
        for name in ASSIGNMENT_COLUMNS:
            if names.count(fold(name)) != 1:
                raise UserError(f'{path} needs one column "{name}"; its header must be {",".join(ASSIGNMENT_COLUMNS)}.')
        places = [names.index(name) for name in wanted]
        fold_cell = cache(fold)
        rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        for row in rows:
            cells = [row[place].strip() if place < len(row) else "" for place in places]
            if any(cells) and [fold_cell(cells[0]), fold_cell(cells[1])] != wanted[:2]:
                yield start + rows.line_num, cells
    except csv.Error as error:
        raise UserError(f"{path} is not a CSV file: {error}.") from None


def _read_lines(path: Path) -> list[str]:
    try:
        return read_text(path, "utf-8").split("\n")
    except FileError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8.") from None


def _match_votes(store: sqlite3.Connection, path: Path) -> tuple[set[tuple[Any, ...]], list[int]]:
    seats = read_seats(store)
    matched, unmatched = {}, []
    for line, vote in read_records(path, Vote.model_validate_json):
        if not find_mismatch(vote, seats):
            # Someone who submits twice has one vote: the last.
            matched[vote.copy_id, vote.annotator] = vote.flatten().values()
        else:
            unmatched.append(line)
    return {(*key, *columns) for key, columns in matched.items()}, unmatched


def read_seats(store: sqlite3.Connection) -> Seats:
    rows = store.execute("SELECT copy, batch, first, second, digest, positions FROM assignments")
    return {row[0]: row[1:] for row in rows}


def find_mismatch(vote: Vote, seats: Seats) -> str | None:
    """Why the vote does not count, if it does not."""
    batch, first, second, digest, positions = seats.get(vote.copy_id) or (None,) * 5
    if vote.batch != batch or vote.annotator not in (first, second):
        return f"No assignment gives {vote.copy_id} in {vote.batch} to {vote.annotator}."
    if vote.digest and (digest not in (None, vote.digest) or json.loads(positions or "null") != vote.positions):
        return f"This project shows {vote.copy_id} with other text, or its options in another order."
    return None


def read_records(path: Path, parse: Callable[[str], Parsed]) -> Iterator[tuple[int, Parsed]]:
    """Each line of a JSON Lines file, with its number."""
    for number, line in enumerate(_read_lines(path), 1):
        # Files that were joined keep their byte order marks.
        if record := line.removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}").strip():
            try:
                yield number, parse(record)
            except ValidationError as error:
                raise UserError(f"{path}, line {number}: {describe(error)}") from None
