import json

import pytest

from pipeline.util.files import digest_path
from tests.helpers import write_jsonl
from tests.pipeline.sources.test_hub import BIOLOGY, HEADER, server  # noqa: F401
from tests.projects import make_sums

CITIES = ["Астана", "Алматы", "Шымкент", "Тараз"]
CAPITAL = "Қазақстанның астанасы қай қала?"
MIXED = "к\N{LATIN SMALL LETTER I}тап"


def ask(id_, question, options=CITIES, answer="A", split="test"):
    return {"id": id_, "question": question, "options": options, "answer": answer, "split": split}


ROWS = [
    ask("capital", CAPITAL),
    ask("leak", CAPITAL, CITIES[::-1], "D", "dev"),
    ask("largest", "Ең үлкен қаланы көрсетіңіз", answer="B"),
    ask("conflict", "Ең үлкен қаланы көрсетіңіз:", answer="C"),
    ask("mixed", f"Алғашқы {MIXED} қайда басылды?", [f"{MIXED} үйі", *CITIES[1:]]),
    ask("numeral", "\N{CYRILLIC CAPITAL LETTER HA}" * 2 + " ғасырда салынған зауыт қайда?"),
    ask("entity", "&laquo;Медеу&raquo; мұз айдыны қайда?"),
    ask("lost", "?аза?стан\x1b[2J порты"),
    ask("twice", "Суретте не көрсетілген?", ["тау", "тау", "көл", "орман"]),
    ask("three", "Су қандай?", ["сұйық", "қатты", "газ"]),
    ask("keyless", "Арал теңізіне жақын қала", answer=None),
]


@pytest.fixture
def audit(imtihan):
    return lambda *given, language="kk": json.loads(imtihan("audit", *given, "--language", language, "--json").out)


def name_rows(report):
    return {name: finding["rows"] for name, finding in report["findings"].items() if finding["rows"]}


def test_against_names_the_rows_that_another_benchmark_has(audit, imtihan, tmp_path):
    file = write_jsonl(tmp_path / "exam.jsonl", ROWS)
    theirs = [("largest", "Қазақстанның астанасы қай қала"), ("new", "Көкшетау қайда?")]
    other = write_jsonl(tmp_path / "other.jsonl", [{"id": id_, "q1": stem, "options": CITIES} for id_, stem in theirs])
    arguments = (file, "--against", other, "--against-set", 'columns = { question = "q1" }')

    overlaps = audit(*arguments)["findings"]["overlaps"]

    assert overlaps["rows"] == ["capital", "leak"]
    assert [case["other"] for case in overlaps["cases"]] == ["largest", "largest"]
    assert "overlaps: 2 rows" in imtihan("audit", *arguments, "--language", "kk").out
    assert "overlaps" not in audit(file)["findings"]
    assert "missing.csv" in imtihan("audit", file, "--against", "missing.csv", "--language", "kk", fails=True).err


def test_each_finding_names_its_rows_and_nothing_is_written(audit, tmp_path):
    file = write_jsonl(tmp_path / "exam.jsonl", ROWS)
    before = digest_path(tmp_path)

    report = audit(file)

    assert name_rows(report) == {
        "duplicates": ["capital", "leak", "largest", "conflict"],
        "conflicting_keys": ["largest", "conflict"],
        "leaks": ["capital", "leak"],
        "repeated_option": ["twice"],
        "needs_figure": ["twice"],
        "option_count": ["three"],
        "no_key": ["keyless"],
        "mixed_words": ["mixed"],
        "borrowed_letters": ["numeral"],
        "html_entities": ["entity"],
        "damaged_text": ["lost"],
    }
    assert report["findings"]["mixed_words"]["counts"] == {"rows": 1, "words": 2}
    assert (report["splits"], report["keys"]["counts"]) == ({"dev": 1, "test": 10}, {"A": 7, "B": 1, "C": 1, "D": 1})
    assert (digest_path(tmp_path), list(tmp_path.iterdir())) == (before, [file])


def test_the_text_shows_examples_and_no_control_character(imtihan, tmp_path):
    file = write_jsonl(tmp_path / "exam.jsonl", [*ROWS, ask("\x1b[1m", CAPITAL)])

    text = imtihan("audit", file, "--language", "kk").out

    assert f"leak (dev): {CAPITAL} | key: Астана" in text
    assert "mixed_words: 1 row, 2 words." in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_a_doubtful_pair_across_splits_is_a_doubtful_leak(audit, tmp_path):
    stem = "Қазақстанның оңтүстігіндегі ең көне қала"
    rows = [ask("a", f"{stem} қайсы?"), ask("b", f"{stem} мен сауда орталығы қайсы?", answer=None, split="dev")]

    found = name_rows(audit(write_jsonl(tmp_path / "exam.jsonl", rows)))

    assert found == {"doubtful_pairs": ["a", "b"], "doubtful_leaks": ["a", "b"], "no_key": ["b"]}


