"""Reuse the judgements of an earlier build, since a few new votes leave nearly all pairs as they were.

A judgement depends only on the two copies, the profile and the code. So the result equals that of a fresh build.
"""

from collections.abc import Callable

import polars as pl

from pipeline.duplicates.copies import Copy
from pipeline.duplicates.judge import REVIEW, Judge, Judgement, Verdict
from schemas.profile import Profile

# The first four columns say what the judge was asked, and the others what it said.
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

    def __init__(self, profile: Profile, earlier: pl.DataFrame) -> None:
        """`earlier` is the JUDGEMENTS table of a judge that had the same profile and code."""
        super().__init__(profile)
        self._earlier = {row[:4]: Judgement(*row[4:]) for row in earlier.select(JUDGEMENTS.names()).iter_rows()}
        self._given: dict[Request, Judgement] = {}

    def compare(self, a: Copy, b: Copy, stem_uses: int = 0, least: Verdict = REVIEW) -> Judgement:
        """As `Judge.compare`."""
        return self._recall((a.digest, b.digest, stem_uses, least), lambda: Judge.compare(self, a, b, stem_uses, least))

    def compare_rewording(self, a: Copy, b: Copy) -> Judgement:
        """As `Judge.compare_rewording`."""
        return self._recall((a.digest, b.digest, 0, None), lambda: Judge.compare_rewording(self, a, b))

    def list_judgements(self) -> pl.DataFrame:
        """The JUDGEMENTS table of the pairs that this judge was asked about."""
        return pl.DataFrame([(*asked, *said) for asked, said in self._given.items()], JUDGEMENTS, orient="row")

    def _recall(self, asked: Request, work: Callable[[], Judgement]) -> Judgement:
        said = self._given[asked] = self._earlier.get(asked) or work()
        return said
