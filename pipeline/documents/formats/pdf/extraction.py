"""Ask MuPDF for the text and the drawings of one page. This runs only in the child process."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import pymupdf

from pipeline.documents.formats.pdf.artwork import Artwork, join_rules, join_walls, measure_area, name_levels
from pipeline.documents.formats.pdf.backdrop import Backdrop
from pipeline.documents.formats.pdf.opening import open_pdf
from pipeline.documents.formats.pdf.order import drop_repeats, fill_holes, is_interleaved
from pipeline.documents.formats.pdf.page_text import MAX_PICTURE_AREA, make_layer
from pipeline.documents.formats.pdf.rows import PrintedPiece
from pipeline.documents.formats.pdf.soundness import OLD_FONT
from pipeline.documents.formats.styles import name_colour
from pipeline.documents.formats.symbols import PRIVATE, read_bullet, read_private_symbols, read_symbols
from pipeline.documents.lines import DAMAGE, Box, Span

# A span or a line, as MuPDF gives it.
Found = dict[str, Any]
Place = Callable[[Any], Box]
PLAIN_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
# With styles, MuPDF gives a letter that is drawn twice only once, and as bold.
TEXT_FLAGS = PLAIN_FLAGS | pymupdf.TEXT_COLLECT_STYLES
# In a span's "char_flags": bold, and drawn with an outline.
HEAVY_LETTERS = 8 | 32
HEAVY_FONT = re.compile(r"(?i)bold|black|heavy|demi|-medi\b|^(cm|sf)bx")
# The operators that paint a path or place a picture.
PAINTING = re.compile(rb"[\s\0](?:[fFSsBb]\*?|Do|BI)[\s\0/<\[(%]")
# Where "rightwards" points before the page is turned.
ACROSS = {0: (1, 0), 90: (0, -1), 180: (-1, 0), 270: (0, 1)}
# TeX draws an accent and then its letter.
ACCENTS = dict(zip("´¨ˆ˜˘ˇ¸", "\u0301\u0308\u0302\u0303\u0306\u030c\u0327", strict=True))
ACCENTED = re.compile(f"([{''.join(ACCENTS)}])([A-Za-zı])")
# A page with less text than this over a large picture is a scan with a stamp.
FEWEST_OVER_BACKGROUND = 200
# A page with more lines, once those that continue each other are joined, is a drawing.
MAX_STRAIGHT_LINES = 3000


def read_layer(path: Path, number: int) -> str | None:
    """The layer of a page, counted from 1, as `Layer.dump` writes it. None if it has no text that can be trusted."""
    document = open_pdf(path)
    page = document[number - 1]
    contents = page.read_contents()
    if b"BT" not in contents and not page.get_fonts():
        return None
    turn, bounds, art = page.rotation_matrix if page.rotation else None, Box(*page.rect), Artwork()
    place: Place = partial(_turn, turn) if turn else Box._make
    notes = [_take_note(note, art, place) for note in page.annots()] if page.first_annot else []
    if notes:
        # MuPDF would give what the notes show as if it were printed.
        copy = pymupdf.open()
        copy.insert_pdf(document, from_page=number - 1, to_page=number - 1, annots=False, links=False)
        page = copy[0]
    highlights, art.grounds = art.grounds, []
    # Asking MuPDF for drawings and pictures takes a third of the time, and most pages have none.
    has_art = bool(page.first_widget or PAINTING.search(contents + b" "))
    for drawing in page.get_cdrawings() if has_art else ():
        art.add_drawing(drawing, place)
    art.rules, art.walls, art.grounds = join_rules(art.rules), join_walls(art.walls), art.grounds + highlights

    if len(art.rules) + len(art.walls) > MAX_STRAIGHT_LINES:
        return None
    text = page.get_textpage(flags=TEXT_FLAGS | pymupdf.TEXT_PRESERVE_IMAGES)
    if pictures := text.extractIMGINFO() if has_art else []:
        # Listing the lines would otherwise encode each picture.
        text = page.get_textpage(flags=TEXT_FLAGS)
    if (found := _list_upright(text.extractDICT(), page.rotation, art, place)) is None:
        return None
    pieces = [_make_piece(span, place) for span in found]
    backdrop = Backdrop(art, bounds) if art.rules or art.walls or art.grounds else None
    if backdrop:
        backdrop.drop_dividers(pieces)
    # Reading letter by letter is several times as slow.
    has_holes = is_interleaved(pieces)
    if has_holes or any(map(_is_uneven, found, pieces)) or (backdrop and any(map(backdrop.changes_within, pieces))):
        found = _list_upright(text.extractRAWDICT(), page.rotation, Artwork(), place) or []
        pieces = [
            _make_piece(part, place)
            for span in found
            for part in _split_span(span, place, backdrop, at_holes=has_holes)
        ]
    if backdrop:
        pieces = [_add_setting(piece, backdrop) for piece in pieces]
    pieces = fill_holes(drop_repeats(pieces)) if has_holes else drop_repeats(pieces)
    is_full = sum(len(piece.text) for piece in pieces) >= FEWEST_OVER_BACKGROUND
    pictures = [one for one in pictures if not _is_spacer(one)]
    art.pictures = [place(one["bbox"]) for one in pictures if not (is_full and _is_background(one, document, number))]
    layer = make_layer(bounds, pieces, art, backdrop.loose_rules if backdrop else [], has_notes=any(notes))
    return layer.dump() if layer else None


def _is_spacer(picture: dict[str, Any]) -> bool:
    """Word puts an image of two pixels by two, of a letter's size, behind a symbol whose font it lacks."""
    left, top, right, bottom = picture["bbox"]
    return bool(picture["width"] == picture["height"] == 2 and 6 < bottom - top < 25 and right - left < 25)


