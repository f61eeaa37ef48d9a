"""A table of the paper, before it is written as LaTeX or as CSV."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.util.spreadsheets import format_csv

# A whole number is a count, and a float is shown with the table's `decimals`. None is an empty cell.
Cell = str | int | float | None
UNSTATED = "not stated"


@dataclass(frozen=True)
class Table:
    """`name` is that of its files, and of its LaTeX label after "tab:"."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    # Rows under a rule at the end, such as a total or a baseline.
    footer: Sequence[Sequence[Cell]] = ()
    decimals: int = 1

    def is_text(self, column: int) -> bool:
        """Whether the column holds words, and not numbers."""
        return any(isinstance(row[column], str) for row in (*self.rows, *self.footer))

    def format_csv(self) -> str:
        """The table with its numbers as numbers, to four decimals."""
        columns: dict[str, list[Cell]] = {}
        for name, *cells in zip(self.header, *self.rows, *self.footer, strict=True):
            # A user may name a subject "Model" or "All".
            unique = name if name not in columns else f"{name} ({len(columns) + 1})"
            columns[str(unique)] = [round(cell, 4) if isinstance(cell, float) else cell for cell in cells]
        return format_csv(pl.DataFrame(columns, strict=False))
