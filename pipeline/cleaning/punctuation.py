"""Repair the blanks, marks and quotes of every question and option. No row is removed."""

import polars as pl

from normalization.cleaning import make_rulebook
from pipeline.tables.fields import clean_fields
from pipeline.tables.result import Result
from schemas.profile import Profile


def clean_punctuation(items: pl.DataFrame, profile: Profile, *, record: bool = True) -> Result:
    """The punctuation stage. With `record`, the result has a table of changes."""
    book = make_rulebook(profile.text)
    # A text that changes here meets the character rules again, so that a second cleaning finds nothing to do.
    return clean_fields(items, book.everything, first=book.punctuation, record=record)
