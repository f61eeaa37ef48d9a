"""What evaluation keeps in state/evaluation/: each model's replies, and each finished run.

A reply is found by the model and the exact text that it was asked. So a changed question, example or prompt is asked
again, while a corrected key only changes the score.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import polars as pl
from filelock import FileLock, Timeout
from pydantic import ValidationError

from pipeline.project import Project
from pipeline.release.configs import name_config
from pipeline.util.files import digest_value, replacing, write_json, write_parquet
from schemas.errors import UserError
from schemas.evaluation import Run

Reply = dict[str, Any]


class Replies:
    """One model's. Any thread may add to them."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._lock = database, Lock()
        database.execute("CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT NOT NULL)")

    def read(self) -> dict[str, Reply]:
        return {key: json.loads(reply) for key, reply in self._database.execute("SELECT request, reply FROM replies")}

    def add(self, replies: Mapping[str, Reply]) -> None:
        rows = [(key, json.dumps(reply)) for key, reply in replies.items()]
        with self._lock, self._database:
            self._database.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?)", rows)


@contextmanager
def open_replies(project: Project, model: str, identity: object) -> Iterator[Replies]:
    """`identity` is all that tells this model from another. Only one run at a time may ask it, or both would pay."""
    path = _locate(project) / "replies" / f"{name_config(Path(model).name)}-{digest_value(identity)[:16]}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with (
            FileLock(path.with_suffix(".lock"), blocking=False),
            closing(sqlite3.connect(path, check_same_thread=False)) as database,
        ):
            yield Replies(database)
    except Timeout:
        raise UserError(f"Another evaluation of {model} is running; wait for it to end.") from None
    except sqlite3.DatabaseError as error:
        raise UserError(f"Cannot use {path} ({error}); free some space, or restore it from a backup.") from None


def save_run(project: Project, run: Run, answers: pl.DataFrame) -> None:
    """In place of an earlier run with the same setup on the same items."""
    key = digest_value([run.board.release, run.board.subset, run.setup.model_dump(exclude_defaults=True)])
    stem = f"{name_config(Path(run.setup.model).name)}-{key[:16]}"
    with replacing(_locate(project) / "runs" / f"{stem}.parquet") as draft:
        write_parquet(answers, draft)
    write_json(_locate(project) / "runs" / f"{stem}.json", run.model_dump())


def read_runs(project: Project) -> list[Run]:
    runs = []
    for path in sorted((_locate(project) / "runs").glob("*.json")):
        try:
            runs.append(Run.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise UserError(f"{path} is damaged; delete it, and repeat that run from its stored replies.") from None
    return runs


def _locate(project: Project) -> Path:
    return project.state / "evaluation"
