"""Give the text layers of a PDF to the document parser, and share out what it finds among the pages."""

from collections.abc import Collection, Mapping, Sequence

from pydantic import BaseModel

from pipeline.documents.formats.pdf.layer import MARGIN, Layer
from pipeline.documents.lines import FIGURE, Line
from pipeline.documents.results import FoundQuestion, ParsedDocument
from schemas.ledger import Reason
from schemas.replies import Option, Question, Section, Transcript

# A drawing under this many points may be a tick, or a ring around a label.
LARGEST_MARK = 40
# A page with more short lines than this, and no question, may have questions in a layout that the parser lacks.
MAX_SHORT_LINES = 4
EXCERPT_CHARS = 60


class ParsedQuestion(Question):
    """A question from a text layer. See `FoundQuestion` for the fields."""

    last_page: int
    passage: str | None = None
    heading: str | None = None
    opens_paper: bool = False
    marked: list[int] = []
    key_evidence: str | None = None
    shows_key: bool = False
    reason: Reason | None = None
    doubt: str | None = None


class ParsedPage(BaseModel):
    """What the parser found on one page."""

    # Those that begin on it. Text that may be a question, but could not be read as one, has no options.
    questions: list[ParsedQuestion] = []
    # The opening words of each other text that is part of no question.
    strays: list[str] = []
    has_key_list: bool = False
    shows_key: bool = False
    # Whether a model should read its image, and whether one should point out questions in its lines.
    needs_image: bool = False
    is_unsettled: bool = False
    # On the first page of a file: what the parser found in the whole file, and what to tell the user about its keys.
    summary: list[str] = []
    advice: str | None = None

    def dump(self) -> str:
        """The page as JSON, for `Page.parsed`."""
        return self.model_dump_json(exclude_defaults=True)

    def explain_doubts(self, reason: Reason, cause: str) -> None:
        """Say why the questions that wait for a model are still held."""
        for question in self.questions:
            if question.reason is Reason.NEEDS_OCR:
                question.reason, question.doubt = reason, f"{question.doubt}, and {cause}"

    def write_transcript(self) -> Transcript:
        """The questions in the form in which a model gives those of a scan."""
        sections = [
            Section.model_construct(
                starts_paper=False,
                subject=question.heading if question.opens_paper else None,
                level=question.heading if question.opens_paper else None,
                variant=None,
                earlier_passage=False,
                passage=question.passage,
                passage_until=None,
                questions=[question],
            )
            for question in self.questions
        ]
        return Transcript.model_construct(sections=sections, answers_shown=None)


def share_out(
    parsed: ParsedDocument, lines: Sequence[Line], layers: Mapping[int, Layer], unread: Collection[int]
) -> dict[int, ParsedPage]:
    """Each page's part of what was parsed from `lines`. The pages in `unread` show something, and have no layer."""
    pages = {number: ParsedPage(shows_key=_has_marks(layer)) for number, layer in layers.items()}
    used: set[int] = set()

    def list_pages(span: range) -> list[int]:
        return [number for number in range(lines[span[0]].number, lines[span[-1]].number + 1) if number in pages]

    found: list[tuple[range, ParsedQuestion]] = []
    for before, question in zip([None, *parsed.questions], parsed.questions, strict=False):
        own = list_pages(question.lines)
        gap = next((number for number in range(own[0], own[-1]) if number in unread), None)
        made = _make_question(question, own[-1], gap, opens_paper=not before or before.paper != question.paper)
        is_unsettled = question.unsettled and not gap
        for number in own:
            pages[number].is_unsettled |= is_unsettled
            # A figure may be a formula set as a picture, which a model can write out.
            pages[number].needs_image |= question.needs_figure or (made.reason is Reason.NEEDS_OCR and not is_unsettled)
        found.append((question.lines, made))
        used.update(own)
    for span in parsed.key_lists:
        for number in list_pages(span):
            pages[number].has_key_list = pages[number].shows_key = True
            used.add(number)
    for stretch in (stretch for stretch in parsed.stretches if not stretch.is_furniture):
        own, excerpt = list_pages(stretch.lines), " ".join(stretch.text[:EXCERPT_CHARS].split())
        first, last = stretch.lines[0], stretch.lines[-1]
        # The rest of a question that began on a scan, or the beginning of one that ends on a scan.
        after_scan = own[0] - 1 in unread and (not first or lines[first - 1].number != own[0])
        before_scan = own[-1] + 1 in unread and (last + 1 == len(lines) or lines[last + 1].number != own[-1])
        if stretch.unsettled:
            doubt = f'the text that begins "{excerpt}" could not be read as a question'
            found.append((stretch.lines, _make_doubt(own[-1], doubt)))
            for number in own:
                pages[number].is_unsettled = True
        elif excerpt:
            pages[own[0]].strays.append(excerpt)
        if (after_scan and own[0] in used) or (before_scan and stretch.unsettled):
            pages[own[0] if after_scan else own[-1]].needs_image = True
    for span, made in sorted(found, key=lambda entry: entry[0].start):
        pages[lines[span[0]].number].questions.append(made)
    pictured = {line.number for line in lines if FIGURE in line.text}
    has_keys = any(question.shows_key for question in parsed.questions)
    for number, page in pages.items():
        if number not in used and (
            number in pictured or (not page.is_unsettled and _may_hide_questions(layers[number]))
        ):
            page.needs_image = True
        # Text that could not be read may hold a key line.
        page.shows_key |= has_keys or page.is_unsettled
    return pages


def _make_question(found: FoundQuestion, last_page: int, gap: int | None, *, opens_paper: bool) -> ParsedQuestion:
    """`gap` is a page with no layer in the middle of the question. What follows it may belong to another question."""
    reason, doubt = found.reason, found.doubt
    if gap:
        reason, doubt = Reason.NEEDS_OCR, f"it runs on to page {gap}, which has no text layer"
    elif reason in (Reason.DAMAGED_TEXT, Reason.UNREADABLE_QUESTION):
        reason = Reason.NEEDS_OCR
    labels = found.labels or [""] * len(found.options)
    return ParsedQuestion(
        number=found.number,
        continued=False,
        text=found.stem,
        options=[Option(label=label, text=text) for label, text in zip(labels, found.options, strict=True)],
        runs_on=False,
        needs_figure=found.needs_figure,
        legible=True,
        last_page=last_page,
        passage=found.passage,
        heading=found.heading,
        opens_paper=opens_paper,
        marked=[] if gap else found.marked,
        key_evidence=None if gap else found.key_evidence,
        shows_key=found.shows_key,
        reason=reason,
        doubt=doubt,
    )


def _make_doubt(last_page: int, doubt: str) -> ParsedQuestion:
    unread = FoundQuestion(range(0), reason=Reason.NEEDS_OCR, doubt=doubt)
    return _make_question(unread, last_page, None, opens_paper=False)


def _has_marks(layer: Layer) -> bool:
    """Whether a note or a small drawing on the page may give a key away."""
    in_body = (
        box
        for box in layer.figures
        if box.bottom > MARGIN / 2 * layer.height and box.top < (1 - MARGIN / 2) * layer.height
    )
    return layer.has_notes or any(max(box.right - box.left, box.bottom - box.top) < LARGEST_MARK for box in in_body)


def _may_hide_questions(layer: Layer) -> bool:
    """Whether a page is more than a title page or running text."""
    short = sum(line.right - line.left < layer.width / 2 for line in layer.lines)
    return short > max(MAX_SHORT_LINES, 0.3 * len(layer.lines))
