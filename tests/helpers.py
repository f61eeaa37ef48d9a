"""Small tables and projects for tests."""

import json
import socket
import sys
from pathlib import Path

import polars as pl

from normalization.profiles import load_profile
from schemas.tables import ITEMS

ROOT = Path(__file__).parents[1]
COMMAND = str(Path(sys.executable).with_name("imtihan"))
URDU, KAZAKH = load_profile("urdu"), load_profile("kazakh")


def make_items(*rows):
    """An items table from dicts that give only what matters to the test."""

    def fill(number, row):
        source, source_id = row.get("source", "s"), row.get("source_id", str(number))
        return {
            "id": f"{source}:{source_id}",
            "source": source,
            "source_id": source_id,
            "digest": source_id,
            "question": "ان میں سے کون سا درست ہے؟",
            "options": ["سرخ", "سبز", "نیلا", "پیلا"],
            "marked": [] if row.get("answer") is None else [row["answer"]],
            "verify": False,
            "needs_figure": False,
        } | row

    filled = [fill(number, row) for number, row in enumerate(rows)]
    columns = dict.fromkeys([*ITEMS, *(name for row in filled for name in row)])
    data = {name: [row.get(name) for row in filled] for name in columns}
    return pl.DataFrame(data, schema_overrides=ITEMS)


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
