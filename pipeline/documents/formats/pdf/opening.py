"""Open a PDF, within limits. This runs only in the child process."""

import os
from functools import lru_cache
from pathlib import Path

import pymupdf

from pipeline.documents.formats.pdf.child_process import PdfError

MAX_BYTES = 1 << 30
MAX_PAGES = 10_000


def count_pages(path: Path) -> int:
    """The number of pages in a PDF."""
    return len(open_pdf(path))


def open_pdf(path: Path) -> pymupdf.Document:
    """Open a PDF, or raise `PdfError`. The latest file stays open for the next call."""
    try:
        status = path.stat()
    except OSError as error:
        raise PdfError(f"cannot be opened ({error.strerror})") from None
    if status.st_size > MAX_BYTES:
        raise PdfError(f"is over {MAX_BYTES >> 30} GB; split it")
    return _open_version(path, status.st_mtime_ns)


@lru_cache(maxsize=1)
def _open_version(path: Path, modified: int) -> pymupdf.Document:
    try:
        document = pymupdf.open(path, filetype="pdf")
    except pymupdf.FileDataError:
        raise PdfError("is not a PDF, or is damaged") from None
    # MuPDF opens a saved error page too, and mends a half-downloaded file with blank pages.
    if not document.is_pdf:
        raise PdfError("is not a PDF; it may be a saved web page")
    if document.needs_pass:
        raise PdfError("needs a password")
    if document.is_repaired and not _has_ending(path):
        raise PdfError("is cut short; fetch it again")
    if not len(document):
        raise PdfError("has no pages")
    if len(document) > MAX_PAGES:
        raise PdfError(f"has over {MAX_PAGES:,} pages; split it")
    return document


def _has_ending(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1024))
        return b"%%EOF" in file.read()


def is_empty(path: Path, number: int) -> bool:
    """Whether nothing at all is drawn on a page, counted from 1. This is far quicker than drawing it to see."""
    document = open_pdf(path)
    pymupdf.TOOLS.reset_mupdf_warnings()
    page = document[number - 1]
    kinds = {kind for kind, *_ in page.get_bboxlog()}
    is_bare = (
        kinds <= {"fill-text", "fill-path"}
        and not ("fill-text" in kinds and page.get_text().strip())
        and not ("fill-path" in kinds and any(path.get("fill") != (1, 1, 1) for path in page.get_cdrawings()))
    )
    return is_bare and not document.is_repaired and not pymupdf.TOOLS.mupdf_warnings()
