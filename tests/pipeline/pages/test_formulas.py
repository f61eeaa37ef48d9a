"""A formula in a text layer comes out as it was typed, or its question is held."""

import pytest

from tests.papers import write_lines
from tests.pipeline.pages.test_text_pages import FOUR, LONG, WORDS, parse, read_file, summarise

STYLE = """<!doctype html><style>
.stack, .over { display: inline-block; vertical-align: middle; line-height: 1 }
.stack { font-size: 70%; text-align: right }
 .stack > *, .over > * { display: block } .over > * + * { border-top: 1px solid }
</style>"""
SCRIPTS = {
    "SO<sub>4</sub><sup>2-</sup>": "SO₄²⁻",
    "HSO<sub>4</sub><sup>-</sup>": "HSO₄⁻",
    "x<sub>1</sub><sup>2</sup> + x<sub>2</sub><sup>2</sup>": "x₁² + x₂²",
    "<sup>235</sup><sub>92</sub>U": "²³⁵₉₂U",
    "[Cu(NH<sub>3</sub>)<sub>4</sub>]<sup>2+</sup>": "[Cu(NH₃)₄]²⁺",
    "V<sub>орт</sub> м/с<sup>2</sup>": "V_{орт} м/с²",
    "100<sup>o</sup>C": "100°C",
    "20<sup>0</sup>\N{CYRILLIC CAPITAL LETTER ES}": "20°\N{CYRILLIC CAPITAL LETTER ES}",
}
PRINTED = SCRIPTS | {
    "<span class=stack><span>235</span><span>92</span></span>U": "²³⁵₉₂U",
    "2<sup>3<sup>2</sup></sup>": "2^{3²}",
    "e<sup>x<sub>1</sub></sup>": "e^{x₁}",
    "log<sub>2<sup>3</sup></sub>8": "log_{2³}8",
    "2<span style='vertical-align: super'>n+10</span>": "2ⁿ⁺¹⁰",
    "√<span style='text-decoration: overline'>x+1</span>+2": None,
    "0,<span style='text-decoration: overline'>3</span>": None,
    "<span class=over><span>x+1</span><span>2</span></span>": None,
    "<span class=stack style='font-size: 100%; line-height: .5'><span>→</span><span>a</span></span>": None,
    "(<span class=stack><span>5</span><span>2</span></span>)": None,
    "<math><mroot><mn>8</mn><mn>3</mn></mroot></math>": None,
    "<math><mover><mi>F</mi><mo>→</mo></mover></math>": None,
    "2<span style='position: relative; top: -12px; font-size: 70%'>5</span>": None,
    "<s>5</s> 6": None,
    "м<u>о</u>локо": None,
    "<span style='display: inline-block; rotate: 90deg'>8</span> 1": None,
    "C–C<br>|<br>OH": None,
}


def place_everywhere(typed):
    """A question with it in the stem, one with it in a middle option, and one with it in the last."""
    return [
        (f"Чему равно {typed} здесь?", WORDS),
        ("Что?", [WORDS[0], typed, *WORDS[2:]]),
        ("Что?", [*WORDS[:3], typed]),
    ]


def write_html(questions):
    return "".join(
        f"<div style='margin: 1em 0; break-inside: avoid'>{number}. {stem}"
        + "".join(f"<div>{label}) {text}</div>" for label, text in zip("АБВГ", options, strict=True))
        + "</div>"
        for number, (stem, options) in enumerate(questions, 1)
    )


def read_print(browser, path, html):
    page = browser.new_page()
    page.set_content(STYLE + html)
    page.pdf(path=path, margin=dict.fromkeys(("top", "bottom", "left", "right"), "15mm"))
    page.close()
    questions = read_file(path)
    return ["doubt" if question.needs_figure else summarise(question) for question in questions]


@pytest.mark.parametrize(("typed", "written"), SCRIPTS.items())
def test_an_index_and_an_exponent_stay_with_their_base(tmp_path, typed, written):
    html = write_html(place_everywhere(typed))

    questions = parse(tmp_path, lambda page: page.insert_htmlbox((60, 110, 500, 700), html))

    assert list(map(summarise, questions)) == place_everywhere(written)


