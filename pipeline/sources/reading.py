"""Run adapters, whichever way they report, and give what each source held in one shape."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import polars as pl

from pipeline.project import Project
from pipeline.sources.registry import Opened
from pipeline.sources.rows import ROWS
from schemas.errors import UserError
from schemas.ledger import HELD, Reason
from schemas.tables import DOCUMENTS


@dataclass(frozen=True)
class Reading:
    rows: pl.DataFrame = field(default_factory=ROWS.to_frame)
    documents: pl.DataFrame = field(default_factory=DOCUMENTS.to_frame)
    warnings: tuple[str, ...] = ()
    # False when a fetch failed that another run may cure.
    final: bool = True


def read_sources(sources: Sequence[Opened], project: Project) -> list[Reading]:
    """In the order given. Tables come first, so that a missing file is not found after an hour's crawl."""
    tables = {opened.source.name: _read_table(opened, project) for opened in sources if opened.way == "read"}
    if paged := [opened for opened in sources if opened.source.name not in tables]:
        from pipeline.sources.crawler import crawl_sources  # Loads httpx.

        tables |= crawl_sources(paged, project)
    return [tables[opened.source.name] for opened in sources]


def _read_table(opened: Opened, project: Project) -> Reading:
    with naming_source(opened):
        return Reading(opened.adapter.read(opened.source, project).select(ROWS.names()))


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
    if opened.way == "find_documents":
        if reading.documents.height or not source.min_items:
            return
        fault = "has no PDF files"
    else:
        count = count_questions(reading.rows)
        if count >= source.min_items:
            return
        fault = f"gave {count:,} questions, under its min_items of {source.min_items:,}" if count else "is empty"
    causes = [*reading.rows["detail"].drop_nulls().head(1), *reading.warnings]
    cause = f" ({causes[0].rstrip('.')})" if causes else ""
    raise UserError(f'Source "{source.name}" {fault}{cause}; check the source and its settings in project.toml.')
