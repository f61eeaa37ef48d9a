"""Get a model's replies for a piece of work, by single calls or by batches.

    with Asker(project, model, work, limits) as asker:
        jobs = asker.list_jobs(keys)[:cap]
        asker.announce(jobs, "read 12 pages")
        asker.run(jobs)
    asker.delayed  # The keys that must wait for a later run, and why.

Leaving the block says what was spent, also after an error or an interrupt.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager
from threading import Event
from time import monotonic
from typing import Self

from pipeline.models.batch_records import count_promised_dollars, read_batch_records
from pipeline.models.calls import CallLoop
from pipeline.models.interrupts import run_until_stopped
from pipeline.models.messages import Job
from pipeline.models.model import Model
from pipeline.models.spending import Spending
from pipeline.models.work import Delay, Limits, Tally, Work
from pipeline.project import Project
from pipeline.util.terminal import phrase_count, say, show_progress
from schemas.errors import UserError

LONGEST_POLL = 30
# Opens an executor that can make so many calls at once.
OpenExecutor = Callable[[int], AbstractContextManager[Executor]]


class Asker:
    """One run of one piece of work with one model."""

    def __init__(self, project: Project, model: Model, work: Work, limits: Limits) -> None:
        if limits.batch and model.base_url:
            raise UserError("Batches work only with Anthropic; ask this service without them.")
        self._project, self._limits = project, limits
        self.spending = Spending(project, model, work.task, limits.max_cost)
        self._tally = Tally(model, work, self.spending)
        self._was_cancelled = False
        # The keys that were wanted and are in a batch that has not ended.
        self.pending: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.spending.record.calls:
            self.spending.save()
            say(self.spending.describe())

    @property
    def delayed(self) -> dict[str, tuple[Delay, str]]:
        """The keys that must wait for a later run, each with the cause in words."""
        return self._tally.delayed | dict.fromkeys(self.pending, (Delay.IN_BATCH, "its batch has not answered yet"))

    def list_jobs(self, keys: Iterable[str]) -> list[Job]:
        """Collect the batches that have ended. Then return a job for each key that needs one and is in no batch."""
        if self._list_batched_keys(any_model=True) and Model(self._tally.model.name).can_be_asked:
            run_until_stopped(lambda _: self._collect_batches(), self.__exit__)
        batched = self._list_batched_keys()
        jobs = [job for key in keys if (job := self._tally.work.write_job(key))]
        self.pending = {job.key for job in jobs if job.key in batched}
        jobs = [job for job in jobs if job.key not in batched]
        if self._was_cancelled:
            self._delay_after_cancel(job.key for job in jobs)
        return [job for job in jobs if job.key not in self._tally.delayed]

    def announce(self, jobs: Sequence[Job], purpose: str, then: str = "") -> None:
        """Say what the jobs will cost. `purpose` completes "Asking MODEL to …", and `then` is one more sentence."""
        if jobs:
            how = " in batches, at half price" if self._limits.batch else ""
            estimate = self.spending.describe_estimate([job.request for job in jobs], batch=self._limits.batch)
            say(f"Asking {self._tally.model.name} to {purpose}{how}: {estimate}. {then}".strip())

    def run(self, jobs: Sequence[Job], open_executor: OpenExecutor = ThreadPoolExecutor) -> None:
        """Make the calls, with the further attempts that the work asks for."""
        model = self._tally.model
        if jobs and not model.can_be_asked:
            raise UserError(f"Asking {model.name} needs a key; set {model.key_variable}, or name another service.")
        if self._limits.batch and (jobs or self.pending) and model.can_be_asked:
            run_until_stopped(lambda stop: self._run_batches(jobs, stop), self.__exit__)
        elif jobs:
            label = self._tally.work.task.partition("_")[0]
            with open_executor(self._limits.concurrency) as executor, show_progress(label, len(jobs)) as advance:
                loop = CallLoop(self._tally, self._limits, executor, count_promised_dollars(self._project))
                run_until_stopped(lambda stop: loop.run(jobs, advance, stop), lambda: self._give_up(loop))

    def delay_at_ceiling(self, jobs: Iterable[Job]) -> None:
        """Note jobs that the caller has left out to stay under the ceiling."""
        for job in jobs:
            self._tally.delay_at_ceiling(job.key)

    def fail_if_all_rejected(self) -> None:
        """Raise UserError if the service rejected a request of this run and answered none."""
        if not self.spending.record.calls:
            self._tally.check_faults(1)

    def _give_up(self, loop: CallLoop) -> None:
        self.__exit__()
        say(f"Stopped. The next run repeats {phrase_count(len(loop.in_flight), 'call')}; the other replies are stored.")

    def _list_batched_keys(self, *, any_model: bool = False) -> set[str]:
        records = read_batch_records(self._project, self._tally.work.task).values()
        return {key for one in records if any_model or one.model == self._tally.model.name for key in one.keys}

    def _collect_batches(self) -> None:
        from pipeline.models.batches import collect_batches

        if collect_batches(self._project, self._tally) and not self._was_cancelled:
            self._was_cancelled = True
            say(
                "A batch was cancelled, so this run sends nothing in its place. The next run will send what is missing."
            )

    def _delay_after_cancel(self, keys: Iterable[str]) -> None:
        self._tally.delayed |= dict.fromkeys(keys, (Delay.BATCH_CANCELLED, "a batch was cancelled"))

    def _run_batches(self, jobs: Sequence[Job], stop: Event) -> None:
        """Send the jobs, collect what ends, and send the further attempts, for as long as the run may wait."""
        from pipeline.models.batches import send_batches

        deadline, pause = monotonic() + self._limits.batch_wait, 0.25
        unfinished = [*sorted(self.pending), *(job.key for job in jobs)]
        while True:
            send_batches(jobs, self._project, self._tally, stop)
            self.pending = self._list_batched_keys().intersection(unfinished)
            if not self.pending or monotonic() >= deadline or stop.wait(min(pause, deadline - monotonic())):
                return
            pause = min(2 * pause, LONGEST_POLL)
            self._collect_batches()
            batched = self._list_batched_keys()
            rejected = {key for key, (delay, _) in self._tally.delayed.items() if delay is Delay.REJECTED}
            unsent = (key for key in unfinished if key not in batched and key not in rejected)
            jobs = [job for key in unsent if (job := self._tally.work.write_job(key))]
            unfinished = [*(key for key in unfinished if key in batched), *(job.key for job in jobs)]
            if self._was_cancelled:
                self._delay_after_cancel(job.key for job in jobs)
                jobs = []
