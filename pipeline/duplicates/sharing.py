"""Share the judging of pairs among cores. Rows that no chain of pairs connects cannot affect one another."""

import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import numpy as np

from pipeline.duplicates.sketches import THREADS, Rows

Part = TypeVar("Part")
Done = TypeVar("Done")

# With fewer pairs than this for each, another process costs more than it saves.
SMALLEST_SHARE = 1_000


def count_shares(pairs: int) -> int:
    # A copy of this process has the rows at once; a fresh one would take as long to start as the work takes.
    # Only on Linux are the system's libraries safe in such a copy.
    return max(1, min(THREADS, pairs // SMALLEST_SHARE)) if sys.platform == "linux" else 1


def find_islands(size: int, a: Rows, b: Rows) -> Rows:
    """For each of `size` rows, the earliest row that the pairs connect it to."""
    islands = np.arange(size)
    while (apart := islands[a] != islands[b]).any():
        a, b = a[apart], b[apart]
        ends = islands[a], islands[b]
        np.minimum.at(islands, np.maximum(*ends), np.minimum(*ends))
        while not np.array_equal(nearer := islands[islands], islands):
            islands = nearer
    return islands


def deal_islands(islands: Rows, shares: int) -> Rows:
    """A share for each pair, given its island: whole islands, in shares of about one size."""
    sizes = np.bincount(islands)
    # Reading an island's first row costs about as much as judging a pair.
    costs = sizes + (sizes > 0)
    order = np.argsort(-costs * (costs > costs.sum() / 20), kind="stable")  # only the very large ones go first
    dealt = np.zeros(len(sizes), np.intp)
    dealt[order] = (costs[order].cumsum() - costs[order]) * shares // max(1, costs.sum())
    return dealt[islands]


def map_parts(work: Callable[[Part], Done], parts: Sequence[Part]) -> list[Done]:
    """`work` must not use Polars, whose threads a copy of the process does not have."""
    with ExitStack() as stack:
        waiting = [stack.enter_context(_work_aside(work, part)) for part in parts[1:]]
        return [work(parts[0]), *(wait() for wait in waiting)]


@contextmanager
def _work_aside(work: Callable[[Part], Done], part: Part) -> Iterator[Callable[[], Done]]:
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore"):  # of threads, whose locks `work` never takes
        child = os.fork()
    if not child:
        try:
            # Keep nothing open, the project's lock least of all, in case the parent is killed.
            os.closerange(0, writing)
            os.closerange(writing + 1, os.sysconf("SC_OPEN_MAX"))
            with os.fdopen(writing, "wb") as results:
                pickle.dump(work(part), results)
        finally:
            os._exit(0)
    os.close(writing)

    def wait() -> Done:
        try:
            done: Done = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            return work(part)  # Whatever stopped the child shows here, as an ordinary error.
        return done

    try:
        with os.fdopen(reading, "rb") as pipe:
            yield wait
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
