"""A table as its file has it, before we know what any column means."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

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


@dataclass(frozen=True)
class Block:
    """Rows of one shape."""

    numbers: pl.Series
    columns: dict[str, Cells]


@dataclass(frozen=True)
class Sheet:
    # What comes before a row's number, such as "line".
    unit: str
    blocks: list[Block]
    faults: dict[int, Unreadable] = field(default_factory=dict)
    pictured: set[int] = field(default_factory=set)
    # The number of the first option, where the file itself says so.
    first_number: int | None = None


def spell(cell: object) -> str | Unreadable | None:
    """A cell that should hold text."""
    if cell is None or isinstance(cell, str | Unreadable):
        return cell
    if isinstance(cell, list | dict):
        return Unreadable(f"holds {'a list' if isinstance(cell, list) else 'an object'} where text belongs.")
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
