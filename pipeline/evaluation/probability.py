"""Ask an open model through lm-eval: its answer is the letter with the highest next-token probability."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import constants, try_to_load_from_cache
from huggingface_hub.errors import HFValidationError

from pipeline.evaluation.exam import INSTALL, ExamQuestion
from pipeline.evaluation.scores import ModelAnswer
from pipeline.evaluation.stored_runs import open_replies
from pipeline.project import Project
from pipeline.util.files import digest_value
from pipeline.util.terminal import say, show_progress
from schemas.errors import UserError
from schemas.evaluation import Setup

# The most work that an interruption can lose.
ITEMS_IN_A_STEP = 128


def ask_open_model(
    questions: Sequence[ExamQuestion], setup: Setup, arguments: Mapping[str, Any], project: Project
) -> list[ModelAnswer]:
    """The model's choice for each question. Only the prompts that have no stored scores are run."""
    model = _load_model(setup, arguments)
    if setup.chat_template and not model.chat_template(True):
        raise UserError(f"{setup.model} has no chat template; leave out --chat-template.")
    template = model.apply_chat_template if setup.chat_template else None
    keys, requests = [], {}
    for question in questions:
        letters = question.task.construct_requests(
            question.item, question.write_prompt(setup.shots, template), apply_chat_template=setup.chat_template
        )
        keys.append(digest_value([request.args for request in letters]))
        requests[keys[-1]] = letters

    with open_replies(project, setup.model, _identify(setup)) as replies:
        stored = replies.stored
        waiting = [key for key in requests if key not in stored]
        say(f"{setup.model}: {len(waiting):,} items to score, {len(requests) - len(waiting):,} already stored.")
        with show_progress("Scoring", len(waiting)) as advance:
            for start in range(0, len(waiting), ITEMS_IN_A_STEP):
                step = {key: requests[key] for key in waiting[start : start + ITEMS_IN_A_STEP]}
                replies.add({key: {"log_probabilities": found} for key, found in _score(model, step).items()})
                advance(len(step))
    return [_choose(question, stored[key]["log_probabilities"]) for question, key in zip(questions, keys, strict=True)]


def _load_model(setup: Setup, arguments: Mapping[str, Any]) -> Any:
    import lm_eval.models  # noqa: F401  It registers the model types.
    from lm_eval.api.registry import get_model

    constants.HF_HUB_DISABLE_TELEMETRY = True
    # Left to itself, lm-eval asks for a GPU even where there is none.
    defaults = {"device": "auto"} if setup.backend == "hf" else {}
    try:
        return get_model(setup.backend).create_from_arg_obj({**defaults, **arguments, "pretrained": setup.model})
    except Exception as error:  # Each model type fails in its own way.
        if isinstance(error, ImportError) and error.name in ("torch", "transformers", "accelerate"):
            raise UserError(INSTALL) from None
        cause = str(error).strip().partition("\n")[0][:300].rstrip(".") or type(error).__name__
        raise UserError(f"Cannot load {setup.model} ({cause}); check --model, --backend and --model-args.") from None


def _identify(setup: Setup) -> object:
    """What identifies a model: its name, its settings and the version of its files.

    The name is not enough, because a checkpoint or a repository can change and keep its name.
    """
    revision = setup.arguments.get("revision", "main")
    names = [setup.model, *filter(None, setup.arguments.values())]
    return setup.backend, setup.model, setup.arguments, [_find_version(name, revision) for name in names]


def _find_version(name: str, revision: str) -> object:
    if (path := Path(name)).exists():
        files = sorted(file for file in (path, *path.glob("**/*")) if file.is_file())
        return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    try:
        cached = [
            try_to_load_from_cache(name, file, revision=revision) for file in ("config.json", "adapter_config.json")
        ]
    except HFValidationError:
        return None
    # The Hub's cache names each folder after its commit.
    return [Path(file).parent.name for file in cached if isinstance(file, str)]


def _score(model: Any, step: Mapping[str, list[Any]]) -> dict[str, list[float]]:
    results = iter(model.loglikelihood([one for letters in step.values() for one in letters], disable_tqdm=True))
    scores = {key: [float(score) for score, _ in islice(results, len(letters))] for key, letters in step.items()}
    if not all(np.isfinite(np.max(found)) for found in scores.values()):
        raise UserError("The model's probabilities are not numbers; try --model-args dtype=float32.")
    return scores


def _choose(question: ExamQuestion, log_probabilities: list[float]) -> ModelAnswer:
    scores = np.array(log_probabilities)
    return ModelAnswer(
        question.item["letters"][scores.argmax()], confidence=float(1 / np.exp(scores - scores.max()).sum())
    )
