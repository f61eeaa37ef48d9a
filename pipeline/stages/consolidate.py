"""Choose the copy whose wording each item is released in, and match the items again, now that all have answers.

Edits and answers reveal duplicates that the first pass could not settle.
"""

import polars as pl

from pipeline.annotation.pair_decisions import read_pair_decisions
from pipeline.annotation.store.fingerprints import fingerprint_pairs
from pipeline.duplicates import find_conflicts, group_exact, group_fuzzy, list_merges
from pipeline.duplicates.exclusion import drop_excluded_copies
from pipeline.duplicates.remembered import recall_judge
from pipeline.identity.fellows import remember_items
from pipeline.project import Project
from pipeline.release.identity import rank_released_copies
from pipeline.stages.stage import Stage
from pipeline.tables.groups import add_columns, any_copy, first_copy, is_among, remove_items
from pipeline.tables.result import Result
from schemas.ledger import Reason
from schemas.vote import KeyBasis

# The columns that matching needs, and those that say whether a ruling settles a conflict.
COMPARED = ("lasting_id", "question", "options", "answer", "key_basis", "claim", "weighed")
IS_RULED = pl.col("key_basis").eq_missing(KeyBasis.ADJUDICATED.value)
ENDS = pl.struct(pl.min_horizontal("a", "b"), b=pl.max_horizontal("a", "b"))


def consolidate(items: pl.DataFrame, review: pl.DataFrame, excluded: pl.DataFrame, project: Project) -> Result:
    """Add `chosen`, merge the items that turn out to be one, and hold those whose answers then differ."""
    profile = project.profile
    wanted = drop_excluded_copies(items, review, excluded, profile)
    copies = _choose_copies(rank_released_copies(wanted.kept, project))
    chosen = copies.select(*COMPARED, id="item_id").filter(copies["chosen"])
    decisions = _rename_pairs(read_pair_decisions(project), copies.select(old="id", new="item_id"))
    judge = recall_judge(project)
    grouped, doubts = group_fuzzy(group_exact(chosen, profile), profile, decisions, judge=judge)

    # A ruling also decides for the duplicates that are found only now, if the coordinator has seen their keys.
    joined = grouped.filter(pl.col("item_id").is_duplicated())
    is_unweighed = ~first_copy(pl.col("weighed")).list.contains(pl.col("claim")).fill_null(True)
    conflicts = find_conflicts(joined.filter(IS_RULED | ~any_copy(IS_RULED) | is_unweighed), profile)
    remember_items(joined, project, "joined_items")
    moves = grouped.select(old="id", new="item_id", why="merged_by")
    copies = add_columns(copies, moves.rename({"old": "item_id"}), "item_id")
    copies = _choose_copies(copies.with_columns(item_id="new", merged_by=pl.coalesce("merged_by", "why")))

    held = pl.when(is_among("item_id", conflicts) & pl.col("answer").is_not_null())
    detail = "this copy's answer is " + pl.col("options").list.get(pl.col("answer"), null_on_oob=True)
    copies = copies.select(*items.columns, "chosen").drop("claim", "weighed")
    result = remove_items(copies, held.then(pl.lit(Reason.ANSWER_CONFLICT.value)), detail)
    pairs = _rename_pairs(pl.concat([doubts, wanted.tables["review"]]), moves)
    # A pair that both passes offer keeps its second score, which takes the answers into account.
    pairs = pairs.filter(ENDS.is_first_distinct()).sort("score", descending=True, maintain_order=True)
    # A pair from the first pass may have been decided under the name that its item gets only now.
    decided = _rename_pairs(decisions, moves).select(ENDS).to_series()
    tables = {
        "review": pairs.filter(~ENDS.is_in(decided.implode())),
        "merges": list_merges(grouped),
        "judgements": judge.list_judgements(),
    }
    return Result(result.kept, pl.concat([wanted.verdicts, result.verdicts]), tables, wanted.notes)


def _choose_copies(copies: pl.DataFrame) -> pl.DataFrame:
    """Mark one copy of each item as `chosen`. The item is released in the wording of that copy.

    Among the copies with a key, it is the one with a ruling, else the one that was released before, else the oldest.
    """
    keyed = copies.select("id", "item_id", "key_basis", "seniority").filter(copies["answer"].is_not_null())
    ranked = keyed.sort(~IS_RULED, "seniority", nulls_last=True, maintain_order=True)
    return copies.with_columns(chosen=is_among("id", ranked.filter(pl.col("item_id").is_first_distinct())["id"]))


def _rename_pairs(pairs: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    names = names.filter(pl.col("old") != pl.col("new"))
    return pairs.with_columns(pl.col("a", "b").replace(names["old"], names["new"])).filter(pl.col("a") != pl.col("b"))


STAGE = Stage(
    "consolidate", consolidate, reads=lambda project: (project.settings.labels.model_dump(), fingerprint_pairs(project))
)
