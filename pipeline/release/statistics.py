"""The figures of a release. statistics.json, the card and the report all show these, so they cannot differ.

They hold counts and labels only: no text of a question, and no person's name.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import polars as pl

from pipeline.project import Project
from pipeline.release.table import OPTIONS, RIGHT_OPTION, list_homepages
from pipeline.tables.receipts import Count, scan_table
from schemas.ledger import Outcome

Statistics = dict[str, Any]
Rows = list[dict[str, Any]]

LARGEST_FIRST = ("domain", "subdomain", "key_basis", "language")
IN_ORDER = ("split", "level", "length_tier", "correct_key", "option_count")
MEASURES = ("items", "dev", "short", "question_characters", "answer_characters")


def measure_release(items: pl.DataFrame, funnel: Sequence[Count], project: Project) -> Statistics:
    """Count the released items in every way that the card, the report and the paper show."""
    provenance = pl.col("provenance").struct
    # One pass over the items; every table is then a sum over these few cells.
    cells = (
        items.lazy()
        .with_columns(
            provenance.field("key_basis"), option_count=pl.sum_horizontal(option.is_not_null() for option in OPTIONS)
        )
        .group_by(*LARGEST_FIRST, *IN_ORDER, "config")
        .agg(
            items=pl.len(),
            dev=(pl.col("split") == "dev").sum(),
            short=(pl.col("length_tier") == "short").sum(),
            question_characters=pl.col("question").str.len_chars().cast(pl.Int64).sum(),
            answer_characters=RIGHT_OPTION.str.len_chars().cast(pl.Int64).sum(),
        )
        .collect()
    )
    levels = list(project.profile.labels.levels)
    by = {name: _add_up(cells, name) for name in (*LARGEST_FIRST, *IN_ORDER)}
    for name in LARGEST_FIRST:
        by[name].sort(key=lambda row: -row["items"])
    by["level"].sort(key=lambda row: levels.index(row["level"]) if row["level"] in levels else len(levels))
    return {
        "items": items.height,
        "from_documents": items.select(provenance.field("document").str.contains(r"(?i)\.pdf$").sum()).item(),
        "by": by,
        "sources": _count_sources(items, project),
        "configs": _add_up(cells, "config", *project.profile.config_by),
        # The tables of the UrduMMLU and the KazMMLU paper.
        "subdomains": _add_up(cells, "domain", "subdomain"),
        "subjects": _add_up(cells, "domain", "subdomain", "level", "language"),
        "agreement": scan_table(project, "consensus", "agreement").collect().row(0, named=True),
        "funnel": [asdict(count) for count in funnel],
    }


def count_outcomes(ledger: pl.DataFrame) -> dict[str, int]:
    """How many rows of the ledger have each outcome. The funnel counts items, so its totals can differ."""
    counts = dict(ledger["outcome"].value_counts().rows())
    return {outcome.value: counts.get(outcome, 0) for outcome in Outcome}


def _add_up(cells: pl.DataFrame, *by: str) -> Rows:
    rows = cells.group_by(by).agg(pl.col(MEASURES).sum()).sort(by, nulls_last=True).to_dicts()
    for row in rows:
        for text in ("question", "answer"):
            row[f"mean_{text}_characters"] = round(row.pop(f"{text}_characters") / row["items"], 1)
    return rows


def _count_sources(items: pl.DataFrame, project: Project) -> Rows:
    """Only sources that gave a released item. An item counts once for each source that has it."""
    places = items.select("id", "source").explode("source").select("id", pl.col("source").struct.field("name"))
    counts = places.drop_nulls().unique()["name"].value_counts().sort("count", "name", descending=[True, False])
    licenses, homepages = {source.name: source.license for source in project.settings.sources}, list_homepages(project)
    return [
        {"name": name, "items": count, "license": licenses[name], "homepage": homepages[name]}
        for name, count in counts.rows()
    ]
