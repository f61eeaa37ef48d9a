"""Group copies that have the same stem and options. The oldest copy survives and names the item.

Age is the order in which copies first got this far, so a source added later never displaces an earlier copy,
wherever it stands in project.toml.
"""

import polars as pl

from pipeline.duplicates import group_exact
from pipeline.project import Project
from pipeline.result import Result
from pipeline.state import read_state, write_state

SEEN = pl.Schema({"id": pl.String, "age": pl.Int64})


def dedup_exact(items: pl.DataFrame, project: Project) -> Result:
    seen = read_state(project, "seen", SEEN)
    new = items.join(seen, on="id", how="anti", maintain_order="left")
    if new.height:
        seen = pl.concat([seen, new.select("id", age=pl.int_range(pl.len()) + seen.height)])
        write_state(project, "seen", seen)
    oldest_first = items.join(seen, on="id").sort("age").drop("age")
    return Result(group_exact(oldest_first, project.profile))
