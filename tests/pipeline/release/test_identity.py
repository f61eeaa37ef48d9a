from collections import Counter

import polars as pl
import pytest

from pipeline.release.identity import bind_release
from pipeline.release.splits import draw_splits
from schemas.errors import UserError
from schemas.tables import REVIEW
from tests.helpers import make_items
from tests.projects import ANNOTATORS, make_sum, make_sums, reverse


def describe(trial):
    return {id_: (item["question"], item["options"], item["split"]) for id_, item in trial.items.items()}


def test_adding_a_source_in_front_changes_no_id_split_or_assignment(trial):
    old = [*make_sums(20), *make_sums(5, 50, keyed=False)]
    trial.write(ANNOTATORS, old=old).build()
    before, seats = describe(trial), trial.query("SELECT * FROM assignments")

    copies = [row | {"options": row["options"][::-1], "answer": row["answer"] and "C"} for row in old]
    trial.write(ANNOTATORS, new=[*copies, *make_sums(20, 100), *make_sums(5, 200, keyed=False)], old=old).build()

    assert before.items() <= describe(trial).items()
    assert len(trial.items) == 40
    assert trial.query("SELECT * FROM assignments")[:5] == seats
    assert len(trial.query("SELECT * FROM assignments")) == 10


def test_an_id_outlives_the_copy_that_it_was_named_after(trial):
    trial.write(old=make_sums(6), new=make_sums(6)).build()
    before = describe(trial)
    trial.write(new=make_sums(6)).build()

    assert describe(trial) == before
    assert trial.ledger["new:0"]["item_id"] == "old:0"


def test_ids_follow_their_questions_when_a_source_renumbers_its_rows(trial):
    trial.write(s=make_sums(8)).build()
    before = describe(trial)
    trial.write(s=[make_sum(99, id=0), *(make_sum(n, id=n + 1) for n in range(8))]).build()

    assert before.items() < describe(trial).items()
    assert trial.ledger["s:0"]["item_id"] == "s:0~2"


def test_a_reworded_row_keeps_its_id_and_a_replaced_one_does_not(trial):
    trial.write(s=make_sums(2)).build()
    bind_release(trial.project)
    other = make_sum(1, question="مثلث کے کتنے ضلعے ہوتے ہیں", options=["دو", "تین", "چار", "پانچ"])
    trial.write(s=[make_sum(0, question="40 اور 60 کا مجموعہ بتائیے۔"), other]).build()

    assert trial.items.keys() == {"s:0", "s:1~2"}


def test_a_merge_retires_the_dev_id_and_undoing_it_brings_it_back(trial):
    rows = [make_sum(0), make_sum(0, id=1, question="دس کا مربع کتنا بنتا ہے، بتائیے")]
    trial.write(s=rows).build()
    before = trial.splits
    assert sorted(before.values()) == ["dev", "test"]

    trial.query("INSERT INTO pairs (a, b, same) VALUES ('s:0', 's:1', 1)")
    assert trial.build()[0] == "fuzzy dedup"
    assert trial.splits == {id_: split for id_, split in before.items() if split == "test"}

    trial.query("UPDATE pairs SET same = 0")
    trial.build()
    assert trial.splits == before


def test_dev_takes_at_most_half_and_is_topped_up_only_from_new_items(trial):
    trial.write(s=[*make_sums(3), make_sum(9, subject="Physics")]).build()
    bind_release(trial.project)
    before = trial.splits
    assert Counter(before.values()) == {"dev": 1, "test": 3}
    assert not (trial.folder / "build/release/data/physics/dev.parquet").exists()

    trial.write(s=[*make_sums(3), make_sum(9, subject="Physics"), *make_sums(30, 10)]).build()
    assert before.items() <= trial.splits.items()
    assert Counter(trial.splits.values())["dev"] == 5


def test_a_doubtful_pair_is_never_split(trial):
    project = trial.write(s=make_sums(1)).project
    splits = ["dev", "test", None, None, None, None]
    copies = make_items(*({"question": f"q{n}", "subdomain": "x", "split": split} for n, split in enumerate(splits)))
    copies = copies.with_columns(item_id="id", chosen=True, is_binding=True, merged_by=pl.lit(None, pl.String))
    review = pl.DataFrame([("s:1", "s:0", 0.9), ("s:2", "s:3", 0.8), ("s:3", "s:4", 0.8)], REVIEW, orient="row")

    result = draw_splits(copies, review, project)

    assert result.verdicts.select("item_id", "reason").rows() == [("s:0", "dev_twin")]
    assert result.kept.filter(split="dev")["id"].to_list() == ["s:5"]


