import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.documents.formats.text import split_lines
from pipeline.documents.parser import parse_document
from pipeline.sources import bank
from schemas.errors import UserError
from tests.helpers import KAZAKH
from tests.reading import read_content, read_source, summarize

ROW = ("Қанша?", ["-4", "4", "x = 5"], [1])
SAME_QUESTION = {
    "tags": "<question> Қанша?\n<variant> -4\n<variantright> 4\n<variant> x = 5\n",
    "key_said_again": "<question>Қанша?\n<variant>-4\n<variant>4\n<variant>x = 5\n<variantright> 4 \n",
    "numbered_and_closed": "<question12>Қанша?</question12>\n<variant>-4</variant><variantright>4</variantright>\n"
    "<variant3>x = 5</variant3>\n",
    "one_paragraph": "<QUESTION>Қанша? <variant>-4 <variantright>4 <variant>x = 5 <variant> ",
    "typed_numbers": "7. <question> Қанша?\n\n<variant>\n-4\n\nvariantright> 4\n< variant > x = 5\n\n",
    "mytestx": "# Қанша?\n- -4\n+4\n\N{EN DASH} x = 5\n",
    "dollars": "$$$ 001\nҚанша?\n$ -4\n$$4\n$ x = 5\n",
    "gift": "// a comment\n::Title:: Қанша? {\n ~-4 # no\n =4#yes\n\n ~x = 5\n ####Because.\n}\n",
    "gift_inline": "Қанша? {~-4 ~%100%4 ~%50%x \\= 5}\n\n",
    "aiken": "Қанша?\nA. -4\nB. 4\nC. x = 5\nANSWER: B\n",
    "aiken_explained": "1. Қанша?\n\n(a) -4\n\n(b) 4\n\n(c) x = 5\n\nAns: b) 4\nExplanation: it is.\nReally.\n\n",
    "aiken_starred": "Q1: Қанша?\nA) -4\n*B) 4\nC) x = 5\n",
    "aiken_in_a_row": "$$$ 1\nҚанша?\nA) -4  B) 4\nC) x = 5\nЖауап: 4\n",
    "aiken_on_one_line": "3. Қанша? A) -4 B) 4 C) x = 5\nAnswer - B\n",
    "aiken_with_no_sign": "Қанша?\nA) -4\nB) 4\nC) x = 5\nThe correct answer is (b)\n",
    "aiken_long_dash": "Қанша?\nА) -4\nБ) 4\nВ) x = 5\nОтвет \N{EM DASH} Б\n",
    "aiken_cyrillic": "Қанша?\nА) -4\nБ) 4\nВ) x = 5\nОтвет: Б\n",
    "aiken_lookalike": "Қанша?\nА) -4\nВ) 4\nС) x = 5\nОтвет: B\n",
}


@pytest.mark.parametrize("text", SAME_QUESTION.values(), ids=SAME_QUESTION)
def test_each_dialect_is_recognised(tmp_path, text):
    rows = read_content(bank, tmp_path, "a.txt", (text * 2).replace("\n", "\r\n").encode("utf-16"))

    assert summarize(rows) == [ROW, ROW]