def _turn(turn: pymupdf.Matrix, rectangle: Any) -> Box:
    return Box(*(pymupdf.Rect(rectangle) * turn))


def _take_note(note: pymupdf.Annot, art: Artwork, place: Place) -> bool:
    """Add a highlight, an underline or a strike that was made in a viewer to `art`. Says whether the note is seen."""
    kind, corners = note.type[1], note.vertices or []
    for at in range(0, len(corners) - 3, 4) if kind in ("Highlight", "Underline", "Squiggly", "StrikeOut") else ():
        left, top, right, bottom = box = place(pymupdf.Quad(corners[at : at + 4]).rect)
        if kind == "Highlight":
            art.grounds.append((box, name_levels(note.colors["stroke"]) or "yellow"))
        else:
            y = top + (bottom - top) * (0.55 if kind == "StrikeOut" else 0.86)
            art.rules.append(Box(left, y, right, y))
    return kind not in ("Link", "Popup", "Watermark")


def _list_upright(text: Found, rotation: int, art: Artwork, place: Place) -> list[Found] | None:
    """The spans that can be seen and are not at an angle. None if most of the text is hidden or on its side."""
    across, upright, others = ACROSS[rotation], [], 0
    for line in (line for block in text["blocks"] for line in block.get("lines", ())):
        is_upright = line["dir"][0] * across[0] + line["dir"][1] * across[1] >= 0.99
        for span in line["spans"]:
            if "chars" in span:
                span["text"] = "".join([letter["c"] for letter in span["chars"]])
            if _is_old_font(span["font"]) and any(map(str.isalpha, span["text"])):
                return None
            if is_upright and span["alpha"] and span["size"] and span["text"]:
                upright.append(span)
            elif span["text"].strip():
                others += len(span["text"])
        if not is_upright:
            art.turned.append(place(line["bbox"]))
    # A little slanted text is a watermark. Hidden text was read by a machine from a scan.
    return None if others > sum(len(span["text"]) for span in upright) / 2 else upright


@lru_cache(maxsize=256)
def _is_old_font(font: str) -> bool:
    return bool(OLD_FONT.search(font))


