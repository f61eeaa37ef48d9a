"""Cut the text that the parser could not settle into excerpts for a model, and check the lines that it points at."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pipeline.documents.lines import DAMAGE, FIGURE, Line
from pipeline.documents.pointing import Pointer
from pipeline.documents.results import ParsedDocument
from pipeline.util.files import digest_value
from schemas.replies import PointedQuestion

# In lines: how many an excerpt owns, and how many more it shows before and after them.
FEWEST_OWN, MOST_OWN = 40, 120
BEFORE, AFTER = 15, 40
# A longer line is sent with its middle left out. The model only needs to see what kind of line it is.
MAX_LINE_CHARS = 400
# A line of words may be left out of a question only if the document has it this often, as with "Select one:".
FEWEST_REPEATS = 3


class Excerpt(NamedTuple):
    """Some lines of a document, by their indexes. The questions that begin in `own` are taken from this excerpt."""

    shown: range
    own: range
    # The lines, numbered from 1, as the model gets them.
    text: str

    @property
    def key(self) -> str:
        """Replies are stored under the text, so they outlast a renamed file and a change elsewhere in it."""
        return digest_value(self.text)


def list_unsettled(parsed: ParsedDocument) -> list[range]:
    """The lines that may hold questions which the parser could not read, in order."""
    spans = [part.lines for part in (*parsed.questions, *parsed.stretches) if part.unsettled]  # type: ignore[attr-defined]
    return sorted(spans, key=lambda span: span.start)


def cut_excerpts(lines: Sequence[Line], unsettled: Iterable[range], settled: Sequence[bool]) -> Iterator[Excerpt]:
    """`settled` says for each line whether it is in a question or a list of keys that needs no model."""
    for span in _join_spans(unsettled, settled):
        start = span.start
        while start < span.stop:
            # Cutting by the words, and not by a count, keeps the later excerpts as they are when a line is added.
            cuts = (at for at in range(start + FEWEST_OWN, start + MOST_OWN) if at >= span.stop or _is_cut(lines[at]))
            end = next(cuts, start + MOST_OWN)
            end = span.stop if end + AFTER >= span.stop else end
            shown = range(max(start - BEFORE, span.start), min(end + AFTER, span.stop))
            text = "\n".join(f"{number}| {_write_line(lines[at])}" for number, at in enumerate(shown, 1))
            yield Excerpt(shown, range(start, end), text)
            start = end


def _join_spans(spans: Iterable[range], settled: Sequence[bool]) -> list[range]:
    """Widen each span by the loose lines around it, which may be its stem or its key, and join those that touch."""
    joined: list[range] = []
    for span in spans:
        start, stop = span.start, span.stop
        while start > max(span.start - BEFORE, 0) and not settled[start - 1]:
            start -= 1
        while stop < min(span.stop + BEFORE, len(settled)) and not settled[stop]:
            stop += 1
        if joined and start <= joined[-1].stop:
            start, stop = joined[-1].start, max(stop, joined.pop().stop)
        joined.append(range(start, stop))
    return joined


def _is_cut(line: Line) -> bool:
    return zlib.crc32(line.text.encode()) % FEWEST_OWN == 0


def _write_line(line: Line) -> str:
    text = " ".join(f"{line.label} {line.text}".replace(FIGURE, "[picture]").replace(DAMAGE, "[?]").split())
    half = MAX_LINE_CHARS // 2
    return text if len(text) <= MAX_LINE_CHARS else f"{text[:half]} […] {text[-half:]}"


def check_pointers(
    questions: Iterable[PointedQuestion], excerpt: Excerpt, lines: Sequence[Line], counts: Counter[str]
) -> Iterator[Pointer]:
    """The sound ones among a model's questions. `counts` says how often the document has each text.

    A question's lines must be in the excerpt and in order, and no words between them may be left out.
    """
    for question in questions:
        stem, key, *options = (
            [excerpt.shown.start + number - 1 for number in part]
            for part in (question.stem, question.key_lines, *question.options)
        )
        body = [*stem, *(at for option in options for at in option)]
        if not (stem and len(options) > 1 and all(options)) or not all(at in excerpt.shown for at in body + key):
            continue
        in_order = all(one < other for one, other in pairwise(body + key))
        skipped = (lines[at].text for at in set(range(body[0], (body + key)[-1])) - {*body, *key})
        is_whole = all(counts[text] >= FEWEST_REPEATS or not any(map(str.isalnum, text)) for text in skipped)
        # A question that reaches the end of a cut excerpt may go on after it.
        is_cut = excerpt.own.stop < excerpt.shown.stop == body[-1] + 1
        if in_order and is_whole and stem[0] in excerpt.own and not is_cut:
            yield Pointer(stem, options, key)
