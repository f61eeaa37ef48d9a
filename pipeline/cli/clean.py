"""`imtihan clean`: clean and deduplicate one table, with no project."""

import os
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import Columns, SourceSettings, app


@app.command()
def clean(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with id, question, options and answer.")],
    language: Annotated[str, typer.Option(help="A language code such as vi, or a profile's name or .toml file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .jsonl, .parquet, .csv or .xlsx file to write.")],
    columns: Columns = None,
    lines: SourceSettings = None,
) -> None:
    """Clean one table's text and find its duplicates."""
    # Matching multiplies no matrices, and numpy's threads for that would spin on the other cores while it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from normalization.profiles import load_profile
    from pipeline.commands.clean import KEPT, clean_rows
    from pipeline.commands.cleaned_file import check_target, write_cleaned
    from pipeline.commands.source_arguments import parse_settings
    from pipeline.sources.table import read_file
    from pipeline.util.terminal import say

    check_target(file, output)
    profile = load_profile(language)
    code = language.lower() if language.lower() in profile.languages else None
    settings = parse_settings(columns or (), lines or ())
    rows = clean_rows(read_file(file, profile, settings.pop("language", code), **settings), profile)
    write_cleaned(rows, output)
    counts = dict(rows["outcome"].value_counts().iter_rows())
    outcomes = ", ".join(f"{counts.get(outcome, 0):,} {outcome}" for outcome in (KEPT, "merged", "held", "dropped"))
    pairs = rows["similar_to"].list.len().filter(rows["id"] == rows["item_id"]).sum() // 2
    say(f"Wrote {output}: {outcomes}. Pairs to review, in similar_to: {pairs:,}.")
