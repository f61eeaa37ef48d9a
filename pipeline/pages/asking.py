"""Get a reply for each page that lacks one, within the run's cap, and say why any page still has none.

The cap counts pages, not calls: a page that is classified but not yet read, or that waits in a batch, takes up a place.
Nothing here imports the client until there is something to pay for.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import TYPE_CHECKING

from pipeline.pages.fingerprint import find_key
from pipeline.pages.images import find_top_edge, locate_cache, locate_image
from pipeline.pages.page import Page
from pipeline.pages.sizes import MAX_TOKENS, SMALL_SIDE, count_tokens
from pipeline.pages.stored_replies import MAX_ATTEMPTS, Store, Task, is_open
from pipeline.project import Project
from pipeline.util.terminal import phrase_count, say, show_progress
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.replies import Classification

if TYPE_CHECKING:
    from pipeline.pages.claude import Job
    from pipeline.pages.spending import Account

# Tokens in and out for one page, about: the image, the prompt and the schema; a dozen questions.
TOKENS: dict[Task, tuple[int, int]] = {
    "classify": (count_tokens(SMALL_SIDE, SMALL_SIDE * 5 // 7) + 600, 100),
    "extract": (MAX_TOKENS + 1800, 2500),
}
LONGEST_POLL = 30


@dataclass
class Asked:
    # Each key that has no reply, with the reason and the cause.
    unanswered: dict[str, tuple[Reason, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    final: bool = True
    # Pages with a text layer that a key would have read again.
    in_doubt: int = 0


def write_prompt(profile: Profile, task: Task) -> str:
    rules = profile.pages
    prompt = rules.classify_prompt if task == "classify" else f"{rules.extract_prompt}\n\n{rules.advice}"
    return prompt.replace("{languages}", " or ".join(profile.languages.values())).strip()


def estimate_tokens(pages: int, *tasks: Task) -> str:
    sent, received = (pages * sum(TOKENS[task][side] for task in tasks) for side in (0, 1))
    return f"about {sent:,} input and {received:,} output tokens"


def ask_about(task: Task, pages: Iterable[Page], project: Project, *, pay: bool) -> Asked:
    """`pages` are all that go on at this stage, since those that await extraction count against the cap."""
    pages, store, asked = list(pages), Store(project), Asked()
    wanted = {page.read_as: page for page in pages if page.read_as and (task == "extract" or not page.layer)}
    missing = {key: page for key, page in wanted.items() if is_open(store.read(task, key))}
    if missing and pay and find_key():
        _pay_for(task, missing, pages, project, asked)
    elif missing:
        asked.unanswered = dict.fromkeys(missing, (Reason.NEEDS_OCR, "only a model can read it"))
        tasks: tuple[Task, ...] = ("classify", "extract") if task == "classify" else ("extract",)
        more, tokens = phrase_count(len(missing), "page"), estimate_tokens(len(missing), *tasks)
        asked.notes.append(f"With ANTHROPIC_API_KEY set, a build would read {more} more, for {tokens}.")
        asked.in_doubt = sum(bool(page.layer) for page in missing.values())
    failed = 0
    for key in wanted.keys() - asked.unanswered.keys():
        if (record := store.read(task, key)).reply is None:
            cause = f"{MAX_ATTEMPTS} replies were of no use, the last because {record.attempts[-1].fault}"
            asked.unanswered[key] = Reason.BAD_REPLY, cause
            failed += 1
    if failed:
        count = phrase_count(failed, "page")
        asked.notes.append(f"The model failed on {count}; `imtihan pages reread` has them tried again.")
    return asked


def _pay_for(task: Task, missing: Mapping[str, Page], pages: list[Page], project: Project, asked: Asked) -> None:
    from pipeline.pages.batches import collect_batches, read_slips
    from pipeline.pages.calls import call_all
    from pipeline.pages.spending import Account

    ocr, store = project.settings.ocr, Store(project)
    account = Account(store, task)

    def list_pending() -> set[str]:
        return {key for slip in read_slips(project, task).values() if slip.model == store.model for key in slip.keys}

    try:
        collect_batches(project, account)
        pending = list_pending()
        backlog = _count_backlog(pages, store) if task == "classify" else 0
        unsent = [key for key in missing if key not in pending and is_open(store.read(task, key))]
        chosen = {key: missing[key] for key in unsent[: max(0, ocr.max_pages - len(pending) - backlog)]}
        if chosen:
            store.pin_model()
            _announce(task, len(chosen), store.model, batch=ocr.batch)
        if ocr.batch:
            _run_batches(task, chosen | {key: missing[key] for key in pending & missing.keys()}, project, account)
        elif chosen:
            with show_progress(task, len(chosen)) as advance:
                call_all(_make_jobs(task, chosen, project), account, ocr, advance)
        if account.rejected and not any(store.folder.glob(f"*/{store.locate(task, '*').name}")):
            # No request of this kind has ever been accepted.
            account.check_rejections(1)
    except BaseException:
        if account.calls:
            say(account.describe())
        raise

    pending = list_pending()
    for key in (key for key in missing if is_open(store.read(task, key))):
        if key in account.rejected:
            asked.unanswered[key] = Reason.BAD_REPLY, f"the request was rejected ({account.rejected[key]})"
        elif key in pending or key in chosen or key not in unsent:
            asked.unanswered[key] = Reason.BATCH_PENDING, "its batch has not answered yet"
        else:
            asked.unanswered[key] = Reason.PAGE_CAP, f"this run reached its max_pages of {ocr.max_pages:,}"
    reasons = [reason for reason, _ in asked.unanswered.values()]
    waits = {
        Reason.PAGE_CAP: f"The cap of {ocr.max_pages:,} left {{}} to {task}; build again, or raise max_pages in [ocr].",
        Reason.BATCH_PENDING: f"A batch still has {{}} to {task}; build again later to collect it.",
        Reason.BAD_REPLY: f"Anthropic rejected the request to {task} {{}}; the ledger says why.",
    }
    asked.notes += [account.describe()] if account.calls else []
    asked.notes += [
        note.format(phrase_count(reasons.count(why), "page")) for why, note in waits.items() if why in reasons
    ]
    asked.final = not asked.unanswered


def _count_backlog(pages: list[Page], store: Store) -> int:
    def awaits_extraction(page: Page) -> bool:
        classification = store.find(Classification, page.read_as)
        return bool(page.layer) or (classification is not None and classification.kind == "questions")

    keys = {page.read_as for page in pages if page.read_as and awaits_extraction(page)}
    return sum(is_open(store.read("extract", key)) for key in keys)


def _announce(task: Task, pages: int, model: str, *, batch: bool) -> None:
    then = f" Reading them all would then take {estimate_tokens(pages, 'extract')}." if task == "classify" else ""
    how = " in batches, at half price" if batch else ""
    say(f"Asking {model} to {task} {phrase_count(pages, 'page')}{how}: {estimate_tokens(pages, task)}.{then}")


def _make_jobs(task: Task, pages: Mapping[str, Page], project: Project) -> "list[Job]":
    from pipeline.pages.claude import Job

    store, cache, prompt = Store(project), locate_cache(project), write_prompt(project.profile, task)
    return [
        Job(
            task=task,
            key=key,
            location=page.location,
            pdf=project.folder / page.path,
            page=page.page,
            image=locate_image(cache, page.key),
            top_edge=find_top_edge(store, key),
            model=store.model,
            prompt=prompt,
            retry=bool(store.read(task, key).attempts),
        )
        for key, page in pages.items()
    ]


def _run_batches(task: Task, pages: Mapping[str, Page], project: Project, account: "Account") -> None:
    """Send what is in no batch, and collect what ends, for as long as the stage may wait."""
    from pipeline.pages.batches import collect_batches, read_slips, submit_batches

    deadline, pause = monotonic() + project.settings.ocr.batch_wait, 0.25
    while True:
        sent = {key for slip in read_slips(project, task).values() for key in slip.keys} | account.rejected.keys()
        unsent = {key: pages[key] for key in pages if key not in sent and is_open(account.store.read(task, key))}
        submit_batches(_make_jobs(task, unsent, project), project, account)
        if not read_slips(project, task) or monotonic() >= deadline:
            return
        sleep(max(0, min(pause, deadline - monotonic())))
        pause = min(2 * pause, LONGEST_POLL)
        collect_batches(project, account)
