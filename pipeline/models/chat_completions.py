"""One call to a service that is compatible with OpenAI's chat completions, such as vLLM, Ollama or OpenRouter.

It neither waits nor retries: `calls.py` decides that.
"""

import base64
import json
import re
from contextlib import suppress
from functools import cache
from threading import Lock
from typing import Any

import httpx
from pydantic import BaseModel

from pipeline.models import messages
from pipeline.models.errors import explain_status
from pipeline.models.messages import Ending, Failure, FailureKind, Reply, Request, Tokens
from pipeline.models.model import Model
from schemas.errors import UserError

# With these, the service broke off the reply for reasons of its own, although the status is 200.
OUTAGES = ("error", "abort", "aborted", "insufficient_system_resource", "network_error")
# A server with no parser for reasoning puts it in front of the reply.
THINKING = re.compile(r"\A.*</think>\s*", re.DOTALL)
# At temperature 0, a model that has looped once loops in the same way on every attempt.
RETRY_TEMPERATURE = 0.3

_connecting = Lock()
# The (address, model) pairs that have refused `max_tokens` or our temperature, as OpenAI's reasoning models do.
_needs_max_completion_tokens: set[tuple[str | None, str]] = set()
_takes_no_temperature: set[tuple[str | None, str]] = set()


def ask(model: Model, request: Request) -> Reply | Failure:
    """Send one request and wait for its reply."""
    key, body = model.read_key(), write_body(model, request)
    with _connecting:
        client = _make_client()
    try:
        response = client.post(
            _locate_endpoint(str(model.base_url)),
            json=body,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(messages.TIMEOUT_SECONDS, connect=messages.CONNECT_SECONDS),
        )
    except httpx.ReadTimeout:
        return messages.TIMED_OUT
    except httpx.RequestError:
        return Failure(FailureKind.DOWN, "it cannot be reached")
    answer: Any = response.text
    with suppress(ValueError):
        answer = response.json()
    if response.status_code == 400 and _drop_refused_default(model, body, response.text):
        return ask(model, request)
    if not response.is_success:
        return explain_status(model, response.status_code, answer, response.headers)
    try:
        return _read_completion(model, answer)
    except (LookupError, TypeError, AttributeError, ValueError):
        return Failure(FailureKind.DOWN, "its answer was not a chat completion")


@cache
def _locate_endpoint(base_url: str) -> httpx.URL:
    try:
        url = httpx.URL(base_url)
    except httpx.InvalidURL:
        raise UserError("The base URL is not a web address; give one such as https://api.openai.com/v1.") from None
    return url.copy_with(path=url.path.rstrip("/") + "/chat/completions")


@cache
def _make_client() -> httpx.Client:
    return httpx.Client(limits=httpx.Limits(max_connections=None, max_keepalive_connections=64))


def write_body(model: Model, request: Request) -> dict[str, Any]:
    """The request as JSON for /chat/completions."""
    # Ollama ignores max_completion_tokens and Mistral refuses it, so max_tokens comes first.
    is_newer = (model.base_url, model.name) in _needs_max_completion_tokens
    body: dict[str, Any] = {"reasoning_effort": model.effort}
    if model.arguments.get("max_completion_tokens") is None and "max_tokens" not in model.arguments:
        body["max_completion_tokens" if is_newer else "max_tokens"] = request.max_tokens
    if (model.base_url, model.name) not in _takes_no_temperature:
        body["temperature"] = RETRY_TEMPERATURE if request.is_retry else 0
    system = request.system
    if request.schema:
        schema = _describe_schema(request.schema)
        described = {"name": request.schema.__name__, "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": described}
        # Many servers only restrict the output to the schema, or ignore it, and never show it to the model.
        system += f"\n\nReply with JSON only, in this schema:\n{json.dumps(schema, ensure_ascii=False)}"
    urls = [f"data:image/jpeg;base64,{base64.b64encode(image.load()).decode()}" for image in request.images]
    parts = [
        *({"type": "image_url", "image_url": {"url": url}} for url in urls),
        {"type": "text", "text": request.text},
    ]
    turns = [{"role": "user", "content": parts if urls else request.text}]
    body |= {**model.arguments, "model": model.name}
    body["messages"] = [{"role": "system", "content": system.strip()}, *turns] if system else turns
    return {name: value for name, value in body.items() if value is not None}


@cache
def _describe_schema(schema: type[BaseModel]) -> dict[str, Any]:
    """OpenAI's strict mode needs every field of every object to be required, and no other field to be allowed."""
    described = schema.model_json_schema()
    for part in (described, *described.get("$defs", {}).values()):
        if "properties" in part:
            part |= {"required": list(part["properties"]), "additionalProperties": False}
            for field in part["properties"].values():
                field.pop("default", None)
    return described


def _drop_refused_default(model: Model, sent: dict[str, Any], complaint: str) -> bool:
    """If the service refused a field that we added and the user did not, leave it out from now on, and return True."""
    for field, word, models in (
        ("max_tokens", "max_completion_tokens", _needs_max_completion_tokens),
        ("temperature", "temperature", _takes_no_temperature),
    ):
        if field in sent and field not in model.arguments and word in complaint and "support" in complaint.lower():
            models.add((model.base_url, model.name))
            return True
    return False


def _read_completion(model: Model, answer: Any) -> Reply | Failure:
    # OpenRouter reports a provider's error with status 200, beside the choices or inside one.
    if error := answer.get("error") or answer["choices"][0].get("error"):
        code = error.get("code") if isinstance(error, dict) else None
        return explain_status(model, code if isinstance(code, int) and code >= 400 else 502, error, {})
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    if (reason := choice.get("finish_reason")) in OUTAGES:
        return Failure(FailureKind.DOWN, f"it broke off its reply with {reason}")
    sent = int(usage.get("prompt_tokens") or 0)
    # Gemini counts thinking in the total only.
    received = max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - sent)
    cached = int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
    tokens = Tokens(sent, received, min(cached, sent))
    if str(reason).startswith("content_filter"):
        return messages.make_refusal("content filter", tokens)
    if choice["message"].get("refusal"):
        return messages.make_refusal(None, tokens)
    content = choice["message"].get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    # A service may cut a character in half, and only whole ones can be stored.
    text = THINKING.sub("", content).encode(errors="replace").decode()
    if reason in ("length", "model_length"):
        return Reply(text, Ending.CUT_OFF, messages.CUT_OFF, tokens)
    if not text and reason is None:
        return Failure(FailureKind.DOWN, "its reply was empty and unfinished")
    return Reply(text, tokens=tokens)
