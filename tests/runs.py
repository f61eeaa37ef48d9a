"""Evaluation runs with made-up answers, stored as `imtihan eval` stores them."""

import random
from types import SimpleNamespace

from pipeline.evaluation.exam import digest_release
from pipeline.evaluation.scores import ModelAnswer, score_run, tabulate_answers
from pipeline.evaluation.stored_runs import save_run
from pipeline.release.manifest import MANIFEST, read_manifest
from schemas.evaluation import Board, Setup


def store_run(trial, model, is_right, *, prompt="english", shots=0, confident=False):
    """`is_right` gets an item's place in order of id."""
    project, draw = trial.project, random.Random(model)
    items = [item | {"letters": "ABCD"} for _, item in sorted(trial.items.items()) if item["split"] == "test"]
    choices = [
        ModelAnswer(
            item["correct_key"] if is_right(place) else "AB"[item["correct_key"] == "A"],
            draw.uniform(0.25, 1) if confident else None,
        )
        for place, item in enumerate(items)
    ]
    questions = [SimpleNamespace(item=item, count_examples=lambda: 5) for item in items]
    release = digest_release(read_manifest(project.release / MANIFEST))
    board = Board(release=release, subset="all", items=len(items), test_items=len(items))
    setup = Setup(model=model, backend="hf", arguments={}, prompt=prompt, shots=shots, chat_template=False)
    answers = tabulate_answers(questions, choices, project.profile)
    save_run(project, score_run(answers, board, setup), answers)
