"""The report's searchable list: every row of the ledger, with its text and what became of it. search.js reads it."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from normalization.matching.scripts import WORD_MARKS
from pipeline.project import Project
from pipeline.release.table import KEY_POSITION, OPTION_LIST
from pipeline.report.examples import IS_MERGED, TEXT, read_source_text
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import scan_table
from schemas.ledger import Outcome, Reason

# What the list may hold, so that the report's cost stops growing. This is about 400,000 rows of usual length.
MOST_BYTES = 120_000_000
# What a row takes beside its stem and options.
ROW_BYTES = 100
OUTCOME = pl.col("outcome")
IS_RELEASED = OUTCOME.eq(Outcome.RELEASED.value)


@dataclass(frozen=True)
class SearchList:
    """The tables of the list, and what its script must know."""

    tables: list[pl.DataFrame]
    # Outcome -> how many of its rows are listed.
    counts: dict[str, int]
    subdomains: list[str]
    settings: dict[str, Any]


def make_search_list(items: pl.DataFrame, ledger: pl.DataFrame, project: Project) -> SearchList:
    """`ledger` needs each row's `id`. If not all rows fit, those that no other file shows with their text go first."""
    left_out, room = _take_what_fits(_list_left_out(ledger, project), MOST_BYTES)
    released, _ = _take_what_fits(_list_released(items.head(room // ROW_BYTES), ledger), room)
    listed = dict(pl.concat([released["outcome"], left_out["outcome"]]).value_counts().rows())
    counts = {outcome.value: listed.get(outcome, 0) for outcome in Outcome}
    settings = {
        "sameLetters": {letter: group[0] for group in project.profile.matching.same_letters for letter in group},
        "wordMarks": WORD_MARKS,
        "meanings": {reason.value: reason.meaning for reason in Reason},
        # A list, because the template's JSON would sort the names.
        "outcomes": list(counts.items()),
    }
    subdomains = pl.concat([released["subdomain"], left_out["subdomain"]]).drop_nulls().unique()
    return SearchList([released, left_out], counts, sorted(subdomains), settings)


def _take_what_fits(rows: pl.DataFrame, room: int) -> tuple[pl.DataFrame, int]:
    """The first rows that fit in `room` bytes, and the room that is left."""
    options = pl.col("options").list.eval(pl.element().str.len_bytes()).list.sum()
    size = pl.sum_horizontal(pl.col("question").str.len_bytes(), options).cast(pl.Int64) + ROW_BYTES
    ends = rows.select(size.cum_sum()).to_series()
    count = int((ends <= room).sum())
    return rows.head(count), room - (ends[count - 1] if count else 0)


def _list_released(items: pl.DataFrame, ledger: pl.DataFrame) -> pl.DataFrame:
    """The items as released. `other_id` is the row whose wording an item has, if that has another id."""
    renamed = ledger.select("id", "item_id", "outcome").filter(IS_RELEASED, pl.col("id") != pl.col("item_id"))
    sources = pl.col("source").list.eval(pl.element().struct.field("name")).list.unique(maintain_order=True)
    return items.select(
        *("id", "subdomain", "level", "split", "question"),
        pl.col("provenance").struct.field("key_basis"),
        other_id=pl.col("id").replace_strict(renamed["item_id"], renamed["id"], default=None, return_dtype=pl.String),
        outcome=pl.lit(Outcome.RELEASED.value),
        sources=sources.list.join(", "),
        options=OPTION_LIST,
        marked=pl.concat_list(KEY_POSITION),
    )


def _list_left_out(ledger: pl.DataFrame, project: Project) -> pl.DataFrame:
    """The held and dropped rows, then the merged ones. `other_id` is a row's item, if that has another id."""
    rows = ledger.filter(~IS_RELEASED).sort(IS_MERGED, maintain_order=True).head(MOST_BYTES // ROW_BYTES)
    fate = pl.coalesce(pl.format("{} ({})", OUTCOME, "reason"), OUTCOME)
    fates = ledger.filter(~IS_MERGED, is_among("item_id", rows.filter(IS_MERGED)["item_id"]))
    fates = fates.unique("item_id", keep="first").select("item_id", item_fate=fate)
    return (
        rows.join(fates, on="item_id", how="left", maintain_order="left")
        .join(_read_texts(rows["id"], project), on="id", how="left", maintain_order="left")
        .select(
            *("id", "outcome", "reason", "item_fate", "subdomain", "question", "options", "marked"),
            other_id=pl.when(pl.col("id") != pl.col("item_id")).then("item_id"),
            detail=pl.when(~IS_MERGED).then("detail"),
        )
    )


def _read_texts(ids: pl.Series, project: Project) -> pl.DataFrame:
    """The cleaned text, which is what people type. A row that left before cleaning has its source's text."""
    cleaned = scan_table(project, "punctuation").select(*TEXT, "subdomain").filter(is_among("id", ids)).collect()
    raw = read_source_text(ids.filter(~ids.is_in(cleaned["id"].implode())), project)
    return pl.concat([cleaned, raw], how="diagonal")
