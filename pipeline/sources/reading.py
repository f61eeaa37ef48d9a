"""Run adapters, whichever way they report, and give what each source held in one shape."""

from collections.abc import Sequence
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
    return [
        Reading(opened.adapter.read(opened.source, project).select(ROWS.names()))
        if hasattr(opened.adapter, "read")
        else Reading(documents=pl.DataFrame(list(opened.adapter.find_documents(opened.source, project)), DOCUMENTS))
        for opened in sources
    ]


def count_questions(rows: pl.DataFrame) -> int:
    """Questions that go on or are merely held. A page or file that could not be read is not one."""
    held = [r.value for r in Reason if r.outcome == HELD and r not in (Reason.FETCH_FAILED, Reason.UNREADABLE_FILE)]
    return int((rows["reason"].is_null() | rows["reason"].is_in(held)).sum())


def check_yield(opened: Opened, reading: Reading) -> None:
    """Refuse a source that is empty or under its `min_items`. Extract counts the questions in PDFs."""
    source = opened.source
    if hasattr(opened.adapter, "find_documents"):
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
