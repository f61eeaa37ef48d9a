"""The released items in KazMMLU's own columns and config names, for tools that were written for it."""

import re

import polars as pl

from pipeline.release.configs import name_config, name_groups
from pipeline.release.table import OPTIONS
from schemas.profile import Profile
from schemas.release_table import KAZMMLU

SUBSET_BY = ("subdomain", "level", "language")
# `datasets` refuses these in a config's name.
UNSAFE = re.compile(r"[<>:/\\|?*\x00-\x1f]")


def tabulate_kazmmlu(items: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """KazMMLU's columns, plus `split`, `config` and `folder`."""

    def name_subset(subject: str, level: str | None, language: str) -> str:
        """Such as "Biology (High School in kaz)"."""
        subject, level = (
            name_config(label) if label and UNSAFE.search(label) else label or "" for label in (subject, level)
        )
        spoken = profile.languages[language][:3].lower()
        return f"{subject} ({level} in {spoken})" if level else f"{subject} (in {spoken})"

    source = pl.col("source").list.first().struct
    subsets = name_groups(items, SUBSET_BY, name_subset)
    columns = [
        pl.col("id"),
        pl.coalesce(source.field("url"), source.field("name")),
        *map(pl.col, ("domain", "subdomain", "level", "question")),
        *OPTIONS,
        pl.col("correct_key"),
        pl.lit(subsets),
        pl.col("split"),
        pl.col("language").replace(profile.languages),
    ]
    named = (column.alias(name) for column, name in zip(columns, KAZMMLU.names, strict=True))
    return items.select(*named, "split", config=subsets, folder=name_groups(items, SUBSET_BY))
