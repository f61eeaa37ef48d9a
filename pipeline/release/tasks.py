"""Write a release's lm-evaluation-harness tasks: for each prompt, a group of domains, each a group of subdomains.

A name is a path through that tree, such as imtihan-trial-english-stem-physics. No part of it holds a hyphen, so no
two names are alike. Where configs are finer than subdomains, a subdomain is a group too, with a task for each config.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from normalization.labels import Labeller
from pipeline.project import Project
from pipeline.release.configs import name_config, name_groups
from pipeline.util.files import write_json
from schemas.evaluation import PromptName, Wording
from schemas.profile import Profile

TASKS = "tasks"
# Raise it whenever a change here or in shipped/ can move a score.
VERSION = 1.0
SHIPPED = Path(__file__).with_name("shipped")
COMMON, LOADER = "common.yaml", "imtihan_tasks.py"
BY_SIZE = {"metric": "acc", "aggregation": "mean", "weight_by_size": True}


def name_benchmark(project: Project, prompt: PromptName) -> str:
    """The group that holds every task of one prompt."""
    return f"imtihan-{name_config(project.settings.name)}-{prompt}"


def list_prompts(profile: Profile) -> list[PromptName]:
    """The English prompt, and the native one if the profile has it."""
    return ["english", "native"] if profile.languages.keys() & profile.evaluation.prompts.keys() else ["english"]


def write_tasks(items: pl.DataFrame, project: Project, folder: Path) -> None:
    """Fill tasks/ in the release's `folder`. A release with no test items gets none."""
    labels = items.select("split", "config", "domain", "subdomain", "level", "language").unique()
    if "test" not in labels["split"]:
        return
    tasks = folder / TASKS
    prompts = list_prompts(project.profile)
    wordings = {prompt: _word_prompt(prompt, labels, project.profile) for prompt in prompts}
    write_json(tasks / "prompts.json", wordings, durable=False)
    for name in (COMMON, LOADER):
        (tasks / name).write_bytes((SHIPPED / name).read_text(encoding="utf-8").encode())

    leaves = _list_leaves(labels, project.profile)
    for prompt in prompts:
        (tasks / prompt).mkdir()
        for path, definition in _define(leaves, name_benchmark(project, prompt), prompt).items():
            text = yaml.dump(definition, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
            (tasks / prompt / f"{'-'.join(path) or 'all'}.yaml").write_bytes(text.encode())


def _word_prompt(prompt: PromptName, labels: pl.DataFrame, profile: Profile) -> dict[str, dict[str, Any]]:
    """For each language of the items, the prompt's fixed words and its names for subjects and levels."""
    native = profile.evaluation.prompts if prompt == "native" else {}
    translate = Labeller(profile.labels).translate
    names = sorted({*labels["subdomain"].drop_nulls(), *labels["level"].drop_nulls()})
    return {
        language: native.get(language, Wording()).model_dump()
        | {"names": {name: translate(name, language) for name in names if language in native}}
        for language in sorted(set(labels["language"]))
    }


def _list_leaves(labels: pl.DataFrame, profile: Profile) -> dict[tuple[str, ...], dict[str, Any]]:
    """Each task's place in the tree, and what it loads."""
    with_dev = set(labels.filter(split="dev")["config"])
    tested = labels.filter(split="test")
    finer = [column for column in profile.config_by if column != "subdomain"]
    paths = zip(*(name_groups(tested, by) for by in (["domain"], ["subdomain"], finer) if by), strict=True)
    leaves = {
        path: {"config": config, "subdomain": subdomain, "has_dev": config in with_dev}
        for path, (config, subdomain) in zip(paths, tested.select("config", "subdomain").rows(), strict=True)
    }
    return dict(sorted(leaves.items()))


def _define(
    leaves: dict[tuple[str, ...], dict[str, Any]], root: str, prompt: PromptName
) -> dict[tuple[str, ...], dict[str, Any]]:
    def name(path: tuple[str, ...]) -> str:
        return "-".join([root, *path])

    members: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for path in leaves:
        for depth in range(len(path)):
            members[path[:depth]].add(name(path[: depth + 1]))
    definitions: dict[tuple[str, ...], dict[str, Any]] = {
        path: {"include": f"../{COMMON}", "task": name(path), "dataset_kwargs": {"imtihan": leaf | {"prompt": prompt}}}
        for path, leaf in leaves.items()
    } | {
        path: {"group": name(path), "task": sorted(names), "aggregate_metric_list": [BY_SIZE]}
        for path, names in members.items()
    }
    return {path: definition | {"metadata": {"version": VERSION}} for path, definition in definitions.items()}
