"""What a build counts: assignments, votes, rulings and pair decisions, as tables."""

import polars as pl

from pipeline.annotation.store.connection import Store, read_frame
from pipeline.tables.batches import tabulate_rows
from schemas.tables import PAIR_DECISIONS, lay_out

ASSIGNMENTS = lay_out(
    {
        "copy": pl.String,
        "batch": pl.String,
        "first": pl.String,
        "second": pl.String,
        "second_waits": pl.Boolean,
        "digest": pl.String,  # of the raw text that was shown; null if the app shows nothing
        "option_count": pl.Int32,
        "positions": pl.List(pl.Int32),  # where each shown option is in the copy; null for the copy's own order
        "subdomain": pl.String,
    }
)
VOTES = lay_out(
    {
        "copy": pl.String,
        "annotator": pl.String,
        "choice": pl.String,
        "flagged": pl.Boolean,
        "flag": pl.String,
        "edits": pl.String,  # JSON
    }
)
# The ruling with the highest number wins within an item. A null choice rejects the item.
RULINGS = lay_out({"number": pl.Int64} | dict.fromkeys(("copy", "digest", "choice", "edits", "decision"), pl.String))
# The keys that the adjudicator saw. Each is a position among the options of a raw text.
WEIGHED = lay_out({"decision": pl.String, "digest": pl.String, "claimed": pl.Int32, "upheld": pl.Boolean})


def read_assignments(store: Store, after_turn: int | None = None) -> pl.DataFrame:
    """Return all ASSIGNMENTS, or only those that were voted on after a turn."""
    columns = ", ".join(ASSIGNMENTS).replace("option_count", "json_array_length(options)")
    query = f"SELECT {columns} FROM assignments {_narrow(after_turn)}"
    table = tabulate_rows(store.execute(query), dict(ASSIGNMENTS) | {"positions": pl.String})
    return table.with_columns(pl.col("positions").str.json_decode(ASSIGNMENTS["positions"]))


def read_votes(store: Store, after_turn: int | None = None) -> pl.DataFrame:
    """Return all VOTES, or only those on the copies that were voted on after a turn."""
    return read_frame(store, f"votes {_narrow(after_turn)}", **VOTES)


def read_rulings(store: Store) -> pl.DataFrame:
    """Return the RULINGS in force, the latest last."""
    return read_frame(store, "rulings ORDER BY number", **RULINGS)


def read_weighed_keys(store: Store) -> pl.DataFrame:
    """Return the WEIGHED keys of the rulings in force."""
    return read_frame(store, "weighed WHERE decision IN (SELECT decision FROM rulings) ORDER BY 1, 2, 3", **WEIGHED)


def read_pairs(store: Store) -> pl.DataFrame:
    """Return the PAIR_DECISIONS in force, the latest last."""
    return read_frame(store, "pairs ORDER BY made_at, a, b", **PAIR_DECISIONS)


def _narrow(after_turn: int | None) -> str:
    return "" if after_turn is None else f"WHERE copy IN (SELECT copy FROM turns WHERE turn > {after_turn:d})"
