"""The record of each pending batch, in state/batches/.

A record is written before its batch is sent, and removed once the batch's replies are stored.
"""

from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ValidationError

from pipeline.project import Project
from schemas.errors import UserError


class BatchRecord(BaseModel):
    """One batch. It is kept in state/, so add fields only with a default."""

    model: str
    sent: AwareDatetime
    # A request's id is the record's file name and the index of its key here.
    keys: list[str]
    # None until the service has said that it took the batch.
    id: str | None = None
    # The most that the batch can cost, if there was a ceiling when it was sent.
    most_dollars: float = 0


def read_batch_records(project: Project, task: str = "*") -> dict[Path, BatchRecord]:
    """The pending batches of one task, or of all tasks."""
    records = {}
    for path in sorted((project.state / "batches").glob(f"{task}-*.json")):
        try:
            records[path] = BatchRecord.model_validate_json(path.read_bytes())
        except ValidationError:
            raise UserError(f"{path} is damaged; restore it, or delete it to pay for its requests again.") from None
    return records


def count_promised_dollars(project: Project) -> float:
    """The most that all of the project's pending batches can cost."""
    return sum(record.most_dollars for record in read_batch_records(project).values())
