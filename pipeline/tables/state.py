"""Tables in state/ that let later builds respect what earlier ones did."""

from collections.abc import Collection

import polars as pl

from pipeline.project import Project
from pipeline.util.files import replacing, write_parquet
from schemas.errors import UserError


def read_state(project: Project, name: str, schema: pl.Schema, *, without: Collection[str] = ()) -> pl.DataFrame:
    """Read state/NAME.parquet, `without` some columns. A column that an earlier version did not write is null."""
    path = project.state / f"{name}.parquet"
    try:
        stored = [pl.scan_parquet(path, glob=False)] if path.exists() else []
        return pl.concat([schema.to_frame(eager=False), *stored], how="diagonal").drop(without).collect().rechunk()
    except pl.exceptions.PolarsError as error:
        raise UserError(f"{path} is damaged; restore it from a backup.") from error


def write_state(project: Project, name: str, table: pl.DataFrame) -> None:
    """Replace state/NAME.parquet in one step."""
    with replacing(project.state / f"{name}.parquet") as draft:
        write_parquet(table, draft)
