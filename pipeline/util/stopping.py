"""Make every way of stopping a build act like one Ctrl-C, so that the calls in flight are stored and not lost."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

# Windows has no SIGHUP.
HANG_UP = getattr(signal, "SIGHUP", signal.SIGTERM)


@contextmanager
def stopping_gently() -> Iterator[None]:
    """Raise KeyboardInterrupt on Ctrl-C, `kill`, a closed terminal or `request_stop`.

    After the first of them, only another Ctrl-C interrupts again: a closed terminal sends its signal twice.
    """
    stopping = False

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal stopping
        if number == HANG_UP:
            _leave_terminal()
        if number == signal.SIGINT or not stopping:
            stopping = True
            raise KeyboardInterrupt

    # `nohup` asks a program to ignore the closing of its terminal.
    wanted = {signal.SIGTERM} | {one for one in (signal.SIGINT, HANG_UP) if signal.getsignal(one) != signal.SIG_IGN}
    earlier = {number: signal.signal(number, stop) for number in wanted}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def request_stop() -> None:
    """Stop the main thread, from any thread. It must be inside `stopping_gently`."""
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _leave_terminal() -> None:
    """Discard all further output. Writing to a closed terminal raises an error, which would spoil the clean stop."""
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
