"""Wait for threads in short turns. Once polars has set its signal handler, Ctrl-C does not end a wait with no limit."""

from collections.abc import Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from math import inf
from queue import Empty, SimpleQueue
from time import monotonic
from typing import TypeVar

Done = TypeVar("Done")
TURN_SECONDS = 0.2


def await_any(futures: Collection[Future[Done]], seconds: float = inf) -> set[Future[Done]]:
    """The futures that have finished, as soon as one has. It is empty if none does in time."""
    deadline = monotonic() + seconds
    while futures:
        left = max(0, deadline - monotonic())
        done = wait(futures, min(left, TURN_SECONDS), FIRST_COMPLETED).done
        if done or left <= TURN_SECONDS:
            return done
    return set()


def await_each(futures: Collection[Future[Done]]) -> Iterator[Future[Done]]:
    """Yield each future as it finishes. Calling `await_any` for each would go through all of them every time."""
    finished: SimpleQueue[Future[Done]] = SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    left = len(futures)
    while left:
        with suppress(Empty):
            yield finished.get(timeout=TURN_SECONDS)
            left -= 1


def await_result(future: Future[Done]) -> Done:
    """The future's result, waited for in a way that Ctrl-C can end."""
    return next(await_each([future])).result()
