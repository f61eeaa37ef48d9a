"""Ask a model about the text that the parser cannot settle, in any format.

The model gets numbered lines, and says which belong together. It gives no words and no key: the parser copies the
words from the file and weighs the keys as always. Read the documents with `settle`, call `ask`, and if that brought
anything, read them again.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager

from pipeline.documents.excerpts import Excerpt, check_pointers, cut_excerpts, list_unsettled
from pipeline.documents.lines import Line
from pipeline.documents.pointing import Pointer
from pipeline.documents.reading_model import find_model, fingerprint_line_replies, pin_model
from pipeline.documents.results import ParsedDocument
from pipeline.models.asker import Asker
from pipeline.models.messages import Job, Request
from pipeline.models.stored_work import StoredWork, open_stored_work
from pipeline.models.work import Delay, Limits
from pipeline.project import Project
from pipeline.util.terminal import phrase_count
from schemas.ledger import Reason
from schemas.replies import PointedLines

MAX_TOKENS = 16_000
DELAYS = {
    Delay.CEILING: Reason.PAGE_CAP,
    Delay.IN_BATCH: Reason.BATCH_PENDING,
    Delay.BATCH_CANCELLED: Reason.BATCH_PENDING,
    Delay.REJECTED: Reason.BAD_REPLY,
}


# The lines that still wait for a reply, by index, each with the reason and the cause.
Waiting = dict[int, tuple[Reason, str]]


class ModelFallback:
    """One stage's questions to the model about the lines of its documents."""

    def __init__(self, project: Project, task: str) -> None:
        """`task` is BANK_LINES or PDF_LINES."""
        self._task = task
        self.project, self._model = project, find_model(project)
        self._jobs: dict[str, Job] = {}
        self._delayed: dict[str, tuple[Reason, str]] = {}

    def settle(
        self,
        parsed: ParsedDocument,
        lines: Sequence[Line],
        parse: Callable[..., ParsedDocument],
        name: str,
        skipped_pages: Collection[int] = (),
    ) -> tuple[ParsedDocument, Waiting]:
        """Improve on `parsed` with the replies that are stored, by calling `parse(pointed=…)`. This never pays."""
        unsettled = [span for span in list_unsettled(parsed) if lines[span.start].number not in skipped_pages]
        if not unsettled:
            return parsed, {}
        is_settled = [False] * len(lines)
        for span in (*(question.lines for question in parsed.questions if not question.unsettled), *parsed.key_lists):
            is_settled[span.start : span.stop] = [True] * len(span)
        excerpts, counts = list(cut_excerpts(lines, unsettled, is_settled)), Counter(line.text for line in lines)
        jobs = {one.key: self._write_job(one, f"{name}, {lines[one.own.start].location}") for one in excerpts}
        replies, missing = self._look_up(jobs)
        self._jobs |= {key: jobs[key] for key in missing}
        waiting, pointers, end = Waiting(), list[Pointer](), -1
        for excerpt in excerpts:
            if excerpt.key in missing:
                cause = self._delayed.get(excerpt.key, (Reason.NEEDS_OCR, "a model could sort its lines"))
                waiting |= dict.fromkeys(excerpt.own, cause)
            for pointer in check_pointers(
                reply.questions if (reply := replies[excerpt.key]) else (), excerpt, lines, counts
            ):
                if pointer.stem[0] > end:
                    pointers.append(pointer)
                    end = max([*pointer.options[-1], *pointer.key])
        return parse(pointed=pointers) if pointers else parsed, waiting

    def ask(self) -> bool:
        """Pay for the excerpts that `settle` found no reply for, within the project's limits. False if none is sent."""
        if not self._jobs or not self._model.can_be_asked:
            return False
        ocr = self.project.settings.ocr
        limits = Limits(ocr.concurrency, ocr.requests_per_minute, ocr.batch, ocr.batch_wait)
        pin_model(self.project)
        with self._open(self._jobs) as work, Asker(self.project, self._model, work, limits) as asker:
            jobs = asker.list_jobs(self._jobs)
            chosen = jobs[: max(0, ocr.max_pages - len(asker.pending))]
            asker.announce(chosen, f"find the questions in {phrase_count(len(chosen), 'excerpt')} of text")
            asker.run(chosen)
        cap = Reason.PAGE_CAP, f"this run reached its max_pages of {ocr.max_pages:,}"
        self._delayed = {job.key: cap for job in jobs[len(chosen) :]}
        self._delayed |= {key: (DELAYS[delay], cause) for key, (delay, cause) in asker.delayed.items()}
        self._jobs = {}
        return True

    @property
    def is_final(self) -> bool:
        """False if another build, with nothing changed, could get more replies."""
        return not self._delayed

    def describe_rest(self) -> str | None:
        """A sentence for the user about the excerpts that have no reply yet."""
        count = f"{phrase_count(len(self._jobs), 'excerpt')} of text that the parser could not settle"
        if self._delayed:
            return f"The model has still to sort {count}, as {next(iter(self._delayed.values()))[1]}; build again."
        start = "A build" if self._model.can_be_asked else f"With {self._model.key_variable} set, a build"
        return f"{start} would ask a model about {count}." if self._jobs else None

    def forget_faults(self) -> int:
        """Have the next build ask again about the excerpts on which the model failed. Gives their number."""
        if not fingerprint_line_replies(self.project, self._task):
            return 0
        with self._open({}) as work:
            failed = sum(work.find_fault(key) is not None for key in work.list_keys())
            work.forget_faults()
        return failed

    def _look_up(self, jobs: dict[str, Job]) -> tuple[dict[str, PointedLines | None], set[str]]:
        """The reply for each job, and the keys that a model should still be asked about."""
        if not fingerprint_line_replies(self.project, self._task):
            return dict.fromkeys(jobs), set(jobs)
        with self._open(jobs) as work:
            return {key: work.find(key) for key in jobs}, {key for key in jobs if work.write_job(key)}

    def _open(self, jobs: dict[str, Job]) -> AbstractContextManager[StoredWork[PointedLines]]:
        return open_stored_work(self.project, self._model, self._task, PointedLines, jobs.__getitem__)

    def _write_job(self, excerpt: Excerpt, location: str) -> Job:
        profile = self.project.profile
        system = profile.pages.lines_prompt.replace("{languages}", " or ".join(profile.languages.values()))
        request = Request(
            excerpt.text, MAX_TOKENS, system, schema=PointedLines, usual_reply_tokens=6 * len(excerpt.shown)
        )
        return Job(excerpt.key, location, request)
