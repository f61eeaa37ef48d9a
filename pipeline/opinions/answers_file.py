"""Read opinions that were made elsewhere: JSON Lines with `id`, `model`, `answer`, `confidence` and `defect`."""

import json
from pathlib import Path

import polars as pl

from pipeline.opinions.stored import OPINIONS
from pipeline.util.text_files import read_text
from schemas.errors import FileError, UserError
from schemas.opinions import Opinion
from schemas.settings import parse

# A number stays as it was typed, because the option "1.50" is not the option "1.5".
DECODER = json.JSONDecoder(parse_float=str, parse_int=str)


def read_answers_file(path: Path) -> pl.DataFrame:
    """The file's opinions as OPINIONS, each with the number of its `line`. `id` is as the file gives it."""
    try:
        lines = read_text(path, "utf-8").split("\n")
    except FileError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    rows = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            where = f"{path}, line {number}"
            try:
                given = DECODER.decode(line)
            except (ValueError, RecursionError):
                raise UserError(f"{where} is not JSON; write each opinion as one object on one line.") from None
            one = parse(Opinion, given, where)
            rows.append((one.id.strip(), one.model, one.answer or None, one.confidence, one.defect, number))
    if not rows:
        raise UserError(f"{path} has no opinions.")
    return pl.DataFrame(rows, {**OPINIONS, "line": pl.Int64}, orient="row")


def describe_lines(opinions: pl.DataFrame, path: Path, fault: str) -> list[str]:
    """A sentence that says which of the file's lines were left out and why, if there are any."""
    if opinions.is_empty():
        return []
    shown = ", ".join(map(str, opinions["line"].sort().head(5))) + ", …" * (opinions.height > 5)
    return [f"Left out {opinions.height:,} of the opinions in {path} (line {shown}): {fault}."]
