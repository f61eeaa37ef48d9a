"""Findings of `audit --against`: the rows that another benchmark also has."""

import polars as pl

from pipeline.audit.findings import ROWS, Finding, Section
from pipeline.cleaning.chain import clean_text
from pipeline.duplicates import find_overlaps
from schemas.errors import UserError
from schemas.profile import Profile

# A row with an unclear key, or with too many options for the profile, is still a question to compare.
IS_QUESTION = (pl.col("question") != "") & (pl.col("options").list.len() > 0)


def audit_overlaps(rows: pl.DataFrame, others: pl.DataFrame, other_name: str, profile: Profile) -> list[Finding]:
    """Both tables are a reader's rows. Each finding names only `rows`; its cases also name the `other` row."""
    ours, theirs = (clean_text(table.filter(IS_QUESTION), profile) for table in (rows, others))
    if theirs.is_empty():
        raise UserError(f"{other_name} has no questions to compare with; `imtihan audit` on it says why.")
    cases = (
        find_overlaps(ours, theirs, profile)
        .join(ours.select("id", "question"), on="id", maintain_order="left")
        .join(theirs.select(other="id", other_question="question"), on="other", maintain_order="left")
        .with_columns(ROWS, detail=pl.format("in the other, {}: {}", "other", "other_question"))
    )
    shown = ("rows", "question", "other", "other_question", "detail")
    sure, doubtful = (cases.filter(certain=certain).select(shown) for certain in (True, False))
    return [
        Finding(Section.COPIES, "overlaps", "The other benchmark has the same question.", sure),
        Finding(Section.COPIES, "doubtful_overlaps", "The other benchmark may have the same question.", doubtful),
    ]
