"""Write CSV files in which text stays text when a spreadsheet opens them."""

import polars as pl

# What a spreadsheet would run, or turn into a date or another number, on opening a CSV file.
NOT_LEFT_ALONE = r"^\s*[=+\-@]|^[\t\r]|^[\d\s]+[-/.:,eE][\d\s\-/.:,%]+$|^0\d+$|^\d{12,}$"


def guard_text(text: pl.Expr) -> pl.Expr:
    """The text, with an apostrophe before any that a spreadsheet would not leave alone."""
    return pl.when(text.str.contains(NOT_LEFT_ALONE)).then(text.str.replace("^", "'")).otherwise(text)


def format_csv(table: pl.DataFrame) -> str:
    """The table as CSV, with its text and its header guarded. The byte order mark tells Excel that it is UTF-8."""
    names = pl.DataFrame({"name": table.columns}).select(guard_text(pl.col("name"))).to_series()
    guarded = table.with_columns(guard_text(pl.col(pl.String))).rename(dict(zip(table.columns, names, strict=True)))
    return "\N{ZERO WIDTH NO-BREAK SPACE}" + guarded.write_csv()
