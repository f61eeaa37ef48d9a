"""Read JSON, JSON Lines, JavaScript and Parquet. Numbers stay as typed: 1.50 is not 1.5."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.sources.table.javascript import list_literals
from pipeline.sources.table.nested import list_records
from pipeline.sources.table.sheet import TOO_DEEP, Block, Cells, Sheet, Unreadable
from pipeline.util import limits
from pipeline.util.text_files import read_text
from schemas.errors import FileError
from schemas.ledger import Reason

SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

# The JSON that polars is known to read as Python's parser does. It would rewrite other numbers.
UNICODE_ESCAPE = r"\\u(?i:[0-9a-cef][0-9a-f]{3})"
STRING = rf'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|{UNICODE_ESCAPE})*"'
SCALAR = rf"(?:{STRING}|0|-?[1-9][0-9]{{0,14}}|true|false|null)"
STRINGS = rf"\[(?:{STRING}(?:, ?{STRING})*)?\]"
MAX_SHAPES, MAX_SHAPE_FIELDS, MIN_SHAPE_LINES = 4, 40, 200
SLICE_LINES = 20_000


def _make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs):
        made |= {name: Unreadable(f'has "{name[:40]}" twice.') for name, value in pairs if made[name] != value}
    return made


# pandas writes an empty cell as NaN.
parse_json = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, object_pairs_hook=_make_object, strict=False
).decode


def read_json(text: str, question: str | None, read_lists: Callable[[list[Any]], Sheet] | None = None) -> Sheet:
    """One document: a list of questions, or any objects and lists around such lists.

    A list of lists, which has no names, goes to `read_lists`.
    """
    try:
        document = parse_json(text)
    except RecursionError:
        raise FileError(TOO_DEEP.cause, TOO_DEEP.reason) from None
    except json.JSONDecodeError as error:
        if not text.strip() or (error.msg == "Extra data" and _begins_with_record(text)):
            return _read_lines(pl.Series(text.split("\n")))
        raise FileError(f"line {error.lineno} is not valid JSON ({_explain(error)}); mend the file.") from None
    escaped = bool(SURROGATE.search(text))
    is_grid = isinstance(document, list) and all(
        isinstance(row, list) and row and not isinstance(row[0], dict) for row in document
    )
    if read_lists and is_grid and document and not (escaped and has_half_character(document)):
        return read_lists(document)
    records = list_records(document, question) or (document if isinstance(document, list) else [document])
    return _number(records, escaped=escaped)


def read_script(text: str, question: str | None) -> Sheet:
    """The questions among the arrays and objects of a JavaScript file."""
    # As fields of one object, the code's other literals are not taken for questions beside the real ones.
    records = list_records({str(place): each for place, each in enumerate(list_literals(text)) if each}, question)
    if not records:
        raise FileError("it holds no array of objects that have a question and options.", Reason.NO_QUESTIONS)
    return _number(records, escaped=False)


def _number(records: Iterable[object], *, escaped: bool) -> Sheet:
    """Make a sheet of the records, numbered from 1. With `escaped`, check their strings for lone surrogates."""
    return _collect("item", ((number, _check(record, escaped)) for number, record in enumerate(records, 1)))


def read_json_lines(path: Path, encoding: str, question: str | None) -> Sheet:
    """One object on each line. A bad line costs only itself."""
    lines = None
    if encoding == "utf-8":
        # Polars holds UTF-8 as it is, which spares a large file two copies.
        with suppress(pl.exceptions.ComputeError):
            lines = pl.read_lines(path, glob=False).to_series()
    if lines is None or len(lines) < MIN_SHAPE_LINES or "\0" in lines[0]:
        lines = pl.Series(read_text(path, encoding).split("\n"))
    if re.match(r"\W?\s*(\[\s*\{|\{\s*\n)", "\n".join(lines.head(5).str.head(100))):
        # A whole document under the wrong name, unless its first line is merely a bad one.
        with suppress(FileError):
            return read_json(read_text(path, encoding), question)
    return _read_lines(lines)


def read_parquet(path: Path) -> Sheet:
    """A Parquet file, with its numbers as text."""
    try:
        if pl.scan_parquet(path, glob=False).select(pl.len()).collect().item() > limits.MAX_PARQUET_ROWS:
            raise FileError(f"it has more than {limits.MAX_PARQUET_ROWS:,} rows; split it.", Reason.TOO_LARGE)
        frame, metadata = pl.read_parquet(path, glob=False), pl.read_parquet_metadata(path)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise FileError("it is damaged or is no Parquet file; replace it.") from None
    columns: dict[str, Cells] = {}
    for column in frame.fill_nan(None):
        plain = column.dtype in (pl.String, pl.List(pl.String))
        columns[column.name] = (
            column if plain else column.cast(pl.String) if column.dtype.is_numeric() else column.to_list()
        )
    numbers = pl.int_range(1, frame.height + 1, dtype=pl.UInt32, eager=True)
    # The datasets library stores a class label as its position, from 0.
    labelled = re.search(r'"names": \["A", "B"[^\]]*\], "_type": "ClassLabel"', metadata.get("huggingface", ""))
    return Sheet("row", [Block(numbers, columns)], first_number=0 if labelled else None)


def _read_lines(texts: pl.Series) -> Sheet:
    """Lines that share a plain shape are read by the column. Each other line is parsed alone."""
    lines = texts.to_frame("line").with_row_index("number", offset=1)
    blocks = []
    for _ in range(MAX_SHAPES):
        if lines.height < MIN_SHAPE_LINES or not (shape := _find_shape(lines["line"][lines.height // 2])):
            break
        pattern, fields = shape
        fits = lines["line"].str.contains(pattern)
        plain, lines = lines.filter(fits), lines.filter(~fits)
        if plain.is_empty():
            break
        parts = (part["line"].str.json_decode(pl.Struct(fields)) for part in plain.iter_slices(SLICE_LINES))
        columns = pl.concat(parts, rechunk=True).struct.unnest()
        blocks.append(Block(plain["number"], {column.name: column for column in columns}))
    rest = _collect("line", ((number, _parse_line(line)) for number, line in lines.iter_rows() if line.strip()))
    return Sheet("line", blocks + rest.blocks, rest.faults)


def _find_shape(line: str) -> tuple[str, dict[str, Any]] | None:
    """A pattern for the lines that have this one's fields in its order, and their types."""
    record = _parse_line(line)
    if isinstance(record, Unreadable) or not 0 < len(record) <= MAX_SHAPE_FIELDS:
        return None
    if any(isinstance(value, dict) or not re.fullmatch(r"\w[\w ]{0,80}", name) for name, value in record.items()):
        return None
    lists = {name: isinstance(value, list) for name, value in record.items()}
    pairs = ", ?".join(f'"{name}": ?{STRINGS if is_list else SCALAR}' for name, is_list in lists.items())
    return rf"^\{{{pairs}\}}$", {name: pl.List(pl.String) if is_list else pl.String for name, is_list in lists.items()}


