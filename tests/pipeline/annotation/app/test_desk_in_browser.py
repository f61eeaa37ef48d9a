"""The coordinator's pages, in a real browser at both sizes."""

import pytest
from playwright.sync_api import expect

from tests.pipeline.annotation.app.pages import ask, hit, serve, settle, wait_for_news
from tests.pipeline.annotation.team import Team, make_sum, query, rebuild, write_project

pytestmark = pytest.mark.browser

TWINS = [
    ask("1", "انسانی جسم میں خون کو کون سا عضو صاف کرتا ہے؟", "گردہ|معدہ|دماغ|آنکھ", "A"),
    ask("2", "انسانی جسم میں خون کو کون سا عضو فلٹر کرتا ہے؟", "معدہ|گردہ|دماغ|آنکھ", "B"),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Six disagreements in two subjects, one unanswered question, and a possible duplicate."""
    exam = [make_sum(number, subject="physics" if number % 2 else "mathematics") for number in range(1, 8)]
    settings = 'annotators = ["ali", "sara", "omar"]\nnever_paired = [["ali", "sara"]]'
    folder = write_project(tmp_path_factory.mktemp("built"), {"exam": exam, "site": TWINS}, settings)
    rebuild(folder)
    team = Team(folder)
    for number, seats in enumerate(query(folder, "SELECT first, second FROM assignments ORDER BY copy")[:6], 1):
        team.vote(seats["first"], number, str(100 + number))
        team.vote(seats["second"], number, str(1100 + number))
    query(folder, "DELETE FROM links RETURNING person")
    return folder


@pytest.fixture
def open_page(team, visit, device):
    with serve(team) as links:

        def open_address(address):
            page = visit(links["coordinator"], **device)
            page.goto(links["coordinator"] + address)
            settle(page)
            return page

        yield open_address


def read_rulings(team):
    return [tuple(row.values()) for row in query(team.folder, "SELECT copy, choice, edits FROM rulings ORDER BY copy")]


def wait_for_case(page, copy):
    expect(page.locator("#ruling .id")).to_have_text(copy)
    settle(page)


def test_a_filter_is_kept_and_typing_decides_nothing(team, open_page):
    page = open_page("queue")
    page.select_option("[name=subject]", "physics")
    expect(page.locator(".rows .id")).to_have_text(["exam:1", "exam:3", "exam:5"])
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    hit(page, ".rows a")
    wait_for_case(page, "exam:1")
    hit(page, page.get_by_role("link", name="Skip"))
    wait_for_case(page, "exam:3")

    page.keyboard.type("tcorrect ")
    hit(page, ".option")
    hit(page, ".toolbar .primary")
    wait_for_case(page, "exam:5")
    hit(page, "#reject")
    expect(page.locator("#ruling .id")).to_have_text("exam:1")
    # The second half of a double click lands on the next case, just after it appears.
    page.evaluate(
        "import('./static/input.js').then(input => (input.settle(), document.querySelector('#reject').click()))"
    )

    page.get_by_role("link", name="Decisions").click()
    page.fill("[name=q]", "exam:5")
    page.keyboard.press("Enter")
    expect(page.locator(".rows .id")).to_have_text(["exam:5"])
    [(_, key, edits), rejection] = read_rulings(team)
    assert (key, "correct" in edits, edits.isprintable(), rejection) == ("A", True, True, ("exam:5", None, None))


def test_two_adjudicators_are_told_of_each_other(team, open_page):
    one, two = open_page("case?copy=exam:1"), open_page("case")
    hit(one, "#reject")
    wait_for_news(one, "Rejected exam:1.")
    hit(two, ".option")
    hit(two, ".toolbar .primary")
    wait_for_news(two, "Not saved: this has changed since you opened it. Rejected exam:1.")

    two.reload()
    wait_for_case(two, "exam:1")
    hit(two, ".option")
    hit(two, ".toolbar .primary")
    wait_for_news(two, "The key of exam:1 is A.")
    hit(one, "#undo")
    wait_for_news(one, "Nothing was undone")
    hit(two, "#undo")
    wait_for_news(two, "The one before it holds again: Rejected exam:1.")
    assert read_rulings(team) == [("exam:1", None, None)]


def test_a_costly_step_asks_first(team, open_page):
    team.rule("site:2", None)
    page = open_page("duplicates?q=خون")
    expect(page.locator(".rows .badge")).to_have_text("rejected")
    hit(page, ".rows a")
    expect(page.locator("#warning")).to_contain_text("site:1 may leave it too")
    hit(page, "#same")
    expect(page.locator("dialog")).to_be_visible()
    page.keyboard.type("sd")
    page.keyboard.press("Escape")
    assert query(team.folder, "SELECT * FROM pairs") == []

    page.get_by_role("link", name="Progress").click()
    [seats] = query(team.folder, "SELECT first FROM assignments WHERE copy = 'exam:7'")
    page.select_option("[name=name]", seats["first"])
    hit(page, "#reassign button")
    expect(page.locator("dialog")).to_contain_text("Questions: 1 to")
    assert query(team.folder, "SELECT * FROM handovers") == []
    hit(page, "#confirm")
    wait_for_news(page, "Reassigned.")
