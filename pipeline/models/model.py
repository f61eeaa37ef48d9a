"""Which model is asked, at which service, and with which key."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from schemas.errors import UserError
from schemas.models import Effort, check_base_url

ANTHROPIC_KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
# Not OPENAI_API_KEY: a key that is set for one service must not be sent to whichever other service is named.
COMPATIBLE_KEY_VARIABLE = "IMTIHAN_API_KEY"
WORKSPACE_VARIABLE = "ANTHROPIC_WORKSPACE_ID"


@dataclass(frozen=True)
class Model:
    """A model at a service. It never holds the key: each process reads that from its own environment."""

    name: str
    # The address of an OpenAI-compatible service. With None, the service is Anthropic.
    base_url: str | None = None
    effort: Effort | None = None
    # Fields to add to each request. A value of None removes the field.
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            if self.base_url is not None:
                check_base_url(self.base_url)
        except ValueError as error:
            raise UserError(f"Cannot use the base URL of {self.name}: {error}.") from None

    @property
    def address(self) -> str | None:
        """The service's address without the password and the query, which may be secret."""
        if self.base_url is None:
            return None
        parts = urlsplit(self.base_url)
        host = parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")
        return host + parts.path.rstrip("/")

    @property
    def service(self) -> str:
        """The service's name, to begin a sentence with."""
        return f"The service at {self.address}" if self.base_url else "Anthropic"

    @property
    def key_variable(self) -> str:
        """The environment variable that users should put the key in."""
        return COMPATIBLE_KEY_VARIABLE if self.base_url else ANTHROPIC_KEY_VARIABLES[0]

    @property
    def can_be_asked(self) -> bool:
        """Anthropic needs a key. Another service may need none, as with a server on one's own machine."""
        return self.base_url is not None or any(os.environ.get(name, "").strip() for name in ANTHROPIC_KEY_VARIABLES)

    def read_key(self) -> str:
        """The key for this model's service, or "" if none is set."""
        names = (COMPATIBLE_KEY_VARIABLE,) if self.base_url else ANTHROPIC_KEY_VARIABLES
        return next(filter(None, map(read_variable, names)), "")


def parse_model_args(text: str) -> dict[str, Any]:
    """Read --model-args: a JSON object, or lm-eval's name=value,name=value. `null` removes a field."""
    try:
        if text.lstrip().startswith("{"):
            return dict(json.loads(text))
        pairs = [pair.split("=", 1) for pair in text.split(",") if pair.strip()]
        return {name.strip(): _parse_value(value.strip()) for name, value in pairs}
    except ValueError:
        raise UserError("--model-args takes name=value pairs with commas between them, or a JSON object.") from None


def _parse_value(text: str) -> Any:
    """A number, a quoted text, true, false, or none or null. Anything else is text."""
    words = {"true": True, "false": False, "none": None, "null": None}
    if text.lower() in words:
        return words[text.lower()]
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def read_variable(name: str) -> str:
    """The value of an environment variable that goes into an HTTP header, or "" if it is not set."""
    value = os.environ.get(name, "").strip()
    if not re.fullmatch(r"[!-~]*", value):
        raise UserError(f"{name} has a space or an odd character in it; set it again.")
    return value
