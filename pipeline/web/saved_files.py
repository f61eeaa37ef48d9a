"""Read the pages that a source keeps as files in the project."""

import os
from pathlib import Path

from pipeline.util.files import list_files
from pipeline.web.credits import forget_names
from pipeline.web.errors import FetchError
from pipeline.web.scope import is_web_address
from pipeline.web.wire import TooLargeError
from schemas.candidate import Snapshot
from schemas.errors import UserError
from schemas.source import WebSource

HTML = (".html", ".htm", ".xhtml")


class SavedFiles:
    """The files that one source may read. Their names are relative to the project's `folder`."""

    def __init__(self, source: WebSource, folder: Path) -> None:
        self._source, self._folder = source, folder

    def find(self, suffixes: tuple[str, ...]) -> list[Path]:
        """The file that the source's `path` names, or the files of these kinds in that folder."""
        root = self._folder / (self._source.path or "")
        if not root.exists():
            raise UserError(f"there is no file or folder {root}; check its path.")
        return [file for file in list_files(root, self._folder) if file == root or file.suffix.lower() in suffixes]

    def name(self, file: Path) -> str:
        """A file's name, which shows nothing of the folders above the project."""
        return Path(os.path.relpath(file, self._folder)).as_posix()

    def allows(self, address: str) -> bool:
        """Whether `address` is such a file. A link that an adapter passes on from a web page must never open one."""
        if is_web_address(address):
            return False
        has_site = self._source.starts or self._source.hosts
        return self._is_under(address, self._source.path) or (not has_site and self._is_under(address, "."))

    def read(self, name: str) -> Snapshot:
        """A file as a page. Raises FetchError."""
        file = self._folder / name
        try:
            if file.stat().st_size > self._source.max_bytes:
                raise TooLargeError(self._source.max_bytes)
            body = file.read_bytes()
        except OSError as error:
            raise FetchError(f"the file cannot be read ({error.strerror})") from None
        return Snapshot(url=name, body=forget_names(body) if file.suffix.lower() in HTML else body)

    def _is_under(self, address: str, folder: str | None) -> bool:
        path, root = (Path(os.path.normpath(self._folder / name)) for name in (address, folder or ""))
        return folder is not None and path.is_relative_to(root)
