"""What a whole build does with duplicates: the review file, `explain`, excluded sources and reused judgements."""

import polars as pl
import pytest

from pipeline.duplicates.judge import Judge
from tests.projects import ANNOTATORS, VOTES, make_sum, make_sums, reverse

SEAS = ["بحیرہ روم", "بحیرہ عرب", "خلیج بنگال", "بحر اوقیانوس"]
OTHER_SEAS = ["بحر احمر", "بحیرہ عرب", "بحیرہ اسود", "کیسپین"]
RIVER = make_sum(90, question="دریائے سندھ کس سمندر میں گرتا ہے؟", options=SEAS)
# The first merges with RIVER once both have an answer, and the second goes to review.
SAME_FACT = make_sum(91, question="دریائے سندھ آخرکار کس سمندر میں گرتا ہے؟", options=OTHER_SEAS)
REWORDED = make_sum(92, question="دریائے سندھ کا پانی بہتا ہوا کس سمندر سے جا ملتا ہے؟", options=OTHER_SEAS)
KEYLESS = {"answer": None}


def test_the_review_file_names_released_items(trial):
    trial.write(quiz=[RIVER, REWORDED]).build()
    trial.write(quiz=[RIVER | {"id": 5}, REWORDED | {"id": 6}]).build()

    review = pl.read_parquet(trial.folder / "build/review.parquet")

    assert review.columns == ["a", "b", "score"]
    assert review.select("a", "b").rows() == [("quiz:90", "quiz:92")]
    assert set(trial.items) == {"quiz:90", "quiz:92"}


@pytest.mark.parametrize("changes", [{}, KEYLESS], ids=["first_pass", "second_pass"])
def test_explain_names_the_rule_that_merged_two_rows(trial, imtihan, changes):
    trial.write(VOTES, quiz=[RIVER, SAME_FACT | changes]).vote({"quiz:91": "BB"} if changes else {}).build()

    told = imtihan("explain", trial.folder, "quiz:91").out

    assert "quiz:90, as one stem has added words; the answers are the same; at least 1 of 4 options are shared" in told


def exclude(trial, settings="", **sources):
    """Write a project whose last source is excluded."""
    return trial.write("exclude = true\n" + settings, **sources)


@pytest.mark.parametrize("settings", ["", "redistributable = false\n"], ids=["open", "not_redistributable"])
def test_an_excluded_source_and_its_copies_stay_out(trial, settings):
    ours = [*make_sums(2), make_sum(2, keyed=False), make_sum(3), RIVER]
    theirs = [reverse(make_sum(1, keyed=False)), make_sum(2, answer="Z"), make_sum(7), SAME_FACT]
    theirs = [row | {"subject": None} for row in theirs]

    exclude(trial, settings + ANNOTATORS, quiz=ours, rival=theirs).build()

    assert set(trial.items) == {"quiz:0", "quiz:3"}
    assert {trial.fates[f"quiz:{number}"] for number in (1, 2, 90)} == {"excluded_copy"}
    assert {fate for row, fate in trial.fates.items() if row.startswith("rival")} == {"excluded_source"}
    assert trial.ledger["quiz:90"]["detail"] == "a copy of rival:91"
    assert trial.query("SELECT * FROM assignments") == []
    published = (trial.folder / "build/release").rglob("*")
    assert [file for file in published if file.is_file() and b"rival" in file.read_bytes()] == []


def test_a_copy_that_only_its_answer_reveals_stays_out_too(trial):
    exclude(trial, VOTES, quiz=[make_sum(0), RIVER | KEYLESS], rival=[SAME_FACT]).vote({"quiz:90": "BB"}).build()

    assert trial.fates["quiz:90"] == "excluded_copy"


def test_a_doubtful_copy_stays_and_is_reported(trial, imtihan):
    exclude(trial, quiz=[RIVER], rival=[REWORDED])

    ran = imtihan("build", trial.folder, "--direct")

    assert set(trial.items) == {"quiz:90"}
    assert "Kept 1 item that may be a copy" in ran.out + ran.err


def test_a_released_item_leaves_and_returns_with_the_setting(trial):
    sources = {"quiz": make_sums(2), "rival": [make_sum(1)]}
    trial.write(**sources).build()
    before = trial.splits

    exclude(trial, **sources).build()
    assert set(trial.items) == {"quiz:0"}

    trial.write(**sources).build()
    assert trial.splits == before


def test_new_votes_judge_only_their_own_pairs_and_give_a_fresh_build_s_result(trial, monkeypatch):
    rows = [RIVER, REWORDED, make_sum(0, keyed=False)]
    trial.write(VOTES, quiz=rows).vote({"quiz:0": "B"}).build()
    judged = []
    with monkeypatch.context() as patch:
        for method in ("compare", "compare_rewording"):
            patch.setattr(Judge, method, lambda *given: judged.append(given))
        assert "consolidate" in trial.vote({"quiz:0": "BB"}).build()
    reused = trial.checksum, pl.read_parquet(trial.folder / "build/review.parquet").rows()

    trial.delete_build()
    trial.build()

    assert judged == []
    assert reused[1]
    assert reused == (trial.checksum, pl.read_parquet(trial.folder / "build/review.parquet").rows())
