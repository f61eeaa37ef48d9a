"""Give the items their released ids, corrections and splits, then write the release, the ledger and the report."""

from collections.abc import Mapping

import polars as pl

from pipeline.opinions.evaluation_runs import fingerprint_runs
from pipeline.project import Project
from pipeline.release.checking import check_release, describe_doubts
from pipeline.release.corrections import apply_corrections, read_corrections
from pipeline.release.fingerprint import DOUBTS_FILE, REPORT, REVIEW_PAIRS, fingerprint_inputs, fingerprint_outputs
from pipeline.release.identity import record_release, settle_ids
from pipeline.release.privacy import mask_ids
from pipeline.release.review_pairs import name_review_pairs
from pipeline.release.splits import draw_splits
from pipeline.release.statistics import count_outcomes, measure_release
from pipeline.release.table import tabulate_release
from pipeline.stages.stage import Stage
from pipeline.tables.accounting import count_rows
from pipeline.tables.groups import NAMES, first_copy, merge_copies
from pipeline.tables.ledger import make_ledger
from pipeline.tables.receipts import Count, locate_table
from pipeline.tables.result import Result
from pipeline.util.files import digest_value, replacing, replacing_folder, write_parquet
from schemas.tables import DOUBTS


def release(
    items: pl.DataFrame, review: pl.DataFrame, verdicts: pl.DataFrame, funnel: list[Count], project: Project
) -> Result:
    """Turn the items into a release. The ledger, the doubts and the pages in build/ describe the same release."""
    # These load PyArrow and Jinja, which `status` and a build with nothing to do should not wait for.
    from pipeline.evaluation.leaderboard import write_leaderboard
    from pipeline.evaluation.rankings import rank_runs
    from pipeline.release.files import write_release
    from pipeline.report.page import write_report

    corrections, runs = read_corrections(project), _describe_runs(project)
    # A level can be part of a config, so it is settled before each config's dev items are drawn.
    levelled = items.with_columns(pl.coalesce("level", first_copy(pl.col("level"))))
    named = settle_ids(mask_ids(levelled), project, [correction.id for correction in corrections])
    corrected = apply_corrections(named, corrections, verdicts, project)
    split = draw_splits(corrected.kept, review, project)
    copies, released = split.kept, split.kept.select(NAMES).filter(split.kept["chosen"])
    own = pl.concat([corrected.verdicts, split.verdicts, merge_copies(copies, pl.col("chosen"))])
    table = tabulate_release(copies, project)
    doubts, checking = check_release(copies, table, project)
    count = count_rows("release", "items", items, Result(released, own))
    statistics = measure_release(table, [*funnel, count], project)
    statistics["checking"] = checking
    ledger = make_ledger(verdicts, own, released)
    statistics["ledger_rows"] = count_outcomes(ledger)
    pairs = name_review_pairs(review, ledger)

    with (
        replacing(project.ledger) as ledger_draft,
        replacing(project.build / DOUBTS_FILE, durable=False) as doubts_draft,
        replacing(project.build / REPORT, durable=False) as report_draft,
        replacing(project.build / REVIEW_PAIRS, durable=False) as review_draft,
        replacing_folder(project.release) as folder,
    ):
        write_parquet(ledger, ledger_draft)
        write_parquet(pairs, review_draft)
        write_parquet(doubts.select(DOUBTS.names()), doubts_draft)
        write_report(report_draft, table, statistics, ledger, pairs, doubts, corrections, project)
        # What follows needs the most memory of the whole build.
        del ledger, released
        write_release(table, statistics, project, folder)
        # Before the folders change places, so that no release ever holds an id that state/ does not know.
        record_release(copies, project)
    write_leaderboard(project, rank_runs(project))
    tables = {"released": table, "doubts": doubts, "runs": runs}
    return Result(copies.filter("chosen"), own, tables, (*corrected.notes, *describe_doubts(checking, project)))


def _describe_runs(project: Project) -> pl.DataFrame:
    return pl.DataFrame({"digest": [digest_value(fingerprint_runs(project))]})


def _have_runs_changed(project: Project, held: Mapping[str, int]) -> bool:
    """Whether the evaluation runs have changed since this stage ran.

    New runs bring new opinions, so the stage runs again. The release is not out of date, and can still be published.
    """
    stored = locate_table(project, "release", "runs")
    return not pl.read_parquet(stored, glob=False).equals(_describe_runs(project))


STAGE = Stage("release", release, reads=fingerprint_inputs, writes=fingerprint_outputs, reruns=_have_runs_changed)
