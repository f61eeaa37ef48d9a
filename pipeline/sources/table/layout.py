"""Decide what each column means: by the `columns` setting, or else by its usual name."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from pipeline.sources.letters import LATIN, Alphabets
from pipeline.sources.table.column_names import ROLES, list_names
from pipeline.sources.table.settings import Columns
from schemas.errors import FileError, suggest

ANSWER_ROLES = ("answer_letter", "answer_number", "answer", "answer_text")


@dataclass(frozen=True)
class Layout:
    # Role -> columns. A row takes the first of them that it fills.
    roles: dict[str, list[str]]
    # Column -> label, where each option has its own column.
    option_columns: dict[str, str]

    @property
    def used(self) -> list[str]:
        return [*self.option_columns, *(name for names in self.roles.values() for name in names)]


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without case, spaces or punctuation: "Option_A" and "option a" are one."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).casefold()) or name.strip()


@lru_cache(maxsize=256)
def _fold_all(names: tuple[str, ...]) -> dict[str, int]:
    """Each folded name -> its rank."""
    return {word: rank for rank, word in enumerate(dict.fromkeys(map(fold, names)))}


def pick(names: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """Those of `names` that are wanted, in the order of `wanted`."""
    ranks = _fold_all(tuple(wanted))
    return sorted((name for name in names if fold(name) in ranks), key=lambda name: ranks[fold(name)])


def find_layout(names: Sequence[str], columns: Columns, alphabets: Alphabets) -> Layout:
    given = columns.model_dump(exclude_none=True)
    listed = given.pop("options") if isinstance(columns.options, tuple) else ()
    roles = {role: [_find_named(name, names)] for role, name in given.items()}
    option_columns = {_find_named(name, names): _split_label(name, alphabets)[1] or name for name in listed}

    def list_free() -> list[str]:
        used = Layout(roles, option_columns).used
        return [name for name in names if name not in used]

    if columns.options is None:
        option_columns = _find_option_columns(list_free(), alphabets)
    for role in ROLES:
        if role in roles or (role in ANSWER_ROLES and given.keys() & ANSWER_ROLES) or (role == "options" and listed):
            continue
        found = pick(list_free(), list_names(role, alphabets.profile.words))
        if role == "options":
            # Beside other options, "answers" is the key.
            found = [name for name in found if not pick([name], list_names("answer"))] or (
                [] if option_columns else found
            )
        elif role == "answer":
            # "label" and "key" mean many things. They never fill a gap in a column that is plainly the key.
            plain = [name for name in found if fold(name) not in list_names("vague_key")]
            found = plain if plain or roles.keys() & ANSWER_ROLES else found[:1]
        if found:
            roles[role] = found
    for role in ("question", "options"):
        if role not in roles and not (role == "options" and option_columns):
            raise FileError(
                f'no column holds the {role}; name it with columns = {{ {role} = "..." }}: '
                + _suggest_column(role, names)
            )
    return Layout(roles, option_columns)


def _suggest_column(name: str, names: Sequence[str]) -> str:
    return suggest(name, [" ".join(name[:40].split()) for name in names[:30] if name.strip()])


def _find_named(name: str, names: Sequence[str]) -> str:
    if found := [name] if name in names else pick(names, [name]):
        return found[0]
    raise FileError(f'there is no column "{name}"; {_suggest_column(name, names)}')


def _split_label(name: str, alphabets: Alphabets) -> tuple[str, str | None]:
    """ "Option A" gives ("option", "a")."""
    folded = fold(name)
    for word in ("", *(word for word in _fold_all(list_names("option", alphabets.profile.words)) if word in folded)):
        for label in (folded.removeprefix(word), folded.removesuffix(word)):
            if label in alphabets.known or re.fullmatch("[0-9]{1,2}", label):
                return word, label
    return "", None


def _find_option_columns(names: Sequence[str], alphabets: Alphabets) -> dict[str, str]:
    """The largest family of columns that differ only in a letter or a number, in the order of those."""
    families: dict[tuple[str, bool], dict[str, str]] = {}
    for name in names:
        word, label = _split_label(name, alphabets)
        if label is not None:
            families.setdefault((word, label.isdigit()), {})[name] = label
    for family in families.values():
        # A column "Q" or "N" beside "A" to "D" is no option.
        far = LATIN[len(family) + 1 :]
        for name in [name for name, label in family.items() if label in far]:
            del family[name]
    largest = max(families.values(), key=len, default={})
    if len(largest) < 2:
        return {}
    places = alphabets.place_labels(list(largest.values()))
    return {name: largest[name] for _, name in sorted(zip(places, largest, strict=True))}
