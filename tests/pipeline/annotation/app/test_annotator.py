import json
import shutil
import socket
import sqlite3

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.annotation.app import annotator, common
from pipeline.annotation.app.origin import describe_origin
from pipeline.annotation.app.server import COORDINATORS_ROUTERS, MAX_REQUEST_BYTES
from pipeline.project import open_project
from tests.helpers import find_free_port
from tests.pipeline.annotation.team import Team, edit_settings, make_sum, query, read_reasons, rebuild, write_project

SETTINGS = 'annotators = ["ali", "sara", "omar"]\nassignments = "seats.csv"'
SEATS = "batch,source,source_id,first,second\nb/1,exam,1,ali,sara\nb/1,bank,3,ali,sara\nb2,exam,2,sara,omar\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "seats.csv").write_text(SEATS)
    exam = [make_sum(1, url="https://example.org/1"), make_sum(2)]
    rebuild(write_project(folder, {"exam": exam, "bank": [make_sum(3, "A", url="https://k.org")]}, SETTINGS, ["bank"]))
    return folder


@pytest.fixture(scope="module")
def shared(built, tmp_path_factory):
    return Team(shutil.copytree(built, tmp_path_factory.mktemp("shared") / "project"))


def list_routes(team):
    ticket = team.find("ali", 1)["ticket"]
    closed = [([], common.router), (["coordinator"], annotator.router), *((["ali"], r) for r in COORDINATORS_ROUTERS)]
    for strangers, router in closed:
        for route in router.routes:
            yield strangers, *route.methods, route.path.format(name="app.css", ticket=ticket)


def test_each_route_is_closed_to_all_but_its_own_people(shared):
    routes = list(list_routes(shared))
    for strangers, method, path in routes:
        near_miss = shared.tokens["coordinator"][:-1]
        for prefix in ("", "/x", f"/{near_miss}", *(f"/{shared.tokens[name]}" for name in strangers)):
            reply = shared.client.request(method, prefix + path or "/", json={})
            assert (reply.status_code, reply.text[:22]) == (404, "There is nothing here."), (prefix, path)
    assert len(routes) > 15


def test_an_annotator_reaches_only_their_own_batches(shared):
    ticket = shared.find("ali", 1)["ticket"]

    assert [batch["name"] for batch in shared.get("omar", "batches").json()] == ["b2"]
    assert shared.get("omar", "batch", name="b/1").status_code == 404
    assert shared.get("ali", f"source/{ticket}").json() == {"url": "https://example.org/1"}
    assert shared.get("omar", f"source/{ticket}").status_code == 404
    assert shared.get("omar", f"scan/{ticket}").status_code == 404
    assert shared.post("omar", "vote", ticket=ticket, revision=1, choice="A").status_code == 409


@pytest.mark.parametrize(
    "path",
    [
        "static/..%2Fsite.py",
        "static/%2e%2e/%2e%2e/store.py",
        "static/..%5Csite.py",
        "static/app.css%00",
        "scan/..%2F..%2Fproject.toml",
        "state/annotation.sqlite",
        "templates/base.html",
    ],
)
def test_a_path_reaches_no_file(shared, path):
    assert shared.get("ali", path).status_code == 404


def test_pages_forbid_outside_requests_and_referers(shared):
    reply = shared.client.get(f"/{shared.tokens['ali']}")

    assert reply.url.path == f"/{shared.tokens['ali']}/"
    assert reply.headers["referrer-policy"] == "no-referrer"
    assert reply.headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")


def test_a_vote_is_blind(team):
    team.vote("sara", 1, "101", flag="ambiguous", note="my secret")
    seen = team.get("ali", "batch", name="b/1").text
    keyed = team.find("ali", 3)

    assert not any(secret in seen for secret in ("my secret", "ambiguous", "sara", "exam:", "bank:", "k.org"))
    assert keyed["options"] != make_sum(3)["options"]
    assert team.get("ali", f"source/{keyed['ticket']}").json() is None


