"""Take the answers of stored evaluation runs as opinions on the released items."""

import json
from pathlib import Path

import polars as pl

from pipeline.opinions.model_names import clean_model_name
from pipeline.opinions.stored import OPINIONS
from pipeline.project import Project
from pipeline.util.files import digest_path
from schemas.errors import UserError
from schemas.tables import LETTERS


def list_run_opinions(released: pl.DataFrame, project: Project) -> pl.DataFrame:
    """OPINIONS on the release's table, by released id, the oldest run first.

    A run stores letters. They count only while the item looks as it did then: the same key under the same letter,
    and a stem of the same length. Otherwise a letter could mean another option today.
    """
    runs = sorted(_read_run(path) for path in _list_runs(project))
    if not runs:
        return OPINIONS.to_frame()
    options = pl.concat_list(pl.col("options").struct.unnest()).list.drop_nulls()
    shape = {
        "characters": pl.col("question").str.len_chars().cast(pl.Int64),
        "options": options.list.len().cast(pl.Int64),
    }
    items = released.select("id", "correct_key", texts=options, **shape)
    place = pl.col("choice").replace_strict(list(LETTERS), range(len(LETTERS)), return_dtype=pl.Int32)
    found = [
        pl.read_parquet(answers, glob=False)
        .drop_nulls("choice")
        .join(items, on=["id", "correct_key", *shape], maintain_order="left")
        .select("id", model=pl.lit(model), answer=pl.col("texts").list.get(place, null_on_oob=True))
        for _, model, answers in runs
    ]
    return pl.concat([OPINIONS.to_frame(), *found], how="diagonal")


def fingerprint_runs(project: Project) -> object:
    """Changes when a run is added, repeated or deleted."""
    return [(path.name, digest_path(path)) for path in sorted((project.state / "evaluation" / "runs").glob("*"))]


def _list_runs(project: Project) -> list[Path]:
    summaries = sorted((project.state / "evaluation" / "runs").glob("*.json"))
    return [path for path in summaries if path.with_suffix(".parquet").exists()]


def _read_run(path: Path) -> tuple[str, str, Path]:
    """When it finished, its model's name, and the file of its answers."""
    try:
        run = json.loads(path.read_bytes())
        model = run["setup"]["model"]
        # A model in a folder is recorded by its whole path, which must not reach the card.
        return run["finished"], clean_model_name(model), path.with_suffix(".parquet")
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged; delete it, and repeat that run from its stored replies.") from None
