"""Write files so that a crash or a full disk leaves the old version whole."""

import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import polars as pl


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a draft's path, and put the draft in `path`'s place if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        yield draft
        if durable:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """As `replacing`, for a folder. `restore_folder` undoes a crash between its two renames."""
    draft, old = path.with_name(f".{path.name}.draft"), _aside(path)
    restore_folder(path)
    for leftover in (draft, old):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        if path.exists():
            path.rename(old)
        draft.rename(path)
    finally:
        restore_folder(path)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


def restore_folder(path: Path) -> None:
    """Put the old folder back if a crash came between the two renames of `replacing_folder`."""
    if _aside(path).exists() and not path.exists():
        _aside(path).rename(path)


def remove_drafts(folder: Path) -> None:
    """Delete what a killed program left half written, anywhere in the folder."""
    for draft in list(folder.rglob(".*.draft")):
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)


def hide_from_git(folder: Path) -> None:
    """Make git ignore the folder, whatever the repository around it says. A .gitignore that is there stays."""
    if not (folder / ".gitignore").exists():
        with replacing(folder / ".gitignore", durable=False) as draft:
            draft.write_text("# Written by imtihan. This folder may hold names and private notes.\n*\n")


def _aside(path: Path) -> Path:
    return path.with_name(f".{path.name}.old")


def write_json(path: Path, value: object, *, durable: bool = True) -> None:
    """Replace the file in one step. Unless `durable` is off, wait until it is on the disk."""
    with replacing(path, durable=durable) as draft:
        draft.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def write_parquet(table: "pl.DataFrame", path: Path, compression: Literal["lz4", "zstd"] = "zstd") -> None:
    """Write a table as Parquet. It is encoded in memory first, because polars reports a full disk as a corrupt file."""
    buffer = io.BytesIO()
    table.write_parquet(buffer, compression=compression, statistics=False)
    path.write_bytes(buffer.getbuffer())


def digest_path(path: Path) -> str | None:
    """The SHA-256 of a file, or of a folder's names and files. None if there is nothing there."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return digest_value({file.relative_to(path).as_posix(): digest_path(file) for file in files})
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_value(value: object) -> str:
    """The SHA-256 of a value's JSON."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def list_files(path: Path, project_folder: Path) -> Iterator[Path]:
    """The file itself, or a folder's files in a fixed order, without hidden ones or what a build writes."""
    if path.is_file():
        yield path
    seen = {(project_folder / name).resolve() for name in ("build", "state")}
    for folder, folders, names in os.walk(path, followlinks=True):
        real = Path(folder).resolve()
        if real in seen or "pyvenv.cfg" in names:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__", "__MACOSX")))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))
