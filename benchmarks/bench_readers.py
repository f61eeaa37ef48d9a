"""Each file reader at the size of a real bank (500 questions), and at ten and a hundred times that.

A reader grows linearly if ten times the questions take at most ten times as long.
"""

import csv
import gc
import json
import random
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any
from xml.sax.saxutils import escape

import docx
import polars as pl
import xlsxwriter

from benchmarks.harness import Bench, time_call
from pipeline.project import Project
from pipeline.sources import bank, hub, table
from schemas.project import ProjectSettings

SIZES = (500, 5_000, 50_000)
CLEAN_SIZES = (28_000, 280_000)
HEADER = ["id", "question", "A", "B", "C", "D", "answer"]
Rows = list[dict[str, Any]]


def make_rows(bench: Bench, size: int) -> Rows:
    real = bench.find("real/banks/tumlu_kk.jsonl")
    text = real.read_text(encoding="utf-8") if real else "жасуша ядро су тұз өсімдік жануар қайсы неше мүше тамыр"
    words, draw = [word for word in text.split() if word.isalpha() and len(word) > 1], random.Random(0)
    return [
        {
            "id": f"q{number}",
            "question": " ".join(draw.choices(words, k=9)) + "?",
            "options": [" ".join(draw.choices(words, k=2)) + f" {place}" for place in range(4)],
            "answer": draw.choice("ABCD"),
        }
        for number in range(size)
    ]


def flatten(rows: Rows) -> list[list[str]]:
    return [HEADER, *([row["id"], row["question"], *row["options"], row["answer"]] for row in rows)]


def write_csv(path: Path, rows: Rows) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(flatten(rows))


def write_xlsx(path: Path, rows: Rows) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate(flatten(rows)):
            sheet.write_row(number, 0, cells)


def write_json(path: Path, rows: Rows) -> None:
    path.write_text(json.dumps(rows, ensure_ascii=False, indent=1), encoding="utf-8")


def write_jsonl(path: Path, rows: Rows) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def write_parquet(path: Path, rows: Rows) -> None:
    pl.DataFrame(rows).write_parquet(path)


def spell_bank(rows: Rows, question: str, right: str, wrong: str, end: str) -> str:
    return "".join(
        question.format(row["question"])
        + "".join(
            (right if letter == row["answer"] else wrong).format(option, letter)
            for letter, option in zip("ABCD", row["options"], strict=True)
        )
        + end.format(row["answer"])
        for row in rows
    )


DIALECTS = {
    "tags": ("<question>{}\n", "<variantright>{}\n", "<variant>{}\n", ""),
    "MyTestX": ("# {}\n", "+ {}\n", "- {}\n", "\n"),
    "dollars": ("$$$ {}\n", "$$ {}\n", "$ {}\n", "\n"),
    "GIFT": ("{} {{\n", "={}\n", "~{}\n", "}}\n\n"),
    "Aiken": ("{}\n", "{1}) {0}\n", "{1}) {0}\n", "ANSWER: {}\n\n"),
}


def write_bank(dialect: str, path: Path, rows: Rows) -> None:
    path.write_text(spell_bank(rows, *DIALECTS[dialect]), encoding="utf-8")


def write_docx(path: Path, rows: Rows) -> None:
    lines = spell_bank(rows, *DIALECTS["tags"]).splitlines()
    body = "".join(f"<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>{escape(line)}</w:t></w:r></w:p>" for line in lines)
    write_word_body(path, body)


def write_word_body(path: Path, body: str) -> None:
    # python-docx slows with each paragraph that it adds, so it gives only the empty document.
    docx.Document().save(str(empty := path.with_name("empty")))
    with zipfile.ZipFile(empty) as parts, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in parts.namelist():
            archive.writestr(name, parts.read(name).replace(b"<w:body>", f"<w:body>{body}".encode()))


READERS: dict[str, tuple[ModuleType, str, Callable[[Path, Rows], None]]] = {
    "CSV": (table, "a.csv", write_csv),
    "XLSX": (table, "a.xlsx", write_xlsx),
    "JSON": (table, "a.json", write_json),
    "JSON Lines": (table, "a.jsonl", write_jsonl),
    "Parquet": (table, "a.parquet", write_parquet),
    "hub copy": (hub, "test.parquet", write_parquet),
    **{dialect: (bank, "a.txt", partial(write_bank, dialect)) for dialect in DIALECTS},
    "DOCX": (bank, "a.docx", write_docx),
}


def check_keys(read: Callable[[], pl.DataFrame], rows: Rows) -> Callable[[], None]:
    keys = pl.Series(["ABCD".index(row["answer"]) for row in rows])

    def read_and_check() -> None:
        if not read()["answer"].equals(keys):
            raise RuntimeError("A reader lost a question or a key.")

    return read_and_check


def parse_lines(path: Path) -> list[object]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def run(bench: Bench) -> None:
    rows, folder = make_rows(bench, max(*SIZES, *CLEAN_SIZES)), bench.make_folder()
    project = Project(folder, ProjectSettings(name="p", profile="kazakh", sources=[{"name": "s", "adapter": "table"}]))
    gc.freeze()  # Our own rows must not slow the readers' garbage collection.
    for what, (adapter, name, write) in READERS.items():
        read, before = partial(adapter.read, adapter.Settings(name="s", adapter=what, path=name), project), None
        for size in SIZES:
            write(folder / name, rows[:size])
            timing = time_call(check_keys(read, rows[:size]), rounds=1 if size == max(SIZES) else 3)
            bench.record(f"{what}, {size:,} questions", timing, "a tenth as many" if before else "", before)
            before = timing
    for size in CLEAN_SIZES:
        write_jsonl(path := folder / "a.jsonl", rows[:size])
        ours = time_call(check_keys(partial(table.read_file, path, project.profile), rows[:size]), rounds=2)
        theirs = time_call(partial(parse_lines, path), rounds=2)
        bench.record(f"JSON Lines for `clean`, {size:,} rows", ours, "json.loads on each line", theirs)
    gc.unfreeze()
