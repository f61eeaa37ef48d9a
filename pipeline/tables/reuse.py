"""Let a stage reuse parts of its last result, so that a few new votes do not make it work through every item again.

The stage keeps those parts in a table of its own, marked with an edition. That is a digest of everything that the parts
depend on and that the stage does not compare itself, such as the code and the profile.
"""

import polars as pl

from pipeline.project import Project
from pipeline.tables.receipts import locate_table, read_receipt
from pipeline.util.files import digest_path


def mark_edition(table: pl.DataFrame, edition: str | None) -> pl.DataFrame:
    """The table as a stage should store it. With no edition, it is never reused."""
    return table.with_columns(edition=pl.lit(edition, pl.String))


def recall_table(project: Project, stage: str, name: str, layout: pl.Schema, edition: str | None) -> pl.DataFrame:
    """The table that the stage stored last time. It is empty unless its file is whole and has this edition."""
    receipt, path = read_receipt(project, stage), locate_table(project, stage, name)
    if not (edition and receipt and receipt.tables.get(name, "") == digest_path(path)):
        return layout.to_frame()
    stored = pl.read_parquet(path, glob=False).filter(edition=edition)
    return stored.select(layout.names()) if stored.height else layout.to_frame()
