"""Group variants of one question. Doubtful pairs both stay, and go to review."""

import polars as pl

from pipeline.annotation.store.fingerprints import fingerprint_pairs, read_pair_decisions
from pipeline.duplicates import group_fuzzy
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.result import Result


def dedup_fuzzy(items: pl.DataFrame, project: Project) -> Result:
    grouped, review = group_fuzzy(items, project.profile, read_pair_decisions(project))
    return Result(grouped, tables={"review": review})


STAGE = Stage("fuzzy dedup", dedup_fuzzy, reads=fingerprint_pairs)
