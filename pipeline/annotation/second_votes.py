"""With `second_vote = "if_doubted"`, one vote is enough where a model that was certain chose the same option.

A seeded tenth of all items gets its second vote anyway, and agreement is measured on that sample. Every item reaches
its second annotator in the same way, at the build after its first vote, so they cannot tell why it came.
"""

import polars as pl

from pipeline.annotation.ballots import VERDICT, find_choice
from pipeline.identity.register import Register
from pipeline.opinions.placing import gather_opinions
from pipeline.project import Project
from pipeline.tables.groups import any_copy, is_among
from pipeline.tables.seeded import draw_lots
from schemas.opinions import Confidence
from schemas.tables import lay_out

ONE_IN = 10
PLAN = lay_out(
    {
        "copy": pl.String,
        "second_waits": pl.Boolean,  # the second annotator is not shown it
        "assisted": pl.Int32,  # if its first vote is enough: the option that the annotator and the model chose
        "spot_checked": pl.Boolean,  # its first vote would be enough, but it is in the sample
    }
)


def spares_votes(project: Project) -> bool:
    """Return whether the project asks for the shortcut."""
    return project.settings.annotation.second_vote == "if_doubted"


def mark_sample(ballots: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Add `is_sampled`: whether the ballot gets two votes whatever a model says, so that it measures agreement."""
    if not spares_votes(project):
        return ballots.with_columns(is_sampled=True)
    return ballots.with_columns(
        is_sampled=draw_lots(ballots["copy"], project.settings.seed, "second vote") % ONE_IN == 0
    )


def plan_second_votes(ballots: pl.DataFrame, items: pl.DataFrame, register: Register, project: Project) -> pl.DataFrame:
    """Return the PLAN for each ballot."""
    backed = _find_backed(items, project)
    first_votes = ballots.filter(~pl.col("first_flagged")).select("copy", find_choice("first")).drop_nulls()
    homes = ((copy, choice, register.find_home(copy)) for copy, choice in first_votes.iter_rows())
    matching = [copy for copy, choice, home in homes if home and backed.get(home.copy, -1) == home.move(choice)]

    is_enough = is_among("copy", pl.Series(matching, dtype=pl.String))
    assisted = is_enough & ~pl.col("is_sampled") & VERDICT.eq_missing("single")
    return mark_sample(ballots, project).select(
        "copy",
        second_waits=VERDICT.is_null() | assisted,
        assisted=pl.when(assisted).then(find_choice("first")),
        spot_checked=is_enough & pl.col("is_sampled"),
    )


def _find_backed(items: pl.DataFrame, project: Project) -> dict[str, int]:
    """By lasting id, the option that a model is certain of, if nothing else raises a doubt."""
    is_certain = pl.col("confidence").eq_missing(Confidence.CERTAIN.value)
    opinions = gather_opinions(items, project).filter(is_certain | pl.col("defect").is_not_null())
    agreed = (
        opinions.group_by("id")
        .agg(pl.col("choice").first(), is_sure=(pl.col("choice").n_unique() == 1) & pl.col("defect").is_null().all())
        .filter("is_sure")
    )
    copies = items.select("id", "lasting_id", "item_id", "answer").join(agreed, on="id", how="left")
    # A source's key that awaits verification, and is another option, is a doubt too.
    is_doubted = any_copy(pl.col("answer").is_not_null() & pl.col("answer").ne_missing(pl.col("choice")))
    return dict(copies.filter(~is_doubted).select("lasting_id", "choice").drop_nulls().iter_rows())
