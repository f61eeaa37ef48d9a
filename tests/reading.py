"""Run a file adapter on a folder, as collect does."""

from pipeline.project import Project, Request
from schemas.project import ProjectSettings
from schemas.settings import parse


def read_source(adapter, folder, *, profile="kazakh", refresh=False, **settings):
    entry = {"name": "s", "adapter": adapter.__name__.rpartition(".")[2], **settings}
    project = Project(folder, ProjectSettings(name="p", profile=profile, sources=[entry]), Request(refresh=refresh))
    return adapter.read(parse(adapter.Settings, entry, "s"), project)


def read_content(adapter, folder, name, content, **settings):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_source(adapter, folder, path=name, **settings)


def summarize(rows):
    """(question, options, marked) for a row that goes on, and the reason for one that does not."""
    return [row["reason"] or (row["question"], row["options"], row["marked"]) for row in rows.iter_rows(named=True)]
