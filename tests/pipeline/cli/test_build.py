import json
import subprocess
import sys

import pytest

from tests.projects import VOTES, make_sum, make_sums

FAULTS = {
    "misspelt_setting": ("license =", "licence =", 'did you mean "license"'),
    "misspelt_source_setting": ("path =", "pth =", 'did you mean "path"'),
    "misspelt_column": ('path = "s.jsonl"', 'path = "s.jsonl"\ncolumns = { subject = "subjct" }', "subjct"),
    "misspelt_adapter": ('"table"', '"tabel"', 'did you mean "table"'),
    "misspelt_profile": ('"urdu"', '"urdoo"', 'did you mean "urdu"'),
    "missing_file": ("s.jsonl", "gone.jsonl", "gone.jsonl"),
    "empty_source": ("s.jsonl", "empty.jsonl", "empty.jsonl"),
    "wrong_type": ("license =", 'seed = "x"\nlicense =', "seed"),
    "broken_toml": ("[[sources]]", "[[sources]", "line 4"),
    "missing_votes": ("[[sources]]", '[annotation]\nvotes = "gone.jsonl"\n[[sources]]', "gone.jsonl"),
    "unknown_specialist": ("[[sources]]", '[annotation.specialists]\nphysics = ["x"]\n[[sources]]', '"x"'),
}


@pytest.mark.parametrize(("old", "new", "named"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_one_sentence(trial, imtihan, old, new, named):
    file = trial.write(s=make_sums(2)).folder / "project.toml"
    (trial.folder / "empty.jsonl").touch()
    file.write_text(file.read_text().replace(old, new))

    error = imtihan("build", trial.folder, "--direct", fails=True).err.splitlines()[-1]

    assert error.startswith("Error: ")
    assert named in error


def test_a_malformed_line_and_held_rows_do_not_stop_the_build(trial, imtihan):
    trial.write(s=make_sums(2), odd=make_sums(2, 10, subject="Chemestrology of Mars"))
    with (trial.folder / "s.jsonl").open("a") as file:
        file.write("{broken\n")

    out = imtihan("build", trial.folder, "--direct").out

    assert "Released 2 items" in out
    assert "2 unknown_label" in out
    assert ["line 3" in row["detail"] for row in trial.ledger.values() if row["reason"] == "malformed_row"] == [True]


@pytest.mark.parametrize("profile", ["urdu", "kazakh"])
def test_a_new_project_builds_and_is_never_overwritten(trial, imtihan, profile):
    imtihan("init", trial.folder, "--profile", profile)

    assert "Released 8 items" in imtihan("build", trial.folder, "--direct").out
    assert "already exists" in imtihan("init", trial.folder, fails=True).err


def test_audit_takes_a_projects_own_language_and_clean_takes_settings(trial, imtihan):
    trial.write(s=make_sums(4)).build()
    assert json.loads(imtihan("audit", trial.folder, "--json").out)["keys"]

    old, cleaned = trial.folder / "old.csv", trial.folder / "new.jsonl"
    old.write_text("Что;A;B;C;D\nСтолица Франции?;Париж;Рим;Осло;Берн\n", encoding="cp1251")
    imtihan("clean", old, "--language", "ru", "-o", cleaned, "--set", 'encoding = "cp1251"', "--column", "question=Что")
    assert json.loads(cleaned.read_text())["question"] == "Столица Франции?"


def test_status_follows_the_project(trial, imtihan):
    assert "Nothing is built yet" in imtihan("status", trial.write(s=make_sums(2, keyed=False)).folder).out
    trial.build()
    assert "Collect votes for 2 items" in imtihan("status", trial.folder).out
    trial.write(s=make_sums(3))
    assert json.loads(imtihan("status", trial.folder, "--json").out)["outdated_from"] == "collect"


def test_explain_tells_origin_changes_merges_votes_and_outcome(trial, imtihan):
    typed = make_sum(0, keyed=False, id="x", question="40 اور 60 كا\N{RIGHT-TO-LEFT MARK} مجموعہ کیا ہے?")
    trial.write(VOTES, a=[typed], b=make_sums(1, keyed=False)).vote({"b:0": ("B", "B")}).build()

    story = imtihan("explain", trial.folder, "b:0").out

    assert story == imtihan("explain", trial.folder, "a:x").out == imtihan("explain", trial.folder, "x").out
    for part in ("a.jsonl, line 1", "(characters)", "(punctuation)", r"\u200f", "amna chose B; 100", "exact_duplicate"):
        assert part in story
    assert "Released in mathematics/test" in story
    assert "No item" in imtihan("explain", trial.folder, "nothing", fails=True).err


@pytest.mark.parametrize("command", [["--help"], ["status", "."], ["build", ".", "--direct"]])
def test_commands_with_no_work_load_no_heavy_library(trial, command):
    trial.write(s=make_sums(2)).build()
    program = [sys.executable, "-X", "importtime", "-c", "from pipeline.cli import main; main()", *command]
    done = subprocess.run(program, cwd=trial.folder, capture_output=True, text=True, check=True)

    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not loaded & {"prefect", "pymupdf", "anthropic", "fastapi", "httpx", "huggingface_hub", "lm_eval"}
    assert command != ["--help"] or not loaded & {"polars", "pyarrow", "numpy"}
