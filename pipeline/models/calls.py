"""Make many calls at once, at a pace that one process sets for all workers.

However the run ends, no new call starts, and the calls in flight are awaited and stored, because they are paid for.
"""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event
from time import monotonic

from pipeline.models.messages import TIMEOUT_SECONDS, Failure, FailureKind, ImageError, Job, Reply, Request
from pipeline.models.model import Model
from pipeline.models.pace import Pace
from pipeline.models.work import Limits, Tally
from pipeline.util.terminal import phrase_count, say
from pipeline.util.waiting import TURN_SECONDS, await_each
from schemas.errors import UserError


def call_model(model: Model, request: Request) -> Reply | Failure:
    """Make one call. This runs on any worker, and takes the key from that worker's environment."""
    try:
        if model.base_url:
            from pipeline.models import chat_completions

            return chat_completions.ask(model, request)
        from pipeline.models import claude

        return claude.ask(model, request)
    except UserError as error:
        return Failure(FailureKind.FATAL, str(error))
    except ImageError as error:
        return Failure(FailureKind.REJECTED, str(error))


@dataclass(frozen=True)
class CallInFlight:
    """A call that has started and has not been stored yet."""

    job: Job
    sent_at: float
    most_dollars: float


class CallLoop:
    """Starts calls as the pace and the ceiling allow, and enters each result in the tally."""

    def __init__(self, tally: Tally, limits: Limits, executor: Executor, promised_dollars: float) -> None:
        """`promised_dollars` is the most that pending batches can cost."""
        self._tally, self._executor, self._promised = tally, executor, promised_dollars
        self._pace = Pace(limits.concurrency, limits.requests_per_minute)
        self._waiting: deque[Job] = deque()
        self._finished: SimpleQueue[Future[Reply | Failure]] = SimpleQueue()
        self.in_flight: dict[Future[Reply | Failure], CallInFlight] = {}

    def run(self, jobs: Iterable[Job], advance: Callable[[int], None], stop: Event) -> None:
        """Go on until every job is done or `stop` is set. `advance` counts the keys that need no more calls."""
        self._waiting.extend(jobs)
        try:
            while (self._waiting or self.in_flight) and not stop.is_set():
                pause = self._start_call() if self._finished.empty() else 0
                with suppress(Empty):
                    self._finish_call(self._finished.get(timeout=min(pause, TURN_SECONDS)), advance)
        finally:
            self._store_calls_in_flight()

    def _start_call(self) -> float:
        """Start the next call if that is allowed. Returns the seconds to wait for a result before trying again."""
        if not self._waiting or len(self.in_flight) >= int(self._pace.window):
            return TURN_SECONDS
        if (pause := self._pace.next_call - monotonic()) > 0:
            return pause
        spending = self._tally.spending
        most = spending.bound_cost(self._waiting[0].request)
        if most and most + self._promised + sum(call.most_dollars for call in self.in_flight.values()) > spending.left:
            if self.in_flight:
                return TURN_SECONDS
            while self._waiting:
                self._tally.delay_at_ceiling(self._waiting.popleft().key)
            return 0
        job = self._waiting.popleft()
        future = self._executor.submit(call_model, self._tally.model, job.request)
        self.in_flight[future] = CallInFlight(job, monotonic(), most)
        future.add_done_callback(self._finished.put)
        self._pace.note_call()
        return 0

    def _finish_call(self, future: Future[Reply | Failure], advance: Callable[[int], None]) -> None:
        call, result = self.in_flight.pop(future), future.result()
        self._tally.enter(call.job.key, result)
        self._tally.check_faults()
        again = None
        if isinstance(result, Reply):
            self._pace.note_reply()
            again = self._tally.work.write_job(call.job.key)
        elif result.kind is not FailureKind.REJECTED:
            again = call.job
            if not self._pace.slow_down(result, call.sent_at):
                state = "stays busy" if result.kind is FailureKind.BUSY else "is not answering"
                raise UserError(
                    f"{self._tally.model.service} {state} ({result.cause}, for {call.job.location}); "
                    "the replies so far are stored, so try again later."
                )
        if again:
            self._waiting.append(again)
        else:
            advance(1)

    def _store_calls_in_flight(self) -> None:
        if unfinished := sum(not future.done() for future in self.in_flight):
            say(
                f"Waiting up to {TIMEOUT_SECONDS // 60} minutes for {phrase_count(unfinished, 'call')}, "
                "to store what is already paid for. A second Ctrl-C stops at once."
            )
        for future in await_each(list(self.in_flight)):
            job = self.in_flight.pop(future).job
            if not future.cancelled() and not future.exception() and isinstance(reply := future.result(), Reply):
                self._tally.enter(job.key, reply)
