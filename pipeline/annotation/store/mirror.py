"""Make the store mirror the assignments and votes files that project.toml names."""

import json
from typing import NamedTuple

import polars as pl

from pipeline.annotation.store.connection import Store, get_mark, read_frame, set_mark
from pipeline.tables.groups import is_among

# The file may correct an assignment, unless that would cost a vote cast in the app. Its letters follow the source's
# order, so it takes over a shuffled copy only while that has no votes, and the copy is then recorded anew.
ADD_ASSIGNMENT = """
INSERT INTO assignments (copy, batch, first, second) VALUES (?, ?, ?, ?)
ON CONFLICT DO UPDATE SET batch = excluded.batch, first = excluded.first, second = excluded.second,
    digest = iif(positions IS NULL, digest, NULL), positions = NULL
WHERE (batch, first, second) != (excluded.batch, excluded.first, excluded.second) AND NOT reassigned AND NOT EXISTS (
    SELECT 1 FROM votes WHERE votes.copy = excluded.copy
    AND (positions IS NOT NULL OR NOT from_file AND annotator NOT IN (excluded.first, excluded.second))
)
"""
REMOVE_UNSHOWN = """
DELETE FROM assignments WHERE copy = ?1 AND digest IS NULL
AND NOT EXISTS (SELECT 1 FROM votes WHERE votes.copy = ?1 AND NOT from_file)
"""
# As `Answer.flatten` gives them.
ANSWER_COLUMNS = {
    "choice": pl.String,
    "flagged": pl.Boolean,
    "flag": pl.String,
    "note": pl.String,
    "edits": pl.String,
    "ms": pl.Int64,
}
VOTE_COLUMNS = {"copy": pl.String, "annotator": pl.String, **ANSWER_COLUMNS}
# A vote cast in the app outranks the file's.
MIRROR_VOTE = f"INSERT OR IGNORE INTO votes ({', '.join(VOTE_COLUMNS)}, from_file) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1)"


class Seating(NamedTuple):
    """Who may vote on a copy, and which text and order they were shown. `positions` is JSON."""

    batch: str
    first: str
    second: str
    digest: str | None
    positions: str | None


def read_seats(store: Store) -> pl.DataFrame:
    """Return each assigned `copy`, with the fields of its `Seating`."""
    return read_frame(store, "assignments", **dict.fromkeys(("copy", *Seating._fields), pl.String))


def mirror_assignments(store: Store, seats: pl.DataFrame) -> None:
    """Add or correct the `batch`, `first` and `second` of each `copy`.

    A line that names no known copy is stored under a provisional name, which goes when the line has found its copy.
    """
    earlier = pl.Series("copy", json.loads(get_mark(store, "unshown assignments") or "[]"), pl.String).to_frame()
    store.executemany(REMOVE_UNSHOWN, earlier.filter(~is_among("copy", seats["copy"])).iter_rows())
    store.executemany(ADD_ASSIGNMENT, seats.select("copy", "batch", "first", "second").iter_rows())
    unshown = read_frame(store, "assignments WHERE digest IS NULL", copy=pl.String)
    set_mark(
        store, "unshown assignments", json.dumps(unshown.filter(is_among("copy", seats["copy"]))["copy"].to_list())
    )


def read_mirrored_votes(store: Store) -> pl.DataFrame:
    """Return the VOTE_COLUMNS of the votes that came from the votes file."""
    return read_frame(store, "votes WHERE from_file", **VOTE_COLUMNS)


def mirror_votes(store: Store, gone: pl.DataFrame, new: pl.DataFrame) -> None:
    """Remove the votes that the file no longer has, and add its new ones. Both tables have the VOTE_COLUMNS."""
    removal = "DELETE FROM votes WHERE copy = ? AND annotator = ? AND from_file"
    store.executemany(removal, gone.select("copy", "annotator").iter_rows())
    store.executemany(MIRROR_VOTE, new.select(*VOTE_COLUMNS).sort("copy", "annotator").iter_rows())
