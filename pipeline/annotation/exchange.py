"""Export assignments, votes and decisions as JSON Lines, and import them.

An import is one transaction, and reports each row that it leaves out.
"""

import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any

from pydantic import BaseModel, Discriminator, Tag, TypeAdapter

from pipeline.annotation.foreign_ids import rename_copies, translate_ids
from pipeline.annotation.imports import sync_votes
from pipeline.annotation.last_build import load_build
from pipeline.annotation.merging import DecisionMerger, VoteMerger
from pipeline.annotation.store.connection import open_store, set_mark
from pipeline.annotation.store.decisions import read_decisions
from pipeline.annotation.store.transfer import iterate_assignments, iterate_checks, iterate_votes
from pipeline.annotation.vote_files import read_records
from pipeline.migrations.lasting_ids import give_lasting_ids
from pipeline.project import Project
from pipeline.util.files import digest_path, replacing
from schemas.errors import UserError
from schemas.vote import Assignment, Check, PairDecision, Ruling, SpareVote, Vote

# Which copies came first, were picked and were released: ids and the dev split depend on these.
HISTORY = "history"
# Each kind of line: its "kind" in a file, and its name in the report of an import.
KINDS: dict[type, tuple[str, str]] = {
    Assignment: ("assignment", "assignments"),
    Check: ("check", "check items"),
    Vote: ("vote", "votes"),
    SpareVote: ("spare", "spare votes"),
    Ruling: ("ruling", "rulings"),
    PairDecision: ("pair", "pair decisions"),
}
# Of several lines that agree in these fields, the last counts.
SUBJECT = ("source", "source_id", "batch", "annotator", "a", "b", "decision")


def _tell_kind(row: Any) -> object:
    return row.get("kind", "vote") if isinstance(row, dict) else None


Line = Annotated[
    Annotated[Assignment, Tag("assignment")]
    | Annotated[Check, Tag("check")]
    | Annotated[Vote, Tag("vote")]
    | Annotated[SpareVote, Tag("spare")]
    | Annotated[Ruling, Tag("ruling")]
    | Annotated[PairDecision, Tag("pair")],
    Discriminator(
        _tell_kind,
        custom_error_type="kind",
        custom_error_message='It must be an object whose "kind" is vote, spare, assignment, check, ruling or pair',
    ),
]


def export_annotation(project: Project, folder: Path) -> dict[str, int]:
    """Write the files, and return the number of lines in each."""
    _refuse_own_files(project, folder)
    sync_votes(project)
    with open_store(project) as store:
        files: dict[str, Iterable[BaseModel]] = {
            "assignments.jsonl": iterate_assignments(store),
            "checks.jsonl": iterate_checks(store),
            "votes.jsonl": iterate_votes(store),
            "spare_votes.jsonl": iterate_votes(store, spare=True),
            "decisions.jsonl": (one.record for one in read_decisions(store) if not one.undone),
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


def _write_lines(path: Path, records: Iterable[BaseModel]) -> int:
    count = 0
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        for record in records:
            kind = {} if type(record) is Vote else {"kind": KINDS[type(record)][0]}
            file.write(json.dumps(kind | _list_fields(record), ensure_ascii=False) + "\n")
            count += 1
    return count


def _list_fields(record: BaseModel) -> dict[str, Any]:
    """Its fields without the null ones. A null `choice` has a meaning, so it stays."""
    fields = record.model_dump(mode="json", exclude_none=True)
    if isinstance(record, Check):
        fields["votes"] = {name: _list_fields(vote) for name, vote in record.votes.items()}
    return fields | ({"choice": fields.get("choice")} if hasattr(record, "choice") else {})


def _copy_files(files: Iterable[Path], folder: Path) -> None:
    for file in files:
        with replacing(folder / file.name) as draft:
            shutil.copyfile(file, draft)


@dataclass
class Imported:
    """What an import did."""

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
    lines = _read_lines(files)
    names = {record.decision for _, record in lines[Ruling] if record.decision}

    own_ids = translate_ids(project, (record for kind in lines.values() for _, record in kind), path / HISTORY)

    sync_votes(project)
    report, build = Imported(), load_build(project)
    with open_store(project, write=True) as store:
        votes, decisions = VoteMerger(store, replace), DecisionMerger(store, build, project.profile, names, replace)
        steps: dict[type, Callable[[Any], bool]] = {
            Assignment: votes.add_assignment,
            Check: votes.add_check,
            Vote: votes.add_vote,
            SpareVote: votes.add_vote,
            Ruling: decisions.add,
        }
        for kind, add in steps.items():
            for place, record in lines[kind]:
                try:
                    changed = add(rename_copies(record, own_ids))
                    report.added[KINDS[type(record)][1]] += changed
                    report.unchanged += not changed
                except UserError as cause:
                    report.left_out.append(f"{place}: {cause}")
        if report.added["assignments"]:
            set_mark(store, "imports", token_hex(8))
    if decisions.lapsed:
        report.notes.append(
            f"Decisions on rows that the last build lacks: {decisions.lapsed:,}. They apply if those rows come back."
        )
    report.notes += _adopt_history(project, sorted((path / HISTORY).glob("*.parquet")))
    return report


def _read_lines(files: list[Path]) -> dict[type, list[tuple[str, Any]]]:
    """Each record with its file and line, by kind. Decisions on pairs stay among the rulings, to keep their order."""
    parse = TypeAdapter[Any](Line).validate_json
    lines: dict[type, dict[object, tuple[str, Any]]] = defaultdict(dict)
    for file in files:
        for number, record in read_records(file, parse):
            kind = Ruling if isinstance(record, PairDecision) else type(record)
            lines[kind][tuple(getattr(record, name, None) for name in SUBJECT)] = f"{file.name}, line {number}", record
    return {kind: list(lines[kind].values()) for kind in KINDS}


def _adopt_history(project: Project, files: list[Path]) -> list[str]:
    if not any(project.state.glob("*.parquet")):
        _copy_files(files, project.state)
        # An export of format 1 has the files of that format.
        give_lasting_ids(project.state)
        return []
    if all(digest_path(file) == digest_path(project.state / file.name) for file in files):
        return []
    return ["This project was built before: it keeps its own ids and dev split, which may differ from the export's."]
