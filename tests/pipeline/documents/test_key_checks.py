"""The rest of a document can put a key in doubt."""

import pytest

from tests.helpers import URDU
from tests.pipeline.documents.templates import parse, write_bank
from tests.pipeline.documents.test_keys import HELD, KEYS, LIST, PLAIN, list_keys
from tests.pipeline.documents.test_layouts import ASKED, repeat

UNREAD = {"letters": "Key: BDACDB", "texts": "Answers\n" + write_bank("{n}. {t}\n")}


@pytest.mark.parametrize("tail", UNREAD.values(), ids=UNREAD)
def test_a_list_that_is_not_read_speaks_against_the_first_option(tail):
    assert set(list_keys(parse(f"{PLAIN}\n{tail}", first_is_key=True))) == {HELD}


def test_capitals_speak_against_the_first_option():
    text = PLAIN.replace("Cedar river", "CEDAR RIVER").replace("Birch lake", "BIRCH LAKE")

    assert set(list_keys(parse(text, first_is_key=True))) == {HELD}


def test_keyed_questions_say_nothing_of_a_tagged_bank_in_the_same_file():
    text = write_bank("<question>{q}\n" + repeat("<variant>_") + "\n") + write_bank(ASKED + "Answer: {K}\n")

    assert list_keys(parse(text, first_is_key=True)) == [0] * 6 + KEYS


def test_a_key_above_its_question_is_not_given_to_the_one_before():
    assert set(list_keys(parse(write_bank("Answer: {K}\n" + ASKED + "\n")))) == {HELD}


@pytest.mark.parametrize("line", ["Your answer: {K}", "Chosen Option : {K}", "Ваш ответ: {K}"])
def test_what_a_pupil_chose_is_no_key(line):
    assert set(list_keys(parse(write_bank(f"{ASKED}{line}\n")))) == {HELD}
    assert list_keys(parse(write_bank(f"{ASKED}Your answer: A\nCorrect answer: {{K}}\n"))) == KEYS


def test_a_second_mark_in_another_place_holds_its_question():
    text = write_bank("{n}. {q}\n" + repeat("‹+¦›@) _") + "\n").replace("Cedar river", "Cedar river +")

    assert list_keys(parse(text)) == [HELD, *KEYS[1:]]


def test_a_grid_with_its_keys_above_their_numbers_gives_none():
    assert set(list_keys(parse(PLAIN, "B‖D‖A\n1‖2‖3\nC‖D‖B\n4‖5‖6"))) == {HELD}


def test_a_first_option_that_ran_into_its_stem_holds_the_question():
    text = write_bank("<question>{q}\n" + repeat("<variant>_") + "\n")
    text = text.replace("\n<variant>Alder river", " Alder river").replace("\n<variant>Alder lake", " Alder lake")

    keys = list_keys(parse(text, first_is_key=True))

    assert keys[1:5] == [0] * 4
    assert 0 not in (keys[0], keys[5])


def test_a_list_of_keys_in_urdu():
    text = write_bank("{n}. {q}\nالف) {a}\nب) {b}\nج) {c}\nد) {d}\n")

    assert list_keys(parse(text, "۱۔ ب، ۲۔ د، ۳۔ الف، ۴۔ ج، ۵۔ د، ۶۔ ب", profile=URDU)) == KEYS


def test_a_correction_at_the_end_holds_its_question():
    text = f"{PLAIN}\nAnswers: {LIST}\n\nCorrection: the answer to question 2 is C."

    assert list_keys(parse(text)) == [1, HELD, *KEYS[2:]]


@pytest.mark.parametrize("rule", ["The correct answer is always the last.", "Правильный ответ везде Б."])
def test_a_sentence_that_names_a_later_option_speaks_against_the_first(rule):
    assert set(list_keys(parse(f"{rule}\n\n{PLAIN}", first_is_key=True))) == {HELD}
    assert set(list_keys(parse(f"The correct answer is always the first.\n\n{PLAIN}", first_is_key=True))) == {0}


@pytest.mark.parametrize(
    ("more", "key"),
    [
        (". Also D is accepted", HELD),
        ("\nRevised answer: D", HELD),
        ("\nNote: the key was changed to D.", HELD),
        ("\nExplanation: it is long, so the correct option is D.", HELD),
        ("\nExplanation: it is long, so the correct option is B.", 1),
        ("\nПояснение: ответ не D.", 1),
    ],
)
def test_words_after_a_key_may_give_another(more, key):
    text = write_bank(ASKED + "Answer: {K}\n").replace("Answer: B", f"Answer: B{more}", 1)

    assert list_keys(parse(text)) == [key, *KEYS[1:]]


def test_an_example_of_how_to_answer_is_no_list_of_keys():
    assert set(list_keys(parse(f"Mark your answers like this:\n1. A  2. C  3. B  4. D  5. A\n{PLAIN}"))) == {HELD}


def test_the_key_of_a_question_without_a_number_is_not_given_to_the_one_before():
    before, _, after = write_bank(ASKED + "Answer: {K}\n").partition("Answer: B")
    text = f"{before}The Sun is a star. True or false.\nAnswer: A\n{after[after.index('3. ') :]}"

    assert list_keys(parse(text)) == [HELD, *KEYS[2:]]


def test_initials_that_look_like_labels_hold_their_question():
    text = write_bank(ASKED + "Answer: {K}\n")
    for name in ("Alder", "Birch", "Cedar", "Damson"):
        text = text.replace(f"{name} river", f"{name[0]}. {name}")

    assert [bool(question.doubt) for question in parse(text).questions] == [True] + [False] * 5


def test_a_lone_plus_before_a_number_may_be_a_second_key():
    text = write_bank("{n}. {q}\n" + repeat("‹+¦›@) _") + "\n").replace("Cedar river", "+1905")

    assert list_keys(parse(text)) == [HELD, *KEYS[1:]]
