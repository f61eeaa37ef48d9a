"""Apply the rule of consensus.py to a table of items, and keep its decisions as a table.

An item is decided again only if its ballots have changed. Items are taken in batches, which bounds the memory.
"""

import polars as pl

from pipeline.annotation.consensus import Decision, decide_items
from pipeline.annotation.edits import apply_edits
from pipeline.annotation.gathering import Gatherer
from pipeline.annotation.item_evidence import CLAIMS
from pipeline.project import Project
from pipeline.tables.groups import any_copy, is_among
from schemas.tables import lay_out
from schemas.vote import KeyBasis

ITEMS_IN_A_BATCH = 40_000
# The columns that the consensus stage sets. The last two stay there, and the two before them end at consolidate.
DECIDED = lay_out(
    {
        "answer": pl.Int32,  # null on a copy that cannot be released by itself
        "key_basis": pl.String,
        "claim": pl.UInt64,  # the key that an adjudicator sees on this copy, as one of `item_evidence.CLAIMS`
        "weighed": pl.List(pl.UInt64),  # on the copy with the item's ruling: the claims that the adjudicator saw
        "reason": pl.String,
        "detail": pl.String,
    }
)
# Each is null unless an edit has changed it.
EDITED = lay_out({"question": pl.String, "options": pl.List(pl.String), "subdomain": pl.String, "domain": pl.String})
# A line for every row of the items, in their order.
DECISIONS = lay_out(
    {
        "row": pl.UInt32,
        "ballots": pl.UInt64,  # see `Gatherer.digest_ballots`
        **DECIDED,
        **EDITED,
    }
)


def update_decisions(earlier: pl.DataFrame, items: pl.DataFrame, gatherer: Gatherer, project: Project) -> pl.DataFrame:
    """Return the DECISIONS on `items`. `earlier` are those on the same items with other ballots, or an empty table."""
    digests = gatherer.digest_ballots()
    rows = items.select("item_id", "lasting_id").with_row_index("row")
    rows = rows.join(digests, on="lasting_id", how="left", maintain_order="left")
    ballots = rows["ballots"]
    if earlier.height:
        rows = rows.filter(any_copy(pl.col("ballots").ne_missing(earlier["ballots"])))
    batches = rows.select("row", batch=(pl.col("item_id").rank("dense") - 1) // ITEMS_IN_A_BATCH).partition_by("batch")
    decided = [_decide_rows(items[batch["row"]], gatherer, project).with_columns(batch["row"]) for batch in batches]
    kept = earlier.filter(~is_among("row", rows["row"]))
    return pl.concat([kept, *decided], how="diagonal").sort("row").rechunk().with_columns(ballots)


def apply_decisions(items: pl.DataFrame, decisions: pl.DataFrame) -> pl.DataFrame:
    """Return the items with their edits applied, and with the DECIDED columns."""
    edited = items.with_columns(pl.coalesce(pl.lit(decisions[name]), name) for name in EDITED)
    return edited.with_columns(decisions.select(DECIDED.names()))


def _decide_rows(rows: pl.DataFrame, gatherer: Gatherer, project: Project) -> pl.DataFrame:
    """The DECIDED and EDITED columns for these rows, which are whole items."""
    evidence = gatherer.gather_evidence(rows)
    edited, edit_faults = apply_edits(rows, evidence.items, project)
    decided = _add_decisions(edited, decide_items(evidence, edit_faults, project.profile))
    changed = (pl.when(pl.col(name).ne_missing(pl.lit(rows[name]))).then(name) for name in EDITED)
    return decided.select(*DECIDED, *changed)


def _add_decisions(items: pl.DataFrame, decisions: list[Decision]) -> pl.DataFrame:
    """Add the DECIDED columns. A row without a decision keeps its source's key."""
    rows, weighed = [], []
    for decision in decisions:
        answers = {key.row: (key.position, basis.value) for key, basis in decision.answers}
        troubles = {row: (reason.value, detail) for row, reason, detail in reversed(decision.troubles)}
        for copy in decision.item.copies:
            claim = next((claim for _, claim in copy.list_claims()), None)
            rows.append((copy.row, *answers.get(copy.row, (None, None)), claim, *troubles.get(copy.row, (None, None))))
            weighed.append(copy.ruling.weighed if copy.ruling and copy is decision.item.ruled else None)
    layout = {"row": pl.UInt32} | {name: kind for name, kind in DECIDED.items() if name != "weighed"}
    decided = pl.DataFrame(rows, layout, orient="row").with_columns(
        weighed=pl.Series(weighed, dtype=DECIDED["weighed"])
    )
    undecided = items.with_row_index("row").with_columns(
        *(pl.lit(None, DECIDED[name]).alias(name) for name in ("weighed", "reason", "detail")),
        key_basis=pl.lit(KeyBasis.SOURCE.value),
        claim=CLAIMS.list.get("answer"),
    )
    return undecided.update(decided, on="row", include_nulls=True, maintain_order="left").drop("row")
