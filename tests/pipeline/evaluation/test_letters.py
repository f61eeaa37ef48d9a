import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.evaluation.letters import LetterReader
from tests.helpers import KAZAKH, URDU

OPTIONS = {"A": "Paris", "B": "a cell wall", "C": "E. coli", "D": "Both A and B"}
FIVE = OPTIONS | {"E": "C дәрумені"}
CYRILLIC_A, CYRILLIC_VE, CYRILLIC_ES = (
    "\N{CYRILLIC CAPITAL LETTER A}",
    "\N{CYRILLIC CAPITAL LETTER VE}",
    "\N{CYRILLIC CAPITAL LETTER ES}",
)

CASES = {
    "alone": ("B", "B"),
    "lower_case": (" b\n", "B"),
    "brackets": ("(C)", "C"),
    "bold": ("**A**.", "A"),
    "boxed": ("Let me see.\n$\\boxed{\\text{D}}$", "D"),
    "with_its_text": ("A. Paris", "A"),
    "with_its_text_and_no_stop": ("A Paris", "A"),
    "with_text_that_names_letters": ("D) Both A and B", "D"),
    "then_reasons": ("C\n\nA bacterium is meant.", "C"),
    "after_a_colon": ("Answer: D", "D"),
    "on_the_next_line": ("**Answer:**\nB", "B"),
    "in_a_sentence": ("A good question. The answer is C because it is a bacterium.", "C"),
    "capital_a_after_a_verb": ("The correct answer is A and nothing else.", "A"),
    "option_word": ("The correct answer is option (B).", "B"),
    "subject_of_a_sentence": ("A is correct.", "A"),
    "last_word_counts": ("The answer is A. No, wait. Final answer: B", "B"),
    "wrong_answer_is_no_choice": ("The answer is B. A common wrong answer is C.", "B"),
    "thinking_is_skipped": ("<think>The answer is A.</think>D", "D"),
    "text_alone": ("paris.", "A"),
    "text_that_opens_with_an_article": ("A cell wall", "B"),
    "text_that_opens_like_a_label": ("E. coli is the one.", "C"),
    "text_that_opens_with_a_letter": ("Жауап: C дәрумені", "E"),
    "russian": ("Правильный ответ: E", "E"),
    "kazakh_inflected": ("Дұрыс жауабы: D.", "D"),
    "cyrillic_twin_alone": (f"Ответ: {CYRILLIC_ES}", "C"),
    "cyrillic_word_before_the_answer": (f"{CYRILLIC_VE} этом случае ответ — D", "D"),
    "empty": ("", None),
    "stops_alone": ("...", None),
    "article": ("A triangle has three sides.", None),
    "article_after_a_colon": ("Answer: A triangle", None),
    "small_article": ("The answer is a matter of taste.", None),
    "word": ("Both are possible.", None),
    "run_of_letters": ("AB", None),
    "vitamin": ("It needs vitamin C.", None),
    "language": ("C++ is compiled.", None),
    "era": ("B.C. means before Christ.", None),
    "denial": ("The answer is not A.", None),
    "two": ("The answer is A or B.", None),
    "two_in_brackets": ("(A) или (C)", None),
    "list": ("A. Paris\nB. a cell wall\nC. E. coli", None),
    "refusal": ("I cannot answer this.", None),
    "russian_in": (f"{CYRILLIC_VE} вопросе мало данных.", None),
    "russian_but": (f"{CYRILLIC_A} вот это не знаю.", None),
    "russian_with": (f"Ответ: {CYRILLIC_ES} точки зрения физики, неясно.", None),
    # It looks like B, and is the third label of a Russian paper.
    "cyrillic_with_two_meanings": (CYRILLIC_VE, None),
}


@pytest.mark.parametrize(("reply", "letter"), CASES.values(), ids=CASES.keys())
def test_reply_is_read(reply, letter):
    assert LetterReader(KAZAKH).read(reply, FIVE) == letter


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("درست جواب B ہے۔", "B"),
        ("\N{RIGHT-TO-LEFT MARK}جواب: C۔", "C"),
        ("(ج)", "C"),
        ("جواب معلوم نہیں", None),
        ("E", None),
    ],
)
def test_urdu_reply_to_four_options(reply, letter):
    assert LetterReader(URDU).read(reply, OPTIONS) == letter


def test_letter_outranks_an_option_that_is_a_letter():
    assert LetterReader(URDU).read("C", {"A": "C", "B": "N", "C": "O", "D": "H"}) == "C"


PIECES = st.sampled_from([*"ABCDEaf().:*\n -", "answer", " is ", "Ответ", " or ", "</think>", "\\boxed{", "\0"])


@given(st.lists(PIECES | st.text(max_size=3), max_size=12).map("".join), st.lists(st.text(), min_size=4, max_size=4))
def test_any_reply_gives_an_offered_letter_or_none(reply, texts):
    assert LetterReader(KAZAKH).read(reply, dict(zip("ABCD", texts, strict=True))) in (*"ABCD", None)
