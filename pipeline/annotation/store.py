"""state/annotation.sqlite: assignments, votes and decisions. A `copy` is the id of one source row."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from pipeline.files import digest_path
from pipeline.project import Project
from schemas.errors import UserError

if TYPE_CHECKING:
    import polars as pl

TABLES = """
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value TEXT);
INSERT OR IGNORE INTO marks VALUES ('assignments', NULL), ('votes', NULL);

CREATE TABLE IF NOT EXISTS assignments (
    copy TEXT PRIMARY KEY,
    batch TEXT NOT NULL,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    reassigned INTEGER NOT NULL DEFAULT 0,
    -- What the annotators are shown. Null until a build meets an imported assignment's copy.
    digest TEXT,
    question TEXT,
    options TEXT,  -- JSON, in the order shown
    positions TEXT,  -- JSON: each shown option's position in the source; null if they are in the source's order
    subdomain TEXT,
    language TEXT,
    url TEXT,
    document TEXT,
    page INTEGER
);

CREATE TABLE IF NOT EXISTS votes (
    copy TEXT NOT NULL,
    annotator TEXT NOT NULL,
    choice TEXT,
    flagged INTEGER NOT NULL,
    flag TEXT,
    note TEXT,
    edits TEXT,  -- JSON
    ms INTEGER,
    from_file INTEGER NOT NULL DEFAULT 0,  -- mirrors a line of the project's votes file
    PRIMARY KEY (copy, annotator)
) WITHOUT ROWID;

-- An adjudicator's word on a whole item, given on one copy with its options in the source's order.
CREATE TABLE IF NOT EXISTS rulings (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- the highest wins within an item
    copy TEXT NOT NULL UNIQUE,
    digest TEXT NOT NULL,  -- the ruling lapses if the source's text changes
    choice TEXT,  -- null rejects the item
    edits TEXT,
    note TEXT
);

CREATE TABLE IF NOT EXISTS pairs (a TEXT NOT NULL, b TEXT NOT NULL, same INTEGER NOT NULL, PRIMARY KEY (a, b));
"""

# Every change leaves a new random mark, which tells the runner that the stages that read the table are outdated.
TRIGGERS = "".join(
    f"CREATE TRIGGER IF NOT EXISTS mark_{table}_{event} AFTER {event} ON {table} {condition.format(row=row)} "
    f"BEGIN UPDATE marks SET value = hex(randomblob(8)) WHERE name = '{mark}'; END;"
    for table, mark, condition in (
        ("assignments", "assignments", ""),
        ("votes", "votes", "WHEN NOT {row}.from_file"),
        ("rulings", "votes", ""),
    )
    for event, row in (("insert", "NEW"), ("update", "NEW"), ("delete", "OLD"))
)


@contextmanager
def open_store(project: Project, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction: a consistent view, and with `write`, changes that are on disk when the block ends."""
    path = project.state / "annotation.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as store:
            store.execute("PRAGMA synchronous = FULL")
            if not store.execute("PRAGMA user_version").fetchone()[0]:
                store.execute("PRAGMA journal_mode = WAL")
                store.executescript(f"BEGIN IMMEDIATE; {TABLES} {TRIGGERS} PRAGMA user_version = 1; COMMIT;")
            store.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield store
            store.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
            raise
        raise UserError(f"Cannot use {path}: {error}.") from error


def get_mark(store: sqlite3.Connection, name: str) -> str | None:
    row = store.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_mark(store: sqlite3.Connection, name: str, value: str) -> None:
    store.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))


def read_frame(store: sqlite3.Connection, table: str, **columns: "type[pl.DataType]") -> "pl.DataFrame":
    import polars as pl

    rows = store.execute(f"SELECT {', '.join(columns)} FROM {table}").fetchall()
    return pl.DataFrame(rows, schema=columns, orient="row")


def read_pair_decisions(project: Project) -> "pl.DataFrame":
    import polars as pl

    with open_store(project) as store:
        return read_frame(store, "pairs ORDER BY a, b", a=pl.String, b=pl.String, same=pl.Boolean)


def fingerprint_pairs(project: Project) -> object:
    with open_store(project) as store:
        return store.execute("SELECT a, b, same FROM pairs ORDER BY a, b").fetchall()


def fingerprint_assignments(project: Project) -> object:
    with open_store(project) as store:
        return get_mark(store, "assignments")


def fingerprint_votes(project: Project) -> object:
    file = project.settings.annotation.votes
    with open_store(project) as store:
        marks = get_mark(store, "assignments"), get_mark(store, "votes")
    # Label overrides also say what an annotator's subdomain edit means.
    return marks, file, file and digest_path(project.folder / file), project.settings.labels.model_dump()
