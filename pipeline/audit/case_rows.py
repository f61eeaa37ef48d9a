"""Lay out a finding's cases with their whole rows, as cards for a page."""

import polars as pl

from pipeline.html.cards import list_facts, list_one_repair

WHOLE_ROW = ("id", "split", "subject", "question", "options", "marked")


def list_case_rows(cases: pl.DataFrame, rows: pl.DataFrame, others: pl.DataFrame | None = None) -> pl.DataFrame:
    """One line for each row of each case, with the case's number and its other columns.

    `rows` are the benchmark's. `others` are the rows of the benchmark that a case's `other` names.
    """
    seen = [name for name in ("detail", "score", "field", "before", "after", "words", "repaired") if name in cases]
    cases = cases.with_row_index("case", offset=1)
    lines = cases.select("case", *seen, id="rows").explode("id", empty_as_null=False)
    lines = lines.join(rows.select(WHOLE_ROW), on="id", how="left", maintain_order="left")
    if others is None or "other" not in cases:
        return lines
    theirs = cases.select("case", id="other").join(others.select(WHOLE_ROW), on="id", maintain_order="left")
    sides = [
        lines.drop("detail").with_columns(benchmark=pl.lit("this")),
        theirs.with_columns(benchmark=pl.lit("other")),
    ]
    return pl.concat(sides).sort("case", maintain_order=True)


def make_cards(lines: pl.DataFrame) -> pl.DataFrame:
    """The lines of `list_case_rows` as a table of cards. The facts also keep their own columns, for the CSV file."""
    facts, more = [pl.col("split"), pl.col("subject")], []
    if "benchmark" in lines:
        facts.insert(0, pl.format("in {} benchmark", pl.col("benchmark").replace("other", "the other")))
    if "score" in lines:
        facts.append(pl.format("chance of a fault: {}%", (100 * pl.col("score")).round(1)))
    if "detail" in lines:
        more.append(pl.col("detail").alias("remark"))
    if "before" in lines:
        more.append(list_one_repair())
    if "words" in lines:
        words = lines.select("case", field=pl.lit(None, pl.String), before="words", after="repaired")
        words = words.explode("before", "after", empty_as_null=False).unique(maintain_order=True)
        repairs = words.group_by("case", maintain_order=True).agg(repairs=pl.struct("field", "before", "after"))
        more.append(pl.lit(repairs["repairs"]))
    return lines.select("case", *WHOLE_ROW, "^(benchmark|score)$", list_facts(*facts), *more)
