"""An audit as a page. The build's report shows its own audit with the same parts, in findings.html.jinja."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.audit.case_rows import list_case_rows, make_cards
from pipeline.audit.checks import Audit
from pipeline.audit.findings import Finding
from pipeline.audit.output import count_finding, describe_keys
from pipeline.html.charts import Bar, draw_bars
from pipeline.html.offline_page import write_page
from pipeline.util.files import replacing
from pipeline.util.spreadsheets import NOT_LEFT_ALONE
from schemas.errors import UserError
from schemas.profile import Profile


@dataclass(frozen=True)
class ShownFinding:
    """A finding that has cases, as a page shows it."""

    finding: Finding
    # What one case is, such as "pair", and the finding's other counts.
    unit: str
    other_counts: str
    shown_cases: int
    cards: pl.DataFrame


def check_page_path(path: Path) -> None:
    """Refuse a bad name before the audit's work. No benchmark is an HTML file, so none can be overwritten."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The audit's page is HTML, so end the name {path} with .html. For JSON, use --json.")
    if path.is_dir():
        raise UserError(f"{path} is a folder; name a file to write.")


def write_audit_page(path: Path, audit: Audit, title: str, profile: Profile, others: pl.DataFrame | None) -> None:
    """Write every case of every finding. `others` are the rows of the benchmark that `--against` names."""
    found = pl.concat(finding.rows for finding in audit.findings).n_unique()
    values = {
        "title": title,
        "audit": describe_audit(audit, "row", others),
        "rows_with_findings": found,
        "guard": NOT_LEFT_ALONE,
    }
    with replacing(path, durable=False) as draft:
        write_page(draft, "audit/audit.html.jinja", values, profile, [Path(__file__).with_name("download.js")])


def describe_audit(
    audit: Audit, row_word: str, others: pl.DataFrame | None = None, most_cases: int | None = None
) -> dict[str, Any]:
    """What findings.html.jinja needs. `row_word` is "row", or "item" for our own release."""
    shown = []
    for finding in audit.findings:
        if finding.cases.height:
            cases = finding.cases.slice(0, most_cases)
            lines = list_case_rows(cases, audit.table, others)
            unit = row_word if finding.unit == "row" else finding.unit
            counts = count_finding(finding, row_word, without=unit)
            shown.append(ShownFinding(finding, unit, counts, cases.height, make_cards(lines)))
    return {
        "row_word": row_word,
        "rows": audit.rows,
        "splits": audit.splits,
        "found": shown,
        "not_found": [finding for finding in audit.findings if finding.cases.is_empty()],
        "shortcuts": audit.keys.shortcuts,
        "about_keys": " ".join(describe_keys(audit.keys, row_word)),
        "key_chart": draw_bars((Bar(*bar) for bar in audit.keys.skew.counts.items()), "Keys by position"),
    }
