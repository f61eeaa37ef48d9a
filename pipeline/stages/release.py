"""Give the items their lasting ids and splits, then write the release and the ledger."""

import polars as pl

from pipeline.files import replacing, replacing_folder
from pipeline.groups import merge_copies
from pipeline.ledger import make_ledger
from pipeline.project import Project
from pipeline.receipts import Count
from pipeline.release.files import write_release
from pipeline.release.identity import record_release, settle_ids
from pipeline.release.splits import draw_splits
from pipeline.release.table import tabulate_release
from pipeline.result import Result


def release(
    items: pl.DataFrame, review: pl.DataFrame, verdicts: pl.DataFrame, funnel: list[Count], project: Project
) -> Result:
    split = draw_splits(settle_ids(items, project), review, project)
    copies, released = split.kept, split.kept.filter("chosen")
    own = pl.concat([split.verdicts, merge_copies(copies, pl.col("chosen"))])
    table = tabulate_release(copies, project)

    with replacing(project.ledger) as ledger, replacing_folder(project.release) as folder:
        make_ledger(verdicts, own, released).write_parquet(ledger)
        write_release(table, project, folder)
        # Before the folders change places, so that no release ever holds an id that state/ does not know.
        record_release(copies, project)
    return Result(released, own, tables={"released": table})
