"""A project is a folder: project.toml, a precious state/ and a disposable build/."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from normalization.profiles import load_profile
from pipeline.util.files import restore_folder, write_json
from schemas.errors import UserError
from schemas.profile import Profile
from schemas.project import ProjectSettings
from schemas.settings import parse, read_toml

if TYPE_CHECKING:
    from normalization.labels import Labeller

STATE_FORMAT = 1


@dataclass(frozen=True)
class Request:
    """What one run is asked to do beyond an ordinary build."""

    refresh: bool = False
    repo: str | None = None
    version: str | None = None
    public: bool = False
    dry_run: bool = False


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: ProjectSettings
    request: Request = field(default_factory=Request)

    @cached_property
    def profile(self) -> Profile:
        return load_profile(self.settings.profile, self.folder)

    @cached_property
    def labeller(self) -> "Labeller":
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
        return self.folder / "build"

    @property
    def release(self) -> Path:
        return self.build / "release"

    @property
    def ledger(self) -> Path:
        return self.build / "ledger.parquet"

    @cached_property
    def state(self) -> Path:
        """The state folder, made on first use, and refused if a later version wrote it."""
        marker = self.folder / "state" / "format.json"
        if not marker.exists():
            write_json(marker, {"format": STATE_FORMAT})
        try:
            found = int(json.loads(marker.read_bytes())["format"])
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{marker} is damaged; restore it from a backup.") from None
        if found > STATE_FORMAT:
            raise UserError(f"{marker.parent} has format {found}, from a later imtihan; upgrade imtihan to open it.")
        return marker.parent


def open_project(folder: Path, request: Request | None = None) -> Project:
    file = folder if folder.name == "project.toml" else folder / "project.toml"
    if not file.is_file():
        raise UserError(f"There is no {file}; name a project's folder, or start one with `imtihan init`.")
    return Project(file.parent.resolve(), parse(ProjectSettings, read_toml(file), file), request or Request())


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
        yield