@pytest.mark.parametrize("assigned_by", ["file", "build"])
def test_a_verified_key_needs_both_to_match_it(tmp_path, assigned_by):
    answers = {1: ("101", "101"), 2: ("1102", "1102"), 3: ("103", "2103"), 4: ("104", "104")}
    (tmp_path / "seats.csv").write_text(SEATS.split()[0] + "".join(f"\nb,bank,{n},ali,sara" for n in answers))
    settings = 'annotators = ["ali", "sara"]\n' + 'assignments = "seats.csv"' * (assigned_by == "file")
    assert rebuild(write_project(tmp_path, {"bank": [make_sum(n, "A") for n in answers]}, settings, ["bank"])) == {}
    team = Team(tmp_path)
    for number, (first, second) in answers.items():
        team.vote("ali", number, first)
        team.vote("sara", number, second)
    letter = "ABCD"[team.find("ali", 4)["options"].index("1104")]
    for person in ("ali", "sara"):
        team.vote(person, 4, "104", edits={"options": {letter: "77"}})

    assert team.find("ali", 4)["vote"]["edits"]["options"] == {letter: "77"}
    assert "key disputed <b>1</b>" in team.get("coordinator", "queue").text
    assert rebuild(tmp_path) == {"bank:1": ("101", "verified"), "bank:4": ("104", "verified")}
    assert [read_reasons(tmp_path)[f"bank:{n}"] for n in (2, 3)] == ["key_disputed", "disagreed"]


def test_sending_twice_is_one_vote_and_a_late_retry_undoes_nothing(team):
    ticket = team.find("ali", 1)["ticket"]
    sent = [(1, "A"), (1, "A"), (2, "B"), (1, "A")]

    replies = [team.post("ali", "vote", ticket=ticket, revision=n, choice=choice).json() for n, choice in sent]

    assert [reply["outcome"] for reply in replies] == ["saved", "saved", "saved", "merged"]
    assert query(team.folder, "SELECT annotator, choice FROM votes") == [{"annotator": "ali", "choice": "B"}]
    assert [batch["done"] for batch in team.get("ali", "batches").json()] == [1]
    assert team.find("sara", 1)["vote"] is None


REFUSALS = {
    "no_such_option": ({"choice": "E"}, 409),
    "two_letters": ({"choice": "AB"}, 409),
    "nothing_said": ({"choice": None}, 409),
    "edit_of_no_option": ({"edits": {"options": {"E": "x"}}}, 409),
    "blank_option": ({"edits": {"options": {"B": " \N{ZERO WIDTH SPACE}"}}}, 409),
    "equal_options": ({"edits": {"options": {"B": "\N{LEFT-TO-RIGHT ISOLATE}101 "}}}, 409),
    "unknown_flag": ({"flag": "boring"}, 422),
    "long_note": ({"note": "x" * 50_001}, 422),
    "huge_time": ({"ms": 2**70}, 422),
    "huge_request": ({"note": "x" * MAX_REQUEST_BYTES}, 413),
}


@pytest.mark.parametrize(("fault", "code"), REFUSALS.values(), ids=REFUSALS)
def test_a_bad_vote_is_refused(shared, fault, code):
    body = {"ticket": shared.find("ali", 1)["ticket"], "revision": 1, "choice": "A"} | fault

    assert shared.post("ali", "vote", **body).status_code == code
    assert query(shared.folder, "SELECT * FROM votes") == []


ODD = st.one_of(st.none(), st.integers(), st.text(), st.just("\ud800"), st.lists(st.text(), max_size=1))


@given(st.sampled_from(["rule", "part", "pair", "undo", "reassign"]), ODD, ODD)
def test_odd_requests_get_a_sentence(shared, address, one, other):
    body = dict.fromkeys(("source", "digest", "copy_id", "a", "decision", "name"), one)
    body |= dict.fromkeys(("source_id", "b", "taker", "note"), other) | {"choice": "A", "same": True}
    address = f"/{shared.tokens['coordinator']}/{address}"

    reply = shared.client.post(address, content=json.dumps(body), headers={"content-type": "application/json"})

    assert reply.status_code in (200, 409, 422)


