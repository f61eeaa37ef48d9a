"""A page of a source's PDF, and how it travels between stages."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import polars as pl

from pipeline.pages.layer import Layer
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
        "layer": pl.String,
        "read_as": pl.String,
        "reason": pl.String,
        "detail": pl.String,
    }
)


@dataclass(frozen=True, slots=True)
class Page:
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
    # As JSON, if questions can be read from it.
    layer: str | None = None
    # If a model is to read it: "sha256/page" of the page, among those with the same pixels, that is paid for.
    read_as: str | None = None
    # Why it goes no further.
    reason: str | None = None
    detail: str | None = None

    @property
    def key(self) -> str:
        return f"{self.sha256}/{self.page}"

    @property
    def location(self) -> str:
        return f"{self.document}, page {self.page}" if self.page else self.document

    def stop(self, reason: Reason, cause: str) -> "Page":
        return replace(self, reason=reason.value, detail=f"{self.location}: {cause}.", layer=None)


def tabulate_pages(pages: Iterable[Page]) -> pl.DataFrame:
    return pl.DataFrame([[getattr(page, name) for name in PAGES] for page in pages], PAGES, orient="row")


def list_pages(*tables: pl.DataFrame) -> list[Page]:
    return [Page(**row) for table in tables for row in table.iter_rows(named=True)]


def group_documents(pages: Iterable[Page]) -> Iterator[list[Page]]:
    """Each file's pages, in an order that no file's name or place can change."""
    ordered = sorted(pages, key=lambda page: (page.source, page.sha256, page.page, page.source_id))
    return (list(group) for _, group in groupby(ordered, key=lambda page: (page.source, page.sha256)))


def load_layers(pages: Iterable[Page]) -> dict[int, Layer]:
    return {page.page: Layer.load(json.loads(page.layer)) for page in pages if page.layer}


def judge_pages(pages: Iterable[Page], earlier: pl.DataFrame | None = None) -> Result:
    """The stopped pages get verdicts. They also go on as "skipped", since they bear on the pages around them."""
    table = tabulate_pages(pages)
    stopped = table.filter(pl.col("reason").is_not_null())
    return Result(
        table.filter(pl.col("reason").is_null()),
        make_verdicts(stopped, pl.col("reason"), pl.col("detail")),
        {"skipped": stopped if earlier is None else pl.concat([earlier, stopped])},
    )
