"""Write `clean`'s result under the input's own ids, in the format that the file's extension names.

Text stays text: no spreadsheet may run `=1+1`, or read `1-5` as a date.
"""

import io
import json
from collections.abc import Callable
from pathlib import Path

import polars as pl

from pipeline.util.files import replacing, write_parquet
from pipeline.util.spreadsheets import guard_text
from schemas.errors import UserError

XLSX_ROWS, XLSX_CELL_CHARS = 1_048_575, 32_767


def check_target(source: Path, target: Path) -> None:
    """Refuse an output path that cannot be used, before any work is done."""
    if target.suffix.lower() not in WRITERS:
        raise UserError(f"Cannot tell the format of {target}; end its name with one of {', '.join(WRITERS)}.")
    if target.is_dir():
        raise UserError(f"{target} is a folder; name a file to write.")
    if source.exists() and target.exists() and target.samefile(source):
        raise UserError(f"{target} is the input; name another file to write.")
    if source.is_dir() and target.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{target} is inside the input folder; name a file outside it.")


def write_cleaned(rows: pl.DataFrame, target: Path) -> None:
    """Write the rows of `clean_rows`. The file is replaced only once it is whole."""

    def drop_source(ids: pl.Expr) -> pl.Expr:
        return ids.str.slice(len(rows["source"][0]) + 1 if rows.height else 0)

    letters = {position: chr(ord("A") + position) for position in range(26)}
    table = rows.select(
        pl.col("source_id").alias("id"),
        "question",
        "options",
        pl.col("answer").replace_strict(letters, default=None, return_dtype=pl.String),
        "outcome",
        "reason",
        drop_source(pl.col("item_id")),
        pl.col("similar_to").list.eval(drop_source(pl.element())),
        "detail",
    )
    with replacing(target) as draft:
        WRITERS[target.suffix.lower()](table, draft)


def _write_csv(table: pl.DataFrame, path: Path) -> None:
    # As a JSON list, the options need no guard, and so reach other programs unchanged.
    flat = table.with_columns(_encode_lists(table["options"]), _encode_lists(table["similar_to"]))
    guarded = flat.with_columns(guard_text(pl.col("id", "question", "item_id", "detail")))
    guarded.write_csv(path, include_bom=True)


def _encode_lists(lists: pl.Series) -> pl.Series:
    return pl.Series(lists.name, map(json.JSONEncoder(ensure_ascii=False).encode, lists.to_list()), pl.String)


def _write_xlsx(table: pl.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    widest = table.select(pl.col("options").list.len().max()).item() or 0
    options = [pl.col("options").list.get(at, null_on_oob=True).alias(chr(ord("A") + at)) for at in range(widest)]
    flat = table.with_columns(_encode_lists(table["similar_to"])).select(
        "id", "question", *options, pl.exclude("id", "question", "options")
    )
    if flat.height > XLSX_ROWS or any((column.str.len_chars() > XLSX_CELL_CHARS).any() for column in flat):
        raise UserError(
            f"An XLSX sheet holds {XLSX_ROWS:,} rows and {XLSX_CELL_CHARS:,} characters a cell; write .jsonl instead."
        )
    packed = io.BytesIO()
    with Workbook(packed, {"constant_memory": True, "use_zip64": True}) as book:
        sheet, as_text = book.add_worksheet("questions"), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, flat.columns)
        for number, row in enumerate(flat.iter_rows(), 1):
            for place, cell in enumerate(row):
                if cell and cell.startswith("<r>"):
                    # XlsxWriter would take the whole text for its own markup.
                    sheet.write_rich_string(number, place, cell[0], cell[1], cell[2:], as_text)
                elif cell:
                    sheet.write_string(number, place, cell, as_text)
    path.write_bytes(packed.getbuffer())


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    ".jsonl": pl.DataFrame.write_ndjson,
    ".parquet": write_parquet,
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
}
