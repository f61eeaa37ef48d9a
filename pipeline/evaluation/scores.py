"""Turn a model's choices into accuracies, each with its interval. A reply that chooses nothing is wrong."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from normalization.matching.lexicon import load_lexicon
from pipeline.evaluation.exam import ExamQuestion
from pipeline.util.intervals import find_interval
from schemas.evaluation import Board, Run, Score, Setup
from schemas.profile import Profile

LABELS = ("domain", "subdomain", "level", "language", "length_tier")
# The upper end of each band. One more band takes all that is above them.
CHARACTERS = (25, 50, 100, 200, 400, 800)
PERCENTS = (30, 40, 50, 60, 70, 80, 90)


class ModelAnswer(NamedTuple):
    """The option that a model chose for one item. `letter` is None if its reply names no single option."""

    letter: str | None
    confidence: float | None = None
    reply: str | None = None


def tabulate_answers(
    questions: Sequence[ExamQuestion], choices: Sequence[ModelAnswer], profile: Profile
) -> pl.DataFrame:
    """A row for each item: its labels, and what the model made of it."""
    items = [question.item for question in questions]
    labels = dict.fromkeys(("id", *LABELS, "correct_key"), pl.String)
    chosen = {"choice": pl.String, "confidence": pl.Float64, "reply": pl.String}
    return (
        pl.DataFrame({name: [item[name] for item in items] for name in labels}, schema=labels)
        .with_columns(
            characters=pl.Series([len(item["question"]) for item in items]),
            options=pl.Series([len(item["letters"]) for item in items]),
            examples=pl.Series([question.count_examples() for question in questions]),
            negation=pl.Series(find_negations([(item["question"], item["language"]) for item in items], profile)),
        )
        .hstack(pl.DataFrame(list(map(tuple, choices)), schema=chosen, orient="row"))
        .with_columns(right=pl.col("choice").eq_missing(pl.col("correct_key")))
    )


def find_negations(questions: Sequence[tuple[str, str]], profile: Profile) -> list[bool]:
    """For each question and language, whether it has a negating word. Its passage, which most do, is left out."""
    lexicon = load_lexicon(profile.matching)
    words = {
        language: set(map(lexicon.fold, profile.evaluation.negations.get(language, profile.matching.negations)))
        for language in {language for _, language in questions}
    }
    stems = ((text.rpartition("\n\n")[2], language) for text, language in questions)
    if not profile.text.spaces:
        return [any(word in lexicon.fold(stem) for word in words[language]) for stem, language in stems]
    return [not words[language].isdisjoint(map(str.lower, lexicon.cut(stem))) for stem, language in stems]


def score_run(answers: pl.DataFrame, board: Board, setup: Setup) -> Run:
    """Score a table of answers, overall and by each label."""
    negation = pl.when("negation").then(pl.lit("with negation")).otherwise(pl.lit("without negation"))
    by = {name: _score(answers.sort(name, nulls_last=True), pl.col(name)) for name in LABELS}
    by["negation"] = _score(answers.sort("negation"), negation)
    by["characters"] = _score(answers.sort("characters"), _band(pl.col("characters"), CHARACTERS, ""))
    gap = None
    if not answers["confidence"].has_nulls():
        by["confidence"] = _score(answers.sort("confidence"), _band(pl.col("confidence") * 100, PERCENTS, "%"))
        gap = sum(band.items * abs(band.accuracy - (band.confidence or 0)) for band in by["confidence"]) / board.items
    return Run(
        board=board,
        setup=setup,
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
        overall=_score(answers, pl.repeat("all", pl.len()))[0],
        by=by,
        chance=answers.select((1 / pl.col("options")).mean()).item(),
        short_of_shots=answers.filter(pl.col("examples") < setup.shots).height,
        calibration_error=gap,
    )


def _band(value: pl.Expr, ends: Sequence[int], unit: str) -> pl.Expr:
    bands = [pl.when(value <= end).then(pl.lit(f"{start} to {end}{unit}")) for start, end in pairwise((0, *ends))]
    return pl.coalesce(*bands, pl.lit(f"over {ends[-1]}{unit}"))


def _score(answers: pl.DataFrame, label: pl.Expr) -> list[Score]:
    groups = answers.group_by(label=label, maintain_order=True).agg(
        pl.col("right").sum(), pl.col("confidence").mean(), items=pl.len(), unparseable=pl.col("choice").null_count()
    )
    scores = []
    for row in groups.to_dicts():
        low, high = find_interval(row["right"], row["items"])
        scores.append(Score(**row, accuracy=row["right"] / row["items"], low=low, high=high))
    return scores
