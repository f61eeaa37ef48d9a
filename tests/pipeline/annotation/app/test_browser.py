"""The real command, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.helpers import find_free_port
from tests.pipeline.annotation.team import make_sum, query, read_reasons, rebuild, run_server, write_project

pytestmark = pytest.mark.browser


@pytest.fixture
def visit(browser):
    """Open a link in a browser of its own. No page may fail, open a dialog or ask anything of another host."""
    contexts, faults = [], []

    def open_link(link, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (dialog.type == "beforeunload" or faults.append(dialog), dialog.accept()))
        page.on("request", lambda sent: sent.url.startswith(link) or faults.append(sent.url))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(link)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert faults == []


def wait_for_question(page, number):
    expect(page.locator("#place")).to_contain_text(f"· {number} of", timeout=15_000)


def press(page, key, code):
    """As a keyboard with another layout does."""
    page.locator("body").dispatch_event("keydown", {"key": key, "code": code})


def ask(id_, question, options, answer=None):
    return {"id": id_, "question": question, "options": options.split("|"), "answer": answer, "subject": "biology"}


def test_from_no_votes_to_the_right_release(tmp_path, visit):
    exam = [
        ask("heart", "انسانی دل کے کتنے خانے ہوتے ہیں؟", "دو|تین|چار|پانچ"),
        ask("gas", "پودے ضیائی تالیف میں کون سی گیس خارج کرتے ہیں؟", "O2|CO2|N2|H2"),
        ask("bone", "جسم کی سب سے لمبی ہدی کہاں ہوتی ہے؟", "بازو|ران|گردن|پنڈلی"),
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
        press(ali, "چ", "KeyC")
        wait_for_question(ali, 3)
        ali.keyboard.press("t")
        ali.fill("[name=question]", "جسم کی سب سے لمبی ہڈی کہاں ہوتی ہے؟")
        ali.keyboard.press("Control+Enter")
        ali.keyboard.press("2")
        wait_for_question(ali, 4)
        ali.keyboard.type("f4a picture")
        ali.keyboard.press("Enter")

        sara = visit(links["sara"], viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
        for number, text in enumerate(["چار", "CO2", "ران", "Unsure"], 1):
            wait_for_question(sara, number)
            assert sara.evaluate("document.documentElement.scrollWidth") == 360
            sara.locator("button", has_text=text).tap()
        for page in (ali, sara):
            expect(page.locator("#headline")).to_contain_text("finished all")
            expect(page.locator("#status")).to_have_text("Saved")
        assert ali.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]

        desk = visit(links["coordinator"])
        desk.get_by_text("to settle").click()
        desk.locator(".rows a", has_text="disagreed").click()
        desk.get_by_text("CO2").first.click()
        desk.keyboard.press("Enter")
        expect(desk.locator("#said")).to_contain_text("The key of exam:gas is B.")
        expect(desk.locator(".vote").first).to_contain_text("a picture")
        desk.keyboard.press("z")
        expect(desk.locator("#said")).to_contain_text("undone")
        desk.keyboard.press("a")
        desk.keyboard.press("Enter")
        expect(desk.locator("#said")).to_contain_text("The key of exam:gas is A.")
        desk.get_by_role("link", name="Duplicates").click()
        expect(desk.locator("mark")).to_have_text(["صاف", "فلٹر"])
        desk.get_by_text("The same question").click()
        expect(desk.locator(".finish h1")).to_have_text("No possible duplicates are left")

        assert rebuild(tmp_path) == {
            "exam:heart": ("چار", "consensus"),
            "exam:gas": ("O2", "adjudicated"),
            "exam:bone": ("ران", "consensus"),
            "site:1": ("گردہ", "source"),
        }
    assert [read_reasons(tmp_path)[copy] for copy in ("exam:figure", "site:2")] == ["flagged", "decided_duplicate"]
    assert "ہڈی" in query(tmp_path, "SELECT edits FROM votes WHERE edits IS NOT NULL")[0]["edits"]
    assert not any(link.split("/")[3] in (tmp_path / "log.txt").read_text() for link in links.values())


# Options, the keys that must do nothing, one that chooses B, and the hint.
SHORTCUTS = [
    ("4|3|2|1", "410", "b", "with A to D. Keys"),
    ("۲ میٹر|۳ میٹر|۴ میٹر|۱ میٹر", "3", "b", "with A to D. Keys"),
    ("IV|III|II|I", "4", "b", "with A to D. Keys"),
    ("وٹامن C|وٹامن A|وٹامن D|وٹامن K", "ca", "2", "with 1 to 4. Keys"),
    ("D وٹامن|E وٹامن|A وٹامن|K وٹامن", "d", "2", "with 1 to 4. Keys"),
    ("U|C|S|N", "uc", "2", "with 1 to 4. Keys"),
    ("2 A|1 A|4 A|3 A", "a1", None, "with a click"),
    ("A cell|CO2|A tissue|H2O", "", "2", "with A to D or 1 to 4, on any"),
]


def test_no_shortcut_can_be_taken_for_an_options_text(tmp_path, visit):
    exam = [ask(str(n), f"سوال {n} کا درست جواب کون سا ہے؟", case[0]) for n, case in enumerate(SHORTCUTS)]
    rebuild(write_project(tmp_path, {"exam": exam}))

    with run_server(tmp_path) as (_, links):
        ali = visit(links["ali"])
        for number, (_, dead, live, hint) in enumerate(SHORTCUTS, 1):
            wait_for_question(ali, number)
            expect(ali.locator("#keys")).to_contain_text(hint)
            ali.keyboard.type(dead)
            expect(ali.locator("[aria-pressed=true]")).to_have_count(0)
            if not live:
                ali.locator(".option").nth(1).focus()
            ali.keyboard.press(live or "Enter")
        expect(ali.locator("#headline")).to_contain_text("finished all")
        expect(ali.locator("#status")).to_have_text("Saved")
        assert [vote["choice"] for vote in query(tmp_path, "SELECT choice FROM votes")] == ["B"] * len(SHORTCUTS)

        sara = visit(links["sara"])
        wait_for_question(sara, 1)
        sara.keyboard.press("a")
        wait_for_question(sara, 2)
        expect(sara.locator("#status")).to_have_text("Saved")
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

    with run_server(tmp_path) as (_, links):
        ali = visit(links["ali"])
        expect(ali.locator("#stem")).to_contain_text(script)
        expect(ali.locator("#options")).to_contain_text(image)
        press(ali, "а", "KeyF")
        press(ali, "ә", "Digit2")
        ali.keyboard.type(script)
        press(ali, "ф", "KeyA")
        expect(ali.locator("#headline")).to_contain_text("finished all")
        expect(ali.locator("#status")).to_have_text("Saved")

        desk = visit(links["coordinator"])
        desk.goto(links["coordinator"] + "case")
        expect(desk.locator(".vote")).to_contain_text("ali chose A")
        expect(desk.locator(".vote :is(.badge, q)")).to_have_text(["No right option", script])
        expect(desk.locator("h1")).to_contain_text(script)
        assert [page.locator("main :is(script, img, i, a[href^=javascript])").count() for page in (ali, desk)] == [0, 0]
        desk.fill("[name=note]", script)
        desk.click("#reject")
        expect(desk.locator("#said")).to_contain_text('Rejected exam:"><i>.')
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
    expect(page.locator("#status")).to_have_text("No connection: 2 votes kept on this device")
    context = page.context
    page.close()

    with run_server(tmp_path, port) as (_, printed):
        page = context.new_page()
        page.goto(links["ali"])
        wait_for_question(page, 3)
        expect(page.locator("#status")).to_have_text("Saved")
        context.set_offline(True)
        page.keyboard.press("u")
        expect(page.locator("#status")).to_contain_text("1 vote kept")
        context.set_offline(False)
        expect(page.locator("#status")).to_have_text("Saved")

        wait_for_question(page, 4)
        [last] = query(tmp_path, "SELECT ticket FROM assignments WHERE copy = 'exam:4'")
        context.request.post(links["ali"] + "vote", data=last | {"revision": 2, "choice": "D"})
        page.keyboard.press("a")
        expect(page.locator("#alert")).to_contain_text("A vote was not saved. You have since answered")

    assert printed == {}
    assert [row["choice"] for row in query(tmp_path, "SELECT choice FROM votes ORDER BY copy")] == [
        *"BC",
        "unsure",
        "D",
    ]
