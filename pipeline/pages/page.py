"""A page of a source's PDF, and how it travels between stages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import polars as pl

from pipeline.tables.result import Result, make_verdicts
from schemas.ledger import Reason
from schemas.tables import DOCUMENTS, lay_out

# How much of a file's SHA-256 goes into ids.
ID_CHARS = 12

PAGES = lay_out(
    {
        **DOCUMENTS,
        "source_id": pl.String,
        "page": pl.Int32,
        "length": pl.Int32,
        "parsed": pl.String,
        "image": pl.String,
        "read_as": pl.String,
        "reason": pl.String,
        "detail": pl.String,
    }
)


@dataclass(frozen=True, slots=True)
class Page:
    """One page, with its file's row of DOCUMENTS."""

    source: str
    sha256: str
    path: str
    document: str
    url: str | None
    subject: str | None
    level: str | None
    source_id: str
    # From 1. A file that is refused whole has a single row, with page 0.
    page: int = 0
    # How many pages the file has.
    length: int = 0
    # If it has a sound text layer: its `ParsedPage`, as JSON.
    parsed: str | None = None
    # If it has been drawn: the digest of its image.
    image: str | None = None
    # If a model is to read it: "sha256/page" of the page, among those with the same image, that is paid for.
    read_as: str | None = None
    # Why it goes no further.
    reason: str | None = None
    detail: str | None = None

    @property
    def key(self) -> str:
        """Names the page by its file's bytes and its number."""
        return f"{self.sha256}/{self.page}"

    @property
    def location(self) -> str:
        """For people, such as "paper.pdf, page 3"."""
        return f"{self.document}, page {self.page}" if self.page else self.document

    def stop(self, reason: Reason, cause: str) -> "Page":
        """The same page, with the reason why it goes no further."""
        return replace(self, reason=reason.value, detail=f"{self.location}: {cause}.", parsed=None)


def tabulate_pages(pages: Iterable[Page]) -> pl.DataFrame:
    """The pages as a table of PAGES."""
    return pl.DataFrame([[getattr(page, name) for name in PAGES] for page in pages], PAGES, orient="row")


def list_pages(*tables: pl.DataFrame) -> list[Page]:
    """The pages in tables of PAGES."""
    return [Page(**row) for table in tables for row in table.iter_rows(named=True)]


def group_documents(pages: Iterable[Page]) -> Iterator[list[Page]]:
    """Each file's pages, in an order that no file's name or place can change."""
    ordered = sorted(pages, key=lambda page: (page.source, page.sha256, page.page, page.source_id))
    return (list(group) for _, group in groupby(ordered, key=lambda page: (page.source, page.sha256)))


def judge_pages(pages: Iterable[Page], earlier: pl.DataFrame | None = None) -> Result:
    """Keep the pages that have no `reason`, and give the others verdicts.

    Those also go into the table "skipped", because later stages need them to read the pages around them.
    """
    table = tabulate_pages(pages)
    stopped = table.filter(pl.col("reason").is_not_null())
    return Result(
        table.filter(pl.col("reason").is_null()),
        make_verdicts(stopped, pl.col("reason"), pl.col("detail")),
        {"skipped": stopped if earlier is None else pl.concat([earlier, stopped])},
    )
