"""Run adapters, whichever way they report, and give what each source held in one shape."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import polars as pl

from pipeline.project import Project
from pipeline.sources.registry import Opened
from pipeline.sources.rows import ROWS, list_remarks
from schemas.errors import UserError
from schemas.ledger import HELD, Reason
from schemas.source import Source
from schemas.tables import DOCUMENTS


@dataclass(frozen=True)
class Reading:
    rows: pl.DataFrame = field(default_factory=ROWS.to_frame)
    documents: pl.DataFrame = field(default_factory=DOCUMENTS.to_frame)
    warnings: tuple[str, ...] = ()
    # False when a fetch failed that another run may cure.
    final: bool = True
    # Whether a limit on pages left some unread.
    is_capped: bool = False


def read_sources(sources: Sequence[Opened], project: Project, sample: int | None = None) -> list[Reading]:
    """In the order given. Tables come first, so that a missing file is not found after an hour's crawl.

    `sample` is how many pages of each site to read.
    """
    tables = {opened.source.name: _read_table(opened, project) for opened in sources if opened.way == "read"}
    if paged := [opened for opened in sources if opened.source.name not in tables]:
        from pipeline.sources.crawl_threads import crawl_sources  # Loads httpx.

        tables |= crawl_sources(paged, project, sample)
    return [tables[opened.source.name] for opened in sources]


def _read_table(opened: Opened, project: Project) -> Reading:
    with naming_source(opened):
        rows = opened.adapter.read(opened.source, project)
    return Reading(rows.select(ROWS.names()), warnings=list_remarks(rows))


@contextmanager
def naming_source(opened: Opened) -> Iterator[None]:
    name = f'Source "{opened.source.name}"'
    try:
        yield
    except UserError as error:
        raise UserError(str(error) if str(error).startswith(name) else f"{name}: {error}") from None


def count_questions(rows: pl.DataFrame) -> int:
    """Questions that go on or are merely held. A page or file that could not be read is not one."""
    held = [r.value for r in Reason if r.outcome == HELD and r not in (Reason.FETCH_FAILED, Reason.UNREADABLE_FILE)]
    return int((rows["reason"].is_null() | rows["reason"].is_in(held)).sum())


def check_yield(opened: Opened, reading: Reading) -> None:
    """Refuse a source that is empty or under its `min_items`. Extract counts the questions in PDFs."""
    source = opened.source
    causes = [*reading.rows["detail"].drop_nulls().head(1), *reading.warnings]
    if opened.way == "find_documents":
        if source.min_items and reading.documents.is_empty():
            raise UserError(_describe_fault(source, "has no PDF files", causes))
    elif (count := count_questions(reading.rows)) < source.min_items:
        raise UserError(
            describe_shortfall(source, count, causes) if count else _describe_fault(source, "is empty", causes)
        )


def describe_shortfall(source: Source, count: int, causes: Iterable[str]) -> str:
    return _describe_fault(source, f"gave {count:,} questions, under its min_items of {source.min_items:,}", causes)


def _describe_fault(source: Source, fault: str, causes: Iterable[str]) -> str:
    return f'Source "{source.name}" {fault}{quote_cause(causes)}; check the source and its settings in project.toml.'


def quote_cause(causes: Iterable[str]) -> str:
    """The first of them, if there is any, as an aside in another sentence."""
    return next((f" ({cause.rstrip('.')})" for cause in causes), "")
