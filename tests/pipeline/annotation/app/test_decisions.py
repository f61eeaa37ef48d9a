"""Searching, deciding and undoing through the coordinator's pages."""

import pytest

from pipeline.annotation.exchange import export_annotation, import_annotation
from pipeline.project import open_project
from tests.helpers import read_jsonl, write_jsonl
from tests.pipeline.annotation.team import Team, make_sum, query, rebuild, write_project


def ask(id_, verb, answer):
    question = f"انسانی جسم میں خون کو کون سا عضو {verb} کرتا ہے؟"
    return {"id": id_, "question": question, "options": ["گردہ", "معدہ", "دماغ", "آنکھ"], "answer": answer} | {
        "subject": "biology"
    }


VARIANT = ["102", "1102", "2102", "9"]
SOURCES = {
    # Item 1 has identical copies with two keys, item 2 has variants, and a and b may be one question.
    "exam": [make_sum(1), make_sum(2, "A", subject="physics"), ask("a", "صاف", "A")],
    "scan": [make_sum(1, "A"), make_sum(1, "A", id="again")],
    "site": [make_sum(1, "B"), make_sum(2, "B", options=VARIANT, subject="physics"), ask("b", "فلٹر", "A")],
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("built"), SOURCES)
    rebuild(folder)
    return folder


SEARCHES = [
    ("queue", {}, ["exam:2", "scan:1"]),
    ("queue", {"q": "site:1"}, ["scan:1"]),
    ("queue", {"q": "again"}, ["scan:1"]),
    ("queue", {"q": "۲ مجموعه"}, ["exam:2", "scan:1"]),
    ("queue", {"q": "۲۱۰۲ كتنا"}, ["exam:2"]),
    ("queue", {"q": "[(*"}, []),
    ("queue", {"subject": "physics"}, ["exam:2"]),
    ("queue", {"source": "scan"}, ["scan:1"]),
    ("queue", {"source": "scan", "reason": "unsure"}, []),
    ("queue", {"at": 500}, ["exam:2", "scan:1"]),
    ("duplicates", {"q": "فِلٹر"}, ["exam:a", "site:b"]),
    ("duplicates", {"source": "scan"}, []),
]


def test_lists_are_searched_as_texts_are_matched(team):
    for address, search, found in SEARCHES:
        assert team.list_ids(address, **search) == found, search
    assert "Open exam:a" in team.read_page("queue", q="exam:a").text()


def test_the_copies_that_disagree_come_first_and_identical_ones_cannot_be_parted(team):
    page = team.read_page("case", copy="exam:1")

    assert [node.text() for node in page.css(".id")][:2] == ["scan:1", "site:1"]
    assert not page.css("#part")
    assert "one question twice" in team.post("coordinator", "part", copy_id="exam:1", confirmed=True).text
    assert "one question twice" in team.decide_pair("scan:1", "site:1", same=False).text
    assert "same words" in team.post("coordinator", "part", copy_id="exam:2").json()["ask"]
    assert query(team.folder, "SELECT * FROM pairs") == []


def test_what_is_undone_after_a_build_comes_back(team):
    replies = [
        team.rule("scan:1", "A"),
        team.post("coordinator", "part", copy_id="exam:2", confirmed=True),
        team.decide_pair("exam:a", "site:b", same=True),
    ]
    rebuild(team.folder)
    assert team.list_ids("queue") == team.list_ids("duplicates") == []

    team.post("coordinator", "undo", decision=" ".join(reply.json()["decision"] for reply in replies))

    assert len(team.list_ids("queue", reason="answer_conflict")) == 2
    assert team.list_ids("case", copy="exam:2") == ["exam:2", "site:2"]
    assert team.list_ids("duplicates") == ["exam:a", "site:b"]
    team.rule("site:2", "B")
    assert rebuild(team.folder)["exam:2"] == ("1102", "adjudicated")
    assert (team.list_ids("queue"), team.list_ids("duplicates")) == (["scan:1"], ["exam:a", "site:b"])


def test_an_export_keeps_times_order_and_lapsed_decisions(team, tmp_path):
    team.rule("scan:1", "A")
    team.decide_pair("exam:a", "site:b", same=True)
    second = team.rule("site:1", "B").json()["decision"]
    fresh = write_project(tmp_path / "fresh", SOURCES)
    for folder in (team.folder, fresh):
        write_jsonl(folder / "site.jsonl", SOURCES["site"][:2])
        rebuild(folder)

    export_annotation(team.project, tmp_path / "out")
    assert import_annotation(open_project(fresh), tmp_path / "out").left_out == []
    export_annotation(open_project(fresh), tmp_path / "again")

    lines = read_jsonl(tmp_path / "again/decisions.jsonl")
    assert lines == read_jsonl(tmp_path / "out/decisions.jsonl")
    assert [line["kind"] for line in lines if line["made_at"]] == ["ruling", "pair", "ruling"]
    other = Team(fresh)
    assert other.list_ids("decisions") == ["site:1", "exam:a", "site:b", "scan:1"]
    assert other.list_ids("decisions", q="site:b") == ["exam:a", "site:b"]
    assert "holds again: The key of scan:1 is A." in other.post("coordinator", "undo", decision=second).json()["said"]
