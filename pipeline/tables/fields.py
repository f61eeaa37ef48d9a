"""Treat every question and option of a table as one column of text, and say which rule changed which field."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

import polars as pl

from normalization.columns import apply_to_column
from normalization.rules import Rule
from pipeline.tables.result import Result
from schemas.tables import CHANGES


def list_options(items: pl.DataFrame) -> pl.Series:
    """The options of all items as one column."""
    return items["options"].explode(empty_as_null=False, keep_nulls=False)


def find_options(items: pl.DataFrame, pattern: str) -> pl.DataFrame:
    """Each option that has the pattern: its `row`, and its text as `options`."""
    texts = list_options(items)
    found = texts.str.contains(pattern).arg_true()
    ends = items["options"].list.len().fill_null(0).cum_sum()
    return pl.DataFrame({"row": ends.search_sorted(found, side="right"), "options": texts.gather(found)})


def list_fields(items: pl.DataFrame) -> pl.Series:
    """All questions, then all options."""
    return pl.concat([items["question"], list_options(items)], rechunk=True)


def locate_fields(items: pl.DataFrame) -> pl.DataFrame:
    """For each entry of `list_fields`, its `row` and its option's `place`, which is -1 for a question."""
    rows = items.select(place=pl.int_ranges(pl.col("options").list.len(), dtype=pl.Int32)).with_row_index("row")
    options = rows.explode("place", empty_as_null=False, keep_nulls=False)
    return pl.concat([rows.with_columns(place=pl.lit(-1, pl.Int32)), options])


def put_fields(items: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
    """The inverse of `list_fields`."""
    sizes = items["options"].list.len().fill_null(0).cast(pl.Int64)
    flat = texts.slice(items.height)
    rows = pl.DataFrame({"row": pl.int_range(items.height, eager=True), "size": sizes})
    owners = rows.select(pl.col("row").repeat_by("size").explode(empty_as_null=False)).to_series().set_sorted()
    grouped = pl.DataFrame({"row": owners, "options": flat}).group_by("row", maintain_order=True).agg("options")
    options = grouped["options"]
    if grouped.height < items.height:
        options = rows.join(grouped, on="row", how="left", maintain_order="left")["options"].fill_null([])
    return items.with_columns(question=texts.head(items.height), options=options)


def put_rows(items: pl.DataFrame, places: Sequence[int], values: Mapping[str, Sequence[object]]) -> pl.DataFrame:
    """`items` with new `values` in some columns of the rows at `places`."""
    return replace_rows(items, places, pl.DataFrame(values, schema=items.select(list(values)).schema))


def replace_rows(items: pl.DataFrame, places: Sequence[int] | pl.Series, new: pl.DataFrame) -> pl.DataFrame:
    """`items` with the columns of `new` replaced in the rows at `places`. Polars cannot `scatter` lists."""
    if new.is_empty():
        return items
    picks = pl.int_range(items.height, eager=True).scatter(places, range(items.height, items.height + new.height))
    # Picking lists out of one chunk is ten times as quick as out of two.
    return items.with_columns(pl.concat([items.select(new.columns), new], rechunk=True)[picks])


def name_field(place: int) -> str:
    """Give "question" for -1, and otherwise the option's letter."""
    return "question" if place < 0 else ascii_uppercase[place : place + 1] or str(place + 1)


def describe_changes(items: pl.DataFrame, steps: pl.DataFrame) -> pl.DataFrame:
    """`steps`, whose `at` points into `list_fields`, as a CHANGES table in the order of rows and fields."""
    located = steps.hstack(locate_fields(items)[steps["at"]]).sort("row", "place", maintain_order=True)
    names = {place: name_field(place) for place in located["place"].unique()}
    field = pl.col("place").replace_strict(names, return_dtype=pl.String)
    return (
        located.with_columns(id=items["id"].gather(located["row"]), field=field).select(CHANGES.names()).cast(CHANGES)
    )


def clean_fields(
    items: pl.DataFrame, rules: Sequence[Rule], *, first: Sequence[Rule] | None = None, record: bool
) -> Result:
    """Apply rules to every stem and option. With `record`, the result has a table of the changes."""
    texts, steps = apply_to_column(list_fields(items), rules, first=first)
    tables = {"changes": describe_changes(items, steps)} if record else {}
    return Result(put_fields(items, texts) if steps.height else items, tables=tables)
