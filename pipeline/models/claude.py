"""One call to Claude, through Anthropic's client. It neither waits nor retries: `calls.py` decides that."""

import base64
import os
from functools import cache
from threading import Lock
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message
from pydantic import BaseModel

from pipeline.models import messages
from pipeline.models.errors import explain_status
from pipeline.models.messages import Ending, Failure, FailureKind, Reply, Request, Tokens
from pipeline.models.model import ANTHROPIC_KEY_VARIABLES, WORKSPACE_VARIABLE, Model, read_variable
from schemas.errors import UserError

# Anthropic's client expects a longer reply to take over ten minutes, and requires streaming for it.
MAX_TOKENS_WITHOUT_STREAMING = 21_333
# An error in a stream or in a batch has no status of its own, only one of these types.
STATUS_BY_ERROR_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
NOT_A_MESSAGE = Failure(FailureKind.DOWN, "its answer was not a message")

_connecting = Lock()


def ask(model: Model, request: Request) -> Reply | Failure:
    """Send one request and wait for its reply."""
    body, service = write_body(model, request), connect(model).messages
    required = {name: body.pop(name) for name in ("model", "max_tokens", "messages")}
    try:
        if required["max_tokens"] <= MAX_TOKENS_WITHOUT_STREAMING:
            return read_message(service.create(**required, extra_body=body))
        with service.stream(**required, extra_body=body) as stream:
            is_whole = "message_stop" in [event.type for event in stream]
            return read_message(stream.get_final_message()) if is_whole else NOT_A_MESSAGE
    except (anthropic.APIError, httpx2.TransportError) as error:
        return explain_error(model, error)


def connect(model: Model) -> anthropic.Anthropic:
    """The client for the key, workspace and address in this process's environment."""
    if not (key := model.read_key()):
        raise UserError("A worker has no ANTHROPIC_API_KEY; set it where the workers start.")
    address = os.environ.get("ANTHROPIC_BASE_URL") or None
    with _connecting:
        return _make_client(key, read_variable(WORKSPACE_VARIABLE), address, messages.TIMEOUT_SECONDS)


@cache
def _make_client(key: str, workspace: str, base_url: str | None, seconds: float) -> anthropic.Anthropic:
    is_api_key = key == read_variable(ANTHROPIC_KEY_VARIABLES[0])
    credential: dict[str, Any] = {"api_key" if is_api_key else "auth_token": key}
    return anthropic.Anthropic(
        **credential,
        base_url=base_url,
        default_headers={"anthropic-workspace-id": workspace} if workspace else None,
        max_retries=0,
        timeout=anthropic.Timeout(seconds, connect=messages.CONNECT_SECONDS),
    )


def write_body(model: Model, request: Request) -> dict[str, Any]:
    """The request as JSON for the Messages API."""
    sources = [
        {"type": "base64", "media_type": "image/jpeg", "data": base64.b64encode(image.load()).decode()}
        for image in request.images
    ]
    blocks = [*({"type": "image", "source": source} for source in sources), {"type": "text", "text": request.text}]
    output: dict[str, Any] = {"effort": model.effort} if model.effort else {}
    if request.schema:
        output["format"] = {"type": "json_schema", "schema": _describe_schema(request.schema)}
    system = [{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}]
    optional = {"system": system if request.system else None, "output_config": output or None, **model.arguments}
    return {name: value for name, value in optional.items() if value is not None} | {
        "model": model.name,
        "max_tokens": request.max_tokens,
        "messages": [{"role": "user", "content": blocks if sources else request.text}],
    }


@cache
def _describe_schema(schema: type[BaseModel]) -> dict[str, Any]:
    return anthropic.transform_schema(schema)


def read_message(message: Message) -> Reply | Failure:
    """Turn Anthropic's message into a reply."""
    # The client returns whatever came with status 200, such as a proxy's login page.
    if not isinstance(message, Message) or message.usage is None or message.content is None:
        return NOT_A_MESSAGE
    usage = message.usage
    read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    tokens = Tokens(usage.input_tokens + read + written, usage.output_tokens, read, written)
    text = "".join(block.text for block in message.content if block.type == "text")
    match message.stop_reason:
        case "end_turn" | "stop_sequence":
            return Reply(text, tokens=tokens)
        case "max_tokens" | "model_context_window_exceeded":
            return Reply(text, Ending.CUT_OFF, messages.CUT_OFF, tokens)
        case "refusal":
            return messages.make_refusal(message.stop_details.category if message.stop_details else None, tokens)
    return Reply(text, Ending.UNUSABLE, f"it stopped with {message.stop_reason}", tokens)


def explain_error(model: Model, error: Exception) -> Reply | Failure:
    """Explain an exception from Anthropic's client."""
    if isinstance(error, httpx2.ReadTimeout) or isinstance(error.__cause__, httpx2.ReadTimeout):
        return messages.TIMED_OUT
    if not isinstance(error, anthropic.APIStatusError):
        return Failure(FailureKind.DOWN, "it cannot be reached")
    kind = str(error.type)
    if kind == "timeout_error":
        return messages.TIMED_OUT
    status = STATUS_BY_ERROR_TYPE.get(kind, 500) if error.status_code == 200 else error.status_code
    return explain_status(model, status, error.body, error.response.headers)
