"""Look at a few pages of one file: take the text layer if it is sound, and otherwise draw the page.

This is a unit of work for any worker. What it finds is kept in build/pages/, so a new file costs only its own pages.
"""

import json
import re
from pathlib import Path
from typing import NamedTuple

from pipeline.pages.images import locate_image, save_image
from pipeline.pages.layer import Layer
from pipeline.pages.workers import OverLimitError, PdfError, call_isolated
from pipeline.util.files import digest_value, write_json
from schemas.ledger import Reason

# The share of a page's words that common English words make up, at the least, if it is English.
MIN_ENGLISH = 0.06


class Chunk(NamedTuple):
    pdf: Path
    sha256: str
    pages: tuple[int, ...]
    cache: Path
    english_words: tuple[str, ...]
    use_layers: bool


class Sighting(NamedTuple):
    layer: str | None = None
    pixels: str | None = None
    reason: str | None = None
    cause: str = ""


def count_pages(pdf: Path) -> int | str:
    """The number of pages, or what is wrong with the file."""
    try:
        return int(call_isolated("count_pages", pdf))
    except PdfError as error:
        return f"it {error}"


def survey_chunk(chunk: Chunk) -> list[Sighting]:
    kept = chunk.cache / chunk.sha256 / f"{digest_value([chunk.pages, chunk.english_words, chunk.use_layers])}.json"
    try:
        return [Sighting(*fields) for fields in json.loads(kept.read_bytes())]
    except (FileNotFoundError, ValueError):
        sightings = []
    for page in chunk.pages:
        try:
            sightings.append(_survey_page(chunk, page))
        except PdfError as error:
            reason = Reason.TOO_LARGE if isinstance(error, OverLimitError) else Reason.UNREADABLE_FILE
            sightings.append(Sighting(reason=reason.value, cause=f"it {error}"))
    # A failure may have been the machine's.
    if not any(sighting.reason in (Reason.TOO_LARGE, Reason.UNREADABLE_FILE) for sighting in sightings):
        write_json(kept, sightings, durable=False)
    return sightings


def _survey_page(chunk: Chunk, page: int) -> Sighting:
    layer: Layer | None = call_isolated("read_layer", chunk.pdf, page) if chunk.use_layers else None
    if layer:
        text = " ".join(line.text for line in layer.lines).lower()
        if not chunk.english_words or re.search("[\N{CYRILLIC SMALL LETTER A}-\N{CYRILLIC SMALL LETTER YA}]{3}", text):
            return Sighting(layer=json.dumps(vars(layer), ensure_ascii=False))
        # Latin letters alone prove nothing: old Urdu fonts put their glyphs there, and the Urdu may be a picture.
        words = text.split()
        if not layer.figures and sum(word in chunk.english_words for word in words) >= MIN_ENGLISH * len(words):
            return Sighting(reason=Reason.ENGLISH_ONLY.value, cause="its text layer is all English")
    jpeg, pixels = call_isolated("draw_page", chunk.pdf, page)
    if pixels is None:
        return Sighting(reason=Reason.BLANK_PAGE.value, cause="it is blank")
    save_image(locate_image(chunk.cache, f"{chunk.sha256}/{page}"), jpeg)
    return Sighting(pixels=pixels)
