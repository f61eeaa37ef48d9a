"""Questions from a dataset on the Hugging Face Hub, or from a local copy of one.

Its files are read as tables. Each row also names its `config` and `split`.
"""

from pathlib import Path
from typing import Self

import polars as pl
from pydantic import Field, model_validator

from normalization.grammar.option_labels import LabelGrammar
from pipeline.project import Project
from pipeline.sources.disk import find_files, read_files, stack
from pipeline.sources.hub.card import CARD, Part, choose_parts, list_parts, read_labels
from pipeline.sources.hub.downloads import HubDownloads, is_inside
from pipeline.sources.rows import finish_rows
from pipeline.sources.table import SUFFIXES, read_table
from pipeline.sources.table.key_columns import read_keys
from pipeline.sources.table.settings import TableSource
from schemas.errors import FileError, UserError


class Settings(TableSource):
    """The settings of the `hub` adapter."""

    repo: str | None = Field(default=None, pattern=r"^(\w[\w.-]*/)?\w[\w.-]*$")
    """The dataset on the Hub, as "owner/name"."""
    path: str | None = None
    """A local copy of a dataset, such as "build/release", in place of `repo`."""
    revision: str = "main"
    """The branch, tag or commit to read."""
    configs: tuple[str, ...] = ()
    """The configs to read. By default each is read, except "all" where there are others."""
    splits: tuple[str, ...] = ()
    """The splits to read. By default each is read, except training splits where there are others."""

    @model_validator(mode="after")
    def need_one_place(self) -> Self:
        """Refuse both `repo` and `path`, and neither."""
        if (self.repo is None) == (self.path is None):
            raise ValueError('give either repo = "owner/name" or the path of a local copy')
        return self


def read(source: Settings, project: Project) -> pl.DataFrame:
    """The ROWS of one source."""
    folder, parts = _download(source, project) if source.repo else _open_copy(source, project)
    grammar = LabelGrammar(project.profile, source.letters)
    first_numbers: set[int] = set()

    def read_one(path: Path, name: str) -> pl.DataFrame:
        frames, firsts = zip(*read_table(path, name, source, grammar), strict=True)
        first_numbers.update(first for first in firsts if first is not None)
        return _label(stack(frames), parts[name], source.repo)

    rows = read_files({name: folder / name for name in parts}, read_one)
    try:
        # All files together: five dev rows alone may not show whether keys count from 0.
        rows = read_keys(rows, grammar, source, min(first_numbers, default=None))
    except FileError as error:
        raise UserError(f'Source "{source.name}": {error}') from None
    return finish_rows(rows, source, project.profile)


def _download(source: Settings, project: Project) -> tuple[Path, dict[str, Part]]:
    store = HubDownloads(project.state / "hub", str(source.repo), source.revision, refresh=project.request.refresh)
    store.fetch([CARD])
    parts = _choose(source, store.folder, list(store.files))
    store.fetch(list(parts))
    store.keep()
    return store.folder, parts


def _open_copy(source: Settings, project: Project) -> tuple[Path, dict[str, Part]]:
    path = project.folder / str(source.path)
    files = list(find_files(path, SUFFIXES, project.folder))
    if path.is_file():
        return path.parent, {part.file: part._replace(config=None) for part in list_parts("", files)}
    return path, _choose(source, path, files)


def _choose(source: Settings, folder: Path, files: list[str]) -> dict[str, Part]:
    card = (folder / CARD).read_text(encoding="utf-8-sig", errors="replace") if (folder / CARD).is_file() else ""
    parts = choose_parts(list_parts(card, files), source.configs, source.splits)
    if not (chosen := {part.file: part for part in parts if is_inside(part.file)}):
        raise UserError(f'Source "{source.name}": the dataset has no {", ".join(SUFFIXES)} file in its configs.')
    return chosen


def _label(frame: pl.DataFrame, part: Part, repo: str | None) -> pl.DataFrame:
    """Fill in labels. The card decides config and split; the row decides subject, level and address."""
    hints = read_labels(part.config) | {"url": repo and f"https://huggingface.co/datasets/{repo}"}
    own = {name: pl.col(name).replace("", None) if name in frame else None for name in (*hints, "config", "split")}
    return frame.with_columns(
        **{name: pl.coalesce(own[name], pl.lit(hint, pl.String)) for name, hint in hints.items()},
        config=pl.coalesce(pl.lit(part.config, pl.String), own["config"]),
        split=pl.coalesce(pl.lit(part.split, pl.String), own["split"]),
    )
