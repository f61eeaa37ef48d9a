"""Gather what a paper is written from: the last build, and the evaluation runs on its release."""

import json
from collections import Counter
from dataclasses import dataclass

import polars as pl

from pipeline.evaluation.rankings import Ranking, rank_runs, score_annotators
from pipeline.project import Project
from pipeline.release.manifest import STATISTICS
from pipeline.release.statistics import Statistics
from pipeline.tables.receipts import scan_table
from schemas.evaluation import Run, Score


@dataclass(frozen=True)
class Material:
    """Every number of the paper comes from here."""

    statistics: Statistics
    # The ledger's rows by outcome.
    outcomes: dict[str, int]
    # The characters of each released stem.
    lengths: pl.Series
    # Language code -> its English name.
    languages: dict[str, str]
    ranking: Ranking | None
    # Stored runs that answered other items, and so are not in the paper.
    other_runs: int
    annotators: Score | None

    @property
    def runs(self) -> dict[str, Run]:
        """The ranking's runs, the best first, each under a name of its own."""
        runs = self.ranking.runs if self.ranking else []
        return dict(zip(name_runs(runs), runs, strict=True))


def gather_material(project: Project) -> Material:
    """Of the runs on this release, it takes the set of items that most runs answered."""
    lengths = scan_table(project, "release", "released").select(pl.col("question").str.len_chars()).collect()
    rankings = rank_runs(project)
    current = [ranking for ranking in rankings if ranking.current]
    ranking = max(current, key=lambda one: (len(one.runs), one.board.items), default=None)
    return Material(
        statistics=json.loads((project.release / STATISTICS).read_bytes()),
        outcomes=dict(
            pl.read_parquet(project.ledger, columns=["outcome"], glob=False)["outcome"].value_counts().rows()
        ),
        lengths=lengths.to_series(),
        languages=project.profile.languages,
        ranking=ranking,
        other_runs=sum(len(one.runs) for one in rankings if one is not ranking),
        annotators=score_annotators(project),
    )


def name_model(run: Run) -> str:
    """The model's name without its owner or its folder."""
    return run.setup.model.replace("\\", "/").rstrip("/").rpartition("/")[2]


def name_runs(runs: list[Run]) -> list[str]:
    """Each run's model, with its prompt and shots where those differ between runs, and a number if that is needed."""
    prompts, shots = ({getattr(run.setup, part) for run in runs} for part in ("prompt", "shots"))
    seen, names = Counter[str](), []
    for run in runs:
        parts = [run.setup.prompt] * (len(prompts) > 1) + [f"{run.setup.shots}-shot"] * (len(shots) > 1)
        name = name_model(run) + (f" ({', '.join(parts)})" if parts else "")
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names
