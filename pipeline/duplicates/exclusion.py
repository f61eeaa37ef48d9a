"""Keep the questions of a source with `exclude = true`, and their copies in other sources, out of the release.

Its rows leave the items before they are labelled, and travel on as the table `excluded`. They are only compared with,
so they need no subject and no key, and they can never name an item or lend it their wording.
"""

import polars as pl

from pipeline.cleaning.chain import clean_text
from pipeline.duplicates.overlaps import COLUMNS, find_overlaps
from pipeline.project import Project
from pipeline.tables.groups import is_among, remove_items
from pipeline.tables.result import Result, make_verdicts
from pipeline.util.terminal import phrase_count
from schemas.ledger import Reason
from schemas.profile import Profile


def admit_excluded_rows(rows: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Clear the `reason` of each excluded row that has a stem and options. An unclear key must not hide its copies."""
    has_text = (pl.col("question") != "") & (pl.col("options").list.len() > 0)
    is_usable = _is_excluded(project) & has_text & (pl.col("reason") != Reason.TOO_LARGE.value)
    return rows.with_columns(reason=pl.when(is_usable).then(None).otherwise("reason"))


def set_excluded_aside(items: pl.DataFrame, project: Project) -> Result:
    """Drop the rows of excluded sources, and give their cleaned text as the table `excluded`."""
    excluded = items.filter(_is_excluded(project))
    texts = clean_text(excluded, project.profile) if excluded.height else excluded
    verdicts = make_verdicts(excluded, Reason.EXCLUDED_SOURCE, pl.col("location"))
    return Result(items.filter(~_is_excluded(project)), verdicts, {"excluded": texts.select(COLUMNS)})


def drop_excluded_copies(
    copies: pl.DataFrame, review: pl.DataFrame, excluded: pl.DataFrame, profile: Profile
) -> Result:
    """Drop each item of which any copy matches an excluded row, and its pairs from the table `review`.

    A note counts the items that only may match.
    """
    if excluded.is_empty():
        return Result(copies, tables={"review": review})
    found = find_overlaps(copies, excluded, profile)
    sure = found.filter("certain")
    other = pl.col("id").replace_strict(sure["id"], sure["other"], default=None, return_dtype=pl.String)
    reason = pl.when(other.is_not_null()).then(pl.lit(Reason.EXCLUDED_COPY.value))
    result = remove_items(copies, reason, "a copy of " + other)
    doubtful = result.kept.filter(is_among("id", found["id"]))["item_id"].n_unique()
    note = (
        f"Kept {phrase_count(doubtful, 'item')} that may be a copy of an excluded question. "
        "`imtihan audit PROJECT --against FILE` lists them."
    )
    gone = result.verdicts["item_id"]
    pairs = review.filter(~is_among("a", gone), ~is_among("b", gone))
    return Result(result.kept, result.verdicts, {"review": pairs}, (note,) if doubtful else ())


def list_excluded_sources(project: Project) -> list[str]:
    """The names of the sources with `exclude = true`."""
    return [source.name for source in project.settings.sources if source.exclude]


def _is_excluded(project: Project) -> pl.Expr:
    return is_among("source", pl.Series(list_excluded_sources(project), dtype=pl.String))
