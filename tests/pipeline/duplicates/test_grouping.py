import os
import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from normalization.profiles import load_profile
from pipeline.duplicates import find_conflicts, group_exact, group_fuzzy
from pipeline.duplicates.candidates import MOST_PAIRS, propose_pairs
from pipeline.duplicates.copies import read_copies
from pipeline.duplicates.judge import MERGE, Judge
from pipeline.duplicates.remembered import JUDGEMENTS, RememberingJudge
from schemas.tables import PAIR_DECISIONS, REVIEW
from tests.helpers import ROOT, URDU, make_items

STEM = "دریائے سندھ کس سمندر میں گرتا ہے"
SEAS = ["بحیرہ عرب", "بحیرہ روم", "خلیج بنگال", "بحر اوقیانوس"]
ORIGINAL = {"question": STEM, "options": SEAS}
VARIANT = ORIGINAL | {"question": "دریائے سندھ ____ سمندر میں گرتا ہے"}
# It merges with the original only when both are known to have the same answer.
LONGER = ORIGINAL | {"question": "دریائے سندھ آخرکار بالآخر کس سمندر میں گرتا ہے"}
STRANGER = {"question": "پانی کا کیمیائی فارمولا", "options": ["H2O", "CO2", "O2", "NaCl"]}


def group(rows, *decisions, profile=URDU):
    decided = pl.DataFrame([(f"s:{a}", f"s:{b}", same) for a, b, same in decisions], PAIR_DECISIONS, orient="row")
    return group_fuzzy(group_exact(make_items(*rows), profile), profile, decided)


def list_survivors(rows, *decisions):
    return [int(item_id[2:]) for item_id in group(rows, *decisions)[0]["item_id"]]


def test_rows_keep_their_order_and_columns_and_say_why_they_merged():
    rows = [STRANGER, ORIGINAL, VARIANT, ORIGINAL | {"options": SEAS[::-1]}, VARIANT]

    grouped, review = group([row | {"extra": 7} for row in rows])

    assert grouped.drop("item_id", "merged_by", "merge_rule").equals(make_items(*(row | {"extra": 7} for row in rows)))
    assert grouped["item_id"].to_list() == ["s:0", "s:1", "s:1", "s:1", "s:1"]
    assert grouped["merged_by"].to_list() == [None, None, "fuzzy_duplicate", "exact_duplicate", "exact_duplicate"]
    assert review.is_empty()


@pytest.mark.parametrize("rows", [[], [ORIGINAL], [{"question": "", "options": []}] * 2], ids=["none", "one", "blank"])
def test_tiny_tables(rows):
    grouped, review = group(rows)

    assert (grouped.height, review.schema) == (len(rows), REVIEW)
    assert grouped.schema["merged_by"] == pl.String
    assert find_conflicts(grouped, URDU).is_empty()


DECISIONS = {
    "same_merges_strangers": ([ORIGINAL, STRANGER], [(1, 0, True)], [0, 0]),
    "same_names_any_copy": ([ORIGINAL, STRANGER, VARIANT, STRANGER], [(2, 3, True)], [0, 0, 0, 0]),
    "not_same_parts_variants": ([ORIGINAL, VARIANT], [(0, 1, False)], [0, 1]),
    "not_same_parts_their_exact_copies_too": ([ORIGINAL, VARIANT, VARIANT], [(0, 2, False)], [0, 1, 1]),
    "not_same_parts_exact_copies": ([ORIGINAL] * 3, [(0, 1, False)], [0, 1, 0]),
    "an_exact_copy_can_be_moved": ([ORIGINAL] * 3, [(0, 1, False), (1, 2, True)], [0, 1, 1]),
    "same_beats_matching": ([STRANGER, ORIGINAL, VARIANT], [(0, 2, True), (0, 1, False)], [0, 1, 0]),
    "the_last_word_stands": ([ORIGINAL, VARIANT], [(0, 1, True), (1, 0, False)], [0, 1]),
    "unknown_ids_are_ignored": ([ORIGINAL, VARIANT], [(0, 9, False)], [0, 0]),
}


