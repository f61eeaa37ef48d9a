import json
import shutil

import datasets
import polars as pl
import pytest
import yaml

from pipeline.project import open_project
from pipeline.release.tasks import write_tasks
from pipeline.util.files import digest_path
from tests.helpers import KAZAKH


@pytest.fixture
def harness():
    return pytest.importorskip("lm_eval.tasks")


def load(harness, release, name):
    return harness.TaskManager(include_path=release / "tasks", include_defaults=False).load(name)


def test_tasks_are_in_the_manifest_and_name_no_local_path(built):
    release = built.project.release
    files = {path.relative_to(release).as_posix(): path for path in (release / "tasks").rglob("*") if path.is_file()}

    assert "tasks/native/stem-physics.yaml" in files
    assert "--tasks imtihan-trial-english " in (release / "README.md").read_text(encoding="utf-8")
    assert files.keys() <= json.loads((release / "manifest.json").read_bytes())["files"].keys()
    assert not [name for name, path in files.items() if built.folder.parent.name in path.read_text(encoding="utf-8")]


def test_tasks_do_not_confuse_datasets(built, tmp_path):
    loaded = datasets.load_dataset(str(built.project.release), cache_dir=tmp_path)

    assert loaded.num_rows == {"test": 12, "dev": 6}


def test_harness_runs_a_copy_and_leaves_it_as_it_was(harness, built, tmp_path, monkeypatch):
    from lm_eval.evaluator import evaluate
    from lm_eval.models.dummy import DummyLM

    monkeypatch.setattr("sys.dont_write_bytecode", False)
    copy = shutil.copytree(built.project.release, tmp_path / "download")
    loaded = load(harness, copy, "imtihan-trial-english")

    outcome = evaluate(DummyLM(), loaded)

    marks = [sample["acc"] for samples in outcome["samples"].values() for sample in samples]
    assert len(marks) == 12
    assert outcome["results"]["imtihan-trial-english"]["acc,none"] == pytest.approx(sum(marks) / 12)
    assert loaded["group_map"]["imtihan-trial-english-stem"] == [
        "imtihan-trial-english-stem-mathematics",
        "imtihan-trial-english-stem-physics",
    ]
    assert digest_path(copy) == built.checksum


def test_prompts_hold_the_item_and_only_dev_examples(harness, built):
    items = built.items
    shown = {}
    for task in load(harness, built.project.release, "imtihan-trial-english")["tasks"].values():
        for doc in task.eval_docs:
            item, prompt = items[doc["id"]], task.fewshot_context(doc, 3)
            others = [other for other in items.values() if other is not item and other["question"] in prompt]
            options = "".join(f"{letter}. {text}\n" for letter, text in item["options"].items() if text)
            level = f"Level: {item['level']}\n" if item["level"] else ""

            assert prompt.endswith(
                f"\n\nSubject: {item['subdomain']}\n{level}Question: {item['question']}\n{options}Answer:"
            )
            assert task.doc_to_choice(doc)[task.doc_to_target(doc)] == item["correct_key"]
            assert {(other["split"], other["subdomain"]) for other in others} <= {("dev", item["subdomain"])}
            assert all(f"{other['options']['D']}\nAnswer: {other['correct_key']}\n" in prompt for other in others)
            shown[item["subdomain"][:4]] = len(others), len(task.doc_to_choice(doc))

    assert shown == {"math": (3, 4), "phys": (1, 4), "R&D:": (0, 5)}


def write_release(tmp_path, profile, rows):
    (tmp_path / "profile.toml").write_text(profile, encoding="utf-8")
    source = '[[sources]]\nname = "s"\nadapter = "table"\npath = "s.csv"\n'
    (tmp_path / "project.toml").write_text(f'name = "a: [b"\nprofile = "profile.toml"\n{source}', encoding="utf-8")
    items = pl.DataFrame(rows, schema=["config", "subdomain", "level", "language"], orient="row").with_columns(
        id="config",
        question=pl.lit("?"),
        options=pl.struct(A=pl.lit("1"), B=pl.lit("2")),
        correct_key=pl.lit("A"),
        domain=pl.lit("STEM"),
        length_tier=pl.lit("short"),
        split=pl.lit("test"),
    )
    for (config,), part in items.group_by("config"):
        part.write_parquet(tmp_path / "data" / config / "test.parquet", mkdir=True)
    write_tasks(items, open_project(tmp_path), tmp_path)
    definitions = [yaml.safe_load(path.read_bytes()) for path in tmp_path.glob("tasks/*/*.yaml")]
    return sorted(definition.get("group") or definition["task"] for definition in definitions)


def test_native_prompt_follows_each_items_language(harness, tmp_path):
    rows = [("k", "Biology", "High School", "kk"), ("r", "Biology", None, "ru")]
    names = write_release(tmp_path, 'include = ["kazakh.toml"]', rows)

    tasks = load(harness, tmp_path, next(name for name in names if name.endswith("-native")))["tasks"].values()

    level = KAZAKH.labels.levels["High School"].names["kk"]
    assert [task.eval_docs[0]["text"] for task in tasks] == [
        f"Пән: Биология\nДеңгей: {level}\nСұрақ: ?\nA. 1\nB. 2\nЖауап:",
        "Предмет: Биология\nВопрос: ?\nA. 1\nB. 2\nОтвет:",
    ]


def test_names_stay_apart_and_english_needs_no_profile_data(tmp_path):
    profile = 'name = "fi"\nlanguages = { fi = "Finnish" }\nconfig_by = ["level"]\n[labels]\n'
    rows = [("x", name, None, "fi") for name in ("STEM", "C++", "C#", "all")]

    names = write_release(tmp_path, profile, rows)

    assert len(names) == len(set(names)) == 2 + 2 * len(rows)
    assert all("-english" in name for name in names)
