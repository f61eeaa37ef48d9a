"""Leave out the explanation in a folded answer, which is a <details> block in Markdown.

Such a block often goes through the options again, in a list or a table. That would be read as one more question.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from pipeline.documents.cues import QUESTION_MARKS
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.label_tokens import LabelScanner
from pipeline.documents.lines import Link
from pipeline.documents.pieces import Piece

# So many titles may stand above the key line. Right under an option, a whole worked answer may.
MAX_TITLES = 3
OPENING_LABEL = re.compile(r"\W*(\d|\w\b)")


def strip_folded_explanations(
    pieces: Sequence[Piece], scanner: LabelScanner, key_lines: KeyLines
) -> tuple[list[Piece], list[Piece]]:
    """The text, and the pieces that were left out. Every key line stays."""
    left_out: list[Piece] = []
    follows_option = False
    for fold, group in groupby(pieces, lambda piece: piece.line.fold):
        block = list(group)
        if fold:
            left_out += _list_explanation(block, scanner, key_lines, follows_option)
        follows_option = not fold and bool(scanner.find_opening(block[-1], 0))
    gone = set(map(id, left_out))
    return [piece for piece in pieces if id(piece) not in gone], left_out


def _list_explanation(
    block: list[Piece], scanner: LabelScanner, key_lines: KeyLines, follows_option: bool
) -> list[Piece]:
    """The lines above a block's key, and all from the first heading or table below it.

    A block that opens with a question, or that has two different keys, may hold questions and is kept whole.
    """
    labels = {at: label[1] for at, one in enumerate(block) if (label := OPENING_LABEL.match(key_lines.find(one) or ""))}
    if len(set(labels.values())) != 1 or ((first := min(labels)) > MAX_TITLES and not follows_option):
        return []
    above = [piece for piece in block[:first] if not (piece.row and follows_option)]
    if any(scanner.find_opening(piece, 0) or piece.text.endswith(QUESTION_MARKS) for piece in above):
        return []
    breaks = (at for at in range(first + 1, len(block)) if block[at].link is Link.HEADING or block[at].row)
    end = next(breaks, len(block))
    return [piece for at, piece in enumerate(block) if not first <= at < end and not key_lines.find(piece)]
