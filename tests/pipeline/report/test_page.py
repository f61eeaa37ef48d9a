import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from pipeline.report import page as report
from tests.projects import Trial, make_sum, make_sums

MARKUP = "</script><img src=x onerror=alert(1)><!--"
CITY = {
    "question": "پاک\N{SOFT HYPHEN}ستان کا سب سے بڑا شہر کون سا ہے؟",
    "options": ["لاہور", "کراچی", "پشاور", "ملتان"],
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    rows = [
        *make_sums(30),
        make_sum(40, **CITY, subject="Geography"),
        make_sum(41, id=MARKUP, question=f"اس کوڈ كا نتیجہ کیا ہوگا اور کیوں ہوگا؟ {MARKUP}", subject=MARKUP),
        make_sum(42, question=f"اس کا کیا مطلب ہے؟ {MARKUP}", options=[MARKUP, MARKUP, "1", "2"]),
        make_sum(43, subject=f"{MARKUP} unheard of"),
        make_sum(44),
    ]
    settings = f"[labels.subdomains]\n{json.dumps(MARKUP)} = 'Other'\n[release]\ntitle = {json.dumps(MARKUP)}\n"
    trial = Trial(tmp_path_factory.mktemp("report"))
    trial.write(settings, a=rows, b=[make_sum(0), make_sum(44, answer="C")]).build()
    return trial


def read_page(trial):
    return LexborHTMLParser((trial.project.build / "report.html").read_text(encoding="utf-8"))


def find_section(page, name):
    return next(part for part in page.css("details") if name in part.css_first("summary").text())


def test_every_reason_has_real_examples(built):
    page = read_page(built)

    for copy, row in built.ledger.items():
        if row["reason"]:
            assert copy in [code.text() for code in find_section(page, row["reason"]).css("article code")]
    keys = find_section(page, "answer_conflict").css(".key span")
    assert [key.text() for key in keys] == ["408", "409"]


def test_a_change_that_cannot_be_seen_is_named(built):
    texts = [part.text() for part in read_page(built).css(".group")]

    assert any(CITY["question"] in text and "soft hyphen → nothing" in text for text in texts)


def test_source_text_stays_text(built):
    page = read_page(built)

    assert page.css_first("h1").text() == MARKUP
    assert not page.css("img")
    assert len(page.css("script")) == 3
    assert {row[0] for row in json.loads(page.css_first("#rows").text())} == built.items.keys()


@pytest.mark.parametrize(("limit", "value"), [("MOST_ITEMS", 10), ("MOST_BYTES", 1000)])
def test_the_list_is_bounded_and_says_so(built, monkeypatch, limit, value):
    path = built.project.build / "report.html"
    path.unlink()
    monkeypatch.setattr(report, limit, value)
    built.build()
    page = read_page(built)
    monkeypatch.undo()
    path.unlink()
    built.build()

    listed = len(json.loads(page.css_first("#rows").text()))
    assert 0 < listed <= 10
    assert f"{listed} of the 32 items" in page.css_first("#items + p").text()


@pytest.mark.browser
def test_in_a_browser_it_is_silent_offline_and_searchable(built, browser):
    page, trouble, requests = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happening: trouble.append(happening))
    page.on("request", lambda request: requests.append(request.url))
    address = (built.project.build / "report.html").as_uri()
    page.goto(address)
    shown = page.locator("#list article")

    assert shown.count() == 20
    page.click("#more")
    assert (shown.count(), page.is_hidden("#more")) == (32, True)
    page.fill("input", "شَہر پاکستان")
    assert shown.locator(".key span").all_inner_texts() == ["کراچی"]
    page.fill("input", "")
    page.select_option("[name=subdomain]", MARKUP)
    assert MARKUP in shown.locator("p").inner_text()
    assert page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))") == ["loaded"]
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert (trouble, [url for url in requests if not url.startswith("data:")]) == ([], [address])


def test_the_audit_names_released_items_and_shortcuts(trial):
    twins = [
        make_sum(50, question="2³ کی قیمت کیا ہے؟", options=["6", "8", "9", "5"]),
        make_sum(51, question="3² کی قیمت کیا ہے؟", options=["6", "9", "8", "5"]),
    ]
    nones = [row | {"options": [*row["options"][:3], "کوئی نہیں"]} for row in make_sums(200, 100)]
    trial.write(a=[*twins, *nones]).build()

    page = read_page(trial)

    named = [code.text() for code in find_section(page, "doubtful_pairs").css("article code")]
    assert named == ["a:50 (test)", "a:51 (test)"]
    never = next(row.text() for row in page.css("tr") if row.text().strip().startswith("never"))
    assert "beats chance" in never and "33.3%" in never
    assert "is offered 200 times and right 0 times." in page.text()
