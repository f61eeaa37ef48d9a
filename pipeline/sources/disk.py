"""Find a source's files and read them. One bad file in a folder is a ledger row, and the others go on."""

import gc
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import polars as pl

from pipeline.sources.rows import Rejected, gather
from pipeline.util import limits
from pipeline.util.files import list_files
from schemas.errors import FileError, UserError, suggest
from schemas.ledger import Reason

# Formats that people bring and we do not read. In a folder they are reported, so that no question is lost unseen.
SAVE_AS = dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "XLSX") | {".doc": "DOCX"}
Read = TypeVar("Read")


def find_files(path: Path, suffixes: Collection[str], project_folder: Path) -> dict[str, Path]:
    """The file at `path`, or those of the right kinds in that folder, by names that give away no local path."""
    if path.is_file():
        return {path.name: path}
    if not path.is_dir():
        beside = sorted(file.name for file in path.parent.iterdir()) if path.parent.is_dir() else []
        hint = suggest(path.name, beside)
        raise UserError(f"There is no file or folder {path}; {hint if hint.endswith('?') else 'check the path.'}")
    files = {
        file.relative_to(path).as_posix(): file
        for file in list_files(path, project_folder)
        # Office leaves a "~$" file beside each document that is open.
        if file.suffix.lower() in (*suffixes, *SAVE_AS) and not file.name.startswith("~$")
    }
    if not files:
        raise UserError(f"The folder {path} has no {', '.join(suffixes)} file; check the path.")
    return dict(sorted(files.items()))


def read_files(files: dict[str, Path], read_one: Callable[[Path, str], pl.DataFrame]) -> pl.DataFrame:
    """Join the unfinished rows that `read_one(path, name)` gives. If no file can be read, the source is broken."""
    frames, faults = [], []
    for name, path in files.items():
        try:
            frame = read_checked(path, partial(read_one, path, name))
            if frame.is_empty():
                raise FileError("it holds no questions.", Reason.NO_QUESTIONS)
            frames.append(frame)
        except FileError as error:
            faults.append(f"{name}: {error}")
            frames.append(gather([Rejected(name, str(error), error.reason)]))
    if len(faults) == len(files):
        raise UserError(faults[0])
    return stack(frames)


def stack(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Join frames whose columns may differ."""
    return pl.concat(frames, how="diagonal_relaxed")


def read_checked(path: Path, read: Callable[[], Read]) -> Read:
    """Call `read` if the file is of a kind and size that we take. Any fault is a FileError."""
    if kind := SAVE_AS.get(path.suffix.lower()):
        raise FileError(f"{path.suffix} files cannot be read; save it as {kind}.")
    # A reader makes millions of small objects and no cycles. Searching them again and again grows faster than the file.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        _check_size(path.stat().st_size)
        return read()
    except OSError as error:
        raise FileError(f"it cannot be read ({error.strerror or 'damaged'}); check the file.") from None
    finally:
        if was_collecting:
            gc.enable()


def _check_size(size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise FileError(
            f"it has {size:,} bytes and the limit is {limits.MAX_FILE_BYTES:,}; split it into a folder of files.",
            Reason.TOO_LARGE,
        )
