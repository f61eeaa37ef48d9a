"""Decide what a service's error means: try again, give up on this request, or stop and tell the user."""

import json
import re
from collections.abc import Mapping

from pipeline.models.messages import Ending, Failure, FailureKind, Reply, make_refusal
from pipeline.models.model import WORKSPACE_VARIABLE, Model
from pipeline.util.http_errors import hide_key, may_pass, read_retry_after

# These come as a 400 or a 429, but waiting does not help.
OUT_OF_MONEY = re.compile(r"enforced_spend_limit_reached|API usage limits|credit balance|insufficient_quota", re.I)
CONTENT_FILTER = re.compile(r"content[ _](filter|policy|management)|invalid_prompt|(input|prompt) was flagged", re.I)
NO_IMAGES = re.compile(
    r"(not|n't) support (image|vision|multimodal)|images?(_url| input)? (is|are) (not|only) supported"
    r"|not a multimodal|that support image",
    re.I,
)
LONGEST_QUOTE = 300


def explain_status(model: Model, status: int, body: object, headers: Mapping[str, str]) -> Reply | Failure:
    """Explain an error by its HTTP status and its body, which is parsed JSON or plain text."""
    whole = json.dumps(body, default=str)
    words = hide_key(_find_message(body), model.read_key())[:LONGEST_QUOTE].rstrip(".")
    cause = f"status {status}: {words}" if words else f"status {status}"
    # A firewall's page of HTML may speak of a content filter too, but it blocks every call.
    if status in (400, 403, 451) and not isinstance(body, str) and CONTENT_FILTER.search(whole):
        return make_refusal(cause)
    if advice := _advise_user(model, status, whole, cause):
        return Failure(FailureKind.FATAL, advice)
    if may_pass(status):
        return Failure(FailureKind.BUSY if status in (429, 529) else FailureKind.DOWN, cause, read_retry_after(headers))
    # Anthropic names the image only if this one is at fault. Other services may do so for any image.
    if status == 413 or (model.base_url is None and "image" in words.lower()):
        return Reply(ending=Ending.UNUSABLE, fault=f"the service rejected it ({cause})")
    return Failure(FailureKind.REJECTED, cause)


def _advise_user(model: Model, status: int, body: str, cause: str) -> str | None:
    """The sentence for an error that only the user can fix."""
    if status == 402 or OUT_OF_MONEY.search(body):
        return f"{model.service} wants payment or a higher spend limit ({cause}); see to the account, then try again."
    if model.base_url is None and re.search(r"anthropic-workspace-id|workspace.{0,80}not found", body, re.I):
        return f"This key needs a valid workspace ({cause}); set {WORKSPACE_VARIABLE} to its id, such as wrkspc_01…."
    if NO_IMAGES.search(body):
        return f"{model.name} cannot read images ({cause}); name a model that can."
    address = "the base URL, which often ends in /v1" if model.base_url else "ANTHROPIC_BASE_URL if it is set"
    if 300 <= status < 400:
        return f"{model.service} has moved ({cause}); check {address}."
    return {
        401: f"{model.service} did not accept the key; check {model.key_variable}, then try again.",
        403: f"The key may not do this ({cause}); check {model.key_variable}, then try again.",
        404: f'{model.service} knows no model "{model.name}" ({cause}); check the model\'s name, and {address}.',
    }.get(status)


def _find_message(body: object) -> str:
    """Most services send {"error": {"message": …}}. Gemini puts that in a list, and some leave out a level."""
    match body:
        case [first, *_]:
            return _find_message(first)
        case {"error": inner} | {"message": inner} | {"detail": inner} | {"msg": inner}:
            return _find_message(inner)
        case str():
            return body
    return json.dumps(body, default=str) if body else ""
