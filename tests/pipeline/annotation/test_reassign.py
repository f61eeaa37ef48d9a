import pytest

from pipeline.annotation.exchange import export_annotation, import_annotation
from pipeline.annotation.reassign import reassign
from pipeline.project import open_project
from tests.pipeline.annotation.team import Team, make_sum, query, rebuild, write_project

SEATS = """batch,source,source_id,first,second
a,exam,1,ali,sara
a,exam,2,ali,sara
b,scan,1,omar,zara
"""


@pytest.fixture
def team(tmp_path):
    """Both batches have the same check item, and a copy of the same item."""
    sources = {"exam": [make_sum(1), make_sum(2)], "scan": [make_sum(1)], "site": [make_sum(9, "A")]}
    settings = 'annotators = ["ali", "sara", "omar", "zara"]\nassignments = "seats.csv"\ncheck_items = 1'
    for name in ("fresh", "project"):
        folder = write_project(tmp_path / name, sources, settings)
        (folder / "seats.csv").write_text(SEATS)
    rebuild(folder)
    return Team(folder)


def list_numbers(team, person):
    return sorted(one["question"].split()[0] for one in team.list_questions(person))


def test_nobody_gets_an_item_or_a_check_item_twice(team):
    assert "<b>0</b> of 10 votes" in team.get("coordinator", "").text
    team.vote("omar", 1, "101")
    team.vote("omar", 9, "109")

    handover = reassign(team.project, "ali", "omar")

    assert (handover.given, handover.stuck) == ({"omar": 1}, {"sara": 1})
    assert (list_numbers(team, "omar"), list_numbers(team, "ali")) == (["1", "2", "9"], ["1", "9"])
    assert "<b>2</b> of 10 votes" in team.get("coordinator", "").text


def test_a_vote_that_comes_too_late_is_shown_and_exported_but_not_counted(team, tmp_path):
    ticket = team.find("ali", 2)["ticket"]
    reassign(team.project, "ali", "omar")
    team.vote("omar", 2, "102")
    team.vote("sara", 2, "102")

    assert team.post("ali", "vote", ticket=ticket, revision=1, choice="C").json()["outcome"] == "spare"

    assert "not counted" in team.read_page("case", copy="exam:2").text()
    assert rebuild(team.folder)["exam:2"] == ("102", "consensus")
    export_annotation(team.project, tmp_path / "out")
    report = import_annotation(open_project(tmp_path / "fresh"), tmp_path / "out")
    assert (report.left_out, report.added["spare votes"]) == ([], 1)
    assert len(query(tmp_path / "fresh", "SELECT * FROM votes")) == 3
