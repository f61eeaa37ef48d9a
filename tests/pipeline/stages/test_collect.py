import subprocess
import sys

import pytest

from pipeline.plan import BUILD
from pipeline.project import Request, open_project
from pipeline.runner import run_stage
from schemas.errors import UserError
from schemas.tables import DOCUMENTS, ITEMS
from tests.helpers import write_jsonl
from tests.sites import make_listing, make_source, run_collect, write_project

TABLE = {"adapter": "table", "path": "rows.jsonl"}
SITE = {"adapter": "site", "url": "https://quiz.example/", "preset": "pakmcqs"}


@pytest.fixture
def folder(tmp_path, serve):
    """With `serve`, so that a setting which should have been refused cannot reach a host."""
    rows = [{"id": n, "question": f"{n}?", "options": list("wxyz"), "answer": "B"} for n in (2, 1)]
    write_jsonl(tmp_path / "rows.jsonl", rows)
    (tmp_path / "broken.jsonl").write_text('{"id": 1, "question": "?", "options": ["x", "y"]}\n{"id": \n')
    (tmp_path / "papers").mkdir()
    return tmp_path


def test_rows_keep_the_order_of_sources_and_bad_ones_reach_the_ledger(folder, serve):
    result = run_collect(
        folder, make_source(serve({"/": make_listing(7)}).url), TABLE, TABLE | {"path": "broken.jsonl"}
    )

    assert result.kept["id"].to_list() == ["s:q7", "t:2", "t:1", "u:1"]
    assert (result.kept.schema, result.tables["documents"].schema) == (ITEMS, DOCUMENTS)
    assert "line 2" in result.verdicts["detail"].item()


MISTAKES = {
    "adapter": (TABLE | {"adapter": "tabel"}, 'did you mean "table"'),
    "setting": (SITE | {"dealy": 2}, 'did you mean "delay"'),
    "language": (TABLE | {"language": "kk"}, 'no language "kk"'),
    "preset": (SITE | {"preset": "pakmcq"}, 'did you mean "pakmcqs"'),
    "selector": (SITE | {"selectors": {"item": "div["}}, "not a CSS selector"),
    "selector_name": (SITE | {"selectors": {"option": "li"}}, 'did you mean "options"'),
    "misplaced_selector": (SITE | {"next": "a"}, r"belongs under \[sources.links\]"),
    "no_selectors": ({"adapter": "site", "url": SITE["url"]}, "set selectors"),
    "no_scheme": (SITE | {"url": "quiz.example"}, "not an http"),
    "password": (SITE | {"url": "https://me:secret@quiz.example"}, "password"),
    "pattern": ({"adapter": "pdf", "url": SITE["url"], "links": {"include": "("}}, "regular expression"),
    "no_origin": ({"adapter": "pdf"}, "either url"),
    "header_in_contact": (SITE | {"contact": "a\r\nX: y"}, "contact"),
    "missing_file": (TABLE | {"path": "absent.csv"}, "absent.csv"),
}


@pytest.mark.parametrize(("source", "message"), MISTAKES.values(), ids=MISTAKES.keys())
def test_a_mistake_is_one_sentence_before_anything_is_fetched(folder, serve, source, message):
    site = serve({})

    with pytest.raises(UserError, match=f'^Source "t": .*{message}'):
        run_collect(folder, make_source(site.url), source)
    assert site.hits == []


TOO_LITTLE = {
    "under_min_items": (TABLE | {"min_items": 3}, "gave 2 questions, under its min_items of 3"),
    "bad_rows_do_not_count": (TABLE | {"path": "broken.jsonl", "min_items": 2}, "line 2"),
    "no_papers": ({"adapter": "pdf", "path": "papers"}, "has no PDF files"),
    "no_folder": ({"adapter": "pdf", "path": "absent"}, "no file or folder"),
}


@pytest.mark.parametrize(("source", "message"), TOO_LITTLE.values(), ids=TOO_LITTLE.keys())
def test_a_source_that_gives_too_little_stops_the_build(folder, source, message):
    with pytest.raises(UserError, match=message):
        run_collect(folder, source)


def test_what_may_not_be_redistributed_goes_no_further(folder):
    for name in "ab":
        (folder / "papers" / f"{name}.pdf").write_text("same")
    closed = {"redistributable": False}

    result = run_collect(folder, TABLE | closed, {"adapter": "pdf", "path": "papers"} | closed)

    assert (result.kept.height, result.tables["documents"].height) == (0, 0)
    assert result.verdicts["source_id"].to_list() == ["2", "1", "papers/a.pdf", "papers/b.pdf"]
    assert set(result.verdicts["reason"]) == {"not_redistributable"}


def test_it_works_again_only_after_a_change(folder, serve):
    write_project(folder, TABLE, make_source(serve({"/": make_listing(7)}).url))

    def works(**request):
        return run_stage(open_project(folder, Request(**request)), BUILD[0])[1]

    assert [works(), works()] == [True, False]
    (folder / "notes.txt").write_text("unrelated")
    assert not works()
    write_jsonl(folder / "rows.jsonl", [{"question": "new?", "options": list("wxyz")}])
    assert [works(), works(), works(refresh=True), works(refresh=True)] == [True, False, True, True]


def test_fingerprints_load_nothing_heavy(folder):
    write_project(folder, TABLE, SITE)
    code = """if True:
        import sys, pathlib, pipeline.project, pipeline.sources.fingerprint as f
        project = pipeline.project.open_project(pathlib.Path(sys.argv[1]))
        f.fingerprint_sources(project), f.fingerprint_fetched(project)
        print(*sys.modules)"""

    loaded = subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True, check=True).stdout

    assert not {"httpx", "pipeline.sources.table", "pipeline.sources.site"} & set(loaded.split())
