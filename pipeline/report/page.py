"""Gather what the report shows, and write it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl
from markupsafe import Markup

from pipeline.audit.page import describe_audit
from pipeline.audit.release import audit_release
from pipeline.html.charts import Bar, draw_bars
from pipeline.html.offline_page import write_page
from pipeline.project import Project
from pipeline.release.statistics import Rows, Statistics
from pipeline.report.doubts import compare_annotators, make_doubt_cards
from pipeline.report.examples import find_pair_examples, find_reason_examples, find_rule_examples
from pipeline.report.search_list import make_search_list
from pipeline.tables.result import ROW_ID
from schemas.corrections import Correction

CASES_OF_A_FINDING = 10


def write_report(
    target: Path,
    items: pl.DataFrame,
    statistics: Statistics,
    ledger: pl.DataFrame,
    review: pl.DataFrame,
    doubts: pl.DataFrame,
    corrections: Sequence[Correction],
    project: Project,
) -> None:
    """`items` is the release's table, `review` has the doubtful pairs, and `doubts` the doubted items."""
    ledger = ledger.with_columns(ROW_ID)
    values = statistics | {
        "title": project.settings.title,
        "rows": statistics["ledger_rows"],
        **_add_up_funnel(statistics["funnel"]),
        "annotators": compare_annotators(project),
        **_show_audit(items, ledger, review, doubts, project),
        "reasons": find_reason_examples(ledger, project),
        "rules": find_rule_examples([line["stage"] for line in statistics["funnel"]], project),
        "corrections": corrections,
        "search": make_search_list(items, ledger, project),
        "draw_chart": _draw_chart,
    }
    write_page(target, "report/report.html.jinja", values, project.profile, [Path(__file__).with_name("search.js")])


def _show_audit(
    items: pl.DataFrame, ledger: pl.DataFrame, review: pl.DataFrame, doubts: pl.DataFrame, project: Project
) -> dict[str, Any]:
    """The parts of the page that come from the audit. They keep only a few of its rows."""
    audit = audit_release(items, review, project)
    return {
        "audit": describe_audit(audit, "item", most_cases=CASES_OF_A_FINDING),
        "doubt_cards": make_doubt_cards(doubts, audit.table),
        "pairs": {
            "all": review.height,
            "released": sum(found.cases.height for found in audit.findings if found.name == "doubtful_pairs"),
            "cards": find_pair_examples(review, ledger, project),
        },
    }


def _add_up_funnel(funnel: Rows) -> dict[str, Any]:
    """Each stage's counts by outcome, their totals, and for each unit the most that entered one stage."""
    stages, totals, widest = [], Counter[str](), Counter[str]()
    for line in funnel:
        removed = {"merged": line["merged"], **{name: sum(line[name].values()) for name in ("held", "dropped")}}
        stages.append(line | {"counts": {"released": line["kept"], **removed}})
        totals.update(removed)
        widest[line["unit"]] = max(widest[line["unit"]], line["kept"] + sum(removed.values()))
    return {"stages": stages, "totals": totals, "widest": widest}


def _draw_chart(rows: Rows, name: str, title: str) -> Markup:
    return draw_bars((Bar("not stated" if row[name] is None else str(row[name]), row["items"]) for row in rows), title)
