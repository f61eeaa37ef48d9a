"""Questions from a table: CSV, TSV, XLSX, JSON, JSON Lines, Parquet, JavaScript, or a folder of them.

Cells stay text. Usual column names need no mapping. What is ambiguous gets a message that names the setting.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from normalization.grammar.option_labels import LabelGrammar
from normalization.labels import Labeller
from pipeline.project import Project
from pipeline.sources.disk import find_files, read_files, stack
from pipeline.sources.path_labels import label_by_path
from pipeline.sources.rows import REMARK, Rejected, finish_rows, gather, hold_rows, list_remarks
from pipeline.sources.table.column_names import describe_saved_date
from pipeline.sources.table.columns import read_sheet
from pipeline.sources.table.grid import read_delimited, read_grid
from pipeline.sources.table.key_columns import read_keys
from pipeline.sources.table.records import read_json, read_json_lines, read_parquet, read_script
from pipeline.sources.table.settings import TableSource
from pipeline.sources.table.sheet import Sheet
from pipeline.util.terminal import say
from pipeline.util.text_files import read_text
from schemas.errors import FileError
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.settings import parse

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson", ".parquet")
SCRIPTS = (".js", ".mjs", ".jsx", ".ts", ".tsx")
OPENS_OBJECTS = re.compile(r"""\s*(?:[\w .]{1,80}=\s*)?\[?\s*\{\s*["']?[\w -]{1,40}["']?\s*:""")
SPLIT = re.compile(r"(?:^|[\W_\d])(test|dev|validation|valid|val|train)(?=[\W_\d])", re.IGNORECASE)


class Settings(TableSource):
    """The settings of the `table` adapter."""

    path: str
    """A file or a folder, relative to the project or absolute."""


def read(source: Settings, project: Project) -> pl.DataFrame:
    """The ROWS of one source."""
    rows = _read_path(project.folder / source.path, source, project.profile, project.folder, project.labeller)
    return finish_rows(rows, source, project.profile)


def read_file(
    path: Path, profile: Profile, language: str | None = None, *, digests: bool = False, **settings: Any
) -> pl.DataFrame:
    """Read a table that belongs to no project: one row for each row in, in order. `digest` is filled on request."""
    source = parse(TableSource, {"name": "file", "adapter": "table", "language": language} | settings, path)
    rows = finish_rows(_read_path(path, source, profile, path), source, profile, digests=digests)
    skipped = rows["reason"].eq_missing(Reason.NO_QUESTIONS.value)
    for detail in rows["detail"].filter(skipped):
        say(f"Skipped {detail}")
    for remark in list_remarks(rows):
        say(remark)
    return rows.filter(~skipped).drop(REMARK, strict=False)


def find_split(name: str) -> str | None:
    """The split that a file's name or folder shows, as in "physics_dev.csv"."""
    found: list[str] = SPLIT.findall(name)
    return None if not found else "validation" if found[-1].lower().startswith("val") else found[-1].lower()


def read_table(
    path: Path, name: str, source: TableSource, grammar: LabelGrammar
) -> Iterator[tuple[pl.DataFrame, int | None]]:
    """Each sheet of one file, with its keys as written, and the number of the first option if that is known."""
    for title, sheet in _open(path, source, grammar).items():
        if isinstance(sheet, FileError):
            yield gather([Rejected(f"{name}, sheet {title}", str(sheet), Reason.NO_QUESTIONS)]), None
            continue
        first = sheet.first_number if source.first_number is None else source.first_number
        for frame in read_sheet(sheet, name, source, grammar):
            yield _hold_saved_dates(frame) if path.suffix.lower() in (".csv", ".tsv", ".txt") else frame, first


def is_script(text: str) -> bool:
    """Whether a text file is JSON or JavaScript under another name: a list of objects opens it."""
    return bool(OPENS_OBJECTS.match(text[:500]))


def read_with_keys(path: Path, name: str, source: TableSource, grammar: LabelGrammar) -> pl.DataFrame:
    """The unfinished rows of one file."""
    return stack([read_keys(frame, grammar, source, first) for frame, first in read_table(path, name, source, grammar)])


def _read_path(
    path: Path, source: TableSource, profile: Profile, project_folder: Path, labeller: Labeller | None = None
) -> pl.DataFrame:
    grammar = LabelGrammar(profile, source.letters)

    def read_one(file: Path, name: str) -> pl.DataFrame:
        frame = read_with_keys(file, name, source, grammar)
        if labeller and not source.subject:
            frame = label_by_path(frame, file, path, labeller)
        if file != path:
            # Every file of a folder may number its rows from 1.
            frame = frame.with_columns(source_id=f"{name}#" + pl.col("source_id").str.strip_chars().replace("", None))
        if split := find_split(name):
            frame = frame.with_columns(split=pl.coalesce(pl.col("^split$"), pl.lit(split)))
        return frame

    return read_files(find_files(path, (*SUFFIXES, *SCRIPTS), project_folder), read_one)


def _open(path: Path, source: TableSource, grammar: LabelGrammar) -> dict[str, Sheet | FileError]:
    match path.suffix.lower():
        case ".xlsx" | ".xlsm":
            from pipeline.sources.table.xlsx import read_workbook

            sheets = read_workbook(path, source, grammar)
            faults = [sheet for sheet in sheets.values() if isinstance(sheet, FileError)]
            if len(faults) == len(sheets):
                raise faults[0] if faults else FileError("it is empty.", Reason.NO_QUESTIONS)
            return sheets
        case ".parquet":
            return {"": read_parquet(path)}
        case ".json":

            def read_lists(rows: list[Any]) -> Sheet:
                return read_grid("item", list(enumerate(rows, 1)), source, grammar)

            return {"": read_json(read_text(path, source.encoding), source.columns.question, read_lists)}
        case suffix if suffix in SCRIPTS:
            return {"": read_script(read_text(path, source.encoding), source.columns.question)}
        case ".jsonl" | ".ndjson":
            return {"": read_json_lines(path, source.encoding, source.columns.question)}
        case ".txt" if is_script(text := read_text(path, source.encoding)):
            return {"": read_script(text, source.columns.question)}
        # Excel saves "Unicode Text" as .txt.
        case ".csv" | ".tsv" | ".tab" | ".txt":
            return {"": read_delimited(read_text(path, source.encoding), source, grammar)}
    raise FileError(f"a table's name must end in one of {', '.join((*SUFFIXES, *SCRIPTS))}.")


def _hold_saved_dates(frame: pl.DataFrame) -> pl.DataFrame:
    """Hold the rows in which a spreadsheet turned an option into a date.

    Beside the options "15-20" and "20-25", the option "05-Jan" was typed as "1-5".
    """
    dates, ranges = (
        pl.col("options").list.eval(pl.element().filter(pl.element().str.contains(pattern))).list.first()
        for pattern in (describe_saved_date(), r"^\d+([-/.,]\d+)?$")
    )
    cause = pl.format('a spreadsheet seems to have turned an option into the date "{}"; retype it as text.', dates)
    return hold_rows(frame, Reason.DATE_CELL, pl.when(ranges.is_not_null()).then(cause))
