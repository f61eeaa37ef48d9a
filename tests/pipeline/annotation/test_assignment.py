"""Dealing batches, check items and reassigning."""

from collections import Counter

import pytest

from pipeline.annotation.agreement import report_agreement
from pipeline.annotation.pairing import Roster
from pipeline.annotation.reassign import reassign
from pipeline.annotation.store.connection import open_store
from pipeline.project import open_project
from pipeline.tables.receipts import read_receipt
from schemas.errors import UserError
from tests.pipeline.annotation.team import Team, edit_settings, make_sum, query, rebuild, write_project

FOUR = 'annotators = ["ali", "sara", "omar", "zara"]\n'
SEATS = "SELECT copy, batch, first, second, subdomain FROM assignments ORDER BY copy"


def pair(folder, settings, batches):
    project = open_project(write_project(folder, {"exam": []}, settings))
    with open_store(project) as store:
        return Roster(project, store).pair_batches(batches)


def test_specialists_come_first_and_loads_are_even(tmp_path):
    batches = [("physics", 50)] * 3 + [("biology", 50)] * 2 + [("ethics", size) for size in [50] * 30 + [31, 12, 7]]
    settings = (
        FOUR + 'never_paired = [["ali", "sara"]]\nspecialists = { Physics = ["ali", "omar"], biology = ["zara"] }'
    )

    pairs = pair(tmp_path, settings, batches)

    loads = Counter()
    for people, (_, size) in zip(pairs, batches, strict=True):
        loads.update(dict.fromkeys(people, size))
    assert pairs[:3] == [("ali", "omar")] * 3
    assert all("zara" in people for people in pairs[3:5])
    assert ("ali", "sara") not in pairs
    assert max(loads.values()) - min(loads.values()) < 2 * 50


IMPOSSIBLE = {
    "alone": ('annotators = ["ali"]', "only one is listed"),
    "forbidden": ('annotators = ["ali", "sara"]\nnever_paired = [["sara", "ali"]]', "forbids every pair"),
    "unknown_subject": (FOUR + 'specialists = { xyzzy = ["ali"] }', "is no subdomain"),
    "unknown_person": (FOUR + 'never_paired = [["ali", "sarah"]]', 'did you mean "sara"'),
    "reserved_name": ('annotators = ["ali", "Coordinator"]', "another name"),
    "padded_name": ('annotators = ["ali", "sara "]', "spaces around it"),
}


@pytest.mark.parametrize(("settings", "sentence"), IMPOSSIBLE.values(), ids=IMPOSSIBLE)
def test_rules_that_cannot_be_met_are_explained(tmp_path, settings, sentence):
    with pytest.raises(UserError, match=sentence):
        pair(tmp_path, settings, [("physics", 1)])


def test_batches_have_one_subdomain_and_are_only_added(tmp_path):
    exam = [make_sum(number, subject=("physics", "biology")[number % 2]) for number in range(10)]
    settings = FOUR + "batch_size = 3"
    rebuild(write_project(tmp_path, {"exam": exam, "site": [make_sum(0, "A", "physics")]}, settings))
    before = query(tmp_path, SEATS)
    rebuild(write_project(tmp_path, {"exam": [make_sum(50), *exam], "site": [make_sum(0, "A", "physics")]}, settings))
    after = query(tmp_path, SEATS)

    assert sorted(Counter((row["batch"], row["subdomain"]) for row in before).values()) == [1, 2, 3, 3]
    assert [row["copy"] for row in after if row not in before] == ["exam:50"]
    assert all(row in after for row in before)


def test_an_assignment_with_a_mistyped_id_is_reported(tmp_path):
    seats = "batch,source,source_id,first,second\n" + "".join(f"b,exam,{n},ali,sara\n" for n in ("1", "2", "3.0"))
    (tmp_path / "seats.csv").write_text(seats)
    exam = [make_sum(1), make_sum(2, options=["dropped"]), make_sum(3)]
    rebuild(write_project(tmp_path, {"exam": exam}, FOUR + 'assignments = "seats.csv"'))

    assert read_receipt(open_project(tmp_path), "assign").notes == [
        "1 assignments name no row of any source, such as exam:3.0; check their ids."
    ]


def test_check_items_pass_for_questions_and_settle_nothing(tmp_path):
    exam = [make_sum(number, url="https://example.org/a") for number in range(4)]
    site = [make_sum(number, "A", url="https://example.org/key") for number in (10, 11, 12)]
    site += [make_sum(13, "A"), make_sum(13, "B", id="rival"), make_sum(14, "A", "physics")]
    released = rebuild(
        write_project(tmp_path, {"exam": exam, "site": site}, 'annotators = ["ali", "sara"]\nbatch_size = 2')
    )
    assert query(tmp_path, "SELECT * FROM checks") == []
    edit_settings(tmp_path, "batch_size", "check_items = 2\nbatch_size")
    rebuild(tmp_path)
    team = Team(tmp_path)
    questions = team.list_questions("ali")

    assert sorted(int(one["question"].split()[0]) for one in questions) == [0, 1, 2, 3, 10, 11, 12]
    assert len({str(one | {"ticket": len(one["ticket"]), "question": "", "options": ""}) for one in questions}) == 1
    assert "1 batches lack check items" in read_receipt(team.project, "assign").notes[0]
    for person in ("ali", "sara"):
        team.vote(person, 10, "1110", flag="ambiguous")
        team.vote(person, 11, "111")
        team.vote(person, 12, "unsure")
    assert team.get("coordinator", "").text.count("1 of 2</td>") == 2
    assert sum(batch["done"] for batch in team.get("ali", "batches").json()) == 3
    assert rebuild(tmp_path) == released
    assert not any(report_agreement(team.project)["tally"].values())


def test_reassigning_keeps_votes_and_rules(tmp_path):
    seats = "batch,source,source_id,first,second\n" + "".join(f"b,exam,{n},ali,sara\n" for n in range(3))
    (tmp_path / "seats.csv").write_text(seats)
    settings = FOUR + 'never_paired = [["sara", "omar"]]\nassignments = "seats.csv"'
    rebuild(write_project(tmp_path, {"exam": [make_sum(n) for n in range(3)]}, settings))
    team = Team(tmp_path)
    team.vote("ali", 0, "100")
    late = team.find("ali", 2)["ticket"]
    for number in (0, 1):
        team.vote("sara", number, str(100 + number))

    assert [reassign(team.project, "ali", heir).stuck for heir in ("sara", "omar")] == [{"sara": 2}] * 2
    assert "already ali's" in team.post("coordinator", "reassign", name="ali", taker="ali").text
    assert team.post("coordinator", "reassign", name="ali").json()["ask"].endswith("Questions: 2 to zara.")
    assert team.post("coordinator", "reassign", name="ali", confirmed=True).json()["said"].endswith("2 to zara.")
    # The new annotator has not answered it yet, so a late vote brings the question back.
    assert team.post("ali", "vote", ticket=late, revision=1, choice="A").status_code == 200
    team.vote("zara", 1, "101")
    (tmp_path / "seats.csv").write_text(seats + "\n")
    assert rebuild(tmp_path) == {"exam:0": ("100", "consensus"), "exam:1": ("101", "consensus")}
    assert [row["first"] for row in query(tmp_path, SEATS)] == ["ali", "zara", "ali"]
