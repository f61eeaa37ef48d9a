"""Read a reply that was asked for as JSON in a given schema."""

import json
import re
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel

Form = TypeVar("Form", bound=BaseModel)
# A server that ignores the schema lets the model put its JSON in a Markdown block.
FENCED = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL | re.IGNORECASE)
DOES_NOT_FIT = "it does not fit the schema"


def parse_reply(text: str, schema: type[Form]) -> Form | None:
    """The reply as an instance of `schema`, or None if it does not fit.

    Older models may write an enum's value in another case, such as "Answer_Key". That still fits.
    """
    described = _describe_schema(schema)
    try:
        value = json.loads(fenced[1] if (fenced := FENCED.fullmatch(text)) else text)
        return schema.model_validate_json(json.dumps(_restore_case(value, described, described.get("$defs", {}))))
    except (ValueError, RecursionError):
        return None


@cache
def _describe_schema(schema: type[BaseModel]) -> dict[str, Any]:
    return schema.model_json_schema()


def _restore_case(value: Any, schema: dict[str, Any], definitions: dict[str, Any]) -> Any:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for alternative in schema.get("anyOf", ()):
        value = _restore_case(value, alternative, definitions)
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {name: _restore_case(inner, fields.get(name, {}), definitions) for name, inner in value.items()}
    if isinstance(value, list):
        return [_restore_case(inner, schema.get("items", {}), definitions) for inner in value]
    if isinstance(value, str) and value not in schema.get("enum", [value]):
        return next((choice for choice in schema["enum"] if str(choice).casefold() == value.casefold()), value)
    return value
