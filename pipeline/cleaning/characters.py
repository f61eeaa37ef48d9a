"""Repair the characters of every question and option. No row is removed."""

import polars as pl

from normalization.cleaning import make_rulebook
from pipeline.tables.fields import clean_fields
from pipeline.tables.result import Result
from schemas.profile import Profile


def clean_characters(items: pl.DataFrame, profile: Profile, *, record: bool = True) -> Result:
    """The characters stage. With `record`, the result has a table of changes."""
    return clean_fields(items, make_rulebook(profile.text).characters, record=record)
