import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.sources.site import Settings
from pipeline.sources.site.questions import QuestionReader
from pipeline.web.credits import forget_names
from pipeline.web.html import load_html
from schemas.candidate import Candidate, Snapshot
from schemas.errors import UserError
from tests.helpers import KAZAKH, URDU
from tests.sites import SELECTORS, list_ids, make_listing, make_source, run_collect

WORDS = ("red", "green", "blue", "grey")


def read(html, profile=URDU, warnings=None, **settings):
    source = Settings.model_validate({"name": "s", "adapter": "site", "url": "https://quiz.example/"} | settings)
    page = Snapshot(url="https://quiz.example/list", body=forget_names(html.encode()))
    return QuestionReader(source, profile, ([] if warnings is None else warnings).append).read(page, load_html(page))


def make_list(options=WORDS, right=None):
    return (
        "<ol>"
        + "".join(f'<li class="{"correct" * (n == right)}">{text}</li>' for n, text in enumerate(options))
        + "</ol>"
    )


def make_post(excerpt):
    title = '<h2 class="post-title"><a href="/x/y">Which?</a></h2>'
    return f'<article class="l-post">{title}<div class="excerpt">{excerpt}</div></article>'


LINES = {
    "bold_line": ("<p>A. red<br><strong>B. green</strong><br>C. blue<br>D. grey</p>", (1,)),
    "bold_text_only": ("<p>A. red<br>B. green<br>C. <strong>blue</strong><br>D. grey</p>", (2,)),
    "bold_spills_over_the_break": ("<p>A. red<strong><br>B. green<br> </strong>C. blue<br>D. grey</p>", (1,)),
    "bold_in_pieces": ("<p><strong>A</strong>. <strong>red</strong><br>B. green<br>C. blue<br>D. grey</p>", (0,)),
    "every_label_is_bold": (
        "<p><strong>A.</strong> red<br><strong>B.</strong> green<br>"
        "<strong>C.</strong> blue<br><strong>D. grey</strong></p>",
        (3,),
    ),
    "all_bold_says_nothing": ("<p><strong>A. red<br>B. green<br>C. blue<br>D. grey</strong></p>", ()),
    "part_of_a_word_is_no_key": ("<p>A. red<br>B. <strong>gr</strong>een<br>C. blue<br>D. grey</p>", ()),
    "two_bold_lines": ("<p><strong>A. red<br>B. green</strong><br>C. blue<br>D. grey</p>", (0, 1)),
    "a_name_is_no_key": (
        "<p>A. red<br>B. green<br>C. blue<br>D. grey</p><p>Submitted by: <strong>E. Khan</strong></p>",
        (),
    ),
    "a_name_in_the_same_paragraph": (
        "<p>A. red<br>B. green<br>C. blue<br>D. grey<br><strong>Mcq Submitted By:</strong> Ali</p>",
        (),
    ),
    "a_name_without_a_colon": (
        "<p>A. red<br>B. green<br>C. blue<br>D. grey<br>Submitted by <strong>Ali</strong></p>",
        (),
    ),
    "a_paragraph_each": (
        "<p>(a) red</p><p>(b) green</p><p><strong>(c) blue</strong></p><p>(d) grey</p><p>Why so</p>",
        (2,),
    ),
    "urdu_labels": ("<p>(الف) red<br><strong>(ب) green</strong><br>(ج) blue<br>(د) grey</p>", (1,)),
    "a_slip_in_the_labels": ("<p>A. red<br>B. green<br><strong>B. blue</strong><br>D. grey</p>", (2,)),
    "an_explanation_repeats_an_option": (
        "<p>A. red<br>B. green<br>C. blue<br>D. grey</p><p><strong>B. green</strong> is wrong</p>",
        (),
    ),
    "a_written_answer": ("<p>A. red<br>B. green<br>C. blue<br>D. grey<br><strong>Answer: C</strong></p>", (2,)),
    "a_tick_does_not_stay": ("<p><strong>A. red ✔</strong><br>B. green<br>C. blue<br>D. grey</p>", (0,)),
    "no_labels": ("<p>red<br>green<br><strong>blue</strong><br>grey</p>", (2,)),
}