@pytest.mark.parametrize(("rows", "decisions", "survivors"), DECISIONS.values(), ids=DECISIONS.keys())
def test_decisions_override_matching(rows, decisions, survivors):
    assert list_survivors(rows, *decisions) == survivors


def test_a_decision_takes_a_pair_off_the_review_list():
    rows = [ORIGINAL, LONGER]

    assert group(rows)[1].select("a", "b").rows() == [("s:0", "s:1")]
    assert group(rows, (0, 1, False))[1].is_empty()
    assert group(rows, (0, 1, True))[0]["merged_by"].to_list() == [None, "decided_duplicate"]


def test_an_exact_copy_lends_its_answer_only_to_later_rows():
    keyed_copy, longer = ORIGINAL | {"options": SEAS[::-1], "answer": 3}, LONGER | {"answer": 0}

    assert list_survivors([ORIGINAL, keyed_copy, longer]) == [0, 0, 0]
    assert list_survivors([ORIGINAL, longer, keyed_copy]) == [0, 1, 0]


def test_a_twin_of_a_member_is_offered_but_not_chained():
    rows = [ORIGINAL | {"options": options} for options in (SEAS, [*SEAS[:2], "کیسپین", "مردار"])]
    rows.append(ORIGINAL | {"options": ["احمر", "اسود", "کیسپین", "مردار"]})

    grouped, review = group(rows)

    assert grouped["item_id"].to_list() == ["s:0", "s:0", "s:2"]
    assert review.select("a", "b").rows() == [("s:0", "s:2")]


CROWDS = {
    "one_generic_stem": lambda n: {
        "question": "کون سا عدد باقیوں سے مختلف ہے؟",
        "options": [str(n + i) for i in range(4)],
    },
    "one_set_of_options": lambda n: {"question": f"عدد {n} میں کتنے ہندسے ہیں؟", "options": ["1", "2", "3", "4"]},
}


@pytest.mark.parametrize("make_row", CROWDS.values(), ids=CROWDS.keys())
def test_a_crowd_survives_with_few_comparisons_and_still_finds_its_variant(make_row):
    rows = [make_row(n) for n in range(1000)]
    rows.append(rows[3] | {"question": rows[3]["question"].replace("؟", " ____")})

    assert list_survivors(rows) == [*range(1000), 3]
    assert len(propose_pairs(make_items(*rows), URDU)[0]) <= MOST_PAIRS * len(rows)


def test_a_profile_without_word_lists_still_finds_respellings(tmp_path):
    (tmp_path / "bare.toml").write_text('name = "x"\ninclude = ["urdu/labels.toml"]\nlanguages = { tr = "Turkish" }')
    stems = ("Türkiye'nin başkenti hangisidir?", "Türkiye'nin BAŞKENTI hangisidirr", "Fransa'nın başkenti hangisidir?")
    rows = [{"question": stem, "options": ["Ankara", "Paris", "Roma", "Bursa"], "answer": 0} for stem in stems]

    assert group(rows, profile=load_profile("bare.toml", tmp_path))[0]["item_id"].to_list() == ["s:0", "s:0", "s:2"]


UNLISTED = {
    "indic_vowel_sign": ("दिन शब्द का अर्थ क्या होता है", "दान शब्द का अर्थ क्या होता है"),
    "one_letter_negation": ("کدام رود بزرگ کشور به دریای خزر میریزد", "کدام رود بزرگ کشور به دریای خزر نمیریزد"),
}


@pytest.mark.parametrize("stems", UNLISTED.values(), ids=UNLISTED)
def test_a_profile_without_word_lists_merges_nothing_that_one_letter_may_change(tmp_path, stems):
    (tmp_path / "bare.toml").write_text('name = "x"\ninclude = ["urdu/labels.toml"]\nlanguages = { xx = "Any" }')
    rows = [{"question": stem, "options": SEAS} for stem in stems]

    assert group(rows, profile=load_profile("bare.toml", tmp_path))[0]["item_id"].n_unique() == 2


