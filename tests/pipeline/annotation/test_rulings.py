"""What people decided, when the sources move on."""

import pytest

from pipeline.annotation.ballots import read_ballots
from pipeline.annotation.disputes import find_disputes
from pipeline.annotation.last_build import load_build
from pipeline.annotation.queues import list_open_cases, list_open_pairs
from pipeline.annotation.store.connection import open_store
from tests.projects import VOTES, Trial, make_sum, make_sums, reverse

OTHER_WORDS = "پہلا سوال نمبر 0 دیکھیے"


def list_queue(trial):
    build = load_build(trial.project)
    with open_store(trial.project) as store:
        return sorted(list_open_cases(store, find_disputes(build.copies, read_ballots(store)), build)["case"])


def test_a_key_that_comes_after_a_ruling_goes_back_to_the_adjudicator(trial):
    scan = make_sums(3, keyed=False)
    trial.write(VOTES, scan=scan).vote({f"scan:{n}": ("A", "B") for n in range(3)}).build()
    for row in scan:
        trial.settle(f"scan:{row['id']}", row["options"][1])

    bank = [reverse(make_sum(0, answer="C")), make_sum(1, answer="A")]
    trial.write(VOTES, scan=[*scan[:2], make_sum(2, answer="D")], bank=bank).build()
    assert trial.items.keys() == {"scan:0"}
    assert {trial.fates[copy] for copy in ("scan:1", "bank:1", "scan:2")} == {"answer_conflict"}
    assert trial.ledger["bank:1"]["detail"] == "since the ruling, this copy's answer is 106"
    assert list_queue(trial) == ["scan:1", "scan:2"]

    trial.settle("scan:1", "107")
    trial.settle("scan:2", "114")
    trial.build()
    assert sorted(item["answer"] for item in trial.items.values()) == ["100", "107", "114"]


def test_a_ruling_outranks_a_twin_that_its_edit_reveals_only_once_that_was_seen(trial):
    trial.write(VOTES, scan=[make_sum(0, keyed=False, question=OTHER_WORDS)], bank=[make_sum(0, answer="A")])
    trial.vote({"scan:0": ("A", "B")}).build()
    edits = {"question": make_sum(0)["question"]}

    trial.settle("scan:0", "100", edits)
    trial.build()
    assert set(trial.fates.values()) == {"answer_conflict"}

    trial.settle("scan:0", "100", edits)
    trial.build()
    assert [item["answer"] for item in trial.items.values()] == ["100"]


def test_a_key_that_lost_does_not_win_when_another_source_changes(trial):
    scan, bank = [make_sum(0), *make_sums(3, 1, keyed=False)], make_sums(4, answer="A")
    flag = {"choice": None, "flagged": True, "flag": "no_right_option"}
    trial.write(VOTES, scan=scan, bank=bank)
    trial.vote({"scan:1": ("B", "B"), "scan:2": (flag, "B"), "scan:3": ("A", "A")}).build()
    trial.settle("scan:0", "100")

    trial.write(VOTES, scan=[row | {"question": row["question"] + " نہیں"} for row in scan[1:]], bank=bank).build()

    assert {item["answer"] for item in trial.items.values()} == {"100", "120"}
    assert list_queue(trial) == ["bank:1", "bank:2", "scan:1~2", "scan:2~2", "scan:3~2"]


def test_a_pair_decision_lapses_while_its_ids_name_other_questions(trial):
    rows = [make_sum(0), make_sum(0, id=1, keyed=False, question=OTHER_WORDS)]
    trial.write(s=rows).build()
    trial.decide("s:0", "s:1", same=True)

    trial.write(s=[rows[0], make_sum(5, id=1, keyed=False)]).build()
    assert trial.fates["s:1"] == "awaiting_votes"

    trial.write(s=rows).build()
    assert trial.fates["s:1"] == "decided_duplicate"


def test_a_pair_can_be_decided_under_the_name_that_consolidate_gives_it(trial):
    stem = "پاکستان کے سب سے بڑے صوبے کا دارالحکومت کون سا شہر ہے؟"
    row = {"options": ["کوئٹہ", "لاہور", "پشاور", "کراچی"], "subject": "Pakistan Studies"}
    rows = [
        row | {"id": 0, "question": OTHER_WORDS},
        row | {"id": 1, "question": stem, "answer": "A"},
        row | {"id": 2, "question": stem.replace("بڑے", "مغربی"), "answer": "A"},
    ]
    edit = {"choice": "A", "edits": {"question": stem}}
    trial.write(VOTES, s=rows).vote({"s:0": (edit, edit)}).build()
    with open_store(trial.project) as store:
        assert list_open_pairs(store, load_build(trial.project)).select("a", "b").rows() == [("s:0", "s:2")]

    trial.decide("s:0", "s:2", same=False)
    trial.build()

    assert load_build(trial.project).review.is_empty()


EDITS = {
    "end_of_a_bracket": ("A", "1929ء", ") 1928ء", "1928ء"),
    "end_of_a_colon": ("C", "H2O", ": H2O", "H2O"),
    "own_label": ("C", "سبز", "(ج) سرخ", "سرخ"),
    "own_label_on_the_key": ("B", "سبز", "ب) سبز", "سبز"),
    "own_latin_label": ("D", "12", "D) 13", "13"),
    "another_options_label": ("D", "دونوں", "(الف) اور (ب) دونوں", "(A) اور (B) دونوں"),
    "an_initial": ("A", "A. Smth", "A. Smith", "A. Smith"),
    "a_formula": ("A", "x", "(a)(b)", "(a)(b)"),
}


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    rows, votes = [make_sum(n, keyed=False, id=name) for n, name in enumerate(EDITS)], {}
    for row, (letter, before, typed, _) in zip(rows, EDITS.values(), strict=True):
        row["options"]["ABCD".index(letter)] = before
        votes[f"s:{row['id']}"] = ({"choice": "B", "edits": {"options": {letter: typed}}},) * 2
    trial = Trial(tmp_path_factory.mktemp("edited")).write(VOTES, s=rows).vote(votes)
    trial.build()
    return trial.items


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_brings_no_label_back(edited, name):
    assert EDITS[name][3] in edited[f"s:{name}"]["options"].values()


def test_letters_typed_on_a_shuffled_screen_go_to_the_coordinator(trial):
    vote = {"choice": "B", "edits": {"options": {"D": "A اور C"}}}
    trial.write(VOTES, verify=["s"], s=[make_sum(0)]).vote({"s:0": (vote, vote)}).build()

    assert "names other options by their letters" in trial.ledger["s:0"]["detail"]
