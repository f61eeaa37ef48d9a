"""Letters that name a question's own options are rewritten to the release's A to E."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.cleaning.chain import clean_text, trace_text
from pipeline.cleaning.structure import find_defects
from tests.helpers import KAZAKH, URDU, make_items

HELD = None
RUSSIAN, KAZAKH_STEM = "Что нужно растению?", "Өсімдікке не қажет?"


def make(question, last, labels, plain=("свет", "вода", "тепло")):
    return make_items({"question": question, "options": [*plain, last], "option_labels": labels and labels.split()})


# The question, its last option, the printed labels, and what that option becomes.
CASES = {
    "third_letter": (RUSSIAN, "А и В", "А Б В Г", "A и C"),
    "look_alike_labels": (RUSSIAN, "А и В", "А В С Д", "A и B"),
    "latin_labels": (RUSSIAN, "верно А и В", "A B C D", "верно A и B"),
    "kazakh_alphabet": (KAZAKH_STEM, "А және Б", "А Ә Б В", "A және C"),
    "small_letters": (RUSSIAN, "верны а) и в)", "а б в г", "верны A) и C)"),
    "except": (RUSSIAN, "все, кроме Б", "А Б В Г", "все, кроме B"),
    "only": (RUSSIAN, "только В", "А Б В Г", "только C"),
    "range": (RUSSIAN, "А-В", "А Б В Г", "A-C"),
    "both_and": (RUSSIAN, "как А, так и В", "А Б В Г", "как A, так и C"),
    "plus": (RUSSIAN, "А+В", "А Б В Г", "A+C"),
    "preposition_stays": (RUSSIAN, "В ответах А и Б", "А Б В Г", "В ответах A и B"),
    "skipped_label": (RUSSIAN, "A и D", "A B D E", "A и C"),
    "letters_show_their_alphabet": (RUSSIAN, "Б и В", None, "B и C"),
    "stem_begins_with_a_preposition": ("В чём нуждается растение?", "А и В", "А Б В Г", "A и C"),
    "stem_has_initials": ("Что любил А. С. Пушкин?", "А и В", "А Б В Г", "A и C"),
    "already_latin": (RUSSIAN, "A и C", None, "A и C"),
    "points_of_the_stem": ("Даны точки А и В. Где свет?", "А и В", "А Б В Г", "А и В"),
    "statements_of_the_stem": ("Что верно: а) да; б) нет; в) иногда", "а и в", "А Б В Г", "а и в"),
    "preposition_alone": (RUSSIAN, "В обоих", "А Б В Г", "В обоих"),
    "one_letter_is_right": (RUSSIAN, "В верно", "А Б В Г", "C верно"),
    "vitamins": (RUSSIAN, "витамины А и В", "А Б В Г", "витамины А и В"),
    "numbers_keep_their_meaning": (RUSSIAN, "1 и 2", "1 2 3 4", "1 и 2"),
    "unknown_alphabet": (RUSSIAN, "А и В", None, HELD),
    "two_kazakh_alphabets": (KAZAKH_STEM, "А және Б", None, HELD),
    "latin_slip_under_cyrillic": (RUSSIAN, "A и B", "А Б В Г", HELD),
    "names_the_lost_option": (RUSSIAN, "A и C", "A B D E", HELD),
    "one_letter_is_a_thing": ("Что даёт витамин А?", "А и В", "А Б В Г", HELD),
}


@pytest.mark.parametrize(("question", "last", "labels", "wanted"), CASES.values(), ids=CASES.keys())
def test_references_are_rewritten_or_held(question, last, labels, wanted):
    once = clean_text(make(question, last, labels), KAZAKH)

    assert once["options"][0][-1] == (wanted or last)
    assert find_defects(once, KAZAKH).verdicts["reason"].to_list() == ([] if wanted else ["unclear_reference"])
    assert clean_text(once, KAZAKH).equals(once)


@pytest.mark.parametrize("last", ["الف اور ج دونوں", "اے اور سی دونوں", "ا اور ج دونوں"])
def test_urdu_references(last):
    cleaned, changes = trace_text(make("ان میں کون سی دھات ہے؟", last, None, ("لوہا", "پانی", "سونا")), URDU)

    assert cleaned["options"][0][-1] == "A اور C دونوں"
    assert changes.select("field", "rule").rows() == [("D", "option_reference")]


@pytest.mark.parametrize("last", ["بی اے کی", "الف+ب"])
def test_urdu_words_and_bare_sums_stay(last):
    items = make("کون سی آپشن درست ہے؟", last, None, ("مڈل کی", "میٹرک کی", "پرائمری کی"))

    assert clean_text(items, URDU).equals(items)


def test_labels_inside_the_options_decide():
    items = make_items({"question": RUSSIAN, "options": ["А) свет", "Б) вода", "В) тепло", "Г) А и В"]})

    assert clean_text(items, KAZAKH)["options"].to_list() == [["свет", "вода", "тепло", "A и C"]]


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Чем заменить вариант В?", "Чем заменить вариант C?"),
        ("Что общего у вариантов Б и В?", "Что общего у вариантов B и C?"),
        ("Из пункта А в пункт В едет поезд. Что ему нужно?", None),
        ("Вариант А: сад. Вариант В: поле. Что им нужно?", None),
        ("Дайте ответ в двух словах.", None),
    ],
)
def test_a_stem_that_names_an_option(question, wanted):
    assert clean_text(make(question, "соль", "А Б В Г"), KAZAKH)["question"].item() == (wanted or question)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.sampled_from(["А Б В Г", "А В С Д", "А Ә Б В", "A B D E", "а б в г", "B A D C"]),
    st.lists(st.integers(0, 2), min_size=2, max_size=3, unique=True),
    st.sampled_from([" и ", ", ", " және "]),
)
def test_a_reference_names_the_same_options_afterwards(labels, named, link):
    cleaned = clean_text(make(KAZAKH_STEM, link.join(labels.split()[at] for at in named), labels), KAZAKH)

    assert cleaned["options"][0][-1] == link.join("ABC"[at] for at in named)
