"""The real command, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.helpers import KAZAKH, find_free_port
from tests.pipeline.annotation.app.pages import (
    PHONE,
    WORDS,
    ask,
    press,
    serve,
    settle,
    wait_for_news,
    wait_for_question,
    wait_until_saved,
)
from tests.pipeline.annotation.team import Team, make_sum, query, read_reasons, rebuild, run_server, write_project

pytestmark = pytest.mark.browser


def test_from_no_votes_to_the_right_release(tmp_path, visit):
    exam = [
        ask("heart", "انسانی دل کے کتنے خانے ہوتے ہیں؟", "دو|تین|چار|پانچ"),
        ask("gas", "پودے ضیائی تالیف میں کون سی گیس خارج کرتے ہیں؟", "O2|CO2|N2|H2"),
        ask("bone", "جسم کی سب سے لمبیہڈی کہاں ہوتی ہے؟", "بازو|ران|گردن|پنڈلی"),
        ask("figure", "یہ خلیہ کس جاندار کا ہے؟", "مینڈک|پیاز|امیبا|مچھلی"),
    ]
    site = [
        ask("1", "انسانی جسم میں خون کو کون سا عضو صاف کرتا ہے؟", "گردہ|معدہ|دماغ|آنکھ", "A"),
        ask("2", "انسانی جسم میں خون کو کون سا عضو فلٹر کرتا ہے؟", "معدہ|گردہ|دماغ|آنکھ", "B"),
    ]
    assert set(rebuild(write_project(tmp_path, {"exam": exam, "site": site}))) == {"site:1", "site:2"}

    with run_server(tmp_path) as (_, links):
        ali = visit(links["ali"])
        for number, key in enumerate("da", 1):
            wait_for_question(ali, number)
            ali.keyboard.press(key)
        wait_for_question(ali, 3)
        ali.keyboard.press("ArrowLeft")
        ali.keyboard.press("Backspace")
        expect(ali.locator(".option[aria-pressed=true]")).to_contain_text("پانچ")
        settle(ali)
        press(ali, "چ", "KeyC")
        wait_for_question(ali, 3)
        ali.keyboard.press("t")
        ali.fill("[name=question]", "جسم کی سب سے لمبی ہڈی کہاں ہوتی ہے؟")
        ali.keyboard.press("Control+Enter")
        settle(ali)
        ali.keyboard.press("2")
        wait_for_question(ali, 4)
        ali.keyboard.type("f4a picture")
        ali.keyboard.press("Enter")

        sara = visit(links["sara"], **PHONE | {"viewport": {"width": 360, "height": 700}})
        for number, text in enumerate(["چار", "CO2", "ران", WORDS.unsure], 1):
            wait_for_question(sara, number)
            assert sara.evaluate("document.documentElement.scrollWidth") == 360
            sara.locator("button", has_text=text).tap()
        for page in (ali, sara):
            expect(page.locator("#headline")).to_contain_text(WORDS.all_finished)
            wait_until_saved(page)
        assert ali.evaluate("[...document.fonts].map(font => font.status)") == ["loaded", "unloaded"]

        desk = visit(links["coordinator"])
        desk.get_by_text("to settle").click()
        desk.locator(".rows a", has_text="disagreed").click()
        settle(desk)
        desk.get_by_text("CO2").first.click()
        desk.keyboard.press("Enter")
        wait_for_news(desk, "The key of exam:gas is B.")
        expect(desk.locator(".vote").first).to_contain_text("a picture")
        desk.keyboard.press("z")
        wait_for_news(desk, "undone")
        desk.keyboard.press("a")
        desk.keyboard.press("Enter")
        wait_for_news(desk, "The key of exam:gas is A.")
        desk.get_by_role("link", name="Duplicates").click()
        expect(desk.locator("mark")).to_have_text(["صاف", "فلٹر"])
        desk.locator(".rows a").click()
        settle(desk)
        desk.get_by_text("The same question").click()
        expect(desk.locator(".finish h1")).to_have_text("No possible duplicates are left")

        assert rebuild(tmp_path) == {
            "exam:heart": ("چار", "consensus"),
            "exam:gas": ("O2", "adjudicated"),
            "exam:bone": ("ران", "consensus"),
            "site:1": ("گردہ", "source"),
        }
    assert [read_reasons(tmp_path)[copy] for copy in ("exam:figure", "site:2")] == ["flagged", "decided_duplicate"]
    assert "لمبی ہڈی" in query(tmp_path, "SELECT edits FROM votes WHERE edits IS NOT NULL")[0]["edits"]
    assert not any(link.split("/")[3] in (tmp_path / "log.txt").read_text() for link in links.values())


# Options, the keys that must do nothing, one that chooses B, and the hint.
SHORTCUTS = [
    ("4|3|2|1", "410", "b", "A–D"),
    ("۲ میٹر|۳ میٹر|۴ میٹر|۱ میٹر", "3", "b", "A–D"),
    ("IV|III|II|I", "4", "b", "A–D"),
    ("وٹامن C|وٹامن A|وٹامن D|وٹامن K", "ca", "2", "1–4"),
    ("D وٹامن|E وٹامن|A وٹامن|K وٹامن", "d", "2", "1–4"),
    ("U|C|S|N", "uc", "2", "1–4"),
    ("2 A|1 A|4 A|3 A", "a1", None, None),
    ("A cell|CO2|A tissue|H2O", "", "2", "A–D, 1–4"),
]


def test_no_shortcut_can_be_taken_for_an_options_text(tmp_path, visit):
    exam = [ask(str(n), f"سوال {n} کا درست جواب کون سا ہے؟", case[0]) for n, case in enumerate(SHORTCUTS)]
    rebuild(write_project(tmp_path, {"exam": exam}))

    with serve(Team(tmp_path)) as links:
        ali = visit(links["ali"])
        for number, (_, dead, live, hint) in enumerate(SHORTCUTS, 1):
            wait_for_question(ali, number)
            expect(ali.locator("#keys")).to_contain_text(f"\u2066{hint}\u2069" if hint else WORDS.no_keys)
            ali.keyboard.type(dead)
            expect(ali.locator("#work [aria-pressed=true]")).to_have_count(0)
            if not live:
                ali.locator(".option").nth(1).focus()
            ali.keyboard.press(live or "Enter")
        expect(ali.locator("#headline")).to_contain_text(WORDS.all_finished)
        wait_until_saved(ali)
        assert [vote["choice"] for vote in query(tmp_path, "SELECT choice FROM votes")] == ["B"] * len(SHORTCUTS)

        sara = visit(links["sara"])
        wait_for_question(sara, 1)
        sara.keyboard.press("a")
        wait_for_question(sara, 2)
        wait_until_saved(sara)
        desk = visit(links["coordinator"])
        desk.get_by_text("to settle").click()
        desk.locator(".rows a", has_text="disagreed").click()
        desk.wait_for_selector("[name=key][data-key]", state="attached")
        desk.keyboard.type("a4")
        expect(desk.locator("[name=key]:checked")).to_have_value("A")


def test_markup_stays_text_and_keys_work_on_a_kazakh_keyboard(tmp_path, visit):
    script = "<script>alert(1)</script>"
    image = "</textarea><img src=x onerror=alert(2)>"
    exam = [ask('"><i>', f"Мына {script} тегі не істейді?", f"{image}|ештеңе|қате береді|сурет салады")]
    exam[0] |= {"url": "javascript:alert(3)"}
    rebuild(write_project(tmp_path, {"exam": exam}, profile="kazakh"))

    with serve(Team(tmp_path)) as links:
        ali = visit(links["ali"])
        expect(ali.locator("#stem")).to_contain_text(script)
        expect(ali.locator("#options")).to_contain_text(image)
        press(ali, "а", "KeyF")
        press(ali, "ә", "Digit2")
        ali.keyboard.type(script)
        settle(ali)
        ali.locator(".option").first.click()
        expect(ali.locator("#headline")).to_contain_text(KAZAKH.app["kk"].all_finished)
        wait_until_saved(ali, KAZAKH.app["kk"])

        desk = visit(links["coordinator"])
        desk.goto(links["coordinator"] + "case")
        expect(desk.locator(".vote")).to_contain_text("ali chose A")
        expect(desk.locator(".vote :is(.badge, q)")).to_have_text(["No right option", script])
        expect(desk.locator("h1")).to_contain_text(script)
        assert [page.locator("main :is(script, img, i, a[href^=javascript])").count() for page in (ali, desk)] == [0, 0]
        desk.fill("[name=note]", script)
        settle(desk)
        desk.click("#reject")
        wait_for_news(desk, 'Rejected exam:"><i>.')
        desk.get_by_role("link", name="Decisions").click()
        expect(desk.locator("q")).to_have_text(script)


def test_a_dropped_connection_loses_no_vote(tmp_path, visit):
    rebuild(write_project(tmp_path, {"exam": [make_sum(number) for number in range(1, 5)]}))
    port = find_free_port()
    with run_server(tmp_path, port) as (_, links):
        page = visit(links["ali"])
        wait_for_question(page, 1)
    for number, key in enumerate("bc", 1):
        page.keyboard.press(key)
        wait_for_question(page, number + 1)
    expect(page.locator("#status")).to_have_text(WORDS.offline.format(count=2))
    context = page.context
    page.close()

    with run_server(tmp_path, port) as (_, printed):
        page = context.new_page()
        page.goto(links["ali"])
        wait_for_question(page, 3)
        wait_until_saved(page)
        context.set_offline(True)
        page.keyboard.press("u")
        expect(page.locator("#status")).to_have_text(WORDS.offline.format(count=1))
        context.set_offline(False)
        wait_until_saved(page)

    assert printed == {}
    assert [row["choice"] for row in query(tmp_path, "SELECT choice FROM votes ORDER BY copy")] == [*"BC", "unsure"]
