"""Moodle's two formats, GIFT and XML."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.sources import bank
from schemas.errors import UserError
from tests.reading import read_content, summarize

GIFT = {
    "empty_feedback": ("q {=4#right ~3# ~5#}", "q", ["4", "3", "5"]),
    "some_feedback": ("q {=C# ~Java#no ~F# or Go ~3# ~z}", "q", ["C#", "Java", "F# or Go", "3", "z"]),
    "feedback_after_letters": ("q {=A#right ~B# ~C#}", "q", ["A", "B", "C"]),
    "html_by_default": ("10<sup>2</sup>?<br>Pick {=a &lt; b ~a<b ~<br>}", "10²?\nPick", ["a < b", "a<b", "<br>"]),
    "a_tag_as_the_topic": ("What does <br> do? {=<b></b> ~<p>}", "What does <br> do?", ["<b></b>", "<p>"]),
    "code_among_html": ("<b>Is</b> List<String> a type? {=a ~b}", "Is List<String> a type?", ["a", "b"]),
    "plain": ("[plain]10<sup>2</sup> {=a ~b}", "10<sup>2</sup>", ["a", "b"]),
    "list_after_a_break": (r"Which?\ni) x\nii) \nu {=a ~b}", "Which?\ni) x\nii) \\nu", ["a", "b"]),
}


@pytest.mark.parametrize(("text", "question", "options"), GIFT.values(), ids=GIFT)
def test_gift_reads_as_moodle_shows_it(tmp_path, text, question, options):
    assert summarize(read_content(bank, tmp_path, "a.gift", text)) == [(question, options, [0])]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("q\n{~%33,3% x\n~%0% y\n~%66,7% z}", ("q", list("xyz"), [0, 2])),
        ("q\n{~x\n=y\n~z", ("q", list("xyz"), [1])),
        ("q\n~x\n=y\n~z}", ("q", list("xyz"), [1])),
        ("q\n~%0% x\n~%100% y\n~%0% z", ("q", list("xyz"), [1])),
        ("q\n{~%50% x\n~%50 y\n~%0% z}", "malformed_row"),
        ("q\n{~x\n=y\n~z\nr", "malformed_row"),
    ],
)
def test_slips_in_typed_gift(tmp_path, text, row):
    rows = read_content(bank, tmp_path, "a.gift", f"{text}\n\nq {{=a ~b}}\n\nq {{\n~x\n=y\n~z")

    assert summarize(rows) == [row, ("q", ["a", "b"], [0]), "malformed_row"]


def test_questions_with_no_empty_line_between_them(tmp_path):
    rows = read_content(bank, tmp_path, "a.gift", "q\n{=a\n~b}\nr\n{~a\n=b}\nand so on")

    assert summarize(rows) == [("q", ["a", "b"], [0]), ("r\n____\nand so on", ["a", "b"], [1])]


def make_question(stem="q", fractions=(0, 100, -25), kind="multichoice", more=""):
    answers = "".join(
        f'<answer fraction="{share}"><text>{text}</text><feedback><text>So!</text></feedback></answer>'
        for share, text in zip(fractions, "xyz", strict=True)
    )
    text = f'<questiontext format="html"><text>{stem}</text></questiontext>'
    return f'<question type="{kind}"><name><text>Title</text></name>{text}{more}{answers}</question>'


XYZ = list("xyz")
XML = {
    "plain": (make_question(), ("q", XYZ, [1])),
    "html": (make_question("<![CDATA[<p>H<sub>2</sub>O</p><p>a&lt;b</p>]]>"), ("H₂O\na<b", XYZ, [1])),
    "html_as_elements": (make_question("10<sup>2</sup>?"), ("10²?", XYZ, [1])),
    "shared_marks": (make_question(fractions=(50, 50, 0)), ("q", XYZ, [0, 1])),
    "partial_beside_full": (make_question(fractions=("33.3", "100.0", 0)), ("q", XYZ, [1])),
    "no_key": (make_question(fractions=(0, 0, 0)), ("q", XYZ, [])),
    "bad_fraction": (make_question(fractions=("all", 0, 0)), "malformed_row"),
    "other_kind": (make_question(kind="shortanswer"), "malformed_row"),
    "deep": (make_question("<b>" * 3000 + "</b>" * 3000), "malformed_row"),
}


@pytest.mark.parametrize(("question", "row"), XML.values(), ids=XML)
def test_moodle_xml(tmp_path, question, row):
    assert summarize(read_content(bank, tmp_path, "a.xml", f"<quiz>{question}{make_question()}</quiz>"))[0] == row


def test_moodle_xml_gives_subject_id_and_pictures(tmp_path):
    category = '<question type="category"><category><text>$course$/top/Биология</text></category></question>'
    question = make_question('&lt;img src="@@PLUGINFILE@@/a.png"&gt;q', more="<idnumber>b7</idnumber>")
    text = f'\n<?xml version="1.0" encoding="windows-1251"?><quiz>{category}{question}</quiz>'

    rows = read_content(bank, tmp_path, "a.xml", text.encode("cp1251"))

    assert rows.select("subject", "source_id", "needs_figure", "location").rows() == [
        ("Биология", "b7", True, "a.xml, question 1")
    ]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<quiz>\n<question>", "not valid XML.*line 2"),
        ("<html/>", "no multiple-choice questions"),
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e9;</a>', "not valid XML"),
    ],
)
def test_a_broken_xml_file_gets_a_sentence(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read_content(bank, tmp_path, "a.xml", text)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"{}=~#\\\n a<>", "<b>", "</b>", "%50%", "::", "[html]", "&lt;"]), max_size=25))
def test_any_gift_text_leaves_the_other_questions_whole(tmp_path, pieces):
    rows = read_content(bank, tmp_path, "a.gift", "q {=a ~b}\n\nr " + "".join(pieces))

    assert summarize(rows)[0] == ("q", ["a", "b"], [0])
