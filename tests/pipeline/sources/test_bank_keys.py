"""A bank's key file in each format, and what the user is told about its keys."""

import json

import openpyxl
import polars as pl
import pytest

from pipeline.sources import bank
from schemas.errors import UserError
from tests.papers import make_pdf
from tests.reading import read_content, read_source

PLAIN = "".join(f"{number}. Which {number}?\nA) one\nB) two\nC) six\nD) ten\n" for number in (1, 2, 3))
ROWS = [{"number": 1, "key": "B"}, {"number": 2, "key": "D"}, {"number": 3, "key": "A"}]


def write_workbook(path):
    book = openpyxl.Workbook()
    for row in (["No", "Key"], *(list(row.values()) for row in ROWS)):
        book.active.append(row)
    book.save(path)


KEY_FILES = {
    "txt": lambda path: path.write_text("1. B\n2. D\n3. A\n"),
    "md": lambda path: path.write_text("| No | Key |\n|---|---|\n| 1 | B |\n| 2 | D |\n| 3 | A |\n"),
    "csv": lambda path: path.write_text("No;Key\r\n1;B\r\n2;D\r\n3;A\r\n"),
    "json": lambda path: path.write_text('{"1": "B", "2": "D", "3": "A"}'),
    "jsonl": lambda path: path.write_text("\n".join(map(json.dumps, ROWS))),
    "parquet": lambda path: pl.DataFrame(ROWS).write_parquet(path),
    "xlsx": write_workbook,
    "pdf": lambda path: make_pdf(path, "Answers\n1. B\n2. D\n3. A"),
}


@pytest.mark.parametrize("suffix", KEY_FILES)
def test_a_key_file_may_be_in_any_format(tmp_path, suffix):
    KEY_FILES[suffix](tmp_path / f"keys.{suffix}")

    rows = read_content(bank, tmp_path, "a.txt", PLAIN, keys=f"keys.{suffix}")

    assert rows["answer"].to_list() == [1, 3, 0]
    assert rows["key_evidence"][0].startswith("the list of keys in the key file")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("k.json", "{", "The key file k.json"), ("k.txt", "", "has no text"), ("k.doc", "x", "save it as DOCX")],
)
def test_a_key_file_that_cannot_be_read_stops_the_source(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)

    with pytest.raises(UserError, match=message):
        read_content(bank, tmp_path, "a.txt", PLAIN, keys=name)


def test_one_key_file_does_not_serve_a_folder(tmp_path):
    for name in ("a.txt", "b.txt", "k.txt"):
        (tmp_path / name).write_text(PLAIN)

    with pytest.raises(UserError, match="keys of one document"):
        read_source(bank, tmp_path, path=".", keys="k.txt")


TAGGED = "<question>q\n<variant>a\n<variant>b\n<variant>c\n"
ADVICE = {
    "no_evidence": (PLAIN, None, False),
    "tags": (TAGGED, None, True),
    "long_first_options": (PLAIN.replace("one", "the longest one") * 5, None, True),
    "key_file_beside_it": (TAGGED, "answers.txt", False),
    "stray_marks": (TAGGED * 3 + TAGGED.replace("b\n", "bee +\n"), None, False),
}


@pytest.mark.parametrize(("text", "beside", "is_suggested"), ADVICE.values(), ids=ADVICE)
def test_the_first_option_is_suggested_only_on_evidence(tmp_path, text, beside, is_suggested):
    if beside:
        (tmp_path / beside).write_text("1. B")

    remark = read_content(bank, tmp_path, "a.txt", text)["remark"][0] or ""

    assert ('answer = "first"' in remark) == is_suggested
    assert (beside or "") in remark


def test_the_summary_says_what_layout_and_keys_were_found(tmp_path):
    rows = read_content(bank, tmp_path, "a.txt", PLAIN.replace("B)", "*B)", 2))

    assert rows["summary"][0].split("\n  ") == [
        "a.txt:",
        '3 questions: 3 beginning like "1.".',
        'Options: 3 beginning like "A)"; 3 with 4.',
        'Keys: 2 from the mark "*" before an option, 1 with none.',
    ]


def test_json_in_a_text_file_is_read_as_a_table(tmp_path):
    items = [{"question": "Which?", "options": ["one", "two", "six", "ten"], "answer": "two"}]

    assert read_content(bank, tmp_path, "a.txt", json.dumps(items, indent=1))["answer"].to_list() == [1]


def test_a_column_of_labelled_lines_holds_the_options_whatever_its_name(tmp_path):
    rows = "".join(f'Which is the {n}th one?,"A. one\nB. two\nC. six\nD. ten",{k}\n' for n, k in enumerate("BDA"))

    assert read_content(bank, tmp_path, "a.csv", "Sisältö,Vaihtoehdot,Answer\n" + rows)["answer"].to_list() == [1, 3, 0]
