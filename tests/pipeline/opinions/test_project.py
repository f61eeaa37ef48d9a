import json
import shutil

import polars as pl
import pytest

from pipeline.runner import find_outdated
from tests.helpers import write_jsonl
from tests.projects import make_sums
from tests.runs import store_run

ROWS = make_sums(14)


def list_doubts(trial):
    return pl.read_parquet(trial.folder / "build/doubts.parquet")["id"].to_list()


@pytest.fixture
def answers(tmp_path):
    """A certain model finds item 3's key wrong, and item 5 dated."""
    said = [
        {"id": f"a:{row['id']}", "model": "m", "answer": row["options"][1], "confidence": "certain"} for row in ROWS
    ]
    said[3]["answer"], said[5]["defect"] = ROWS[3]["options"][2], "dated"
    write_jsonl(tmp_path / "answers.jsonl", said)
    return tmp_path / "answers.jsonl"


@pytest.mark.parametrize("built", [True, False])
def test_opinions_rank_doubts_and_change_no_item(imtihan, trial, answers, built):
    trial.write(a=ROWS)
    if built:
        trial.build()
        assert list_doubts(trial) == []

    assert "Stored 14 opinions" in imtihan("check", trial.folder, "--answers", answers).out
    assert "Models doubt 2 released items" in imtihan("build", trial.folder, "--direct").out

    assert list_doubts(trial) == ["a:3", "a:5"]
    assert {item["id"]: item["answer"] for item in trial.items.values()} == {
        f"a:{row['id']}": row["options"][1] for row in ROWS
    }
    card = (trial.project.release / "README.md").read_text()
    assert "Open doubts: 2" in card and "| m | 14 | 13 |" in card


def test_opinions_follow_their_question_until_a_person_speaks(imtihan, trial, answers):
    trial.write(a=ROWS).build()
    imtihan("check", trial.folder, "--answers", answers)
    trial.write(b=[row | {"id": 100 - row["id"]} for row in ROWS]).build()
    assert [trial.items[id_]["question"] for id_ in list_doubts(trial)] == [ROWS[n]["question"] for n in (3, 5)]

    key, dated = list_doubts(trial)
    correction = f'[[corrections]]\nid = "{key}"\nreason = "It is right."\nkey = "{ROWS[3]["options"][1]}"'
    (trial.folder / "corrections.toml").write_text(correction)
    trial.build()
    assert list_doubts(trial) == [dated]


def test_lines_that_match_nothing_are_named(imtihan, trial, tmp_path):
    trial.write(a=ROWS).build()
    said = [{"id": "a:0", "model": "m", "answer": "B"}, {"id": "a:99", "model": "m", "answer": "100"}]
    write_jsonl(tmp_path / "x.jsonl", said)

    error = imtihan("check", trial.folder, "--answers", tmp_path / "x.jsonl", fails=True).err

    assert "(line 2): no question" in error and "(line 1): the answer is not" in error


def test_an_evaluation_run_gives_opinions_and_its_page_follows_every_build(trial):
    trial.write(a=ROWS).build()
    tests = sorted(id_ for id_, split in trial.splits.items() if split == "test")
    store_run(trial, "/home/me/model", lambda place: place != 2)
    page = trial.folder / "build/evaluation.html"
    assert find_outdated(trial.project) is None

    assert trial.build() == ["release"]
    assert list_doubts(trial) == [tests[2]]
    assert json.loads((trial.project.release / "statistics.json").read_text())["checking"]["models"] == [
        {"model": "model", "items": len(tests), "agreed": len(tests) - 1}
    ]
    assert "Current release" in page.read_text()

    trial.write(a=make_sums(15)).build()
    assert "Current release" not in page.read_text()
    shutil.rmtree(trial.folder / "state/evaluation")
    trial.build()
    assert not page.exists() and list_doubts(trial) == []
