"""Give each copy its lasting id, and group the copies that have the same stem and options.

The oldest copy names the item. Age is the order in which copies first got this far, so a source that is added later
never displaces an earlier copy, wherever it stands in project.toml.
"""

import polars as pl

from pipeline.duplicates import group_exact
from pipeline.identity.following import give_lasting_ids
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.result import Result
from pipeline.util.files import digest_path


def dedup_exact(items: pl.DataFrame, project: Project) -> Result:
    """Add `lasting_id`, `item_id` and `merged_by`, and put the oldest copies first."""
    return Result(group_exact(give_lasting_ids(items, project), project.profile))


STAGE = Stage("exact dedup", dedup_exact, writes=lambda project: digest_path(project.state / "copies.parquet"))
