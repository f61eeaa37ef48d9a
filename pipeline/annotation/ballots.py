"""A ballot is one assignment with its two votes, and the verdict that they add up to."""

import polars as pl

from pipeline.annotation.store.ballots import read_assignments, read_votes
from pipeline.annotation.store.connection import Store
from pipeline.tables.result import choose_first
from schemas.tables import LETTERS
from schemas.vote import FLAGS_ON_THE_COPY, UNSURE

SEATS = ("first", "second")
VERDICTS = ("single", "flagged", "unsure", "invalid", "disagreed", "agreed")
VOTE_COLUMNS = ("choice", "flagged", "flag", "edits")
VERDICT = pl.col("verdict")
# A flag that disputes the answer, or gives no category.
HAS_OBJECTION = pl.any_horizontal(
    pl.col(f"{seat}_flagged") & ~pl.col(f"{seat}_flag").is_in(list(map(str, FLAGS_ON_THE_COPY))).fill_null(False)
    for seat in SEATS
)


def either(name: str) -> pl.Expr:
    """Select the column `name` of both votes."""
    return pl.col(f"{seat}_{name}" for seat in SEATS)


def find_position(letter: pl.Expr) -> pl.Expr:
    """Turn "A" into 0, and so on. Any other text becomes null."""
    return letter.replace_strict(list(LETTERS), range(len(LETTERS)), default=None, return_dtype=pl.Int32)


def find_choice(seat: str) -> pl.Expr:
    """Give the position in the copy of the option that the annotator in this seat chose."""
    shown = find_position(pl.col(f"{seat}_choice"))
    return pl.coalesce(pl.col("positions").list.get(shown, null_on_oob=True), shown)


def find_voted() -> pl.Expr:
    """Give the position in the copy of the option that both annotators chose, if they agreed."""
    return pl.when(VERDICT == "agreed").then(find_choice("first"))


def read_ballots(store: Store, after_turn: int | None = None) -> pl.DataFrame:
    """Return a row for each assignment, or for each that was voted on after a turn.

    It has the ASSIGNMENTS columns, the VOTE_COLUMNS of each seat (as in `first_choice`), and `verdict`, which is one of
    VERDICTS, or null without a vote.
    """
    ballots, votes = read_assignments(store, after_turn), read_votes(store, after_turn)
    for seat in SEATS:
        own = votes.rename({"annotator": seat} | {name: f"{seat}_{name}" for name in VOTE_COLUMNS})
        ballots = ballots.join(own, on=["copy", seat], how="left", maintain_order="left")

    cast = pl.sum_horizontal(either("flagged").is_not_null())
    valid = (find_position(either("choice")) < pl.col("option_count").fill_null(len(LETTERS))).fill_null(False)
    tests = (
        cast == 1,
        pl.any_horizontal(either("flagged")),
        pl.any_horizontal(either("choice") == UNSURE),
        ~pl.all_horizontal(valid),
        pl.col("first_choice") != pl.col("second_choice"),
        pl.lit(True),
    )
    return ballots.with_columns(verdict=pl.when(cast > 0).then(choose_first(zip(tests, VERDICTS, strict=True))))
