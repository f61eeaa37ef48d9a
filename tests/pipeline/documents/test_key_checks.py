"""The rest of a document can put a key in doubt."""

import pytest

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


def test_a_correction_at_the_end_holds_its_question():
    text = f"{PLAIN}\nAnswers: {LIST}\n\nCorrection: the answer to question 2 is C."

    assert list_keys(parse(text)) == [1, HELD, *KEYS[2:]]
