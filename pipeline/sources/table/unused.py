"""A table that gives no key may hold it under a name that we do not know. Say so, but never take it for the key."""

import json
from collections.abc import Sequence
from itertools import islice

import polars as pl

from normalization.grammar.keys import KeyReader
from normalization.grammar.option_labels import LabelGrammar
from pipeline.sources.table.column_names import is_like_a_key
from pipeline.sources.table.guessing import could_be_key, list_texts
from pipeline.sources.table.key_columns import KEY_ROLES
from pipeline.sources.table.layout import Layout
from pipeline.sources.table.settings import TableSource
from pipeline.sources.table.sheet import SAMPLED_CELLS, Block, sample_cells
from schemas.errors import FileError

MAX_NAMED = 5


def suggest_key_columns(
    blocks: Sequence[Block], frames: Sequence[pl.DataFrame], layout: Layout, grammar: LabelGrammar, source: TableSource
) -> str | None:
    """A remark that names them. `frames` are the blocks as read. Raises FileError if one speaks against "first"."""
    keys = pl.col(f"^(marked|answer_text|({'|'.join(KEY_ROLES)}) \\d+ (?s:.*))$")
    if any(column.count() for frame in frames for column in frame.select(keys)):
        return None
    used, reader = set(layout.used), KeyReader(grammar)
    # Column -> each of its first texts, and whether that could be the row's key.
    seen: dict[str, list[tuple[str, bool]]] = {}
    for block, frame in zip(blocks, frames, strict=True):
        options = [[text or "" for text in texts or ()] for texts in frame["options"].head(SAMPLED_CELLS).to_list()]
        for name, cells in sample_cells([block]).items():
            if name not in used:
                pairs = zip(list_texts(cells), options, strict=False)
                seen.setdefault(name, []).extend(
                    (text, could_be_key(text, each, reader)) for text, each in pairs if text
                )
    fitting = [name for name, cells in seen.items() if 2 * sum(fits for _, fits in cells) > len(cells)]
    if not (names := list(islice((name for name in seen if name in fitting or is_like_a_key(name)), MAX_NAMED))):
        return None
    for name in fitting if source.answer == "first" else ():
        texts = {text for text, _ in seen[name]}
        # Small numbers may be a difficulty, and two letters may be the paper's variants.
        if len(texts) > 2 and (is_like_a_key(name) or not all(map(str.isdecimal, texts))):
            raise FileError(f'"{name}" seems to hold keys, against answer = "first"; {_advise(name)}, or delete it.')
    listed = " or ".join(f'"{" ".join(name.split())}"' for name in names)
    return f"gives no key; if {listed} holds the keys, {_advise(names[0])}."


def _advise(name: str) -> str:
    return f"set columns = {{ answer = {json.dumps(' '.join(name.split()), ensure_ascii=False)} }}"
