"""What models have said, as the coordinator sees it. It orders and informs the queues, and decides nothing."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pipeline.annotation.last_build import LastBuild
from pipeline.opinions.pair_verdicts import gather_pair_verdicts
from pipeline.opinions.placing import gather_opinions
from pipeline.project import Project
from pipeline.tables.groups import is_among
from schemas.opinions import Confidence

WEIGHTS = {Confidence.CERTAIN.value: 3, Confidence.LIKELY.value: 2, Confidence.GUESS.value: 1}
UNSTATED_WEIGHT = 2


@dataclass(frozen=True)
class ModelOpinion:
    """What one model said about one copy."""

    model: str
    answer: str | None
    # The place of the answer among the copy's options, if it names one.
    choice: int | None
    confidence: str | None
    defect: str | None


@dataclass(frozen=True)
class PairAdvice:
    """The models that gave each verdict on a pair."""

    same: list[str]
    different: list[str]
    unsure: list[str]

    @property
    def is_same(self) -> bool | None:
        """What the models say, or None if they differ or are unsure."""
        return None if self.unsure or bool(self.same) == bool(self.different) else bool(self.same)


def stamp_advice(project: Project) -> object:
    """A value that changes when `imtihan check` stores something. It needs no build."""
    files = (project.state / f"{name}.parquet" for name in ("opinions", "pair_verdicts"))
    return [file.exists() and file.stat().st_mtime_ns for file in files]


class Advice:
    """The stored opinions and verdicts on the copies of one build. Each kind is read when it is first needed."""

    def __init__(self, build: LastBuild, project: Project) -> None:
        self._build, self._project = build, project
        self._copies = build.copies.filter(~pl.col("lapsed")).select("id", "options", lasting_id="id", item_id="case")

    @cached_property
    def _opinions(self) -> pl.DataFrame:
        return gather_opinions(self._copies, self._project)

    def list_opinions(self, copy: str) -> list[ModelOpinion]:
        """Each model's opinion of a copy."""
        rows = self._opinions.filter(id=pl.lit(copy)).sort("model").select(*ModelOpinion.__dataclass_fields__)
        return [ModelOpinion(*row) for row in rows.iter_rows()]

    @cached_property
    def _sureness(self) -> pl.DataFrame:
        """For each copy, how much more weight the models give to their first answer or defect than to all others."""
        weight = pl.col("confidence").replace_strict(WEIGHTS, default=UNSTATED_WEIGHT, return_dtype=pl.Int32)
        said = pl.coalesce("defect", pl.col("choice").cast(pl.String))
        views = self._opinions.select("id", weight=weight, said=said).drop_nulls("said").group_by("id", "said").sum()
        return views.group_by("id").agg(sureness=2 * pl.col("weight").max() - pl.col("weight").sum())

    def find_sureness(self, copies: pl.Series) -> pl.DataFrame:
        """The `id` and `sureness` of those copies that have opinions. A person can settle the surest ones quickest."""
        return self._sureness.filter(is_among("id", copies))

    @cached_property
    def verdicts(self) -> pl.DataFrame:
        """`a` and `b`, which are cases with `a` the smaller, and the columns of `PairAdvice`."""
        return gather_pair_verdicts(self._copies, self._project)

    def find_verdict(self, one_case: str, other_case: str) -> PairAdvice | None:
        """What the models said about two cases."""
        a, b = sorted((one_case, other_case))
        found = self.verdicts.filter(a=pl.lit(a), b=pl.lit(b)).select(*PairAdvice.__dataclass_fields__)
        return PairAdvice(*found.row(0)) if found.height else None

    def keep_judged(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The pairs that a model has called the same or different, those that most call the same first."""
        judged = self.verdicts.filter(pl.any_horizontal(pl.col("same", "different").list.len() > 0)).select("a", "b")
        if judged.is_empty():
            return judged
        return judged.join(self._name_cases(pairs), on=["a", "b"], how="semi", maintain_order="left")

    def _name_cases(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Pairs of copies as pairs of cases, the smaller first. A copy that the build lacks becomes null."""
        cases = pl.DataFrame({end: self._build.find_cases(pairs[end]) for end in "ab"})
        return cases.drop_nulls().select(a=pl.min_horizontal("a", "b"), b=pl.max_horizontal("a", "b"))

    def list_suggested(self, known: pl.DataFrame) -> pl.DataFrame:
        """The pairs that a model calls the same, apart from the `known` pairs of copies."""
        same = self.verdicts.filter(pl.col("same").list.len() > 0).select("a", "b")
        if same.is_empty():
            return same
        return same.join(self._name_cases(known), on=["a", "b"], how="anti", maintain_order="left")
