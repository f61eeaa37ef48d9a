import pytest

from normalization.profiles import load_profile
from pipeline.identity.stripped import ClutterCheck

CHECK = ClutterCheck(load_profile("kazakh"))
STEM, OPTIONS = "Столица Кении?", ["Найроби", "Каир", "Аккра"]
# An earlier stem, and whether STEM is that with less clutter.
STEMS = {
    "number": ("12. Столица Кении?", True),
    "number_with_a_word": ("Вопрос № 12 Столица Кении?", True),
    "bare_number": ("12 Столица Кении?", True),
    "tag": ("<question>Столица Кении?", True),
    "topic_line": ("Тема: Африка.\n3) Столица Кении?", True),
    "topic_on_the_line": ("Тема: Африка и Азия Столица Кении?", True),
    "heading": ("Страны Африки\nСтолица Кении?", True),
    "key_line_of_the_question_before": ("Ответ: Б\nСтолица Кении?", True),
    "options_heading": ("Столица Кении?\nВарианты ответов:", True),
    "negation": ("Не Столица Кении?", False),
    "a_premise": ("Сейчас 1900 год.\nСтолица Кении?", False),
    "a_condition": ("Столица Кении? В 1900 году.", False),
    "statements": ("Столица Кении?\n1. до 1905\n2. после 1905", False),
}
# The last option before and after.
LAST_OPTIONS = {
    "label": ("В) Аккра", "Аккра", True),
    "label_with_a_slip": ("D, Аккра", "Аккра", True),
    "label_before_a_percentage": ("C.90%", "90%", True),
    "star": ("Аккра*", "Аккра", True),
    "key_line": ("Аккра\nОтвет: А", "Аккра", True),
    "key_on_the_line": ("Аккра Ответ: А", "Аккра", True),
    "next_heading": ("Аккра\nСтраны Азии", "Аккра", True),
    "minus": ("-2", "2", False),
    "decimal": ("1.5", "5", False),
    "digit": ("12", "2", False),
    "charge": ("Na+", "Na", False),
    "difference": ("a - b", "b", False),
    "negation": ("не Аккра", "Аккра", False),
    "list": ("Аккра и Каир", "Аккра", False),
}


@pytest.mark.parametrize(("old", "is_same"), STEMS.values(), ids=STEMS)
def test_a_stem_may_lose_only_clutter(old, is_same):
    assert CHECK.place_options(old, OPTIONS, STEM, OPTIONS) == ([0, 1, 2] if is_same else None)


@pytest.mark.parametrize(("old", "new", "is_same"), LAST_OPTIONS.values(), ids=LAST_OPTIONS)
def test_an_option_may_lose_only_clutter(old, new, is_same):
    assert CHECK.place_options(STEM, [*OPTIONS[:2], old], STEM, [*OPTIONS[:2], new]) == ([0, 1, 2] if is_same else None)


def test_a_key_line_that_was_taken_for_an_option_may_go_but_a_real_option_may_not():
    assert CHECK.place_options(STEM, [*OPTIONS, "Ответ: А"], STEM, OPTIONS) == [0, 1, 2, None]
    assert CHECK.place_options(STEM, [*OPTIONS, "Дакар"], STEM, OPTIONS) is None


def test_only_the_last_option_may_lose_lines_that_are_no_notes():
    assert CHECK.place_options(STEM, ["Найроби\nи Момбаса", *OPTIONS[1:]], STEM, OPTIONS) is None


def test_options_may_move_while_the_clutter_goes():
    assert CHECK.place_options("1. " + STEM, ["А) Каир", "Б) Аккра", "В) Найроби"], STEM, OPTIONS) == [1, 2, 0]
