"""Run adapters, whichever way they report, and give what each source held in one shape."""

from collections.abc import Sequence

from pipeline.project import Project
from pipeline.sources.registry import Opened
from pipeline.sources.rows import ROWS, SUMMARY, list_remarks
from pipeline.sources.source_result import SourceResult, naming_source
from schemas.ledger import Reason


def read_sources(sources: Sequence[Opened], project: Project, sample: int | None = None) -> list[SourceResult]:
    """Read the sources, and return their results in the order given.

    Tables are read first, so that a missing file is reported before a long crawl and not after it.

    `sample` is how many pages of each site to read.
    """
    tables = {opened.source.name: _read_table(opened, project) for opened in sources if opened.way == "read"}
    if paged := [opened for opened in sources if opened.source.name not in tables]:
        from pipeline.sources.crawl_threads import crawl_sources  # Loads httpx.

        tables |= crawl_sources(paged, project, sample)
    return [tables[opened.source.name] for opened in sources]


def _read_table(opened: Opened, project: Project) -> SourceResult:
    with naming_source(opened):
        rows = opened.adapter.read(opened.source, project)
    waits = rows["reason"].is_in([Reason.PAGE_CAP.value, Reason.BATCH_PENDING.value]).any()
    remarks, summary = list_remarks(rows), list_remarks(rows, SUMMARY)
    return SourceResult(rows.select(ROWS.names()), warnings=remarks, final=not waits, summary=summary)
