"""Read the questions on each page, from its text layer or with a model, and add them to the collected ones.

Every file and every page ends as questions or as a ledger row; this stage checks that for all three page stages.
"""

import polars as pl

from pipeline.duplicates.exclusion import admit_excluded_rows
from pipeline.pages.fingerprint import can_read_more, fingerprint_extraction, fingerprint_replies
from pipeline.pages.page import list_pages
from pipeline.project import Project
from pipeline.sources.rows import judge_rows
from pipeline.sources.source_result import describe_shortfall
from pipeline.stages.stage import Stage
from pipeline.tables.accounting import LostRowsError
from pipeline.tables.result import OUTCOMES, Result
from schemas.errors import UserError
from schemas.ledger import HELD

FILE = ("source", "path")


def extract(
    items: pl.DataFrame, pages: pl.DataFrame, skipped: pl.DataFrame, documents: pl.DataFrame, project: Project
) -> Result:
    """Add the questions of `pages` to `items`."""
    if documents.is_empty():
        return Result(items)
    from pipeline.pages.read_pages import extract_pages

    rows, asked = extract_pages(list_pages(pages, skipped), project, pay=True)
    _check_pages(documents, pages, skipped, rows)
    _check_yield(rows, skipped, project)
    read = judge_rows(admit_excluded_rows(rows, project))
    return Result(pl.concat([items, read.kept]), read.verdicts, read.tables, tuple(asked.notes), asked.final)


def _check_pages(documents: pl.DataFrame, pages: pl.DataFrame, skipped: pl.DataFrame, rows: pl.DataFrame) -> None:
    page_ids = rows.select("source", pl.col("source_id").str.extract(r"^(\w+-p\d+)"))
    ended = pl.concat([pages.join(page_ids, on=["source", "source_id"], how="semi"), skipped])
    counted = ended.group_by(FILE).agg(whole=(pl.col("page") > 0).sum() == pl.col("length").max())
    lost = documents.join(counted.filter("whole"), on=FILE, how="anti")
    if lost.height:
        raise LostRowsError(f"The page stages lost pages of {lost.height:,} files, such as {lost['document'][0]}.")


def _check_yield(rows: pl.DataFrame, skipped: pl.DataFrame, project: Project) -> None:
    """Refuse a source that gave fewer questions than its `min_items`, unless some of its pages are still held."""
    columns = ("source", "reason", "detail")
    whole_pages = rows.filter(pl.col("page").is_null())
    without = pl.concat([skipped.select(columns), whole_pages.select(columns)])
    questions = rows.filter(pl.col("options").list.len() > 0)
    for source in project.settings.sources:
        causes, count = without.filter(source=source.name), questions.filter(source=source.name).height
        waits = any(OUTCOMES[reason] == HELD for reason in causes["reason"].unique())
        if (count or causes.height) and count < source.min_items and not waits:
            raise UserError(describe_shortfall(source, count, causes["detail"]))


STAGE = Stage("extract", extract, reads=fingerprint_extraction, writes=fingerprint_replies, reruns=can_read_more)
