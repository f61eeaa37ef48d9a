"""Look at a few pages of one file: take the text layer if it is sound, and otherwise draw the page.

This is a unit of work for any worker. What it finds is kept in build/pages/, so a new file costs only its own pages.
"""

import json
import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from pipeline.documents.formats.pdf.child_process import OverLimitError, PdfError, call_isolated
from pipeline.documents.formats.pdf.layer import Layer
from pipeline.documents.formats.pdf.whole_file import COUNT_PAGES, IS_EMPTY, READ_LAYER
from pipeline.pages.images import DRAW_PAGE, locate_image, save_image
from pipeline.util.files import digest_value, write_json
from schemas.ledger import Reason
from schemas.profile import Profile

CHUNK_PAGES = 8
# Old fonts for other scripts put their letters in the places of Latin ones. These scripts have no such fonts.
PLAIN_SCRIPTS = ("", "Latn", "Cyrl", "Hans", "Hant", "Jpan", "Kore")
COMMON_ENGLISH = "and are by called following for from how in is not of that the this to was what which who with"
# Shares of a page's words. English has at least so many common words, and at most so many like "vkSj" or "D;k".
MIN_ENGLISH = 0.06
MAX_ODD_WORDS = 0.1
ODD_WORD = re.compile(r"[a-z][A-Z]|[A-Za-z][;\[\]{}|~^@][A-Za-z]")
OTHER_LETTERS = re.compile(r"[^\W\d_A-Za-zÀ-ɏ]{3}")


class LatinRule(NamedTuple):
    """What to do with a layer that has only Latin letters."""

    # If there are any, such a layer is trusted only where these words show it to be English.
    english_words: tuple[str, ...]
    drops_english: bool


def choose_latin_rule(profile: Profile) -> LatinRule:
    """A profile that lists `english_words` has no use for pages that are all English."""
    if listed := profile.pages.english_words:
        return LatinRule(listed, drops_english=True)
    return LatinRule(() if profile.script in PLAIN_SCRIPTS else tuple(COMMON_ENGLISH.split()), drops_english=False)


class Chunk(NamedTuple):
    """Some pages of one file. With no `latin_rule`, they are drawn whatever their layers are like."""

    pdf: Path
    sha256: str
    pages: tuple[int, ...]
    cache: Path
    latin_rule: LatinRule | None


class SurveyedPage(NamedTuple):
    """A page's layer as JSON, or the digest of its image, or the reason why it goes no further."""

    layer: str | None = None
    image: str | None = None
    reason: str | None = None
    cause: str = ""


def cut_chunks(pdf: Path, sha256: str, pages: Sequence[int], cache: Path, rule: LatinRule | None) -> list[Chunk]:
    """Divide some pages of a file into units of work."""
    starts = range(0, len(pages), CHUNK_PAGES)
    return [Chunk(pdf, sha256, tuple(pages[at : at + CHUNK_PAGES]), cache, rule) for at in starts]


def count_pages(pdf: Path) -> int | str:
    """The number of pages, or what is wrong with the file."""
    try:
        return int(call_isolated(COUNT_PAGES, pdf))
    except PdfError as error:
        return f"it {error}"


def survey_chunk(chunk: Chunk) -> list[SurveyedPage]:
    """Look at each page of a chunk, unless an earlier build has."""
    kept = chunk.cache / chunk.sha256 / f"{digest_value([chunk.pages, chunk.latin_rule])}.json"
    try:
        return [SurveyedPage(*fields) for fields in json.loads(kept.read_bytes())]
    except (FileNotFoundError, ValueError):
        surveyed = []
    for page in chunk.pages:
        try:
            surveyed.append(_survey_page(chunk, page))
        except PdfError as error:
            reason = Reason.TOO_LARGE if isinstance(error, OverLimitError) else Reason.UNREADABLE_FILE
            surveyed.append(SurveyedPage(reason=reason.value, cause=f"it {error}"))
    # A failure may have been caused by this computer, and not by the page.
    if not any(page.reason in (Reason.TOO_LARGE, Reason.UNREADABLE_FILE) for page in surveyed):
        write_json(kept, surveyed, durable=False)
    return surveyed


def _survey_page(chunk: Chunk, page: int) -> SurveyedPage:
    blank = SurveyedPage(reason=Reason.BLANK_PAGE.value, cause="it is blank")
    if chunk.latin_rule:
        layer = _read_layer(chunk.pdf, page)
        if layer and (judged := _judge_layer(layer, chunk.latin_rule)):
            return judged
        if not layer and call_isolated(IS_EMPTY, chunk.pdf, page):
            return blank
    jpeg, is_blank = call_isolated(DRAW_PAGE, chunk.pdf, page)
    if is_blank:
        return blank
    save_image(locate_image(chunk.cache, f"{chunk.sha256}/{page}"), jpeg)
    return SurveyedPage(image=sha256(jpeg).hexdigest())


def _read_layer(pdf: Path, page: int) -> str | None:
    """The page's text layer, or None if it is missing or damaged. Such a page may still be drawn for a model."""
    try:
        layer: str | None = call_isolated(READ_LAYER, pdf, page)
    except OverLimitError:
        raise
    except PdfError:
        return None
    return layer


def _judge_layer(stored: str, rule: LatinRule) -> SurveyedPage | None:
    """None if only a model can tell what the page says."""
    if not rule.english_words or OTHER_LETTERS.search(stored):
        return SurveyedPage(layer=stored)
    layer = Layer.load(stored)
    words = " ".join(line.text for line in layer.lines).split()
    common, odd = sum(word.lower() in rule.english_words for word in words), sum(map(bool, map(ODD_WORD.search, words)))
    # A list of keys has no words to judge by.
    if sum(len(word) > 2 and word.isalpha() for word in words) < len(words) / 10 and not odd and len(words) > 20:
        return SurveyedPage(layer=stored)
    if common < MIN_ENGLISH * len(words) or odd > MAX_ODD_WORDS * len(words):
        return None
    if not rule.drops_english:
        return SurveyedPage(layer=stored)
    # The benchmark's own language may be on the page as a picture.
    return (
        None if layer.figures else SurveyedPage(reason=Reason.ENGLISH_ONLY.value, cause="its text layer is all English")
    )
