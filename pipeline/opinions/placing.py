"""Find the option that an opinion names. An answer that names no single option is never guessed."""

import polars as pl

from normalization.grammar.option_texts import find_option
from pipeline.duplicates.answers import means_same
from pipeline.identity.register import Register
from pipeline.opinions.stored import read_opinions
from pipeline.project import Project
from pipeline.tables.groups import is_among
from schemas.profile import Profile


def gather_opinions(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """What each model thinks of each copy. An opinion on one copy counts for all the copies of its item.

    `copies` needs `id`, `lasting_id`, `item_id` and `options`. The result has a row for each copy and model: `id`,
    `model`, `answer`, `confidence`, `defect`, and `choice`: the place of the answer among that copy's options, or null.
    """
    items = copies.select("item_id", id="lasting_id")
    stored = read_opinions(project)
    if stored.height:
        # A copy that has gone passes its opinions on to a twin, as it does its votes.
        stored = stored.with_columns(Register.read(project).follow(pl.col("id")))
    opinions = stored.join(items, on="id", maintain_order="left").drop("id")
    latest = opinions.unique(["item_id", "model"], keep="last", maintain_order=True)
    judged = copies.filter(is_among("item_id", latest["item_id"])).select("id", "item_id", "options")
    return place_answers(judged.join(latest, on="item_id", maintain_order="left_right"), project.profile).drop(
        "item_id"
    )


def place_answers(opinions: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """Turn the column `options` into `choice`: the place of `answer` among them, or null."""
    options, answer = pl.col("options"), pl.col("answer")
    widest = opinions["options"].list.len().max()
    places = range(widest if isinstance(widest, int) else 1)
    exact = [pl.when(options.list.get(at, null_on_oob=True) == answer).then(pl.lit(at, pl.Int32)) for at in places]
    placed = opinions.with_columns(choice=pl.coalesce(*exact, pl.lit(None, pl.Int32)))
    unclear = placed.select(pl.col("choice").is_null() & answer.is_not_null()).to_series().arg_true()
    found = [_find_place(text, texts, profile) for text, texts in placed[unclear].select(answer, options).iter_rows()]
    return placed.drop("options").with_columns(placed["choice"].scatter(unclear, pl.Series(found, dtype=pl.Int32)))


def _find_place(answer: str, options: list[str], profile: Profile) -> int | None:
    if (place := find_option(answer, options, profile)) >= 0:
        return place
    # Another copy of the item, or an annotator's edit, may spell the option differently.
    alike = [place for place, option in enumerate(options) if means_same(answer, option, profile)]
    return alike[0] if len(alike) == 1 else None
