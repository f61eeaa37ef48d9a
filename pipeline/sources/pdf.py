"""Find exam PDFs in a file or folder. The page stages read them."""

import os
from collections.abc import Iterator
from pathlib import Path

from pipeline.files import digest_path
from pipeline.project import Project
from pipeline.sources.fingerprint import list_files
from schemas.errors import UserError
from schemas.source import WebSource


class Settings(WebSource):
    path: str


def find_documents(source: Settings, project: Project) -> Iterator[dict[str, str | None]]:
    root = project.folder / source.path
    if not root.exists():
        raise UserError(f'Source "{source.name}": there is no {root}.')
    for file in list_files(root, project.folder):
        if file == root or file.suffix.lower() == ".pdf":
            hint = " / ".join(Path(os.path.relpath(file, root.parent)).with_suffix("").parts)
            yield {
                "source": source.name,
                "sha256": digest_path(file),
                "path": Path(os.path.relpath(file, project.folder)).as_posix(),
                "document": file.name,
                "subject": source.subject or hint,
                "level": source.level or hint,
            }