@pytest.mark.parametrize(("excerpt", "marked"), LINES.values(), ids=LINES.keys())
def test_options_as_lines(excerpt, marked):
    (found,) = read(make_post(excerpt), preset="pakmcqs")

    assert (found.question, found.options, found.marked) == ("Which?", WORDS, marked)
    assert (found.source_id, found.url) == ("x/y", "https://quiz.example/x/y")


def test_lines_above_and_between_options_are_kept():
    excerpt = "<p>1. one<br>2. two</p><p>A. first<br>verse<br>B. 1.5<br>C. A. Khan<br>D. last<br>verse</p>"

    (found,) = read(make_post(excerpt), preset="pakmcqs")

    assert found.question == "Which?\n1. one\n2. two"
    assert found.options == ("first\nverse", "1.5", "A. Khan", "last\nverse")


TEXTS = {
    "superscript": ("x<sup>2</sup> + 10<sup>-3</sup>", "x² + 10⁻³"),
    "subscript": ("H<sub>2</sub>SO<sub>4</sub>", "H₂SO₄"),
    "degree_typed_as_a_letter": ("100<sup>o</sup>C", "100°C"),
    "letters_raised": ("e<sup>x+y</sup>", "e^{x+y}"),
    "raised_twice": ("2<sup>2<sup>3</sup></sup>", "2^{2³}"),
    "raised_by_style": ('m<span style="vertical-align: super">3</span>', "m³"),
    "inline_tags_split_no_word": ("پاک<b>ستان</b> <i>is</i>\n  here", "پاکستان is here"),
    "verse": ("one<br>two", "one\ntwo"),
    "code": ("Run<pre>if x:\n    y()</pre>", "Run\nif x:\n    y()"),
    "entities": ("&lt;title&gt; &amp;", "<title> &"),
    "hidden": ('a<span style="display:none">junk</span><script>x()</script><!-- c --><button>Show</button>', "a"),
    "underlined": ("The <u>quick </u>fox", "The <u>quick</u> fox"),
    "blank_as_underline": ("A<u>&nbsp;&nbsp;</u>fox", "A ____ fox"),
    "statements": ('True?<ol type="I"><li>a</li><li>b</li></ol>', "True?\nI. a\nII. b"),
    "table": ("<table><tr><td>1</td><td>2</td></tr><tr><td>3</td><td>4</td></tr></table>", "1 | 2\n3 | 4"),
    "katex": (
        '<span class="katex"><math><annotation encoding="application/x-tex">x^2</annotation></math>'
        "<span>x2</span></span>",
        r"\(x^2\)",
    ),
    "mathjax": ('<span class="MathJax">12</span><script type="math/tex">\\frac12</script>', r"\(\frac12\)"),
    "mathml": ("<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>", r"\(\frac{1}{x²}\)"),
    "place_in_the_listing": ("Q.12: Which?", "Which?"),
    "bare_place": ("12) Which?", "Which?"),
    "a_decimal_stays": ("1.5 + 1 is", "1.5 + 1 is"),
    "a_name_like_a_place_stays": ("Q3 - Q1 is called", "Q3 - Q1 is called"),
    "a_question_about_submitting": ("It was Submitted By: <b>whom</b>", "It was Submitted By: whom"),
}


@pytest.mark.parametrize(("markup", "text"), TEXTS.values(), ids=TEXTS.keys())
def test_text_keeps_its_meaning(markup, text):
    selectors = {"question": ".stem", "options": "main > ol > li"}

    (found,) = read(f'<main><div class="stem">{markup}</div>{make_list()}</main>', selectors=selectors)

    assert (found.question, found.needs_figure) == (text, False)


PICTURES = {
    "in_the_question": (f"<h3>Which? <img src=a></h3>{make_list()}", True),
    "under_the_question": (f"<h3>Which?</h3><p><img src=a></p>{make_list()}", True),
    "as_an_option": (f"<h3>Which?</h3>{make_list(['<img src=a>', *WORDS])}", True),
    "a_matrix": (f"<h3><math><mtable><mtr><mtd>1</mtd></mtr></mtable></math></h3>{make_list()}", True),
    "an_avatar": (f"<img src=a><h3>Which?</h3>{make_list()}<img src=b>", False),
    "removed": (f"<h3>Which?</h3><p class=ad><img src=a></p>{make_list()}", False),
    "an_emoji_under_it": (f"<h3>Which?</h3><img class=emoji alt=x>{make_list()}", False),
}


