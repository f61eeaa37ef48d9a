"""Models' opinions and verdicts on the coordinator's pages."""

import polars as pl
import pytest
from playwright.sync_api import expect

from pipeline.opinions.pair_verdicts import add_pair_verdicts
from pipeline.opinions.stored import OPINIONS, add_opinions
from tests.pipeline.annotation.app.pages import hit, serve, wait_for_news
from tests.pipeline.annotation.team import Team, make_sum, query, read_reasons, rebuild, write_project

EDITED = "3 اور 100 کا مجموعہ کتنا ہوتا ہے؟ بتائیں"
SAID = [
    ("exam:2", "oracle", "1102", "certain", None),
    ("exam:3", "oracle", "1103", "certain", None),
    ("site:11", "oracle", "111", "likely", "dated"),
    ("site:12", "oracle", "1112", "certain", None),
    *((f"site:{number}", "oracle", str(100 + number), "certain", None) for number in range(13, 19)),
]
VERDICTS = [("site:13", "site:14", "same"), ("site:15", "site:16", "same"), ("site:17", "site:18", "different")]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Annotators disagree on exam:1 and exam:2, and agree on exam:3. Only site:13 and site:14 share an answer."""
    site = [make_sum(number, "A") for number in range(11, 19)]
    site[3] |= {"question": "ایک سو تیرہ کو ہندسوں میں کیسے لکھیں گے؟", "options": ["113", "114", "311", "13"]}
    sources = {"exam": [make_sum(number) for number in (1, 2, 3)], "site": site}
    folder = write_project(tmp_path_factory.mktemp("built"), sources)
    rebuild(folder)
    team = Team(folder)
    for person, step in (("ali", 100), ("sara", 1100)):
        team.vote(person, 1, str(1 + step))
        team.vote(person, 2, str(2 + step))
        team.vote(person, 3, "103", edits={"question": EDITED})
    add_opinions(team.project, pl.DataFrame([row for row in SAID if row[0] != "site:14"], OPINIONS, orient="row"))
    rebuild(folder)
    verdicts = pl.DataFrame(VERDICTS, ["a", "b", "verdict"], orient="row")
    add_pair_verdicts(team.project, verdicts.with_columns(model=pl.lit("oracle")))
    query(folder, "DELETE FROM links RETURNING person")
    return folder


def test_doubts_lead_the_queue_and_a_person_settles_them(team):
    ranked = pl.read_parquet(team.project.build / "doubts.parquet")["id"].to_list()
    assert sorted(ranked) == ["exam:3", "site:11", "site:12"]
    assert team.list_ids("queue") == [*ranked, "exam:2", "exam:1"]
    assert "oracle: certain" in team.read_page("case", copy="exam:2").css(".option")[1].text()
    assert "reports: dated" in team.read_page("case", copy="site:11").text()
    assert "oracle" not in "".join(team.get("ali", page, name="batch_001").text for page in ("", "batches", "batch"))

    team.rule("exam:3", "A")
    team.rule("site:11", None)
    changed = team.rule("site:12", "B").json()["decision"]

    assert team.list_ids("queue", reason="doubted") == []
    released = rebuild(team.folder)
    assert (released["exam:3"], released["site:12"]) == (("103", "adjudicated"), ("1112", "adjudicated"))
    assert "site:11" not in released
    assert team.read_page("agreement").css_first("#keys tbody tr").text().split() == ["ali", *["1", "100.0%"] * 2]
    team.post("coordinator", "undo", decision=changed)
    assert team.list_ids("queue", reason="doubted") == ["site:12"]


def test_a_page_of_verdicts_is_saved_whole_or_not_at_all(team):
    assert team.list_ids("verdicts") == team.list_ids("duplicates") == [f"site:{number}" for number in range(13, 17)]
    pairs = [{"a": a, "b": b, "same": True} for a, b, _ in VERDICTS[:2]]

    assert "Their keys differ" in team.post("coordinator", "verdicts", pairs=pairs).text
    assert query(team.folder, "SELECT * FROM pairs") == []


@pytest.mark.browser
def test_confirming_keeps_the_released_edits_and_takes_only_safe_verdicts(team, visit, device):
    with serve(team) as links:
        page = visit(links["coordinator"], **device)
        page.goto(links["coordinator"] + "case?copy=exam:3")
        hit(page, ".option")
        hit(page, ".toolbar .primary")
        wait_for_news(page, "The key of exam:3 is A.")

        page.get_by_role("link", name="Duplicates").click()
        page.get_by_text("Confirm a model's verdicts").click()
        expect(page.locator("label:has(:checked)")).to_have_text(["The same question", "Decide later"])
        hit(page, "#verdicts .primary")
        wait_for_news(page, "1 the same, 0 different")

    assert EDITED in query(team.folder, "SELECT edits FROM rulings")[0]["edits"]
    rebuild(team.folder)
    assert read_reasons(team.folder)["site:14"] == "decided_duplicate"
