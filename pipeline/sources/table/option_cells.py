"""Read a cell that holds all of a question's options: a list, a mapping, objects with a mark, or text."""

import ast
import re
import warnings
from functools import cache
from typing import Any, NamedTuple

from normalization.grammar.option_labels import LabelGrammar
from normalization.profiles.word_lists import load_all_words
from pipeline.sources.table.column_names import list_names, pick, read_flag, split_name
from pipeline.sources.table.inline_options import InlineReader
from pipeline.sources.table.records import has_half_character, parse_json
from pipeline.sources.table.sheet import Unreadable, spell

# Separates the labels of a row's options, and the parts of a key that is a list.
PART = "\x1f"
QUOTED = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")


class CellOptions(NamedTuple):
    """The options of one row, their labels joined by PART, and those that the cell marks as right."""

    texts: list[str | None] | None
    labels: str | None = None
    marked: list[int] | None = None


class BadCell(Exception):
    """A cell holds no options that we can read."""

    def __init__(self, fault: Unreadable) -> None:
        self.fault = fault


class OptionReader:
    """Reads such cells. `separator` is the source's `option_separator`."""

    def __init__(self, grammar: LabelGrammar, separator: str) -> None:
        self.separator, self.inline = separator, InlineReader(grammar)
        self.place_labels = cache(grammar.alphabets.place_labels)

    def read(self, cell: object) -> CellOptions:
        """Raises BadCell."""
        if isinstance(cell, str | bytes):
            cell = self._parse(_read_text(cell) or "")
        if isinstance(cell, dict):
            texts, labels, _ = _find_fields(tuple(cell))
            if texts and isinstance(cell[texts], list):  # {"text": [...], "label": [...]}
                given = cell[labels] if labels else None
                return self._arrange(cell[texts], given if isinstance(given, list) else None)
            if cell and all(isinstance(value, bool) for value in cell.values()) and max(map(len, cell)) > 1:
                return CellOptions(list(cell), None, [place for place, right in enumerate(cell.values()) if right])
            return self._arrange(list(cell.values()), list(cell))
        if isinstance(cell, list):
            return self._arrange(cell, None)
        if cell is None:
            return CellOptions(None)
        raise BadCell(cell if isinstance(cell, Unreadable) else Unreadable("holds no list of options."))

    def _arrange(self, entries: list[Any], labels: list[Any] | None) -> CellOptions:
        marked = []
        if not all(type(entry) is str for entry in entries):
            opened = [_open_option(entry) for entry in entries]
            entries = [text for text, _, _ in opened]
            marked = [place for place, (_, _, right) in enumerate(opened) if right]
            if labels is None and all(label for _, label, _ in opened):
                labels = [label for _, label, _ in opened]
        if not labels or len(labels) != len(entries):
            return CellOptions(entries, None, marked)
        names = tuple(map(str, labels))
        places = self.place_labels(names)
        if list(places) == list(range(len(entries))):
            return CellOptions(entries, PART.join(names), marked)
        texts, placed = [None] * (max(places) + 1), [""] * (max(places) + 1)
        for place, entry, name in zip(places, entries, names, strict=True):
            texts[place], placed[place] = entry, name
        return CellOptions(list(texts), PART.join(placed), [places[mark] for mark in marked])

    def _parse(self, cell: str) -> object:
        text = cell.strip()
        if not text:
            return None
        if text[0] + text[-1] in ("[]", "{}") and (parsed := _parse_literal(text)) is not None:
            return parsed
        if self.separator in text:
            return [option.strip() for option in text.split(self.separator)]
        if (inline := self.inline.split(text)) and not inline.stem:
            return dict(zip(inline.labels, inline.options, strict=True))
        sign = max("|;,/", key=text.count)
        return Unreadable(f'holds no list of options; if a sign parts them, set it, as in option_separator = "{sign}".')


def _parse_literal(text: str) -> object:
    """JSON, or what pandas writes for a list, a dict or an array."""
    for parse in (parse_json, _parse_python):
        try:
            parsed = parse(text)
            return None if has_half_character(parsed) else parsed
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def _parse_python(text: str) -> object:
    # An array is printed with no commas, and Python would read ['a' 'b'] as one string.
    if not QUOTED.sub("", text[1:-1]).strip():
        text = f"[{','.join(QUOTED.findall(text))}]"
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text)


@cache
def _find_fields(names: tuple[str, ...]) -> tuple[str | None, ...]:
    """Which fields of an option object are its text, its label and its mark."""
    text, label, mark = (
        next(iter(pick(map(str, names), list_names(kind))), None)
        for kind in ("option_text", "option_label", "option_mark")
    )
    others = [name for name in names if name not in (text, label, mark)]
    mark = mark or next((name for name in others if pick(split_name(str(name))[-1:], load_all_words().correct)), None)
    others = [name for name in others if name != mark]
    # Beside a mark, the only other field is the text, whatever its name.
    text = text or (others[0] if mark and len(others) == 1 and label != "label" else None)
    return (text, label, mark) if text else (label, None, mark) if label == "label" else (None, None, None)


def _open_option(entry: object) -> tuple[str | None, str | None, bool]:
    if not isinstance(entry, dict):
        return _read_text(entry), None, False
    text, label, mark = _find_fields(tuple(entry))
    if text is None:
        if len(entry) == 1:  # {"A": "text"}
            return _read_text(*entry.values()), str(*entry), False
        raise BadCell(Unreadable('has an option with no "text" field.'))
    right = (_read_text(entry[mark]) or "").strip().casefold() if mark else ""
    if (is_right := read_flag(right)) is None:
        raise BadCell(Unreadable(f'marks an option with "{right[:40]}", which is neither true nor false.'))
    return _read_text(entry[text]), _read_text(entry[label]) if label else None, is_right


def _read_text(value: object) -> str | None:
    text = spell(value)
    if isinstance(text, Unreadable):
        raise BadCell(text)
    return text
