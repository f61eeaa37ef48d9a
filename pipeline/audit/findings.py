"""What an audit found. Every finding names its rows."""

from dataclasses import dataclass, field
from enum import StrEnum

import polars as pl


class Section(StrEnum):
    COPIES = "Copies"
    STRUCTURE = "Structure"
    LETTERS = "Look-alike letters"
    DAMAGE = "Damaged text"
    TIDINESS = "Untidy text"


@dataclass(frozen=True)
class Finding:
    section: Section
    name: str
    meaning: str
    # One for each group, pair, row or field: `rows`, a list of ids, and columns that show what was seen.
    cases: pl.DataFrame
    # Further counts, by what they count.
    counts: dict[str, int] = field(default_factory=dict)

    @property
    def rows(self) -> pl.Series:
        return self.cases["rows"].explode(empty_as_null=False).unique(maintain_order=True)