@pytest.mark.parametrize("id_", [None, 1], ids=["no_ids", "repeated_ids"])
def test_a_folder_s_rows_are_named_by_file_and_line(audit, tmp_path, id_):
    row = {"id": id_, "question": CAPITAL, "options": CITIES, "answer": "A"}
    write_jsonl(tmp_path / "geo_dev.jsonl", [row])
    file = write_jsonl(tmp_path / "geo_test.jsonl", [row | {"question": "Медеу қайда?"}, row])
    file.write_text(file.read_text(encoding="utf-8") + "{broken\n", encoding="utf-8")

    found = name_rows(audit(tmp_path))

    assert found["leaks"] == ["geo_dev.jsonl, line 1", "geo_test.jsonl, line 2"]
    assert found["malformed_row"] == ["geo_test.jsonl, line 3"]


def test_unusual_columns_are_mapped(audit, imtihan, tmp_path):
    file = tmp_path / "exam.csv"
    file.write_text("Frage;w;x;y;z;Nr\nГде Медеу?;Алматы;Астана;Тараз;Тараз;1\n", encoding="cp1251")
    columns = ["--column", "question=Frage", "--column", "options=w,x,y,z", "--column", "answer_number=Nr"]

    assert "--set" in imtihan("audit", file, "--language", "ru", fails=True).err
    report = audit(file, *columns, "--set", 'encoding = "cp1251"', "--set", "first_number = 1")

    assert (list(name_rows(report)), report["keys"]["counts"]["A"]) == (["repeated_option"], 1)


def test_ten_options_can_be_a_benchmark_s_design(audit, tmp_path):
    rows = [ask(n, f"{n % 3} + 5 нешеге тең?", [str(k) for k in range(10)], "FGH"[n % 3]) for n in range(4)]

    report = audit(write_jsonl(tmp_path / "exam.jsonl", rows))

    assert name_rows(report) == {"duplicates": ["0", "3"]}
    assert report["shortcuts"]["commonest_letter"]["chance"] == pytest.approx(0.1)


@pytest.mark.parametrize("row", [ask(1, CAPITAL, answer=None), ask(1, "", []), ask(1, "?" * 10**6)], ids=range(3))
def test_a_benchmark_with_nothing_to_score_is_still_audited(imtihan, tmp_path, row):
    text = imtihan("audit", write_jsonl(tmp_path / "exam.jsonl", [row]), "--language", "kk").out

    assert text.startswith("1 row") and "- 1: " in text and "Keys" not in text


def test_a_hub_dataset_is_read_by_its_card(audit, server, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    server.files[f"{BIOLOGY}/dev.csv"] = HEADER + "2,Бес?,e,d,c,b,a,A\n"

    assert name_rows(audit("org/exam"))["leaks"] == ["1", "2"]
    assert audit("hf://datasets/org/exam", "--set", 'splits = ["dev"]')["rows"] == 1
    assert not list(tmp_path.glob("state"))


def test_our_release_is_read_once_whatever_it_exports(audit, trial):
    trial.write("[release]\nkazmmlu_columns = true\n", sums=make_sums(12)).build()

    for target in (trial.folder, trial.folder / "build/release"):
        report = audit(target, language="ur")
        assert (report["splits"], name_rows(report)) == ({"dev": 5, "test": 7}, {})


def test_an_empty_release_is_said_to_be_empty(imtihan, tmp_path):
    (tmp_path / "build/release").mkdir(parents=True)
    (tmp_path / "project.toml").touch()

    assert "The release is empty" in imtihan("audit", tmp_path, "--language", "kk", fails=True).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere/exam.csv"], "There is no file or folder"),
        (["here/exam"], "There is no file or folder"),
        (["here"], "has no release"),
        (["here/exam.jsonl", "--column", "Frage"], "ROLE=NAME"),
        (["here/exam.jsonl", "--column", "questoin=q"], '"question"'),
        (["here/exam.jsonl", "--set", "encoding=cp1251"], "TOML"),
    ],
)
def test_a_mistake_gets_one_sentence(imtihan, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "here/exam.jsonl", ROWS)
    (tmp_path / "here/project.toml").touch()

    error = imtihan("audit", *arguments, "--language", "kk", fails=True).err

    assert cause in error and error.count("\n") == 1
