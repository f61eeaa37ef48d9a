"""The ballots and the last build at one moment, and what follows from them. Each part is worked out once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from pipeline.annotation.advice import Advice
from pipeline.annotation.agreement import break_down, measure_agreement
from pipeline.annotation.ballots import SEATS
from pipeline.annotation.last_build import NO_BUILD, LastBuild
from pipeline.annotation.queues import (
    list_open_cases,
    list_open_pairs,
)
from pipeline.annotation.store.connection import Row, Store, open_store
from pipeline.annotation.store.questions import count_waiting_seats, read_checks
from pipeline.project import Project
from schemas.errors import UserError


@dataclass(frozen=True)
class Progress:
    """How many questions one annotator has, has answered and has flagged."""

    assigned: int = 0
    done: int = 0
    flagged: int = 0


@dataclass(frozen=True)
class BallotSnapshot:
    """The ballots and the last build at one moment."""

    ballots: pl.DataFrame
    last_build: LastBuild | None
    # None without a build.
    advice: Advice | None
    # From `list_disputes`. It is empty without a build.
    disputes: pl.DataFrame

    @property
    def build(self) -> LastBuild:
        """The last build, or an error that says to build."""
        if self.last_build is None:
            raise UserError(NO_BUILD)
        return self.last_build

    @cached_property
    def agreement(self) -> dict[str, Any]:
        """The overall figures of agreement."""
        return measure_agreement(self.ballots)

    @cached_property
    def breakdown(self) -> dict[str, list[Row]]:
        """Agreement by annotator, subdomain and pair."""
        return break_down(self.ballots)

    @cached_property
    def _seat_counts(self) -> list[tuple[str, int, int, int]]:
        seats = pl.concat(self.ballots.lazy().select("shown", name=s, flagged=f"{s}_flagged") for s in SEATS)
        done = pl.col("flagged").is_not_null()
        counts = seats.group_by("name").agg(
            assigned=(pl.col("shown") | done).sum(), done=done.sum(), flagged=pl.col("flagged").sum()
        )
        return counts.sort("name").collect().rows()

    def count_progress(self, store: Store) -> dict[str, Progress]:
        """Each annotator's progress as their own page counts it, so with check items."""
        waiting, progress = count_waiting_seats(store), {}
        for name, assigned, done, flagged in self._seat_counts:
            checks = read_checks(store, name)
            votes = [check.vote for check in checks if check.vote]
            flags = sum(vote.flagged for vote in votes)
            progress[name] = Progress(assigned - waiting[name] + len(checks), done + len(votes), flagged + flags)
        return progress


@dataclass(frozen=True)
class OpenPairs:
    """The undecided pairs, until the next decision, verdict or build. Votes do not change them."""

    project: Project
    snapshot: BallotSnapshot

    @cached_property
    def table(self) -> pl.DataFrame:
        """The copies `a` and `b` with their cases `a_case` and `b_case`, the most urgent first."""
        build = self.snapshot.build
        with open_store(self.project) as store:
            pairs = list_open_pairs(store, build, self.snapshot.advice)
        return pairs.with_columns(a_case=build.find_cases(pairs["a"]), b_case=build.find_cases(pairs["b"]))


@dataclass(frozen=True)
class OpenWork:
    """What waits for the coordinator, until the next vote, decision or build."""

    project: Project
    snapshot: BallotSnapshot
    # Changes with the decisions.
    stamp: object
    pairs: OpenPairs

    @cached_property
    def cases(self) -> pl.DataFrame:
        """The open cases, in the order of the queue."""
        with open_store(self.project) as store:
            return list_open_cases(store, self.snapshot.disputes, self.snapshot.build)
