"""Bring the assignments and votes files that project.toml names into the store.

A vote counts only if its batch, copy and annotator match an assignment. The others are reported.
"""

import json
from collections.abc import Callable
from pathlib import Path

import polars as pl

from pipeline.annotation.row_names import RowNames
from pipeline.annotation.store.connection import Store, get_mark, open_store, set_mark
from pipeline.annotation.store.mirror import (
    VOTE_COLUMNS,
    mirror_assignments,
    mirror_votes,
    read_mirrored_votes,
    read_seats,
)
from pipeline.annotation.vote_files import read_assignments_file, read_votes_file
from pipeline.project import Project
from pipeline.tables.groups import add_columns
from pipeline.util.files import digest_path, digest_value
from schemas.errors import UserError


def sync_assignments(project: Project) -> None:
    """In a build, make the store mirror the assignments file. The votes file is read only if that needs it."""
    if not (path := _locate(project, "assignments")):
        return
    inputs = digest_value([digest_path(path), digest_path(project.state / "copies.parquet")])
    with open_store(project) as store:
        if get_mark(store, "assignments in a build") == inputs:
            return
        seats = read_seats(store)
    lines = read_assignments_file(path)
    names = RowNames(project, lines, read_votes_file(None), seats)
    if names.needs_votes:
        sync_votes(project, in_build=True)
    else:
        _add_assignments(project, path, names.add_copies(lines))
        names.save(with_votes=False)
    with open_store(project, write=True) as store:
        set_mark(store, "assignments in a build", inputs)


def sync_votes(project: Project, *, in_build: bool = False) -> list[int]:
    """Make the store mirror both files, and return the lines of the votes file that match no assignment."""
    assignments_file, votes_file = _locate(project, "assignments"), _locate(project, "votes")
    paths = [assignments_file, votes_file, project.state / "copies.parquet"] if assignments_file or votes_file else []
    inputs = digest_value([path and digest_path(path) for path in paths])
    with open_store(project) as store:
        before = _describe(store, inputs)
        if get_mark(store, "votes file") == before and (not in_build or get_mark(store, "files in a build") == inputs):
            return list(json.loads(get_mark(store, "unmatched lines") or "[]"))
        seats = read_seats(store)

    # The files are read and compared outside a write transaction, so that people can vote meanwhile.
    votes = _name_copies(project, assignments_file, votes_file, seats, in_build)
    with open_store(project) as store:
        description = _describe(store, inputs)
        # The seats are read again only if they have changed, as the assignments file may have made them do.
        wanted, unmatched = _match_votes(votes, seats if description == before else read_seats(store))
        mirrored = read_mirrored_votes(store)
    gone, new = _subtract(mirrored, wanted), _subtract(wanted, mirrored)
    with open_store(project, write=True) as store:
        mirror_votes(store, gone, new)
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


def _name_copies(
    project: Project, assignments_file: Path | None, votes_file: Path | None, seats: pl.DataFrame, in_build: bool
) -> pl.DataFrame:
    """Read both files and add the assignments. Return the lines of the votes file, each with its `copy`."""
    assignments, votes = read_assignments_file(assignments_file), read_votes_file(votes_file)
    if not (assignments_file or votes_file):
        return votes.with_columns(copy="name")
    names = RowNames(project, assignments, votes, seats)
    if assignments_file:
        _add_assignments(project, assignments_file, names.add_copies(assignments))
    if in_build:
        names.save()
    return names.add_copies(votes)


def _add_assignments(project: Project, path: Path, lines: pl.DataFrame) -> None:
    seats = lines.unique(["copy", "batch", "first", "second"], keep="first", maintain_order=True)
    if (repeated := seats.filter(~pl.col("copy").is_first_distinct())).height:
        raise UserError(f"{path}, line {repeated['line'][0]}: an earlier line already assigns this item.")
    digest = digest_value(seats.drop("line", "name").write_csv())
    with open_store(project, write=True) as store:
        if get_mark(store, "assignments file") != digest:
            mirror_assignments(store, seats)
            set_mark(store, "assignments file", digest)


def _match_votes(votes: pl.DataFrame, seats: pl.DataFrame) -> tuple[pl.DataFrame, list[int]]:
    """The VOTE_COLUMNS of the votes that count, and the lines of the others."""
    both = add_columns(
        votes, seats.rename({name: f"{name}_shown" for name in ("batch", "digest", "positions")}), "copy"
    )
    counts = _ask(both, is_seated, "batch", "annotator", "batch_shown", "first", "second")
    exported = (counts & (both["digest"].fill_null("") != "")).arg_true()
    counts.scatter(
        exported, _ask(both[exported], is_same_text, "digest", "positions", "digest_shown", "positions_shown")
    )
    # Someone who submits twice has one vote: the last.
    is_last = pl.struct("copy", "annotator", counts.alias("counts")).is_last_distinct()
    return votes.select(*VOTE_COLUMNS).filter(counts, is_last), votes["line"].filter(~counts).to_list()


def _ask(rows: pl.DataFrame, test: Callable[..., bool], *columns: str) -> pl.Series:
    """The test's answer to each row's values in these columns. It is called once for each distinct set of them."""
    cases = rows.select(columns).unique()
    cases = cases.with_columns(answer=pl.Series([test(*case) for case in cases.iter_rows()], dtype=pl.Boolean))
    return rows.select(columns).join(cases, on=columns, nulls_equal=True, maintain_order="left")["answer"]


def _subtract(votes: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    return votes.join(others, on=votes.columns, how="anti", nulls_equal=True)


def is_seated(batch: str, annotator: str, assigned_batch: str | None, first: str | None, second: str | None) -> bool:
    """Whether a vote's batch and annotator fit the assignment of its copy."""
    return batch == assigned_batch and annotator in (first, second)


def is_same_text(digest: str, positions: str | None, shown_digest: str | None, shown_positions: str | None) -> bool:
    """Whether an exported vote was cast on the text that this project shows, in the same order. Positions are JSON."""
    return shown_digest in (None, digest) and json.loads(positions or "null") == json.loads(shown_positions or "null")