def test_a_store_that_cannot_be_written_confirms_nothing(team):
    ticket = team.find("ali", 1)["ticket"]
    with sqlite3.connect(team.project.state / "annotation.sqlite") as store:
        store.execute("DROP TABLE turns")
    store.close()

    assert team.post("ali", "vote", ticket=ticket, revision=1, choice="A").status_code == 503


def test_voting_needs_no_build(team):
    shutil.rmtree(team.project.build)
    team.vote("ali", 1, "101")
    team.vote("sara", 1, "101")

    assert "<b>2</b> of 6 votes" in team.get("coordinator", "").text
    assert "run `imtihan build`" in team.get("coordinator", "queue").text
    assert rebuild(team.folder) == {"exam:1": ("101", "consensus")}


def test_links_are_hashed_and_can_be_replaced(team, imtihan):
    state = b"".join(file.read_bytes() for file in team.project.state.iterdir() if file.is_file())
    assert not any(token.encode() in state for token in team.tokens.values())

    name, link = imtihan("annotate", team.folder, "--new-link", "ali", "--url", "https://x.org/app/").out.split()

    assert (name, team.get("ali", "").status_code) == ("ali", 404)
    assert team.client.get(link.removeprefix("https://x.org/app")).status_code == 200
    assert 'did you mean "sara"' in imtihan("annotate", team.folder, "--new-link", "sarah", fails=True).err


def test_the_list_of_annotators_decides_who_gets_in(team):
    edit_settings(team.folder, '"omar"', '"zainab"')

    assert team.get("omar", "batches").status_code == 404
    assert list(Team(team.folder).tokens) == ["zainab"]
    edit_settings(team.folder, '"zainab"', '"omar"')
    assert team.get("omar", "batches").status_code == 404
    edit_settings(team.folder, "[annotation]", "[annotation")
    assert team.get("ali", "batches").status_code == 200


def test_a_failed_start_spends_no_links(built, tmp_path, imtihan):
    fresh = write_project(tmp_path / "fresh", {"exam": [make_sum(1)]})
    assert "has not been built" in imtihan("annotate", fresh, fails=True).err

    folder, port = shutil.copytree(built, tmp_path / "project"), find_free_port()
    with socket.create_server(("127.0.0.1", port)):
        assert "Give another --host or --port" in imtihan("annotate", folder, "--port", port, fails=True).err
    assert query(folder, "SELECT * FROM links") == []


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", " javascript:x//http://a", "file:///etc/hosts", "//a.org", "a.html"]
)
def test_only_web_addresses_become_links(built, url):
    assert describe_origin("exam:1", {"url": url, "document": "exam.jsonl", "page": 3}, open_project(built)) is None


def test_a_question_from_a_pdf_comes_with_its_page(tmp_path):
    lines = [
        f"{n}. Сколько будет {n} плюс сто?<br>А) 10{n}<br>Б) 20{n}<br>В) 30{n}<br>Г) 40{n}<br>" for n in range(1, 5)
    ]
    with pymupdf.open() as paper:
        paper.new_page().insert_htmlbox((50, 50, 550, 800), "".join(lines))
        paper.save(tmp_path / "paper.pdf")
    source = '[[sources]]\nname = "paper"\nadapter = "pdf"\npath = "paper.pdf"\nsubject = "Math"\n[annotation]'
    edit_settings(write_project(tmp_path, {}, profile="kazakh"), "[annotation]", source)
    rebuild(tmp_path)
    team = Team(tmp_path)

    questions = team.list_questions("ali")
    [ticket] = {one["origin"]["ticket"] for one in questions}

    assert [(one["origin"]["document"], one["origin"]["page"]) for one in questions] == [("paper.pdf", 1)] * 4
    scan = team.get("ali", f"scan/{ticket}").content
    assert scan.startswith(b"\xff\xd8")
    copy = query(tmp_path, "SELECT copy FROM assignments")[0]["copy"]
    assert team.get("coordinator", "page", copy=copy).content == scan
