"""What an audit found. Every finding names its rows."""

from dataclasses import dataclass, field
from enum import StrEnum

import polars as pl

# The column `rows` of a case that has one row.
ROWS = pl.concat_list("id").alias("rows")


class Section(StrEnum):
    """The headings under which findings are listed, in their order."""

    KEYS = "Doubted keys"
    COPIES = "Copies"
    STRUCTURE = "Structure"
    LETTERS = "Look-alike letters"
    DAMAGE = "Damaged text"
    TIDINESS = "Untidy text"


@dataclass(frozen=True)
class Finding:
    """One kind of fault, and all of its cases."""

    section: Section
    name: str
    meaning: str
    # One for each group, pair, row or field: `rows`, a list of ids, and columns that show what was seen.
    cases: pl.DataFrame
    # Further counts, by what they count.
    counts: dict[str, int] = field(default_factory=dict)

    @property
    def unit(self) -> str:
        """What one case is: a group, a pair, a field (a stem or an option) or a row."""
        return next((unit for unit in ("group", "pair", "field") if f"{unit}s" in self.counts), "row")

    @property
    def rows(self) -> pl.Series:
        """The id of each row that is in a case."""
        return self.cases["rows"].explode(empty_as_null=False).unique(maintain_order=True)
