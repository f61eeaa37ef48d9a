"""Notice files that lie in a source's folder and that no source reads, such as a PDF among Word files."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.project import Project
from pipeline.util.files import list_files
from pipeline.util.terminal import phrase_count

# Kinds of file that usually hold questions. A folder's text, Markdown and JSON files are often something else.
ADAPTERS = {".pdf": "pdf"} | dict.fromkeys((".docx", ".odt", ".rtf", ".gift"), "bank")
ADAPTERS |= dict.fromkeys((".csv", ".tsv", ".xlsx"), "table")


def describe_unread_files(project: Project) -> Iterator[str]:
    """A sentence for each source and adapter, which says what to add to project.toml."""
    named: list[tuple[str, str, Path]] = [
        (source.name, source.adapter, (project.folder / value).resolve())
        for source in project.settings.sources
        for setting in ("path", "keys")
        if isinstance(value := (source.model_extra or {}).get(setting), str)
    ]
    assignments = project.settings.annotation.assignments
    known = {path for _, _, path in named} | {(project.folder / (assignments or "")).resolve()}
    for name, own, folder in named:
        files = list(list_files(folder, project.folder)) if own in ADAPTERS.values() and folder.is_dir() else []
        for adapter in dict.fromkeys(ADAPTERS.values()):
            folders = [path for _, other, path in named if other == adapter]
            unread = [
                file
                for file in files
                if ADAPTERS.get(file.suffix.lower()) == adapter
                and file not in known
                and not any(map(file.is_relative_to, folders))
            ]
            if unread:
                yield (
                    f'Source "{name}" does not read {phrase_count(len(unread), "file")} in its folder, such as '
                    f'{unread[0].name}. To read them, add a source with the same path and adapter = "{adapter}".'
                )
