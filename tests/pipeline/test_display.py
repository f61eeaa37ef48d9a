import base64
import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.html.display import LEFT_TO_RIGHT_RUN, isolate, load_font
from tests.helpers import KAZAKH, URDU

CASES = {
    "plain_urdu": ("پاکستان کب بنا؟", []),
    "signed_number_alone": ("-26", ["-26"]),
    "signed_number_in_prose": ("درجہ حرارت -26 ہے", ["-26"]),
    "signed_urdu_digits": ("جواب -۲۶ ہے", ["-۲۶"]),
    "equation": ("مساوات x² – 5x + 6 = 0 کا حل", ["x² – 5x + 6 = 0"]),
    "pair": ("نقطہ (a, b) کہاں ہے؟", ["(a, b)"]),
    "pair_with_an_urdu_comma": ("نقطہ (a، b) کہاں ہے؟", ["(a، b)"]),
    "half_open_interval": ("وقفہ [0, 1) میں", ["[0, 1)"]),
    "nested": ("قیمت f(g[h{x}]) ہے", ["f(g[h{x}])"]),
    "brackets_of_the_sentence": ("دماغ (یعنی CPU) RAM سے", ["CPU", "RAM"]),
    "equals_of_the_sentence": ("رفتار = 5 m/s ہے", ["5 m/s"]),
    "comparison_of_words": ("سونا > چاندی", []),
    "hyphen_is_no_sign": ("کووڈ-19 کیا ہے", ["19"]),
    "list_in_urdu_order": ("اعداد 1، 2، 3", ["1", "2", "3"]),
    "blank_in_a_sum": ("حل کریں: 2 + 3 = ____", ["2 + 3 = ____"]),
    "blank_before_a_sum": ("اگر ____ + 3 = 5 ہو", ["____ + 3 = 5"]),
    "blank_of_the_sentence": ("آلہ CPU ____ ہے", ["CPU"]),
    "open_equation": ("ہو تو x² =", ["x² ="]),
    "ion_and_language": ("آئن Cl- اور زبان C++ میں", ["Cl-", "C++"]),
    "prime_and_factorial": ("سیٹ A' اور 5! کی قیمت", ["A'", "5!"]),
    "quoted_word": ("لفظ 'RAM' کا مطلب:", ["RAM"]),
    "tag": ("ٹیگ <title> کا کام", ["<title>"]),
    "line_of_code": ("نتیجہ؟\nprint(1);", ["print(1);"]),
}


def list_runs(text):
    return [html.unescape(run) for run in re.findall('<bdi dir="ltr">(.*?)</bdi>', isolate(text, URDU))]


@pytest.mark.parametrize(("text", "runs"), CASES.values(), ids=CASES.keys())
def test_left_to_right_runs_are_isolated(text, runs):
    assert list_runs(text) == runs


@given(st.text("اب۱ a1-+=_()[]<>/&\"'،؟\n"), st.sampled_from([URDU, KAZAKH]))
def test_text_stays_text(text, profile):
    bare = re.sub('<bdi dir="ltr">|</bdi>', "", isolate(text, profile)).replace("<br>", "\n")

    assert "<" not in bare
    assert html.unescape(bare) == text


def test_left_to_right_profiles_need_neither_isolation_nor_a_font():
    assert isolate("бір -2\nекі", KAZAKH) == "бір -2<br>екі"
    assert load_font(KAZAKH) is None


@pytest.mark.browser
def test_a_browser_loads_the_font_and_puts_the_sign_on_the_left(browser):
    font = base64.b64encode(load_font(URDU)).decode()
    page = browser.new_page()
    page.set_content(
        f"<style>@font-face {{font-family: ours; src: url(data:font/otf;base64,{font})}}</style>"
        f'<p dir="rtl" style="font-family: ours">{isolate("درجہ حرارت -26 ہے", URDU)}</p>'
    )
    lefts = page.evaluate(
        """() => [0, 1, 2].map(at => {
            const range = new Range(), text = document.querySelector("bdi").firstChild;
            range.setStart(text, at); range.setEnd(text, at + 1);
            return range.getBoundingClientRect().left;
        })"""
    )
    runs = page.evaluate(
        "([pattern, texts]) => texts.map(text => text.match(new RegExp(pattern, 'gm')) ?? [])",
        [LEFT_TO_RIGHT_RUN, [text for text, _ in CASES.values()]],
    )

    assert page.evaluate("document.fonts.load('1em ours', 'ب').then(fonts => fonts[0].status)") == "loaded"
    assert lefts == sorted(set(lefts))
    assert runs == [expected for _, expected in CASES.values()]
