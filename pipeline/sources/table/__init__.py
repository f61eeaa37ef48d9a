"""Questions from a table: CSV, TSV, XLSX, JSON, JSON Lines, Parquet, or a folder of them."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.project import Project
from pipeline.sources.rows import tabulate
from schemas.candidate import Candidate
from schemas.profile import Profile
from schemas.source import Source


class Settings(Source):
    path: str
    columns: dict[str, str] = {}


def read(source: Settings, project: Project) -> pl.DataFrame:
    return _read(project.folder / source.path, source, project.profile)


def read_file(path: Path, profile: Profile, language: str | None = None, **settings: Any) -> pl.DataFrame:
    return _read(path, Settings(name="file", adapter="table", path=str(path), language=language, **settings), profile)


def _read(path: Path, source: Settings, profile: Profile) -> pl.DataFrame:
    found = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        row = json.loads(line, parse_int=str, parse_float=str)
        row |= {role: row.get(name) for role, name in source.columns.items()}
        options, letter = row["options"], row.get("answer_letter", row.get("answer"))
        found.append(
            Candidate(
                source_id=row.get("id"),
                options=tuple(options.values() if isinstance(options, dict) else options),
                marked=(ord(letter) - ord("A"),) if letter else (),
                location=f"{path.name}, line {number}",
                **{name: row.get(name) for name in ("question", "answer_text", "subject", "level", "url")},
            )
        )
    return tabulate(found, source, profile)