@pytest.mark.parametrize(("markup", "needed"), PICTURES.values(), ids=PICTURES.keys())
def test_a_lost_picture_is_reported(markup, needed):
    (found,) = read(f'<div class="q">{markup}</div>', selectors=SELECTORS | {"remove": ".ad"})

    assert found.needs_figure == needed


BLOOD, SUMS = ("O", "A", "B", "AB"), ("3", "4", "5", "6")
# None: the key is unclear, so the question is held, with a warning.
KEYS = {
    "letter": ("B", WORDS, {}, (1,)),
    "sentence": ("The correct answer is option (c).", WORDS, {}, (2,)),
    "urdu": ("درست جواب: ج", WORDS, {}, (2,)),
    "text": ("Answer: Green", WORDS, {}, (1,)),
    "letter_and_text": ("Ans. D) grey", WORDS, {}, (3,)),
    "letter_against_text": ("Ans: A. grey", WORDS, {}, (0, 3)),
    "explained": ("Answer: B<br>A is a trap", WORDS, {}, (1,)),
    "hidden_inside": ("Answer: <b hidden>B</b>", WORDS, {}, (1,)),
    "two": ("A and C", WORDS, {}, (0, 2)),
    "blank": ("Answer:", WORDS, {}, ()),
    "past_the_end": ("E", WORDS, {}, (-1,)),
    "a_word_is_no_letter": ("A colour", WORDS, {}, (-1,)),
    "an_initial_is_no_letter": ("A. Khan", ("Ali", "A. Khan", "Butt", "Shah"), {}, (1,)),
    "an_unknown_name_is_no_letter": ("A. Khan", WORDS, {}, (-1,)),
    "printed_labels_decide": ("A", ("B. red", "A. green", "D. blue", "C. grey"), {}, (1,)),
    "text_of_a_labelled_option": ("blue", ("A. red", "B. green", "C. blue", "D. grey"), {}, (2,)),
    "letter_or_text": ("B", BLOOD, {}, None),
    "number_from_zero_or_one": ("2", WORDS, {}, None),
    "number_or_text": ("Answer: 4", SUMS, {}, None),
    "too_high_for_a_position": ("Answer: 6", SUMS, {}, (3,)),
    "number_from_zero": ("2", WORDS, {"first_number": 0}, (2,)),
    "cyrillic": ("Жауабы: Б", WORDS, {"profile": KAZAKH, "letters": "АБВГ"}, (1,)),
    "cyrillic_ve": ("В", WORDS, {"profile": KAZAKH}, None),
    "cyrillic_ve_printed": ("В", ("А) a", "Б) b", "В) c", "Г) d"), {"profile": KAZAKH}, (2,)),
}


@pytest.mark.parametrize(("key", "options", "settings", "marked"), KEYS.values(), ids=KEYS.keys())
def test_written_keys(key, options, settings, marked):
    html, warnings = f'<div class="q"><h3>Which?</h3>{make_list(options)}<p hidden>{key}</p></div>', []

    (found,) = read(html, warnings=warnings, selectors=SELECTORS | {"answer": "p"}, **settings)

    assert found.reason == "unclear_key" if marked is None else found.marked == marked
    assert len(warnings) == (marked is None)


@pytest.mark.parametrize(("bold", "is_held"), [(None, False), (0, False), (2, True)])
def test_a_bold_option_speaks_against_the_first(bold, is_held):
    options = [f"<b>{word}</b>" if place == bold else word for place, word in enumerate(WORDS)]

    (found,) = read(f'<div class="q"><h3>Which?</h3>{make_list(options)}</div>', selectors=SELECTORS, answer="first")

    assert isinstance(found, Candidate) != is_held