@pytest.mark.browser
@pytest.mark.parametrize("style", ["font-family: serif", "font-family: sans-serif; font-size: 13px; columns: 2"])
def test_a_browsers_print_is_intact_or_held(tmp_path, browser, style):
    html = write_html(question for typed in PRINTED for question in place_everywhere(typed))

    read = read_print(browser, tmp_path / "a.pdf", f"<div style='{style}'>{html}</div>")

    assert read == [one if text else "doubt" for text in PRINTED.values() for one in place_everywhere(text)]


@pytest.mark.browser
def test_a_ruled_table_keeps_its_rows_in_a_stem_and_holds_an_option(tmp_path, browser):
    html = write_html(place_everywhere("<table border=1><tr><td>x<td>1<tr><td>y<td>2</table>"))

    read = read_print(browser, tmp_path / "a.pdf", html)

    assert read == [("Чему равно\nx | 1\ny | 2\nздесь?", WORDS), "doubt", "doubt"]


HARMLESS = {
    "bordered_options": "{}. Что?<table border=1 style='border-collapse: collapse'>"
    "<tr><td>А) один<td>Б) два<tr><td>В) три<td>Г) четыре</table>",
    "spaced_borders": "{}. Что?<table border=1><tr><td>А) один<td>Б) два<td>В) три<td>Г) четыре</table>",
    "underlined_option": "<p>{}. Что?<br>А) один<br>Б) <u>два</u><br>В) три<br>Г) четыре",
    "rule_between": "{}. Что?<br>А) один<br>Б) два<br>В) три<br>Г) четыре<hr>",
    "frame": "<p style='border: 1px solid'>{}. Что?<br>А) один<br>Б) два<br>В) три<br>Г) четыре",
    "tight_lines": "<p style='line-height: 1'><b>{}. Что?</b><br>А) один<br>Б) два<br>В) три<br>Г) четыре",
    "headings": "<h4>Новая тема</h4><p>{}. Что?<br>А) один<br>Б) два<br>В) три<br>Г) четыре",
}


@pytest.mark.browser
@pytest.mark.parametrize("html", HARMLESS.values(), ids=HARMLESS)
def test_lines_that_change_no_meaning_hold_nothing(tmp_path, browser, html):
    assert read_print(browser, tmp_path / "a.pdf", html.format(1) + html.format(2)) == [("Что?", WORDS)] * 2


LEFT_OVER = {
    "before_the_answer": [f"1. Что?\n{FOUR}\n\n\nИ ещё пять\nОтвет: Б"],
    "at_the_end": [f"1. Что?\n{FOUR}\n\n\n25"],
    "overleaf": [f"1. Что?\n{FOUR}", f"Республики Казахстан\n2. Что?\n{FOUR}"],
    "like_the_next_number": [f"1. Что?\n{FOUR} {LONG}\n2."],
    "lines_of_a_matrix": ["1. Что?\nА) 1 0\n0 1\nБ) два\nВ) три\nГ) четыре"],
}


@pytest.mark.parametrize("pages", LEFT_OVER.values(), ids=LEFT_OVER)
def test_nothing_is_left_out_of_a_question_without_a_doubt(tmp_path, pages):
    assert parse(tmp_path, *pages)[0].doubt


def test_an_answer_at_the_top_of_each_page_is_no_running_head(tmp_path):
    pages = f"1. Что?\n{FOUR}", f"Ответ: Б\n2. Что?\n{FOUR}", "Ответ: Б"

    assert [question.marked for question in parse(tmp_path, *pages)] == [[1], [1]]


def test_the_note_says_which_questions_the_pages_in_doubt_have(papers):
    def paint(page):
        write_lines(page, f"3. Что это?\n\n\n\n{FOUR}")
        page.draw_circle((100, 85), 15)

    papers.configure("kazakh").add("a.pdf", f"1. Ќалай?\n{FOUR}\n2. Где?\n{FOUR}", paint)

    papers.read()

    assert "2 pages in doubt, with 1 question held as needs_ocr and 1 question dropped as needs_figure" in papers.notes
