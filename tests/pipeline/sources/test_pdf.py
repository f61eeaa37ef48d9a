import pytest

from normalization.labels import Labeller
from tests.helpers import URDU
from tests.sites import run_collect

LABELLER = Labeller(URDU.labels)
UPLOADS = "/wp-content/uploads/AppData/Local Past Papers"


def make_pdf(name):
    return 200, {"Content-Type": "application/pdf"}, f"%PDF-1.4 {name} %%EOF"


def read_labels(result):
    rows = result.tables["documents"].select("document", "subject", "level").rows()
    return {name: (LABELLER.find_subdomain(subject), LABELLER.find_level(level)) for name, subject, level in rows}


PATHS = {
    "papers/11th Class/Computer/2024/group 1.pdf": ("computer science", "HSSC-I"),
    "papers/SSC/Part 2/physics_2020.PDF": ("physics", "SSC-II"),
    "papers/Physics/Chemistry/a.pdf": (None, None),
    "papers/scan001.pdf": (None, None),
    "education/9th/biology.pdf": ("biology", "SSC-I"),
}


@pytest.mark.parametrize(("path", "labels"), PATHS.items())
def test_a_path_gives_subject_and_level(tmp_path, path, labels):
    file = tmp_path / path
    file.parent.mkdir(parents=True)
    for name in (file.name, "notes.txt", "._resource.pdf"):
        file.with_name(name).write_text("Junk is for the render stage to report.")

    result = run_collect(tmp_path, {"adapter": "pdf", "path": path.partition("/")[0]})

    assert read_labels(result) == {file.name: labels}
    assert result.tables["documents"]["path"].item() == path


@pytest.fixture
def board(serve):
    other = serve({})
    index = (
        '<a href="/about">About</a><a href="physics/">Physics</a><a href="more/">More</a><a href="logo.png">Logo</a>'
    )
    more = f"""<a href="../">Back</a><a href="{UPLOADS}/9th Class/Computer/2024/b.pdf">Download</a>
        <iframe src="/files/c.pdf"></iframe><a href="/files/c.pdf">Biology 2019</a><a href="/files/gone.pdf">x</a>
        <a href="{other.url}/d.pdf">x</a><a class="get" href="/get?id=5">Chemistry</a>"""
    site = serve(
        {
            "/past-papers/9th-class/": index,
            "/past-papers/9th-class/physics/": '<a href="/files/a.pdf">2023</a>',
            "/past-papers/9th-class/more/": more,
            "/files/a.pdf": make_pdf("a"),
            f"{UPLOADS}/9th Class/Computer/2024/b.pdf".replace(" ", "%20"): make_pdf("b"),
            "/files/c.pdf": ["<p>Busy", make_pdf("c")],
            "/get?id=5": (302, {"Location": "/files/e.pdf"}, ""),
            "/files/e.pdf": make_pdf("e"),
        }
    )
    yield site, {"adapter": "pdf", "url": f"{site.url}/past-papers/9th-class/", "delay": 0}
    assert other.hits == []


def test_an_index_leads_to_papers(board, tmp_path):
    site, source = board

    result = run_collect(tmp_path, source)

    assert read_labels(result) == {
        "a.pdf": ("physics", "SSC-I"),
        "b.pdf": ("computer science", "SSC-I"),
        "c.pdf": ("biology", "SSC-I"),
    }
    assert [name.rpartition("/")[2] for name in result.verdicts["source_id"]] == ["gone.pdf", "d.pdf"]
    assert not [path for path in site.paths if "about" in path or "logo" in path]
    path = result.tables["documents"]["path"][0]
    assert path.startswith("state/") and (tmp_path / path).read_text() == make_pdf("a")[2]


def test_a_refresh_downloads_again_only_what_was_no_whole_paper(board, tmp_path):
    site, source = board
    run_collect(tmp_path, source)
    site.hits.clear()
    site.pages["/past-papers/9th-class/physics/"] = "<p>Down for maintenance"

    result = run_collect(tmp_path, refresh=True)

    assert "a.pdf" in read_labels(result)
    assert [path for path in site.paths if path.endswith(".pdf")] == ["/files/c.pdf", "/files/gone.pdf"]


RULES = {
    "include": ({"include": "(?i)biology|computer"}, ["b.pdf", "c.pdf"]),
    "exclude": ({"exclude": "More"}, ["a.pdf"]),
    "follow": ({"follow": 'a[href^="physics"]'}, ["a.pdf"]),
    "documents": ({"documents": "a.get"}, ["e.pdf"]),
}


@pytest.mark.parametrize(("links", "papers"), RULES.values(), ids=RULES.keys())
def test_link_rules_choose_the_papers(board, tmp_path, links, papers):
    assert list(read_labels(run_collect(tmp_path, board[1] | {"links": links}))) == papers


def test_url_may_name_a_paper(board, tmp_path):
    site, source = board

    result = run_collect(
        tmp_path, source | {"url": [f"{site.url}/files/a.pdf", f"{site.url}/get?id=5"], "subject": "maths"}
    )

    assert read_labels(result) == {"a.pdf": ("mathematics", None), "e.pdf": ("mathematics", None)}
