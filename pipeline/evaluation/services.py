"""One call to a model behind an API: Claude, or any that speaks OpenAI's chat completions.

lm-eval's own Anthropic classes always send `temperature`, which Anthropic's client no longer takes.
"""

import os
import re
from collections.abc import Mapping
from typing import Any, Protocol

import anthropic
import httpx
from anthropic.types import Message, TextBlock

from pipeline.evaluation.stored_runs import Reply
from pipeline.pages.claude import TIMEOUT_SECONDS, connect
from pipeline.pages.fingerprint import find_key
from pipeline.util.http_errors import hide_key, may_pass, read_retry_after
from schemas.errors import UserError

# Not OPENAI_API_KEY: a key that is set for one service must not travel to whichever other one is named.
KEY_VARIABLE = "IMTIHAN_API_KEY"
FILTERED = re.compile(r"content[ _](filter|policy|management)", re.IGNORECASE)


class Unavailable(Exception):
    """The call may work later."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class Service(Protocol):
    def ask(self, prompt: str, room: int) -> Reply:
        """The reply's `text`, and whether it was `cut_off` for want of `room`, in tokens."""


class Claude:
    def __init__(self, model: str, arguments: Mapping[str, Any]) -> None:
        self._model, self._arguments = model, arguments

    def ask(self, prompt: str, room: int) -> Reply:
        if (key := find_key()) is None:
            raise UserError(f"Asking {self._model} needs a key; set ANTHROPIC_API_KEY.")
        try:
            message = connect().messages.create(
                model=self._model,
                max_tokens=room,
                messages=[{"role": "user", "content": prompt}],
                extra_body=dict(self._arguments),
            )
        except anthropic.APIStatusError as error:
            return _judge_refusal(error.response, key, "ANTHROPIC_API_KEY")
        except anthropic.APIError:
            raise Unavailable("it cannot be reached") from None
        if not isinstance(message, Message) or message.content is None:
            raise Unavailable("its answer was not a message")
        text = "".join(block.text for block in message.content if isinstance(block, TextBlock))
        return {"text": text, "cut_off": message.stop_reason in ("max_tokens", "model_context_window_exceeded")}


class ChatCompletions:
    def __init__(self, model: str, arguments: Mapping[str, Any], base_url: str, client: httpx.Client) -> None:
        url = httpx.URL(base_url)
        self._url = url.copy_with(path=url.path.rstrip("/") + "/chat/completions")
        self._body, self._client = {"temperature": 0, **arguments, "model": model}, client
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise UserError(f"{KEY_VARIABLE} has a space or an odd character in it; set it again.")

    def ask(self, prompt: str, room: int) -> Reply:
        body = self._body | {"max_completion_tokens": room, "messages": [{"role": "user", "content": prompt}]}
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            response = self._client.post(self._url, json=body, headers=headers, timeout=TIMEOUT_SECONDS)
        except httpx.RequestError:
            raise Unavailable("it cannot be reached") from None
        if not response.is_success:
            return _judge_refusal(response, self._key, KEY_VARIABLE)
        try:
            choice = response.json()["choices"][0]
            text = choice["message"].get("content") or ""
            if isinstance(text, list):
                text = "".join(part["text"] for part in text if part["type"] == "text")
            return {"text": str(text), "cut_off": choice.get("finish_reason") == "length"}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Unavailable("its answer was not a chat completion") from None


def _judge_refusal(response: Any, key: str, key_variable: str) -> Reply:
    """Only a content filter is the model's own failure. An empty account must not be scored as wrong answers."""
    status = response.status_code
    words = hide_key(response.text, key)
    cause = f"status {status}: {words[:300]}"
    if status == 400 and FILTERED.search(words):
        return {"text": "", "cut_off": False}
    if may_pass(status):
        raise Unavailable(cause, read_retry_after(response.headers))
    suspects = {401: key_variable, 402: "the account", 403: key_variable, 404: "--model and the service's address"}
    suspect = suspects.get(status, "--model-args and the account")
    raise UserError(f"The service refused a call ({cause}); check {suspect}. The replies so far are stored.")
