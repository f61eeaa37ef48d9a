import shutil

import pytest

from pipeline.annotation.exchange import export_annotation
from pipeline.annotation.reassign import reassign
from pipeline.project import open_project
from pipeline.runner import find_outdated
from pipeline.util.files import digest_path
from tests.helpers import read_jsonl, write_jsonl
from tests.pipeline.annotation.team import Team, edit_settings, make_sum, query, rebuild, write_project

RIVAL = make_sum(15, "B", id="rival", options=["115", "1115", "2115", "9"])
SOURCES = {
    "exam": [make_sum(number) for number in range(1, 5)],
    "bank": [make_sum(5, "A"), make_sum(6, "A")],
    "site": [*(make_sum(number, "A") for number in range(10, 16)), RIVAL],
}


def write_fresh(folder):
    return write_project(folder, SOURCES, 'annotators = ["ali", "sara", "omar"]\ncheck_items = 1', ["bank"])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A project with one of everything, and its export in `out`."""
    folder = write_fresh(tmp_path_factory.mktemp("original"))
    rebuild(folder)
    team = Team(folder)
    for number in (1, 2, 3, 5, 6):
        team.vote("ali", number, str(100 + number), note="نوٹ\N{LINE SEPARATOR}", edits={"subdomain": "physics"})
    for number, answer in {1: "101", 2: "1102", 5: "105"}.items():
        team.vote("sara", number, answer)
    check = query(folder, "SELECT ticket FROM checks")[0]
    team.post("ali", "vote", **check, revision=1, choice="B")
    reassign(team.project, "sara")
    team.vote("omar", 6, "106")
    team.rule("exam:2", "B", edits={"options": {"C": "9"}})
    team.rule("exam:4", None)
    team.post("coordinator", "part", copy_id="site:15", confirmed=True)
    assert len(rebuild(folder)) == 11
    export_annotation(team.project, folder / "out")
    return folder


@pytest.mark.parametrize("built_first", [False, True])
def test_an_import_gives_the_same_release_and_a_second_changes_nothing(original, tmp_path, imtihan, built_first):
    folder = write_fresh(tmp_path / "fresh")
    if built_first:
        rebuild(folder)

    first = imtihan("votes", "import", folder, original / "out").out
    rebuild(folder)
    second = imtihan("votes", "import", folder, original / "out").out
    imtihan("votes", "export", folder, tmp_path / "again")

    assert "9 votes, 2 rulings, 1 pair decisions" in first
    assert "Imported nothing. Rows already there: 19. Rows left out: 0." in second
    assert find_outdated(open_project(folder)) is None
    assert digest_path(folder / "build/release") == digest_path(original / "build/release")
    for file in (original / "out").glob("*.jsonl"):
        assert read_jsonl(tmp_path / "again" / file.name) == read_jsonl(file)


def test_an_import_lets_through_items_over_the_cap_and_keeps_what_a_ruling_weighed(original, tmp_path, imtihan):
    folder = write_fresh(tmp_path / "fresh")
    edit_settings(folder, "check_items = 1", "cap = 1")
    rebuild(folder)

    imtihan("votes", "import", folder, original / "out")

    assert rebuild(folder).keys() == rebuild(shutil.copytree(original, tmp_path / "original")).keys()
    assert query(folder, "SELECT * FROM weighed") == query(original, "SELECT * FROM weighed") != []


def test_exported_votes_serve_as_the_votes_file(original, tmp_path):
    edit_settings(write_fresh(tmp_path), "check_items = 1", 'votes = "votes.jsonl"')
    shutil.copy(original / "out/votes.jsonl", tmp_path)

    released = rebuild(tmp_path)

    assert (released["exam:1"], released["bank:5"]) == (("101", "consensus"), ("105", "verified"))


def test_an_import_reports_what_it_leaves_out(original, tmp_path, imtihan):
    folder = shutil.copytree(original, tmp_path / "project")
    assignments, votes, decisions = (
        read_jsonl(folder / f"out/{n}.jsonl") for n in ("assignments", "votes", "decisions")
    )
    rows = {
        "No assignment gives exam:1 in batch_001 to zara": votes[0] | {"annotator": "zara"},
        "This project has a different vote": votes[0] | {"choice": "D"},
        "This project shows bank:6 with other text": votes[-1] | {"positions": [0, 1, 2, 3]},
        "This project has votes on the item": assignments[0] | {"second": "zara"},
        "This project has reassigned": assignments[3] | {"second": "sara", "reassigned": 0},
        "This project has a different ruling": decisions[0] | {"choice": "A"},
        "The last build has no item exam:99": decisions[0] | {"source_id": "99", "made_at": None},
    }
    file = write_jsonl(tmp_path / "more.jsonl", rows.values())

    kept = imtihan("votes", "import", folder, file).out

    for line, sentence in enumerate(rows, 1):
        assert f"more.jsonl, line {line}: {sentence}" in kept
    assert "Imported nothing" in kept
    assert "Imported 1 votes, 1 rulings" in imtihan("votes", "import", folder, file, "--replace").out


@pytest.mark.parametrize("line", ["{", "[1]", '{"kind": "poem"}', '{"kind": []}', '{"kind": "pair"}', "[" * 5000])
def test_a_broken_line_imports_nothing(original, tmp_path, imtihan, line):
    file = tmp_path / "rows.jsonl"
    file.write_bytes((original / "out/assignments.jsonl").read_bytes() + line.encode())

    assert "rows.jsonl, line 7: " in imtihan("votes", "import", write_fresh(tmp_path), file, fails=True).err
    assert query(tmp_path, "SELECT * FROM assignments") == []


def test_an_export_spares_the_projects_own_files(tmp_path, imtihan):
    write_jsonl(tmp_path / "data/votes.jsonl", [])
    edit_settings(write_fresh(tmp_path), "check_items = 1", 'votes = "data/votes.jsonl"')

    for out in (tmp_path, tmp_path / "data"):
        assert "overwrite" in imtihan("votes", "export", tmp_path, out, fails=True).err
