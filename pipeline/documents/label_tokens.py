"""Find what may be an option's label in a piece of text, and learn the alphabets that a document labels with."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from normalization.grammar.option_labels import MARKS, LabelGrammar, PrintedLabel
from normalization.numerals import ROMAN
from pipeline.documents.cues import Cues
from pipeline.documents.pieces import Piece
from pipeline.documents.runs import MAX_OPTIONS, Kind

Alphabet = tuple[str, ...]
# Typists use these in any language that is written in Cyrillic or Greek letters.
COMMON = ("абвгдежз", "авсде", "αβγδε")
# A bullet, a check box or a sign before a label.
BEFORE_LABEL = re.compile(r"(?:(?:[\[(][ xXхХ*+✓✔-][\])]|o(?=\s+\w[.)])|[^\w\s(\[（<$\"“«'㉮-㉻￼\ufdd0]{1,2})\s*){1,2}")
# The "12." of the option "12.3."
UPPER_LEVEL = re.compile(r"\d{1,4}\.(?=[1-8](?:\.|\))\s?\D)")
# "B text" after a wide gap.
BARE_COLUMN = re.compile(r"(?:\t|  )\s*([B-H] )")
# Where a label may stand with no space before it, as in "oneB) two".
GLUED = re.compile(r"(?<=[^\s(])(?:[A-ZА-Я]\)|[①-⑩])|(?<=[；。\u2e80-\ud7af])[A-Z][.．、]")
MAY_HAVE_LABEL = re.compile(r"(?:[\s;(（*+]\w{1,4}|[A-ZА-Я]) ?[)）\].．、۔:：]|[①-ⓩ㉮-㉻]")
MAX_LINE_CHARS = 3000


class Rank(IntEnum):
    """How sure a label's place and form make it. Lower is surer."""

    OPENS = 0
    # After a wide gap in a line.
    COLUMN = 1
    SPACED = 2
    # It opens a line, with no bracket or dot: "B text", "B, text".
    BARE = 3
    GLUED = 4


class Token(NamedTuple):
    """A possible label: the piece that it is in, and where it starts and ends there."""

    at: int
    start: int
    end: int
    label: str
    # The same for labels that look the same, such as Latin and Cyrillic "A".
    shape: str
    kind: Kind
    # Its brackets, such as "()" or ".".
    style: str
    rank: Rank
    mark: str = ""


