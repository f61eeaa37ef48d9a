"""Read rows of cells under a header: CSV and TSV here, and the header of a worksheet too."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl

from pipeline.sources.letters import Alphabets
from pipeline.sources.table.column_names import ROLES, list_names
from pipeline.sources.table.layout import ANSWER_ROLES, Layout, find_layout, pick
from pipeline.sources.table.settings import TableSource
from pipeline.sources.table.sheet import SAMPLED_CELLS, Block, Cells, Sheet, Unreadable
from pipeline.util import limits
from schemas.errors import FileError
from schemas.ledger import Reason

DELIMITERS = ",;\t|"
Row = tuple[int, list[Any] | Unreadable]


class NoHeader(FileError):
    """`likeness` is how much the best row looked like a header, to choose which complaint to show."""

    def __init__(self, cause: str, likeness: tuple[bool, int]) -> None:
        super().__init__(cause)
        self.likeness = likeness


def read_delimited(text: str, source: TableSource, alphabets: Alphabets) -> Sheet:
    """The delimiter is the one under which the file has a header."""
    csv.field_size_limit(limits.MAX_FILE_BYTES)
    lines = [line + "\n" for line in text.split("\n")]
    faults = []
    for delimiter in DELIMITERS:
        try:
            return read_grid("line", _split_rows(lines, delimiter), source, alphabets, is_delimited=True)
        except NoHeader as fault:
            faults.append(fault)
    raise max(faults, key=lambda fault: fault.likeness)


def read_grid(
    unit: str, rows: Iterable[Row], source: TableSource, alphabets: Alphabets, *, is_delimited: bool = False
) -> Sheet:
    filled: Iterator[Row] = (row for row in rows if isinstance(row[1], Unreadable) or not _is_blank(row[1]))
    header, layout, filled = _find_header(filled, source, alphabets)
    width = len(header)
    if repeated := [name for name in layout.used if header.count(name) > 1]:
        raise FileError(f'{header.count(repeated[0])} columns are named "{repeated[0]}"; rename all but one.')
    # A row that ends before its key may have lost an option, and would offer the key in its place.
    needed = max((header.index(name) + 1 for role in ANSWER_ROLES for name in layout.roles.get(role, ())), default=0)
    body = list(filled)
    usual = Counter(len(cells) for _, cells in body if isinstance(cells, list)).most_common(1)
    # Where the last column may be empty, an empty cell too many can hide a shift.
    may_hide = any(isinstance(cells, list) and len(cells) == width and _is_blank(cells[-1:]) for _, cells in body)
    numbers, kept, faults = [], [], {}
    for number, cells in body:
        if isinstance(cells, Unreadable):
            faults[number] = cells
        elif is_delimited and (
            len(cells) < needed
            or (len(cells) > width and (not _is_blank(cells[width:]) or (may_hide and len(cells) != usual[0][0])))
        ):
            faults[number] = Unreadable(
                f"it has {len(cells)} cells under a header of {width}; look for a lost or unquoted delimiter."
            )
        elif cells[:width] != header:  # Files that were joined repeat their header.
            numbers.append(number)
            kept.append(cells + [None] * (width - len(cells)) if len(cells) < width else cells)
    columns: dict[str, Cells] = {
        name: [cells[place] for cells in kept[:SAMPLED_CELLS]] for place, name in enumerate(header) if name
    }
    for name in layout.used:
        place = header.index(name)
        columns[name] = [cells[place] for cells in kept]
    return Sheet(unit, [Block(pl.Series(numbers, dtype=pl.UInt32), columns)], faults)


def _is_blank(cells: Sequence[Any]) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells)


def _find_header(
    rows: Iterator[Row], source: TableSource, alphabets: Alphabets
) -> tuple[list[str], Layout, Iterator[Row]]:
    top = list(islice(rows, limits.MAX_TITLE_ROWS + 1))
    if not top:
        raise FileError("it is empty.", Reason.NO_QUESTIONS)
    if source.header:
        widths = [len(cells) for _, cells in top if isinstance(cells, list)]
        if len(source.header) not in widths:
            raise NoHeader(f"no row has the {len(source.header)} cells that `header` names.", (False, 0))
        return list(source.header), find_layout(source.header, source.columns, alphabets), chain(top, rows)
    faults = [NoHeader("it has no header.", (False, 0))]
    for place, (_, cells) in enumerate(top):
        if isinstance(cells, Unreadable):
            continue
        if len(cells) > limits.MAX_COLUMNS:
            faults.append(NoHeader(f"it has more than {limits.MAX_COLUMNS:,} columns.", (False, len(cells))))
            continue
        names = [cell if isinstance(cell, str) else "" for cell in cells]
        try:
            return names, find_layout(names, source.columns, alphabets), chain(top[place + 1 :], rows)
        except FileError as error:
            usual = bool(pick(names, chain(*map(list_names, ROLES))))
            advice = "" if usual else " If it has no header, list its columns in the `header` setting."
            faults.append(NoHeader(f"{error}{advice}", (usual, len(names))))
    raise max(faults, key=lambda fault: fault.likeness)


def _split_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """A stray quotation mark costs its own line, and never swallows those below."""
    start = width = 0
    while start < len(lines):
        first = start
        following = (lines[number] for number in range(first, len(lines)))
        reader = csv.reader(following, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                end = first + reader.line_num
                if end - start > 1 and _swallows_rows(lines[start:end], delimiter, width):
                    raise csv.Error
                width = max(width, len(cells)) if start <= limits.MAX_TITLE_ROWS else width
                yield start + 1, cells
                start = end
        except csv.Error:
            # Writers that quote nothing leave a cell such as: "Abai" is a novel by whom?
            cells = lines[start].removesuffix("\n").split(delimiter)
            whole = len(cells) == width and not any(cell.count('"') % 2 for cell in cells)
            start += 1
            yield start, cells if whole else Unreadable("a quotation mark is not closed, or not doubled inside a cell.")


def _swallows_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether a "cell" of several lines is whole rows between two stray marks, such as an opener and an inch sign."""
    # A comma in prose has a space after it.
    counts = {line.count(delimiter) - line.count(f"{delimiter} ") for line in lines if line.strip()}
    return width > 3 and counts == {width - 1}
