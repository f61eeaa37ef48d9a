"""A table that gives no key may hold it under a name that we do not know. Say so, but never take it for the key."""

from collections.abc import Sequence
from itertools import islice

import polars as pl

from pipeline.sources.letters import Alphabets
from pipeline.sources.table.column_names import is_like_a_key
from pipeline.sources.table.keys import KEY_ROLES, could_be_key
from pipeline.sources.table.layout import Layout
from pipeline.sources.table.sheet import SAMPLED_CELLS, Block

MAX_NAMED = 5


def suggest_key_columns(
    blocks: Sequence[Block], frames: Sequence[pl.DataFrame], layout: Layout, alphabets: Alphabets
) -> str | None:
    """`frames` are the blocks as read."""
    keys = pl.col(f"^(marked|answer_text|({'|'.join(KEY_ROLES)}) \\d+)$")
    if any(column.count() for frame in frames for column in frame.select(keys)):
        return None
    used = set(layout.used)
    votes: dict[str, list[bool]] = {}
    for block, frame in zip(blocks, frames, strict=True):
        options = frame["options"].head(SAMPLED_CELLS).to_list()
        for name in (name for name in block.columns if name not in used):
            votes.setdefault(name, []).extend(
                could_be_key(str(cell).strip(), texts or (), alphabets)
                for cell, texts in zip(block.columns[name][:SAMPLED_CELLS], options, strict=False)
                if cell is not None and str(cell).strip()
            )
    likely = (
        " ".join(name.split()) for name, fits in votes.items() if is_like_a_key(name) or 2 * sum(fits) > len(fits)
    )
    if not (names := list(islice(likely, MAX_NAMED))):
        return None
    listed = " or ".join(f'"{name}"' for name in names)
    return f'gives no key; if {listed} holds the keys, set columns = {{ answer = "{names[0]}" }}.'
