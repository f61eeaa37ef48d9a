"""Group variants of one question. Doubtful pairs both stay, and go to review."""

import polars as pl

from pipeline.annotation.pair_decisions import read_pair_decisions
from pipeline.annotation.store.fingerprints import fingerprint_pairs
from pipeline.duplicates import group_fuzzy, list_merges
from pipeline.duplicates.exclusion import drop_excluded_copies
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.result import Result


def dedup_fuzzy(items: pl.DataFrame, excluded: pl.DataFrame, project: Project) -> Result:
    """Merge the variants, and drop the copies of excluded questions. Rewordings are left to consolidate."""
    grouped, review = group_fuzzy(items, project.profile, read_pair_decisions(project), rewordings=False)
    wanted = drop_excluded_copies(grouped.drop("merge_rule"), review, excluded, project.profile)
    return Result(wanted.kept, wanted.verdicts, {**wanted.tables, "merges": list_merges(grouped)})


STAGE = Stage("fuzzy dedup", dedup_fuzzy, reads=fingerprint_pairs)
