"""Evaluate one model on the last build's release, and keep the result."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.evaluation.exam import load_exam
from pipeline.evaluation.generation import Budget, ask_service
from pipeline.evaluation.probability import ask_open_model
from pipeline.evaluation.scores import score_run, tabulate_answers
from pipeline.evaluation.stored_runs import save_run
from pipeline.models.model import Model, parse_model_args
from pipeline.project import Project
from schemas.errors import UserError
from schemas.evaluation import PromptName, Run, Setup
from schemas.models import Effort

SERVICES = ("claude", "openai")
# Arguments that change no answer. They are not recorded, so no secret is, and changing one asks nothing again.
INCIDENTAL = re.compile(r"(hf_|auth_|use_auth_)?token|api_key|(max_)?batch_size|device|cache_dir")


@dataclass(frozen=True)
class ModelChoice:
    """A model and how to ask it, as the command line gives them."""

    model: str
    backend: str | None
    base_url: str | None
    model_args: str
    prompt: PromptName
    shots: int
    chat_template: bool
    effort: Effort | None = None


def evaluate_model(project: Project, entry: ModelChoice, limit: int | None, budget: Budget) -> Run:
    """Ask the model the release's test items, or `limit` of them, then score the run and store it."""
    arguments = parse_model_args(entry.model_args)
    setup = _describe(entry, arguments)
    board, questions = load_exam(project, setup.prompt, limit)
    if setup.backend in SERVICES:
        model = Model(setup.model, entry.base_url, entry.effort, arguments)
        choices = ask_service(questions, setup, model, budget, project)
    else:
        choices = ask_open_model(questions, setup, arguments, project)
    answers = tabulate_answers(questions, choices, project.profile)
    run = score_run(answers, board, setup)
    save_run(project, run, answers)
    return run


def _describe(entry: ModelChoice, arguments: dict[str, Any]) -> Setup:
    is_local = Path(entry.model).exists()
    is_claude = entry.model.startswith("claude-") and not is_local
    backend = entry.backend or ("openai" if entry.base_url else "claude" if is_claude else "hf")
    if (backend == "openai") != bool(entry.base_url):
        raise UserError("--base-url and the openai backend go together; for Claude, set ANTHROPIC_BASE_URL.")
    if backend in SERVICES and entry.chat_template:
        raise UserError("A service applies its own chat template; leave out --chat-template.")
    if backend not in SERVICES and entry.effort:
        raise UserError("--effort is only for a model behind an API; leave it out.")
    recorded = {name: str(value) for name, value in sorted(arguments.items()) if not INCIDENTAL.fullmatch(name)}
    if entry.effort:
        recorded["effort"] = entry.effort
    if address := Model(entry.model, entry.base_url).address:
        recorded["service"] = address
    return Setup(
        model=str(Path(entry.model).resolve()) if is_local and backend not in SERVICES else entry.model,
        backend=backend,
        arguments=recorded,
        prompt=entry.prompt,
        shots=entry.shots,
        chat_template=entry.chat_template,
    )
