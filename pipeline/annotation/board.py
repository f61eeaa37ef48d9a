"""The coordinator's view of a project: the last build and every ballot, kept up to date as votes come in.

Reading all the votes is too slow to do for each page, so only the copies voted on since the last look are read again,
and what follows from them is worked out when a page asks for it.
"""

import sqlite3
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import polars as pl

from pipeline.annotation.agreement import break_down, measure_agreement
from pipeline.annotation.ballots import SEATS, read_ballots
from pipeline.annotation.disputes import find_disputes
from pipeline.annotation.last_build import LastBuild, load_build, stamp_build
from pipeline.annotation.store.connection import Row, get_mark, open_store
from pipeline.project import Project
from pipeline.tables.groups import is_among
from schemas.errors import UserError


@dataclass(frozen=True)
class Standing:
    """One moment."""

    ballots: pl.DataFrame
    last_build: LastBuild | None

    @property
    def build(self) -> LastBuild:
        if self.last_build is None:
            raise UserError("This page needs a finished build: run `imtihan build` on the project, then reload.")
        return self.last_build

    @cached_property
    def agreement(self) -> dict[str, Any]:
        return measure_agreement(self.ballots)

    @cached_property
    def breakdown(self) -> dict[str, list[Row]]:
        return break_down(self.ballots)

    @cached_property
    def progress(self) -> dict[str, Row]:
        """By annotator: `assigned`, `done` and `flagged`."""
        seats = pl.concat(self.ballots.lazy().select("shown", name=s, flagged=f"{s}_flagged") for s in SEATS)
        done = pl.col("flagged").is_not_null()
        counts = seats.group_by("name").agg(
            assigned=(pl.col("shown") | done).sum(), done=done.sum(), flagged=pl.col("flagged").sum()
        )
        return {row["name"]: row for row in counts.sort("name").collect().iter_rows(named=True)}

    @cached_property
    def disputes(self) -> pl.DataFrame:
        return find_disputes(self.build.copies, self.ballots)


class Board:
    def __init__(self) -> None:
        self._lock = Lock()
        self._standing = Standing(pl.DataFrame(), None)
        self._marks: object = None
        self._stamp: object = None
        self._turn = 0

    def look(self, project: Project) -> Standing:
        with self._lock:
            with open_store(project) as store:
                ballots = self._catch_up(store)
            build = self._standing.last_build
            # While build/ is deleted or half replaced, what was read before still serves.
            if (stamp := stamp_build(project)) != self._stamp and (newer := load_build(project)):
                build, self._stamp = newer, stamp
            if ballots is not self._standing.ballots or build is not self._standing.last_build:
                self._standing = Standing(ballots, build)
            return self._standing

    def _catch_up(self, store: sqlite3.Connection) -> pl.DataFrame:
        ballots = self._standing.ballots
        marks = get_mark(store, "assignments"), get_mark(store, "votes file")
        turn = store.execute("SELECT coalesce(max(turn), 0) FROM turns").fetchone()[0]
        if marks != self._marks:
            ballots = _read_slim_ballots(store)
        elif turn != self._turn:
            recent = _read_slim_ballots(store, self._turn)
            ballots = pl.concat([ballots.filter(~is_among("copy", recent["copy"])), recent], rechunk=True)
        self._marks, self._turn = marks, turn
        return ballots


def _read_slim_ballots(store: sqlite3.Connection, after_turn: int | None = None) -> pl.DataFrame:
    ballots = read_ballots(store, after_turn).with_columns(shown=pl.col("digest").is_not_null())
    return ballots.drop("question", "options", "digest", *(f"{seat}_edits" for seat in SEATS))
