"""Give the items their lasting ids, corrections and splits, then write the release, the ledger and the report."""

import polars as pl

from pipeline.project import Project
from pipeline.release.corrections import apply_corrections, read_corrections
from pipeline.release.files import write_release
from pipeline.release.fingerprint import REPORT, REVIEW_PAIRS, fingerprint_inputs, fingerprint_outputs
from pipeline.release.identity import record_release, settle_ids
from pipeline.release.privacy import mask_ids
from pipeline.release.review_pairs import name_review_pairs
from pipeline.release.splits import draw_splits
from pipeline.release.statistics import measure_release
from pipeline.release.table import tabulate_release
from pipeline.report.page import make_report
from pipeline.stages.stage import Stage
from pipeline.tables.accounting import count_rows
from pipeline.tables.groups import first_copy, merge_copies
from pipeline.tables.ledger import make_ledger
from pipeline.tables.receipts import Count
from pipeline.tables.result import Result
from pipeline.util.files import replacing, replacing_folder, write_parquet


def release(
    items: pl.DataFrame, review: pl.DataFrame, verdicts: pl.DataFrame, funnel: list[Count], project: Project
) -> Result:
    corrections = read_corrections(project)
    # A level can be part of a config, so it is settled before each config's dev items are drawn.
    levelled = items.with_columns(pl.coalesce("level", first_copy(pl.col("level"))))
    named = settle_ids(mask_ids(levelled), project, [correction.id for correction in corrections])
    corrected = apply_corrections(named, corrections, verdicts, project)
    split = draw_splits(corrected.kept, review, project)
    copies, released = split.kept, split.kept.filter("chosen")
    own = pl.concat([corrected.verdicts, split.verdicts, merge_copies(copies, pl.col("chosen"))])
    table = tabulate_release(copies, project)
    result = Result(released, own, tables={"released": table}, notes=corrected.notes)
    statistics = measure_release(table, [*funnel, count_rows("release", "items", items, result)], project)
    ledger = make_ledger(verdicts, own, released)
    report = make_report(table, statistics, ledger, review, corrections, project)

    with (
        replacing(project.ledger) as ledger_draft,
        replacing(project.build / REPORT, durable=False) as report_draft,
        replacing(project.build / REVIEW_PAIRS, durable=False) as review_draft,
        replacing_folder(project.release) as folder,
    ):
        write_parquet(ledger, ledger_draft)
        write_parquet(name_review_pairs(review, ledger), review_draft)
        report_draft.write_bytes(report.encode())
        write_release(table, statistics, project, folder)
        # Before the folders change places, so that no release ever holds an id that state/ does not know.
        record_release(copies, project)
    return result


STAGE = Stage("release", release, reads=fingerprint_inputs, writes=fingerprint_outputs)
