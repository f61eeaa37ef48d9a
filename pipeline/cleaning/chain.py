"""The text stages in their order, for code that cleans rows outside a build. No row is removed."""

from typing import NamedTuple

import polars as pl

from pipeline.cleaning.characters import clean_characters
from pipeline.cleaning.punctuation import clean_punctuation
from pipeline.cleaning.structure import trace_labels
from schemas.profile import Profile


class CleanedText(NamedTuple):
    """Cleaned rows, and the CHANGES table of what each rule did to them."""

    items: pl.DataFrame
    changes: pl.DataFrame


def clean_text(items: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """Clean `question` and `options` as a build does. `structure.find_defects` then says which rows it would remove."""
    return _run_chain(items, profile, record=False).items


def trace_text(items: pl.DataFrame, profile: Profile) -> CleanedText:
    """As `clean_text`, with a record of each change."""
    return _run_chain(items, profile, record=True)


def _run_chain(items: pl.DataFrame, profile: Profile, *, record: bool) -> CleanedText:
    changes: list[pl.DataFrame] = []
    for stage in (clean_characters, clean_punctuation):
        result = stage(items, profile, record=record)
        items = result.kept
        changes += result.tables.values()
    items, stripped = trace_labels(items, profile)
    return CleanedText(items, pl.concat([*changes, stripped]))
