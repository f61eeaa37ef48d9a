"""The history of the coordinator's decisions. It decides what `rulings` and `pairs` hold, which builds read."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from time import time

import polars as pl

from pipeline.annotation.store.connection import Row, Store, put_row, read_frame, read_rows
from schemas.vote import PairDecision, Ruling, write_edits

LATEST = "SELECT max(id) FROM decision_history WHERE copy = :copy AND other = :other AND undone_at IS NULL"
ENFORCE_RULING = (
    "DELETE FROM rulings WHERE copy = :copy",
    f"""INSERT INTO rulings (number, copy, digest, choice, edits, note, decision, made_at)
    SELECT number, copy, digest, choice, edits, note, decision, made_at FROM decision_history
    WHERE id = ({LATEST}) AND digest IS NOT NULL""",
)
ENFORCE_PAIR = (
    "DELETE FROM pairs WHERE a = :copy AND b = :other",
    f"""INSERT INTO pairs (a, b, same, decision, made_at)
    SELECT copy, other, same, decision, made_at FROM decision_history WHERE id = ({LATEST})""",
)
HISTORY = """(
SELECT *, NOT EXISTS (
    SELECT 1 FROM decision_history WHERE copy = h.copy AND other = h.other AND id > h.id AND undone_at IS NULL
) AND undone_at IS NULL AS in_force FROM decision_history AS h
)"""
# The rows that say something. The others only replace an earlier ruling.
SAYS = "(digest IS NOT NULL OR other != '')"
AMONG = "IN (SELECT value FROM json_each(?1))"


@dataclass(frozen=True)
class StoredDecision:
    """A ruling or a decision on a pair, and what has become of it."""

    record: Ruling | PairDecision
    in_force: bool
    undone: bool


def add_ruling(store: Store, ruling: Ruling, reason: str | None = None, number: int | None = None) -> None:
    """Put a ruling in force. Without a `number`, it outranks every earlier ruling on its item."""
    if number is None:
        number = max(0, *read_number_range(store)) + 1
    said = {"digest": ruling.digest, "choice": ruling.choice, "edits": write_edits(ruling.edits), "note": ruling.note}
    for copy in ruling.covers:
        _add_row(store, ruling, {"copy": copy, "other": "", "reason": reason})
    _add_row(store, ruling, {"copy": ruling.copy_id, "other": "", "reason": reason, "number": number} | said)
    for digest, key, upheld in ruling.weighed:
        put_row(store, "weighed", {"decision": ruling.decision, "digest": digest, "claimed": key, "upheld": upheld})


def add_pair(store: Store, pair: PairDecision, reason: str | None = None) -> None:
    """Put a decision on two copies in force."""
    a, b = sorted((pair.a, pair.b))
    _add_row(store, pair, {"copy": a, "other": b, "same": pair.same, "reason": reason})


def _add_row(store: Store, record: Ruling | PairDecision, row: Row) -> None:
    now = time()
    made_at = now if record.made_at is None else record.made_at
    put_row(store, "decision_history", row | {"decision": record.decision, "made_at": made_at, "recorded_at": now})
    _enforce(store, row)


def mark_undone(store: Store, decision: str) -> None:
    """Take a decision out of force. Those that it replaced are in force again."""
    store.execute("UPDATE decision_history SET undone_at = ? WHERE decision = ?", (time(), decision))
    for row in read_rows(store, "SELECT copy, other FROM decision_history WHERE decision = ?", (decision,)):
        _enforce(store, row)


def _enforce(store: Store, subject: Row) -> None:
    for statement in ENFORCE_PAIR if subject["other"] else ENFORCE_RULING:
        store.execute(statement, subject)


def stamp_history(store: Store) -> object:
    """A value that changes with each decision that is made or undone."""
    undone = "SELECT count(*) FROM decision_history WHERE undone_at IS NOT NULL"
    return store.execute(f"SELECT max(id), ({undone}) FROM decision_history").fetchone()


def read_number_range(store: Store) -> tuple[int, int]:
    """The lowest and the highest number that a ruling has had, or zeros."""
    found = [
        store.execute(f"SELECT coalesce({end}(number), 0) FROM {table}").fetchone()[0]
        for end in ("min", "max")
        for table in ("rulings", "decision_history")
    ]
    return min(found), max(found)


def read_decisions(store: Store, names: Iterable[str] | None = None) -> list[StoredDecision]:
    """The parts of these decisions, or of all, in the order in which they were stored."""
    if names is None:
        return _read(store, "1", ())
    return _read(store, f"decision {AMONG}", (json.dumps(list(names)),))


def read_in_force(store: Store, copies: Iterable[str]) -> list[StoredDecision]:
    """The rulings on these copies and the decisions on pairs of them that are in force."""
    return _read(store, f"copy {AMONG} AND (other = '' OR other {AMONG}) AND in_force", (json.dumps(list(copies)),))


def _read(store: Store, test: str, values: tuple[str, ...]) -> list[StoredDecision]:
    rows = read_rows(store, f"SELECT * FROM {HISTORY} WHERE {SAYS} AND {test} ORDER BY id", values)
    return [StoredDecision(_make_record(store, row), bool(row["in_force"]), bool(row["undone_at"])) for row in rows]


def _make_record(store: Store, row: Row) -> Ruling | PairDecision:
    if row["other"]:
        return PairDecision.model_validate(row | {"a": row["copy"], "b": row["other"]})
    source, _, source_id = row["copy"].partition(":")
    name = (row["decision"],)
    covers = store.execute(f"SELECT copy FROM decision_history WHERE decision = ? AND NOT {SAYS} ORDER BY id", name)
    weighed = store.execute("SELECT digest, claimed, upheld FROM weighed WHERE decision = ? ORDER BY 1, 2", name)
    return Ruling.model_validate(
        row
        | {"source": source, "source_id": source_id, "edits": json.loads(row["edits"] or "null")}
        | {"covers": list(dict.fromkeys(copy for (copy,) in covers)), "weighed": weighed.fetchall()}
    )


def read_history(store: Store, *, undone: bool) -> pl.DataFrame:
    """The rows that are undone, or those that are not. `other` is null on a ruling, and `digest` on all else."""
    text, number = pl.String, pl.Float64
    texts = dict.fromkeys(("decision", "copy", "other", "digest", "reason"), text)
    times = dict.fromkeys(("made_at", "recorded_at", "undone_at"), number)
    table = f"decision_history WHERE undone_at IS {'NOT NULL' if undone else 'NULL'}"
    return read_frame(store, table, id=pl.Int64, **texts, **times).with_columns(pl.col("other").replace("", None))


def read_ruled(store: Store) -> pl.DataFrame:
    """The `id` and `digest` of each copy that has a ruling, whether that `rejects`, and its `recorded_at`."""
    query = """(SELECT r.copy AS id, r.digest, r.choice IS NULL AS rejects, coalesce(recorded_at, 0) AS recorded_at
    FROM rulings AS r LEFT JOIN decision_history USING (number, copy))"""
    return read_frame(store, query, id=pl.String, digest=pl.String, rejects=pl.Boolean, recorded_at=pl.Float64)


def read_decided_pairs(store: Store) -> pl.DataFrame:
    """The decisions on pairs that are in force: `a`, `b`, `same` and `recorded_at`."""
    query = """(SELECT a, b, p.same, coalesce(recorded_at, 0) AS recorded_at FROM pairs AS p
    LEFT JOIN decision_history AS h ON (copy, other, h.decision) = (a, b, p.decision) AND undone_at IS NULL)"""
    return read_frame(store, query, a=pl.String, b=pl.String, same=pl.Boolean, recorded_at=pl.Float64)
