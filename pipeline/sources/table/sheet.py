"""A table as its file has it, before we know what any column means."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from pipeline.util import limits
from schemas.ledger import Reason

# Text or lists of text as a Series; anything else as a list of Python values, with numbers as they were typed.
Cells = pl.Series | list[Any]
# A column that is not used need hold only its first cells, which show whether it could be the key.
SAMPLED_CELLS = 50


@dataclass(frozen=True)
class Unreadable:
    """Stands in for a row or a cell. A cell costs its row only if its column is used."""

    cause: str
    reason: Reason = Reason.MALFORMED_ROW


TOO_DEEP = Unreadable(f"it nests more than {limits.MAX_NESTING} deep.", Reason.TOO_LARGE)


@dataclass(frozen=True)
class Block:
    """Rows of one shape."""

    numbers: pl.Series
    columns: dict[str, Cells]


@dataclass(frozen=True)
class Sheet:
    """One file, or one worksheet."""

    # What comes before a row's number, such as "line".
    unit: str
    blocks: list[Block]
    faults: dict[int, Unreadable] = field(default_factory=dict)
    pictured: set[int] = field(default_factory=set)
    hidden: set[int] = field(default_factory=set)
    # Row -> the place of the one option whose cell has another style than the others.
    singled: dict[int, int] = field(default_factory=dict)
    # What the user should know of how it was read.
    remark: str | None = None
    # The number of the first option, where the file itself says so.
    first_number: int | None = None


def sample_cells(blocks: Sequence[Block]) -> dict[str, list[Any]]:
    """The first cells of each column."""
    samples: dict[str, list[Any]] = {}
    for block in blocks:
        for name, cells in block.columns.items():
            first = cells[:SAMPLED_CELLS]
            samples.setdefault(name, []).extend(first.to_list() if isinstance(first, pl.Series) else first)
    return samples


def spell(cell: object) -> str | Unreadable | None:
    """The text of a cell that should hold text."""
    if cell is None or isinstance(cell, str | Unreadable):
        return cell
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeDecodeError:
            return Unreadable("holds bytes that are not UTF-8 text.", Reason.DAMAGED_TEXT)
    if isinstance(cell, list | dict):
        return Unreadable(f"holds {'a list' if isinstance(cell, list) else 'an object'} where text belongs.")
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
