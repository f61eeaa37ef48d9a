"""Decide what each column means: by the `columns` setting, by its usual name, or else by its cells."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from normalization.grammar.alphabets import LATIN, Alphabets
from normalization.grammar.option_labels import LabelGrammar
from pipeline.sources.table.column_names import (
    ROLES,
    fold,
    is_made_of_key_words,
    list_folded,
    list_names,
    names_wrong_option,
    pick,
    split_name,
)
from pipeline.sources.table.guessing import Samples, guess_options, guess_question, is_usual, list_texts
from pipeline.sources.table.inline_options import InlineReader
from pipeline.sources.table.settings import Columns
from schemas.errors import FileError, suggest

ANSWER_ROLES = ("answer_letter", "answer_number", "answer", "answer_text")


@dataclass
class Layout:
    """Which columns hold which part of a question."""

    # Role -> columns. A row takes the first of them that it fills.
    roles: dict[str, list[str]]
    # Column -> label, where each option has its own column.
    option_columns: dict[str, str]
    # The column of the right option's text and those of the wrong options, where the table parts them so.
    right_and_wrong: list[str] = field(default_factory=list)
    # Whether the options stand in the question's cell.
    is_inline: bool = False
    # The roles that no name gave, but only the cells.
    guessed: list[str] = field(default_factory=list)

    @property
    def used(self) -> list[str]:
        """Every column that is read."""
        return [*self.option_columns, *self.right_and_wrong, *(name for names in self.roles.values() for name in names)]

    @property
    def has_options(self) -> bool:
        """Whether the options were found, in any of their forms."""
        return bool("options" in self.roles or self.option_columns or self.right_and_wrong or self.is_inline)


def find_layout(
    names: Sequence[str], columns: Columns, grammar: LabelGrammar, samples: Samples | None = None
) -> Layout:
    """Raises FileError, with the setting to give, if the question or the options are not found."""
    layout = _read_names(names, columns, grammar.alphabets)
    if samples:
        _read_cells(layout, samples, grammar)
    if "question" in layout.roles and layout.has_options:
        return layout
    role = "options" if "question" in layout.roles else "question"
    free = [" ".join(name[:40].split()) for name in names[:30] if name.strip() and name not in layout.used]
    hint = suggest(role, free)
    named = re.fullmatch(r'did you mean "(.*)"\?', hint)
    example = named[1] if named else free[:4] if role == "options" and len(free) > 3 else next(iter(free), "…")
    line = f"columns = {{ {role} = {json.dumps(example, ensure_ascii=False)} }}"
    raise FileError(f"no column holds the {role}; name it with a line such as {line}: {hint}")


def _read_names(names: Sequence[str], columns: Columns, alphabets: Alphabets) -> Layout:
    given = columns.model_dump(exclude_none=True)
    listed = given.pop("options") if isinstance(columns.options, tuple) else ()
    roles = {role: [_find_named(name, names)] for role, name in given.items()}
    layout = Layout(roles, {_find_named(name, names): _split_label(name, alphabets)[1] or name for name in listed})

    def list_free() -> list[str]:
        used = layout.used
        return [name for name in names if name not in used]

    if columns.options is None:
        layout.option_columns = _find_option_columns(list_free(), alphabets)
    for role in ROLES:
        if role in roles or (role in ANSWER_ROLES and given.keys() & ANSWER_ROLES) or (role == "options" and listed):
            continue
        found = pick(list_free(), list_names(role, alphabets.profile.words))
        if role == "options":
            # Beside other options, "answers" is the key.
            found = [name for name in found if not pick([name], list_names("answer"))] or (
                [] if layout.option_columns else found
            )
        elif role == "answer":
            # "label" and "key" mean many things. They never fill a gap in a column that is plainly the key.
            plain = [name for name in found if fold(name) not in list_names("vague_key")]
            found = plain if plain or roles.keys() & ANSWER_ROLES else found[:1]
        if found:
            roles[role] = found
    wrong = [name for name in list_free() if names_wrong_option(name)]
    right = next((role for role in ("answer_text", "answer") if role in roles), None)
    if wrong and right and not layout.has_options:
        layout.right_and_wrong = [roles.pop(right)[0], *wrong]
    return layout


def _read_cells(layout: Layout, samples: Samples, grammar: LabelGrammar) -> None:
    """Fill in the roles that no name gave."""
    roles = layout.roles

    def list_free() -> Samples:
        return {name: cells for name, cells in samples.items() if name and name not in layout.used}

    if not layout.has_options:
        # "answer" may be a list of options, beside a key under another name.
        lists = {name: samples[name] for name in roles.get("answer", ())} | dict(list_free())
        if name := guess_options(lists, grammar):
            roles["options"], layout.guessed = [name], ["options"]
            if rest := [other for other in roles.pop("answer", ()) if other != name]:
                roles["answer"] = rest
    if "question" not in roles and layout.has_options:
        explains = pick(list_free(), grammar.profile.words.explanation)
        if name := guess_question({name: cells for name, cells in list_free().items() if name not in explains}):
            roles["question"] = [name]
            layout.guessed.append("question")
            # Beside the stem "text", a column "textContent" holds more of the question.
            words = (*list_names("passage"), *list_names("question"), "text", "content", "body")
            more = [name for name in list_free() if len(pick(split_name(name), words)) == len(split_name(name)) > 0]
            if len(more) == 1 and "passage" not in roles:
                roles["passage"] = more
                layout.guessed.append("passage")
    if "question" in roles and not layout.has_options:
        split = InlineReader(grammar).split
        found = [split(text) is not None for text in list_texts(samples[roles["question"][0]])]
        layout.is_inline = 2 * sum(found) > len(found)
    if layout.has_options and not (roles.keys() & ANSWER_ROLES or layout.right_and_wrong):
        keys = [name for name, cells in list_free().items() if is_made_of_key_words(name) and _are_short(cells)]
        if len(keys) == 1:
            roles["answer"] = keys
            layout.guessed.append("answer")


def _are_short(cells: Sequence[object]) -> bool:
    """Whether the cells are letters or small numbers."""
    return is_usual([re.fullmatch(r"\W?\w\W?", text) for text in list_texts(cells) if text])


def _find_named(name: str, names: Sequence[str]) -> str:
    if found := [name] if name in names else pick(names, [name]):
        return found[0]
    shown = [" ".join(name[:40].split()) for name in names[:30] if name.strip()]
    raise FileError(f'there is no column "{name}"; {suggest(name, shown)}')


def _split_label(name: str, alphabets: Alphabets) -> tuple[str, str | None]:
    """Part a column's name into its word and its label: "Option A" gives ("option", "a")."""
    folded = fold(name)
    for word in ("", *(word for word in list_folded(list_names("option", alphabets.profile.words)) if word in folded)):
        for label in (folded.removeprefix(word), folded.removesuffix(word)):
            if label in alphabets.known or re.fullmatch("[0-9]{1,2}", label):
                return word, label
    # "a1" and "o1", as in small quiz programs.
    return (short[1], short[2]) if (short := re.fullmatch("([aocrv])([0-9])", folded)) else ("", None)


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
    places = alphabets.find_places(list(largest.values()))
    # Fields named "q", "a" and "o" are a question, its answer and its options.
    if len(largest) < 2 or (len(largest) == 2 and places and max(places) > 1):
        return {}
    return {name: largest[name] for _, name in sorted(zip(places or range(len(largest)), largest, strict=True))}
