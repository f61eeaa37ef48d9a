"""Read files of assignments (CSV) and of votes (JSON Lines)."""

import csv
import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TypeVar

import polars as pl
from pydantic import ValidationError

from pipeline.annotation.store.mirror import ANSWER_COLUMNS
from pipeline.sources.table.column_names import fold
from pipeline.sources.table.grid import DELIMITERS
from pipeline.tables.batches import tabulate_rows
from pipeline.util.limits import MAX_TITLE_ROWS
from pipeline.util.text_files import read_text
from schemas.errors import FileError, UserError
from schemas.settings import describe
from schemas.tables import lay_out
from schemas.vote import Vote

Parsed = TypeVar("Parsed")
ASSIGNMENT_COLUMNS = ("batch", "source", "source_id", "first", "second")
# The lines of the two files. `name` is "source:source_id".
ASSIGNMENT_LINES = lay_out({"line": pl.Int64} | dict.fromkeys(("name", "batch", "first", "second"), pl.String))
VOTE_LINES = lay_out(
    {"line": pl.Int64}
    | dict.fromkeys(("name", "batch", "annotator", "digest"), pl.String)
    | {"positions": pl.String}  # JSON
    | ANSWER_COLUMNS
)


def read_assignments_file(path: Path | None) -> pl.DataFrame:
    """Return the ASSIGNMENT_LINES, or raise an error that names the first unusable line."""
    return tabulate_rows(_list_assignments(path) if path else (), ASSIGNMENT_LINES)


def read_votes_file(path: Path | None) -> pl.DataFrame:
    """Return the VOTE_LINES, or raise an error that names the first unusable line."""
    return tabulate_rows(_list_votes(path) if path else (), VOTE_LINES)


def _list_votes(path: Path) -> Iterator[tuple[object, ...]]:
    for line, vote in read_records(path, Vote.model_validate_json):
        positions = None if vote.positions is None else json.dumps(vote.positions)
        yield line, vote.copy_id, vote.batch, vote.annotator, vote.digest, positions, *vote.flatten().values()


def _list_assignments(path: Path) -> Iterator[tuple[object, ...]]:
    for line, cells in _read_cells(path):
        batch, source, source_id, first, second = cells
        if "" in cells:
            raise UserError(f'{path}, line {line}: its "{ASSIGNMENT_COLUMNS[cells.index("")]}" is empty.')
        if first == second:
            raise UserError(f"{path}, line {line}: one annotator has both seats.")
        yield line, f"{source}:{source_id}", batch, first, second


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


def read_records(path: Path, parse: Callable[[str], Parsed]) -> Iterator[tuple[int, Parsed]]:
    """Each line of a JSON Lines file, with its number."""
    for number, line in enumerate(_read_lines(path), 1):
        # Files that were joined keep their byte order marks.
        if record := line.removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}").strip():
            try:
                yield number, parse(record)
            except ValidationError as error:
                raise UserError(f"{path}, line {number}: {describe(error)}") from None
