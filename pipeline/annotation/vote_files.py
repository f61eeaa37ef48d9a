"""Read files of assignments (CSV) and of votes (JSON Lines)."""

import csv
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from pipeline.sources.table.column_names import fold
from pipeline.sources.table.grid import DELIMITERS
from pipeline.util.limits import MAX_TITLE_ROWS
from pipeline.util.text_files import read_text
from schemas.errors import FileError, UserError
from schemas.settings import describe

Parsed = TypeVar("Parsed")
ASSIGNMENT_COLUMNS = ("batch", "source", "source_id", "first", "second")


class AssignmentLine(NamedTuple):
    """A line of an assignments file. `name` is "source:source_id"."""

    number: int
    name: str
    batch: str
    first: str
    second: str


def read_assignment_lines(path: Path) -> Iterator[AssignmentLine]:
    """Yield each line, or raise an error that names the first unusable one."""
    for line, cells in _read_cells(path):
        batch, source, source_id, first, second = cells
        if "" in cells:
            raise UserError(f'{path}, line {line}: its "{ASSIGNMENT_COLUMNS[cells.index("")]}" is empty.')
        if first == second:
            raise UserError(f"{path}, line {line}: one annotator has both seats.")
        yield AssignmentLine(line, f"{source}:{source_id}", batch, first, second)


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
