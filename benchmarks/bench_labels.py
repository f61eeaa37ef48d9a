"""The labels stage, beside lower-casing the same questions: the least that reading each one can cost."""

from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.harness import ROOT, Bench, time_call
from pipeline.cleaning.labels import label_items
from pipeline.project import Project
from schemas.project import ProjectSettings

SETTINGS = {"name": "bench", "profile": "kazakh", "sources": [{"name": "s", "adapter": "table"}]}


def run(bench: Bench) -> None:
    project = Project(Path(), ProjectSettings.model_validate(SETTINGS))
    sample = pl.read_csv(ROOT / "data/kazakh-sample/school.csv", infer_schema=False)
    for rows in (28_000, 280_000):
        items = sample.sample(rows, with_replacement=True, seed=0).select(
            "question",
            "subject",
            "level",
            options=pl.concat_list(*"ABCD"),
            source=pl.lit("s"),
            source_id=pl.int_range(pl.len()).cast(pl.String),
            language=pl.lit(None, pl.String),
        )
        ours = time_call(partial(label_items, items, project), rounds=3)
        floor = time_call(items["question"].str.to_lowercase, rounds=3)
        bench.record(f"labels and languages, {rows:,} rows", ours, "lower-casing the questions", floor)
    # A column of ids or titles mapped as the subject by mistake.
    strange = items.head(28_000).with_columns(subject=pl.format("{} {}", "question", "source_id"))
    bench.record("labels, 28,000 rows with a subject each", time_call(partial(label_items, strange, project)))