class LabelScanner:
    """Finds the possible labels of a document."""

    def __init__(self, grammar: LabelGrammar, cues: Cues) -> None:
        self._option_word = cues.option
        self._grammar, self._find_shapes = grammar, grammar.alphabets.find_shapes
        rows = (self._find_shapes(row[:MAX_OPTIONS]) for row in (*grammar.alphabets.sequences, *COMMON))
        self._known = [row for row in dict.fromkeys(rows) if row[0] not in ("1", "i")]
        self._closing_marks: set[str] = set()
        self._own_marks = re.compile("(?!)")

    def find_opening(self, piece: Piece, at: int) -> Token | None:
        """The label that opens a piece."""
        before = BEFORE_LABEL.match(piece.text)
        # The space lets a label stand alone, as in a table's cell.
        start = before.end() if before else 0
        if skipped := self._option_word.match(piece.text, start) or UPPER_LEVEL.match(piece.text, start):
            start = skipped.end()
        label = self._grammar.match(piece.text[:40] + " ", start, slips=True)
        if not label:
            return None
        token = self._make_token(label, at, Rank.BARE if label.closer in ("", ",", "-", "/") else Rank.OPENS)
        if skipped and skipped.re is UPPER_LEVEL:
            token = token._replace(style="1.1", rank=Rank.OPENS)
        # "a.- text", as Spanish typists have it.
        end = token.end + (
            piece.text[token.end - 1 : token.end + 1] == ".-"
            and not piece.text[token.end + 1 : token.end + 2].isdigit()
        )
        return token._replace(start=0, end=end, mark=(before[0].strip() if before else "") + label.mark)

    def find_inner(self, piece: Piece, at: int, start: int) -> Iterator[Token]:
        """The labels inside a piece, after `start`."""
        text = piece.text
        for column in BARE_COLUMN.finditer(text[:MAX_LINE_CHARS]) if text[1:2] == " " and text[0] in "ABCDE" else ():
            if bare := self._grammar.match(text, column.start(1), slips=True):
                yield self._make_token(bare, at, Rank.COLUMN)
        for sign in self._own_marks.finditer(text, start, MAX_LINE_CHARS):
            if (marked := self._grammar.match(text, sign.end())) and marked.closer in (")", "."):
                rank = Rank.COLUMN if text[sign.start() - 1] == "\t" else Rank.SPACED
                yield self._make_token(marked._replace(start=sign.start(), mark=sign[0].strip()), at, rank)
        if len(text) > MAX_LINE_CHARS or not MAY_HAVE_LABEL.search(text, max(start - 1, 0)):
            return
        glued = (self._grammar.match(text, match.start()) for match in GLUED.finditer(text))
        for found in sorted({*self._grammar.find_all(text), *filter(None, glued)}, key=lambda label: label.start):
            label = found
            after_mark = text[label.start + 1 : label.start + 2]
            if text[label.start] == label.mark and after_mark.isspace() and label.mark in self._closing_marks:
                label = label._replace(start=len(text) - len(text[label.start + 1 :].lstrip()), mark="")
            place = label.start
            if place < max(start, 1) or label.closer in "-/":
                continue
            is_wide = text[place - 1] in "\t\u3000" or (place > 1 and text[place - 2 : place].isspace())
            # The bracket in "(groups A and B)" closes something else.
            if is_wide or text.rfind("(", start, place) <= text.rfind(")", start, place):
                rank = Rank.COLUMN if is_wide else Rank.SPACED if text[place - 1].isspace() else Rank.GLUED
                yield self._make_token(label, at, rank)

    def _make_token(self, label: PrintedLabel, at: int, rank: Rank) -> Token:
        kind: Kind = "small" if label.printed.islower() else "capital"
        if label.name.isdecimal() or label.name in ROMAN[:MAX_OPTIONS]:
            kind = "digit" if label.name.isdecimal() else "roman"
        (shape,) = self._find_shapes([label.name])
        style = label.opener + label.closer
        return Token(at, label.start, label.end, label.printed, shape, kind, style, rank, label.mark)

    def learn_marks(self, pieces: Sequence[Piece], openings: Sequence[Token | None]) -> None:
        """Learn whether the sign in "A) one + B) two" closes an option or opens one, from the ends of lines."""
        opening = Counter(token.mark[-1:] for token in openings if token)
        # The grammar knows the usual marks. Others count inside a line if the document opens lines with them.
        if own := "".join(sign for sign, count in opening.items() if count > 2 and sign not in f"{MARKS})]-–—o"):
            self._own_marks = re.compile(rf"(?<=\s)[{re.escape(own)}] ?(?=\S)")
        closing = Counter(piece.text[-1] for piece in pieces)
        self._closing_marks = {sign for sign, count in closing.items() if count > opening[sign]}

    def learn_alphabets(self, tokens: Iterable[Token]) -> list[Alphabet]:
        """The known alphabets, after any sequence of letters that the document repeats, such as A B S D."""
        letters = [token for token in tokens if token.rank <= Rank.COLUMN and token.kind in ("capital", "small")]
        labelled = {token.at for token in letters}
        after_text = Counter(token.shape for token in letters if token.at - 1 not in labelled and not token.start)
        firsts = {row[0] for row in self._known} & after_text.keys()
        firsts |= {label for label, _ in after_text.most_common(1)}
        rows: list[list[str]] = []
        for token in letters:
            if token.shape in firsts:
                rows.append([])
            if rows:
                rows[-1].append(token.shape)
        learnt = []
        for row, count in Counter(map(tuple, rows)).most_common(4):
            within = [known for known in self._known if set(row) <= set(known)]
            if count < max(2, len(rows) / (2 if within else 10)) or not 3 <= len(set(row)) == len(row) <= MAX_OPTIONS:
                continue
            # "A C E" is the first of two columns, but Uzbek has no C: it counts "A B D E".
            skips = len(row) > 3 and all(
                row[:2] == known[:2] and set(row) != set(known[: len(row)]) for known in within
            )
            # In "Q. A) B) C)", the Q opens the stem.
            is_tagged = any(row[1:] == known[: len(row) - 1] for known in self._known)
            # In "A) B) C) D) R:", the R opens the key line.
            is_tagged |= len(row) > 4 and not within and any(row[:-1] == known[: len(row) - 1] for known in self._known)
            if (not within or skips) and not is_tagged:
                learnt.append(row)
        return [*sorted(learnt, key=len, reverse=True), *self._known]
