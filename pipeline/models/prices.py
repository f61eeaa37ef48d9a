"""What a request will use, and what tokens cost.

Prices come from the project's [models.prices], or else from the list inside the genai-prices package. That list is
never updated over the network.
"""

import json
from functools import cache
from math import ceil

from pydantic import BaseModel

from pipeline.models.messages import Request, Tokens
from pipeline.models.model import Model
from schemas.models import ModelSettings

BYTES_PER_TOKEN = 3
# A guess at how much a model thinks, compared with its default effort.
THINKING_BY_EFFORT = {None: 1, "low": 0.25, "medium": 0.5, "high": 1, "xhigh": 2, "max": 3}
# What a service adds around a request: a chat template, or its own instructions about the schema.
OVERHEAD_TOKENS = 300
BATCH_DISCOUNT = 0.5


def estimate_tokens(model: Model, request: Request) -> Tokens:
    """The tokens that a request is likely to use, with thinking."""
    thinking = round(request.usual_thinking_tokens * THINKING_BY_EFFORT[model.effort])
    sent = ceil(_count_bytes(request) / BYTES_PER_TOKEN) + sum(image.tokens for image in request.images)
    return Tokens(sent, min(request.max_tokens, request.usual_reply_tokens + thinking))


def bound_tokens(request: Request) -> Tokens:
    """The most that a request can use: a token for each byte, all written to the cache, and the longest reply."""
    sent = _count_bytes(request) + sum(image.tokens for image in request.images) + OVERHEAD_TOKENS
    return Tokens(sent, request.max_tokens, cache_write=sent)


def _count_bytes(request: Request) -> int:
    return len((request.system + request.text).encode()) + _count_schema_bytes(request.schema)


@cache
def _count_schema_bytes(schema: type[BaseModel] | None) -> int:
    return len(json.dumps(schema.model_json_schema())) if schema else 0


def price_tokens(model: Model, tokens: Tokens, settings: ModelSettings, *, batch: bool = False) -> float | None:
    """The US dollars for the tokens of one call, or None if the model's price is not known."""
    discount = BATCH_DISCOUNT if batch else 1
    if price := settings.prices.get(model.name):
        return discount * (tokens.input * price.input + tokens.output * price.output) / 1e6
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
    try:
        if model.base_url:
            return discount * float(calc_price(usage, model.name, provider_api_url=model.base_url).total_price)
        return discount * float(calc_price(usage, model.name, provider_id="anthropic").total_price)
    except LookupError:
        return None


def format_dollars(dollars: float) -> str:
    """Such as "$12.50". A sum under one cent keeps four decimals, so that it does not look free."""
    return f"${dollars:.4f}" if 0 < dollars < 0.01 else f"${dollars:,.2f}"
