"""Draw a page for a model. This runs only in the child process.

A page is drawn once, straight to the largest size that the model takes, upright, and grey unless it has colour.
"""

import io
from pathlib import Path

import pymupdf
from PIL import Image, ImageChops

from pipeline.documents.formats.pdf.child_process import PdfError
from pipeline.documents.formats.pdf.opening import open_pdf
from pipeline.pages.sizes import fit_page

JPEG_QUALITY = 85
# Shares of the page.
MIN_INK = 0.00005
MIN_COLOUR = 0.001
# Differences in level, of 255.
INK_CONTRAST = 14
COLOUR_CONTRAST = 32


def draw_page(path: Path, number: int) -> tuple[bytes, bool]:
    """A JPEG of a page, and whether the page is blank.

    Paid replies are found again by the JPEG's digest when their file has been saved anew, so change it only for cause.
    """
    document = open_pdf(path)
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
    return jpeg.getvalue(), blank


def _has_colour(image: Image.Image) -> bool:
    small = image.resize((image.width // 4 + 1, image.height // 4 + 1), Image.Resampling.NEAREST)
    red, green, blue = small.split()
    return any(_measure_difference(green, other, COLOUR_CONTRAST) > MIN_COLOUR for other in (red, blue))


def _has_ink(grey: Image.Image) -> bool:
    """Whether anything is printed on the page.

    Ink is judged against the paper around it, so a faint page is not blank and a dark empty one is.
    """
    small = grey.reduce(2)
    paper = small.reduce(16).resize(small.size, Image.Resampling.BILINEAR)
    return _measure_difference(small, paper, INK_CONTRAST) > MIN_INK


def _measure_difference(one: Image.Image, other: Image.Image, contrast: int) -> float:
    return sum(ImageChops.difference(one, other).histogram()[contrast:]) / (one.width * one.height)
