"""Everything that opens a PDF. It runs only in the child processes of `workers.call_isolated`.

A page is drawn once, straight to the largest size that the model takes, upright, and grey unless it has colour.
"""

import hashlib
import io
import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import pymupdf
from PIL import Image, ImageChops

from pipeline.pages.layer import Artwork, Layer, make_layer
from pipeline.pages.sizes import fit_page
from pipeline.pages.spans import Box, Span
from pipeline.pages.workers import PdfError

MAX_BYTES = 1 << 30
MAX_PAGES = 10_000
JPEG_QUALITY = 85
# Shares of the page.
MIN_INK = 0.00005
MIN_COLOUR = 0.001
# Differences in level, of 255.
INK_CONTRAST = 14
COLOUR_CONTRAST = 32
TEXT_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP

pymupdf.TOOLS.mupdf_display_errors(False)


def count_pages(path: Path) -> int:
    return len(_open(path))


def _open(path: Path) -> pymupdf.Document:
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


def read_layer(path: Path, number: int) -> Layer | None:
    """The page's text, if it is sound."""
    page = _open(path)[number - 1]
    if not page.get_fonts():
        return None
    turn = page.rotation_matrix if page.rotation else None

    def place(rectangle: tuple[float, ...]) -> Box:
        return Box(*(pymupdf.Rect(rectangle) * turn if turn else rectangle))

    # Where "rightwards" points before the page is turned.
    across = {0: (1, 0), 90: (0, -1), 180: (-1, 0), 270: (0, 1)}[page.rotation]
    spans, slanted, art = [], 0, Artwork([], [], [], [], [], [])
    text = page.get_textpage(flags=TEXT_FLAGS | pymupdf.TEXT_PRESERVE_IMAGES)
    art.pictures.extend(place(picture["bbox"]) for picture in text.extractIMGINFO())
    if art.pictures:
        # Listing the lines would otherwise encode each picture.
        text = page.get_textpage(flags=TEXT_FLAGS)
    lines = _list_lines(text.extractDICT())
    # Reading letter by letter is several times as slow.
    uneven = any(_is_uneven(span, place(span["bbox"])) for line in lines for span in line["spans"])
    for line in _list_lines(text.extractRAWDICT()) if uneven else lines:
        upright = line["dir"][0] * across[0] + line["dir"][1] * across[1] >= 0.99
        for span in _split_spans(line) if uneven else line["spans"]:
            if not span["alpha"] and span["text"].strip():
                return None
            if not upright:
                slanted += len(span["text"])
                continue
            baseline = (pymupdf.Point(span["origin"]) * turn if turn else span["origin"])[1]
            bold = bool(span["flags"] & pymupdf.TEXT_FONT_BOLD)
            spans.append(Span(span["text"], place(span["bbox"]), baseline, span["size"], bold))
        if not upright:
            art.turned.append(place(line["bbox"]))
    # A little slanted text is a watermark. More is a page on its side.
    if slanted > sum(len(span.text) for span in spans) / 2:
        return None

    for drawing in page.get_cdrawings():
        box = place(drawing["rect"])
        if any(map(_is_curved, drawing["items"])):
            art.curves.append(box)
        elif box.bottom - box.top < 2 < box.right - box.left:
            art.rules.append(box)
        elif box.right - box.left < 2 < box.bottom - box.top:
            art.walls.append(box)
        elif "s" in drawing["type"] and box.bottom - box.top > 2:
            art.frames.append(box)
    return make_layer(Box(*page.rect), spans, art)


def _list_lines(text: dict[str, Any]) -> list[dict[str, Any]]:
    return [line for block in text["blocks"] for line in block.get("lines", ())]


def _is_uneven(span: dict[str, Any], box: Box) -> bool:
    """Whether it is taller than its font. MuPDF makes one span of letters of one size that stand at two heights."""
    return bool(box.bottom - box.top > (max(1, span["ascender"] - span["descender"]) + 0.1) * span["size"])


def _split_spans(line: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """At each change of height, which on a turned page is measured across it."""
    axis = abs(round(line["dir"][0]))
    for span in line["spans"]:
        for _, group in groupby(span["chars"], key=lambda letter: round(letter["origin"][axis], 1)):
            letters = list(group)
            left, top, right, bottom = zip(*(letter["bbox"] for letter in letters), strict=True)
            text, box = "".join(letter["c"] for letter in letters), (min(left), min(top), max(right), max(bottom))
            yield span | {"text": text, "bbox": box, "origin": letters[0]["origin"]}


def _is_curved(stroke: tuple[str, tuple[float, float], tuple[float, float]]) -> bool:
    """Whether it is more than the upright lines and boxes of a table."""
    if stroke[0] == "l":
        return min(abs(start - end) for start, end in zip(stroke[1], stroke[2], strict=True)) > 1
    return stroke[0] == "c"


def draw_page(path: Path, number: int) -> tuple[bytes, str | None]:
    """A JPEG, and the digest of its pixels, which is None for a blank page."""
    document = _open(path)
    pymupdf.TOOLS.reset_mupdf_warnings()
    page = document[number - 1]
    width, height = fit_page(page.rect.width, page.rect.height)
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(width / page.rect.width, height / page.rect.height))
    image = Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples_mv)
    if page.get_images():
        # Decoded scans would otherwise pile up in MuPDF's cache.
        pymupdf.TOOLS.store_shrink(100)

    grey = image.convert("L")
    if not _has_colour(image):
        image = grey
    blank = not _has_ink(grey)
    if blank and (document.is_repaired or pymupdf.TOOLS.mupdf_warnings()):
        raise PdfError("is damaged: nothing on it can be drawn")
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=JPEG_QUALITY)
    return jpeg.getvalue(), None if blank else hashlib.sha256(image.tobytes()).hexdigest()


def _has_colour(image: Image.Image) -> bool:
    small = image.resize((image.width // 4 + 1, image.height // 4 + 1), Image.Resampling.NEAREST)
    red, green, blue = small.split()
    return any(_measure_difference(green, other, COLOUR_CONTRAST) > MIN_COLOUR for other in (red, blue))


def _has_ink(grey: Image.Image) -> bool:
    """Ink is judged against the paper around it, so a faint page is not blank and a dark empty one is."""
    small = grey.reduce(2)
    paper = small.reduce(16).resize(small.size, Image.Resampling.BILINEAR)
    return _measure_difference(small, paper, INK_CONTRAST) > MIN_INK


def _measure_difference(one: Image.Image, other: Image.Image, contrast: int) -> float:
    return sum(ImageChops.difference(one, other).histogram()[contrast:]) / (one.width * one.height)
