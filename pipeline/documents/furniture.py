"""Find the page numbers and running heads in text that was saved or pasted from printed pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pipeline.documents.lines import FIGURE, Link
from pipeline.documents.pieces import Piece

PAGE_NUMBER = re.compile(
    r"(\W{0,3}|(?i:page|pg|p|стр|с|trang|página|halaman)\W{0,2})(\d{1,4})(?: ?(?:/|\w{2}) ?\d+)?[\s\-–—|\]]*"
)
DASHED_NUMBER = re.compile(r"[-–—] ?\d{1,4} ?[-–—]")
# A line that opens with a sign, a label or a number.
LISTED = re.compile(r"\W|\w{1,4}\s?[.)、．:]")
FEWEST_PAGES = 3
# A page holds at least this many lines, and a question fewer.
PAGE_LINES = 18
HEAD_LINES = 3


def strip_furniture(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The text, and the furniture. Numbers count as pages if they stand alone and count up, a page's length apart."""
    numbers = _find_page_numbers(pieces)
    near = [
        {pieces[at].text for at in range(max(place - HEAD_LINES, 0), min(place + HEAD_LINES + 1, len(pieces)))}
        for place in numbers
    ]
    everywhere = Counter(piece.text for piece in pieces)
    heads = {
        text
        for text, count in Counter(text for texts in near for text in texts).items()
        if count >= max(FEWEST_PAGES, 0.8 * len(numbers)) and everywhere[text] <= 1.3 * count + 2
    }
    heads |= _find_regular_heads(pieces, everywhere)
    body, furniture, places = [], [], {*numbers, *_find_comments(pieces)}
    for place, piece in enumerate(pieces):
        is_by_head = piece.text.isdecimal() and place + 1 < len(pieces) and pieces[place + 1].text in heads
        if place in places or piece.text in heads or is_by_head or DASHED_NUMBER.fullmatch(piece.text):
            furniture.append(piece)
            continue
        if place and furniture and furniture[-1] is pieces[place - 1] and piece.link is Link.APART and numbers:
            piece.link = Link.NEW_LINE
        body.append(piece)
    return body, furniture


def _find_regular_heads(pieces: Sequence[Piece], counts: Counter[str]) -> set[str]:
    """Lines that come again a page's length apart, at any place in a question.

    A line that belongs to questions, such as "Choose the best answer.", has the same kind of line before or after it.
    """
    places: dict[str, list[int]] = defaultdict(list)
    for place, piece in enumerate(pieces[1:-1], 1):
        if counts[piece.text] > FEWEST_PAGES and len(piece.text) > 8 and not piece.row and not LISTED.match(piece.text):
            places[piece.text].append(place)
    heads = set()
    for text, own in places.items():
        steps = [two - one for one, two in pairwise(own)]
        usual = median(steps or [0])
        is_regular = usual >= PAGE_LINES * 0.7 and sum(abs(step - usual) <= usual / 4 for step in steps) > 0.7 * len(
            steps
        )
        sides = (Counter(re.sub(r"\d", "0", pieces[at + side].text[0]) for at in own) for side in (-1, 1))
        if is_regular and own[-1] - own[0] > len(pieces) / 2 and all(max(c.values()) < 0.7 * len(own) for c in sides):
            heads.add(text)
    return heads


def _find_comments(pieces: Sequence[Piece]) -> list[int]:
    """In a MyTestX bank, "//" opens a comment. Its "@ picture.jpg" becomes a figure here."""
    signs = Counter(piece.text[0] for piece in pieces)
    if not (signs["#"] or signs["?"]) or sum(signs[sign] for sign in "#?+-–—") < len(pieces) / 2:
        return []
    for piece in pieces:
        if piece.text[0] == "@" and piece.text.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".bmp")):
            piece.text = FIGURE
    return [place for place, piece in enumerate(pieces) if piece.text.startswith("//")]


def _find_page_numbers(pieces: Sequence[Piece]) -> list[int]:
    """The places of the lines that are page numbers, in the form that has the most."""
    found: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for place, piece in enumerate(pieces):
        match = len(piece.text) <= 24 and not piece.line.cell and PAGE_NUMBER.fullmatch(piece.text)
        if match and not piece.is_printed and (piece.is_apart or match[1].strip()):
            found[match[1]].append((place, int(match[2])))
    best: list[int] = []
    for numbers in found.values():
        steps = [(a, b) for (a, one), (b, two) in pairwise(numbers) if 0 < two - one <= 2 and b - a >= PAGE_LINES]
        if len(steps) >= max(FEWEST_PAGES - 1, 0.7 * len(numbers) - 1) and len(numbers) > len(best):
            last = numbers[-1][0] if numbers[-1][1] == numbers[-2][1] + 1 else steps[-1][1]
            best = sorted({last, *(place for step in steps for place in step)})
    return best
