"""`second_vote = "if_doubted"`."""

import json

import pytest

from pipeline.annotation.agreement import report_agreement
from tests.helpers import write_jsonl
from tests.projects import VOTES, make_sum, make_sums

SPARING = VOTES + 'second_vote = "if_doubted"\n'
# The first vote and the opinions on an item whose right option is B. Each of these needs its second annotator.
DOUBTED = {
    "no_opinion": ("B", []),
    "not_certain": ("B", [{"confidence": "likely"}]),
    "no_confidence": ("B", [{"confidence": None}]),
    "defect": ("B", [{"defect": "dated"}]),
    "other_option": ("A", [{}]),
    "unsure": ("unsure", [{}]),
    "flag": ({"choice": "B", "flagged": True, "flag": "damaged_text"}, [{}]),
    "models_differ": ("B", [{}, {"model": "other", "answer": 0}]),
}


def give_opinions(trial, imtihan, opinions):
    lines = [
        {"id": f"s:{row['id']}", "model": "m", "confidence": "certain"}
        | one
        | {"answer": row["options"][one.get("answer", 1)]}
        for row, one in opinions
    ]
    write_jsonl(trial.folder / "opinions.jsonl", lines)
    imtihan("check", trial.folder, "--answers", trial.folder / "opinions.jsonl")


def list_open(trial):
    return {copy for (copy,) in trial.query("SELECT copy FROM assignments WHERE NOT second_waits")}


def test_one_vote_is_enough_only_where_a_certain_model_agrees_and_outside_the_sample(trial, imtihan):
    plain = make_sums(60, keyed=False)
    doubted = [make_sum(100 + at, keyed=False, id=name) for at, name in enumerate(DOUBTED)]
    votes = {f"s:{row['id']}": ("B",) for row in plain} | {f"s:{name}": case[:1] for name, case in DOUBTED.items()}
    trial.write(SPARING, s=plain + doubted).vote(dict.fromkeys(votes, ())).build()
    give_opinions(trial, imtihan, [(r, {}) for r in plain] + [(r, one) for r in doubted for one in DOUBTED[r["id"]][1]])
    trial.build()
    # Doubted items and the sample must not come earlier than the others, or the second annotator could tell them.
    assert list_open(trial) == set()

    trial.vote(votes).build()
    sample = list_open(trial) - {f"s:{name}" for name in DOUBTED}
    assert 2 <= len(sample) <= 12
    assert trial.items.keys() == votes.keys() - list_open(trial)
    assert len(trial.items) == 60 - len(sample)
    assert {item["provenance"]["key_basis"] for item in trial.items.values()} == {"assisted"}
    assert trial.build() == []

    wrong = min(sample)
    trial.vote(votes | dict.fromkeys(sample, ("B", "B")) | {wrong: ("B", "C"), "s:other_option": ("A", "B")}).build()
    report = report_agreement(trial.project)
    checked = {"assisted": 60 - len(sample), "checked": len(sample), "differed": 1}
    assert report["shortcut"] == checked | {"error": pytest.approx(1 / len(sample), abs=1e-4)}
    assert (report["pairs"], report["tally"]["disagreed"]) == (len(sample), 2)

    trial.write(VOTES, s=plain + doubted).build()
    assert trial.items.keys() == sample - {wrong}
    assert list_open(trial) == votes.keys()


def test_a_source_key_that_differs_asks_for_the_second_vote(trial, imtihan):
    rows = make_sums(10, answer="A")
    trial.write(SPARING, verify=["s"], s=rows).vote({f"s:{row['id']}": ("B",) for row in rows}).build()
    give_opinions(trial, imtihan, [(row, {}) for row in rows])
    trial.build()

    assert (set(trial.fates.values()), len(list_open(trial))) == ({"awaiting_votes"}, 10)


def test_each_annotator_is_compared_with_the_settled_keys(trial, imtihan):
    votes = {"s:0": ("B", "B"), "s:1": ("B", "A"), "s:2": ("unsure", "C"), "s:3": ("A", "C")}
    trial.write(VOTES, s=make_sums(4, keyed=False), bank=[make_sum(2)]).vote(votes).build()
    trial.settle("s:1", "107")
    trial.build()

    rows = json.loads(imtihan("agreement", trial.folder, "--json").out)["with_settled_keys"]

    assert [list(row.values()) for row in rows] == [["amna", 2, 1.0, 1, 1.0], ["bilal", 3, 0.3333, 2, 0.0]]
    assert "0.333" in imtihan("agreement", trial.folder).out
