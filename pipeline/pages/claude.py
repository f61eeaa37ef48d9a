"""One call to Claude about one page, and what to make of the reply.

A reply is good only if it ended by itself, fits the schema and does not loop. `ask` runs on any worker and takes the
key from that worker's environment. It neither waits nor retries: whoever sent the job decides, for all workers.
"""

import base64
import os
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import anthropic
from anthropic.types import Message
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from pydantic import ValidationError

from pipeline.pages.fingerprint import KEY_VARIABLES, find_key
from pipeline.pages.images import load_image
from pipeline.pages.sizes import SMALL_SIDE
from pipeline.pages.stored_replies import Task
from pipeline.pages.workers import PdfError
from pipeline.util.http_errors import hide_key, may_pass, read_retry_after
from schemas.errors import UserError
from schemas.replies import Attempt, Classification, Edge, Transcript

SCHEMAS: dict[Task, type[Classification | Transcript]] = {"classify": Classification, "extract": Transcript}
REQUESTS: dict[Task, str] = {"classify": "Classify this page.", "extract": "Transcribe this page's questions."}
# Thinking counts against the room too. A retry gets twice as much.
ROOM: dict[Task, int] = {"classify": 2_000, "extract": 16_000}
TIMEOUT_SECONDS = 1200
# Two papers on one page may share a question. Three copies are a loop.
LOOP_COPIES = 3
STOPS = {"max_tokens": "it was cut off", "refusal": "the model refused"}
ABOUT_THE_PAGE = re.compile(r"image|content filter", re.IGNORECASE)

_connecting = Lock()


@dataclass(frozen=True)
class Job:
    task: Task
    key: str
    location: str
    pdf: Path
    page: int
    image: Path
    top_edge: Edge
    model: str
    prompt: str
    retry: bool = False


class Trouble(Enum):
    """Why a call was not answered, and so not paid for."""

    BUSY = auto()
    DOWN = auto()
    # This request will not do, though others may.
    REJECTED = auto()
    FATAL = auto()


@dataclass(frozen=True)
class Answer:
    attempt: Attempt
    reply: Classification | Transcript | None = None


@dataclass(frozen=True)
class Failure:
    trouble: Trouble
    cause: str
    retry_after: float = 0


def ask(job: Job) -> Answer | Failure:
    try:
        return judge_message(job.task, connect().messages.create(**write_request(job)))
    except UserError as error:
        return Failure(Trouble.FATAL, str(error))
    except PdfError as error:
        return Failure(Trouble.REJECTED, f"the page {error}")
    except anthropic.APIError as error:
        return explain_error(error, job.model)


def connect() -> anthropic.Anthropic:
    key = find_key()
    if key is None:
        raise UserError("A worker has no ANTHROPIC_API_KEY; set it where the workers start.")
    if not re.fullmatch(r"[!-~]+", key):
        raise UserError("ANTHROPIC_API_KEY has a space or an odd character in it; set it again.")
    with _connecting:
        return _make_client(key, os.environ.get("ANTHROPIC_BASE_URL") or None)


@cache
def _make_client(key: str, base_url: str | None) -> anthropic.Anthropic:
    is_api_key = key == os.environ.get(KEY_VARIABLES[0], "").strip()
    credential: dict[str, Any] = {"api_key" if is_api_key else "auth_token": key}
    return anthropic.Anthropic(**credential, base_url=base_url, max_retries=0, timeout=TIMEOUT_SECONDS)


@cache
def describe_reply(task: Task) -> dict[str, Any]:
    return anthropic.transform_schema(SCHEMAS[task])


def write_request(job: Job) -> MessageCreateParamsNonStreaming:
    """Nothing from the document, not even its name, goes in as text."""
    jpeg = load_image(job.image, job.pdf, job.page, job.top_edge, SMALL_SIDE if job.task == "classify" else None)
    data = base64.b64encode(jpeg).decode()
    return {
        "model": job.model,
        "max_tokens": ROOM[job.task] * (2 if job.retry else 1),
        "system": [{"type": "text", "text": job.prompt, "cache_control": {"type": "ephemeral"}}],
        "output_config": {"format": {"type": "json_schema", "schema": describe_reply(job.task)}},
        "messages": [
            {
                "role": "user",
                "content": [
                    {"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": data}},
                    {"type": "text", "text": REQUESTS[job.task]},
                ],
            }
        ],
    }


def judge_message(task: Task, message: Message) -> Answer | Failure:
    # The client hands over whatever came with status 200, such as a proxy's login page.
    if not isinstance(message, Message) or message.usage is None or message.content is None:
        return Failure(Trouble.DOWN, "its answer was not a message")
    usage, reply = message.usage, None
    if message.stop_reason != "end_turn":
        fault: str | None = STOPS.get(str(message.stop_reason), f"it stopped with {message.stop_reason}")
    else:
        try:
            text = "".join(block.text for block in message.content if block.type == "text")
            reply = SCHEMAS[task].model_validate_json(text)
            fault = "it loops" if isinstance(reply, Transcript) and _loops(reply) else None
        except ValidationError:
            fault = "it does not fit the schema"
    sent = usage.input_tokens + (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return Answer(Attempt(fault=fault, input_tokens=sent, output_tokens=usage.output_tokens), None if fault else reply)


def _loops(transcript: Transcript) -> bool:
    questions = [question for section in transcript.sections for question in section.questions]
    # Questions that are all picture, or all illegible, differ only in their numbers.
    copies = Counter(
        (q.number if q.needs_figure or not q.legible else None, q.text, *(option.text for option in q.options))
        for q in questions
    )
    texts = [
        *(section.passage or "" for section in transcript.sections),
        *(question.text for question in questions),
        *(option.text for question in questions for option in question.options),
    ]
    # No real text shrinks to a tenth.
    stutters = any(len(text) > 400 and len(zlib.compress(text.encode())) < len(text) / 10 for text in texts)
    return stutters or max(copies.values(), default=0) >= LOOP_COPIES


def explain_error(error: anthropic.APIError, model: str) -> Answer | Failure:
    if not isinstance(error, anthropic.APIStatusError):
        return Failure(Trouble.DOWN, "it cannot be reached")
    status = error.status_code
    said = error.body.get("error") if isinstance(error.body, dict) else None
    words = quote_service(str(said.get("message", ""))) if isinstance(said, dict) else ""
    cause = f"status {status}" + (f": {words}" if words else "")
    fatal = {
        401: "Anthropic did not accept the key; check ANTHROPIC_API_KEY, then build again.",
        402: f"Anthropic wants payment ({cause}); see to the account, then build again.",
        403: f"The key may not do this ({cause}); check ANTHROPIC_API_KEY, then build again.",
        404: f'Anthropic knows no model "{model}"; check model under [ocr], and ANTHROPIC_BASE_URL if it is set.',
    }
    if status in fatal:
        return Failure(Trouble.FATAL, fatal[status])
    if may_pass(status):
        trouble = Trouble.BUSY if status in (429, 529) else Trouble.DOWN
        return Failure(trouble, cause, read_retry_after(error.response.headers))
    return explain_rejection(cause, too_large=status == 413)


def explain_rejection(cause: str, *, too_large: bool = False) -> Answer | Failure:
    """A rejection of the page itself counts as an attempt, so that the page is given up in the end."""
    if too_large or ABOUT_THE_PAGE.search(cause):
        return Answer(Attempt(fault=f"the service rejected the page ({cause})"))
    return Failure(Trouble.REJECTED, cause)


def quote_service(words: str) -> str:
    return hide_key(words, find_key())[:300].rstrip(".")
