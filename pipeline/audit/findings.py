"""What an audit found. Every finding names its rows."""

from dataclasses import dataclass, field
from enum import StrEnum

import polars as pl

# The column `rows` of a case that has one row.
ROWS = pl.concat_list("id").alias("rows")


class Section(StrEnum):
    KEYS = "Doubted keys"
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
