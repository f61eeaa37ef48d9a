"""Read a whole PDF at once, for a file of keys. The page stages read a source's PDFs page by page instead."""

from pathlib import Path

from pipeline.documents.formats.pdf.child_process import PdfError, call_isolated
from pipeline.documents.formats.pdf.layer import Layer
from pipeline.documents.formats.pdf.layout import lay_out
from pipeline.documents.lines import DAMAGE, Line, Link, Span
from schemas.errors import FileError

COUNT_PAGES = "pipeline.documents.formats.pdf.opening:count_pages"
READ_LAYER = "pipeline.documents.formats.pdf.extraction:read_layer"
IS_EMPTY = "pipeline.documents.formats.pdf.opening:is_empty"


def read_pdf(path: Path) -> list[Line]:
    """The lines of a PDF's text layer. A page that shows something but has no sound layer is one line of DAMAGE."""
    try:
        stored = {
            number: call_isolated(READ_LAYER, path, number) for number in range(1, call_isolated(COUNT_PAGES, path) + 1)
        }
        unread = [number for number, layer in stored.items() if not layer and not call_isolated(IS_EMPTY, path, number)]
    except PdfError as error:
        raise FileError(f"it {error}.") from None
    lines = lay_out({number: Layer.load(layer) for number, layer in stored.items() if layer})
    if not lines:
        raise FileError("it has no text layer that can be trusted; type its text into a DOCX or text file.")
    for number in unread:
        at = next((at for at, line in enumerate(lines) if line.number > number), len(lines))
        lines.insert(at, Line((Span(DAMAGE),), "page", number, Link.APART))
    return lines
