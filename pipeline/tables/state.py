"""Tables in state/ that let later builds respect what earlier ones did."""

from collections.abc import Callable

import polars as pl

from pipeline.project import Project
from pipeline.util.files import replacing, write_parquet
from schemas.errors import UserError

Narrowing = Callable[[pl.LazyFrame], pl.LazyFrame]


def read_state(project: Project, name: str, schema: pl.Schema, narrow: Narrowing = lambda table: table) -> pl.DataFrame:
    """Read state/NAME.parquet. A column that an earlier version did not write is null.

    `narrow` can leave out rows or columns, which then take no memory.
    """
    path = project.state / f"{name}.parquet"
    try:
        stored = [pl.scan_parquet(path, glob=False)] if path.exists() else []
        return narrow(pl.concat([schema.to_frame(eager=False), *stored], how="diagonal")).collect().rechunk()
    except pl.exceptions.PolarsError as error:
        raise UserError(f"{path} is damaged; restore it from a backup.") from error


def choose_texts(wanted: bool) -> Narrowing:
    """Keep or leave out `question` and `options`, which are most of a table's size."""
    return lambda table: table if wanted else table.drop("question", "options")


def write_state(project: Project, name: str, table: pl.DataFrame) -> None:
    """Replace state/NAME.parquet in one step."""
    with replacing(project.state / f"{name}.parquet") as draft:
        write_parquet(table, draft)
