"""Read a benchmark as the only source of a temporary project, so that nothing is written beside its files."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from pipeline.project import Project
from pipeline.sources import bank, table
from pipeline.sources.hub.card import CARD
from pipeline.sources.registry import open_source
from schemas.errors import UserError
from schemas.project import ProjectSettings
from schemas.settings import parse

HUB_ADDRESS = re.compile(r"(?:https://huggingface\.co/|hf://)datasets/([\w.-]+/[\w.-]+)/?")
REPO = re.compile(r"\w[\w.-]*/\w[\w.-]*")
# An adapter's message names a setting as project.toml would give it.
NAMES_A_SETTING = re.compile(r"\b[a-z_]+ = |`[a-z_]+`")


def read_benchmark(target: str, language: str, settings: dict[str, Any], flag: str = "--set") -> pl.DataFrame:
    """A reader's rows, with a `split`, and with an `id` by which a person can find each.

    `flag` is the option that gave the `settings`, for error messages.
    """
    profile = str(Path(language).resolve()) if language.endswith(".toml") else language
    entry = {"name": "benchmark"} | _locate(target) | settings
    given = parse(ProjectSettings, {"name": "audit", "profile": profile, "sources": [entry]}, target)
    with TemporaryDirectory(prefix="imtihan-audit-") as scratch:
        project = Project(Path(scratch), given)
        try:
            opened = open_source(given.sources[0], project)
            rows: pl.DataFrame = opened.adapter.read(opened.source, project)
        except UserError as error:
            cause = str(error).replace('Source "benchmark"', target)
            hint = f" Give a setting as {flag} 'NAME = VALUE'." if NAMES_A_SETTING.search(cause) else ""
            raise UserError(cause + hint) from None
    rows = rows.with_columns(split=pl.coalesce(pl.col("^split$"), pl.lit(None, pl.String)).replace("", None))
    # One of our releases may hold every item a second time, in KazMMLU's columns.
    exported = rows["location"].str.starts_with("kazmmlu/")
    if "configs" not in settings and rows["location"].str.starts_with("data/").any():
        rows = rows.filter(~exported)
    return rows.with_columns(id=_name_rows(rows))


def _locate(target: str) -> dict[str, str]:
    if address := HUB_ADDRESS.fullmatch(target):
        return {"adapter": "hub", "repo": address[1]}
    path, suffix = Path(target).absolute(), Path(target).suffix.lower()
    # A mistyped path is not sent to the Hub.
    if REPO.fullmatch(target) and not path.parent.exists() and suffix not in (*table.SUFFIXES, *bank.SUFFIXES):
        return {"adapter": "hub", "repo": target}
    if (path / "project.toml").is_file():
        path = path / "build" / "release"
        if not path.is_dir():
            raise UserError(f"{target} has no release; run `imtihan build` on it, or name one of its files.")
        if not any(path.glob("data/*/*.parquet")):
            raise UserError(f"The release is empty; `imtihan status {target}` shows what holds its questions.")
    adapter = "hub" if (path / CARD).is_file() else "bank" if suffix in bank.SUFFIXES else "table"
    return {"adapter": adapter, "path": str(path)}


def _name_rows(rows: pl.DataFrame) -> pl.Series:
    """Name the rows by the benchmark's own ids if no two share one, and otherwise by file and line."""
    source_id, location = pl.col("source_id"), pl.col("location")
    # A reader makes an id from the digest for a row with none, and adds part of the digest to a repeated one.
    own = source_id.str.extract("^(.*)~[0-9a-f]{8}(?:~[0-9]+)?$")
    repeated = source_id.str.contains("~" + pl.col("digest").str.head(8), literal=True) & own.is_in(source_id.implode())
    made_up = source_id.str.starts_with(pl.col("digest")) | repeated
    if not rows.select(made_up.any()).item():
        return rows["source_id"]
    place = pl.when(location.is_duplicated()).then(pl.format("{} ({})", location, source_id)).otherwise(location)
    return rows.select(pl.coalesce(place, source_id)).to_series()
