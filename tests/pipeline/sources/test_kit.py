import json
import re
import runpy
import shlex
import tomllib

import pymupdf
import pytest

from pipeline.project import open_project
from pipeline.sources.kit import check_source
from pipeline.sources.registry import SHIPPED, open_source
from pipeline.sources.site.settings import PRESETS
from schemas.errors import UserError
from tests.helpers import ROOT, write_jsonl
from tests.pipeline.sources.test_own_adapters import PAGED, make_page
from tests.sites import SELECTORS, make_listing, make_source, write_project

GUIDE = (ROOT / "docs/new-source.md").read_text(encoding="utf-8")
SOURCES = {
    "table": {"path": "rows.jsonl"},
    "bank": {"path": "bank.txt"},
    "site": {"path": "page.html", "selectors": SELECTORS},
    "pdf": {"path": "paper.pdf"},
    "hub": {"path": "published"},
    "mine": {"path": "dump.json"},
}


@pytest.mark.parametrize("adapter", [*SHIPPED, "mine"])
def test_every_adapter_keeps_the_contract(tmp_path, adapter):
    rows = [{"question": f"{n}?", "options": list("wxyz"), "answer": "B"} for n in (1, 2)]
    write_jsonl(tmp_path / "rows.jsonl", rows)
    write_jsonl(tmp_path / "published/test.jsonl", rows)
    (tmp_path / "bank.txt").write_text("".join(f"{n}?\nA. w\nB. x\nC. y\nD. z\nANSWER: B\n\n" for n in (1, 2)))
    (tmp_path / "page.html").write_text(make_listing(1, 2), encoding="utf-8")
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-")
    (tmp_path / "dump.json").write_text(make_page(1, 2))
    (tmp_path / "mine.py").write_text(PAGED)
    write_project(tmp_path, {"adapter": adapter} | SOURCES[adapter])

    assert [row["answer"] for row in check_source(tmp_path, "s")] == ([] if adapter == "pdf" else ["B", "B"])


def test_ids_that_change_from_run_to_run_break_the_contract(tmp_path):
    (tmp_path / "dump.json").write_text(make_page(1))
    (tmp_path / "mine.py").write_text("import uuid" + PAGED.replace("source_id=number", "source_id=uuid.uuid4().hex"))
    write_project(tmp_path, {"adapter": "mine"} | SOURCES["mine"])

    with pytest.raises(AssertionError, match="same rows and ids"):
        check_source(tmp_path, "s")


def test_the_guide_works_as_written(serve, tmp_path, imtihan, monkeypatch):
    (page,), (settings,) = (re.findall(f"```{kind}\n(.*?)```", GUIDE, re.DOTALL) for kind in ("html", "toml"))
    second = page.replace("17", "18").replace("پانی", "برف").replace('rel="next"', "")
    site = serve({"/chemistry": page, "/chemistry?page=2": second})
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "my-benchmark"
    write_jsonl(folder / "rows.jsonl", [{"question": "?", "options": list("wxyz")}])
    write_project(folder, {"adapter": "table", "path": "rows.jsonl"})
    with (folder / "project.toml").open("a", encoding="utf-8") as file:
        file.write(settings.replace("https://quiz.example", site.url))

    commands = re.findall(r"^(?:imtihan|pytest) .*", GUIDE.replace("https://quiz.example", site.url), re.MULTILINE)
    said = []
    for program, *arguments in map(shlex.split, commands):
        if program == "pytest":
            runpy.run_path(str(tmp_path / arguments[0]))["test_saved_page"]()
        else:
            said.append(imtihan(*arguments, *["--direct"] * (arguments[0] == "build")))

    assert len(settings.splitlines()) < 30 and len((folder / "other_quiz.py").read_text().splitlines()) < 30
    assert "* B. H₂O" in said[0].out
    assert "stopped after 1 page;" in said[0].err
    assert not re.search("fetch_failed|max_pages|Warning", said[0].err)
    assert "other_quiz: 2 questions, 2 with a key" in said[-2].err
    assert "def parse(page, fetch)" in (folder / "quiz_api.py").read_text()
    assert (folder / "build/ledger.parquet").exists()
    assert site.paths == ["/chemistry", "/chemistry?page=2"]


@pytest.mark.parametrize("name", ["s", "site", "json", "../up", "a:b", "taken"])
def test_a_new_source_overwrites_nothing(tmp_path, imtihan, name):
    write_project(tmp_path, {"adapter": "table", "path": "rows.jsonl"})
    (tmp_path / "taken.py").write_text("mine")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*")}

    imtihan("source", "new", tmp_path, name, fails=True)

    assert {file: file.read_bytes() for file in tmp_path.rglob("*")} == before


def test_a_new_source_works_at_once_on_its_saved_page(tmp_path, imtihan):
    imtihan("source", "new", write_project(tmp_path, {"adapter": "table", "path": "rows.jsonl"}), "my-quiz")

    assert json.loads(imtihan("source", "try", tmp_path, "my-quiz", "--json").out)["answer"] == "C"


@pytest.mark.parametrize("after", ["?", "</h3>", "<li>5"])
def test_a_new_adapter_reports_a_picture(tmp_path, imtihan, after):
    imtihan("source", "new", write_project(tmp_path, {"adapter": "table", "path": "rows.jsonl"}), "quiz")
    page = tmp_path / "tests/quiz.html"
    page.write_text(page.read_text().replace(after, f"{after}<img src=a.png>"))

    assert "needs_figure: 1" in imtihan("source", "try", tmp_path, "quiz").err


