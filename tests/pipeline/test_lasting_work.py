"""Votes, rulings, pair decisions, corrections, ids and splits outlast every change that leaves the meaning alone."""

import shutil

import pytest

from pipeline.tables.receipts import read_receipt
from tests.projects import VOTES, Trial, make_sum, make_sums, reverse

FLAG = {"choice": None, "flagged": True, "flag": "no_right_option"}
TWIN = make_sum(7, id=8, question="ایک سو انچاس کے برابر کون سا عدد ہے")
# 0 is agreed, 1 outvotes the bank's key, 2 is flagged, 3 is ruled against the bank, 4 is rejected, 5 is corrected.
SCAN = [*make_sums(6, keyed=False), make_sum(6, keyed=False, subject="astrology"), make_sum(7), TWIN]
BANK = [make_sum(1, answer="A"), make_sum(2), make_sum(3, answer="A"), make_sum(4)]
CHANGES = {
    "renumbered": lambda rows: [row | {"id": at} for at, row in enumerate(reversed(rows))],
    "shifted": lambda rows: [row | {"id": row["id"] + 1} for row in rows],
    "ids_removed": lambda rows: [row | {"id": None} for row in rows],
    "spaces": lambda rows: [row | {"id": None, "question": row["question"] + " "} for row in rows],
    "labels_added": lambda rows: [
        row | {"id": None, "options": [f"({label}) {text}" for label, text in zip("ABCD", row["options"], strict=True)]}
        for row in rows
    ],
    "options_reordered": lambda rows: [
        reverse(row) | {"answer": row["answer"] and "DCBA"["ABCD".index(row["answer"])]} for row in rows
    ],
}


def describe(trial):
    items = {id_: (item["answer"], item["split"], item["provenance"]["key_basis"]) for id_, item in trial.items.items()}
    held = sorted(row["reason"] for row in trial.ledger.values() if row["outcome"] in ("held", "dropped"))
    return items, held, trial.query("SELECT copy, annotator, choice FROM votes WHERE copy < 'scan:6'")


def list_notes(trial):
    return [note for stage in ("assign", "consensus") for note in read_receipt(trial.project, stage).notes]


@pytest.fixture(scope="module")
def worked_once(tmp_path_factory):
    trial = Trial(tmp_path_factory.mktemp("worked")).write(VOTES, scan=SCAN, bank=BANK)
    votes = [("B", "B"), ("B", "B"), (FLAG, "B"), ("A", "B"), ("C", "D"), ("C", "C"), ("D", "D")]
    trial.vote({f"scan:{number}": pair for number, pair in enumerate(votes)}).build()
    trial.settle("scan:3", "121")
    trial.settle("scan:4", None)
    trial.decide("scan:7", "scan:8", same=True)
    (trial.folder / "corrections.toml").write_text('[[corrections]]\nid = "scan:5"\nreason = "Wrong."\nkey = "135"\n')
    trial.build()
    assert describe(trial)[1] == ["answer_conflict", "answer_conflict", "flagged", "rejected", "unknown_label"]
    assert {id_: item["answer"] for id_, item in trial.items.items()} == {
        "scan:0": "100",
        "scan:3": "121",
        "scan:5": "135",
        "scan:7": "149",
    }
    return trial


@pytest.fixture
def worked(worked_once, tmp_path):
    return Trial(shutil.copytree(worked_once.folder, tmp_path / "copy"))


@pytest.mark.parametrize("change", CHANGES)
def test_all_work_outlasts_a_change_in_renamed_sources(worked, change):
    before = describe(worked)
    name = "scan" if change in ("renumbered", "shifted") else "exams"

    worked.write(VOTES, **{name: CHANGES[change](SCAN), "site": CHANGES[change](BANK)}).build()

    assert describe(worked) == before
    assert not any("Set aside" in note or "No assignment" in note for note in list_notes(worked))


def test_votes_on_a_row_that_was_left_out_find_it_under_its_new_number(worked):
    shifted = CHANGES["shifted"](SCAN)
    worked.write(VOTES, scan=shifted, bank=BANK).build()
    worked.write(VOTES, scan=[row | {"subject": "Mathematics"} for row in shifted], bank=BANK).build()

    assert "144" in {item["answer"] for item in worked.items.values()}


def test_files_that_are_renumbered_with_their_source_mean_the_new_numbers(worked, imtihan):
    before = describe(worked)
    votes = [("B", "B"), ("B", "B"), (FLAG, "B"), ("A", "B"), ("C", "D"), ("C", "C"), ("D", "D")]
    worked.write(VOTES, scan=CHANGES["shifted"](SCAN), bank=BANK)
    worked.vote({f"scan:{number + 1}": pair for number, pair in enumerate(votes)})
    # This reads the new files while the register still has the old numbers.
    imtihan("agreement", worked.folder)

    worked.build()

    assert describe(worked) == before


def test_what_spoke_against_a_key_keeps_speaking_when_its_source_goes(worked):
    (worked.folder / "corrections.toml").unlink()
    worked.write(VOTES, bank=BANK).build()

    assert worked.fates == {
        "bank:1": "key_disputed",
        "bank:2": "flagged",
        "bank:3": "released",
        "bank:4": "rejected",
    }
    assert worked.items["scan:3"]["answer"] == "121"
    assert list_notes(worked)[-1:] == [
        "Set aside: 4 votes, 1 pair decision, on 4 questions that no source has any more, or that cleaning now leaves "
        "out, such as scan:0."
    ]

    worked.settle("bank:1", "107")
    worked.build()
    assert worked.fates["bank:1"] == "released"


@pytest.mark.parametrize("changed", ["scan", "bank"])
def test_a_disputed_key_is_not_released_by_a_change_of_meaning(worked, changed):
    sources = {"scan": SCAN, "bank": BANK}
    sources[changed] = [
        row | {"id": None, "question": row["question"].replace("مجموعہ", "فرق نہیں")} if 1 <= row["id"] <= 4 else row
        for row in sources[changed]
    ]

    worked.write(VOTES, **sources).build()

    assert not {item["answer"] for item in worked.items.values()} & {"106", "114", "120", "128"}
    assert ("source_changed" if changed == "bank" else "key_disputed") in worked.fates.values()


def test_a_changed_question_gets_new_votes_and_the_old_ones_return_with_its_text(worked):
    before = describe(worked)
    changed = [SCAN[0] | {"question": SCAN[0]["question"].replace("60", "61")}, *SCAN[1:]]

    worked.write(VOTES, scan=changed, bank=BANK).build()
    assert worked.fates["scan:0"] == "source_changed"
    assert list_notes(worked) == ["Set aside: 2 votes, on 1 question whose meaning has changed, such as scan:0."]
    assert worked.query("SELECT question FROM assignments WHERE copy = 'scan:0~2'") == [(changed[0]["question"],)]

    worked.write(VOTES, scan=SCAN, bank=BANK).build()
    assert describe(worked) == before


@pytest.mark.parametrize("change", ["renumbered", "spaces"])
def test_an_export_finds_its_questions_in_a_project_that_first_met_them_under_other_ids(worked, imtihan, change):
    imtihan("votes", "export", worked.folder, worked.folder / "export")
    other = Trial(worked.folder.with_name("other")).write(scan=CHANGES[change](SCAN), bank=CHANGES[change](BANK))
    other.build()

    imtihan("votes", "import", other.folder, worked.folder / "export")
    other.build()

    assert sorted(item["answer"] for item in other.items.values()) == ["100", "121", "136", "149"]
    assert {"flagged", "rejected", "decided_duplicate"} <= set(other.fates.values())
