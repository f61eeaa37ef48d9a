"""Find the rows of one table that are copies of another table's questions, such as another benchmark's."""

import numpy as np
import polars as pl

from pipeline.duplicates.candidates import propose_pairs
from pipeline.duplicates.copies import read_copies
from pipeline.duplicates.exact import group_exact
from pipeline.duplicates.judge import APART, MERGE, Judge
from pipeline.duplicates.pair_facts import GENERIC_USES
from pipeline.duplicates.rewordings import offer_rewordings
from schemas.profile import Profile

COLUMNS = ("id", "question", "options", "answer")
MATCHES = pl.Schema({"row": pl.Int64, "other": pl.Int64, "certain": pl.Boolean, "score": pl.Float64})


def find_overlaps(items: pl.DataFrame, others: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """For each row of `items` that matches a row of `others`: its `id`, the `other` row's id, and `certain`.

    A match is certain if the two rows would merge, and not if they would go to review. A row gets its best match.
    """
    both = pl.concat([others.select(COLUMNS), items.select(COLUMNS)], how="vertical_relaxed")
    # The two tables may use the same ids, so rows go by their positions here.
    numbered = group_exact(both.with_columns(id=pl.int_range(pl.len())), profile).rename({"item_id": "head"})
    # Of some exact copies on one side, one is judged: the first with a key.
    side = pl.col("id") < others.height
    judged = numbered.sort(pl.col("answer").is_null(), maintain_order=True)
    judged = judged.filter(pl.struct("head", side=side).is_first_distinct()).sort("id")
    matches = _judge_across(judged, judged.filter(side).height, profile)
    variants = matches.with_columns(
        head=judged["head"].gather(matches["row"]), other=judged["id"].gather(matches["other"])
    )
    exact = numbered.filter(side).select("head", other="head", certain=True, score=np.inf)
    best = pl.concat([exact, variants.select(exact.columns)]).sort("certain", "score", "other", descending=True)
    found = numbered.filter(~side).join(best.unique("head", keep="first"), on="head", maintain_order="left")
    return found.select("certain", id=both["id"].gather(found["id"]), other=both["id"].gather(found["other"]))


def _judge_across(rows: pl.DataFrame, first_item: int, profile: Profile) -> pl.DataFrame:
    """Judge the likely pairs of a row before `first_item` and a row from there on."""
    pairs, judge = propose_pairs(rows, profile, across=first_item), Judge(profile)
    copies = read_copies(rows, [*pairs.earlier.tolist(), *pairs.later.tolist()], profile)
    # Copies share a stem too, so only many rows with one stem show that it is generic.
    is_generic = rows.select(pl.len().over("question") > GENERIC_USES).to_series()
    matches = []
    for other, row in zip(pairs.earlier.tolist(), pairs.later.tolist(), strict=True):
        verdict, score, _ = judge.compare(copies[other], copies[row], GENERIC_USES if is_generic[row] else 0)
        if verdict != APART:
            matches.append((row, other, verdict == MERGE, score))
    offers = offer_rewordings(rows, np.arange(rows.height), judge, profile)
    matches += [(row, other, False, score) for other, row, score in offers if other < first_item <= row]
    return pl.DataFrame(matches, MATCHES, orient="row")
