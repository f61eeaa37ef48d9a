"""A ballot is one assignment with its two votes, and the verdict that they add up to."""

import sqlite3

import polars as pl

from pipeline.annotation.store.connection import read_frame
from pipeline.tables.result import choose_first
from schemas.ledger import Reason
from schemas.tables import LETTERS
from schemas.vote import FLAGS_ON_THE_COPY, UNSURE

SEATS = ("first", "second")
VERDICTS = ("single", "flagged", "unsure", "invalid", "disagreed", "agreed")
VOTE_COLUMNS = ("choice", "flagged", "flag", "edits")
VERDICT = pl.col("verdict")
# Why an item is held when a copy has this verdict and none has a key, the gravest first.
UNSETTLED = {
    "disagreed": Reason.DISAGREED,
    "flagged": Reason.FLAGGED,
    "unsure": Reason.UNSURE,
    "invalid": Reason.INVALID_VOTE,
}
# A flag that disputes the answer, or gives no category.
HAS_OBJECTION = pl.any_horizontal(
    pl.col(f"{seat}_flagged") & ~pl.col(f"{seat}_flag").is_in(list(map(str, FLAGS_ON_THE_COPY))).fill_null(False)
    for seat in SEATS
)


def either(name: str) -> pl.Expr:
    """The column `name` of both votes."""
    return pl.col(f"{seat}_{name}" for seat in SEATS)


def find_position(letter: pl.Expr) -> pl.Expr:
    return letter.replace_strict(list(LETTERS), range(len(LETTERS)), default=None, return_dtype=pl.Int32)


def find_voted() -> pl.Expr:
    """The position in the source of the option that both annotators chose, if they agreed."""
    shown = pl.when(VERDICT == "agreed").then(find_position(pl.col("first_choice")))
    return pl.coalesce(pl.col("positions").list.get(shown, null_on_oob=True), shown)


def read_ballots(store: sqlite3.Connection, after_turn: int | None = None) -> pl.DataFrame:
    """One row for each assignment, or for each that was voted on after a turn. `verdict` is null without a vote."""
    text = pl.String
    recent = "" if after_turn is None else f" WHERE copy IN (SELECT copy FROM turns WHERE turn > {after_turn:d})"
    names = ("copy", "batch", *SEATS, "digest", "question", "options", "positions", "subdomain")
    ballots = read_frame(store, f"assignments{recent}", **dict.fromkeys(names, text)).with_columns(
        pl.col("options").str.json_decode(pl.List(text)), pl.col("positions").str.json_decode(pl.List(pl.Int32))
    )
    votes = read_frame(
        store, f"votes{recent}", copy=text, annotator=text, choice=text, flagged=pl.Boolean, flag=text, edits=text
    )
    for seat in SEATS:
        own = votes.rename({"annotator": seat} | {name: f"{seat}_{name}" for name in VOTE_COLUMNS})
        ballots = ballots.join(own, on=["copy", seat], how="left", maintain_order="left")

    cast = pl.sum_horizontal(either("flagged").is_not_null())
    option_count = pl.col("options").list.len().fill_null(len(LETTERS))
    valid = (find_position(either("choice")) < option_count).fill_null(False)
    tests = (
        cast == 1,
        pl.any_horizontal(either("flagged")),
        pl.any_horizontal(either("choice") == UNSURE),
        ~pl.all_horizontal(valid),
        pl.col("first_choice") != pl.col("second_choice"),
        pl.lit(True),
    )
    return ballots.with_columns(verdict=pl.when(cast > 0).then(choose_first(zip(tests, VERDICTS, strict=True))))
