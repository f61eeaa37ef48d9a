"""Paid replies, in state/replies/<file's SHA-256>/<page>.<task>.<model>.json.

A reply is found by the file's bytes, the page and the model, and by nothing else: not the prompt, the image, the code
or the file's name. Failed attempts are kept too, so that a hopeless page is not paid for on every build.
"""

import json
from pathlib import Path
from time import time_ns
from typing import Literal, TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from pipeline.models.messages import REFUSAL
from pipeline.pages.fingerprint import locate_replies
from pipeline.project import Project
from pipeline.util.files import write_json
from schemas.errors import UserError
from schemas.replies import Attempt, Classification, Record, Transcript

Task = Literal["classify", "extract"]
Reply = TypeVar("Reply", Classification, Transcript)
MAX_ATTEMPTS = 3


class Store:
    def __init__(self, project: Project, model: str | None = None) -> None:
        ocr = project.settings.ocr
        self.folder = locate_replies(project)
        # A project that names no model keeps the one that it began with, whatever a later version's default is.
        self._pin = None if model or "model" in ocr.model_fields_set else self.folder / "model.json"
        self.model = model or ocr.model
        # `find` looks here for the pages on which the project's own model has failed.
        self.fallback = (
            Store(project, ocr.find_service(ocr.fallback_model)[0]) if ocr.fallback_model and not model else None
        )
        if self._pin and self._pin.exists():
            try:
                self.model = str(json.loads(self._pin.read_bytes())["model"])
            except (ValueError, KeyError, TypeError):
                raise UserError(f"{self._pin} is damaged; restore it, or set model under [ocr].") from None

    def pin_model(self) -> None:
        if self._pin and not self._pin.exists():
            write_json(self._pin, {"model": self.model})

    def locate(self, task: Task, key: str) -> Path:
        return self.folder / f"{key}.{task}.{quote(self.model, safe='')}.json"

    def read(self, task: Task, key: str) -> Record:
        path = self.locate(task, key)
        try:
            return Record.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return Record()
        except ValidationError:
            raise UserError(f"{path} is damaged; restore it, or delete it to pay for that page again.") from None

    def find(self, kind: type[Reply], key: str | None) -> Reply | None:
        reply = self.read("classify" if kind is Classification else "extract", key).reply if key else None
        if reply is None and self.fallback:
            return self.fallback.find(kind, key)
        return reply if isinstance(reply, kind) else None

    def add(self, task: Task, key: str, attempt: Attempt, reply: Classification | Transcript | None) -> Record:
        earlier = self.read(task, key)
        record = Record(attempts=[*earlier.attempts, attempt], reply=earlier.reply or reply)
        write_json(self.locate(task, key), record.model_dump())
        return record

    def is_known(self, key: str) -> bool:
        """Whether any model has been paid for this page."""
        return any((self.folder / key).parent.glob(f"{Path(key).name}.*"))

    def set_aside(self, task: Task, key: str) -> bool:
        """Have the next build ask again. What was paid for stays in the folder, under another name."""
        path = self.locate(task, key)
        return path.exists() and bool(path.rename(path.with_suffix(f".{time_ns()}.old")))


def is_open(record: Record) -> bool:
    """Whether the model should be asked again. A refusal is billed and would only be repeated, so it is final."""
    refused = any((attempt.fault or "").startswith(REFUSAL) for attempt in record.attempts)
    return record.reply is None and not refused and len(record.attempts) < MAX_ATTEMPTS
