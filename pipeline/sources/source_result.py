"""What reading one source gave, and the checks on how much it gave."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import polars as pl

from pipeline.sources.registry import Opened
from pipeline.sources.rows import ROWS
from schemas.errors import UserError
from schemas.ledger import HELD, Reason
from schemas.source import Source
from schemas.tables import DOCUMENTS


@dataclass(frozen=True)
class SourceResult:
    """The rows, the PDFs and the warnings of one source."""

    rows: pl.DataFrame = field(default_factory=ROWS.to_frame)
    documents: pl.DataFrame = field(default_factory=DOCUMENTS.to_frame)
    warnings: tuple[str, ...] = ()
    # False when a fetch failed that another run may cure.
    final: bool = True
    # Whether a limit on pages left some unread.
    is_capped: bool = False
    # What layout and keys were found in each file.
    summary: tuple[str, ...] = ()


@contextmanager
def naming_source(opened: Opened) -> Iterator[None]:
    """Put the source's name before any UserError that is raised inside."""
    name = f'Source "{opened.source.name}"'
    try:
        yield
    except UserError as error:
        raise UserError(str(error) if str(error).startswith(name) else f"{name}: {error}") from None


def count_questions(rows: pl.DataFrame) -> int:
    """Questions that go on or are merely held. A page or file that could not be read is not one."""
    held = [r.value for r in Reason if r.outcome == HELD and r not in (Reason.FETCH_FAILED, Reason.UNREADABLE_FILE)]
    return int((rows["reason"].is_null() | rows["reason"].is_in(held)).sum())


def check_yield(opened: Opened, reading: SourceResult) -> None:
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
    """The message for a source that gave fewer questions than its `min_items`."""
    return _describe_fault(source, f"gave {count:,} questions, under its min_items of {source.min_items:,}", causes)


def _describe_fault(source: Source, fault: str, causes: Iterable[str]) -> str:
    return f'Source "{source.name}" {fault}{quote_cause(causes)}; check the source and its settings in project.toml.'


def quote_cause(causes: Iterable[str]) -> str:
    """The first of them, if there is any, as an aside in another sentence."""
    return next((f" ({cause.rstrip('.')})" for cause in causes), "")
