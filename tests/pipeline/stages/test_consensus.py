import json

import pytest

from normalization.profiles import load_profile
from pipeline.annotation.repairs import is_repair
from tests.projects import ANNOTATORS, VOTES, Trial, make_sum, make_sums, reverse


def flag(category=None, choice="B"):
    return {"choice": choice, "flagged": True, "flag": category}


def edit(**edits):
    return {"choice": "B", "edits": edits}


def change_number(row):
    return row | {"question": row["question"].replace("60", "61")}


BALLOTS = {
    "agreed": (("B", "B"), "released"),
    "letters_in_any_case": (("b", " B"), "released"),
    "no_votes": ((), "awaiting_votes"),
    "one_vote": (("B",), "awaiting_votes"),
    "disagreed": (("A", "B"), "disagreed"),
    "unsure": (("unsure", "B"), "unsure"),
    "both_unsure": (("unsure", "unsure"), "unsure"),
    "flag_outranks_agreement": ((flag(), "B"), "flagged"),
    "flag_on_the_copy": ((flag("damaged_text"), "B"), "flagged"),
    "letter_past_the_options": (("E", "E"), "invalid_vote"),
    "no_choice": ((None, None), "invalid_vote"),
    "edit_that_both_made": ((edit(options={"A": "1"}), edit(options={"A": "1"})), "released"),
    "edit_that_one_never_saw": ((edit(options={"A": "1"}), "B"), "edit_conflict"),
    "edits_equal_once_cleaned": ((edit(question="كتنا ہے ?"), edit(question="کتنا ہے؟")), "released"),
    "edits_differ": ((edit(options={"A": "1"}), edit(options={"A": "2"})), "edit_conflict"),
    "edit_changes_the_answer": ((edit(options={"B": "-5"}),) * 2, "edit_conflict"),
    "edit_repeats_an_option": ((edit(options={"A": "1", "C": "1"}),) * 2, "edit_conflict"),
    "edit_names_letters": ((edit(options={"D": "A اور B دونوں"}),) * 2, "edit_conflict"),
    "subdomain_edit": ((edit(subdomain="Everyday Science"), "B"), "released"),
    "subdomain_edit_to_nowhere": ((edit(subdomain="zzz"), "B"), "edit_conflict"),
}
# The votes on two unkeyed copies of one question, the second with its options reversed: its right option is C.
COPIES = {
    "votes_follow_the_text": (("B", "B"), ("C", "C"), {"released", "exact_duplicate"}),
    "same_letter_is_another_answer": (("B", "B"), ("B", "B"), {"answer_conflict"}),
    "disagreement_does_not_block": (("A", "B"), ("C", "C"), {"released", "exact_duplicate"}),
    "damaged_copy_does_not_block": ((flag("damaged_text"), "B"), ("C", "C"), {"released", "exact_duplicate"}),
    "bare_flag_blocks": ((flag(), "B"), ("C", "C"), {"flagged", "exact_duplicate"}),
    "one_disputing_flag_blocks": ((flag("no_right_option"),), ("C", "C"), {"flagged", "exact_duplicate"}),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    rows = [make_sum(n, keyed=False, id=name) for n, name in enumerate(BALLOTS | COPIES)]
    trial = Trial(tmp_path_factory.mktemp("consensus")).write(VOTES, a=rows, b=map(reverse, rows[len(BALLOTS) :]))
    trial.vote(
        {f"a:{name}": case[0] for name, case in (BALLOTS | COPIES).items()}
        | {f"b:{name}": case[1] for name, case in COPIES.items()}
    ).build()
    return trial.fates, trial.items, {row["id"]: row["options"][1] for row in rows}


@pytest.mark.parametrize("name", BALLOTS)
def test_a_ballot_releases_or_explains(built, name):
    fates, items, right = built

    assert fates[f"a:{name}"] == BALLOTS[name][1]
    if BALLOTS[name][1] == "released":
        assert items[f"a:{name}"]["answer"] == right[name]


@pytest.mark.parametrize("name", COPIES)
def test_votes_on_two_copies(built, name):
    fates, items, right = built

    assert {fates[f"a:{name}"], fates[f"b:{name}"]} == COPIES[name][2]
    if "released" in COPIES[name][2]:
        assert items[f"a:{name}"]["answer"] == right[name]
        assert {source["name"] for source in items[f"a:{name}"]["source"]} == {"a", "b"}


def test_edits_are_applied_cleaned(built):
    items = built[1]

    assert items["a:edits_equal_once_cleaned"]["question"] == "کتنا ہے؟"
    assert "1" in items["a:edit_that_both_made"]["options"].values()
    assert (items["a:subdomain_edit"]["domain"], items["a:subdomain_edit"]["subdomain"]) == ("STEM", "general science")


def test_a_changed_meaning_voids_votes_but_respacing_does_not(trial):
    rows = make_sums(3, keyed=False)
    trial.write(VOTES, s=rows).vote({f"s:{n}": ("B", "B") for n in range(3)}).build()
    trial.write(VOTES, s=[change_number(rows[0]), rows[1] | {"question": rows[1]["question"] + " "}, rows[2]]).build()

    assert trial.fates == {"s:0": "source_changed", "s:1": "released", "s:2": "released"}


def test_a_key_to_verify_is_released_only_when_both_annotators_match_it(trial):
    rows = make_sums(8)
    trial.write(ANNOTATORS, verify=["s"], s=rows).build()
    assert set(trial.fates.values()) == {"awaiting_votes"}

    shown = {copy: json.loads(options) for copy, options in trial.query("SELECT copy, options FROM assignments")}
    assert any(shown[f"s:{row['id']}"] != row["options"] for row in rows)
    for row in rows:
        copy = f"s:{row['id']}"
        letter = "ABCD"[shown[copy].index(row["options"][1 if row["id"] else 0])]
        for annotator in ("amna", "bilal"):
            trial.query(
                "INSERT INTO votes (copy, annotator, choice, flagged) VALUES (?, ?, ?, 0)", copy, annotator, letter
            )
    trial.build()

    assert trial.fates["s:0"] == "key_disputed"
    assert {id_: item["answer"] for id_, item in trial.items.items()} == {
        f"s:{r['id']}": r["options"][1] for r in rows[1:]
    }
    assert {item["provenance"]["key_basis"] for item in trial.items.values()} == {"verified"}


def test_votes_on_another_copy_can_dispute_a_key_to_verify(trial):
    trial.write(VOTES, verify=["bank"], scan=make_sums(2, keyed=False), bank=map(reverse, make_sums(2, answer="C")))
    trial.vote({"scan:0": ("B", "B"), "scan:1": ("A", "A")}).build()

    assert (trial.fates["scan:0"], trial.fates["scan:1"]) == ("released", "key_disputed")


def test_rulings_settle_disputes_and_lapse_when_the_source_changes(trial):
    rows = [*make_sums(2, keyed=False), make_sum(2), make_sum(2, id=3, answer="A")]
    trial.write(VOTES, s=rows).vote({"s:0": ("A", "B"), "s:1": (flag(), "B")}).build()
    assert list(trial.fates.values()) == ["disagreed", "flagged", "answer_conflict", "answer_conflict"]

    trial.rule("s:0", "E")
    trial.build()
    assert trial.fates["s:0"] == "disagreed"

    trial.rule("s:0", "B", {"options": {"B": "سو"}})
    trial.rule("s:1", None)
    trial.rule("s:3", "B")
    assert trial.build()[0] == "consensus"
    assert list(trial.fates.values()) == ["released", "rejected", "exact_duplicate", "released"]
    assert {id_: item["answer"] for id_, item in trial.items.items()} == {"s:0": "سو", "s:2": "114"}
    assert trial.items["s:2"]["provenance"]["key_basis"] == "adjudicated"

    trial.write(VOTES, s=[change_number(rows[0]), *rows[1:]]).build()
    assert trial.fates["s:0"] == "source_changed"


def test_an_edit_that_makes_a_twin_is_merged_or_held_by_its_answer(trial):
    twins = [make_sum(n, keyed=False, question=f"پہلا سوال نمبر {n} دیکھیے") for n in range(2)]
    trial.write(VOTES, bank=make_sums(2), scan=twins)
    fixes = [{"question": row["question"]} for row in make_sums(2)]
    trial.vote({"scan:0": (edit(**fixes[0]),) * 2, "scan:1": ({"choice": "A", "edits": fixes[1]},) * 2}).build()

    assert list(trial.fates.values()) == ["released", "answer_conflict", "exact_duplicate", "answer_conflict"]
    assert trial.ledger["scan:1"]["item_id"] == "bank:1"


UNSEEN_EDITS = {
    "spelling": ("پاکستان کا دارالحکومط کون سا ہے؟", "پاکستان کا دارالحکومت کون سا ہے؟", True),
    "spacing": ("مائی ٹوسس کیا ہے؟", "مائیٹوسس کیا ہے؟", True),
    "punctuation": ("پانی کا فارمولا کیا ہے", "پانی کا فارمولا کیا ہے؟", True),
    "number": ("40 + 60 کتنا ہے؟", "40 + 61 کتنا ہے؟", False),
    "year": ("1992ء میں کون جیتا؟", "1991ء میں کون جیتا؟", False),
    "sign": ("40 + 60 کتنا ہے؟", "40 - 60 کتنا ہے؟", False),
    "negation": ("کون سی دھات ہے؟", "کون سی دھات نہیں ہے؟", False),
    "other_word": ("پنجاب کا دارالحکومت کون سا ہے؟", "سندھ کا دارالحکومت کون سا ہے؟", False),
    "power": ("212 کتنا ہے؟", "2^12 کتنا ہے؟", False),
}


@pytest.mark.parametrize(("before", "after", "repairs"), UNSEEN_EDITS.values(), ids=UNSEEN_EDITS)
def test_an_edit_that_the_other_did_not_see_may_only_repair(before, after, repairs):
    assert is_repair(before, after, load_profile("urdu")) == repairs


@pytest.mark.parametrize(
    "pair",
    ["бутадиен бутадион", "адсорбция абсорбция", "адресат адресант", "болу бөлу", "небо нёбо", "мВт МВт", "x² x2",
     "замо\u0301к за\u0301мок"],
)  # fmt: skip
def test_one_letter_or_mark_that_makes_another_word_is_no_repair(pair):
    for text in ("{}", "Что означает {} в этом тексте?"):
        a, b = map(text.format, pair.split())
        assert not is_repair(a, b, load_profile("kazakh"))
        assert not is_repair(b, a, load_profile("kazakh"))


@pytest.mark.parametrize("pair", ["програма программа", "молеклуа молекула", "Казакстан Қазақстан", "москва Москва"])
def test_a_slip_of_typing_may_be_repaired(pair):
    assert is_repair(*map("Что означает {} в этом тексте?".format, pair.split()), load_profile("kazakh"))
