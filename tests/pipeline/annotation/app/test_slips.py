"""An annotator's slips, lost connections and second devices, in a real browser at both sizes."""

import json

import pytest
from playwright.sync_api import expect

from pipeline.annotation.reassign import reassign
from tests.helpers import KAZAKH
from tests.pipeline.annotation.app.pages import (
    PHONE,
    WORDS,
    ask,
    hit,
    press,
    serve,
    settle,
    wait_for_question,
    wait_until_saved,
)
from tests.pipeline.annotation.team import Team, make_sum, query, rebuild, write_project

pytestmark = pytest.mark.browser

SEATS = "batch,source,source_id,first,second\n" + "".join(
    f"{'a' if number <= 3 else 'b'},exam,{number},ali,sara\n" for number in range(1, 54)
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Ali and Sara share a batch of 3 and a batch of 50."""
    folder = tmp_path_factory.mktemp("built")
    (folder / "seats.csv").write_text(SEATS)
    settings = 'annotators = ["ali", "sara", "omar"]\nassignments = "seats.csv"'
    rebuild(write_project(folder, {"exam": [make_sum(number) for number in range(1, 54)]}, settings))
    return folder


@pytest.fixture
def open_page(team, visit, device):
    with serve(team) as links:

        def open_alis_page():
            page = visit(links["ali"], **device)
            wait_for_question(page, 1)
            return page

        yield open_alis_page


def read_votes(team):
    rows = query(team.folder, "SELECT copy, choice, flag, note, edits FROM votes WHERE annotator = 'ali' ORDER BY copy")
    return [tuple(filter(None, row.values())) for row in rows]


def reload(page, number):
    page.reload()
    wait_for_question(page, number)


def test_a_double_click_or_a_typed_note_casts_no_vote(team, open_page):
    page = open_page()
    hit(page, ".option", times=2)
    wait_for_question(page, 2)

    page.keyboard.type("fbad cube, 2 answers")
    page.keyboard.press("ArrowRight")
    page.get_by_text(WORDS.offensive).click()
    page.keyboard.type(" a")
    settle(page)
    button = page.get_by_text(WORDS.flag_and_go_on)
    button.evaluate("button => button.scrollIntoView({block: 'end'})")
    hit(page, button, times=2)
    wait_for_question(page, 3)

    hit(page, ".option", times=2)
    expect(page.locator("#headline")).to_have_text(WORDS.batch_finished)
    expect(page.locator(".tile strong").first).to_have_text("ریاضی")
    hit(page, "#go-on", times=2)
    wait_for_question(page, 1)
    wait_until_saved(page)
    assert read_votes(team) == [("exam:1", "A"), ("exam:2", "offensive", "bad cube, 2 answers a"), ("exam:3", "A")]
    assert page.locator("#dots button").count() == 50
    assert page.locator("#dots button").first.bounding_box()["width"] >= 24
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_typed_text_is_kept_and_is_not_called_saved(team, open_page):
    page = open_page()
    hit(page, "#edit")
    for text, fault in (("101 ", WORDS.same_options), (" ", WORDS.empty_text)):
        page.fill("[name=B]", text)
        page.keyboard.press("Control+Enter")
        assert page.locator("[name=B]").evaluate("field => field.validationMessage") == fault
    page.fill("[name=B]", "77")
    page.keyboard.press("Control+Enter")
    hit(page, "#flag")
    page.keyboard.type("1unclear")
    hit(page, "#show-batches")
    expect(page.locator("#status")).to_have_text(WORDS.unsaved.format(count=1))

    reload(page, 1)
    expect(page.locator("[name=note]")).to_have_value("unclear")
    expect(page.locator(".option").nth(1)).to_contain_text("77")
    hit(page, ".option")
    wait_until_saved(page)
    assert read_votes(team) == [("exam:1", "A", "ambiguous", "unclear", '{"options":{"B":"77"}}')]


def test_the_latest_vote_wins_whichever_device_is_late(team, open_page):
    phone, laptop = open_page(), open_page()
    phone.context.set_offline(True)
    hit(phone, ".option")
    wait_for_question(phone, 2)

    laptop.clock.fast_forward(60_000)
    hit(laptop, laptop.locator(".option").nth(1))
    wait_for_question(laptop, 2)
    laptop.keyboard.type("f1\n")
    wait_for_question(laptop, 3)
    wait_until_saved(laptop)

    phone.clock.fast_forward(120_000)
    hit(phone, phone.locator(".option").nth(2))
    phone.context.set_offline(False)
    expect(phone.locator("#alerts")).to_contain_text(WORDS.merged.format(count=2))
    assert read_votes(team) == [("exam:1", "B"), ("exam:2", "C", "ambiguous")]
    hit(phone, phone.get_by_role("button", name=WORDS.show))
    expect(phone.locator("#marks")).to_have_text(WORDS.flagged)


def test_votes_outlive_a_reassignment_and_coming_back_opens_new_work(team, open_page):
    page = open_page()
    page.route("**/vote", lambda route: route.abort())
    for number in (1, 2, 3):
        wait_for_question(page, number)
        hit(page, ".option")
    reload(page, 1)
    expect(page.locator("#place bdi").first).to_have_text("b")

    reassign(team.project, "ali", "omar")
    team.vote("omar", 3, "1103")
    page.unroute("**/vote")
    page.clock.run_for(2000)

    expect(page.locator("#alert-returned")).to_contain_text(WORDS.returned.format(count=2))
    expect(page.locator("#alert-spare")).to_contain_text(WORDS.spare.format(count=1))
    expect(page.locator("#headline")).to_have_text(WORDS.all_finished)
    assert read_votes(team) == [(f"exam:{number}", "A") for number in (1, 2, 3)]


def test_a_russian_keyboard_records_no_other_option_than_it_types(tmp_path, visit, device):
    exam = [ask(str(n), f"Какой орган делает дело {n}?", "печень|почка|сердце|мозг") for n in (1, 2)]
    rebuild(write_project(tmp_path, {"exam": exam}, profile="kazakh"))
    with serve(Team(tmp_path)) as links:
        page = visit(links["ali"], **device)
        expect(page.locator("#skip")).to_contain_text(KAZAKH.app["kk"].skip)
        page.get_by_text("Русский").click()
        reload(page, 1)
        for key, code in (("в", "KeyD"), ("г", "KeyU")):
            press(page, key, code)
            expect(page.locator("#alerts")).to_contain_text(KAZAKH.app["ru"].unclear_key.format(key=key.upper()))
        for number, (key, code) in enumerate((("с", "KeyC"), ("ф", "KeyA")), 1):
            wait_for_question(page, number)
            assert page.locator("#work .toolbar").evaluate("bar => bar.scrollWidth <= bar.clientWidth")
            press(page, key, code)
        wait_until_saved(page, KAZAKH.app["ru"])
    assert [vote["choice"] for vote in query(tmp_path, "SELECT choice FROM vote_history")] == ["C", "A"]


# The characters of a form's field from left to right, read from a copy of it that has the same text and direction.
READ_ORDER = """field => {
    const twin = Object.assign(document.createElement("p"), {dir: field.dir, textContent: field.value});
    document.body.append(twin);
    const placed = [...field.value].map((character, at) => {
        const range = new Range();
        range.setStart(twin.firstChild, at); range.setEnd(twin.firstChild, at + 1);
        return [range.getBoundingClientRect().left, character];
    });
    twin.remove();
    return placed.sort((a, b) => a[0] - b[0]).map(pair => pair[1]).join("").replace(/[\\s\\p{Cf}]/gu, "");
}"""


def test_formulas_are_drawn_whole_and_keep_their_order_in_the_form(tmp_path, visit, device):
    stem = r"اگر قالب $\begin{bmatrix} 5 & -4 \\ 2 & 1 \end{bmatrix}$ ہو اور دوسری مساوات y = -3/2x + 4 ہو تو کیا ہوگا؟"
    options = ["4√5", "6 - 4i", "-10", r"$\begin{cases} 1 & x \\ 2 & y \end{cases}$"]
    rebuild(write_project(tmp_path, {"exam": [ask("1", stem, "|".join(options), subject="mathematics")]}))
    with serve(Team(tmp_path)) as links:
        page = visit(links["ali"], **device)
        wait_for_question(page, 1)
        page.evaluate("document.fonts.ready")
        assert page.locator("#stem mo").first.bounding_box()["height"] > 40
        assert "\\" not in page.locator("#work").inner_text()
        assert page.locator("#stem bdi").last.bounding_box()["height"] < 40
        assert page.evaluate("document.documentElement.scrollWidth") <= (390 if device is PHONE else 1280)

        hit(page, "#edit")
        assert [page.locator(f"[name={letter}]").evaluate(READ_ORDER) for letter in "ABC"] == ["4√5", "6-4i", "-10"]
        expect(page.locator(".preview:visible math")).to_have_count(2)
        page.focus("[name=B]")
        page.locator("[name=B]").evaluate("field => field.setSelectionRange(99, 99)")
        page.keyboard.press("Backspace")
        page.keyboard.type(" + 2 اور -3")
        assert page.locator("[name=B]").evaluate(READ_ORDER) == "-3روا6-4+2"
        page.keyboard.press("Control+Enter")
        hit(page, ".option")
        wait_until_saved(page)
    assert json.loads(query(tmp_path, "SELECT edits FROM votes")[0]["edits"]) == {"options": {"B": "6 - 4 + 2 اور -3"}}
