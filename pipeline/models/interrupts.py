"""Stop paid work without losing a reply.

Ctrl-C and Prefect's Cancel both arrive as a KeyboardInterrupt in the main thread, at any line. So the work runs in
another thread, where nothing interrupts it between getting a reply and storing it, and is only asked to stop.
"""

import signal
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Event

from pipeline.util.waiting import await_any


def run_until_stopped(work: Callable[[Event], None], before_quitting: Callable[[], None]) -> None:
    """Run `work`, which must end soon after its event is set. An interrupt is raised again once it has ended.

    A second interrupt calls `before_quitting` and ends the process.
    """
    stop = Event()
    with ThreadPoolExecutor(1) as thread:
        try:
            await_any([running := thread.submit(copy_context().run, work, stop)])
        except BaseException:
            stop.set()
            try:
                # The thread takes this only after the work. Unlike `running`, it exists wherever the interrupt came.
                await_any([thread.submit(lambda: None)])
            except KeyboardInterrupt:
                _quit(before_quitting)
            raise
    running.result()


def _quit(before_quitting: Callable[[], None]) -> None:
    from rich.console import Console

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    before_quitting()
    # The progress bar has hidden the cursor.
    Console(file=sys.__stderr__).show_cursor()
    # A thread cannot be stopped in a call, and Python would wait for it. Child processes end with their parent.
    signal.raise_signal(signal.SIGINT)
