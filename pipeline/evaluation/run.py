"""Evaluate one model on the last build's release, and keep the result."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from pipeline.evaluation.exam import INSTALL, load_exam
from pipeline.evaluation.generation import Budget, ask_service
from pipeline.evaluation.probability import ask_open_model
from pipeline.evaluation.scores import score_run, tabulate_answers
from pipeline.evaluation.services import ChatCompletions, Claude, Service
from pipeline.evaluation.stored_runs import save_run
from pipeline.project import Project
from schemas.errors import UserError
from schemas.evaluation import PromptName, Run, Setup

SERVICES = ("claude", "openai")
# Arguments that change no answer. They are not recorded, so no secret is, and changing one asks nothing again.
INCIDENTAL = re.compile(r"(hf_|auth_|use_auth_)?token|api_key|(max_)?batch_size|device|cache_dir")


@dataclass(frozen=True)
class Entry:
    """A model and how to ask it, as the command line gives them."""

    model: str
    backend: str | None
    base_url: str | None
    model_args: str
    prompt: PromptName
    shots: int
    chat_template: bool


def evaluate_model(project: Project, entry: Entry, limit: int | None, budget: Budget) -> Run:
    arguments = _parse_arguments(entry.model_args)
    setup = _describe(entry, arguments)
    board, questions = load_exam(project, setup.prompt, limit)
    if setup.backend in SERVICES:
        with httpx.Client() as client:
            service: Service = (
                ChatCompletions(setup.model, arguments, entry.base_url, client)
                if entry.base_url
                else Claude(setup.model, arguments)
            )
            choices = ask_service(questions, setup, service, budget, project)
    else:
        choices = ask_open_model(questions, setup, arguments, project)
    answers = tabulate_answers(questions, choices, project.profile)
    run = score_run(answers, board, setup)
    save_run(project, run, answers)
    return run


def _parse_arguments(text: str) -> dict[str, Any]:
    """A JSON object, or lm-eval's own name=value,name=value."""
    try:
        if text.lstrip().startswith("{"):
            return dict(json.loads(text))
        from lm_eval.utils import simple_parse_args_string

        if not all("=" in pair for pair in text.split(",") if pair):
            raise ValueError(text)
        return dict(simple_parse_args_string(text))
    except ImportError:
        raise UserError(INSTALL) from None
    except ValueError:
        raise UserError("--model-args takes name=value pairs with commas between them, or a JSON object.") from None


def _describe(entry: Entry, arguments: dict[str, Any]) -> Setup:
    is_local = Path(entry.model).exists()
    is_claude = entry.model.startswith("claude-") and not is_local
    backend = entry.backend or ("openai" if entry.base_url else "claude" if is_claude else "hf")
    if (backend == "openai") != bool(entry.base_url):
        raise UserError("--base-url and the openai backend go together; for Claude, set ANTHROPIC_BASE_URL.")
    if backend in SERVICES and entry.chat_template:
        raise UserError("A service applies its own chat template; leave out --chat-template.")
    recorded = {name: str(value) for name, value in sorted(arguments.items()) if not INCIDENTAL.fullmatch(name)}
    if entry.base_url:
        recorded["service"] = _name_service(entry.base_url)
    return Setup(
        model=str(Path(entry.model).resolve()) if is_local and backend not in SERVICES else entry.model,
        backend=backend,
        arguments=recorded,
        prompt=entry.prompt,
        shots=entry.shots,
        chat_template=entry.chat_template,
    )


def _name_service(base_url: str) -> str:
    """Its address without the password and query, which may be secret."""
    with suppress(httpx.InvalidURL):
        if (url := httpx.URL(base_url)).scheme in ("http", "https") and url.host:
            return url.netloc.decode() + url.path.rstrip("/")
    raise UserError("--base-url is not a web address; give one such as https://api.openai.com/v1.")