SKETCH_EVERY_LISTED_WORD = """
from pipeline.duplicates.sketches import sketch_rows
from tests.helpers import URDU, make_items
items = make_items(*({"question": word, "options": [word]} for word in URDU.matching.vague + URDU.matching.generic))
print([part.tolist() for part in sketch_rows(items, URDU)])
"""


def test_sketches_are_the_same_in_every_process():
    command = [sys.executable, "-c", SKETCH_EVERY_LISTED_WORD]
    first, second = (subprocess.check_output(command, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12")

    assert first == second


WORDS = ["دریائے", "دریاے", "سندھ", "جہلم", "سمندر", "سمندرر", "کس", "میں", "نہیں", "دو", "2", "x", "-", "نام"]
OPTIONS = [*SEAS, "بحیرۂ عرب", "عرب", "دو", "2", "ان میں سے کوئی نہیں"]
ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "question": st.lists(st.sampled_from(WORDS), max_size=2).map(lambda words: " ".join([STEM, *words])),
            "options": st.lists(st.sampled_from(OPTIONS), min_size=4, max_size=5, unique=True),
            "answer": st.none() | st.integers(0, 3),
        }
    ),
    max_size=14,
)


@given(ROWS, st.integers(0, 14))
def test_appending_rows_does_not_regroup_earlier_ones(rows, size):
    assert list_survivors(rows + rows[::-1])[: len(rows[:size])] == list_survivors(rows[:size])


@given(ROWS, st.randoms(use_true_random=False))
def test_groups_and_conflicts_do_not_depend_on_option_order(rows, dice):
    def shuffle(row):
        options = dice.sample(row["options"], len(row["options"]))
        answer = None if row["answer"] is None else options.index(row["options"][row["answer"]])
        return row | {"options": options, "answer": answer}

    (before, review), (after, review_after) = group(rows), group(map(shuffle, rows))

    assert before["item_id"].equals(after["item_id"])
    assert review.equals(review_after)
    assert find_conflicts(before, URDU).equals(find_conflicts(after, URDU))


@given(ROWS)
def test_every_merged_row_matches_its_survivor_by_the_plain_rule(rows):
    items = group_exact(make_items(*rows), URDU).unique("item_id", keep="first", maintain_order=True)
    grouped, _ = group_fuzzy(items, URDU)
    copies = dict(zip(items["id"], read_copies(items, range(items.height), URDU).values(), strict=True))

    for survivor, row in grouped.filter(pl.col("merged_by").is_not_null()).select("item_id", "id").rows():
        assert Judge(URDU).compare(copies[survivor], copies[row])[0] == MERGE


@given(st.lists(st.tuples(st.text(max_size=30), st.lists(st.text(max_size=5), max_size=7)), max_size=4))
def test_any_text_is_grouped_with_its_own_variant(texts):
    rows = [
        {"question": stem + end, "options": options, "answer": 0} for end in ("", "؟", " ،") for stem, options in texts
    ]

    grouped, _ = group(rows)

    assert grouped["item_id"][: len(texts)].equals(grouped["item_id"][len(texts) : 2 * len(texts)])
    assert set(find_conflicts(grouped, URDU)) <= set(grouped["item_id"])


@given(ROWS, ROWS)
@settings(max_examples=15)
def test_remembered_judgements_change_no_result(before, after):
    def match(rows, judge):
        return group_fuzzy(group_exact(make_items(*rows), URDU), URDU, judge=judge)

    first = RememberingJudge(URDU, JUDGEMENTS.to_frame(), "1")
    match(before, first)
    rows = [*after, *(row | {"options": row["options"][:: -1 if at % 3 else 1]} for at, row in enumerate(before))]

    remembered, fresh = match(rows, RememberingJudge(URDU, first.list_judgements(), "1")), match(rows, None)

    assert [table.rows() for table in remembered] == [table.rows() for table in fresh]
