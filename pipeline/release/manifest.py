"""manifest.json lists every other file of a release with its checksum, so equal manifests mean equal releases."""

from pathlib import Path

from pydantic import ValidationError

from pipeline.util.files import digest_path, write_json
from schemas.release import Manifest

MANIFEST, CARD, STATISTICS = "manifest.json", "README.md", "statistics.json"


def write_manifest(folder: Path, items: int) -> None:
    """List every file that is in the folder now."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    files = {name: str(digest_path(folder / name)) for name in names}
    write_json(folder / MANIFEST, Manifest(generator="imtihan", items=items, files=files).model_dump(), durable=False)


def read_manifest(path: Path) -> Manifest | None:
    """None if there is no such file, or if it is some other program's."""
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
