"""Rank the stored runs. Runs are ranked together only if they answered the same items of the same release."""

from collections import defaultdict
from typing import NamedTuple

from pipeline.annotation.store.checks import score_checks
from pipeline.annotation.store.connection import open_store
from pipeline.evaluation.comparisons import Comparison, compare_runs
from pipeline.evaluation.exam import digest_release
from pipeline.evaluation.stored_runs import read_right_answers, read_runs
from pipeline.project import Project
from pipeline.release.manifest import MANIFEST, read_manifest
from pipeline.util.intervals import find_interval
from schemas.evaluation import Board, Run, Score


class Ranking(NamedTuple):
    """The runs on one set of items."""

    board: Board
    # Whether it is of the release in build/.
    current: bool
    # The best first.
    runs: list[Run]
    comparisons: list[Comparison]

    def describe_beaten(self, place: int) -> str:
        """The ranks, from 1, of the runs that the one at this place really beats, such as "2, 4 to 7"."""
        ranks = [pair.second + 1 for pair in self.comparisons if pair.first == place and pair.is_real]
        starts, ends = ([rank for rank in ranks if rank + step not in ranks] for step in (-1, 1))
        return ", ".join(str(a) if a == b else f"{a} to {b}" for a, b in zip(starts, ends, strict=True))


def rank_runs(project: Project) -> list[Ranking]:
    """Return one ranking for each set of items that was evaluated.

    The current release comes first, then the others from the latest. Within a release, the largest set comes first.
    """
    manifest = read_manifest(project.release / MANIFEST)
    current = digest_release(manifest) if manifest else None
    boards: dict[Board, list[Run]] = defaultdict(list)
    latest: dict[str, str] = {}
    for run in sorted(read_runs(project), key=lambda run: run.finished):
        boards[run.board].append(run)
        latest[run.board.release] = run.finished
    rankings = []
    for board, runs in boards.items():
        runs.sort(key=lambda run: -run.overall.right)
        comparisons = compare_runs([read_right_answers(project, run) for run in runs])
        rankings.append(Ranking(board, board.release == current, runs, comparisons))
    return sorted(rankings, key=lambda one: (one.current, latest[one.board.release], one.board.items), reverse=True)


def score_annotators(project: Project) -> Score | None:
    """All annotators' answers to check items, as a human baseline. None if they have answered none."""
    with open_store(project) as store:
        people = list(score_checks(store).values())
    items, right = sum(person.checks for person in people), sum(person.passed for person in people)
    if not items:
        return None
    low, high = find_interval(right, items)
    return Score(
        label=None, items=items, right=right, accuracy=right / items, low=low, high=high, unparseable=0, confidence=None
    )
