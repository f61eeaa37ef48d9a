"""Paid replies, in state/replies/<file's SHA-256>/<page>.<task>.<model>.json.

A reply is found by its page and its model, and by nothing else: not the prompt, the code or the file's name. The page
is known by its file's bytes and its number, or else by its image: state/replies/images/<the image's SHA-256> names the
page that was paid for. So a reply outlasts a file that is saved again, and also a library that draws differently.
Failed attempts are kept too, so that a hopeless page is not paid for on every build.
"""

import json
import re
from pathlib import Path
from time import time_ns
from typing import Literal, TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from pipeline.documents.reading_model import find_model
from pipeline.models.messages import REFUSAL
from pipeline.pages.fingerprint import locate_replies
from pipeline.pages.page import Page
from pipeline.project import Project
from pipeline.util.files import write_json
from schemas.errors import UserError
from schemas.replies import Attempt, Classification, KeyReading, PageReply, PaidCalls, Transcript

Task = Literal["classify", "extract", "keys", "keys_again"]
Reply = TypeVar("Reply", Classification, Transcript, KeyReading)
MAX_ATTEMPTS = 3
PAGE_KEY = re.compile(r"[0-9a-f]+/\d+")


class ReplyStore:
    """The replies of one model. With no `model`, it is the project's own, and its fallback is looked at too."""

    def __init__(self, project: Project, model: str | None = None) -> None:
        ocr = project.settings.ocr
        self.folder = locate_replies(project)
        self.model = model or find_model(project).name
        self._paid_pages: dict[str, set[str]] = {}
        # `find` looks here for the pages on which the project's own model has failed.
        self.fallback = (
            ReplyStore(project, ocr.find_service(ocr.fallback_model)[0]) if ocr.fallback_model and not model else None
        )

    def locate(self, task: Task, key: str) -> Path:
        """The file of a task's calls about a page."""
        return self.folder / f"{key}.{task}.{quote(self.model, safe='')}.json"

    def read(self, task: Task, key: str) -> PaidCalls:
        """All the calls that were made for a task about a page."""
        path = self.locate(task, key)
        try:
            return PaidCalls.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return PaidCalls()
        except ValidationError:
            raise UserError(f"{path} is damaged; restore it, or delete it to pay for that page again.") from None

    def find(self, kind: type[Reply], key: str | None, task: Task | None = None) -> Reply | None:
        """The good reply of this kind about a page. A `KeyReading` needs its `task`, since there are two."""
        task = task or ("classify" if kind is Classification else "extract")
        reply = self.read(task, key).reply if key else None
        if reply is None and self.fallback:
            return self.fallback.find(kind, key, task)
        return reply if isinstance(reply, kind) else None

    def add(self, task: Task, key: str, attempt: Attempt, reply: PageReply | None) -> PaidCalls:
        """Store one more call. The first good reply stays."""
        earlier = self.read(task, key)
        record = PaidCalls(attempts=[*earlier.attempts, attempt], reply=earlier.reply or reply)
        write_json(self.locate(task, key), record.model_dump())
        return record

    def is_known(self, key: str) -> bool:
        """Whether any model has been paid for this page."""
        file, _, number = key.partition("/")
        if file not in self._paid_pages:
            self._paid_pages[file] = {path.name.partition(".")[0] for path in (self.folder / file).glob("*")}
        return number in self._paid_pages[file]

    def find_paid_key(self, page: Page) -> str | None:
        """The key under which this page, or one with the same image, was first sent to a model."""
        if self.is_known(page.key):
            return page.key
        try:
            key = json.loads((self.folder / "images" / str(page.image)).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return key if isinstance(key, str) and PAGE_KEY.fullmatch(key) else None

    def note_image(self, page: Page) -> None:
        """Record which replies belong to the page's image."""
        if page.image and not (path := self.folder / "images" / page.image).exists():
            write_json(path, page.read_as)

    def set_aside(self, task: Task, key: str) -> bool:
        """Have the next build ask again. What was paid for stays in the folder, under another name."""
        path = self.locate(task, key)
        return path.exists() and bool(path.rename(path.with_suffix(f".{time_ns()}.old")))


def is_open(record: PaidCalls) -> bool:
    """Whether the model should be asked again. A refusal is billed and would only be repeated, so it is final."""
    refused = any((attempt.fault or "").startswith(REFUSAL) for attempt in record.attempts)
    return record.reply is None and not refused and len(record.attempts) < MAX_ATTEMPTS
