"""Name a config from its own labels alone, so that no other config's arrival can rename it.

A name is safe as a folder on any system. A label that loses more than its case and spacing on the way
gets a short hash, which keeps "C++" apart from "C#".
"""

import re
from collections.abc import Callable, Sequence

import polars as pl

from pipeline.util.files import digest_value
from schemas.errors import UserError

EVERYTHING = "all"
LONGEST_PART = 48
PLAIN = re.compile(r"[A-Za-z0-9]+(?:(?:, |[ _-])[A-Za-z0-9]+)*")
# `datasets` gives "default" a meaning, and Windows has no folder named "con".
RESERVED = re.compile(rf"{EVERYTHING}|default|unlabelled|con|prn|aux|nul|com\d|lpt\d")


def name_config(*labels: str | None) -> str:
    """Such as "urdu_literature", or "biology-high_school-kk"."""
    return "-".join(_name_part(label) for label in labels if label) or "unlabelled"


def _name_part(label: str) -> str:
    slug = "_".join(re.findall("[a-z0-9]+", label.lower()))
    if PLAIN.fullmatch(label) and len(slug) <= LONGEST_PART and not RESERVED.fullmatch(slug):
        return slug
    return f"{slug[:LONGEST_PART] or 'x'}_{digest_value(label)[:6]}"


def name_groups(items: pl.DataFrame, by: Sequence[str], name: Callable[..., str] = name_config) -> pl.Series:
    """For each item, the name of its group."""
    groups = items.select(by).unique().sort(by)
    labelled: dict[str, tuple[str | None, ...]] = {}
    for labels in groups.rows():
        if (other := labelled.setdefault(name(*labels), labels)) != labels:
            first, second = (" ".join(filter(None, parts)) for parts in (other, labels))
            raise UserError(f'"{first}" and "{second}" differ only in case or spacing; rename or merge one of them.')
    named = groups.with_columns(name=pl.Series(list(labelled), dtype=pl.String))
    return items.select(by).join(named, on=by, how="left", nulls_equal=True, maintain_order="left")["name"]
