"""The coordinator's view of a project: the last build and every ballot, kept up to date as votes come in.

Reading all the votes is too slow to do for each page, so only the copies voted on since the last look are read
and judged again. The rest is worked out when a page asks for it.
"""

from threading import Lock

import polars as pl

from pipeline.annotation.advice import Advice, stamp_advice
from pipeline.annotation.ballots import SEATS, read_ballots
from pipeline.annotation.last_build import LastBuild, load_build, stamp_build
from pipeline.annotation.queues import (
    find_reopened,
    list_disputes,
    rejoin_cases,
    update_disputes,
)
from pipeline.annotation.search import Search, TextIndex
from pipeline.annotation.second_votes import mark_sample
from pipeline.annotation.settled_keys import KeyAgreement, compare_with_keys, list_choices
from pipeline.annotation.snapshot import BallotSnapshot, OpenPairs, OpenWork
from pipeline.annotation.store.connection import Store, get_mark, open_store
from pipeline.annotation.store.decisions import stamp_history
from pipeline.annotation.store.votes import read_last_turn
from pipeline.project import Project
from pipeline.tables.groups import is_among


class CoordinatorBoard:
    """Gives the latest snapshot, and reads only what has changed since the one before."""

    def __init__(self, project: Project) -> None:
        self._lock = Lock()
        empty = BallotSnapshot(pl.DataFrame(), None, None, pl.DataFrame())
        self._work = OpenWork(project, empty, None, OpenPairs(project, empty))
        self.index = TextIndex(project.profile)
        self._built: LastBuild | None = None
        self._reopened: object = None
        self._marks: object = None
        self._stamp: object = None
        self._advice_stamp: object = None
        self._key_agreement: tuple[LastBuild | None, list[KeyAgreement]] = None, []
        self._turn = 0

    def look(self, project: Project) -> BallotSnapshot:
        """The ballots and the build as they are now."""
        return self.find_work(project).snapshot

    def find_work(self, project: Project) -> OpenWork:
        """The coordinator's work as it is now."""
        with self._lock:
            before = self._work.snapshot
            with open_store(project) as store:
                (ballots, voted_on), history = self._catch_up(store, project), stamp_history(store)
                build = self._follow_build(store, project, history != self._work.stamp)
            disputes, advice, advice_stamp = before.disputes, before.advice, stamp_advice(project)
            if build and (build is not before.last_build or advice_stamp != self._advice_stamp):
                advice, self._advice_stamp = Advice(build, project), advice_stamp
            snapshot = before
            if ballots is not before.ballots or advice is not before.advice:
                if build and advice and advice is before.advice and voted_on is not None:
                    disputes = update_disputes(disputes, voted_on, build, ballots, advice)
                elif build and advice:
                    disputes = list_disputes(build, ballots, advice)
                snapshot = BallotSnapshot(ballots, build, advice, disputes)
            if history != self._work.stamp or advice is not before.advice:
                self._work = OpenWork(project, snapshot, history, OpenPairs(project, snapshot))
            elif snapshot is not before:
                self._work = OpenWork(project, snapshot, history, self._work.pairs)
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
        work = self.find_work(project)
        if build := work.snapshot.last_build:
            pairs = work.pairs.table
            self.index.find(build, pl.concat([work.cases["case"], pairs["a_case"], pairs["b_case"]]), Search())

    def _catch_up(self, store: Store, project: Project) -> tuple[pl.DataFrame, pl.Series | None]:
        """The ballots, and the copies with new votes if nothing else has changed."""
        ballots, voted_on = self._work.snapshot.ballots, None
        marks, turn = (get_mark(store, "assignments"), get_mark(store, "votes file")), read_last_turn(store)
        if marks != self._marks:
            ballots = _read_slim_ballots(store, project)
        elif turn != self._turn:
            recent = _read_slim_ballots(store, project, self._turn)
            voted_on = recent["copy"]
            ballots = pl.concat([ballots.filter(~is_among("copy", voted_on)), recent], rechunk=True)
        self._marks, self._turn = marks, turn
        return ballots, voted_on


def _read_slim_ballots(store: Store, project: Project, after_turn: int | None = None) -> pl.DataFrame:
    ballots = mark_sample(read_ballots(store, after_turn), project).with_columns(shown=pl.col("digest").is_not_null())
    return ballots.drop("digest", *(f"{seat}_edits" for seat in SEATS))
