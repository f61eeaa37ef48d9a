"""Where page work runs: in threads here, or on the cluster that a build has installed.

A unit of work is a module-level function with picklable arguments. What touches a PDF goes on to a child process,
because MuPDF cannot share a process between threads, and because a hostile page may hang or crash it.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from threading import Semaphore
from typing import Any, TypeVar

from pipeline.util.waiting import await_result

Unit = TypeVar("Unit")
Done = TypeVar("Done")
# Opens an executor that can run so many units at once.
Connect = Callable[[int], AbstractContextManager[Executor]]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MAX_SECONDS = 30
MAX_MEMORY = 2 << 30
# Enough to keep a large cluster busy, without holding a future for every unit.
UNITS_AHEAD = 2000

_clusters: list[Connect] = []
_cores = Semaphore(CORES)
_idle: deque[subprocess.Popen[bytes]] = deque()


class PdfError(Exception):
    """A file or page cannot be read. The message completes "It ..."."""


class OverLimitError(PdfError):
    """The child process was stopped."""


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


def call_isolated(function: str, *arguments: object) -> Any:
    """Call a function of `pipeline.pages.pdf` in a child process, within the limits on time and memory."""
    with _cores:
        child = _find_child()
        assert child.stdin and child.stdout
        try:
            pickle.dump((function, arguments, MAX_SECONDS), child.stdin)
            child.stdin.flush()
            answer = pickle.load(child.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            _stop_child(child)
            raise OverLimitError(f"takes over {MAX_SECONDS} s or {MAX_MEMORY >> 30} GB to draw") from None
        _idle.append(child)
    if isinstance(answer, PdfError):
        raise answer
    return answer


def _find_child() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _stop_child(child)
        return child
    return _start_child()


def _start_child() -> subprocess.Popen[bytes]:
    code = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import serve; serve()"
    command = [sys.executable, "-P", "-c", code, str(Path(__file__).parents[2])]
    # Its own session keeps Ctrl-C from it. It ends when its input closes, however this process ends.
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
    assert child.stdout
    if not child.stdout.read(1):
        _stop_child(child)
        raise ChildProcessError("PyMuPDF did not start; install imtihan again.")
    return child


def _stop_child(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    with suppress(BrokenPipeError):
        child.communicate()


@atexit.register
def stop_children() -> None:
    with suppress(IndexError):
        while True:
            _stop_child(_idle.pop())


def serve() -> None:
    """The child's whole life: answer calls until the parent goes."""
    answers = os.fdopen(os.dup(1), "wb")
    # MuPDF prints its complaints.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    from pipeline.pages import pdf

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    with suppress(EOFError, BrokenPipeError), answers:
        answers.write(b"!")
        while True:
            answers.flush()
            function, arguments, seconds = pickle.load(sys.stdin.buffer)
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            try:
                answer = getattr(pdf, function)(*arguments)
            except PdfError as error:
                answer = error
            except Exception as error:  # MuPDF raises many unrelated types for a damaged file.
                answer = PdfError(f"is damaged ({str(error)[:200] or type(error).__name__})")
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(answer, answers)
