"""Characters, punctuation and structure beside ftfy alone, and shuffling beside a seeded shuffle of each row."""

import random
from functools import partial

import polars as pl
from ftfy import fix_text

from benchmarks.harness import ROOT, Bench, time_call
from benchmarks.projects import grow_rows
from normalization.profiles import load_profile
from pipeline.cleaning.characters import clean_characters
from pipeline.cleaning.punctuation import clean_punctuation
from pipeline.cleaning.structure import check_structure
from pipeline.tables.fields import list_fields
from pipeline.tables.shuffle import shuffle_options
from schemas.tables import ITEMS

URDU = load_profile("urdu")


def run(bench: Bench) -> None:
    for size in (28_000, 280_000):
        items = read_items(bench, size)
        ours, theirs = time_call(partial(run_stages, items), rounds=3), time_call(partial(run_ftfy, items))
        bench.record(f"three text stages, {size:,} rows", ours, "ftfy alone", theirs)
    million = pl.concat([items] * 4).head(1_000_000).with_columns(item_id=pl.int_range(pl.len()).cast(pl.String))
    ours, theirs = time_call(partial(shuffle_options, million, URDU, 0)), time_call(partial(shuffle_each, million))
    bench.record("shuffling, 1,000,000 rows", ours, "random.Random(id).shuffle", theirs)


def read_items(bench: Bench, size: int) -> pl.DataFrame:
    if grown := grow_rows(bench, size):
        rows = pl.read_ndjson(grown, schema={name: ITEMS[name] for name in ("question", "options")})
    else:
        sample = pl.read_csv(ROOT / "data/sample/bank.csv", infer_schema=False)
        rows = sample.select("question", options=pl.concat_list(*"ABCD")).sample(size, with_replacement=True, seed=0)
    return pl.concat([ITEMS.to_frame(), rows.drop_nulls()], how="diagonal").rechunk()


def run_stages(items: pl.DataFrame) -> None:
    for stage in (clean_characters, clean_punctuation, check_structure):
        items = stage(items, URDU).kept


def run_ftfy(items: pl.DataFrame) -> None:
    for text in list_fields(items).drop_nulls():
        fix_text(text)


def shuffle_each(items: pl.DataFrame) -> None:
    for item_id, options in items.select("item_id", "options").iter_rows():
        random.Random(item_id).shuffle(options)
