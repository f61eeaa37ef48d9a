"""Open the annotation store, and read or write its rows."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from pipeline.annotation.store.layout import upgrade
from pipeline.project import Project
from schemas.errors import UserError

if TYPE_CHECKING:
    import polars as pl

Row = dict[str, Any]
# An open transaction. Code outside this package only passes it on.
Store = sqlite3.Connection


class StoreError(UserError):
    """The file is damaged or locked, or its disk is full."""


@contextmanager
def open_store(project: Project, *, write: bool = False) -> Iterator[Store]:
    """Open one transaction. With `write`, its changes are on disk when the block ends."""
    path = project.state / "annotation.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as store:
            store.execute("PRAGMA synchronous = FULL")
            # A whole file of assignments or votes is one transaction, whose pages should not spill to disk.
            store.execute("PRAGMA cache_size = -65536")
            store.execute("PRAGMA temp_store = MEMORY")
            upgrade(store)
            store.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield store
            store.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
            raise
        raise StoreError(f"Cannot use {path}: {error}.") from error


@contextmanager
def hold_open(project: Project) -> Iterator[None]:
    """Keep transactions cheap: SQLite folds its log into the file whenever the last connection closes."""
    with open_store(project) as store:
        get_mark(store, "votes")
        store.execute("COMMIT")
        yield
        store.execute("BEGIN")


def iterate_rows(store: Store, query: str, values: Sequence[object] | Row = ()) -> Iterator[Row]:
    """Yield the rows of a query, each as a dict by column name."""
    cursor = store.execute(query, values)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def read_rows(store: Store, query: str, values: Sequence[object] | Row = ()) -> list[Row]:
    """Return the rows of a query, each as a dict by column name."""
    return list(iterate_rows(store, query, values))


def put_row(store: Store, table: str, row: Row) -> None:
    """Add the row, in place of any that has its key."""
    places = ", ".join("?" * len(row))
    store.execute(f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({places})", tuple(row.values()))


def get_mark(store: Store, name: str) -> str | None:
    """Return a small named value that the store keeps, such as the address that the app was served at."""
    row = store.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_mark(store: Store, name: str, value: str) -> None:
    """Keep a small named value."""
    store.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))


def read_frame(store: Store, table: str, **columns: "pl.DataType | type[pl.DataType]") -> "pl.DataFrame":
    """Return these columns of a table, with these types."""
    from pipeline.tables.batches import tabulate_rows

    return tabulate_rows(store.execute(f"SELECT {', '.join(columns)} FROM {table}"), columns)
