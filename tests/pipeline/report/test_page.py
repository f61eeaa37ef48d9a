import pytest
from selectolax.lexbor import LexborHTMLParser

from pipeline.report import search_list
from tests.pages import MARKUP, check_readable, open_page, open_sections
from tests.projects import make_sum, make_sums


@pytest.fixture
def page(built, browser):
    with open_page(browser, built.project.build / "report.html") as page:
        page.wait_for_selector("#list article")
        yield page


def search(page, words=None):
    """The ids of the rows that the list shows."""
    if words is not None:
        page.fill("input", words)
    page.wait_for_selector("#found[aria-busy=false]")
    return page.locator("#list header code").all_text_contents()


@pytest.mark.browser
def test_each_count_has_real_examples_and_text_stays_text(built, page):
    open_sections(page)

    def read(selector):
        return page.locator(selector).all_text_contents()

    for copy, row in built.ledger.items():
        if row["reason"]:
            assert copy in read(f"#reason-{row['reason']} article code")
    assert read("#reason-answer_conflict .key span") == ["408", "409"]
    assert "soft hyphen → nothing" in read(".swap")
    assert read("#finding-doubtful_pairs article code") == read("#pairs article code") == ["a:50", "a:51"]
    assert (read("#doubted article code"), read("#doubted .key span")) == (["a:7"], ["149"])
    assert '"148"' in page.inner_text("#doubted .remark")
    assert read("h1") == [MARKUP]
    # A model's name loses what looks like its folder.
    assert read("#models td:first-child") == [MARKUP.removeprefix("</")]
    assert read("#reason-repeated_option mark") == [MARKUP] * 2
    check_readable(page)


@pytest.mark.browser
def test_search_folds_text_as_matching_does(page):
    spellings = (
        "شَہر پاکستان",
        "پا\N{ARABIC LETTER KAF}ستان",
        "۱۹۴۷",
        "١٩٤٧",
        "کون سا تھا?",
        "کونسا کراچ\N{ARABIC LETTER YEH}",
        "پاکس\N{ARABIC TATWEEL}تان A:40",
    )
    for words in spellings:
        assert search(page, words) == ["a:40"], words
    assert search(page, "19.47") == search(page, "پاکستان اسلام") == []
    assert search(page, "دگنا") == ["a:45"] and page.locator("#list mfrac").count() == 1
    assert "Nastaliq" in page.evaluate("getComputedStyle(document.querySelector('input')).fontFamily")
    assert set(page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))")) == {"loaded"}


@pytest.mark.browser
def test_search_finds_every_row_and_says_what_became_of_it(built, page):
    assert len(search(page)) == 20
    for shown in (40, len(built.ledger)):
        page.click("#more")
        page.wait_for_selector(f"#list article:nth-child({shown})")
    assert (sorted(search(page)), page.is_hidden("#more")) == (sorted(built.ledger), True)

    assert search(page, "a:1")[:3] == ["a:1", "b:1", "a:10"]
    assert search(page, "253 344 مجموعہ") == ["a:71", "b:71"]
    held, merged = page.locator("#list .remark").all_text_contents()
    assert held.startswith("disagreed: ") and "a:71, was held (disagreed)" in merged
    assert page.inner_text("#found") == f"2 of {len(built.ledger)} rows: 1 merged, 1 held"
    assert search(page, "169 232") == ["a:43"]
    assert search(page, "مطلب") == ["a:42"] and page.inner_text("#list .tag") == "dropped"
    assert search(page, "گنتی") == ["a:46"] and page.inner_text("#list .remark").startswith("too_large: ")
    page.select_option("[name=outcome]", "answer_conflict")
    assert search(page, "") == ["a:44", "b:44"]


@pytest.mark.browser
def test_after_back_the_filter_and_the_list_agree(page):
    page.click("nav [href='#items']")
    page.select_option("[name=subdomain]", MARKUP)
    page.go_back()
    assert (page.input_value("[name=subdomain]"), search(page)) == (MARKUP, [f"a:{MARKUP}"])

    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("[name=subdomain]"), search(page)) == (MARKUP, [f"a:{MARKUP}"])


def read_page(trial):
    return LexborHTMLParser((trial.project.build / "report.html").read_text(encoding="utf-8"))


def test_a_list_that_cannot_hold_every_row_says_so_and_keeps_the_lost_ones(trial, monkeypatch):
    monkeypatch.setattr(search_list, "MOST_BYTES", 1000)
    trial.write(a=[*make_sums(10), *make_sums(2, 10, keyed=False)]).build()

    assert "leaves out 6 of the 10 released rows." in read_page(trial).css_first("#unlisted").text()


def test_text_that_may_not_be_redistributed_is_not_in_the_report(trial):
    closed = [make_sum(1, question="closed one"), make_sum(2, question="closed two", options=["x"] * 30)]
    trial.write("redistributable = false\n", a=make_sums(1), b=closed).build()

    assert trial.fates == {"a:0": "released", "b:1": "not_redistributable", "b:2": "too_large"}
    assert "closed " not in read_page(trial).html


def test_the_audit_says_how_many_cases_it_shows_and_names_shortcuts(trial):
    nones = [row | {"options": [*row["options"][:3], "کوئی نہیں"]} for row in make_sums(200, 100)]
    powers = [
        row | {"id": f"{row['id']}-{sign}", "question": f"{row['id']} {sign} 3 کی قیمت کیا ہے؟"}
        for row in make_sums(12, 10)
        for sign in "+×"
    ]
    trial.write(a=[*powers, *nones]).build()

    page = read_page(trial)

    assert "Showing 10 of 12 pairs." in page.css_first("#finding-doubtful_pairs").text()
    never = next(row.text() for row in page.css("tr") if row.text().strip().startswith("never"))
    assert "beats chance" in never and "33.3%" in never
    assert "is offered 200 times and right 0 times." in page.text()
