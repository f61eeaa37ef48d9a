"""Read rows out of a table for close comparison. Only the few that resemble another row are read."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from normalization.language import detect_language
from normalization.options import is_catch_all, is_none_of_these, lists_statements, names_other_options
from schemas.profile import Profile

PLAIN, NONE_OF_THESE, ALL_OF_THESE, POINTER = range(4)


@dataclass(slots=True)
class ComparedCopy:
    """One row, as the judge sees it."""

    question: str
    options: list[str]
    # For each option: PLAIN, a catch-all, or a POINTER to other options.
    kinds: list[int]
    # How many of the options are PLAIN.
    plain: int
    answer: int | None
    # The stem's language, if the profile has several and the stem shows which it is.
    language: str | None
    # A hash of the stem, the options and the answer.
    digest: int


def read_copies(items: pl.DataFrame, rows: Iterable[int], profile: Profile) -> dict[int, ComparedCopy]:
    """The rows at these positions of `items`, by position."""
    wanted = sorted(set(rows))
    option = pl.element()
    kind = (
        pl.when(names_other_options(option, profile))
        .then(POINTER)
        .when(is_none_of_these(option, profile))
        .then(NONE_OF_THESE)
        .when(is_catch_all(option, profile))
        .then(ALL_OF_THESE)
        .otherwise(PLAIN)
    )
    chosen = items.select(pl.col("question", "options", "answer").gather(pl.Series(wanted, dtype=pl.UInt32)))
    question, options, answer = pl.col("question").fill_null(""), pl.col("options").fill_null([]), pl.col("answer")
    kinds = pl.col("kinds")
    # Where the stem numbers statements of its own, "1 and 2" means those, whatever the order of the options.
    own_kinds = pl.when(lists_statements(question, profile)).then(kinds.list.eval(pl.element().replace(POINTER, PLAIN)))
    chosen = chosen.with_columns(kinds=options.list.eval(kind)).with_columns(kinds=own_kinds.otherwise(kinds))
    table = chosen.select(
        question,
        options,
        kinds,
        kinds.list.count_matches(PLAIN).alias("plain"),
        pl.when(answer.is_between(0, options.list.len().cast(pl.Int32), closed="left")).then(answer),
        language=detect_language(chosen["question"], profile) if len(profile.languages) > 1 else None,
        digest=pl.struct(question, options, answer).hash(),
    )
    return dict(zip(wanted, map(ComparedCopy, *(column.to_list() for column in table)), strict=True))