@pytest.mark.parametrize(("setting", "marked"), [("answer_letter", (1,)), ("answer_text", (2,))])
def test_a_setting_settles_an_unclear_key(setting, marked):
    html = f'<div class="q" data-key="B"><h3>Which?</h3>{make_list(BLOOD)}</div>'

    assert read(html, selectors=SELECTORS | {setting: "@data-key"})[0].marked == marked


def test_testpoint_pairs_each_list_with_the_stem_before_it():
    listed = make_list(right=2).replace("<ol>", '<ol type="A">').replace('class=""', 'class="incorrect"')
    html = f'<div><h5><a href="/q/1">One?</a></h5>{listed}<h5><a href="/q/2">Lost?</a></h5>'
    html += f'<h5><a href="#">Two?</a></h5>{listed}</div>'

    first, lost, second = read(html + '<footer><ol type="A"><li>Home</li></ol></footer>', preset="testpoint")

    assert (first.source_id, first.marked, second.source_id, second.options) == ("q/1", (2,), None, WORDS)
    assert "Lost?" in lost.detail


def test_easymcqs_reads_letters_and_takes_no_neighbours_key():
    def block(number, key):
        return (
            f'<div class="images_solve-quiz_div"><p class="mcqslistings">Q.{number}: Which?</p>{make_list()}{key}</div>'
        )

    found = read(block(1, "") + block(2, '<b class="ans_frmt">D</b>'), preset="easymcqs")

    assert [(one.question, one.marked) for one in found] == [("Which?", ()), ("Which?", (3,))]


def test_headings_speak_for_the_questions_below_but_a_questions_own_label_for_no_other():
    def block(own=""):
        return f'<div class="q"><h3>Which?</h3>{make_list()}{own}</div>'

    html = f"{block()}<h1>Physics</h1>{block('<h1>Maths</h1>')}{block()}"

    assert [one.subject for one in read(html, selectors=SELECTORS | {"subject": "h1"})] == [None, "Maths", "Physics"]


def test_a_mark_may_be_around_or_inside_an_option():
    labels = "".join(f'<label class="{"right" * (n == 1)}"><b>{word}</b></label>' for n, word in enumerate(WORDS))
    inside = make_list(("red", "green", 'blue <i class="right note">Correct</i>', "grey"))
    selectors = SELECTORS | {"options": "li, label b", "remove": ".note"}

    found = read(
        f'<div class="q right"><h3>?</h3>{labels}</div><div class="q"><h3>?</h3>{inside}</div>', selectors=selectors
    )

    assert [(one.options, one.marked) for one in found] == [(WORDS, (1,)), (WORDS, (2,))]


def test_options_may_be_buttons():
    html = f'<div class="q"><h3>?</h3>{make_list(f"<button>{word}</button>" for word in WORDS)}</div>'

    assert read(html, selectors=SELECTORS)[0].options == WORDS


def test_keys_that_come_before_their_questions_are_not_given_to_the_wrong_ones():
    html = "".join(f'<div data-key="{key}"><h3>?</h3>{make_list()}</div>' for key in "AB")

    with pytest.raises(UserError, match=r"set selectors\.item"):
        read(html, selectors={"question": "h3", "options": "li", "answer": "div@data-key"})


def test_an_item_that_holds_several_questions_is_not_read_as_one():
    (found,) = read(make_listing(1, 2), selectors=SELECTORS | {"item": "body"})

    assert "several questions" in found.detail


BITS = "<div class=q>|</div>|<h3>|</h3>|<li>|<li class=right>|<ol start=²>|<p>|<br>|<b>|<sup>|</sup>|<u>"
BITS += "|<pre>|<img>|<math>|<mfrac>"
BITS += "|A. |B) |۲. |² |Answer: |الف|1| |\0|Submitted by:|<a href=//[>|<a href=/x>|<td>"


@given(
    st.lists(st.sampled_from(BITS.split("|")), max_size=40), st.sampled_from(["", ".q"]), st.sampled_from(["li", "p"])
)
def test_any_markup_gives_rows_whose_marks_are_options(bits, item, options):
    selectors = SELECTORS | {"item": item, "id": "", "options": options, "answer": "b", "link": "a", "subject": "u"}

    for found in read("<div class=q><h3>Which?</h3><p>" + "".join(bits), selectors=selectors):
        assert found.location
        assert not isinstance(found, Candidate) or all(-1 <= mark < len(found.options) for mark in found.marked)


