"""What collect depends on and what it stored. A rebuild with no change runs only this, so nothing heavy is imported."""

import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from pipeline.documents.reading_model import BANK_LINES, find_model, fingerprint_line_replies
from pipeline.project import Project
from pipeline.sources.registry import locate_adapter
from pipeline.util.files import digest_path, digest_value, list_files
from schemas.source import SourceEntry

# Settings that hold addresses or selectors, where a stray "/" must not make us read the whole disk.
NEVER_PATHS = ("/", "")


def fingerprint_sources(project: Project) -> object:
    """Each source's settings, files and adapter code."""
    return [
        (entry.model_dump(), _digest_named_files(entry, project), _digest_adapter(entry, project))
        for entry in project.settings.sources
    ]


def fingerprint_reading_model(project: Project) -> object:
    """The model that sorts the unsettled text of banks. None if the project has no bank, or no model at hand."""
    if not any(entry.adapter == "bank" for entry in project.settings.sources):
        return None
    model = find_model(project)
    return (model.name, model.address) if model.can_be_asked else None


def fingerprint_fetched(project: Project) -> object:
    """The state of the stored pages and Hub downloads."""
    fetched = [_stamp(list_files(project.state / name, project.folder)) for name in ("web", "hub")]
    return fetched, fingerprint_line_replies(project, BANK_LINES)


def _digest_named_files(entry: SourceEntry, project: Project) -> object:
    """The files that any of the adapter's settings names, whatever that setting is called."""
    values = (entry.model_extra or {}).values()
    names = [name for value in values for name in (value if isinstance(value, list) else [value])]
    paths = [project.folder / name for name in names if isinstance(name, str) and name not in NEVER_PATHS]
    return [
        (os.path.relpath(file, project.folder), digest_path(file))
        for path in paths
        if os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a selector that is too long for a name)
        for file in list_files(path, project.folder)
    ]


def _digest_adapter(entry: SourceEntry, project: Project) -> object:
    place = locate_adapter(entry, project)
    if isinstance(place, str):
        return None  # The runner covers our own code.
    if isinstance(place, Path):
        code: object = digest_path(place)
    else:
        package = find_spec(place.module.partition(".")[0])
        roots = (package.submodule_search_locations or [str(package.origin)]) if package else []
        files = [file for root in roots for file in list_files(Path(root), project.folder)]
        code = place.value, place.dist and place.dist.version, _stamp(files)
    # Someone else's code may open any file of the project, so each counts, except those that we know to be ours.
    annotation = project.settings.annotation
    ours = {project.folder / name for name in ("project.toml", annotation.votes, annotation.assignments) if name}
    return code, _stamp(file for file in list_files(project.folder, project.folder) if file not in ours)


def _stamp(files: Iterable[Path]) -> str:
    stats = ((file, file.stat()) for file in files if file.exists())
    return digest_value([(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in stats])
