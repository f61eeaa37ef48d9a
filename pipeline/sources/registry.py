"""Find a source's adapter: one of ours, a Python file beside project.toml, or an installed entry point.

An adapter is a module with an optional `Settings` class and one of these ways to report:

    discover(source, fetch) and parse(page)   pages, and the questions on one; the way for your own adapters
    crawl(source, fetch)                      each page with its questions, where they decide the next page
    read(source, project)                     a whole table of rows
    find_documents(source, fetch)             PDFs, for the page stages

Finding an adapter imports nothing, so that a build with no change stays quick.
"""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from normalization.language import find_language, index_languages
from pipeline.project import Project
from schemas.candidate import Fetch, Snapshot
from schemas.errors import UserError, suggest
from schemas.settings import parse
from schemas.source import Source, WebSource

SHIPPED = ("bank", "hub", "pdf", "site", "table")
ENTRY_POINTS = "imtihan.adapters"
# In this order, so that a user's helper which happens to be named `read` is not taken for the adapter's way.
WAYS = (("discover", "parse"), ("crawl",), ("find_documents",), ("read",))


@dataclass(frozen=True)
class Opened:
    """A source whose settings its adapter has accepted."""

    source: Source
    adapter: ModuleType
    # The first function of its way to report.
    way: str


def locate_adapter(source: Source, project: Project) -> str | Path | EntryPoint:
    """A shipped module's name, the user's file, or an entry point."""
    name = source.adapter
    if name in SHIPPED:
        return f"pipeline.sources.{name}"
    file = project.folder / f"{name.removesuffix('.py')}.py"
    if file.is_file():
        return file
    installed = entry_points(group=ENTRY_POINTS)
    if name in installed.names:
        return installed[name]
    known = [*SHIPPED, *sorted(installed.names), *sorted(path.stem for path in project.folder.glob("*.py"))]
    raise UserError(f'Source "{source.name}": there is no adapter "{name}"; {suggest(name, known)}')


def open_source(entry: Source, project: Project) -> Opened:
    """Load a source's adapter, and check the source's settings against it."""
    where = f'Source "{entry.name}"'
    adapter = _import_adapter(locate_adapter(entry, project), where)
    way = next((names[0] for names in WAYS if all(hasattr(adapter, name) for name in names)), None)
    if way is None:
        raise UserError(f"{where}: {entry.adapter} must define discover(source, fetch) and parse(page).")
    model = getattr(adapter, "Settings", WebSource)
    if not (isinstance(model, type) and issubclass(model, Source)):
        raise UserError(f"{where}: the Settings of {entry.adapter} must subclass schemas.source.WebSource.")
    if way != "read" and not issubclass(model, WebSource):
        model = type("Settings", (model, WebSource), {}) if model is not Source else WebSource
    source: Source = parse(model, entry.model_dump(exclude_unset=True), where)
    languages = project.profile.languages
    if source.language is not None and not find_language(source.language, index_languages(project.profile, {})):
        raise UserError(
            f'{where}: the profile has no language "{source.language}"; {suggest(source.language, languages)}'
        )
    if isinstance(source, WebSource):
        _check_addresses(source, where)
    return Opened(source, adapter, way)


def find_source(name: str, project: Project) -> Source:
    """The project's source of that name."""
    entries = {entry.name: entry for entry in project.settings.sources}
    if name not in entries:
        raise UserError(f'There is no source "{name}"; {suggest(name, entries)}')
    return entries[name]


def bind_parse(adapter: ModuleType, source: Source, fetch: Fetch) -> Callable[[Snapshot], Iterable[object]]:
    """An adapter's `parse`, ready for a page. After the page it may take `fetch`, and the source under any name."""
    names = list(inspect.signature(adapter.parse).parameters)[1:]
    given = [fetch if name == "fetch" else source for name in names[: 2 if "fetch" in names[:2] else 1]]
    return lambda page: adapter.parse(page, *given)


def describe_crash(error: Exception, file: str | None) -> str:
    """An exception from someone's adapter, with the last line of their file that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    place = f" at {Path(file).name}, line {lines[-1]}" if file and lines else ""
    return f"{type(error).__name__}{place}: {' '.join(str(error).split())[:300]}"


def _check_addresses(source: WebSource, where: str) -> None:
    from pipeline.web.errors import FetchError
    from pipeline.web.scope import parse_host, parse_url

    for setting, read, names in (("url", parse_url, source.starts), ("hosts", parse_host, source.hosts)):
        for name in names:
            try:
                read(name)
            except FetchError as error:
                raise UserError(f"{where}: {setting}: {error}.") from None


def _import_adapter(place: str | Path | EntryPoint, where: str) -> ModuleType:
    if isinstance(place, str):
        return import_module(place)
    try:
        adapter: ModuleType = _run_file(place) if isinstance(place, Path) else place.load()
    except Exception as error:
        raise UserError(f"{where}: its adapter does not load ({describe_crash(error, str(place))}).") from None
    return adapter


def _run_file(file: Path) -> ModuleType:
    # Not an import: cached bytecode would miss an edit of equal length made within the same second.
    module = ModuleType(f"imtihan_adapter_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    # Last on the path, so that it can import its neighbours and they cannot hide a library.
    sys.path.append(str(file.parent))
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    finally:
        sys.path.remove(str(file.parent))
    return module
