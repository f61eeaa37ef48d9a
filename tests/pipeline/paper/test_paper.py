import csv
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.evaluation.comparisons import compare_runs
from pipeline.paper import files
from pipeline.paper.latex import escape, format_table
from pipeline.paper.table import Table
from tests.projects import VOTES, Trial, make_sums
from tests.runs import store_run

SETTINGS = VOTES + '[labels.subdomains]\n"R&D_50%" = "Other"\n"=Тарих" = "Other"\n'


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory):
    rows = [*make_sums(45, level="SSC-I"), *make_sums(8, 50, subject="R&D_50%"), *make_sums(3, 60, subject="=Тарих")]
    trial = Trial(tmp_path_factory.mktemp("paper")).write(SETTINGS, bank=rows, scan=make_sums(3, 70, keyed=False))
    trial.vote({"scan:70": "BB", "scan:71": "AB", "scan:72": "CC"}).build()
    store_run(trial, "lab/good_$1", lambda place: place > 1, confident=True)
    store_run(trial, "lab/good_$1", lambda place: place > 3, prompt="native")
    store_run(trial, "poor", lambda place: place % 4 == 0)
    files.write_paper(trial.project)
    return trial


def read_table(trial, name):
    with (trial.folder / f"build/paper/tables/{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_tables_and_numbers_equal_counts_of_the_release_and_the_ledger(evaluated):
    items, ledger = evaluated.items.values(), evaluated.ledger.values()
    for name, column, field in (("subjects", "Subject", "subdomain"), ("levels", "Level", "level")):
        for row in read_table(evaluated, name):
            label = row[column].lstrip("'")
            splits = [item["split"] for item in items if label in ("All", item[field] or "not stated")]
            assert [row["Test"], row["Dev"]] == [str(splits.count(split)) for split in ("test", "dev")]
    for row in read_table(evaluated, "outcomes"):
        assert int(row["Rows"]) == sum(row["Outcome"] in ("All", entry["outcome"]) for entry in ledger)
    assert int(read_table(evaluated, "funnel")[-1]["Kept"]) == len(items)

    tests = sum(item["split"] == "test" for item in items)
    numbers = dict(
        re.findall(r"newcommand\{\\(\w+)\}\{(.*)\}", (evaluated.folder / "build/paper/numbers.tex").read_text())
    )
    assert (numbers["NumItems"], numbers["NumHeldRows"]) == (str(len(items)), "1")
    assert numbers["BestAccuracy"] == f"{100 * (tests - 2) / tests:.1f}"
    assert numbers["BestModel"] == r"good\_\$1 (english)"


def test_results_say_which_differences_are_real(evaluated, imtihan):
    assert [row["Beats"] for row in read_table(evaluated, "results")] == ["3", "3", "", ""]
    assert [list(row.values()).count("") for row in read_table(evaluated, "results-by-prompt")] == [0, 1]
    [ranking] = json.loads(imtihan("eval", evaluated.folder, "--json").out)
    assert [pair["real"] for pair in ranking["comparisons"]] == [False, True, True]


def test_a_spreadsheet_runs_no_subject(evaluated):
    assert "'=Тарих" in [row["Subject"] for row in read_table(evaluated, "subjects")]


def test_figures_are_vectors_as_wide_as_a_column(evaluated):
    import pymupdf

    figures = {path.stem: pymupdf.open(path)[0] for path in (evaluated.folder / "build/paper/figures").iterdir()}

    assert {"subjects", "funnel", "accuracy", "accuracy-by-length", "calibration"} <= figures.keys()
    assert all(not page.get_images() and page.rect.width < 219 for page in figures.values())
    assert "R&D_50%" in figures["subjects"].get_text() and "good_$1" in figures["accuracy"].get_text()


@pytest.mark.system
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_everything_compiles_and_fits_two_columns(evaluated):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "preview.tex"]
    log = subprocess.check_output(command, cwd=evaluated.folder / "build/paper", errors="replace")

    assert "Overfull" not in log and "too large" not in log


def test_without_runs_or_matplotlib_it_writes_what_it_can(imtihan, trial, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    trial.write(bank=make_sums(4))
    assert "imtihan build" in imtihan("paper", trial.folder, fails=True).err
    trial.build()

    said = imtihan("paper", trial.folder).out

    assert "No model has been evaluated" in said and "paper extra" in said
    assert read_table(trial, "domains")[-1]["Items"] == "4"


@given(st.text())
def test_any_text_is_only_text_in_latex(text):
    bare = re.sub(r"\\(text[a-z]+|NativeName|[&%$#_{}])", "", escape(text))

    assert not set(bare) & set("\\&%$#_^~\n") and bare.count("{") == bare.count("}")


def test_a_table_too_large_for_a_page_is_split_and_loses_no_cell():
    rows = [(f"row {row}", *range(1000 + 40 * row, 1040 + 40 * row)) for row in range(120)]
    latex = format_table(Table("t", "Many.", ["Name", *map(str, range(40))], rows))

    assert latex.count(r"\begin{table*}") == 9
    assert sorted(map(int, map("".join, re.findall(r"(\d)\{,\}(\d+)", latex)))) == list(range(1000, 5800))


def test_the_paired_test_is_exact_and_corrected():
    first, second = np.array([True] * 9 + [False] * 3), np.array([False] * 9 + [True, False, False])

    assert compare_runs([first, second])[0].p_value == pytest.approx(22 / 1024)
    assert [pair.p_value for pair in compare_runs([first, None, second, first])] == pytest.approx(
        [66 / 1024, 1, 66 / 1024]
    )
