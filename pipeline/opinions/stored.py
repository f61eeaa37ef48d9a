"""state/opinions.parquet: the latest opinion of each model on each copy.

`id` is the copy's lasting id, so an opinion follows its question and lapses when the question's meaning changes.
"""

import polars as pl

from pipeline.project import Project
from pipeline.tables.state import read_state, write_state
from pipeline.util.files import digest_path

# `answer` is an option's text, never its letter, since options are shuffled.
OPINIONS = pl.Schema(dict.fromkeys(("id", "model", "answer", "confidence", "defect"), pl.String))


def read_opinions(project: Project) -> pl.DataFrame:
    """All stored opinions, the oldest first."""
    return read_state(project, "opinions", OPINIONS)


def add_opinions(project: Project, opinions: pl.DataFrame) -> None:
    """Store opinions. Each replaces what its model said earlier about the same copy."""
    from filelock import FileLock

    with FileLock(project.state / "opinions.lock"):
        stored = read_opinions(project)
        both = pl.concat([stored, opinions.select(OPINIONS.names()).cast(OPINIONS)])
        latest = both.unique(["id", "model"], keep="last", maintain_order=True)
        if not latest.equals(stored):
            write_state(project, "opinions", latest)


def fingerprint_opinions(project: Project) -> object:
    """Changes when an opinion is added."""
    return digest_path(project.state / "opinions.parquet")
