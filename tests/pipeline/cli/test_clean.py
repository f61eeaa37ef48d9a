import csv
import json

import openpyxl
import polars as pl
import pytest

from tests.helpers import read_jsonl, write_jsonl

CITIES = ["لاہور", "کراچی", "ملتان", "کوئٹہ"]
PORT = "ساحلی پاکستان کی سب سے بڑی بندرگاہ کہاں ہے"


def row(id, question, options=CITIES, answer=None):
    return {"id": id, "question": question, "options": options, "answer": answer}


@pytest.fixture
def clean(imtihan, tmp_path):
    def run(rows, name="out.jsonl", language="ur", **expect):
        source = write_jsonl(tmp_path / "in.jsonl", rows)
        ran = imtihan("clean", source, "--language", language, "-o", tmp_path / name, **expect)
        return ran.err if expect else tmp_path / name

    return run


def test_every_row_comes_out_in_order_with_its_fate(clean):
    rows = [
        row("unkeyed", f"{PORT}?"),
        row("keyed", PORT.replace("کہاں", "____ میں"), CITIES[::-1], "C"),
        row("held", "مینار پاکستان کہاں ہے", answer="A"),
        row("rival", "مینار پاکستان کہاں ہے", answer="B"),
        row("short", "كون سا شہر?", CITIES[:2]),
        row("doubtful", PORT.replace("بندرگاہ", "گودی")),
    ]

    out = read_jsonl(clean(rows))

    assert [(r["id"], r["outcome"], r["reason"], r["item_id"], r["similar_to"]) for r in out] == [
        ("unkeyed", "merged", "fuzzy_duplicate", "keyed", ["doubtful"]),
        ("keyed", "kept", None, "keyed", ["doubtful"]),
        ("held", "held", "answer_conflict", "held", []),
        ("rival", "merged", "exact_duplicate", "held", []),
        ("short", "dropped", "option_count", "short", []),
        ("doubtful", "kept", None, "doubtful", ["keyed"]),
    ]
    assert (out[1]["options"], out[1]["answer"]) == (CITIES[::-1], "C")
    assert out[4]["question"] == "کون سا شہر؟"


def test_an_unreadable_line_keeps_its_place(imtihan, tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text(f"{json.dumps(row(1, PORT))}\n{{broken\n{json.dumps(row(3, PORT))}\n")

    imtihan("clean", source, "--language", "urdu", "-o", tmp_path / "out.jsonl")

    out = read_jsonl(tmp_path / "out.jsonl")
    assert [r["reason"] for r in out] == [None, "malformed_row", "exact_duplicate"]
    assert "line 2" in out[1]["detail"]


RISKY = [row("007", "=1+1", ["=1+1", "1-5", "<r>b</r>", "-4"], "B"), row("1-5", PORT)]


def test_xlsx_cells_are_text(clean):
    sheet = openpyxl.load_workbook(clean(RISKY, "out.xlsx")).active

    assert [cell.value for cell in sheet[2][:7]] == ["007", "=1+1", "=1+1", "1-5", "<r>b</r>", "-4", "B"]
    assert {cell.data_type for line in sheet for cell in line if cell.value} == {"s"}


def test_no_csv_cell_runs_or_becomes_a_date(clean):
    with clean(RISKY, "out.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)

    assert (first["id"], first["question"], second["id"], second["question"]) == ("'007", "'=1+1", "'1-5", PORT)
    assert json.loads(first["options"]) == RISKY[0]["options"]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "csv", "xlsx"])
def test_an_output_can_be_cleaned_again(clean, imtihan, tmp_path, suffix):
    rows = [
        row("a", "Сколько будет 2 + 2?", ["=1+1", "1-5", "4", "-4"], "C"),
        row("b", "Выберите число", list("12345")),
    ]

    imtihan("clean", clean(rows, f"out.{suffix}", "ru"), "--language", "ru", "-o", tmp_path / "again.parquet")

    assert pl.read_parquet(tmp_path / "again.parquet").select(*rows[0]).to_dicts() == rows


REFUSALS = {
    "over_the_input": ({"name": "in.jsonl"}, "is the input"),
    "unknown_format": ({"name": "out.pdf"}, ".jsonl"),
    "unknown_language": ({"language": "urdo"}, 'did you mean "urdu"'),
}


@pytest.mark.parametrize(("given", "message"), REFUSALS.values(), ids=REFUSALS.keys())
def test_refusals_leave_the_input_alone(clean, tmp_path, given, message):
    assert message in clean([row("a", PORT)], **given, fails=True)
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]
    assert read_jsonl(tmp_path / "in.jsonl") == [row("a", PORT)]


def test_a_cell_too_long_for_xlsx_is_refused_not_cut(clean):
    assert "write .jsonl" in clean([row("a", "لفظ " * 9000)], "out.xlsx", fails=True)
