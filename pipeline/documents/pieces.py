"""Pieces: the parts of lines that the parser moves about. A piece knows its line, so it keeps its style and place."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pipeline.documents.lines import DAMAGE, Line, Link, write_spans

TAG_NAME = r"(?:question|variant[ _]?right|variant) ?\d{0,6}"
# The tags of Platonus banks. A typist may lose one bracket.
TAG = re.compile(rf"< ?/? ?{TAG_NAME} ?>|^(?:{TAG_NAME}>|<{TAG_NAME}(?!\S))", re.IGNORECASE)
CLOSED = re.compile(rf"< ?/ ?{TAG_NAME} ?>\s*$", re.IGNORECASE)
BEFORE_TAG = re.compile(r"(?:\d{1,6}\s?[.)]?|\w[.)]|[•·])\s*")
# A line that only separates, such as "====" or "+++++".
RULE = re.compile(r"([=+\-*~#—–─═])(?: ?\1){2,}")
INNER_RULE = re.compile(r"={4,}|\+{4,}")
RAISED_SIGN = re.compile(r"^ ?[\^_]\{([^\w\s])\}")
INVISIBLE = " \t\xa0\u3000\u200b\u200e\u200f\u202a\u202b\u202c\ufeff\u2002\u2003"


@dataclass(slots=True)
class Piece:
    """A line, or a part of one, without the spaces at its ends."""

    text: str
    line: Line
    # The line's index in the document.
    index: int
    # Where the text begins in the line's text. It is negative while it begins with an automatic label.
    offset: int
    link: Link
    # A key that stood before its number, or a tick that stood in the cell beside it.
    mark: str = ""

    def cut(self, start: int, end: int | None = None) -> "Piece":
        """The part of this piece from `start` to `end`."""
        part = self.text[start:end]
        text = part.lstrip(INVISIBLE)
        offset = self.offset + start + len(part) - len(text)
        return Piece(text.rstrip(INVISIBLE), self.line, self.index, offset, self.link, self.mark)

    @property
    def is_printed(self) -> bool:
        """Whether it is from a page, where lines break wherever the room ends."""
        return self.line.unit == "page"

    @property
    def is_apart(self) -> bool:
        """Whether a gap or a heading's style parts it from the piece before."""
        return self.link is Link.APART or self.link is Link.HEADING

    @property
    def row(self) -> tuple[int, int] | None:
        """Its table and row, if it is in a table."""
        return self.line.cell[:2] if self.line.cell else None


def make_pieces(lines: Sequence[Line], repairs: Mapping[str, str]) -> list[Piece]:
    """One piece for each line, and one for each tag in it. `repairs` mend the letters of printed pages."""
    pieces: list[Piece] = []
    wrong = re.compile("|".join(map(re.escape, repairs)) or "(?!)")
    after_gap = False
    is_ruled = sum("====" in line.text for line in lines) > len(lines) / 8
    for index, line in enumerate(lines):
        text = _repair(line.text, wrong, repairs) if line.unit == "page" else line.text
        # A tick or bullet in another font may sit a little higher than its line.
        text = RAISED_SIGN.sub(lambda match: f"{match[1]}   ", text) if "{" in text[:3] else text
        label = f"{line.label} " if line.label and not TAG.match(text) else ""
        link = Link.APART if after_gap and line.link is not Link.HEADING else line.link
        piece = Piece(label + text, line, index, -len(label), link).cut(0)
        after_gap = not piece.text
        if ("<" in text or ">" in text) and TAG.search(piece.text):
            pieces += _split_at_tags(piece)
            after_gap = bool(CLOSED.search(text[-30:]))
        elif is_ruled and INNER_RULE.search(piece.text):
            pieces += _split_at_rules(piece)
        elif piece.text:
            pieces.append(piece)
    return pieces


def _repair(text: str, wrong: re.Pattern[str], repairs: Mapping[str, str]) -> str:
    return wrong.sub(lambda match: repairs[match[0]], text).replace("\N{REPLACEMENT CHARACTER}", DAMAGE)


def _split_at_rules(piece: Piece) -> Iterator[Piece]:
    """In a bank that parts its options with "====", a rule may share a line with them."""
    edges = [0, *(edge for rule in INNER_RULE.finditer(piece.text) for edge in rule.span()), len(piece.text)]
    for start, end in pairwise(edges):
        if (part := piece.cut(start, end)).text:
            part.link = Link.NEW_LINE if start or RULE.match(part.text) else part.link
            yield part


def _split_at_tags(piece: Piece) -> Iterator[Piece]:
    """Each opening tag begins a piece, with the number before it, if any. Closing tags are left out."""
    start, link = 0, piece.link
    for tag in TAG.finditer(piece.text):
        is_closing = "/" in tag[0]
        if not start and not is_closing and BEFORE_TAG.fullmatch(piece.text, 0, tag.start()):
            start = 0 if "question" in tag[0].lower() else tag.start()
            continue
        if (part := piece.cut(start, tag.start())).text:
            part.link, link = link, Link.NEW_LINE
            yield part
        start, link = (tag.end(), Link.APART) if is_closing else (tag.start(), link)
    if (part := piece.cut(start)).text:
        part.link = link
        yield part


def count_styles(pieces: Sequence[Piece]) -> Counter[str]:
    """How many characters have each style, such as "bold" or "colour ff0000". The key "" counts them all."""
    counts: Counter[str] = Counter()
    for piece in pieces:
        start, end, place = piece.offset, piece.offset + len(piece.text), 0
        for span in piece.line.spans:
            text = write_spans([span]) if span.script else span.text
            size = len(text[max(start - place, 0) : max(end - place, 0)].strip(INVISIBLE))
            place += len(text)
            if not size:
                continue
            counts[""] += size
            for name in ("bold", "italic", "underline"):
                if getattr(span, name):
                    counts[name] += size
            if span.highlight:
                counts[f"highlight {span.highlight}"] += size
            if span.colour:
                counts[f"colour {span.colour}"] += size
    return counts


def list_styles(pieces: Sequence[Piece], share: float = 0.6) -> frozenset[str]:
    """The styles that at least this share of the text has."""
    if not any(any(span[1:6]) for piece in pieces for span in piece.line.spans):
        return frozenset()
    counts = count_styles(pieces)
    return frozenset(name for name, count in counts.items() if name and count >= share * counts[""])
