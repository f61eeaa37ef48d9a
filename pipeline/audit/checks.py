"""Run every check on a benchmark's rows, or on our own release, whose rows have been matched already."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.audit.copies import audit_copies
from pipeline.audit.findings import ROWS, Finding, Section
from pipeline.audit.keys import SIZE, KeyAudit, audit_keys
from pipeline.audit.text import audit_text, report_defect
from pipeline.duplicates import group_exact, group_fuzzy
from pipeline.sources.rows import USUAL_SHARE
from schemas.ledger import Reason
from schemas.profile import Profile


@dataclass(frozen=True)
class Audit:
    """All that an audit found. `table` has the audited rows as the benchmark has them, and `rows` is their number."""

    table: pl.DataFrame
    rows: int
    splits: dict[str, int]
    findings: list[Finding]
    keys: KeyAudit


def audit_rows(rows: pl.DataFrame, profile: Profile, more: Sequence[Finding] = ()) -> Audit:
    """Run every check. A row with a defect is still matched and scored, because the benchmark's users get it too.

    `rows` are a reader's, with a `split`. `more` are findings that needed other files than the benchmark.
    """
    is_read = pl.col("reason").is_null()
    items, unread = rows.filter(is_read), rows.filter(~is_read)
    cleaned, text = audit_text(items, _allow_usual_counts(profile, items))
    whole = cleaned.filter(pl.col("question") != "", SIZE > 1, ~pl.col("options").list.contains(""))
    matched = group_fuzzy(group_exact(whole.select("id", "question", "options", "answer", "split"), profile), profile)
    keyless = items.filter(pl.col("marked").list.len() == 0).select(ROWS, "question")
    findings = [
        *more,
        *audit_copies(*matched, profile),
        *text,
        *(report_defect(Reason(reason), unread) for reason in unread["reason"].unique(maintain_order=True)),
        Finding(Section.STRUCTURE, "no_key", "No option is marked as right.", keyless),
    ]
    return gather_audit(rows, findings, audit_keys(cleaned, profile))


def _allow_usual_counts(profile: Profile, items: pl.DataFrame) -> Profile:
    """The profile, also allowing each number of options that many of the rows have."""
    sizes = (
        items.group_by(size=SIZE).len().filter(pl.col("size") > 1, pl.col("len") > max(1, USUAL_SHARE * items.height))
    )
    return profile.model_copy(update={"option_counts": tuple(sorted({*profile.option_counts, *sizes["size"]}))})


def gather_audit(rows: pl.DataFrame, findings: list[Finding], keys: KeyAudit) -> Audit:
    """Count the rows of each split, and put the findings in the order of their sections."""
    splits = dict(rows["split"].drop_nulls().value_counts().sort("split").rows())
    ordered = sorted(findings, key=lambda finding: list(Section).index(finding.section))
    return Audit(rows, rows.height, splits, ordered, keys)
