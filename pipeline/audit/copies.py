"""Findings among rows that matching has grouped: duplicates, doubtful pairs, conflicting keys and leaks."""

import polars as pl

from pipeline.audit.findings import Finding, Section
from pipeline.duplicates import find_conflicts
from pipeline.tables.groups import is_among
from schemas.profile import Profile

CROSSES_SPLITS = pl.col("splits").list.drop_nulls().list.n_unique() > 1


def audit_copies(grouped: pl.DataFrame, review: pl.DataFrame, profile: Profile) -> list[Finding]:
    """List the duplicates, conflicts, doubtful pairs and leaks.

    `grouped` and `review` are as `group_fuzzy` gives them, and each row has a `split`.
    """
    answer = pl.col("options").list.get("answer", null_on_oob=True)
    rows = grouped.with_columns(answers=answer).select(
        "item_id", "answers", rows="id", questions="question", splits="split"
    )
    shown = ("rows", "questions", "answers", "splits")
    groups = rows.filter(pl.col("item_id").is_duplicated()).group_by("item_id", maintain_order=True).agg(shown)
    conflicts = groups.filter(is_among("item_id", find_conflicts(grouped, profile)))

    # A pair is shown by one row from each split that either of its groups is in.
    ends = review.with_row_index("pair").select("pair", item_id=pl.concat_list("a", "b")).explode("item_id")
    members = ends.join(rows, on="item_id", maintain_order="left_right")
    members = members.unique(["pair", "item_id", "splits"], keep="first", maintain_order=True)
    pairs = members.group_by("pair", maintain_order=True).agg(shown)

    def report(name: str, meaning: str, cases: pl.DataFrame, unit: str = "groups") -> Finding:
        return Finding(Section.COPIES, name, meaning, cases.select(shown), {unit: cases.height})

    duplicates = report("duplicates", "They are copies or variants of one question.", groups)
    duplicates.counts["spare copies"] = grouped.height - grouped["item_id"].n_unique()
    return [
        duplicates,
        report("conflicting_keys", "Copies of one question have different answers.", conflicts),
        report("doubtful_pairs", "They may be one question; a person should decide.", pairs, "pairs"),
        report("leaks", "One question is in two splits.", groups.filter(CROSSES_SPLITS)),
        report("doubtful_leaks", "A doubtful pair lies in two splits.", pairs.filter(CROSSES_SPLITS), "pairs"),
    ]
