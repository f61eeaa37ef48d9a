"""Get a reply for each page that lacks one, within the run's limits, and say why any page still has none.

The cap counts pages, not calls: a page that is classified but not yet read, or that waits in a batch, takes up a place.
A page on which the model has failed for good goes to the fallback model, if the project names one.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import inf

from pipeline.documents.reading_model import list_models, pin_model
from pipeline.models.asker import Asker
from pipeline.models.messages import Job
from pipeline.models.model import Model
from pipeline.models.spending import Spending
from pipeline.models.work import Delay, Limits
from pipeline.pages.page import Page
from pipeline.pages.page_work import TASKS, PageWork
from pipeline.pages.stored_replies import ReplyStore, Task, is_open
from pipeline.pages.workers import open_executor
from pipeline.project import Project
from pipeline.util.terminal import phrase_count
from schemas.ledger import Reason
from schemas.replies import Attempt, Classification

# The ledger's reason for each delay, and the note about it.
DELAYS = {
    Delay.CEILING: (Reason.PAGE_CAP, "The ceiling on spending left {} to {}; raise max_cost in [models] to go on."),
    Delay.IN_BATCH: (Reason.BATCH_PENDING, "A batch still has {} to {}; build again later to collect it."),
    Delay.BATCH_CANCELLED: (Reason.BATCH_PENDING, "A cancelled batch left {} to {}; the next build sends them again."),
    Delay.REJECTED: (Reason.BAD_REPLY, "The service rejected {} that it was to {}; the ledger says why."),
}


@dataclass
class Asked:
    """What came of asking about a stage's pages."""

    # Each key that has no reply, with the reason and the cause.
    unanswered: dict[str, tuple[Reason, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # False if another build, with nothing changed, could get more replies.
    final: bool = True
    # Pages with a text layer that a model would have read again.
    in_doubt: int = 0
    # For each file with text layers, the layout and the keys that the parser found.
    summaries: list[str] = field(default_factory=list)


def ask_about(task: Task, pages: Iterable[Page], project: Project, *, pay: bool) -> Asked:
    """Find the stored reply for each page, and with `pay`, ask the model about the pages that have none.

    `pages` must be all that go on at this stage, because those that await extraction count against the cap.
    """
    pages, asked = list(pages), Asked()
    failed = {page.read_as: page for page in pages if page.read_as and (task != "classify" or not page.parsed)}
    faults: dict[str, str] = {}
    for index, model in enumerate(list_models(project)):
        store = ReplyStore(project, model.name) if index else ReplyStore(project)
        missing = {key: page for key, page in failed.items() if is_open(store.read(task, key))}
        for key, page in failed.items() if pay else ():
            if model.can_be_asked or store.is_known(key):
                store.note_image(page)
        if missing and pay and model.can_be_asked:
            _pay_for(task, missing, [] if index else pages, model, store, project, asked)
        elif missing:
            _hold_unpaid(task, missing, model, store, project, asked)
        records = {key: store.read(task, key) for key in failed.keys() - asked.unanswered.keys()}
        faults = {key: _explain_failure(one.attempts) for key, one in records.items() if one.reply is None}
        failed = {key: page for key, page in failed.items() if key in faults}
    asked.unanswered |= {key: (Reason.BAD_REPLY, fault) for key, fault in faults.items()}
    if faults:
        asked.notes.append(
            f"The model failed on {phrase_count(len(faults), 'page')}; let another model read them with "
            "fallback_model in [ocr], or have them tried again with `imtihan pages reread`."
        )
    return asked


def _explain_failure(attempts: list[Attempt]) -> str:
    if len(attempts) == 1:
        return str(attempts[0].fault)
    return f"{len(attempts)} replies were of no use, the last because {attempts[-1].fault}"


def _hold_unpaid(
    task: Task, missing: Mapping[str, Page], model: Model, store: ReplyStore, project: Project, asked: Asked
) -> None:
    asked.unanswered |= dict.fromkeys(missing, (Reason.NEEDS_OCR, "only a model can read it"))
    asked.in_doubt += sum(bool(page.parsed) for page in missing.values())
    requests = [
        PageWork("extract" if task == "classify" else task, missing, project, store).write_request(next(iter(missing)))
    ] * len(missing)
    if task == "classify":
        requests += [PageWork(task, missing, project, store).write_request(next(iter(missing)))] * len(missing)
    estimate = Spending(project, model, "classify and extract" if task == "classify" else task)
    start = "A build" if model.can_be_asked else f"With {model.key_variable} set, a build"
    other = "" if model.can_be_asked else " [ocr] base_url names another service."
    more = phrase_count(len(missing), "page")
    asked.notes.append(f"{start} would read {more} more, for {estimate.describe_estimate(requests)}.{other}")


def _pay_for(
    task: Task,
    missing: Mapping[str, Page],
    pages: list[Page],
    model: Model,
    store: ReplyStore,
    project: Project,
    asked: Asked,
) -> None:
    ocr = project.settings.ocr
    limits = Limits(ocr.concurrency, ocr.requests_per_minute, ocr.batch and not model.base_url, ocr.batch_wait)
    with Asker(project, model, PageWork(task, missing, project, store), limits) as asker:
        jobs = asker.list_jobs(missing)
        taken = len(asker.pending) + (_count_backlog(pages, store) if task == "classify" else 0)
        chosen = jobs[: max(0, ocr.max_pages - taken)]
        capped, unaffordable, then = jobs[len(chosen) :], list[Job](), ""
        if chosen and task == "classify":
            reading = Spending(project, model, "extract")
            request = PageWork("extract", missing, project, store).write_request(chosen[0].key)
            # Do not spend the money on classifying pages that could then not be read.
            each = (reading.estimate([request], batch=limits.batch)[1] or 0) + (
                asker.spending.estimate([chosen[0].request], batch=limits.batch)[1] or 0
            )
            if each and asker.spending.left < inf:
                affordable = max(0, int(asker.spending.left / each) - taken)
                chosen, unaffordable = chosen[:affordable], chosen[affordable:]
            estimate = reading.describe_estimate([request] * len(chosen), batch=limits.batch)
            then = f"Reading them all would then cost {estimate}."
        if chosen and model.name == ReplyStore(project).model:
            pin_model(project)
        asker.announce(chosen, f"{TASKS[task].verb} {phrase_count(len(chosen), 'page')}", then)
        asker.run(chosen, open_executor)
        asker.delay_at_ceiling(unaffordable)
        if not any(store.folder.glob(f"*/{store.locate(task, '*').name}")):
            # No request of this kind has ever been accepted.
            asker.fail_if_all_rejected()
    _note_delays(TASKS[task].verb, asker.delayed, capped, ocr.max_pages, asked)


def _note_delays(
    verb: str, delayed: Mapping[str, tuple[Delay, str]], capped: list[Job], max_pages: int, asked: Asked
) -> None:
    asked.unanswered |= {key: (DELAYS[delay][0], cause) for key, (delay, cause) in delayed.items()}
    asked.unanswered |= {
        job.key: (Reason.PAGE_CAP, f"this run reached its max_pages of {max_pages:,}") for job in capped
    }
    if capped:
        left = phrase_count(len(capped), "page")
        asked.notes.append(f"The cap of {max_pages:,} left {left} to {verb}; build again, or raise max_pages in [ocr].")
    for delay, count in Counter(delay for delay, _ in delayed.values()).items():
        asked.notes.append(DELAYS[delay][1].format(phrase_count(count, "page"), verb))
    asked.final = asked.final and not (delayed or capped)


def _count_backlog(pages: list[Page], store: ReplyStore) -> int:
    """The pages that are known to hold questions, and that the model has still to read."""

    def awaits_extraction(page: Page) -> bool:
        classification = store.find(Classification, page.read_as)
        return bool(page.parsed) or (classification is not None and classification.kind == "questions")

    keys = {page.read_as for page in pages if page.read_as and awaits_extraction(page)}
    return sum(is_open(store.read("extract", key)) for key in keys)
