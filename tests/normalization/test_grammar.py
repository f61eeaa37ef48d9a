"""The grammars of question numbers, option labels and keys."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from normalization.grammar.keys import KeyKind, KeyReader, WrittenKey
from normalization.grammar.option_labels import LabelGrammar
from normalization.grammar.question_numbers import NumberGrammar
from tests.helpers import KAZAKH, URDU

LABELS, NUMBERS = LabelGrammar(KAZAKH), NumberGrammar(KAZAKH)
ORGANS = ["сердце", "печень", "почка", "лёгкое"]


@pytest.mark.parametrize(
    ("line", "flags", "number", "rest"),
    [
        ("12. Кто?", {}, "12", "Кто?"),
        ("(12) Кто?", {}, "12", "Кто?"),
        ("Вопрос № 12", {}, "12", ""),
        ("12-сұрақ. Кім?", {}, "12", "Кім?"),
        ("1.12. Кто?", {}, "1.12", "Кто?"),
        ("3.1991 год", {}, "3", "1991 год"),
        ("$$$ 012", {}, "12", ""),
        ("۱۲) کون", {}, "12", "کون"),
        ("12、谁", {}, "12", "谁"),
        ("12 Кто?", {}, None, None),
        ("12 Кто?", {"bare": True}, "12", "Кто?"),
        ("Câu 12: Ai?", {}, None, None),
        ("Câu 12: Ai?", {"any_word": True}, "12", "Ai?"),
        ("12-savol. Kim?", {"any_word": True}, "12", "Kim?"),
        ("第12题谁", {"any_word": True}, "12", "谁"),
        ("(12 + 3) : 5", {"bare": True}, None, None),
        ("1.5 кг", {}, None, None),
    ],
)
def test_question_numbers(line, flags, number, rest):
    found = NUMBERS.match(line, **flags)
    assert ((found.text, line[found.end :]) if found else (None, None)) == (number, rest)


@pytest.mark.parametrize(
    ("text", "name", "mark"),
    [
        *[("A) x", "a", ""), ("(б) x", "б", ""), ("*C. x", "c", "*"), ("D+) x", "d", "+"), ("iv) x", "iv", "")],
        *[("Ｂ、x", "b", ""), ("② x", "2", ""), ("Ж) x", "ж", ""), ("1.5", None, None), ("Кто) x", None, None)],
        ("D, x", None, None),
    ],
)
def test_one_label(text, name, mark):
    label = LABELS.match(text)
    assert ((label.name, label.mark) if label else (None, None)) == (name, mark)


def test_labels_side_by_side():
    assert [label.name for label in LABELS.find_all("Кто? A) 1  +B) 2; (C) 3")] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ("A.80%|B.85%|C.90%|D.95%", "a|b|c|d"),
        ("A. Гоголь|B. Чехов|C. Блок|D, Гончаров", "a|b|c|d"),
        ("A) Обь|B) Лена|D) Амур|E) Или", "a|b|d|e"),
        ("A) Обь|B) Лена|Амур|D) Или", "a|b||d"),
        ("A) Обь|B) Лена|B) Амур|D) Или", "a|b|b|d"),
        ("(a)(b)|B) 1|C) 2|D) 3", "|b|c|d"),
        ("A) H-1|B) He-4|C-12|D) O-16", "a|b||d"),
        ("A cell|B) An organ|C) A tissue|D) A gene", "|b|c|d"),
        ("A. Обь|B Лена|C. Амур|D,Или", "a|b|c|d"),
        ("A.Paris|B.Rome|C.Oslo|D.Bern", "a|b|c|d"),
        ("В. Гюго|А. Дюма|Г. Флобер|Б. Шоу", None),
        ("А. Блок|Б. Пастернак|В. Брюсов|С. Есенин", None),
        ("A. Oslo|B. Rome|D. Bern|E. Riga", "a|b|d|e"),
        ("B: Oslo|C: Rome|D: Bern|E: Riga", "b|c|d|e"),
        ("C. Oslo|A. Rome|D. Bern|B. Riga", "c|a|d|b"),
        ("1. Oslo|2. Rome|4. Bern|5. Riga", "1|2|4|5"),
        ("A - 1905|B - 1914|C - 1917|D - 1939", "a|b|c|d"),
        ("A. Smith|D. Hume|E. Burke|B. Russell", None),
        ("A - B|B - C|C - D|D - E", None),
        ("A, B|B, C|C, D|D, E", None),
        ("A.D|B.C|C.E|D.C", None),
        ("(A)|(B)|(C)|(D)", None),
        ("1.5|2.5|3.5|4.5", None),
    ],
)
def test_labels_of_one_question(options, labels):
    split = LABELS.split(options.split("|"))
    assert (split and "|".join(split.labels)) == labels


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(["ABCD", "абвг", "АВСД", "ABDE"]),
    st.lists(st.sampled_from([") x", ". 5", ". (y)", ")  z", ".x", ", x", ") ", ". Ян"]), min_size=4, max_size=4),
)
def test_a_column_is_split_as_each_of_its_rows_is(letters, rests):
    options = [letter + rest for letter, rest in zip(letters, rests, strict=True)]
    labels, texts = LABELS.split_usual(pl.col("options"))

    found = pl.DataFrame({"options": [options]}).select(labels=labels, texts=texts).row(0)

    assert found[0] is None or found == LABELS.split(options)


def read(text, labels="АБВГ", options=ORGANS, profile_labels=LABELS, **settings):
    return KeyReader(profile_labels, "printed", **settings).read_all([WrittenKey(text, options, labels)])[0]


@pytest.mark.parametrize(
    "text",
    [
        *("Б", "б", "(Б)", "Б.", "Ответ: Б", "Ответ – Б)", "вариант Б", "Б нұсқасы", "2", "печень", "Печень."),
        *("Ответ: Б. печень", "Б) печень;", "Б - печень", "Б (печень)", "Б\nОна больше всех.", "Jawaban: Б"),
        "Б) печень. Она больше всех.",
    ],
)
def test_spellings_of_one_key(text):
    assert read(text).marked == [1]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *[(text, KeyKind.NONE) for text in ("", " ", "-1", "Ответ:")],
        *[(text, KeyKind.SEVERAL) for text in ("Б, Г", "Б и Г", "БГ", "Б\nГ", "Б) печень, Г) лёгкое", "Б) почка")],
        *[
            (text, KeyKind.UNREADABLE)
            for text in ("Д", "не Б", "мозг", "Б. Шоу", "?", "7", "0", "Б) печень (и Г) тоже")
        ],
    ],
)
def test_keys_that_name_no_single_option(text, kind):
    assert read(text).kind is kind


def test_printed_labels_decide():
    assert [read(key, "ABDE").marked for key in "BCDE"] == [[1], [-1], [2], [3]]
    assert read("B", "ACBD").marked == [2]
    assert read("B", "ABBD").doubt
    assert read("ب", ["الف", "ب", "ج", "د"], profile_labels=LabelGrammar(URDU)).marked == [1]


@pytest.mark.parametrize(
    ("keys", "first"), [("0123" * 5, 0), ("12345" * 4, 1), ("1234" * 5 + "0", None), ("01234" * 60 + "5", 0)]
)
def test_a_rare_zero_does_not_shift_the_other_keys(keys, first):
    found = KeyReader(LABELS).read_all(WrittenKey(key, [*ORGANS, "мозг"]) for key in keys)
    assert found[1].needs_setting if first is None else found[1].marked == [int(keys[1]) - first]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("AБВd12-.,)( \nиОтвет:²①", max_size=12), st.sampled_from(["", "ABCD", "АБГД", "1234", "AB"]))
def test_only_a_blank_or_withheld_key_is_no_key(text, labels):
    key = read(text, labels)
    assert all(0 <= place < 4 for place in key.places)
    assert key.kind is not KeyKind.NONE or KeyReader(LABELS).grammar.strip_lead(text) in ("", "-1")


def test_two_zeros_among_five_options_do_not_show_that_keys_count_from_zero():
    keys = KeyReader(LABELS).read_all(WrittenKey(key, list("vwxyz")) for key in "24130401")

    assert all(key.needs_setting for key in keys)


def test_a_semicolon_after_one_label_is_a_slip():
    assert LABELS.split(["A. one", "B. two", "C; three", "D. four"]).texts == ["one", "two", "three", "four"]