TAGGED = "<question>q\n<variant>a\n<variant>b\n<variant>c\n"
PLAIN = ("q", ["a", "b", "c"], [])
CASES = {
    "no_mark_is_no_key": ("A title\n" + TAGGED, ["no_questions", PLAIN]),
    "markup_in_an_option": ("<question>a < b?\n<variant><title>\n<variant>", [("a < b?", ["<title>", ""], [])]),
    "empty_variant_stays": ("<question>q<variant><variant>b", [("q", ["", "b"], [])]),
    "case_is_no_repeat": ("<question>q<variant>Co<variantright>CO", [("q", ["Co", "CO"], [1])]),
    "lost_question_tag": (TAGGED + "r\n<variant>d", [("q", ["a", "b", "c\nr", "d"], [])]),
    "lost_first_variant_tag": (TAGGED * 4 + TAGGED.replace("<variant>a", "a"), [*[PLAIN] * 4, "unreadable_question"]),
    "options_before_any_question": ("<variant>z\n" + TAGGED, ["unreadable_question", PLAIN]),
    "heading_between": (TAGGED + "\nPart 2\n" + TAGGED, [PLAIN, "no_questions", PLAIN]),
    "statements_in_a_tagged_question": (
        "<question>q\nA) x\nB) y\n<variant>A\n<variant>B",
        [("q\nA) x\nB) y", ["A", "B"], [])],
    ),
    "comment": ("#q\n// a comment\n-a\n-b\n-c", [PLAIN, "no_questions"]),
    "key_beyond_the_options": ("q\nA) a\nB) b\nANSWER: E", ["unclear_key"]),
    "several_keys": ("#q\n+a\n-b\n+c", [("q", ["a", "b", "c"], [0, 2])]),
    "code_in_a_question": ("#q\n#include <a>\n+a\n-b", [("q\n#include <a>", ["a", "b"], [0])]),
    "formula_after_a_mark": ("$$$ q\n$$ $x$\n$ y\n$$$ r\n$$x$\n$ y", [("q", ["$x$", "y"], [0]), "unreadable_question"]),
    "gift_blank": (
        "Abai was born in {=1845 ~1854} in Semey.",
        [("Abai was born in ____ in Semey.", ["1845", "1854"], [0])],
    ),
    "gift_escapes": (r"a\: \{b\}\nc \nu? {=C\# ~C# ~\~1}", [("a: {b}\nc \\nu?", ["C#", "C#", "~1"], [0])]),
    "gift_latex": ("$\\frac{F}{2}$? {\n=$x^{2}$\n~$x_{1}$\n}", [("$\\frac{F}{2}$?", ["$x^{2}$", "$x_{1}$"], [0])]),
    "gift_html": ("[html]<p>10<sup>2</sup> &lt; x</p>{=H<sub>2</sub>O ~<b>b</b>}", [("10² < x", ["H₂O", "b"], [0])]),
    "gift_shared_marks": ("q {~%60%a ~%40%b ~%-100%c}", [("q", ["a", "b", "c"], [0, 1])]),
    "gift_other_kinds": (
        "a {T}\n\nb {#3:1}\n\nc {=x =y}\n\nd {=x -> 1 =y -> 2}\n\ne {}\n\nq {~a ~b ~c}",
        [*["malformed_row"] * 5, PLAIN],
    ),
    "gift_unclosed": ("r {=a ~b\n\nq {~a ~b ~c}", ["malformed_row", PLAIN]),
    "aiken_initial": (
        "q\nA. a\nB. b\nC. c\n\nD. Defoe wrote?\nA. a\nB. b",
        [PLAIN, ("D. Defoe wrote?", ["a", "b"], [])],
    ),
    "aiken_first_initial": ("А. Байтұрсынов кім?\nА. a\nБ. b\nЖауап: А", [("А. Байтұрсынов кім?", ["a", "b"], [0])]),
    "aiken_option_with_initial": (
        "q\nA. B. Franklin\nB. A. Lincoln\nANSWER: A",
        [("q", ["B. Franklin", "A. Lincoln"], [0])],
    ),
    "aiken_initial_after_a_key": (
        "q\nA. a\nB. b\nANSWER: B\nA. Lincoln?\nA. a\nB. b",
        [("q", ["a", "b"], [1]), ("A. Lincoln?", ["a", "b"], [])],
    ),
    "aiken_lost_option": ("r\nA) a\nC) c\nD) d\nANSWER: C\nq\nA) a\nB) b\nC) c", ["unreadable_question", PLAIN]),
    "aiken_statements": ("q\n1. x\n2. y\nI. z\nA) 1\nB) 2\nANSWER: B", [("q\n1. x\n2. y\nI. z", ["1", "2"], [1])]),
    "aiken_wrapped": ("1. q\nA) a\nz\nB) b\nz\n2. r\nA) a\nB) b", [("q", ["a\nz", "b\nz"], []), ("r", ["a", "b"], [])]),
    "aiken_brackets": ("q\na) (a + b) c\nb) both a) and c)\nANSWER: B", [("q", ["(a + b) c", "both a) and c)"], [1])]),
    "aiken_options_that_name_options": (
        "q\nA) x\nB) y\nC) A) and D) only\nD) z",
        [("q", ["x", "y", "A) and D) only", "z"], [])],
    ),
    "aiken_essay_between": ("7. Write an essay.\n8. q\nA) a\nB) b\nC) c", ["no_questions", PLAIN]),
    "aiken_key_of_a_written_question": (
        "7. q\nA) a\nB) b\nC) c\n\n8. The symbol of carbon\nAnswer: C",
        [PLAIN, "unreadable_question"],
    ),
    "aiken_unknown_word_for_the_key": ("q\nA) a\nB) b\nSahi Jawab: B\n\nq\nA) a\nB) b\nC) c", ["unclear_key", PLAIN]),
    "aiken_article_among_texts": (
        "q\nA) the\nB) a\nAnswer: the\nq\nA) the\nB) a\nAnswer: a",
        [("q", ["the", "a"], [0]), ("q", ["the", "a"], [1])],
    ),
    "aiken_blood_group": ("q\nA) B\nB) A\nANSWER: A", [("q", ["B", "A"], [0])]),
    "aiken_positions": (
        "q\nA) a\nB) b\nAnswer: 1\n" * 2 + "q\nA) 2\nB) 9\nAnswer: 2",
        [*[("q", ["a", "b"], [0])] * 2, ("q", ["2", "9"], [1])],
    ),
    "aiken_title": ("Biology\n\nq\nA) a\nB) b\nC) c", ["no_questions", PLAIN]),
    "aiken_unanswered_tail": ("q\nA) a\nB) b\nC) c\n\nWrite an essay.", [PLAIN, "no_questions"]),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_banks_report_what_they_say(tmp_path, text, expected):
    assert summarize(read_content(bank, tmp_path, "a.txt", text)) == expected


def test_urdu_letters_and_numbers(tmp_path):
    rows = read_content(bank, tmp_path, "a.txt", "۱۔ کتنے؟\n(الف) دو\n(ب) تین\n(ج) چار\nجواب: ج", profile="urdu")

    assert summarize(rows) == [("کتنے؟", ["دو", "تین", "چار"], [2])]


def test_gift_gives_subject_id_and_pictures(tmp_path):
    text = '$CATEGORY: $course$/top/Биология\n// [id:b7]\n::a:: [html]q <img src\\="a.png"> {=a ~b}'
    rows = read_content(bank, tmp_path, "a.gift", text)

    assert rows.select("subject", "source_id", "needs_figure", "location").rows() == [
        ("Биология", "b7", True, "a.gift, line 3")
    ]


def test_a_folder_goes_on_past_bad_files(tmp_path):
    for name, content in {"a.txt": TAGGED.encode(), "b.txt": b"Prose.", "c.txt": b"\xff", "d.docx": b"<html>"}.items():
        (tmp_path / name).write_bytes(content)
    rows = read_source(bank, tmp_path, path=".", answer="first")

    assert summarize(rows) == [("q", ["a", "b", "c"], [0]), "no_questions", "unreadable_file", "unreadable_file"]


REFUSED = {
    "prose": ("Prose.", {}, "no questions with options"),
    "wrong_dialect": (TAGGED, {"dialect": "gift"}, "gift dialect"),
    "code_page": ("#вопрос\n+да\n-нет".encode("cp1251"), {}, "`encoding`"),
}


@pytest.mark.parametrize(("content", "given", "message"), REFUSED.values(), ids=REFUSED)
def test_a_broken_bank_gets_a_sentence(tmp_path, content, given, message):
    with pytest.raises(UserError, match=message):
        read_content(bank, tmp_path, "a.txt", content, **given)


WRITERS = {
    "tags": lambda q, options, key: (
        f"<question>{q}\n" + "".join(f"<variant{'right' * (n == key)}>{o}\n" for n, o in enumerate(options))
    ),
    "mytestx": lambda q, options, key: f"# {q}\n" + "".join(f"{'-+'[n == key]} {o}\n" for n, o in enumerate(options)),
    "dollars": lambda q, options, key: (
        f"$$$ {q}\n" + "".join(f"{'$' * (1 + (n == key))} {o}\n" for n, o in enumerate(options))
    ),
    "aiken": lambda q, options, key: (
        f"{q}\n" + "".join(f"{'ABCD'[n]}. {o}\n" for n, o in enumerate(options)) + f"ANSWER: {'ABCD'[key]}\n"
    ),
}
WORD = st.sampled_from(["сөз", "لفظ", "-4", "+", "x = 1", "1.5", "(a)", "B.", "$x$", "<b>", "50%", "a*"])
# A plus that stands apart at one end of an option may be a second mark, which holds the question.
PHRASE = st.lists(WORD, min_size=1, max_size=3).map(" ".join).filter(lambda text: text == text.strip("+"))
QUESTION = st.tuples(
    PHRASE.map("Не {}".format), st.lists(PHRASE, min_size=4, max_size=4, unique=True), st.integers(0, 3)
)


@settings(max_examples=150)
@given(st.sampled_from(list(WRITERS)), st.lists(QUESTION, min_size=1, max_size=3), st.sampled_from(["", "\n"]))
def test_what_is_written_is_read_back(dialect, questions, gap):
    text = gap.join(WRITERS[dialect](*question) for question in questions)
    found = parse_document(split_lines(text), KAZAKH).questions

    assert [(question.doubt or question.stem, question.options, *question.marked) for question in found] == questions