ENCODED = {
    "by_header": ({"Content-Type": "text/html; charset=windows-1251"}, "<meta charset=utf-8>", "cp1251"),
    "by_meta": ({"Content-Type": "text/html"}, "<meta charset=windows-1251>", "cp1251"),
    "unknown_name": ({"Content-Type": "text/html; charset=nonsense"}, "", "utf-8"),
}


@pytest.mark.parametrize(("headers", "head", "encoding"), ENCODED.values(), ids=ENCODED.keys())
def test_a_pages_encoding_is_honoured(serve, tmp_path, headers, head, encoding):
    site = serve({"/": (200, headers, f'{head}<div class="q"><h3>Что?</h3>{make_list()}</div>'.encode(encoding))})

    assert run_collect(tmp_path, make_source(site.url)).kept["question"].item() == "Что?"


def test_a_submitters_name_is_kept_nowhere(serve, tmp_path):
    credit = '<p>Submitted by: <strong><a href="/author/zubair">Zubair Khan</a></strong></p>'
    site = serve({"/": make_post(LINES["bold_line"][0] + credit)})

    result = run_collect(tmp_path, {"adapter": "site", "url": site.url, "preset": "pakmcqs", "delay": 0})

    assert result.kept["answer"].to_list() == [1]
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"zubair" in file.read_bytes().lower()]


@pytest.mark.parametrize("selector", ["item", "question", "options"])
def test_selectors_that_match_nothing_stop_the_build_and_are_fixed_offline(serve, tmp_path, selector):
    site = serve({"/": make_listing(1)})

    with pytest.raises(UserError, match=f'Source "s": the selectors match no question on {site.url}'):
        run_collect(tmp_path, make_source(site.url, selectors=SELECTORS | {selector: ".typo"}))
    assert list_ids(run_collect(tmp_path, make_source(site.url))) == ["q1"]
    assert site.paths == ["/"]


WARNINGS = {
    "a_later_page_has_other_markup": ({}, "no question was found on"),
    "no_key_anywhere": ({"selectors": SELECTORS | {"correct": ".typo"}}, "no question has a key"),
    "paging_is_not_set": ({"links": {}}, "set links.next"),
    "too_deep": ({"links": {"follow": "a", "depth": 0}}, "past links.depth"),
}


@pytest.mark.parametrize(("settings", "warning"), WARNINGS.values(), ids=WARNINGS.keys())
def test_what_may_be_a_loss_is_a_warning(serve, tmp_path, settings, warning):
    site = serve({"/": make_listing(1, next="/2"), "/2": "<p>Redesigned"})

    assert warning in " ".join(run_collect(tmp_path, make_source(site.url, **settings)).notes)


def test_a_listing_that_overlaps_another_is_read_to_its_end(serve, tmp_path):
    pages = {f"/{n}": make_listing(n, next=f"/{n + 1}") for n in range(1, 5)}
    site = serve(pages | {"/all": make_listing(1, 2, 3, 4), "/5": make_listing(5)})

    assert list_ids(run_collect(tmp_path, make_source([f"{site.url}/all", f"{site.url}/1"])))[-1] == "q5"


def test_an_index_leads_to_listings(serve, tmp_path):
    index = (
        '<base href="/c/"><nav><a href="a">A</a><a href="b#x">B</a><a href="old">Old</a><a href="mailto:x">M</a></nav>'
    )
    site = serve(
        {"/": index, "/c/a": make_listing(1, next="?p=2"), "/c/a?p=2": make_listing(2), "/c/b": make_listing(3)}
    )

    result = run_collect(
        tmp_path, make_source(site.url, links={"follow": "nav", "next": "[rel=next]", "exclude": "Old"})
    )

    assert list_ids(result) == ["q1", "q2", "q3"]
    assert result.kept["url"][1] == f"{site.url}/c/a?p=2"
    assert (result.verdicts["reason"].to_list(), result.notes) == (["no_questions"], ())
