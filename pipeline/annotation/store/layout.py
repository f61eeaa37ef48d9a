"""The tables of the annotation store."""

import sqlite3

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
    revision INTEGER NOT NULL DEFAULT 0,  -- when it was last changed, in milliseconds of Unix time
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
    digest TEXT NOT NULL,  -- of the raw text that the adjudicator saw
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

HISTORY_TABLES = """
-- Every vote as it was sent. `votes` and `check_votes` hold the latest choice, flag and edits among these.
CREATE TABLE vote_history (
    question TEXT NOT NULL,  -- a copy, or the ticket of a check item
    annotator TEXT NOT NULL,
    revision INTEGER NOT NULL,
    changed TEXT NOT NULL,  -- the parts that the person set, with spaces between them
    choice TEXT, flagged INTEGER NOT NULL, flag TEXT, note TEXT, edits TEXT, ms INTEGER
);
CREATE INDEX vote_history_by_question ON vote_history (question, annotator);

-- The seats that people had before their work was reassigned. Their votes may still be on their way.
CREATE TABLE handovers (
    annotator TEXT NOT NULL, copy TEXT NOT NULL, batch TEXT NOT NULL, seat TEXT NOT NULL, PRIMARY KEY (annotator, copy)
);
CREATE INDEX handovers_by_copy ON handovers (copy);
CREATE INDEX assignments_that_wait ON assignments (second) WHERE second_waits;

-- Every decision, with one row for each copy or pair that it is about.
-- `rulings` and `pairs` hold the last row of each copy or pair that is not undone.
CREATE TABLE decision_history (
    id INTEGER PRIMARY KEY,
    decision TEXT NOT NULL,
    copy TEXT NOT NULL,
    other TEXT NOT NULL DEFAULT '',  -- the second copy of a pair
    same INTEGER,
    -- As in `rulings`. They are null on the other copies of a case, whose earlier rulings this one replaces.
    number INTEGER, digest TEXT, choice TEXT, edits TEXT, note TEXT,
    reason TEXT,  -- why the case was in the queue
    made_at REAL NOT NULL,
    recorded_at REAL NOT NULL,  -- later than `made_at` if it was imported
    undone_at REAL
);
CREATE INDEX decision_history_by_copy ON decision_history (copy, other);
CREATE INDEX decision_history_by_decision ON decision_history (decision);
CREATE INDEX decision_history_by_number ON decision_history (number);
CREATE INDEX decision_history_undone ON decision_history (undone_at) WHERE undone_at IS NOT NULL;
"""

# Format 1 kept only the latest votes and decisions. They begin the history.
FILL_HISTORY = """
INSERT INTO vote_history
SELECT copy, annotator, revision, 'choice flag edits', choice, flagged, flag, note, edits, ms
FROM votes WHERE NOT from_file UNION ALL
SELECT ticket, annotator, revision, 'choice flag edits', choice, flagged, flag, note, edits, ms FROM check_votes;

UPDATE rulings SET decision = lower(hex(randomblob(16))) WHERE decision IS NULL;
UPDATE pairs SET decision = lower(hex(randomblob(16))) WHERE decision IS NULL;
INSERT INTO decision_history (decision, copy, other, same, number, digest, choice, edits, note, made_at, recorded_at)
SELECT *, made_at FROM (
    SELECT decision, copy, '', NULL, number, digest, choice, edits, note, coalesce(made_at, 0) AS made_at FROM rulings
    UNION ALL SELECT decision, a, b, same, NULL, NULL, NULL, NULL, NULL, coalesce(made_at, 0) FROM pairs
) ORDER BY made_at, number;
"""

# Each step brings a file to the layout of its number. A new file takes all of them.
STEPS = {
    2: TABLES + TRIGGERS,
    3: """
    -- While this is set, the second annotator is not shown the item: one vote and a model may be enough.
    ALTER TABLE assignments ADD COLUMN second_waits INTEGER NOT NULL DEFAULT 0;
    """,
    4: HISTORY_TABLES + FILL_HISTORY,
}


def upgrade(store: sqlite3.Connection) -> None:
    """Give the file today's tables, in one transaction. Several processes may try this at once."""
    if _read_layout(store) >= max(STEPS):
        return
    store.execute("PRAGMA journal_mode = WAL")
    store.execute("BEGIN IMMEDIATE")
    for layout, script in STEPS.items():
        if _read_layout(store) < layout:
            _run_script(store, f"{script} PRAGMA user_version = {layout};")
    store.execute("COMMIT")


def _read_layout(store: sqlite3.Connection) -> int:
    return int(store.execute("PRAGMA user_version").fetchone()[0])


def _run_script(store: sqlite3.Connection, script: str) -> None:
    """Unlike `executescript`, this keeps the transaction open."""
    statement = ""
    for part in script.split(";"):
        statement += part + ";"
        if sqlite3.complete_statement(statement):
            store.execute(statement)
            statement = ""