def test_a_sample_of_pages_warns_only_of_what_is_wrong(serve, tmp_path, imtihan):
    site = serve({"/": make_listing(1, next="/2").replace("right", "")})
    write_project(tmp_path, make_source(site.url, min_items=50, subject="maths"))

    said = imtihan("source", "try", tmp_path, "s", "--pages", "1").err

    assert said.count("Warning") == 1 and "no question has a key" in said


def test_try_and_build_name_a_column_that_could_be_the_key(tmp_path, imtihan):
    (tmp_path / "a.csv").write_text("question,A,B,C,D,Sahi Jawab\nکون سا؟,w,x,y,z,B", encoding="utf-8")
    write_project(tmp_path, {"adapter": "table", "path": "a.csv", "subject": "biology"})

    for command in (("source", "try", tmp_path, "s"), *[("build", tmp_path, "--direct")] * 2):
        ran = imtihan(*command)
        assert 'set columns = { answer = "Sahi Jawab" }' in ran.out + ran.err


def test_try_prints_only_candidates_and_tells_what_will_be_rejected(serve, tmp_path, imtihan):
    site = serve({"/": make_listing(1, 2, next="/gone").replace("<li>5</li>", "")})
    write_project(tmp_path, make_source(site.url, subject="maths"))

    ran = imtihan("source", "try", tmp_path, "s", "--json")

    first, second = map(json.loads, ran.out.splitlines())
    assert first == {"source_id": "q1", "question": "1 جمع ایک کتنے ہوتے ہیں؟", "options": list("1234"), "answer": "B"}
    assert len(second["options"]) == 3
    assert all(text in ran.err for text in ("option_count: 1", "question 2", "fetch_failed: 1", "404"))
    assert 'did you mean "s"' in imtihan("source", "try", tmp_path, "ss", fails=True).err


def test_try_reads_a_pdf_without_a_model(tmp_path, imtihan):
    with pymupdf.open() as pdf:
        options = "<p>А) один</p><p>Б) два</p><p>В) три</p><p>Г) пять</p>"
        questions = "".join(
            f"<p>{n}. Сколько будет, если из числа {n + 2} вычесть число {n}?</p>{options}" for n in (1, 2, 3)
        )
        pdf.new_page().insert_htmlbox((50, 50, 550, 800), questions)
        pdf.save(tmp_path / "paper.pdf")
    write_project(tmp_path, {"adapter": "pdf", "path": "paper.pdf"}, profile="kazakh")

    assert len(imtihan("source", "try", tmp_path, "s", "--json").out.splitlines()) == 3


@pytest.mark.parametrize("recipe", ["urdummlu", "kazmmlu"])
def test_a_recipes_settings_are_valid(recipe):
    project = open_project(ROOT / "data" / recipe)

    assert all(open_source(entry, project).source.name == entry.name for entry in project.settings.sources)


def test_the_manual_names_every_preset_and_its_examples_are_valid(tmp_path):
    manual = "".join((ROOT / f"docs/{page}.md").read_text(encoding="utf-8") for page in ("sources", "reference/sites"))
    examples = [tomllib.loads(block)["sources"] for block in re.findall("```toml\n(.*?)```", manual, re.DOTALL)]

    assert all(f"`{preset.stem}`" in manual for preset in PRESETS.iterdir())
    for sources in examples:
        project = open_project(write_project(tmp_path, *sources))
        assert [open_source(entry, project).way for entry in project.settings.sources]


def start_api(folder, imtihan, *options):
    write_project(folder, {"adapter": "table", "path": "rows.jsonl"})
    imtihan("source", "new", folder, "api", "--api", *options)


def test_a_new_api_adapter_and_its_test_work_at_once(tmp_path, imtihan):
    start_api(tmp_path, imtihan)

    runpy.run_path(str(tmp_path / "tests/test_api.py"))["test_saved_page"]()
    assert json.loads(imtihan("source", "try", tmp_path, "api", "--json").out)["answer"] == "C"
    with pytest.raises(UserError, match="save its reply"):
        check_source(tmp_path, "api", tmp_path / "tests/api.json")


def test_keys_at_a_second_address(serve, tmp_path, imtihan):
    def make_reply(number, following):
        return json.dumps({"questions": [{"id": number, "text": "?", "options": list("wxyz")}], "next": following})

    site = serve({"/1": make_reply(1, "/2"), "/2": make_reply(2, None), "/api-keys.json": '{"1": 3, "2": 0}'})
    start_api(tmp_path, imtihan, "--url", f"{site.url}/1")
    with (tmp_path / "project.toml").open("a") as settings:
        settings.write("delay = 0\n")

    def list_keys(*options):
        lines = imtihan("source", "try", tmp_path, "api", "--json", *options).out.splitlines()
        return [json.loads(line)["answer"] for line in lines]

    runpy.run_path(str(tmp_path / "tests/test_api.py"))["test_saved_page"]()
    assert (site.paths, list_keys("--pages", "1")) == ([], ["D"])
    assert site.paths == ["/1", "/api-keys.json"]
    assert list_keys() == ["D", "A"]
    site.pages["/api-keys.json"] = (404, {}, "")
    assert list_keys("--refresh") == ["D", "A"]