@lru_cache(maxsize=1024)
def _read_style(font: str, flags: int, letter_flags: int, colour: int) -> Span:
    bold = bool(flags & pymupdf.TEXT_FONT_BOLD or letter_flags & HEAVY_LETTERS or HEAVY_FONT.search(font))
    return Span("", bold, bool(flags & pymupdf.TEXT_FONT_ITALIC), colour=name_colour(f"{colour & 0xFFFFFF:06x}"))


def _make_piece(span: Found, place: Place) -> PrintedPiece:
    # Google Docs ends each line with a space of no width.
    text, font = span["text"].replace("\N{ZERO WIDTH SPACE}", " "), span["font"]
    if text.strip() == "\uf0b7" and "dings" not in font:
        # Word's usual bullet, in whatever font stood in for Symbol.
        text = text.replace("\uf0b7", "•")
    elif "dings" in font or PRIVATE.search(text):
        signs = read_symbols(text, font) if "dings" in font else read_private_symbols(text, font)
        is_bullet = signs.strip() == DAMAGE and "Symbol" not in font
        text = text.replace(text.strip(), read_bullet(text.strip(), font)) if is_bullet and "dings" in font else signs
    elif font.startswith("CM"):
        text = ACCENTED.sub(lambda m: unicodedata.normalize("NFC", m[2].replace("ı", "i") + ACCENTS[m[1]]), text)
    style = _read_style(font, span["flags"], span["char_flags"], span["color"])
    return PrintedPiece(text, place(span["bbox"]), place(span["origin"] * 2).top, span["size"], style)


def _is_uneven(span: Found, piece: PrintedPiece) -> bool:
    """Whether it is taller than its font. MuPDF makes one span of letters of one size that stand at two heights."""
    return bool(piece.box.bottom - piece.box.top > (max(1, span["ascender"] - span["descender"]) + 0.1) * piece.size)


def _split_span(span: Found, place: Place, backdrop: Backdrop | None, *, at_holes: bool) -> Iterator[Found]:
    """Split a span wherever its letters change their height, highlight, underline or cell."""

    def describe(letter: Found) -> object:
        box, baseline = place(letter["bbox"]), place(letter["origin"] * 2).top
        return round(baseline, 1), backdrop and backdrop.find_setting(
            (box.left + box.right) / 2, baseline, span["size"]
        )

    parts = _split_at_holes(span, place) if at_holes else [span["chars"]]
    for _, group in (grouped for part in parts for grouped in groupby(part, key=describe)):
        letters = list(group)
        left, top, right, bottom = zip(*(letter["bbox"] for letter in letters), strict=True)
        text, box = "".join(letter["c"] for letter in letters), (min(left), min(top), max(right), max(bottom))
        yield span | {"text": text, "bbox": box, "origin": letters[0]["origin"]}


def _split_at_holes(span: Found, place: Place) -> list[list[Found]]:
    """The runs of a span's letters that touch, without the spaces that MuPDF has added."""
    parts: list[list[Found]] = []
    for letter in (letter for letter in span["chars"] if not letter["synthetic"]):
        if not parts or place(letter["bbox"]).left - place(parts[-1][-1]["bbox"]).right > 0.15 * span["size"]:
            parts.append([])
        parts[-1].append(letter)
    return parts


def _add_setting(piece: PrintedPiece, backdrop: Backdrop) -> PrintedPiece:
    middle = (piece.box.left + piece.box.right) / 2
    highlight, underline, cell = backdrop.find_setting(middle, piece.baseline, piece.size)
    if not (highlight or underline or cell):
        return piece
    return piece._replace(style=piece.style._replace(highlight=highlight, underline=underline), cell=cell)


def _is_background(picture: Found, document: pymupdf.Document, number: int) -> bool:
    """Whether it fills the page, and the page before or after has the same picture. Two scans would differ."""
    if measure_area(Box(*picture["bbox"])) <= MAX_PICTURE_AREA * measure_area(Box(*document[number - 1].rect)):
        return False
    neighbours = (document[at] for at in (number - 2, number) if 0 <= at < len(document))
    others = (other for page in neighbours for other in page.get_image_info())
    return any(all(other[name] == picture[name] for name in ("width", "height", "size")) for other in others)
