"""A project is a folder: project.toml, a precious state/ and a disposable build/."""

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from normalization.profiles import load_profile
from pipeline.migrations import prepare_state
from pipeline.util.files import hide_from_git, remove_drafts, restore_folder
from schemas.errors import UserError
from schemas.profile import Profile
from schemas.project import ProjectSettings
from schemas.settings import parse, read_toml

if TYPE_CHECKING:
    from normalization.labels import Labeller


@dataclass(frozen=True)
class Request:
    """What one run is asked to do beyond an ordinary build."""

    refresh: bool = False
    repo: str | None = None
    version: str | None = None
    public: bool = False
    dry_run: bool = False
    # Publish although some pages still wait for a model.
    partial: bool = False
    # Whether an adapter may pay a model. Only the collect stage sets this.
    may_pay: bool = False


@dataclass(frozen=True)
class Project:
    """A project's folder and settings, and what this run is asked to do with it."""

    folder: Path
    settings: ProjectSettings
    request: Request = field(default_factory=Request)
    # A temporary copy of state/ that is used in its place; see `open_for_reading`.
    state_copy: Path | None = None

    @cached_property
    def profile(self) -> Profile:
        """All that is known about the project's languages."""
        return load_profile(self.settings.profile, self.folder)

    @cached_property
    def labeller(self) -> "Labeller":
        """Reads subjects and levels, with the project's own [labels]."""
        from normalization.labels import Labeller

        return Labeller(self.profile.labels, self.settings.labels)

    @property
    def shown(self) -> str:
        """The shorter of the folder's relative and absolute paths."""
        return min(os.path.relpath(self.folder), str(self.folder), key=len)

    @property
    def typed(self) -> str:
        """The folder as one would type it in a command."""
        return shlex.quote(self.shown)

    @property
    def build(self) -> Path:
        """The folder of everything that a build can make again."""
        return self.folder / "build"

    @property
    def release(self) -> Path:
        """The folder of the files that get published."""
        return self.build / "release"

    @property
    def ledger(self) -> Path:
        """The file that says what became of every row."""
        return self.build / "ledger.parquet"

    @cached_property
    def state(self) -> Path:
        """The state folder. It is made on first use, and upgraded if an earlier version wrote it."""
        folder = self.state_copy or self.folder / "state"
        prepare_state(folder)
        return folder


def open_project(folder: Path, request: Request | None = None) -> Project:
    """Read and check the project.toml in a folder. Nothing is written."""
    file = folder if folder.name == "project.toml" else folder / "project.toml"
    if not file.is_file():
        raise UserError(f"There is no {file}; name a project's folder, or start one with `imtihan init`.")
    return Project(file.parent.resolve(), parse(ProjectSettings, read_toml(file), file), request or Request())


@contextmanager
def open_for_reading(folder: Path) -> Iterator[Project]:
    """Open a project for a command that only reports on it, which must also work on a read-only folder.

    Even reading can need to write: SQLite keeps a log file, and an old format is upgraded. So if state/ cannot be
    written, the command gets a temporary copy of it.
    """
    project = open_project(folder)
    state = project.folder / "state"
    existing = [path for path in (state, state / "annotation.sqlite") if path.exists()]
    if all(os.access(path, os.W_OK) for path in existing or [project.folder]):
        yield project
        return
    with TemporaryDirectory() as temporary:
        copy = Path(temporary, "state")
        for file in filter(Path.is_file, state.rglob("*")):
            target = copy / file.relative_to(state)
            target.parent.mkdir(parents=True, exist_ok=True)
            # Databases and locks are changed in place. Other files are only ever replaced, so a link is enough.
            (shutil.copyfile if ".sqlite" in file.name or file.suffix == ".lock" else os.symlink)(file, target)
        yield replace(project, state_copy=copy)


@contextmanager
def lock_project(project: Project) -> Iterator[None]:
    """Keep every other build of the project out while the block runs."""
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(project.state / "build.lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another build of {project.folder} is running; wait for it to end.") from None
    with lock:
        restore_folder(project.release)
        remove_drafts(project.build)
        for folder in (project.state, project.build):
            hide_from_git(folder)
        yield
