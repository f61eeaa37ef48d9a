"""What the coordinator needs from the last build, held in memory, since the next build may replace it at any time."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict, cast

import polars as pl

from pipeline.annotation.case_copies import add_gone_copies, use_lasting_ids
from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import locate_table, read_receipt, scan_table
from pipeline.tables.result import ROW_ID
from schemas.errors import UserError
from schemas.ledger import DISPUTES, Reason

TEXT = ("digest", "question", "options", "answer", "verify", "subdomain", "language", "url", "document", "page")
NO_BUILD = "This needs a finished build: run `imtihan build` on the project, then reload."


class BuiltCopy(TypedDict):
    """A row of `LastBuild.copies`."""

    # The name of the copy in the store, and the id that people see.
    id: str
    row_id: str
    source: str
    # The item as votes are counted. `case` is wider where items were found to be one once they had keys.
    item_id: str
    case: str
    digest: str
    question: str
    options: list[str]
    answer: int | None
    verify: bool
    subdomain: str
    language: str | None
    url: str | None
    document: str | None
    page: int | None
    # The ledger's reason and detail. `held` is the reason if an adjudicator can settle it.
    fate: str | None
    held: str | None
    detail: str | None
    # No source has this row any more, but the work on it still affects its case. If it has `lapsed`, no other row has
    # its text either, so it cannot give a key.
    gone: bool
    lapsed: bool


@dataclass(frozen=True, eq=False)
class LastBuild:
    """The copies and possible duplicates of one build."""

    # A `BuiltCopy` for every copy.
    copies: pl.DataFrame
    # Possible duplicates, the most urgent first.
    review: pl.DataFrame
    # The `id`, `reason` and `score` of released copies whose key the models doubt, the most doubtful first.
    doubts: pl.DataFrame
    # When it began to read the rulings, and the decisions on pairs, in Unix time.
    read_rulings_at: float
    read_pairs_at: float

    @cached_property
    def held_cases(self) -> pl.Series:
        """The cases that the build held for an adjudicator."""
        return self.copies["case"].filter(self.copies["held"].is_not_null())

    def find_cases(self, ids: pl.Series) -> pl.Series:
        """The case of each of these copies, or null if the build lacks it."""
        named = self.copies.select("id", "case").filter(is_among("id", ids))
        return ids.replace_strict(named["id"], named["case"], default=None, return_dtype=pl.String)

    def find(self, copy: str) -> BuiltCopy:
        """The copy with this id."""
        position = self.copies["id"].index_of(copy)
        if position is None:
            raise UserError(f"The last build has no item {copy}.")
        return cast(BuiltCopy, self.copies.row(position, named=True))

    def show_id(self, copy: str) -> str:
        """The id by which people know a copy today."""
        position = self.copies["id"].index_of(copy)
        return copy if position is None else str(self.copies["row_id"][position])

    def list_copies(self, test: pl.Expr) -> list[BuiltCopy]:
        """The copies that pass a test."""
        return cast(list[BuiltCopy], self.copies.filter(test).to_dicts())

    def keep_current(self, rulings: pl.DataFrame) -> pl.DataFrame:
        """The rulings, by `id`, that are about a text that a source still has. Each gets its `case`."""
        copies = self.copies.select("id", "case", "lapsed").filter(is_among("id", rulings["id"]), ~pl.col("lapsed"))
        return rulings.join(copies.select("id", "case"), on="id")


def stamp_build(project: Project) -> object:
    """A value that differs from one build to the next. None while there is no whole build to read."""
    try:
        # The last stage writes the ledger first, and its own tables after it.
        return [file.stat().st_mtime_ns for file in (project.ledger, locate_table(project, "release", "verdicts"))]
    except FileNotFoundError:
        return None


def require_build(project: Project) -> LastBuild:
    """The last build, or an error that says to build."""
    if build := load_build(project):
        return build
    raise UserError(NO_BUILD)


def load_build(project: Project) -> LastBuild | None:
    """None if there is no build, or if a running one took a file away just now."""
    try:
        # Unlike later tables, this one has the copies that are over the cap, which may be offered for review.
        copies = (
            scan_table(project, "fuzzy dedup")
            .select("id", "lasting_id", "source", "item_id", *TEXT, row_id="id")
            .collect()
        )
        review = scan_table(project, "consolidate", "review").collect()
        joined = scan_table(project, "consolidate").select("id", joined="item_id").collect()
        doubts = scan_table(project, "release", "doubts").select("reason", "score", id="lasting_id").collect()
        ledger = pl.read_parquet(project.ledger.read_bytes()).with_columns(ROW_ID)
    except (UserError, OSError, pl.exceptions.PolarsError):
        return None
    consensus, matching = read_receipt(project, "consensus"), read_receipt(project, "fuzzy dedup")
    if not consensus or not matching:
        return None

    disputed = ledger.filter(pl.col("reason").is_in(list(map(str, DISPUTES)))).select(
        "id", "detail", held="reason", case=pl.col("id").first().over("item_id"), stage="stage"
    )
    copies = copies.join(disputed, on="id", how="left", maintain_order="left")
    copies = copies.join(ledger.select("id", fate="reason"), on="id", how="left", maintain_order="left")
    copies = copies.join(joined, on="id", how="left", maintain_order="left")
    conflict = pl.when(pl.col("stage") == "consolidate").then("case").first(ignore_nulls=True).over("item_id")
    copies = copies.with_columns(case=pl.coalesce(conflict, "joined", "item_id")).drop("stage", "joined")

    waiting = ledger.filter(pl.col("reason") == Reason.DEV_TWIN.value)["id"].implode()
    review = review.filter(is_among("a", copies["id"]), is_among("b", copies["id"]))
    review = review.sort(~pl.any_horizontal(pl.col("a", "b").is_in(waiting)), maintain_order=True)
    review = use_lasting_ids(review, ("a", "b"), copies)
    copies = add_gone_copies(use_lasting_ids(copies, ("id", "item_id", "case"), copies).drop("lasting_id"), project)
    return LastBuild(copies, review, doubts, consensus.started_at, matching.started_at)
