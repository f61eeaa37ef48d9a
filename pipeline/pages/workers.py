"""Where page work runs: in threads here, or on the cluster that a build has installed.

A unit of work is a module-level function with picklable arguments.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from pipeline.documents.formats.pdf.child_process import stop_children
from pipeline.util.waiting import await_result

Unit = TypeVar("Unit")
Done = TypeVar("Done")
# Opens an executor that can run so many units at once.
Connect = Callable[[int], AbstractContextManager[Executor]]

# Enough to keep a large cluster busy, without holding a future for every unit.
UNITS_AHEAD = 2000

_clusters: list[Connect] = []


@contextmanager
def install_cluster(connect: Connect) -> Iterator[None]:
    """Send page work to the executor that `connect` opens. It is called only when there is work."""
    _clusters.append(connect)
    try:
        yield
    finally:
        _clusters.pop()


@contextmanager
def open_executor(threads: int) -> Iterator[Executor]:
    """An executor for page work: the installed cluster, or else so many threads."""
    if _clusters:
        with _clusters[-1](threads) as cluster:
            yield cluster
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        stop_children()


def map_units(executor: Executor, work: Callable[[Unit], Done], units: Iterable[Unit]) -> Iterator[Done]:
    """As `executor.map`, but it takes units only as it needs them."""
    running: deque[Future[Done]] = deque()
    for unit in units:
        running.append(executor.submit(work, unit))
        if len(running) > UNITS_AHEAD:
            yield await_result(running.popleft())
    while running:
        yield await_result(running.popleft())
