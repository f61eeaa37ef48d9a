"""Work on large tables a part at a time, so that memory stays bounded."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import polars as pl

ROWS_IN_A_BATCH = 20_000


def tabulate_rows(
    rows: Iterable[Sequence[object]], layout: Mapping[str, pl.DataType | type[pl.DataType]]
) -> pl.DataFrame:
    """Make a table of the rows. Python's values take many times more memory, so only a batch of them is held."""
    rest, tables = iter(rows), []
    while batch := list(islice(rest, ROWS_IN_A_BATCH)):
        tables.append(pl.DataFrame(batch, layout, orient="row"))
    return pl.concat(tables, rechunk=True) if tables else pl.DataFrame(schema=layout)
