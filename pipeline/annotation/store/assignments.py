"""What a build writes when it hands out work: batches, and the text that the app shows for each copy."""

from collections.abc import Iterable

import polars as pl

from pipeline.annotation.store.connection import Store, read_frame
from pipeline.annotation.store.layout import NEW_TICKET
from schemas.tables import lay_out

# The columns of `assignments` that say what is shown. The table's definition explains them. Lists are JSON.
TEXT = ("question", "options")
ORIGIN = ("url", "document", "page")
SHOWN = lay_out(
    dict.fromkeys(("copy", "digest", *TEXT, "positions", "disguise", "subdomain", "language"), pl.String)
    | {"url": pl.String, "document": pl.String, "page": pl.Int32}
)
IS_IN_ORDER = "NOT EXISTS (SELECT 1 FROM json_each(positions) WHERE key != value)"
IS_UNFINISHED = "(SELECT count(*) FROM votes WHERE votes.copy = assignments.copy) < 2"


def read_assigned(store: Store) -> pl.DataFrame:
    """Return each assignment's `copy`, `digest` and origin."""
    text = pl.String
    return read_frame(store, "assignments", copy=text, digest=text, url=text, document=text, page=pl.Int32)


def read_unfinished(store: Store) -> pl.DataFrame:
    """Return the `copy`, text and `positions` of each shown assignment that lacks a vote."""
    columns = dict.fromkeys(("copy", *TEXT, "positions"), pl.String)
    return read_frame(store, f"assignments WHERE digest IS NOT NULL AND {IS_UNFINISHED}", **columns)


def count_loads(store: Store) -> list[tuple[str, str, int]]:
    """Return each pair of annotators, with the number of copies that they share."""
    return store.execute("SELECT first, second, count(*) FROM assignments GROUP BY 1, 2").fetchall()


def list_batch_names(store: Store) -> set[str]:
    """Return the names that are taken."""
    return {batch for (batch,) in store.execute("SELECT DISTINCT batch FROM assignments")}


def add_assignments(store: Store, seats: Iterable[tuple[str, str, str, str]]) -> None:
    """Add each (copy, batch, first, second). The app shows it once `record_shown` has given it a text."""
    store.executemany("INSERT INTO assignments (copy, batch, first, second) VALUES (?, ?, ?, ?)", seats)


def record_shown(store: Store, shown: pl.DataFrame) -> None:
    """Store what the app is to show, from a table with the SHOWN columns, under new tickets."""
    _update(store, shown.select(SHOWN.names()), f"ticket = {NEW_TICKET}")


def revise_shown(store: Store, changes: pl.DataFrame) -> None:
    """Set some of the SHOWN columns for each `copy`. The tickets stay, so that an open page can still vote."""
    _update(store, changes)


def hide_unfinished(store: Store, copies: Iterable[str]) -> None:
    """Take these copies out of the app, unless they were shuffled or both votes are in. Their votes stay."""
    store.executemany(
        "UPDATE assignments SET digest = NULL, question = NULL, options = NULL, disguise = NULL, ticket = NULL "
        f"WHERE copy = ? AND digest IS NOT NULL AND {IS_IN_ORDER} AND {IS_UNFINISHED}",
        ((copy,) for copy in copies),
    )


def set_second_waits(store: Store, changes: pl.DataFrame) -> None:
    """Set `second_waits` for each `copy`."""
    _update(store, changes.select("copy", "second_waits"))


def open_all_second_seats(store: Store) -> None:
    """Show every assignment to its second annotator."""
    store.execute("UPDATE assignments SET second_waits = 0 WHERE second_waits")


def _update(store: Store, changes: pl.DataFrame, *more: str) -> None:
    names = [name for name in changes.columns if name != "copy"]
    settings = ", ".join([*(f"{name} = ?" for name in names), *more])
    store.executemany(f"UPDATE assignments SET {settings} WHERE copy = ?", changes.select(*names, "copy").iter_rows())
