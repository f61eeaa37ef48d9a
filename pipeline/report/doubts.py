"""What the report says about keys that may be wrong: models' doubts, and each annotator's record."""

import polars as pl

from pipeline.annotation.ballots import read_ballots
from pipeline.annotation.settled_keys import KeyAgreement, compare_with_keys
from pipeline.annotation.store.connection import open_store
from pipeline.audit.case_rows import list_case_rows, make_cards
from pipeline.audit.doubted_keys import report_doubts
from pipeline.project import Project

MOST_DOUBTS = 1_000


def make_doubt_cards(doubts: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """Cards of the most doubtful items. `items` are the released ones, as the audit has them."""
    finding = report_doubts(doubts.head(MOST_DOUBTS), items)
    return make_cards(list_case_rows(finding.cases, items))


def compare_annotators(project: Project) -> list[KeyAgreement]:
    """Each annotator's agreement with the settled keys, the lowest first."""
    with open_store(project) as store:
        ballots = read_ballots(store)
    return sorted(compare_with_keys(ballots, project), key=lambda row: row["share"]) if ballots.height else []
