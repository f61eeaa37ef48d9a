"""What the report says about keys that may be wrong: models' doubts, and each annotator's record."""

import polars as pl

from pipeline.annotation.settled_keys import KeyAgreement, compare_with_keys
from pipeline.audit.case_rows import list_case_rows, make_cards
from pipeline.audit.doubted_keys import report_doubts
from pipeline.project import Project
from pipeline.tables.receipts import scan_table

MOST_DOUBTS = 1_000


def make_doubt_cards(doubts: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """Cards of the most doubtful items. `items` are the released ones, as the audit has them."""
    finding = report_doubts(doubts.head(MOST_DOUBTS), items)
    return make_cards(list_case_rows(finding.cases, items))


def compare_annotators(project: Project) -> list[KeyAgreement]:
    """Each annotator's agreement with the settled keys, the lowest first."""
    choices = scan_table(project, "consensus", "choices").collect()
    return sorted(compare_with_keys(choices, project), key=lambda row: row["share"])
