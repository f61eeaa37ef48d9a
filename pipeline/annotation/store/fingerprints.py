"""Values that change when the store does, so that the runner knows which stages must run again."""

from typing import TYPE_CHECKING

from pipeline.annotation.store.connection import get_mark, open_store, read_frame
from pipeline.project import Project
from pipeline.util.files import digest_path

if TYPE_CHECKING:
    import polars as pl


def read_pair_decisions(project: Project) -> "pl.DataFrame":
    import polars as pl

    with open_store(project) as store:
        return read_frame(store, "pairs ORDER BY a, b", a=pl.String, b=pl.String, same=pl.Boolean)


def fingerprint_pairs(project: Project) -> object:
    with open_store(project) as store:
        return store.execute("SELECT a, b, same FROM pairs ORDER BY a, b").fetchall()


def fingerprint_imports(project: Project) -> object:
    """Changes when an import adds assignments, whose items subsample must then let through."""
    with open_store(project) as store:
        return get_mark(store, "imports")


def fingerprint_assignments(project: Project) -> object:
    with open_store(project) as store:
        return get_mark(store, "assignments")


def fingerprint_votes(project: Project) -> object:
    file = project.settings.annotation.votes
    with open_store(project) as store:
        marks = get_mark(store, "assignments"), get_mark(store, "votes")
    # Label overrides also say what an annotator's subdomain edit means.
    return marks, file, file and digest_path(project.folder / file), project.settings.labels.model_dump()
