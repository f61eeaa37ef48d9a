"""Progress and remarks, on standard error, so that standard output stays data."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

SECONDS_BETWEEN_LINES = 10
# Gets a copy of all that is said. Nothing listens, unless the build is a Prefect run.
LOG = logging.Logger("imtihan", logging.INFO)
LOG.addHandler(logging.NullHandler())


def say(sentence: str) -> None:
    """Tell the user something, on the terminal and in the log of a Prefect run."""
    print(sentence, file=sys.stderr, flush=True)
    LOG.info("%s", sentence)


def phrase_count(count: int, noun: str) -> str:
    """A count with its noun, such as "1 item" or "2,000 items"."""
    return f"{count:,} {noun}" + "s" * (count != 1)


@contextmanager
def show_progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts finished units: a bar on a terminal, a line now and then in a log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(escape(label), total=total)
            yield lambda units: bar.advance(task, units)
        return
    done, last = 0, monotonic()

    def advance(units: int) -> None:
        nonlocal done, last
        done += units
        if monotonic() - last > SECONDS_BETWEEN_LINES:
            last = monotonic()
            say(f"  {label}: {done:,}" + (f" of {total:,}" if total else ""))

    yield advance
