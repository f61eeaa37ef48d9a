"""The upgrade of a format-1 state/, beyond what tests/test_kept_state.py shows."""

import json
import shutil
import sqlite3
from contextlib import closing

import polars as pl
import pytest

from pipeline.migrations import lasting_ids
from tests.helpers import ROOT, write_jsonl
from tests.projects import Trial
from tests.test_kept_state import RELEASED


@pytest.fixture
def old(tmp_path):
    return Trial(shutil.copytree(ROOT / "tests/kept/format-1", tmp_path / "old"))


def list_facts(trial):
    return {id_: (item["answer"], item["split"], item["provenance"]["key_basis"]) for id_, item in trial.items.items()}


def test_work_that_format_1_had_lost_to_new_row_numbers_counts_again(old):
    """Format 1 is put where a build after renumbering left it: `seen` has the new texts, and the pair has lapsed."""
    rows = [json.loads(line) for line in (old.folder / "bank.jsonl").read_text().splitlines()]
    write_jsonl(old.folder / "bank.jsonl", [row | {"id": (int(row["id"]) + 1) % 9} for row in rows])
    seen = pl.read_parquet(old.folder / "state/seen.parquet")
    digests = dict(seen.select("id", "digest").rows())
    moved = {f"bank:{(number + 1) % 9}": digests[f"bank:{number}"] for number in range(9)}
    seen.with_columns(digest=pl.col("id").replace_strict(digests | moved)).write_parquet(
        old.folder / "state/seen.parquet"
    )
    with closing(sqlite3.connect(old.folder / "state/annotation.sqlite")) as store, store:
        store.execute("CREATE TABLE IF NOT EXISTS lapsed_pairs (a, b, same, decision, made_at, a_digest, b_digest)")
        for pair in store.execute("SELECT * FROM pairs").fetchall():
            store.execute("INSERT INTO lapsed_pairs VALUES (?, ?, ?, ?, ?, ?, ?)", (*pair, *map(digests.get, pair[:2])))
        store.execute("DELETE FROM pairs")

    old.build()

    assert list_facts(old) == RELEASED
    assert old.fates["bank:8"] == "decided_duplicate"
    assert old.query("SELECT name FROM sqlite_master WHERE name = 'lapsed_pairs'") == []


def test_an_upgrade_that_is_stopped_at_any_write_runs_again(old, monkeypatch):
    write, allowed = lasting_ids._write, 0

    def write_or_stop(path, table):
        if next(calls) >= allowed:
            raise KeyboardInterrupt
        write(path, table)

    monkeypatch.setattr(lasting_ids, "_write", write_or_stop)
    for allowed in range(5):  # noqa: B007
        calls = iter(range(99))
        with pytest.raises(KeyboardInterrupt):
            _ = old.project.state
        assert json.loads((old.folder / "state/format.json").read_text()) == {"format": 1}
    monkeypatch.undo()
    seen = (old.folder / "state/seen.parquet").read_bytes()
    lasting_ids.give_lasting_ids(old.folder / "state")
    # As if it had stopped between the store's commit and the last removal.
    (old.folder / "state/seen.parquet").write_bytes(seen)

    old.build()

    assert list_facts(old) == RELEASED
    assert json.loads((old.folder / "state/format.json").read_text()) == {"format": 2}


def test_an_export_of_format_1_brings_its_ids_and_splits(old, imtihan, tmp_path):
    fresh = Trial(
        shutil.copytree(old.folder, tmp_path / "fresh", ignore=shutil.ignore_patterns("*.parquet", "annotation.*"))
    )
    imtihan("votes", "export", old.folder, tmp_path / "export")
    shutil.rmtree(tmp_path / "export/history")
    only_tables = shutil.ignore_patterns("*.json", "*.sqlite", "evaluation", "replies", "web")
    shutil.copytree(ROOT / "tests/kept/format-1/state", tmp_path / "export/history", ignore=only_tables)

    imtihan("votes", "import", fresh.folder, tmp_path / "export")
    fresh.build()

    assert list_facts(fresh) == RELEASED
