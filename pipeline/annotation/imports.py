"""Bring the assignments and votes files that project.toml names into the store.

A vote counts only if its batch, copy and annotator match an assignment. The others are reported.
"""

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from pydantic import ValidationError

from pipeline.annotation.store import get_mark, open_store, set_mark
from pipeline.files import digest_path, digest_value
from pipeline.project import Project
from schemas.errors import UserError, suggest
from schemas.settings import describe
from schemas.vote import Vote

ASSIGNMENT_COLUMNS = ("batch", "source", "source_id", "first", "second")

# The file may replace an assignment only while nobody has worked on it.
ADD_ASSIGNMENT = """
INSERT INTO assignments (copy, batch, first, second) VALUES (?, ?, ?, ?)
ON CONFLICT DO UPDATE SET batch = excluded.batch, first = excluded.first, second = excluded.second, digest = NULL
WHERE (batch, first, second) != (excluded.batch, excluded.first, excluded.second) AND NOT reassigned
    AND NOT EXISTS (SELECT 1 FROM votes WHERE votes.copy = excluded.copy)
"""


def sync_assignments(project: Project) -> None:
    path = _locate(project, "assignments")
    if path is None:
        return
    digest = digest_value(digest_path(path))
    with open_store(project, write=True) as store:
        if get_mark(store, "assignments file") != digest:
            store.executemany(ADD_ASSIGNMENT, _read_assignments(path).iter_rows())
            set_mark(store, "assignments file", digest)


def sync_votes(project: Project) -> list[int]:
    """Make the store mirror the votes file, and return the lines that match no assignment."""
    sync_assignments(project)
    path = _locate(project, "votes")
    with open_store(project, write=True) as store:
        digest = digest_value([path and digest_path(path), get_mark(store, "assignments")])
        if get_mark(store, "votes file") != digest:
            matched, unmatched = _match_votes(store, path) if path else ([], [])
            store.execute("DELETE FROM votes WHERE from_file")
            # A vote cast in the app outranks the file's.
            store.executemany("INSERT OR IGNORE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1)", matched)
            set_mark(store, "votes file", digest)
            set_mark(store, "unmatched lines", json.dumps(unmatched))
        return list(json.loads(get_mark(store, "unmatched lines") or "[]"))


def _locate(project: Project, setting: str) -> Path | None:
    name: str | None = getattr(project.settings.annotation, setting)
    if name and not (project.folder / name).is_file():
        raise UserError(f"There is no file {project.folder / name}, which [annotation] names as its {setting}.")
    return project.folder / name if name else None


def _read_assignments(path: Path) -> pl.DataFrame:
    try:
        rows = pl.read_csv(path.read_bytes(), infer_schema=False).rename(lambda name: name.strip().lower())
    except pl.exceptions.PolarsError as error:
        raise UserError(f"{path} is not a CSV file: {str(error).splitlines()[0]}.") from None
    for name in ASSIGNMENT_COLUMNS:
        if name not in rows.columns:
            raise UserError(f'{path} has no column "{name}"; {suggest(name, rows.columns)}')
    cells = pl.col(ASSIGNMENT_COLUMNS)
    rows = rows.select(cells.str.strip_chars().fill_null("")).with_row_index("line", 2)
    rows = rows.filter(pl.any_horizontal(cells != "")).unique(ASSIGNMENT_COLUMNS, keep="first", maintain_order=True)
    rows = rows.with_columns(copy=pl.format("{}:{}", "source", "source_id"))
    faults = {
        "a cell is empty": pl.any_horizontal(cells == ""),
        "one annotator has both seats": pl.col("first") == pl.col("second"),
        "an earlier line already assigns this item": ~pl.col("copy").is_first_distinct(),
    }
    for fault, test in faults.items():
        if (bad := rows.filter(test)).height:
            raise UserError(f"{path}, line {bad['line'][0]}: {fault}.")
    return rows.select("copy", "batch", "first", "second")


def _match_votes(store: sqlite3.Connection, path: Path) -> tuple[list[tuple[object, ...]], list[int]]:
    seats = {copy: seat for copy, *seat in store.execute("SELECT copy, batch, first, second FROM assignments")}
    matched, unmatched = {}, []
    for line, vote in _read_votes(path):
        copy = f"{vote.source}:{vote.source_id}"
        batch, *annotators = seats.get(copy, [None])
        if vote.batch == batch and vote.annotator in annotators:
            edits = vote.edits and vote.edits.model_dump_json(exclude_defaults=True)
            flagged = vote.flagged or vote.flag is not None
            # Someone who submits twice has one vote: the last.
            matched[copy, vote.annotator] = (vote.choice, flagged, vote.flag, vote.note, edits, vote.ms)
        else:
            unmatched.append(line)
    return [(*key, *matched[key]) for key in sorted(matched)], unmatched


def _read_votes(path: Path) -> Iterator[tuple[int, Vote]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield number, Vote.model_validate_json(line)
        except ValidationError as error:
            raise UserError(f"{path}, line {number}: {describe(error)}") from None
