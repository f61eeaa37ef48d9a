"""Rank items by how much the opinions speak against them, and say why."""

from dataclasses import dataclass

import polars as pl

from pipeline.opinions.estimate import RaterAnswers, estimate_wrong_keys
from schemas.opinions import Confidence, Defect
from schemas.tables import DOUBTS

# The log odds of a right answer that we expect of a model at each confidence. Its record then corrects this.
USUAL_SKILL = {Confidence.CERTAIN: 3.0, Confidence.LIKELY: 0.0, Confidence.GUESS: -1.5}
UNSTATED_SKILL = 0.5
# The chance that we give a defect if every model reports it. A certain answer against the key counts for more.
DEFECT_CHANCE = dict.fromkeys(Defect, 0.2) | {Defect.DATED: 0.1, Defect.OFFENSIVE: 0.3}
# An item that is less doubtful than this is not worth a person's time, unless a model was certain or saw a defect.
LEAST_DOUBT = 0.001

CHOICE, KEY = pl.col("choice"), pl.col("key")
DISAGREES = CHOICE != KEY


@dataclass(frozen=True)
class Doubts:
    """What the opinions say about a set of items."""

    # DOUBTS, the most doubtful first.
    ranked: pl.DataFrame
    # For each source: its `items` that a model answered, and the estimated share of `wrong_keys` among them.
    sources: pl.DataFrame
    # For each model: the `items` that it judged, and on how many it `agreed` with the key.
    models: pl.DataFrame


def weigh_opinions(items: pl.DataFrame, opinions: pl.DataFrame) -> Doubts:
    """`items` needs `id`, `options`, `key` (the right option's place), `source` and `subject`.

    `opinions` needs `id`, `model`, `confidence`, `defect` and `choice`, and has one row for each item and model.
    """
    items = items.filter(KEY.is_not_null(), pl.col("options").list.len() > 1).sort("id")
    said = opinions.join(items.select("id", "key", "options"), on="id").sort("id", "model")
    said = said.filter(CHOICE.is_not_null() | pl.col("defect").is_not_null())
    answered = said.filter(CHOICE.is_not_null())
    checked = items.join(answered, on="id", how="semi", maintain_order="left")
    checked = checked.with_columns(wrong=_estimate(checked, answered))
    return Doubts(
        ranked=_rank(said, checked.select("id", "wrong")),
        sources=checked.group_by("source")
        .agg(items=pl.len(), wrong_keys=pl.col("wrong").mean().round(4))
        .sort("wrong_keys", "source", descending=[True, False]),
        models=said.group_by("model").agg(items=pl.len(), agreed=(CHOICE == KEY).sum()).sort("model"),
    )


def _estimate(items: pl.DataFrame, answered: pl.DataFrame) -> pl.Series:
    if items.is_empty():
        return pl.Series(dtype=pl.Float64)

    def number(*names: str) -> pl.Expr:
        return pl.concat_str(pl.col(names).fill_null(""), separator="\n").rank("dense").cast(pl.Int64) - 1

    answered = answered.with_columns(item=number("id"), rater=number("model", "confidence"))
    raters = answered.unique("rater").sort("rater")["confidence"]
    about = items.select(
        KEY, option_count=pl.col("options").list.len(), source=number("source"), subject=number("subject")
    )
    columns = [*about.cast(pl.Int64), *answered.select("item", "rater", CHOICE).cast(pl.Int64)]
    skills = pl.Series([USUAL_SKILL[Confidence(stated)] if stated else UNSTATED_SKILL for stated in raters])
    answers = RaterAnswers(**{column.name: column.to_numpy() for column in columns}, usual_skill=skills.to_numpy())
    return pl.Series(estimate_wrong_keys(answers))


def _rank(said: pl.DataFrame, estimates: pl.DataFrame) -> pl.DataFrame:
    defect, is_certain = pl.col("defect"), pl.col("confidence") == Confidence.CERTAIN.value
    chances = {name.value: chance for name, chance in DEFECT_CHANCE.items()}
    doubted = (
        said.filter((DISAGREES | defect.is_not_null()).any().over("id"))
        .with_columns(
            chosen=pl.col("options").list.get(CHOICE, null_on_oob=True),
            flawed=defect.replace_strict(chances, default=0.0, return_dtype=pl.Float64),
        )
        .group_by("id")
        .agg(
            answers=CHOICE.count(),
            # An evaluation run is never asked for defects, so its silence says nothing.
            flawed=pl.col("flawed").filter(defect.is_not_null() | pl.col("confidence").is_not_null()).mean(),
            defects=defect.drop_nulls().unique().sort().str.replace_all("_", " "),
            rival=pl.col("chosen").filter(DISAGREES).mode().min(),
            votes=pl.col("chosen").filter(DISAGREES).unique_counts().max(),
            certain=(DISAGREES & is_certain).any(),
        )
        .join(estimates, on="id", how="left")
    )
    against = pl.format(
        '{} of {} chose "{}"{}',
        "votes",
        pl.when(pl.col("answers") == 1).then(pl.lit("1 model")).otherwise(pl.format("{} models", "answers")),
        "rival",
        pl.when("certain").then(pl.lit(", with certainty")).otherwise(pl.lit("")),
    )
    has_defect = pl.col("defects").list.len() > 0
    reported = pl.when(has_defect).then("a model reports: " + pl.col("defects").list.join(", "))
    score = 1 - (1 - pl.col("wrong").fill_null(0)) * (1 - pl.col("flawed").fill_null(0))
    return (
        doubted.with_columns(
            # Rounded, so that the last bits of another machine's arithmetic cannot change the order.
            score=score.round(9),
            reason=pl.concat_str(against, reported, separator="; ", ignore_nulls=True),
        )
        .filter((pl.col("score") >= LEAST_DOUBT) | pl.col("certain") | has_defect)
        .sort("score", "id", descending=[True, False])
        .select(DOUBTS.names())
    )
