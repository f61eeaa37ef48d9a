"""Bring the assignments and votes files that project.toml names into the store.

A vote counts only if its batch, copy and annotator match an assignment. The others are reported.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.annotation.row_names import Mention, Name, RowNames
from pipeline.annotation.store.connection import Store, get_mark, open_store, set_mark
from pipeline.annotation.store.mirror import (
    Seating,
    VoteRow,
    mirror_assignments,
    mirror_votes,
    read_mirrored_votes,
    read_seats,
)
from pipeline.annotation.vote_files import AssignmentLine, read_assignment_lines, read_records
from pipeline.project import Project
from pipeline.util.files import digest_path, digest_value
from schemas.errors import UserError
from schemas.vote import Vote

VoteLines = Sequence[tuple[int, Vote]]


def sync_assignments(project: Project) -> None:
    """In a build, make the store mirror the assignments file. The votes file is read only if that needs it."""
    if not (path := _locate(project, "assignments")):
        return
    inputs = digest_value([digest_path(path), digest_path(project.state / "copies.parquet")])
    with open_store(project) as store:
        if get_mark(store, "assignments in a build") == inputs:
            return
    lines = list(read_assignment_lines(path))
    names = RowNames(project, _list_mentions(lines, []), {})
    if names.needs_votes:
        sync_votes(project, in_build=True)
    else:
        _add_assignments(project, path, lines, names)
        names.save(with_votes=False)
    with open_store(project, write=True) as store:
        set_mark(store, "assignments in a build", inputs)


def sync_votes(project: Project, *, in_build: bool = False) -> list[int]:
    """Make the store mirror both files, and return the lines of the votes file that match no assignment."""
    assignments_file, votes_file = _locate(project, "assignments"), _locate(project, "votes")
    paths = [assignments_file, votes_file, project.state / "copies.parquet"] if assignments_file or votes_file else []
    inputs = digest_value([path and digest_path(path) for path in paths])
    with open_store(project) as store:
        if get_mark(store, "votes file") == _describe(store, inputs) and (
            not in_build or get_mark(store, "files in a build") == inputs
        ):
            return list(json.loads(get_mark(store, "unmatched lines") or "[]"))
        seats = read_seats(store)

    # The files are read and compared outside a write transaction, so that people can vote meanwhile.
    assignments = list(read_assignment_lines(assignments_file)) if assignments_file else []
    votes = list(read_records(votes_file, Vote.model_validate_json)) if votes_file else []
    names = RowNames(project, _list_mentions(assignments, votes), seats) if paths else None
    if names and assignments_file and _add_assignments(project, assignments_file, assignments, names):
        seats = {}
    if names and in_build:
        names.save()

    with open_store(project) as store:
        wanted, unmatched = _match_votes(votes, names, seats or read_seats(store)) if names else (set(), [])
        mirrored, description = read_mirrored_votes(store), _describe(store, inputs)
    with open_store(project, write=True) as store:
        mirror_votes(store, gone=mirrored - wanted, new=wanted - mirrored)
        set_mark(store, "votes file", description)
        set_mark(store, "unmatched lines", json.dumps(unmatched))
        if in_build:
            set_mark(store, "files in a build", inputs)
    return unmatched


def _describe(store: Store, inputs: str) -> str:
    """What the mirror was made from. New seats can make a line of the votes file count."""
    return digest_value([inputs, get_mark(store, "assignments")])


def _locate(project: Project, setting: str) -> Path | None:
    name: str | None = getattr(project.settings.annotation, setting)
    if name and not (project.folder / name).is_file():
        raise UserError(f"There is no file {project.folder / name}, which [annotation] names as its {setting}.")
    return project.folder / name if name else None


def _list_mentions(assignments: Sequence[AssignmentLine], votes: VoteLines) -> dict[Name, Mention]:
    mentions: dict[Name, Mention] = defaultdict(Mention)
    for line in assignments:
        mentions[line.name, line.batch].is_assigned = True
    for _, vote in votes:
        mention = mentions[vote.copy_id, vote.batch]
        mention.votes.append(f"{vote.annotator}={vote.choice or ''}")
        mention.digest = vote.digest
    return dict(mentions)


def _add_assignments(project: Project, path: Path, lines: Sequence[AssignmentLine], names: RowNames) -> bool:
    """Return whether the file says anything new."""
    seats: dict[str, tuple[str, str, str]] = {}
    for line in lines:
        seat = line.batch, line.first, line.second
        if seats.setdefault(names.find_copy((line.name, line.batch)), seat) != seat:
            raise UserError(f"{path}, line {line.number}: an earlier line already assigns this item.")
    digest = digest_value(seats)
    with open_store(project, write=True) as store:
        if is_new := get_mark(store, "assignments file") != digest:
            mirror_assignments(store, seats)
            set_mark(store, "assignments file", digest)
    return is_new


def _match_votes(votes: VoteLines, names: RowNames, seats: Mapping[str, Seating]) -> tuple[set[VoteRow], list[int]]:
    matched, unmatched = {}, []
    for line, vote in votes:
        copy = names.find_copy((vote.copy_id, vote.batch))
        if find_mismatch(vote, seats.get(copy)):
            unmatched.append(line)
        else:
            # Someone who submits twice has one vote: the last.
            matched[copy, vote.annotator] = vote.flatten().values()
    return {(*key, *columns) for key, columns in matched.items()}, unmatched


def find_mismatch(vote: Vote, seat: Seating | None) -> str | None:
    """Return why the vote does not count for the copy with this seating, or None if it counts."""
    if not seat or vote.batch != seat.batch or vote.annotator not in (seat.first, seat.second):
        return f"No assignment gives {vote.copy_id} in {vote.batch} to {vote.annotator}."
    if vote.digest and (
        seat.digest not in (None, vote.digest) or json.loads(seat.positions or "null") != vote.positions
    ):
        return f"This project shows {vote.copy_id} with other text, or its options in another order."
    return None