def _begins_with_record(text: str) -> bool:
    return isinstance(_parse_line(text.lstrip().partition("\n")[0]), dict)


def _explain(error: json.JSONDecodeError) -> str:
    return f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"


def _parse_line(line: str) -> dict[str, Any] | Unreadable:
    try:
        # Files that were joined have a byte order mark in the middle.
        record = parse_json(line.removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}"))
    except RecursionError:
        return TOO_DEEP
    except json.JSONDecodeError as error:
        return Unreadable(f"it is not valid JSON ({_explain(error)}).")
    escaped = "\\u" in line and bool(SURROGATE.search(line))
    if isinstance(record, dict) and not escaped and line.count("[") + line.count("{") <= limits.MAX_NESTING:
        return record
    return _check(record, escaped)


def _check(record: object, escaped: bool) -> dict[str, Any] | Unreadable:
    if not isinstance(record, dict):
        return Unreadable("it is not a JSON object.")
    level: list[Any] = [record]
    for _ in range(limits.MAX_NESTING):
        inside = (inner for outer in level for inner in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [inner for inner in inside if isinstance(inner, list | dict)]):
            break
    else:
        return TOO_DEEP
    if escaped and has_half_character(record):
        return Unreadable("it has half of an escaped character.")
    return record


def has_half_character(value: object) -> bool:
    """Whether a value has a lone surrogate, which JSON can spell and no text can hold."""
    return bool(re.search(r"[\ud800-\udfff]", json.dumps(value, ensure_ascii=False, default=str)))


def _collect(unit: str, records: Iterable[tuple[int, dict[str, Any] | Unreadable]]) -> Sheet:
    good, faults = {}, {}
    names: dict[str, Any] = {}
    for number, record in records:
        if isinstance(record, Unreadable):
            faults[number] = record
        else:
            good[number] = record
            names |= record
    if len(names) > limits.MAX_COLUMNS:
        raise FileError(f"its rows have more than {limits.MAX_COLUMNS:,} different fields.", Reason.TOO_LARGE)
    columns: dict[str, Cells] = {name: [record.get(name) for record in good.values()] for name in names}
    return Sheet(unit, [Block(pl.Series(list(good), dtype=pl.UInt32), columns)] if good else [], faults)
