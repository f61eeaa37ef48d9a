"""Anthropic's Message Batches: half the price, for replies that may take a day.

If a run dies before it learns a batch's id, the next run finds the batch among the account's, so none is sent twice.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event
from typing import Any
from uuid import uuid4

import anthropic
import httpx2
from anthropic.types.messages import MessageBatch, MessageBatchIndividualResponse, MessageBatchResult

from pipeline.models import claude
from pipeline.models.batch_records import BatchRecord, count_promised_dollars, read_batch_records
from pipeline.models.errors import explain_status
from pipeline.models.messages import Failure, FailureKind, ImageError, Job, Reply
from pipeline.models.model import Model
from pipeline.models.work import Tally
from pipeline.project import Project
from pipeline.util.files import write_json
from pipeline.util.terminal import say
from schemas.errors import UserError

# The service takes 256 MB and 100,000 requests. Less keeps memory low, and makes a broken upload cheap.
MAX_BYTES = 64 << 20
MAX_REQUESTS = 50_000
CLOCK_SKEW = timedelta(minutes=15)


def send_batches(jobs: Iterable[Job], project: Project, tally: Tally, stop: Event) -> None:
    """Send the jobs, as far as the ceiling allows."""
    bodies: dict[str, dict[str, Any]] = {}
    size, dollars, left = 0, 0.0, tally.spending.left - count_promised_dollars(project)
    for job in jobs:
        if stop.is_set():
            return
        if (most := tally.spending.bound_cost(job.request, batch=True)) and most > left:
            tally.delay_at_ceiling(job.key)
            continue
        try:
            bodies[job.key] = claude.write_body(tally.model, job.request)
        except ImageError as error:
            tally.enter(job.key, Failure(FailureKind.REJECTED, str(error)))
            continue
        tally.delayed.pop(job.key, None)
        size, dollars, left = size + len(json.dumps(bodies[job.key])), dollars + most, left - most
        if size > MAX_BYTES or len(bodies) >= MAX_REQUESTS:
            _send_batch(bodies, dollars, project, tally)
            bodies, size, dollars = {}, 0, 0
    if bodies:
        _send_batch(bodies, dollars, project, tally)


def _send_batch(bodies: dict[str, dict[str, Any]], most_dollars: float, project: Project, tally: Tally) -> None:
    path = project.state / "batches" / f"{tally.work.task}-{uuid4().hex}.json"
    requests: Any = [{"custom_id": f"{path.stem}-{n}", "params": body} for n, body in enumerate(bodies.values())]
    client = claude.connect(tally.model)
    record = BatchRecord(model=tally.model.name, sent=datetime.now(UTC), keys=list(bodies), most_dollars=most_dollars)
    write_json(path, record.model_dump(mode="json"))
    with _explaining_errors(tally.model):
        try:
            record.id = client.messages.batches.create(requests=requests).id
        except anthropic.APIStatusError as error:
            if error.status_code < 500:
                path.unlink()
            raise
    write_json(path, record.model_dump(mode="json"))


def collect_batches(project: Project, tally: Tally) -> bool:
    """Store the replies of every batch of this task that has ended. Returns True if the user has cancelled one."""
    cancelled = False
    for path, record in read_batch_records(project, tally.work.task).items():
        model = Model(record.model)
        service = claude.connect(model).with_options(max_retries=4).messages.batches
        with _explaining_errors(model):
            try:
                found = [service.retrieve(record.id)] if record.id else list(_find_candidates(service.list(), record))
            except anthropic.NotFoundError:
                raise UserError(
                    f"Anthropic knows no batch {record.id}; use the key that sent it, or delete {path} to pay again."
                ) from None
            pending = False
            for batch in found:
                if batch.processing_status != "ended":
                    pending = True
                elif batch.archived_at:
                    say(f"The replies of batch {batch.id} expired before they were collected.")
                elif _store_results(service.results(batch.id), path, record, tally):
                    pending, cancelled = False, cancelled or batch.request_counts.canceled > 0
                    break
        if not pending:
            path.unlink()
        tally.check_faults()
    return cancelled


def _find_candidates(newest_first: Iterable[MessageBatch], record: BatchRecord) -> Iterator[MessageBatch]:
    """The batches that could be the record's. Only their results can tell for sure."""
    for batch in newest_first:
        if batch.created_at < record.sent - CLOCK_SKEW:
            return
        if sum(batch.request_counts.model_dump().values()) == len(record.keys):
            yield batch


def _store_results(
    results: Iterable[MessageBatchIndividualResponse], path: Path, record: BatchRecord, tally: Tally
) -> bool:
    """Returns False if the results belong to some other batch."""
    # Read all of them first. If the download broke halfway, the next run would count the first half again.
    entries = []
    for entry in results:
        name, _, index = entry.custom_id.rpartition("-")
        if name != path.stem:
            return False
        entries.append((record.keys[int(index)], _read_result(Model(record.model), entry.result)))
    for key, result in entries:
        tally.enter(key, result, record.model)
    return True


def _read_result(model: Model, result: MessageBatchResult) -> Reply | Failure:
    if result.type == "succeeded":
        return claude.read_message(result.message)
    if result.type != "errored":
        return Failure(FailureKind.DOWN, result.type)
    status = claude.STATUS_BY_ERROR_TYPE.get(result.error.error.type, 500)
    explained = explain_status(model, status, result.error.to_dict(warnings=False), {})
    # One request's error must not keep us from storing the others.
    if isinstance(explained, Failure) and explained.kind is FailureKind.FATAL:
        return Failure(FailureKind.REJECTED, explained.cause)
    return explained


@contextmanager
def _explaining_errors(model: Model) -> Iterator[None]:
    try:
        yield
    except (anthropic.APIError, httpx2.TransportError) as error:
        result = claude.explain_error(model, error)
        if isinstance(result, Failure) and result.kind is FailureKind.FATAL:
            raise UserError(result.cause) from None
        cause = result.cause if isinstance(result, Failure) else result.fault
        raise UserError(f"Anthropic's batch service failed ({cause}); nothing is lost, so try again later.") from None
