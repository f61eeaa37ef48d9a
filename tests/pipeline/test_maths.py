import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pipeline.html.display import isolate, shorten
from pipeline.html.maths import find_formulas
from tests.helpers import KAZAKH, URDU

# A text, the parts of it that are drawn, and the characters that the drawing shows.
CASES = {
    "dollars": ("اگر $x^{2}$ ہو", ["$x^{2}$"], "x2"),
    "brackets": (r"Егер \(a+b\) және \[c\]", [r"\(a+b\)", r"\[c\]"], "a+bc"),
    "bare": (r"قیمت 5.1 \times 10^{-3} ہے", [r"5.1 \times 10^{-3}"], "5.1×10−3"),
    "bare_among_latin_words": (r"Find \frac{a}{b} if it is so.", [r"\frac{a}{b}"], "ab"),
    "bare_before_a_full_stop": (r"Мәні \sqrt{2}.", [r"\sqrt{2}"], "2"),
    "bare_matrix": (r"\begin{bmatrix} ab & 2 \\ 3 & 4 \end{bmatrix}", None, "[ab234]"),
    "bare_list": (r"اگر \alpha، \beta ہوں", [r"\alpha", r"\beta"], "αβ"),
    "bare_set": (r"{\pm i}", None, "{±i}"),
    "bare_numbers_stay_apart": ("2 3^{2}", None, "2\N{NO-BREAK SPACE}32"),
    "words_in_a_fraction": (r"$\frac{کل فاصلہ}{\text{وقت}} = $", None, "کل فاصلہوقت="),
    "percent_is_no_comment": ("$5%+3$", None, "5%+3"),
    "blank": ("$x = ____$", None, "x=____"),
    "open_equation": ("$P(1) = $", None, "P(1)="),
    "typed_root": ("$√{2^2}$", None, "22"),
    "markup_in_text": (r"$\text{<img src=x>}$", None, "<img src=x>"),
    "prices": ("5$ اور 10$ یا $7", [], ""),
    "basic": ("A$ + B$", [], ""),
    "php": ("$a = $b;", [], ""),
    "cell": ("$A$1", [], ""),
    "escape": (r'\n and printf("\beta")', [], ""),
    "path": (r"C:\log\sin", [], ""),
    "unknown_command": (r"$\nosuch{x}$", [], ""),
    "too_long": ("$" + "{" * 5000 + "x" + "}" * 5000 + "$", [], ""),
}


@pytest.mark.parametrize(("text", "parts", "shown"), CASES.values(), ids=CASES)
def test_latex_is_drawn_and_its_look_alikes_are_not(text, parts, shown):
    assert [text[one.start : one.end] for one in find_formulas(text)] == ([text] if parts is None else parts)
    for profile in (URDU, KAZAKH):
        drawn = "".join(math.text() for math in LexborHTMLParser(isolate(text, profile)).css("bdi > math"))
        assert drawn.replace("\N{NO-BREAK SPACE}", " ") == shown.replace("\N{NO-BREAK SPACE}", " ")


def test_a_bare_exponent_is_raised_whole():
    assert "<mn>10</mn></msup>" in isolate(r"x^10 \times y", URDU)


def test_a_short_formula_is_one_run_in_either_direction():
    assert isolate("Егер x + y = 2 болса", KAZAKH) == 'Егер <bdi dir="ltr">x + y = 2</bdi> болса'


def test_a_cut_spares_a_formula():
    assert shorten(r"ab $\frac{1}{2}$ cd", 6) == r"ab $\frac{1}{2}$…"


PIECES = [
    "$",
    "\\text{",
    "\\frac",
    "\\color{",
    "\\operatorname{",
    "{",
    "}",
    "<img src=x>",
    '"',
    "</math>",
    "ب",
    " ",
    "^",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([URDU, KAZAKH]))
def test_text_in_a_formula_stays_text(text, profile):
    for typed in (text, f"${text}$"):
        tags = {node.tag for node in LexborHTMLParser(isolate(typed, profile)).css("body *")}
        assert all(tag == "bdi" or tag.startswith("m") for tag in tags)
