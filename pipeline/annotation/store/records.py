"""Every row of the store that is about one copy, for `imtihan explain`."""

from collections.abc import Iterable

from pipeline.annotation.store.connection import Row, Store, read_rows

QUERIES = {
    **{table: f"SELECT * FROM {table} WHERE copy = ?" for table in ("assignments", "votes", "rulings")},
    "pairs": "SELECT * FROM pairs WHERE ? IN (a, b)",
}


def read_records(store: Store, copies: Iterable[str]) -> dict[str, list[Row]]:
    """Return the rows about these copies, by table and with all their columns."""
    names = list(copies)
    return {
        table: [row for copy in names for row in read_rows(store, query, (copy,))] for table, query in QUERIES.items()
    }
