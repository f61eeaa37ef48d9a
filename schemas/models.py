"""Settings that apply to every call to a model: prices, the ceiling on spending, and how a service is named."""

import re
from typing import Literal
from urllib.parse import urlsplit

from pydantic import NonNegativeFloat

from schemas.settings import Settings

Effort = Literal["low", "medium", "high", "xhigh", "max"]


class Price(Settings):
    """What one model costs, in US dollars."""

    input: NonNegativeFloat
    """The price of a million input tokens."""
    output: NonNegativeFloat
    """The price of a million output tokens. Thinking counts as output."""


class ModelSettings(Settings):
    """A project's [models]. It applies to page reading, `imtihan check` and `imtihan eval` alike."""

    max_cost: NonNegativeFloat | None = None
    """The most US dollars that the project may spend on models, over all of its runs. By default there is no limit."""
    prices: dict[str, Price] = {}
    """Prices by model name, for a model that the built-in price list lacks or that costs you something else."""


def check_base_url(base_url: str) -> str:
    """Return the address unchanged, or raise ValueError if it is not a web address."""
    try:
        parts = urlsplit(base_url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not base_url.isprintable() or " " in base_url:
        raise ValueError("it is not a web address; give one such as https://api.openai.com/v1")
    return base_url


def split_model_name(text: str) -> tuple[str, str | None]:
    """Split "NAME@URL" into a model's name and its service's address. A plain name has no address."""
    name, *address = re.split(r"@(?=https?://)", text, maxsplit=1)
    if not name:
        raise ValueError("the model's name is missing")
    return name, check_base_url(address[0]) if address else None
