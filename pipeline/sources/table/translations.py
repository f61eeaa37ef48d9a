"""Read a table that holds each question in several languages: `stemKk` and `stemRu`, or {"kk": …, "ru": …}.

Each of the project's languages gives a row of its own, unless the source's `language` picks one.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from normalization.language import index_languages
from pipeline.sources.table.column_names import split_name
from pipeline.sources.table.sheet import Block, Sheet
from schemas.profile import Profile

# These end many names that have nothing to do with Indonesian or Norwegian.
NO_LANGUAGES = ("id", "no")


class Translations:
    """Knows the names of one profile's languages."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    @cached_property
    def _index(self) -> dict[str, str]:
        """Made on first use, since the names of languages are slow to load and most tables need none."""
        return index_languages(self._profile, {})

    def part_name(self, name: str) -> tuple[str, str | None]:
        """A name without its language, and that language's code: "stemKk" gives ("stem", "kk")."""
        words = split_name(name)
        for word, rest in ((words[-1:], words[:-1]), (words[:1], words[1:])):
            if rest and word[0] in self._index and word[0] not in NO_LANGUAGES:
                return " ".join(rest), self._index[word[0]]
        return name, None

    def list_languages(self, names: Iterable[str], values: Iterable[object] = ()) -> list[str]:
        """The languages in these names of columns, and in the keys of these values."""
        codes = [self.part_name(name)[1] for name in names]
        keys = (key for value in values if isinstance(value, dict) and self._is_by_language(value) for key in value)
        codes += [self._index.get(str(key).casefold()) for key in keys]
        return [code for code in dict.fromkeys(codes) if code]

    def pick_fields(self, fields: Mapping[str, Any], code: str) -> dict[str, Any]:
        """The fields of one language under their plain names, and those of no language."""
        parted = [(*self.part_name(str(name)), value) for name, value in fields.items()]
        return {name: value for wanted in (None, code) for name, language, value in parted if language == wanted}

    def pick_sheet(self, sheet: Sheet, code: str) -> Sheet:
        """The sheet in one language."""
        blocks = []
        for block in sheet.blocks:
            columns = {
                name: cells if isinstance(cells, pl.Series) else [self._pick(cell, code) for cell in cells]
                for name, cells in self.pick_fields(block.columns, code).items()
            }
            blocks.append(Block(block.numbers, columns))
        return replace(sheet, blocks=blocks)

    def _pick(self, value: object, code: str) -> object:
        if isinstance(value, list):
            return [self._pick(entry, code) for entry in value]
        if not isinstance(value, dict):
            return value
        if self._is_by_language(value):
            own = (inner for key, inner in value.items() if self._index.get(str(key).casefold()) == code)
            return self._pick(next(own, None), code)
        return {name: self._pick(inner, code) for name, inner in self.pick_fields(value, code).items()}

    def _is_by_language(self, value: object) -> bool:
        keys = [str(key).casefold() for key in value] if isinstance(value, dict) else []
        return any(key in self._index for key in keys) and all(key in self._index or len(key) == 2 for key in keys)
