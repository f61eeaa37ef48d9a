"""Run whatever opens a PDF in a child process.

MuPDF cannot share a process between threads, and a damaged page may hang or crash it.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
from collections import deque
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from threading import Semaphore
from typing import Any

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MAX_SECONDS = 30
MAX_MEMORY = 2 << 30

_cores = Semaphore(CORES)
_idle: deque[subprocess.Popen[bytes]] = deque()


class PdfError(Exception):
    """A file or page cannot be read. The message completes "It ..."."""


class OverLimitError(PdfError):
    """A page took too much time or memory, and its child process was stopped."""


def call_isolated(function: str, *arguments: object) -> Any:
    """Call a function, named as "module:name", in a child process within the limits on time and memory."""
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
    command = [sys.executable, "-P", "-c", code, str(Path(__file__).parents[4])]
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
    """End the child processes that have no work."""
    with suppress(IndexError):
        while True:
            _stop_child(_idle.pop())


def serve() -> None:
    """Answer calls, in the child process, until the parent closes the pipe."""
    answers = os.fdopen(os.dup(1), "wb")
    # MuPDF prints its complaints.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    import_module("pymupdf").TOOLS.mupdf_display_errors(False)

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
                answer = resolve_name(function)(*arguments)
            except PdfError as error:
                answer = error
            except Exception as error:  # MuPDF raises many unrelated types for a damaged file.
                answer = PdfError(f"is damaged ({str(error)[:200] or type(error).__name__})")
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(answer, answers)
