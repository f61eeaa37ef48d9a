import shutil

import pytest
from selectolax.lexbor import LexborHTMLParser

from pipeline.annotation.agreement import report_agreement
from pipeline.annotation.app.markup import mark_differences
from pipeline.annotation.board import CoordinatorBoard
from schemas.ledger import DISPUTES
from tests.helpers import KAZAKH, URDU, write_jsonl
from tests.pipeline.annotation.team import make_sum, read_reasons, rebuild, write_project

EXAM = [make_sum(number) for number in range(1, 7)]
# One question, keyed in two ways.
RIVALS = {"site": [make_sum(20, "A")], "bank": [make_sum(20, "B", options=["120", "1120", "2120", "9"])]}
CONFLICT = {"site:20": "answer_conflict"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("built"), {"exam": EXAM} | RIVALS)
    rebuild(folder)
    return folder


def read_queue(team):
    rows = team.read_page("queue").css(".rows a")
    return {row.css_first(".id").text(): row.css_first(".badge").text().replace(" ", "_") for row in rows}


def disagree(team, number):
    team.vote("ali", number, str(100 + number))
    team.vote("sara", number, str(1100 + number))


def test_the_queue_follows_the_votes_as_a_build_would(team):
    assert read_queue(team) == CONFLICT
    disagree(team, 1)
    disagree(team, 2)
    team.vote("ali", 3, "103")
    team.vote("sara", 3, "unsure")
    team.vote("ali", 4, None, flag="no_right_option")
    team.vote("ali", 5, "105", flag="damaged_text")
    live = read_queue(team)

    assert list(live) == list(CoordinatorBoard(team.project).find_work(team.project).cases["id"])
    assert live.pop("exam:5") == "flagged"
    assert live == CONFLICT | {"exam:1": "disagreed", "exam:2": "disagreed", "exam:3": "unsure", "exam:4": "flagged"}
    rebuild(team.folder)
    held = {copy: reason for copy, reason in read_reasons(team.folder).items() if reason in DISPUTES}
    assert held == live | {"bank:20": "answer_conflict"}
    team.vote("sara", 2, "102")
    assert set(read_queue(team)) == {*live, "exam:5"} - {"exam:2"}
    assert f"<b>{report_agreement(team.project)['cohen_kappa']:.3f}</b>" in team.get("coordinator", "agreement").text


def test_rulings_reach_the_release_and_can_be_undone(team):
    for number in (1, 2, 3):
        disagree(team, number)
    team.rule("exam:1", "B", edits={"options": {"B": "11", "A": "101"}, "subdomain": "physics"})
    team.rule("exam:2", None, note="no use")
    mistake = team.rule("exam:3", "D").json()["decision"]
    team.rule("site:20", "C")
    team.rule("bank:20", "A")
    assert read_queue(team) == {}
    assert len(team.read_page("decisions").css("[data-undo]")) == 4

    team.post("coordinator", "undo", decision=mistake)

    assert rebuild(team.folder) == {"exam:1": ("11", "adjudicated"), "site:20": ("120", "adjudicated")}
    assert read_reasons(team.folder)["exam:2"] == "rejected"
    assert read_queue(team) == {"exam:3": "disagreed"}
    assert "rejected" in team.read_page("case", copy="exam:2").text()


BAD_RULINGS = {
    "no_such_option": ("E", {}, "A to D only"),
    "repeated_option": ("A", {"edits": {"options": {"B": "101"}}}, "are the same"),
    "empty_question": ("A", {"edits": {"question": " "}}, "cannot be empty"),
    "unknown_subdomain": ("A", {"edits": {"subdomain": "magic"}}, "no subdomain"),
    "stale_page": ("A", {"digest": "old"}, "reload"),
}


def test_a_bad_ruling_is_refused(team):
    for choice, more, sentence in BAD_RULINGS.values():
        reply = team.rule("exam:1", choice, **more)

        assert (reply.status_code, sentence in reply.text) == (409, True), reply.text
    assert "No decisions yet" in team.read_page("decisions").text()


