import json
import os
import shutil
import subprocess

import polars as pl
import pytest
from huggingface_hub import DatasetCard
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from pipeline.util.files import digest_path
from tests.helpers import COMMAND
from tests.projects import VOTES, Trial, make_sum, make_sums
from tests.releases import load_configs

AWKWARD = 'Law | <script>x</script> [a](b) *c* `d` $e$ &amp; "f": {{g}} www.h.example'
TITLE = "Exams\n---\nlicense: mit\n# <b>```"
SETTINGS = f"""
[[sources]]
name = "closed"
adapter = "table"
path = "closed.jsonl"
redistributable = false
homepage = "https://closed.example"

[[sources]]
name = "open"
adapter = "table"
path = "open.jsonl"
license = {json.dumps(AWKWARD)}
homepage = "https://me:SECRET@open.example/a>b|c?key=SECRET"

{VOTES}
[labels.subdomains]
{json.dumps(AWKWARD)} = "Other"

[release]
title = {json.dumps(TITLE)}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    trial = Trial(tmp_path_factory.mktemp("awkward"))
    trial.write(closed=[make_sum(0, url="https://closed.example/0"), make_sum(60, question="SECRET سوال کیا ہے؟")])
    trial.write(open=[make_sum(70, subject=AWKWARD, options=["None", "NA", "007", "1.50", "x"], answer="E")])
    rows = [
        *make_sums(12),
        make_sum(20, url="https://quiz.example/q?page=2&api_key=SECRET"),
        make_sum(21, id=f"{trial.folder}/21.png", url=str(trial.folder / "saved.html")),
        make_sum(22, keyed=False),
    ]
    (trial.folder / "card.md").write_text("## Thanks\n\nTo *everyone*.\n", encoding="utf-8")
    trial.write(SETTINGS, a=rows).vote({"a:22": ({"choice": "B", "note": "SECRET"}, "B")}).build()
    return trial


def test_every_config_loads_with_the_rows_of_its_files(built, tmp_path):
    loaded = load_configs(built.project.release, tmp_path)

    everything = loaded.pop("all")
    assert {name[:3]: {split: len(rows) for split, rows in splits.items()} for name, splits in loaded.items()} == {
        "law": {"test": 1},
        "mat": {"test": 10, "dev": 5},
    }
    answers = {row["id"]: row["options"][row["correct_key"]] for rows in everything.values() for row in rows}
    assert answers == {id_: item["answer"] for id_, item in built.items.items()}
    assert (answers["open:70"], answers["a:22"]) == ("x", "254")


def test_nothing_private_reaches_the_release(built):
    files = [path for path in built.project.release.rglob("*") if path.is_file()]
    text = "".join(pl.read_parquet(f).write_json() if f.suffix == ".parquet" else f.read_text() for f in files)

    assert "https://quiz.example/q?page=2" in text
    for private in ("SECRET", "amna", "bilal", "closed", built.folder.name):
        assert private not in text


def test_source_text_breaks_neither_the_yaml_nor_the_markdown(built):
    card = DatasetCard((built.project.release / "README.md").read_text(encoding="utf-8"))
    page = LexborHTMLParser(MarkdownIt("commonmark").enable("table").render(card.text))

    assert (card.data.license, card.data.pretty_name) == ("cc0-1.0", " ".join(TITLE.split()))
    assert [heading.text() for heading in page.css("h1")] == [card.data.pretty_name]
    assert [cell.text() for cell in page.css("td")].count(AWKWARD) == 2
    assert [link.attributes["href"] for link in page.css("a")] == ["https://open.example/a%3Eb%7Cc"]
    assert not page.css("script, b")
    assert [emphasis.text() for emphasis in page.css("em")] == ["everyone"]
    assert page.css("h2")[-1].text() == "Citation"


def test_the_statistics_are_those_of_the_items(built):
    statistics = json.loads((built.project.release / "statistics.json").read_bytes())
    sums = [item for item in built.items.values() if item["domain"] == "STEM"]

    assert statistics["items"] == statistics["funnel"][-1]["kept"] == 16
    assert [(source["name"], source["items"]) for source in statistics["sources"]] == [("a", 15), ("open", 1)]
    assert statistics["by"]["domain"][0] == {
        "domain": "STEM",
        "items": 15,
        "dev": 5,
        "short": 15,
        "mean_question_characters": round(sum(len(item["question"]) for item in sums) / 15, 1),
        "mean_answer_characters": 3.0,
    }


def test_the_bytes_depend_on_neither_place_nor_threads_nor_state(built, tmp_path):
    shutil.copytree(built.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("build", "state"))
    environment = os.environ | {"POLARS_MAX_THREADS": "7", "PYTHONHASHSEED": "1", "TZ": "Asia/Karachi"}
    subprocess.run([COMMAND, "build", tmp_path / "copy", "--direct"], env=environment, check=True, capture_output=True)
    checksum = built.checksum
    shutil.rmtree(built.project.build)
    built.build()

    assert digest_path(tmp_path / "copy/build/release") == built.checksum == checksum


def test_the_maintainers_text_and_a_lost_report_redo_only_the_release(built):
    (built.folder / "card.md").write_text("Later words about *everyone*.", encoding="utf-8")
    assert built.build() == ["release"]
    assert "Later words" in (built.project.release / "README.md").read_text(encoding="utf-8")

    (built.project.build / "report.html").unlink()
    assert built.build() == ["release"]


def test_an_unkeyed_project_builds_an_empty_release(tmp_path):
    trial = Trial(tmp_path).write("[release]\nkazmmlu_columns = true\n", a=make_sums(3, keyed=False))
    trial.build()

    assert sorted(path.name for path in trial.project.release.iterdir()) == [
        "README.md",
        "manifest.json",
        "statistics.json",
    ]
    assert "This release is empty" in (trial.project.release / "README.md").read_text(encoding="utf-8")
    assert "awaiting_votes" in (trial.project.build / "report.html").read_text(encoding="utf-8")


def test_kazakh_configs_and_the_columns_of_kazmmlu(tmp_path):
    def ask(number, **labels):
        return make_sum(number, question=f"{3 * number + 40} + {4 * number + 60} = ?", subject="Math", **labels)

    rows = [*(ask(n, level="High School", language="kk") for n in range(8)), ask(9, language="ru")]
    trial = Trial(tmp_path / "project").write("[release]\nkazmmlu_columns = true\n", a=rows)
    settings = trial.folder / "project.toml"
    settings.write_text(settings.read_text().replace('"urdu"', '"kazakh"'))
    trial.build()

    loaded = load_configs(trial.project.release, tmp_path / "cache")

    assert list(loaded) == ["all", "math-high_school-kk", "math-ru", "Math (High School in kaz)", "Math (in rus)"]
    assert len(loaded["Math (High School in kaz)"]["dev"]) == 3
    item = trial.items["a:9"]
    assert list(loaded["Math (in rus)"]["test"][0].items()) == [
        *{"ID": "a:9", "Source": "a", "Group": "STEM", "Subject": "Math", "Level": None}.items(),
        ("Question", item["question"]),
        *((f"Option {letter}", text) for letter, text in item["options"].items()),
        *{"Answer Key": item["correct_key"], "Subset": "Math (in rus)", "Split": "test", "Language": "Russian"}.items(),
    ]
