"""Load a release's own tasks with lm-eval, so that a model is asked here exactly what `lm_eval` would ask it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pipeline.project import Project, lock_project
from pipeline.release.manifest import MANIFEST, read_manifest
from pipeline.release.tasks import TASKS, list_prompts, name_benchmark
from pipeline.tables.seeded import draw_lots
from pipeline.util.files import digest_path, digest_value
from schemas.errors import UserError
from schemas.evaluation import Board, PromptName
from schemas.release import Manifest

INSTALL = 'Evaluating needs the eval extra; install it with `make install EXTRAS=eval` or `pip install ".[eval]"`.'


@dataclass(frozen=True)
class ExamQuestion:
    """One test item, as lm-eval's task and its document."""

    task: Any
    item: dict[str, Any]

    def write_prompt(self, shots: int, chat_template: Callable[..., str] | None = None) -> str:
        """The text that the model gets, with `shots` examples before the question."""
        chat = chat_template is not None
        return str(
            self.task.fewshot_context(
                doc=self.item,
                num_fewshot=shots,
                apply_chat_template=chat,
                fewshot_as_multiturn=chat,
                chat_template=chat_template,
            )
        )

    def count_examples(self) -> int:
        """The number of dev items that this item's task can show as examples."""
        return len(self.task.dataset["dev"])


def load_exam(project: Project, prompt: PromptName, limit: int | None) -> tuple[Board, list[ExamQuestion]]:
    """The last build's test items. A `limit` draws them by seed and id, so a larger one includes a smaller."""
    try:
        from lm_eval.tasks import TaskManager
    except ImportError:
        raise UserError(INSTALL) from None
    if prompt not in list_prompts(project.profile):
        raise UserError("The profile has no native prompt; add one under [evaluation.prompts], or use the English one.")
    # It warns once for each task that loads its own data.
    logging.getLogger("lm_eval.api.task").setLevel(logging.ERROR)
    with lock_project(project):
        manifest = _check_release(project)
        manager = TaskManager(include_path=project.release / TASKS, include_defaults=False)
        if (name := name_benchmark(project, prompt)) not in manager.all_groups:
            raise UserError(f"The release has no tasks named {name}; run `imtihan build {project.folder}` first.")
        tasks = manager.load(name)["tasks"].values()
    questions = {item["id"]: ExamQuestion(task, item) for task in tasks for item in task.eval_docs.to_list()}
    lots = zip(draw_lots(questions, project.settings.seed, "evaluation"), questions, strict=True)
    ids = sorted(id_ for _, id_ in sorted(lots)[:limit])
    board = Board(release=digest_release(manifest), subset=digest_value(ids), items=len(ids), test_items=len(questions))
    return board, [questions[id_] for id_ in ids]


def digest_release(manifest: Manifest) -> str:
    """A digest of the release's items and tasks. The card is left out, because it cannot change a score."""
    return digest_value(_list_scored_files(manifest))


def _list_scored_files(manifest: Manifest) -> dict[str, str]:
    return {name: digest for name, digest in manifest.files.items() if name.startswith(("data/", f"{TASKS}/"))}


def _check_release(project: Project) -> Manifest:
    manifest = read_manifest(project.release / MANIFEST)
    if manifest is None:
        raise UserError(f"The release has not been built; run `imtihan build {project.folder}` first.")
    if not manifest.items:
        raise UserError(f"The release has no items yet; `imtihan status {project.folder}` says what they wait for.")
    for name, digest in _list_scored_files(manifest).items():
        if digest_path(project.release / name) != digest:
            raise UserError(f"The release's {name} has changed since its build; run `imtihan build {project.folder}`.")
    return manifest
