import json

import pytest

from pipeline.plan import BUILD
from pipeline.project import open_project
from pipeline.runner import run_stage
from schemas.errors import UserError
from tests.sites import list_ids, run_collect, write_project

PAGED = """
import json
from schemas.candidate import Candidate

def discover(source, fetch):
    url = source.url or source.path
    while url:
        page = fetch(url)
        yield page
        url = json.loads(page.body)["next"]

def parse(page):
    for number in json.loads(page.body)["questions"]:
        yield Candidate(source_id=number, question=f"{12 // number}?", options=list("wxyz"), marked=[1])
"""


def make_page(*numbers, next=None):
    return json.dumps({"questions": numbers, "next": next})


def collect_with(folder, code, **settings):
    (folder / "mine.py").write_text(code)
    return run_collect(folder, {"adapter": "mine", "delay": 0, "retries": 0} | settings)


SECOND_PAGES = {
    "well": (make_page(2), ["1", "2"], ""),
    "fails": ((500, {}, ""), ["1"], "later pages are missing"),
    "loops": (make_page(2, next="/"), ["1", "2"], "loops"),
    "repeats_for_ever": (lambda handler: make_page(2, next=f"{handler.path}0"), ["1", "2"], "loops"),
    "is_empty": (make_page(), ["1"], "no question was found"),
    "breaks_the_parser": (make_page(2, 0, 3), ["1", "2"], "ZeroDivisionError at mine.py, line 14"),
    "names_a_file_of_the_project": (make_page(2, next="secret.json"), ["1", "2"], "404"),
}


@pytest.mark.parametrize(("reply", "ids", "told"), SECOND_PAGES.values(), ids=SECOND_PAGES.keys())
def test_an_adapter_beside_the_project_gets_the_shared_care(serve, tmp_path, reply, ids, told):
    site = serve({"/": make_page(1, next="/2"), "/secret.json": (404, {}, ""), "*": reply})
    (tmp_path / "secret.json").write_text(make_page(6))

    result = collect_with(tmp_path, PAGED, url=site.url)

    assert list_ids(result) == ids
    assert told in " ".join([*result.notes, *result.verdicts["detail"]])
    assert bool(result.notes) == bool(told)
    assert result.kept["url"][0] == f"{site.url}/"


MISTAKES = {
    "syntax": ("def discover(:", "does not load .*line 1"),
    "no_parse": ("def discover(source, fetch): ...", "must define"),
    "settings": (PAGED + "class Settings: ...", "must subclass"),
    "discover_crashes": (PAGED.replace('"next"', '"nxt"'), "KeyError at mine.py, line 10"),
    "discover_yields_text": (PAGED.replace("yield page", "yield url"), "yield what fetch"),
    "parse_yields_a_dict": (PAGED.replace("yield Candidate", "yield dict"), "yield a Candidate"),
    "parse_always_crashes": (PAGED.replace("question=", "stem="), "is empty.*mine.py, line 14"),
}


@pytest.mark.parametrize(("code", "message"), MISTAKES.values(), ids=MISTAKES.keys())
def test_a_mistake_in_an_adapter_is_one_sentence(tmp_path, code, message):
    (tmp_path / "dump.json").write_text(make_page(1))

    with pytest.raises(UserError, match=f'^Source "s".*{message}') as error:
        collect_with(tmp_path, code, path="dump.json")
    assert "\n" not in str(error.value)


def test_a_value_that_no_table_can_hold_costs_only_its_question(tmp_path):
    (tmp_path / "dump.json").write_text(make_page(1, 2, 3))
    code = PAGED.replace("[1])", "[1 if number < 3 else 2**40], subject=chr(0xD800 if number == 2 else 65))")

    result = collect_with(tmp_path, code, path="dump.json")

    assert result.kept.select("source_id", "marked").rows() == [("1", [1]), ("3", [-1])]
    assert "question 2" in result.verdicts["detail"].item()


def test_an_adapter_may_have_settings_and_neighbours(tmp_path):
    (tmp_path / "dump.json").write_text(make_page(1))
    (tmp_path / "my_neighbour.py").write_text("from schemas.source import Source as Base")
    code = PAGED.replace("parse(page)", "parse(page, source)").replace("source_id=number", "source_id=source.prefix")
    code += "from my_neighbour import Base\nclass Settings(Base):\n    prefix: str"

    result = collect_with(tmp_path, code, path="dump.json", prefix="p")

    assert result.kept.select("source_id", "url").rows() == [("p", None)]


def test_an_adapter_runs_again_when_its_code_or_any_file_that_it_may_open_changes(tmp_path):
    (tmp_path / "dump.json").write_text(make_page(1))
    (tmp_path / "mine.py").write_text(PAGED.replace("source.url or source.path", '"dump.json"'))
    write_project(tmp_path, {"adapter": "mine.py"})

    def build():
        receipt, worked = run_stage(open_project(tmp_path), BUILD[0])
        return receipt.count.kept if worked else None

    assert [build(), build()] == [1, None]
    (tmp_path / "dump.json").write_text(make_page(1, 2))
    assert [build(), build()] == [2, None]
    (tmp_path / "mine.py").write_text((tmp_path / "mine.py").read_text().replace('["questions"]', '["questions"][:1]'))
    assert build() == 1


def test_an_adapter_may_come_from_an_entry_point(tmp_path, monkeypatch):
    record = tmp_path / "site-packages/quiz_plugin-1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: quiz-plugin\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[imtihan.adapters]\nquiz = quiz_plugin\n")
    (record.parent / "quiz_plugin.py").write_text(PAGED)
    monkeypatch.syspath_prepend(record.parent)
    folder = write_project(tmp_path / "project", {"adapter": "quiz", "path": "dump.json"})
    (folder / "dump.json").write_text(make_page(1, 2))

    assert run_stage(open_project(folder), BUILD[0])[0].count.kept == 2
