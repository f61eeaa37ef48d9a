"""Audit our own release inside its build. Its items are not matched again: the build's doubtful pairs are reused."""

import polars as pl

from pipeline.audit.checks import Audit, gather_audit
from pipeline.audit.copies import audit_copies
from pipeline.audit.keys import audit_keys
from pipeline.audit.text import audit_text
from pipeline.duplicates import group_exact
from pipeline.project import Project
from pipeline.release.table import KEY_POSITION, OPTION_LIST
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import scan_table

# The same for any order of the options.
TEXT_HASH = pl.struct("question", pl.col("options").list.eval(pl.element().hash()).list.sum()).hash()


def audit_release(released: pl.DataFrame, review: pl.DataFrame, project: Project) -> Audit:
    """`released` is the release's table, and `review` has the doubtful pairs under the ledger's item ids."""
    profile = project.profile
    items = released.select("id", "question", "split", subject="subdomain", options=OPTION_LIST, answer=KEY_POSITION)
    pairs = review.filter(is_among("a", items["id"]), is_among("b", items["id"]))
    labels = pl.lit(None, pl.List(pl.String))
    items = items.with_columns(marked=pl.concat_list("answer"), needs_figure=False, option_labels=labels)
    # A text that passed the structure stage is clean and sound. Only edits and corrections can have changed that.
    passed = scan_table(project, "structure").select(TEXT_HASH).collect().to_series()
    _, text = audit_text(items.filter(~TEXT_HASH.is_in(passed.implode())), profile)
    findings = [*audit_copies(group_exact(items, profile), pairs, profile), *text]
    return gather_audit(items, findings, audit_keys(items, profile))
