"""Make many calls at once, at a pace that one process sets for all workers.

When the service is busy or down, every call waits and the number in flight is halved; it grows back with each answer.
However the run ends, the calls in flight are awaited and stored first, since they are paid for. Only Ctrl-C
during that wait gives them up.
"""

import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import replace
from math import inf
from time import monotonic, sleep

from rich.console import Console

from pipeline.pages.claude import TIMEOUT_SECONDS, Answer, Failure, Job, Trouble, ask
from pipeline.pages.spending import Account
from pipeline.pages.workers import open_executor
from pipeline.util.http_errors import LONGEST_WAIT
from pipeline.util.terminal import phrase_count, say
from pipeline.util.waiting import await_any, await_each
from schemas.errors import UserError
from schemas.pages import OcrSettings

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60
# Pauses in a row, with no answer between them, before the stage fails: about three minutes, and 15 seconds.
MAX_PAUSES = {Trouble.BUSY: 9, Trouble.DOWN: 5}


class Pace:
    def __init__(self, ocr: OcrSettings) -> None:
        self._most = ocr.concurrency
        self._spacing = 60 / ocr.requests_per_minute if ocr.requests_per_minute else 0
        self.window = float(ocr.concurrency)
        self.next_call = 0.0
        self._slowed_at = 0.0
        self._pauses = 0

    def note_call(self) -> None:
        self.next_call = monotonic() + self._spacing

    def note_answer(self) -> None:
        self._pauses = 0
        self.window = min(self._most, self.window + 0.25)

    def note_failure(self, failure: Failure, job: Job, sent_at: float) -> None:
        now = monotonic()
        if self._pauses >= MAX_PAUSES[failure.trouble] or failure.retry_after > LONGEST_WAIT:
            state = "stays busy" if failure.trouble is Trouble.BUSY else "is not answering"
            raise UserError(
                f"Anthropic {state} ({failure.cause}, for {job.location}); "
                "the replies so far are stored, so build again later."
            )
        pause = failure.retry_after
        # Calls that left before the last slowdown say nothing new.
        if sent_at >= self._slowed_at:
            pause = max(pause, min(LONGEST_PAUSE, FIRST_PAUSE * 2**self._pauses))
            self.window, self._slowed_at, self._pauses = max(1, self.window / 2), now, self._pauses + 1
        self.next_call = max(self.next_call, now + pause)


def call_all(jobs: Iterable[Job], account: Account, ocr: OcrSettings, advance: Callable[[int], None]) -> None:
    waiting, pace = deque(jobs), Pace(ocr)
    running: dict[Future[Answer | Failure], tuple[Job, float]] = {}
    with open_executor(ocr.concurrency) as executor:
        try:
            while waiting or running:
                ready = bool(waiting) and len(running) < int(pace.window)
                delay = max(0, pace.next_call - monotonic()) if ready else inf
                done = await_any(running, delay)
                for future in done:
                    job, sent_at = running.pop(future)
                    outcome = future.result()
                    again = account.enter(job.key, outcome)
                    account.check_rejections()
                    if isinstance(outcome, Answer):
                        pace.note_answer()
                        job = replace(job, retry=True)
                    elif again:
                        pace.note_failure(outcome, job, sent_at)
                    if again:
                        waiting.append(job)
                    else:
                        advance(1)
                if ready and not done:
                    sleep(max(0, pace.next_call - monotonic()))
                    job = waiting.popleft()
                    running[executor.submit(ask, job)] = job, monotonic()
                    pace.note_call()
        finally:
            _drain({future: job for future, (job, _) in running.items()}, account)


def _drain(running: dict[Future[Answer | Failure], Job], account: Account) -> None:
    def keep(future: Future[Answer | Failure]) -> None:
        job = running.pop(future)
        if not future.cancelled() and not future.exception() and isinstance(answer := future.result(), Answer):
            account.enter(job.key, answer)

    try:
        if unfinished := sum(not future.done() for future in running):
            say(
                f"Waiting up to {TIMEOUT_SECONDS // 60} minutes for Anthropic to answer "
                f"{phrase_count(unfinished, 'call')}, to store what is already paid for. Ctrl-C now stops at once."
            )
        for future in await_each(list(running)):
            keep(future)
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for future in [future for future in running if future.done()]:
            keep(future)
        say(account.describe())
        say(f"Stopped. The next build repeats {phrase_count(len(running), 'call')}; the other replies are stored.")
        # The progress bar has hidden the cursor.
        Console(file=sys.__stderr__).show_cursor()
        # A thread cannot be stopped in a call, and Python would wait for it. Child processes end with their parent.
        signal.raise_signal(signal.SIGINT)
