"""Export assignments, votes and decisions as JSON Lines, and import them.

An import is one transaction, and reports each row that it leaves out.
"""

import json
import shutil
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any

from pydantic import Discriminator, Tag, TypeAdapter

from pipeline.annotation.imports import read_records, sync_votes
from pipeline.annotation.last_build import load_build
from pipeline.annotation.merging import Merger
from pipeline.annotation.store.connection import Row, iterate_rows, open_store, read_rows, set_mark
from pipeline.project import Project
from pipeline.util.files import digest_path, replacing
from schemas.errors import UserError
from schemas.vote import Assignment, Check, PairDecision, Ruling, Vote

# Which copies came first, were picked and were released: ids and the dev split depend on these.
HISTORY = "history"
JSON_COLUMNS = ("options", "positions", "disguise", "edits", "weighed")
ANSWER = "choice, flagged, flag, note, edits, ms"
VOTES = f"""
SELECT batch, copy, annotator, {ANSWER}, digest, positions FROM assignments JOIN votes USING (copy)
WHERE annotator IN (first, second) ORDER BY assignments.rowid, annotator
"""
RULINGS = """
SELECT 'ruling' AS kind, copy, digest, choice, edits, note, decision, (
    SELECT json_group_array(json_array(digest, claimed, upheld)) FROM weighed WHERE weighed.decision = rulings.decision
) AS weighed FROM rulings ORDER BY number
"""
PAIRS = "SELECT 'pair' AS kind, a, b, same, decision FROM pairs ORDER BY a, b"


def _tell_kind(row: Any) -> object:
    return row.get("kind", "vote") if isinstance(row, dict) else None


Line = Annotated[
    Annotated[Assignment, Tag("assignment")]
    | Annotated[Check, Tag("check")]
    | Annotated[Vote, Tag("vote")]
    | Annotated[Ruling, Tag("ruling")]
    | Annotated[PairDecision, Tag("pair")],
    Discriminator(
        _tell_kind,
        custom_error_type="kind",
        custom_error_message='It must be an object whose "kind" is vote, assignment, check, ruling or pair',
    ),
]


def export_annotation(project: Project, folder: Path) -> dict[str, int]:
    """Write the files, and return the number of lines in each."""
    _refuse_own_files(project, folder)
    sync_votes(project)
    with open_store(project) as store:
        files: dict[str, Iterable[Row]] = {
            "assignments.jsonl": iterate_rows(store, "SELECT 'assignment' AS kind, * FROM assignments ORDER BY rowid"),
            "checks.jsonl": _read_checks(store),
            "votes.jsonl": iterate_rows(store, VOTES),
            "decisions.jsonl": read_rows(store, RULINGS) + read_rows(store, PAIRS),
        }
        counts = {name: _write_lines(folder / name, rows) for name, rows in files.items()}
    _copy_files(project.state.glob("*.parquet"), folder / HISTORY)
    return counts


def _refuse_own_files(project: Project, folder: Path) -> None:
    if folder.resolve() == project.folder:
        raise UserError(f"An export could overwrite files in {folder}; name a folder of its own.")
    votes = project.settings.annotation.votes
    if votes and (project.folder / votes).resolve() == (folder / "votes.jsonl").resolve():
        raise UserError(f"An export would overwrite {votes}, which project.toml reads; name another folder.")


def _read_checks(store: sqlite3.Connection) -> Iterator[Row]:
    for check in read_rows(store, "SELECT 'check' AS kind, * FROM checks ORDER BY batch, copy"):
        votes = read_rows(store, f"SELECT annotator, {ANSWER} FROM check_votes WHERE ticket = ?", (check["ticket"],))
        yield check | {"votes": {vote.pop("annotator"): _unfold(vote) for vote in votes}}


def _unfold(row: Row) -> Row:
    """A row of the store as a line of a file."""
    line: Row = {}
    for name, value in row.items():
        if name == "copy":
            line["source"], _, line["source_id"] = value.partition(":")
        elif name == "choice" or (value is not None and name != "ticket"):
            line[name] = json.loads(value) if name in JSON_COLUMNS else value
    return line | {name: bool(line[name]) for name in ("flagged", "same", "second_waits") if name in line}


def _write_lines(path: Path, rows: Iterable[Row]) -> int:
    count = 0
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            file.write(json.dumps(_unfold(row), ensure_ascii=False) + "\n")
            count += 1
    return count


def _copy_files(files: Iterable[Path], folder: Path) -> None:
    for file in files:
        with replacing(folder / file.name) as draft:
            shutil.copyfile(file, draft)


@dataclass
class Imported:
    added: Counter[str] = field(default_factory=Counter)
    unchanged: int = 0
    # A sentence on each row that was left out, with its file and line.
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_annotation(project: Project, path: Path, *, replace: bool = False) -> Imported:
    """Import a file, or an export's folder. With `replace`, its votes and decisions outrank the project's."""
    files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    if not files or not files[0].is_file():
        raise UserError(f"There is no JSON Lines file at {path}.")
    parse = TypeAdapter[Any](Line).validate_json
    # Of several rows about one thing, the last counts.
    lines: dict[type, dict[object, tuple[str, Any]]] = defaultdict(dict)
    for file in files:
        for number, record in read_records(file, parse):
            key = (getattr(record, name, None) for name in ("source", "source_id", "batch", "annotator", "a", "b"))
            lines[type(record)][tuple(key)] = f"{file.name}, line {number}", record

    sync_votes(project)
    report, build = Imported(), load_build(project)
    with open_store(project, write=True) as store:
        merger = Merger(store, build, replace)
        steps: dict[str, tuple[type, Any]] = {
            "assignments": (Assignment, merger.add_assignment),
            "check items": (Check, merger.add_check),
            "votes": (Vote, merger.add_vote),
            "rulings": (Ruling, merger.add_ruling),
            "pair decisions": (PairDecision, merger.add_pair),
        }
        for name, (kind, add) in steps.items():
            for place, record in lines[kind].values():
                try:
                    changed = add(record)
                    report.added[name] += changed
                    report.unchanged += not changed
                except UserError as cause:
                    report.left_out.append(f"{place}: {cause}")
        if report.added["assignments"]:
            set_mark(store, "imports", token_hex(8))
    report.notes += _adopt_history(project, sorted((path / HISTORY).glob("*.parquet")))
    return report


def _adopt_history(project: Project, files: list[Path]) -> list[str]:
    if not any(project.state.glob("*.parquet")):
        _copy_files(files, project.state)
    if all(digest_path(file) == digest_path(project.state / file.name) for file in files):
        return []
    return ["This project was built before: it keeps its own ids and dev split, which may differ from the export's."]
