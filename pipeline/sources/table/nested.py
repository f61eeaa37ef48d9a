"""Find the questions inside a parsed JSON document, however other objects and lists wrap them."""

from collections.abc import Callable, Iterator
from typing import Any

from pipeline.sources.table.column_names import fold, list_names, pick, split_name
from pipeline.sources.table.guessing import guess_options
from pipeline.sources.table.sheet import TOO_DEEP
from pipeline.util import limits
from schemas.errors import FileError

INHERITED = ("passage", "subject", "level", "language")


def list_records(document: object, question: str | None) -> list[object]:
    """The objects that have a usual name for a question, or `question`. Failing that, those that have options."""
    names = set(map(fold, [question] if question else list_names("question")))
    named = list(_find_records(document, lambda value: _has_question(value, names), {}, 0))
    return named or list(_find_records(document, _has_options, {}, 0))


def _find_records(
    value: object, is_record: Callable[[object], bool], shared: dict[str, str], depth: int
) -> Iterator[object]:
    """Objects that have a question, and whatever shares a list with them. They inherit a passage or a subject."""
    if depth > limits.MAX_NESTING:
        raise FileError(TOO_DEEP.cause, TOO_DEEP.reason)
    entries = value if isinstance(value, list) else [value]
    # An object may stand for a list, as in {"q1": {…}, "q2": {…}}. Then none of its objects may be passed over.
    if isinstance(value, dict) and not is_record(value) and 2 * sum(map(is_record, value.values())) > len(value) > 2:
        entries = [inner for inner in value.values() if is_record(inner) or _is_flat(inner)]
        value = {name: inner for name, inner in value.items() if not (is_record(inner) or _is_flat(inner))}
        yield from _find_records(entries, is_record, shared | _list_inherited(value), depth + 1)
        entries = []
    if any(map(is_record, entries)):
        yield from (shared | entry if shared and isinstance(entry, dict) else entry for entry in entries)
    elif isinstance(value, list):
        for inner in value:
            yield from _find_records(inner, is_record, shared, depth + 1)
    elif isinstance(value, dict):
        shared = shared | _list_inherited(value)
        for inner in value.values():
            yield from _find_records(inner, is_record, shared, depth + 1)


def _list_inherited(value: dict[str, Any]) -> dict[str, str]:
    names = [name for role in INHERITED for name in pick(value, list_names(role))]
    return {name: value[name] for name in names if isinstance(value[name], str)}


def _is_flat(value: object) -> bool:
    """Whether this is an object with no objects inside it."""
    fields = value.values() if isinstance(value, dict) else ()
    inside = (entry for field in fields for entry in (field if isinstance(field, list) else [field]))
    return isinstance(value, dict) and not any(isinstance(entry, dict) for entry in inside)


def _has_question(value: object, names: set[str]) -> bool:
    # {"questions": [...]} is a wrapper, and {"questions": "40"} is a count.
    return isinstance(value, dict) and any(
        fold(name) in names and isinstance(field, str) and not (field.isdigit() and fold(name).endswith("s"))
        for name, field in value.items()
    )


def _has_options(value: object) -> bool:
    """Whether an object with unusual names is a question: it has options, and no objects that have them too."""
    if not isinstance(value, dict):
        return False
    lists = {name: field for name, field in value.items() if isinstance(field, list)}
    inside = [entry for field in lists.values() for entry in field[:3] if isinstance(entry, dict)]
    if any(_names_options(entry) or any(isinstance(field, list) for field in entry.values()) for entry in inside):
        return False
    has_text = any(isinstance(field, str) and " " in field for field in value.values())
    return _names_options(value) or (has_text and bool(guess_options({name: [lists[name]] for name in lists})))


def _names_options(value: dict[str, Any]) -> bool:
    """Whether an object has a list named like "options" or "optionsKk", or several fields named like "option_b"."""
    words = (*list_names("options"), *list_names("option"))
    fields = [field for name, field in value.items() if field and pick(split_name(name)[:1], words)]
    return len(fields) > 2 or any(isinstance(field, list | dict) for field in fields)
