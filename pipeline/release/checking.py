"""What models' opinions say about the released keys: the ranked doubts, and the figures for the card."""

from typing import Any, NamedTuple

import polars as pl

from pipeline.opinions.doubts import weigh_opinions
from pipeline.opinions.evaluation_runs import list_run_opinions
from pipeline.opinions.model_names import clean_model_name
from pipeline.opinions.placing import gather_opinions, place_answers
from pipeline.project import Project
from pipeline.release.table import KEY_POSITION, OPTION_LIST
from pipeline.tables.groups import is_among
from pipeline.util.terminal import phrase_count
from schemas.vote import KeyBasis

# A person has already decided the keys of these items, so no doubt about them is open.
SETTLED = (KeyBasis.ADJUDICATED.value, KeyBasis.CORRECTED.value)
# An item is listed as soon as anything speaks against it. From this score on, a fault is as likely as not.
LIKELY = 0.5


class Checking(NamedTuple):
    """The second opinions on a release."""

    # DOUBTS, with the `lasting_id` and the `row_id` of the copy whose wording is released.
    doubts: pl.DataFrame
    # For statistics.json.
    figures: dict[str, Any]


def check_release(copies: pl.DataFrame, released: pl.DataFrame, project: Project) -> Checking:
    """`copies` are all the copies of the released items, and `released` is the release's table."""
    leads = copies.select("lasting_id", "source", "key_basis", row_id="id", id="item_id").filter(copies["chosen"])

    # Answers are placed among the options as released, which are shuffled and may be edited.
    asked = (
        gather_opinions(copies, project)
        .join(leads, left_on="id", right_on="row_id")
        .select("model", "answer", "confidence", "defect", id="id_right")
    )
    opinions = pl.concat([list_run_opinions(released, project), asked], how="diagonal")
    latest = opinions.unique(["id", "model"], keep="last", maintain_order=True)
    judged = released.filter(is_among("id", latest["id"]))
    items = judged.select("id", subject="subdomain", options=OPTION_LIST, key=KEY_POSITION).join(leads, on="id")
    weighed = weigh_opinions(items, place_answers(latest.join(items.select("id", "options"), on="id"), project.profile))

    unsettled = leads.filter(~pl.col("key_basis").is_in(SETTLED)).select("id", "lasting_id", "row_id")
    doubts = weighed.ranked.join(unsettled, on="id", maintain_order="left")
    figures = {
        "models": [row | {"model": clean_model_name(row["model"])} for row in weighed.models.to_dicts()],
        "sources": weighed.sources.to_dicts(),
        "open_doubts": doubts.height,
        "likely_faults": doubts.filter(pl.col("score") >= LIKELY).height,
    }
    return Checking(doubts, figures)


def describe_doubts(figures: dict[str, Any], project: Project) -> list[str]:
    """A note for the build's summary, if any doubt is open."""
    if not (count := figures["open_doubts"]):
        return []
    return [
        f"Models doubt {phrase_count(count, 'released item')}, of which {figures['likely_faults']:,} probably have a "
        f"fault. See build/doubts.parquet, and settle them in the coordinator's pages: imtihan annotate {project.typed}"
    ]
