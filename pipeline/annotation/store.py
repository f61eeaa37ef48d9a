"""state/annotation.sqlite: assignments, votes and decisions. A `copy` is the id of one source row."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from pipeline.project import Project
from pipeline.util.files import digest_path
from schemas.errors import UserError

if TYPE_CHECKING:
    import polars as pl

Row = dict[str, Any]

# Raised whenever TABLES gains a table, which an older file then gets when it is opened.
LAYOUT = 2
NEW_TICKET = "hex(randomblob(12))"

TABLES = f"""
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value TEXT);
INSERT OR IGNORE INTO marks VALUES ('assignments', NULL), ('votes', NULL);

CREATE TABLE IF NOT EXISTS assignments (
    copy TEXT PRIMARY KEY,
    batch TEXT NOT NULL,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    reassigned INTEGER NOT NULL DEFAULT 0,  -- how many times a seat has changed hands
    -- What the annotators are shown. Null until a build meets an imported assignment's copy.
    digest TEXT,
    question TEXT,
    options TEXT,  -- JSON, in the order shown
    positions TEXT,  -- JSON: each shown option's position in the source; null if they are in the source's order
    subdomain TEXT,
    language TEXT,
    url TEXT,
    document TEXT,
    page INTEGER,
    -- JSON: the order in which the app alone shows `options`. An imported assignment of a keyed copy keeps the source's
    -- order, which the letters of a votes file follow, and which may put the right option first.
    disguise TEXT,
    ticket TEXT UNIQUE  -- what a browser calls this text: an id would let an annotator look the key up
);
CREATE INDEX IF NOT EXISTS assignments_by_batch ON assignments (batch);
CREATE INDEX IF NOT EXISTS assignments_by_first ON assignments (first);
CREATE INDEX IF NOT EXISTS assignments_by_second ON assignments (second);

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
    revision INTEGER NOT NULL DEFAULT 0,  -- counted by the browser, so that a late retry cannot undo a newer vote
    PRIMARY KEY (copy, annotator)
) WITHOUT ROWID;

-- The order in which copies were voted on, so that a reader can catch up without reading every vote.
CREATE TABLE IF NOT EXISTS turns (turn INTEGER PRIMARY KEY, copy TEXT NOT NULL);
CREATE TRIGGER IF NOT EXISTS turn_on_insert AFTER INSERT ON votes WHEN NOT NEW.from_file
BEGIN INSERT INTO turns (copy) VALUES (NEW.copy); END;
CREATE TRIGGER IF NOT EXISTS turn_on_update AFTER UPDATE ON votes WHEN NOT NEW.from_file
BEGIN INSERT INTO turns (copy) VALUES (NEW.copy); END;

-- Questions with known keys, slipped into batches. They have tables of their own, which no later stage reads.
CREATE TABLE IF NOT EXISTS checks (
    ticket TEXT PRIMARY KEY DEFAULT ({NEW_TICKET}),
    batch TEXT NOT NULL,
    copy TEXT NOT NULL,
    place REAL NOT NULL,  -- how far through the batch it comes, from 0 to 1
    question TEXT NOT NULL,
    options TEXT NOT NULL,  -- JSON, in the order shown
    language TEXT,
    answer TEXT NOT NULL,
    UNIQUE (batch, copy)
);

CREATE TABLE IF NOT EXISTS check_votes (
    ticket TEXT NOT NULL,
    annotator TEXT NOT NULL,
    choice TEXT,
    flagged INTEGER NOT NULL,
    flag TEXT,
    note TEXT,
    edits TEXT,
    ms INTEGER,
    revision INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (ticket, annotator)
) WITHOUT ROWID;

-- An adjudicator's word on a whole item, given on one copy with its options in the source's order.
CREATE TABLE IF NOT EXISTS rulings (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- the highest wins within an item
    copy TEXT NOT NULL UNIQUE,
    digest TEXT NOT NULL,  -- the ruling lapses if the source's text changes
    choice TEXT,  -- null rejects the item
    edits TEXT,
    note TEXT,
    decision TEXT,  -- shared by the rows that one decision wrote, which are undone together
    made_at REAL  -- Unix time
);

-- The keys that lay before the adjudicator: each a position among the options of a raw text.
CREATE TABLE IF NOT EXISTS weighed (
    decision TEXT NOT NULL,
    digest TEXT NOT NULL,
    claimed INTEGER NOT NULL,
    upheld INTEGER NOT NULL,
    PRIMARY KEY (decision, digest, claimed)
);

CREATE TABLE IF NOT EXISTS pairs (
    a TEXT NOT NULL,
    b TEXT NOT NULL,
    same INTEGER NOT NULL,
    decision TEXT,
    made_at REAL,
    PRIMARY KEY (a, b)
);

-- Rows of `pairs` wait here while a source gives one of their ids to another text than was judged.
CREATE TABLE IF NOT EXISTS lapsed_pairs (
    a TEXT NOT NULL,
    b TEXT NOT NULL,
    same INTEGER NOT NULL,
    decision TEXT,
    made_at REAL,
    a_digest TEXT,
    b_digest TEXT,
    PRIMARY KEY (a, b, a_digest, b_digest)
);

CREATE TABLE IF NOT EXISTS links (person TEXT PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE);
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


class StoreError(UserError):
    """The file is damaged or locked, or its disk is full."""


@contextmanager
def open_store(project: Project, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction: a consistent view, and with `write`, changes that are on disk when the block ends."""
    path = project.state / "annotation.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as store:
            store.execute("PRAGMA synchronous = FULL")
            # A whole file of assignments or votes is one transaction, whose pages should not spill to disk.
            store.execute("PRAGMA cache_size = -65536")
            store.execute("PRAGMA temp_store = MEMORY")
            if store.execute("PRAGMA user_version").fetchone()[0] < LAYOUT:
                store.execute("PRAGMA journal_mode = WAL")
                store.executescript(f"BEGIN IMMEDIATE; {TABLES} {TRIGGERS} PRAGMA user_version = {LAYOUT}; COMMIT;")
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


def iterate_rows(store: sqlite3.Connection, query: str, values: Sequence[object] | Row = ()) -> Iterator[Row]:
    cursor = store.execute(query, values)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def read_rows(store: sqlite3.Connection, query: str, values: Sequence[object] | Row = ()) -> list[Row]:
    return list(iterate_rows(store, query, values))


def put_row(store: sqlite3.Connection, table: str, row: Row) -> None:
    """Add the row, in place of any that has its key."""
    places = ", ".join("?" * len(row))
    store.execute(f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({places})", tuple(row.values()))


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


def fingerprint_imports(project: Project) -> object:
    """Changes when an import adds assignments, whose items subsample must then let through."""
    with open_store(project) as store:
        return get_mark(store, "imports")


def fingerprint_assignments(project: Project) -> object:
    with open_store(project) as store:
        return get_mark(store, "assignments")


def fingerprint_votes(project: Project) -> object:
    file = project.settings.annotation.votes
    with open_store(project) as store:
        marks = get_mark(store, "assignments"), get_mark(store, "votes")
    # Label overrides also say what an annotator's subdomain edit means.
    return marks, file, file and digest_path(project.folder / file), project.settings.labels.model_dump()
