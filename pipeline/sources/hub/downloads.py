"""Keep a Hub dataset's files, all from one commit, so that a rebuild needs no network.

<folder>/listing.json     {"commit": ..., "files": {name: size}}
<folder>/<commit>/...     the files that were needed
"""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from pipeline.util import limits
from pipeline.util.files import write_json
from pipeline.util.terminal import show_progress
from schemas.errors import UserError

TIMEOUT_SECONDS = 30


class HubDownloads:
    """The files of one commit of a dataset, kept under `root`."""

    def __init__(self, root: Path, repo: str, revision: str, *, refresh: bool) -> None:
        self.repo = repo
        self.listing = root / quote(f"{repo}@{revision}", safe="@") / "listing.json"
        try:
            self.kept = json.loads(self.listing.read_bytes())
        except (OSError, ValueError):
            self.kept = None
        self.current = self._ask(revision) if refresh or not self.kept else self.kept
        self.files: dict[str, int] = self.current["files"]
        self.folder: Path = self.listing.with_name(self.current["commit"])

    def fetch(self, names: Sequence[str]) -> None:
        """Download those of these files that the dataset has and that are not stored yet."""
        missing = [name for name in names if name in self.files and not (self.folder / name).is_file()]
        if not missing:
            return
        for name in missing:
            if self.files[name] > limits.MAX_FILE_BYTES:
                raise UserError(
                    f"{name} in {self.repo} is over the limit of {limits.MAX_FILE_BYTES:,} bytes; "
                    "leave it out with `configs` or `splits`."
                )
        with self._connect() as api, show_progress(self.repo, len(missing)) as advance:
            for name in missing:
                # The client writes elsewhere and renames, so a file that is here is whole.
                api.hf_hub_download(
                    self.repo, name, repo_type="dataset", revision=self.folder.name, local_dir=self.folder
                )
                advance(1)

    def keep(self) -> None:
        """Make this commit the one that rebuilds read. Until now, a failed refresh leaves the old one in force."""
        if self.current != self.kept:
            write_json(self.listing, self.current)
            for other in self.listing.parent.iterdir():
                if other.is_dir() and other != self.folder:
                    shutil.rmtree(other)

    def _ask(self, revision: str) -> dict[str, Any]:
        with self._connect() as api:
            info = api.dataset_info(self.repo, revision=revision, files_metadata=True, timeout=TIMEOUT_SECONDS)
        if not re.fullmatch(r"[0-9a-f]{40,64}", info.sha or ""):
            raise UserError(f"The Hub named no commit of {self.repo}; try again later.")
        files = {file.rfilename: file.size or 0 for file in info.siblings or () if is_inside(file.rfilename)}
        return {"commit": info.sha, "files": files}

    @contextmanager
    def _connect(self) -> Iterator[Any]:
        from huggingface_hub import errors
        from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

        from pipeline.util.hub_client import make_client

        try:
            yield make_client()
        except errors.GatedRepoError:
            raise UserError(f"{self.repo} is gated; accept its terms on the Hub, and set HF_TOKEN.") from None
        except errors.RevisionNotFoundError:
            raise UserError(f"{self.repo} has no such revision; check the `revision` setting.") from None
        except errors.RepositoryNotFoundError:
            raise UserError(
                f"The Hub has no dataset {self.repo}; check its name, or set HF_TOKEN if it is private."
            ) from None
        except (OSError, ValueError, RuntimeError, httpx.HTTPError) as error:
            cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
            raise UserError(
                f"Cannot download {self.repo} ({cause}); try again, or set `path` to a local copy."
            ) from None


def is_inside(name: str) -> bool:
    """Whether a file's name stays inside the dataset's folder."""
    path = PurePosixPath(name.replace("\\", "/"))
    return not path.is_absolute() and ".." not in path.parts
