"""Format 1 named work by row id and raw digest. Give each such pair a lasting id, and start the register with them.

An assignment's text keeps the plain row id as its lasting id, so no vote is rewritten.
"""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.util.files import replacing, write_parquet
from schemas.errors import UserError

DONE = "lasting ids"
TEXTS = pl.Schema({"digest": pl.String(), "question": pl.String(), "options": pl.List(pl.String)})
# A row id and a raw digest.
Version = tuple[str, str | None]


def give_lasting_ids(state: Path) -> None:
    """Replace seen.parquet by copies.parquet, and move the lapsed pair decisions back among the others."""
    if not (state / "seen.parquet").exists():
        return
    path = state / "annotation.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as store:
            store.execute("BEGIN IMMEDIATE")
            store.execute("CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value TEXT)")
            if not store.execute("SELECT 1 FROM marks WHERE name = ?", (DONE,)).fetchone():
                _upgrade(state, store)
                store.execute("INSERT INTO marks VALUES (?, 'done')", (DONE,))
            store.execute("COMMIT")
    except (sqlite3.DatabaseError, pl.exceptions.PolarsError) as error:
        raise UserError(f"Cannot upgrade {state}: {error}. If a file is damaged, restore it from a backup.") from error
    (state / "seen.parquet").unlink()


def _upgrade(state: Path, store: sqlite3.Connection) -> None:
    seen = _read(state / "seen.parquet", {"id": pl.String, "age": pl.Int64, "digest": pl.String}).sort("age")
    shown = _select(store, "assignments", "copy, digest, question, options, positions, batch", "digest IS NOT NULL")
    rulings = _select(store, "rulings", "copy, digest")
    lapsed = _select(store, "lapsed_pairs", "a, a_digest, b, b_digest, same, decision, made_at")
    latest: dict[str, str | None] = dict(seen.select("id", "digest").iter_rows())

    ends = [end for pair in lapsed for end in (pair[:2], pair[2:4])]
    versions: list[Version] = list(dict.fromkeys([*latest.items(), *(row[:2] for row in shown), *rulings, *ends]))
    names = _name_versions(versions, {row[:2] for row in shown})
    table = pl.DataFrame(
        [(names[id_, digest], id_, digest, names.get((id_, latest.get(id_)))) for id_, digest in versions],
        dict.fromkeys(("lasting_id", "id", "digest", "latest"), pl.String),
        orient="row",
    )
    # build/ is disposable, but if it is still there, it has texts and groups that state/ did not keep.
    columns = {"id": pl.String, "item_id": pl.String, **TEXTS}
    built = _read(state.parent / "build/stages/fuzzy_dedup/items.parquet", columns)
    released = _upgrade_released(state, table)
    _write_register(state, table, [built, _tabulate_shown(shown), released])
    members = built.join(table, on=["id", "digest"], maintain_order="left").filter(pl.col("item_id").is_duplicated())
    _write(state / "items.parquet", members.select("lasting_id", "item_id"))
    _write_row_names(state, store, shown)

    for copy, digest in rulings:
        store.execute("UPDATE rulings SET copy = ? WHERE copy = ?", (names[copy, digest], copy))
    live = _select(store, "pairs", "a, b, same, decision, made_at")
    pairs = [(a, latest.get(a), b, latest.get(b), *rest) for a, b, *rest in live] + lapsed
    if pairs:
        store.execute("DELETE FROM pairs")
    for a, a_digest, b, b_digest, *rest in pairs:
        pair = sorted((names.get((a, a_digest), a), names.get((b, b_digest), b)))
        store.execute(
            "INSERT OR IGNORE INTO pairs (a, b, same, decision, made_at) VALUES (?, ?, ?, ?, ?)", (*pair, *rest)
        )
    store.execute("DROP TABLE IF EXISTS lapsed_pairs")


def _name_versions(versions: list[Version], assigned: set[Version]) -> dict[Version, str]:
    names: dict[Version, str] = {}
    row_ids, used = {id_ for id_, _ in versions}, set[str]()
    for id_, digest in sorted(versions, key=lambda version: version not in assigned):
        name, number = id_, 1
        while name in used or (number > 1 and name in row_ids):
            number += 1
            name = f"{id_}~{number}"
        used.add(name)
        names[id_, digest] = name
    return names


def _tabulate_shown(shown: list[Any]) -> pl.DataFrame:
    """The texts that annotators saw, with the options back in the source's order."""
    rows = pl.DataFrame([row[1:5] for row in shown], dict.fromkeys([*TEXTS, "positions"], pl.String), orient="row")
    options = pl.col("options").str.json_decode(pl.List(pl.String))
    order = pl.col("positions").str.json_decode(pl.List(pl.Int32)).list.eval(pl.element().arg_sort())
    return rows.with_columns(options=pl.coalesce(options.list.gather(order), options))


def _upgrade_released(state: Path, table: pl.DataFrame) -> pl.DataFrame:
    """Format 1 promised every id that a build had released, so all of them count as published."""
    path = state / "released.parquet"
    if not path.exists():
        return TEXTS.to_frame()
    released = pl.read_parquet(path, glob=False).drop("lasting_id", strict=False)
    released = released.join(table.drop("latest"), on=["id", "digest"], how="left", maintain_order="left")
    _write(path, released)
    _write(state / "published.parquet", released.select("released_id").unique(maintain_order=True))
    return released


def _write_register(state: Path, table: pl.DataFrame, texts: list[pl.DataFrame]) -> None:
    best = pl.concat(one.select(TEXTS.names()) for one in texts).unique("digest", keep="first")
    is_earlier = pl.col("lasting_id").ne_missing(pl.col("latest"))
    register = table.join(best, on="digest", how="left", maintain_order="left").select(
        "lasting_id",
        "id",
        pl.concat_list("digest").list.drop_nulls().alias("digests"),
        "question",
        "options",
        gone=is_earlier,
        reworded_as=pl.when(is_earlier).then("latest"),
    )
    _write(state / "copies.parquet", register)


def _write_row_names(state: Path, store: sqlite3.Connection, shown: list[Any]) -> None:
    """In format 1, a name in the project's files meant the assignment of that name."""
    votes = defaultdict(list)
    for copy, annotator, choice in _select(store, "votes", "copy, annotator, choice", "from_file"):
        votes[copy].append(f"{annotator}={choice or ''}")
    rows = [(copy, batch, copy, json.dumps(votes[copy])) for copy, *_, batch in shown]
    table = pl.DataFrame(rows, dict.fromkeys(("name", "batch", "copy", "votes"), pl.String), orient="row")
    _write(state / "row_names.parquet", table.with_columns(pl.col("votes").str.json_decode(pl.List(pl.String))))


def _select(store: sqlite3.Connection, table: str, columns: str, condition: str = "1") -> list[Any]:
    if not store.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone():
        return []
    return store.execute(f"SELECT {columns} FROM {table} WHERE {condition}").fetchall()


def _read(path: Path, columns: dict[str, Any]) -> pl.DataFrame:
    stored = [pl.read_parquet(path, glob=False)] if path.exists() else []
    return pl.concat([pl.DataFrame(schema=columns), *stored], how="diagonal").select(list(columns))


def _write(path: Path, table: pl.DataFrame) -> None:
    with replacing(path) as draft:
        write_parquet(table, draft)
