"""Read the file that a source's `keys` names as lines, whether it is a document or a table."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import polars as pl

from pipeline.documents.formats import read_lines
from pipeline.documents.lines import Cell, Line, Link, Span
from pipeline.sources.disk import find_files, read_checked
from pipeline.sources.table.records import parse_json
from pipeline.sources.table.xlsx import read_cells
from pipeline.util.text_files import read_text
from schemas.errors import FileError, UserError

# The rows of each table, by its title.
Tables = dict[str, Iterable[Sequence[object]]]


def read_key_file(path: Path, project_folder: Path, encoding: str = "utf-8") -> list[Line]:
    """The lines of a key file. One that cannot be read stops the build, since its questions would lose their keys."""
    if path.is_dir():
        raise UserError(f"`keys` names the folder {path}; name one file, and give each document its own source.")
    find_files(path, (), project_folder)
    try:
        lines = read_checked(path, lambda: _read(path, encoding))
    except FileError as error:
        raise UserError(f"The key file {path.name}: {error}") from None
    if not lines:
        raise UserError(f"The key file {path.name} has no text; type its keys into a text file, as in: 1. B")
    return lines


def _read(path: Path, encoding: str) -> list[Line]:
    try:
        match path.suffix.lower():
            case ".csv" | ".tsv":
                text = read_text(path, encoding)
                tables: Tables = {"": csv.reader(text.split("\n"), delimiter=max("\t;,|", key=text.count))}
            case ".xlsx" | ".xlsm":
                tables = dict(read_cells(path))
            case ".json":
                tables = _list_json_tables(parse_json(read_text(path, encoding)))
            case ".jsonl" | ".ndjson":
                tables = _list_json_tables(list(map(parse_json, read_text(path, encoding).strip().split("\n"))))
            case ".parquet":
                tables = _list_json_tables(pl.read_parquet(path, glob=False).to_dicts())
            case _:
                return read_lines(path, encoding)
        return list(_write_tables(tables))
    except (csv.Error, json.JSONDecodeError, RecursionError, pl.exceptions.PolarsError) as error:
        raise FileError(f"it is not a sound {path.suffix} file ({error}).") from None


def _list_json_tables(value: object) -> Tables:
    """{"1": "B"}, a list of objects, or either under the name of each variant. A bare list has no numbers."""
    if isinstance(value, list):
        records = [record for record in value if isinstance(record, dict)]
        names = list(dict.fromkeys(name for record in records for name in record))
        return {"": [names, *([record.get(name) for name in names] for record in records)]}
    if not isinstance(value, dict):
        return {}
    inner = {name: part for name, part in value.items() if isinstance(part, dict | list) and not name.isdecimal()}
    return {name: _list_json_tables(part).get("", []) for name, part in inner.items()} or {"": value.items()}


def _write_tables(tables: Tables) -> Iterator[Line]:
    for table, (title, rows) in enumerate(tables.items()):
        if title:
            yield Line((Span(title),), "row", 1, Link.HEADING)
        for number, row in enumerate(_put_numbers_first(list(rows)), 1):
            for column, cell in enumerate(row):
                text = ", ".join(map(str, cell)) if isinstance(cell, list) else "" if cell is None else str(cell)
                if text.strip():
                    yield Line((Span(" ".join(text.split())),), "row", number, cell=Cell(table, number, column))


def _put_numbers_first(rows: list[Sequence[object]]) -> list[Sequence[object]]:
    """Swap the two columns of a table that has its keys before its question numbers."""
    filled = [cells for row in rows if (cells := [str(cell).strip() for cell in row if cell not in (None, "")])]
    pairs = [cells for cells in filled if len(cells) == 2]

    def counts_up(column: int) -> bool:
        numbers = [int(pair[column]) for pair in pairs if pair[column].isdecimal() and len(pair[column]) < 7]
        return len(numbers) >= max(3, len(pairs) - 1) and all(a < b for a, b in pairwise(numbers))

    if any(len(cells) > 2 for cells in filled) or counts_up(0) or not counts_up(1):
        return rows
    return [[cell for cell in row if cell not in (None, "")][::-1] for row in rows]
