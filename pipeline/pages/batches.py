"""Message Batches: half the price, for replies that may take a day.

Each batch has a slip in state/batches/, written before it is sent and removed once its replies are stored. If a run
dies before it learns the batch's id, the next one finds the batch among the account's, so none is sent twice.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import anthropic
from anthropic.types.messages import MessageBatch, MessageBatchResult
from anthropic.types.messages.batch_create_params import Request
from pydantic import AwareDatetime, BaseModel, ValidationError

from pipeline.pages import claude
from pipeline.pages.claude import Answer, Failure, Job, Trouble
from pipeline.pages.spending import Account
from pipeline.pages.stored_replies import Store, Task
from pipeline.pages.workers import PdfError
from pipeline.project import Project
from pipeline.util.files import write_json
from pipeline.util.terminal import say
from schemas.errors import UserError

# The service takes 256 MB. Less keeps memory low, and makes a broken upload cheap.
MAX_BYTES = 64 << 20
CLOCK_SKEW = timedelta(minutes=15)


class Slip(BaseModel):
    model: str
    sent: AwareDatetime
    # A request's id is the slip's name and the index of its page here.
    keys: list[str]
    id: str | None = None


def read_slips(project: Project, task: Task) -> dict[Path, Slip]:
    slips = {}
    for path in sorted((project.state / "batches").glob(f"{task}-*.json")):
        try:
            slips[path] = Slip.model_validate_json(path.read_bytes())
        except ValidationError:
            raise UserError(f"{path} is damaged; restore it, or delete it to pay for its pages again.") from None
    return slips


def submit_batches(jobs: Iterable[Job], project: Project, account: Account) -> None:
    requests: dict[str, Request] = {}
    size = 0
    for job in jobs:
        try:
            parameters = claude.write_request(job)
        except PdfError as error:
            account.enter(job.key, Failure(Trouble.REJECTED, f"the page {error}"))
            continue
        requests[job.key] = {"custom_id": "", "params": parameters}
        if (size := size + len(json.dumps(parameters))) > MAX_BYTES:
            _submit(requests, project, account)
            requests, size = {}, 0
    if requests:
        _submit(requests, project, account)


def _submit(requests: dict[str, Request], project: Project, account: Account) -> None:
    path = project.state / "batches" / f"{account.task}-{uuid4().hex}.json"
    for index, request in enumerate(requests.values()):
        request["custom_id"] = f"{path.stem}-{index}"
    client, slip = claude.connect(), Slip(model=account.store.model, sent=datetime.now(UTC), keys=list(requests))
    write_json(path, slip.model_dump(mode="json"))
    with _explaining(slip.model):
        try:
            slip.id = client.messages.batches.create(requests=requests.values()).id
        except anthropic.APIStatusError as error:
            if error.status_code < 500:
                path.unlink()
            raise
    write_json(path, slip.model_dump(mode="json"))


def collect_batches(project: Project, account: Account) -> None:
    """Store the replies of every batch that has ended."""
    slips = read_slips(project, account.task)
    for path, slip in slips.items():
        batches = claude.connect().with_options(max_retries=4).messages.batches
        with _explaining(slip.model):
            try:
                found = [batches.retrieve(slip.id)] if slip.id else list(_find_candidates(batches.list(), slip))
            except anthropic.NotFoundError:
                raise UserError(
                    f"Anthropic knows no batch {slip.id}; use the key that sent it, or delete {path} to pay again."
                ) from None
            store = Store(project, slip.model)
            pending = False
            for batch in found:
                if batch.processing_status != "ended":
                    pending = True
                elif batch.archived_at:
                    say(f"The replies of batch {batch.id} have expired uncollected.")
                elif _store_results(batches.results(batch.id), path, slip, store, account):
                    pending = False
                    break
        if not pending:
            path.unlink()
        account.check_rejections()


def _find_candidates(newest_first: Iterable[MessageBatch], slip: Slip) -> Iterator[MessageBatch]:
    """The batches that could be the slip's. Only their results can tell for sure."""
    for batch in newest_first:
        if batch.created_at < slip.sent - CLOCK_SKEW:
            return
        if sum(batch.request_counts.model_dump().values()) == len(slip.keys):
            yield batch


def _store_results(
    results: Iterable[anthropic.types.messages.MessageBatchIndividualResponse],
    path: Path,
    slip: Slip,
    store: Store,
    account: Account,
) -> bool:
    """False if they belong to some other batch."""
    for entry in results:
        name, _, index = entry.custom_id.rpartition("-")
        if name != path.stem:
            return False
        key, outcome = slip.keys[int(index)], _judge_result(account.task, entry.result)
        # A run that was killed while it collected has stored some of them.
        if not (isinstance(outcome, Answer) and outcome.reply and store.read(account.task, key).reply):
            account.enter(key, outcome, store)
    return True


def _judge_result(task: Task, result: MessageBatchResult) -> Answer | Failure:
    if result.type == "succeeded":
        return claude.judge_message(task, result.message)
    if result.type == "errored" and result.error.error.type not in ("api_error", "overloaded_error", "timeout_error"):
        return claude.explain_rejection(claude.quote_service(result.error.error.message))
    return Failure(Trouble.DOWN, result.type)


@contextmanager
def _explaining(model: str) -> Iterator[None]:
    try:
        yield
    except anthropic.APIError as error:
        outcome = claude.explain_error(error, model)
        if isinstance(outcome, Failure) and outcome.trouble is Trouble.FATAL:
            raise UserError(outcome.cause) from None
        cause = outcome.cause if isinstance(outcome, Failure) else outcome.attempt.fault
        raise UserError(f"Anthropic's batch service failed ({cause}); nothing is lost, so build again later.") from None
