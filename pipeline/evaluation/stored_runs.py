"""What evaluation keeps in state/evaluation/: each model's replies, and each finished run.

A reply is found by the model and the exact text that it was asked. So a changed question, example or prompt is asked
again, while a corrected key only changes the score.
"""

from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import ValidationError

from pipeline.models.reply_database import ReplyDatabase, open_reply_database
from pipeline.project import Project
from pipeline.release.configs import name_config
from pipeline.util.files import digest_value, replacing, write_json, write_parquet
from schemas.errors import UserError
from schemas.evaluation import Run


def open_replies(project: Project, model: str, identity: object) -> AbstractContextManager[ReplyDatabase]:
    """One model's replies. `identity` is all that tells this model from another."""
    path = _locate(project) / "replies" / f"{name_config(Path(model).name)}-{digest_value(identity)[:16]}.sqlite"
    return open_reply_database(path, f"evaluation of {model}")


def save_run(project: Project, run: Run, answers: pl.DataFrame) -> None:
    """Store a finished run, in place of an earlier run with the same setup on the same items."""
    with replacing(_locate_run(project, run, "parquet")) as draft:
        write_parquet(answers, draft)
    write_json(_locate_run(project, run, "json"), run.model_dump())


def read_right_answers(project: Project, run: Run) -> NDArray[np.bool_] | None:
    """Which items the run answered right, in order of id. None if the file of its answers is gone."""
    path = _locate_run(project, run, "parquet")
    if not path.exists():
        return None
    return pl.read_parquet(path, columns=["id", "right"], glob=False).sort("id")["right"].to_numpy()


def read_runs(project: Project) -> list[Run]:
    """Every finished run of the project."""
    runs = []
    for path in sorted((_locate(project) / "runs").glob("*.json")):
        try:
            runs.append(Run.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise UserError(f"{path} is damaged; delete it, and repeat that run from its stored replies.") from None
    return runs


def _locate_run(project: Project, run: Run, extension: str) -> Path:
    key = digest_value([run.board.release, run.board.subset, run.setup.model_dump(exclude_defaults=True)])
    return _locate(project) / "runs" / f"{name_config(Path(run.setup.model).name)}-{key[:16]}.{extension}"


def _locate(project: Project) -> Path:
    return project.state / "evaluation"
