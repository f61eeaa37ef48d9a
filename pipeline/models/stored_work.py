"""Ready-made `Work` for requests with a schema: it stores each reply in state/models/ and never pays twice for a key.

    with open_stored_work(project, model, "lines", Form, make_job) as work:
        with Asker(project, model, work, limits) as asker:
            asker.run(asker.list_jobs(keys))
    work.find(key)  # A Form, or None.

Make each key a digest of the content that is asked about, so that it outlives a change of name, place or prompt.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Generic

from pipeline.models.batch_records import read_batch_records
from pipeline.models.messages import Ending, Job, Reply
from pipeline.models.model import Model
from pipeline.models.reply_database import ReplyDatabase, open_reply_database
from pipeline.models.structured import DOES_NOT_FIT, Form, parse_reply
from pipeline.project import Project
from pipeline.util.files import digest_value

MAX_ATTEMPTS = 3


@dataclass(frozen=True)
class StoredWork(Generic[Form]):
    """A reply that is cut off or does not fit is asked for again, with twice the tokens. A refusal is not."""

    project: Project
    task: str
    schema: type[Form]
    database: ReplyDatabase
    make_job: Callable[[str], Job]
    is_usable: Callable[[str, Form], bool] | None

    def write_job(self, key: str) -> Job | None:
        """See `Work`."""
        stored = self.database.stored.get(key)
        if stored is None:
            return self.make_job(key)
        if stored["fault"] is None or stored["ending"] == Ending.REFUSED or stored["attempts"] >= MAX_ATTEMPTS:
            return None
        job = self.make_job(key)
        return replace(job, request=replace(job.request, max_tokens=2 * job.request.max_tokens, is_retry=True))

    def keep(self, model: str, key: str, reply: Reply) -> None:
        """See `Work`. Each model has a task name of its own, so no other model's batch comes here."""
        earlier = self.database.stored.get(key, {"attempts": 0, "fault": "it was never asked"})
        if earlier["fault"] is not None:
            parsed = parse_reply(reply.text, self.schema)
            fits = parsed is not None and (self.is_usable is None or self.is_usable(key, parsed))
            fault = reply.fault or (None if fits else DOES_NOT_FIT)
            stored = {"text": reply.text, "ending": reply.ending, "fault": fault, "attempts": earlier["attempts"] + 1}
            self.database.add({key: stored})

    def list_keys(self) -> list[str]:
        """Every key that has had an attempt, in this run or an earlier one."""
        return list(self.database.stored)

    def list_batched_keys(self) -> list[str]:
        """Every key that waits in a batch."""
        return [key for record in read_batch_records(self.project, self.task).values() for key in record.keys]

    def find(self, key: str) -> Form | None:
        """The good reply for a key, if there is one."""
        stored = self.database.stored.get(key)
        return parse_reply(stored["text"], self.schema) if stored and stored["fault"] is None else None

    def find_fault(self, key: str) -> str | None:
        """Why the last reply for a key was of no use. None if it was good, or if there was none."""
        fault: str | None = self.database.stored.get(key, {}).get("fault")
        return fault

    def forget_faults(self) -> None:
        """Give each key that has no good reply all of its attempts again."""
        failed = {key: stored for key, stored in self.database.stored.items() if stored["fault"]}
        self.database.add({key: stored | {"attempts": 0, "ending": Ending.UNUSABLE} for key, stored in failed.items()})


@contextmanager
def open_stored_work(
    project: Project,
    model: Model,
    task: str,
    schema: type[Form],
    make_job: Callable[[str], Job],
    is_usable: Callable[[str, Form], bool] | None = None,
) -> Iterator[StoredWork[Form]]:
    """`task` is a word of up to 11 letters. `make_job` writes the first request for a key.

    `is_usable` may refuse a key's reply for what the schema cannot express.
    The replies belong to the model's name, whatever its service and effort are.
    """
    digest = digest_value(model.name)[:12]
    path = project.state / "models" / task / f"{re.sub(r'[^A-Za-z0-9.]+', '_', model.name)[-60:]}-{digest}.sqlite"
    with open_reply_database(path, f"run with {model.name}") as database:
        yield StoredWork(project, f"{task}_{digest}", schema, database, make_job, is_usable)
