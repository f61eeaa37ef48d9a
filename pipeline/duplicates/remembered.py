"""Reuse the judgements of an earlier build, since a few new votes leave nearly all pairs as they were.

A judgement depends only on the two copies, the profile and the code. So the result equals that of a fresh build.
"""

from collections.abc import Callable

import polars as pl

from pipeline.duplicates.copies import ComparedCopy
from pipeline.duplicates.judge import REVIEW, Judge, Judgement, Verdict
from pipeline.project import Project
from pipeline.tables.batches import tabulate_rows
from pipeline.tables.receipts import read_receipt
from pipeline.tables.reuse import mark_edition, recall_table
from schemas.profile import Profile

# The first four columns say what the judge was asked, and the next three what it said.
JUDGEMENTS = pl.Schema(
    {
        "a": pl.UInt64,
        "b": pl.UInt64,
        "stem_uses": pl.Int64,
        "least": pl.Int8,  # null for `compare_rewording`
        "verdict": pl.Int8,
        "score": pl.Float64,
        "rule": pl.String,
    }
)
Request = tuple[int, int, int, int | None]


class RememberingJudge(Judge):
    """A judge that looks a pair up before it works on it."""

    def __init__(self, profile: Profile, earlier: pl.DataFrame, edition: str | None) -> None:
        """`earlier` are JUDGEMENTS of this `edition`, which must change whenever the profile or the code does."""
        super().__init__(profile)
        self._edition = edition
        self._earlier = {row[:4]: Judgement(*row[4:7]) for row in earlier.iter_rows()}
        self._given: dict[Request, Judgement] = {}

    def compare(self, a: ComparedCopy, b: ComparedCopy, stem_uses: int = 0, least: Verdict = REVIEW) -> Judgement:
        """As `Judge.compare`."""
        return self._recall((a.digest, b.digest, stem_uses, least), lambda: Judge.compare(self, a, b, stem_uses, least))

    def compare_rewording(self, a: ComparedCopy, b: ComparedCopy) -> Judgement:
        """As `Judge.compare_rewording`."""
        return self._recall((a.digest, b.digest, 0, None), lambda: Judge.compare_rewording(self, a, b))

    def list_judgements(self) -> pl.DataFrame:
        """The JUDGEMENTS table of the pairs that this judge was asked about."""
        rows = ((*asked, *said) for asked, said in self._given.items())
        return mark_edition(tabulate_rows(rows, JUDGEMENTS), self._edition)

    def _recall(self, asked: Request, work: Callable[[], Judgement]) -> Judgement:
        said = self._given[asked] = self._earlier.get(asked) or work()
        return said


def recall_judge(project: Project) -> RememberingJudge:
    """The judge for the second matching pass. It knows that pass's last judgements, if their file is whole."""
    # The first pass's fingerprint covers the code and the profile, and new votes do not change it.
    edition = first_pass.fingerprint if (first_pass := read_receipt(project, "fuzzy dedup")) else None
    earlier = recall_table(project, "consolidate", "judgements", JUDGEMENTS, edition)
    return RememberingJudge(project.profile, earlier, edition)
