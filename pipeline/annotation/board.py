"""The coordinator's view of a project: the last build and every ballot, kept up to date as votes come in.

Reading all the votes is too slow to do for each page, so only the copies voted on since the last look are read again,
and what follows from them is worked out when a page asks for it.
"""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import polars as pl

from pipeline.annotation.advice import Advice, stamp_advice
from pipeline.annotation.agreement import break_down, measure_agreement
from pipeline.annotation.ballots import SEATS, read_ballots
from pipeline.annotation.disputes import find_disputes
from pipeline.annotation.last_build import NO_BUILD, LastBuild, load_build, stamp_build
from pipeline.annotation.queues import (
    find_lone_flags,
    find_reopened,
    list_doubted,
    list_open_cases,
    list_open_pairs,
    rejoin_cases,
)
from pipeline.annotation.search import TextIndex
from pipeline.annotation.second_votes import mark_sample
from pipeline.annotation.settled_keys import KeyAgreement, compare_with_keys, list_choices
from pipeline.annotation.store.connection import Row, Store, get_mark, open_store
from pipeline.annotation.store.decisions import stamp_history
from pipeline.annotation.store.questions import count_waiting_seats, read_checks
from pipeline.annotation.store.votes import read_last_turn
from pipeline.project import Project
from pipeline.tables.groups import is_among
from schemas.errors import UserError


@dataclass(frozen=True)
class Progress:
    """How many questions one annotator has, has answered and has flagged."""

    assigned: int = 0
    done: int = 0
    flagged: int = 0


@dataclass(frozen=True)
class Snapshot:
    """The ballots and the last build at one moment."""

    ballots: pl.DataFrame
    last_build: LastBuild | None
    # None without a build.
    advice: Advice | None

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
    def disputes(self) -> pl.DataFrame:
        """Each doubted or disputed case, decided or not, in the order of the queue."""
        copies = self.build.copies
        disputes = find_disputes(copies, self.ballots).select("case", "id", "reason")
        disputes = pl.concat([disputes, find_lone_flags(copies, self.ballots)])
        doubted = list_doubted(self.build).filter(~is_among("case", disputes["case"]))
        return pl.concat([doubted, self.advice.order_disputes(disputes) if self.advice else disputes])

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
class OpenWork:
    """What waits for the coordinator, until the next vote, decision or build."""

    project: Project
    snapshot: Snapshot
    # Changes with the decisions.
    stamp: object

    @cached_property
    def cases(self) -> pl.DataFrame:
        """The open cases, in the order of the queue."""
        with open_store(self.project) as store:
            return list_open_cases(store, self.snapshot.disputes, self.snapshot.build)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """The undecided pairs, the most urgent first."""
        with open_store(self.project) as store:
            return list_open_pairs(store, self.snapshot.build, self.snapshot.advice)


class Board:
    """Gives the latest snapshot, and reads only what has changed since the one before."""

    def __init__(self, project: Project) -> None:
        self._lock = Lock()
        self._work = OpenWork(project, Snapshot(pl.DataFrame(), None, None), None)
        self.index = TextIndex(project.profile)
        self._built: LastBuild | None = None
        self._reopened: object = None
        self._marks: object = None
        self._stamp: object = None
        self._advice_stamp: object = None
        self._key_agreement: tuple[LastBuild | None, list[KeyAgreement]] = None, []
        self._turn = 0

    def look(self, project: Project) -> Snapshot:
        """The ballots and the build as they are now."""
        return self.find_work(project).snapshot

    def find_work(self, project: Project) -> OpenWork:
        """The coordinator's work as it is now."""
        with self._lock:
            before = self._work.snapshot
            with open_store(project) as store:
                ballots, history = self._catch_up(store, project), stamp_history(store)
                build = self._follow_build(store, project, history != self._work.stamp)
            advice, advice_stamp = before.advice, stamp_advice(project)
            if build and (build is not before.last_build or advice_stamp != self._advice_stamp):
                advice, self._advice_stamp = Advice(build, project), advice_stamp
            if ballots is not before.ballots or advice is not before.advice:
                self._work = OpenWork(project, Snapshot(ballots, build, advice), history)
            elif history != self._work.stamp:
                self._work = OpenWork(project, before, history)
            return self._work

    def _follow_build(self, store: Store, project: Project, has_new_decisions: bool) -> LastBuild | None:
        # While build/ is deleted or half replaced, what was read before still serves.
        if (stamp := stamp_build(project)) != self._stamp and (newer := load_build(project)):
            self._built, self._stamp, self._reopened = newer, stamp, None
        if self._built and (has_new_decisions or self._reopened is None):
            reopened = find_reopened(store, self._built)
            if reopened.rows() != self._reopened:
                self._reopened = reopened.rows()
                return rejoin_cases(self._built, reopened)
        return self._work.snapshot.last_build

    def compare_with_keys(self, project: Project) -> list[KeyAgreement]:
        """Each annotator's agreement with the settled keys, worked out once for each build."""
        snapshot = self.look(project)
        if self._key_agreement[0] is not snapshot.last_build:
            self._key_agreement = snapshot.last_build, compare_with_keys(list_choices(snapshot.ballots), project)
        return self._key_agreement[1]

    def prepare(self, project: Project) -> None:
        """Read every vote and fold the texts of the queues, so that the first page and search keep nobody waiting."""
        snapshot = self.look(project)
        if build := snapshot.last_build:
            paired = build.copies.filter(is_among("id", pl.concat([build.review["a"], build.review["b"]])))
            listed = pl.concat([snapshot.disputes["case"], paired["case"]])
            self.index.fold_copies(build.copies.filter(is_among("case", listed)))

    def _catch_up(self, store: Store, project: Project) -> pl.DataFrame:
        ballots = self._work.snapshot.ballots
        marks, turn = (get_mark(store, "assignments"), get_mark(store, "votes file")), read_last_turn(store)
        if marks != self._marks:
            ballots = _read_slim_ballots(store, project)
        elif turn != self._turn:
            recent = _read_slim_ballots(store, project, self._turn)
            ballots = pl.concat([ballots.filter(~is_among("copy", recent["copy"])), recent], rechunk=True)
        self._marks, self._turn = marks, turn
        return ballots


def _read_slim_ballots(store: Store, project: Project, after_turn: int | None = None) -> pl.DataFrame:
    ballots = mark_sample(read_ballots(store, after_turn), project).with_columns(shown=pl.col("digest").is_not_null())
    return ballots.drop("digest", *(f"{seat}_edits" for seat in SEATS))
