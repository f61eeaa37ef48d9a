import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from normalization.profiles import load_profile
from pipeline.tables.shuffle import keep_released_order, shuffle_options
from schemas.tables import FIRST_IS_KEY
from tests.helpers import KAZAKH, URDU, make_items


def shuffle(rows, profile=URDU, seed=1):
    return shuffle_options(make_items(*rows).with_columns(item_id="id"), profile, seed)


option_lists = st.lists(
    st.sampled_from([*"uvwxyz", "یہ تمام", "کوئی نہیں", "A اور B"]), min_size=2, max_size=5, unique=True
)


@given(st.lists(st.tuples(option_lists, st.none() | st.integers(0, 4)), min_size=1, max_size=6), st.integers(0, 99))
def test_the_right_answer_s_text_survives(drawn, seed):
    rows = [{"options": options, "answer": key and key % len(options)} for options, key in drawn]

    for row, (options, key) in zip(rows, shuffle(rows, seed=seed).select("options", "answer").rows(), strict=True):
        assert sorted(options) == sorted(row["options"])
        assert key is None if row["answer"] is None else options[key] == row["options"][row["answer"]]


def test_keys_are_balanced():
    counts = shuffle([{"answer": 0}] * 4000)["answer"].value_counts()["count"]

    assert counts.len() == 4
    assert counts.is_between(900, 1100).all()


def test_an_order_depends_on_the_seed_and_the_id_alone():
    row = {"source_id": "kept", "options": list("wxyz")}
    beside_a_wider_item = shuffle([{"options": list("vwxyz")}, row])["options"][1]

    # Released benchmarks depend on this exact order.
    assert shuffle([row])["options"][0].to_list() == beside_a_wider_item.to_list() == list("xwzy")
    assert len({tuple(shuffle([row], seed=seed)["options"][0]) for seed in range(8)}) > 1


# The question, the options, and those that must end the list. If that is all of them, the order is kept.
CASES = {
    "none_stays_last": (URDU, "", "x|y|z|ان میں سے کوئی نہیں", [3]),
    "two_catch_alls_keep_their_order": (KAZAKH, "", "x|y|z|Барлығы дұрыс|Ешқайсысы", [3, 4]),
    "all_of_these_moves_last": (URDU, "", "x|y|یہ سب|z", [2]),
    "right_answer_listed_first": (KAZAKH, "", "все вышеперечисленное|x|y|z", [0]),
    "above_covers_only_some": (KAZAKH, "", "x|y|все вышеперечисленное|z", [0, 1, 2, 3]),
    "letters": (URDU, "", "x|y|a, b دونوں|کوئی نہیں", [0, 1, 2, 3]),
    "bare_both": (KAZAKH, "", "x|y|Екеуі де|z", [0, 1, 2, 3]),
    "both_of_the_above": (URDU, "", "x|y|Both of the above|z", [0, 1, 2, 3]),
    "letters_after_points": (URDU, "", "(1, 2)|(2, 1)|A اور B|کوئی نہیں", [0, 1, 2, 3]),
    **{
        last: (KAZAKH, "", f"x|y|z|{last}", [0, 1, 2, 3])
        for last in (
            *("верно 1,2,3", "1+2", "1-3", "1,2", "A+B", "Both 1 & 2", "All except A", "все, кроме Б", "только А"),
            *("только 2", "A sowie B stimmen", "a+b", "I-III верны", "всё, что сказано выше о воде, верно"),
        )
    },
    **{
        last: (KAZAKH, "", f"x|y|z|{last}", [0, 1, 2, 3])
        for last in ("1 & 3", "АВ", "два предыдущих", "всё, кроме последнего", "то же, что в пункте В", "Same as B")
    },
    "segments_are_no_references": (KAZAKH, "", "AB|BC|AC|KM", []),
    "symbols_are_no_references": (KAZAKH, "", "1|-1|i|V", []),
    "ranges_are_no_references": (KAZAKH, "", "1-3|4-6|7-9|10-12", []),
    "initials_are_no_references": (KAZAKH, "", "А. С. Пушкин|А. А. Блок|В. В. Маяковский|Д. Б. Кедрин", []),
    "words_that_touch": (load_profile("zh"), "", "水|火|土|以上都不对", [3]),
    "letters_that_touch": (load_profile("zh"), "", "水|火|A和B都对|土", [0, 1, 2, 3]),
    "language_without_a_word_list": (load_profile("qu"), "", "yaku|nina|allpa|llapanmi", [0, 1, 2, 3]),
    "question_names_an_option": (KAZAKH, "Чем заменить вариант Б?", "w|x|y|z", [0, 1, 2, 3]),
    "preposition_is_no_label": (KAZAKH, "Дайте ответ в метрах.", "w|x|y|z", []),
    "numbered_statements": (KAZAKH, "Что верно: 1) да; 2) нет; 3) да; 4) нет", "1, 2|1 и 3|2, 4|1, 2, 3", []),
}


@pytest.mark.parametrize(("profile", "question", "options", "tail"), CASES.values(), ids=CASES.keys())
def test_options_keep_their_meaning(profile, question, options, tail):
    options = options.split("|")
    free = len(options) - len(tail)
    orders = shuffle([{"question": question, "options": options}] * 60, profile)["options"].to_list()

    assert {tuple(order[free:]) for order in orders} == {tuple(options[place] for place in tail)}
    assert len({order[0] for order in orders}) == max(free, 1)


def test_a_correction_that_names_options_keeps_the_released_order():
    before = make_items(*[{"options": list("wxyz"), "answer": 1}] * 8).with_columns(item_id="id")
    after = before.with_columns(options=pl.lit(["w", "x", "y", "A and B"]))
    released = shuffle_options(before, URDU, 1)

    corrected = shuffle_options(keep_released_order(before, after, URDU, 1), URDU, 1)

    assert corrected["answer"].equals(released["answer"])
    assert corrected["options"].equals(released["options"].list.eval(pl.element().replace("z", "A and B")))


def test_a_bank_that_lists_its_key_first_is_shuffled_in_any_language():
    row = {"options": ["yaku", "nina", "allpa", "llapanmi"], "answer": 0, "key_evidence": FIRST_IS_KEY}

    shuffled = shuffle([row] * 60, load_profile("qu"))

    assert (set(shuffled["answer"]), set(shuffled["options"].list.last())) == ({0, 1, 2}, {"llapanmi"})


def test_no_items():
    items = make_items().with_columns(item_id=pl.col("id"))

    assert shuffle_options(items, URDU, 1).equals(items)