def test_conflicting_keys_can_be_different_questions(team):
    assert team.read_page("case").css_first("#part")

    team.post("coordinator", "part", copy_id="site:20", confirmed=True)

    assert read_queue(team) == {}
    assert rebuild(team.folder) == {"site:20": ("120", "source"), "bank:20": ("1120", "source")}


def test_rejecting_twins_that_an_edit_revealed_rejects_both(team):
    twin = {"question": EXAM[0]["question"], "options": dict(zip("ABCD", EXAM[0]["options"], strict=True))}
    for person in ("ali", "sara"):
        team.vote(person, 1, "101")
    team.rule("exam:2", "B", edits=twin)
    team.rule("exam:1", "A")
    assert rebuild(team.folder) == {}
    # Both have rulings, and the build held them all the same.
    assert read_queue(team) == CONFLICT | {"exam:1": "answer_conflict"}
    assert len(team.read_page("case", copy="exam:1").css("[data-copy]")) == 2

    decision = team.rule("exam:1", None).json()["decision"]

    assert rebuild(team.folder) == {}
    assert [read_reasons(team.folder)[copy] for copy in ("exam:1", "exam:2")] == ["rejected"] * 2
    team.post("coordinator", "undo", decision=decision)
    assert team.list_ids("decisions") == ["exam:1", "exam:2"]
    assert read_queue(team) == CONFLICT | {"exam:1": "answer_conflict"}
    assert len(team.read_page("case", copy="exam:1").css("[data-copy]")) == 2


def test_a_case_shows_edits_notes_and_the_text_that_was_voted_on(team):
    team.vote("ali", 1, "101", edits={"question": "1 اور 100 کو جمع کریں"})
    team.vote("sara", 1, "101", edits={"question": "1 میں 100 ملائیں", "subdomain": "physics"})
    disagree(team, 2)
    changed = EXAM[1] | {"options": ["5", "6", "7", "8"]}
    write_jsonl(team.folder / "exam.jsonl", [EXAM[0], changed, *EXAM[2:]])
    rebuild(team.folder)

    assert read_queue(team) == CONFLICT | {"exam:1": "edit_conflict", "exam:2": "source_changed"}
    fills = [button.attributes["value"] for button in team.read_page("case", copy="exam:1").css("[data-fill]")]
    assert fills == ["1 اور 100 کو جمع کریں", "1 میں 100 ملائیں", "physics"]
    page = team.read_page("case", copy="exam:2")
    present, earlier = page.css("[data-copy]")
    assert "No source has this row" in earlier.text() and "1102" in earlier.text()
    assert present.css(".option .badge") == []


def test_the_pages_outlive_the_build_that_they_read(team):
    disagree(team, 1)
    before = read_queue(team)
    shutil.rmtree(team.project.build)

    assert read_queue(team) == before
    assert team.rule("exam:1", "A").status_code == 200


DIFFERENCES = {
    "a_word": ("Абай қай жылы туған?", "Абай қай жылы өлген?", KAZAKH, ["туған"]),
    "nothing": ("бір екі", "бір екі үш", KAZAKH, []),
    "inside_maths": ("اگر x + 2 = 5 ہو", "اگر x + 3 = 5 ہو", URDU, ["2"]),
    "closing_mark": ("کون سا ہے؟", "کون سا ہے۔", URDU, ["؟"]),
    "markup": ("a <b> & c", "a <i> & c", KAZAKH, ["b"]),
}


@pytest.mark.parametrize(("text", "other", "profile", "marked"), DIFFERENCES.values(), ids=DIFFERENCES)
def test_differences_are_marked(text, other, profile, marked):
    page = LexborHTMLParser(str(mark_differences(text, ["?????", other], profile)))

    assert [mark.text() for mark in page.css("mark")] == marked
    assert page.body.text() == text
