"""Drop questions that cannot be asked as written."""

import polars as pl

from pipeline.result import Result, drop_where
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.tables import CHANGES


def check_structure(items: pl.DataFrame, profile: Profile, *, record: bool = True) -> Result:
    result = find_defects(strip_labels(items, profile), profile)
    return Result(result.kept, result.verdicts, {"changes": CHANGES.to_frame()} if record else {})


def strip_labels(items: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    return items


def find_defects(items: pl.DataFrame, profile: Profile) -> Result:
    options, marked = pl.col("options"), pl.col("marked")
    defects = {
        Reason.EMPTY_QUESTION: pl.col("question").fill_null("") == "",
        Reason.OPTION_COUNT: ~options.list.len().fill_null(0).is_in(profile.option_counts),
        Reason.EMPTY_OPTION: options.list.contains(""),
        Reason.REPEATED_OPTION: options.list.n_unique() < options.list.len(),
        Reason.KEY_NOT_AN_OPTION: (marked.list.min() < 0) | (marked.list.max() >= options.list.len()),
        Reason.SEVERAL_KEYS: marked.list.n_unique() > 1,
        Reason.NEEDS_FIGURE: pl.col("needs_figure"),
    }
    return drop_where(items, defects, pl.col("location"))