def test_a_similar_question_does_not_inherit_an_id(trial):
    stock = {"question": "ان میں سے کون سا عدد مفرد ہے؟"}
    cities = {"options": ["کوئٹہ", "لاہور", "پشاور", "کراچی"]}
    punjab, sindh = (f"صوبہ {name} کا دارالحکومت کون سا شہر ہے؟" for name in ("پنجاب", "سندھ"))
    trial.write(s=[make_sum(0), make_sum(1, **stock), make_sum(2, question=punjab, **cities)]).build()
    bind_release(trial.project)
    trial.write(s=[make_sum(7, id=0), make_sum(3, id=1, **stock), make_sum(2, question=sindh, answer="D", **cities)])
    trial.build()

    assert trial.items.keys() == {"s:0~2", "s:1~2", "s:2~2"}


def test_ids_outlive_a_source_that_is_renamed_and_reordered_at_once(trial):
    trial.write(old=make_sums(6)).build()
    before = trial.splits
    trial.write(new=map(reverse, make_sums(6, answer="C"))).build()

    assert trial.splits == before


def test_parted_items_get_their_own_ids_back_whichever_wording_they_shared(trial):
    rows = [make_sum(0), make_sum(0, id=1, question="دس کا مربع کتنا بنتا ہے، بتائیے")]
    trial.write(s=rows).build()
    before = describe(trial)
    trial.decide("s:0", "s:1", same=True)
    trial.settle(next(id_ for id_, split in trial.splits.items() if split == "dev"), "100")
    trial.build()

    trial.decide("s:0", "s:1", same=False)
    trial.build()
    assert describe(trial) == before


def test_a_dev_item_that_was_held_returns_to_dev_under_any_label(trial):
    rows = make_sums(4)
    trial.write(s=rows).build()
    bind_release(trial.project)
    before = trial.splits
    dev = [row for row in rows if before[f"s:{row['id']}"] == "dev"]
    trial.write(s=rows, other=[row | {"answer": "A"} for row in dev]).build()
    assert set(trial.splits.values()) == {"test"}

    trial.write(s=[row | {"subject": "Physics"} if row in dev else row for row in rows]).build()
    assert trial.splits == before


def test_trial_builds_do_not_spoil_the_first_version(trial):
    trial.write(s=[make_sum(50 + n, id=n) for n in range(4)]).build()
    rows = make_sums(24)
    trial.write(s=rows).build()
    assert trial.items.keys() == {f"s:{n}" for n in range(24)}

    trial.write(s=[row | {"subject": "Physics"} if row["id"] % 2 else row for row in rows]).build()
    dev = Counter(item["subdomain"] for item in trial.items.values() if item["split"] == "dev")
    assert dev == {"mathematics": 5, "physics": 5}

    before = trial.checksum
    bind_release(trial.project)
    assert trial.build() == []
    trial.delete_build()
    trial.build()
    assert trial.checksum == before


def test_an_unpublished_id_that_a_correction_names_goes_to_no_other_question(trial):
    trial.write(s=make_sums(2)).build()
    (trial.folder / "corrections.toml").write_text('[[corrections]]\nid = "s:0"\nreason = "Bad."\nwithdraw = true\n')

    with pytest.raises(UserError, match="s:0"):
        trial.write(s=[make_sum(9, id=0), make_sum(1)]).build()


def test_a_merged_trial_item_keeps_its_id_when_it_is_drawn_for_dev(trial):
    rows = [make_sum(n, options=["1", "2", "3", "4"]) for n in range(4)]
    subjects = ("Mathematics", "Physics", "Chemistry", "Biology")
    trial.write(bank=[row | {"subject": subject} for row, subject in zip(rows, subjects, strict=True)]).build()
    trial.decide("bank:0", "bank:1", same=True)
    trial.decide("bank:2", "bank:3", same=True)
    trial.write(bank=rows).build()
    before = describe(trial)
    assert sorted(trial.splits.values()) == ["dev", "test"]

    trial.write(renamed=rows).build()

    assert describe(trial) == before


def test_an_id_outlives_a_change_of_case(trial):
    row = make_sum(1, options=["5 kg", "7 cm", "9 mm", "2 km"])
    trial.write(bank=[row]).build()

    trial.write(moved=[row | {"options": [*map(str.upper, row["options"])]}]).build()

    assert list(trial.items) == ["bank:1"]
