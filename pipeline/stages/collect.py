"""Read every source. Questions go on as the source has them, PDFs go to the page stages, the rest to the ledger.

All settings are checked before anything is read. A source that gives too little stops the build, because a
benchmark that quietly lacks a source looks just like a whole one.
"""

from dataclasses import replace

import polars as pl

from pipeline.duplicates.exclusion import admit_excluded_rows
from pipeline.project import Project
from pipeline.sources.fingerprint import fingerprint_fetched, fingerprint_reading_model, fingerprint_sources
from pipeline.sources.registry import open_source
from pipeline.sources.rows import judge_rows
from pipeline.sources.run_adapters import read_sources
from pipeline.sources.source_result import SourceResult, check_yield
from pipeline.sources.unread_files import describe_unread_files
from pipeline.stages.stage import Stage
from pipeline.tables.result import Result, make_verdicts
from schemas.ledger import Reason
from schemas.source import Source


def collect(project: Project) -> Result:
    """Return the questions of all sources, and their PDFs as the table `documents`."""
    if fingerprint_reading_model(project):
        project = replace(project, request=replace(project.request, may_pay=True))
    sources = [open_source(entry, project) for entry in project.settings.sources]
    results = []
    for opened, reading in zip(sources, read_sources(sources, project), strict=True):
        check_yield(opened, reading)
        results.append(_judge(opened.source, reading, project))
    return Result(
        pl.concat(result.kept for result in results),
        pl.concat(result.verdicts for result in results),
        tables={name: pl.concat(result.tables[name] for result in results) for name in ("documents", "refused")},
        notes=(*(note for result in results for note in result.notes), *describe_unread_files(project)),
        final=all(result.final for result in results),
    )


def _judge(source: Source, reading: SourceResult, project: Project) -> Result:
    read = judge_rows(admit_excluded_rows(reading.rows, project))
    items, documents, verdicts = read.kept, reading.documents, [read.verdicts]
    # The rows of an excluded source are never released, but they are needed for matching.
    if not (source.redistributable or source.exclude):
        files = documents.with_columns(source_id=pl.coalesce("url", "path"))
        verdicts.append(make_verdicts(items, Reason.NOT_REDISTRIBUTABLE, pl.col("location")))
        verdicts.append(make_verdicts(files, Reason.NOT_REDISTRIBUTABLE, pl.col("document")))
        items, documents = items.clear(), documents.clear()
    notes = tuple(f'Source "{source.name}": {warning}' for warning in reading.warnings)
    refused = read.tables["refused"] if source.redistributable else read.tables["refused"].clear()
    return Result(items, pl.concat(verdicts), {"documents": documents, "refused": refused}, notes, reading.final)


STAGE = Stage(
    "collect",
    collect,
    reads=lambda project: (fingerprint_sources(project), fingerprint_reading_model(project)),
    writes=fingerprint_fetched,
    reruns=lambda project, held: project.request.refresh,
)
