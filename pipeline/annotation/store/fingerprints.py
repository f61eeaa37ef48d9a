"""Values that change when the store does, so that the runner knows which stages must run again."""

from pipeline.annotation.store.connection import get_mark, open_store
from pipeline.project import Project
from pipeline.util.files import digest_path


def fingerprint_pairs(project: Project) -> object:
    """Changes with the decisions on pairs."""
    with open_store(project) as store:
        return store.execute("SELECT a, b, same FROM pairs ORDER BY a, b").fetchall()


def fingerprint_imports(project: Project) -> object:
    """Changes when an import adds assignments, whose items subsample must then let through."""
    with open_store(project) as store:
        return get_mark(store, "imports")


def fingerprint_assignments(project: Project) -> object:
    """Changes with the assignments."""
    with open_store(project) as store:
        return get_mark(store, "assignments")


def fingerprint_votes(project: Project) -> object:
    """Changes with the votes, in the app or in the votes file, and with the rulings."""
    file = project.settings.annotation.votes
    with open_store(project) as store:
        return get_mark(store, "votes"), file, file and digest_path(project.folder / file)
