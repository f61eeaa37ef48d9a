"""What can keep an item from getting its key. A build and the coordinator's queue rank these in the same way."""

import polars as pl

from schemas.ledger import Reason

# The gravest first. An item with several troubles is listed under its gravest.
TROUBLES = (
    Reason.REJECTED,
    Reason.ANSWER_CONFLICT,
    Reason.KEY_DISPUTED,
    Reason.FLAGGED,
    Reason.EDIT_CONFLICT,
    Reason.SOURCE_CHANGED,
    Reason.DISAGREED,
    Reason.UNSURE,
    Reason.INVALID_VOTE,
    Reason.KEY_SHOWS,
    Reason.AWAITING_VOTES,
)
RANKS = {reason.value: rank for rank, reason in enumerate(TROUBLES)}
# The trouble that each of a ballot's verdicts means, if no other copy gives the item a key.
UNSETTLED = {
    "disagreed": Reason.DISAGREED,
    "flagged": Reason.FLAGGED,
    "unsure": Reason.UNSURE,
    "invalid": Reason.INVALID_VOTE,
}


def rank_trouble(reason: pl.Expr) -> pl.Expr:
    """Give each reason's place in TROUBLES."""
    return reason.replace_strict(RANKS, default=None, return_dtype=pl.Int32)
