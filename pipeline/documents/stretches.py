"""Describe the text that is part of no question, and tell titles and notes from what may still be a question."""

from collections.abc import Iterator, Sequence

from pipeline.documents.cues import QUESTION_MARKS
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.lines import Link
from pipeline.documents.pieces import RULE, Piece
from pipeline.documents.results import Stretch
from pipeline.documents.starts import CLOSED, StartReader
from pipeline.documents.texts import TextWriter, show_text

SHORT_CHARS = 60
# So many short lines may be questions in a layout that we do not know: among others, and where there are no others.
MANY_LINES, SOME_LINES = 12, 5


def list_stretches(
    strays: Sequence[Sequence[Piece]], starts: StartReader, key_lines: KeyLines, writer: TextWriter
) -> Iterator[Stretch]:
    """`strays` are the pieces before each question, and after the last. They are cut at each number and key."""
    fewest = MANY_LINES if len(strays) > 1 else SOME_LINES
    for stray in strays:
        for group in _cut(stray, starts, key_lines):
            is_asked = starts.weigh(group[0]) >= CLOSED or any(p.text.endswith(QUESTION_MARKS) for p in group[:-2])
            short = sum(len(piece.text) < SHORT_CHARS and piece.link is not Link.WRAPPED for piece in group)
            unsettled = (
                (len(group) > 2 and is_asked)
                or (len(group) > 1 and any(map(key_lines.is_key, group)))
                or short >= max(fewest, len(group) / 2)
            )
            yield Stretch(range(group[0].index, group[-1].index + 1), show_text(writer.write(group)), unsettled)


def _cut(pieces: Sequence[Piece], starts: StartReader, key_lines: KeyLines) -> list[list[Piece]]:
    groups: list[list[Piece]] = []
    for piece in pieces:
        is_closed = groups and (RULE.fullmatch(groups[-1][-1].text) or key_lines.is_key(groups[-1][-1]))
        if not groups or (starts.weigh(piece) >= CLOSED and len(groups[-1]) > 2) or (is_closed and piece.is_apart):
            groups.append([])
        groups[-1].append(piece)
    return groups
