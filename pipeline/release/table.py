"""Turn each item's copies into one released row, with its options shuffled and its provenance merged."""

import re

import polars as pl

from pipeline.groups import find_length_tier, first_copy
from pipeline.project import Project
from pipeline.shuffle import shuffle_options
from schemas.tables import LETTERS


def tabulate_release(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """The release's columns, plus `split` and `config`, in order of id."""
    homepages = {source.name: source.homepage for source in project.settings.sources}
    web_address = pl.when(pl.col("url").str.contains("^https?://")).then("url")
    url = pl.coalesce(web_address, pl.col("source").replace_strict(homepages, return_dtype=pl.String))
    sources = copies.group_by("item_id").agg(sources=pl.struct(name="source", url=url).unique(maintain_order=True))
    items = copies.with_columns(pl.coalesce("level", first_copy(pl.col("level")))).filter("chosen")
    items = shuffle_options(items.join(sources, on="item_id"), project.profile, project.settings.seed)
    options = [pl.col("options").list.get(index, null_on_oob=True).alias(name) for index, name in enumerate(LETTERS)]
    return items.select(
        pl.col("item_id").alias("id"),
        "question",
        pl.struct(options).alias("options"),
        pl.col("answer").replace_strict(dict(enumerate(LETTERS)), return_dtype=pl.String).alias("correct_key"),
        "domain",
        "subdomain",
        "level",
        find_length_tier(project.profile).alias("length_tier"),
        pl.col("sources").alias("source"),
        "language",
        pl.struct("document", "page", "key_basis").alias("provenance"),
        "split",
        _name_configs(items, project).alias("config"),
    ).sort("id")


def _name_configs(items: pl.DataFrame, project: Project) -> pl.Expr:
    label = pl.concat_str(project.profile.config_by, separator=" ", ignore_nulls=True)
    names: dict[str, str] = {}
    for text in items.select(label.unique().sort()).to_series():
        name = re.sub(r"\W+", "_", text.lower()).strip("_")
        while name in ("", "all", *names.values()):
            name += "_"
        names[text] = name
    return label.replace_strict(names, return_dtype=pl.String)
