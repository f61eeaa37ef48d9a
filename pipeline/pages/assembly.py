"""Put one file's pages together: join a question that runs over a page, and carry headers and passages on.

Half a question is never passed off as a whole one, and a header is not carried across a page that nobody has read
unless the numbering shows that the paper goes on.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from normalization.grammar.alphabets import Alphabets, fold_label
from pipeline.documents.key_evidence import FIRST
from pipeline.pages.page import Page
from pipeline.pages.text_pages import ParsedQuestion
from schemas.ledger import Reason
from schemas.replies import Classification, Option, Question, Section, Transcript

# Whether a text names a subject, or a level, that the project knows.
Names = Callable[[str | None], bool]
ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50}


@dataclass
class PageQuestion:
    """A question that is being put together from its pages, or the reason why one is missing."""

    page: Page
    # Numbers are compared only within a stretch: one paper's pages, with no unread page between them.
    stretch: int
    # Whether the stretch began at the top of a paper.
    from_top: bool = False
    number: str | None = None
    text: str = ""
    options: list[Option] = field(default_factory=list)
    passage: str | None = None
    subject: str | None = None
    level: str | None = None
    # The title above it, which may name its paper's variant.
    heading: str | None = None
    # Whether its words are from a model, and not from a text layer.
    is_transcribed: bool = False
    marked: list[int] = field(default_factory=list)
    key_evidence: str | None = None
    # Whether its text layer shows or hints at a key, even an unreadable one.
    shows_key: bool = False
    needs_figure: bool = False
    runs_on: bool = False
    last_page: int = 0
    reason: Reason | None = None
    cause: str = ""

    @property
    def value(self) -> int | None:
        """Its number as an integer."""
        return read_number(self.number)

    @property
    def labels(self) -> list[str]:
        """The printed labels of its options, or nothing unless each has one."""
        labels = [option.label for option in self.options]
        return labels if all(labels) else []

    @property
    def has_own_key(self) -> bool:
        """Whether the paper gives its key, and not just the source's setting."""
        return bool(self.marked) and self.key_evidence != FIRST

    def stop(self, reason: Reason, cause: str) -> None:
        """Hold it. The first cause is the one that people see."""
        if self.reason is None:
            self.reason, self.cause = reason, cause


def read_number(printed: str | None) -> int | None:
    """The 7 in "7.", "۷", "Q.1 (vii)". Ids rest on this, so what it gives must not change."""
    found = re.findall(r"\d+|\b[ivxl]+\b", (printed or "").lower())
    if not found or len(found[-1]) > 7:
        return None
    if found[-1].isdecimal():
        return int(found[-1])
    values = [ROMAN_DIGITS[letter] for letter in found[-1]]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


class Assembler:
    """Puts the pages of one file together. Use a new one for each file."""

    def __init__(self, alphabets: Alphabets, names_subject: Names, names_level: Names) -> None:
        self._alphabets, self._names_subject, self._names_level = alphabets, names_subject, names_level
        self._drafts: list[PageQuestion] = []
        # The last question, while the next page may still add to it.
        self._open: PageQuestion | None = None
        self._subject: str | None = None
        self._level: str | None = None
        self._variant: str | None = None
        self._passage: str | None = None
        self._passage_until = 0
        self._stretch, self._from_top, self._after_unread = 0, True, False

    def assemble(
        self, pages: list[Page], transcripts: Mapping[int, Transcript], kinds: Mapping[int, Classification]
    ) -> list[PageQuestion]:
        """The questions of `pages`, from what was read on them and what kind each is, by page number."""
        last: Page | None = None
        for page in pages:
            if page.page > (last.page if last else 0) + 1:
                self._pass_unread(page.page - 1)
            kind = kinds.get(page.page)
            scanned_twice = last is not None and page.read_as is not None and page.read_as == last.read_as
            last = page
            if scanned_twice or page.reason == Reason.BLANK_PAGE:
                continue
            if page.page in transcripts:
                self._read_page(page, transcripts[page.page])
            elif kind and kind.kind != "questions":
                self._close(f"page {page.page} was not taken for a page of questions")
                self._passage = None
                self._take_header(kind.subject, kind.level)
            elif page.reason == Reason.ENGLISH_ONLY:
                self._close(f"page {page.page} is in English")
            else:
                self._pass_unread(page.page)
                if kind:
                    self._take_header(kind.subject, kind.level)
        if last and last.page < last.length:
            self._pass_unread(last.page + 1)
        self._close()
        for draft in self._drafts:
            if draft.is_transcribed:
                self._order_options(draft)
        return self._drafts

    def _order_options(self, draft: PageQuestion) -> None:
        """Follow the labels, and hold the question if one is repeated or skipped. Unknown labels keep their order."""
        labels = [fold_label(option.label) for option in draft.options]
        places = self._alphabets.find_places(labels)
        if places and sorted(places) == list(range(len(places))):
            draft.options = [draft.options[places.index(place)] for place in range(len(places))]
        elif labels and all(map(self._alphabets.list_places, labels)):
            printed = ", ".join(option.label[:5] for option in draft.options[:8])
            draft.stop(Reason.UNREADABLE_QUESTION, f"its options are labelled {printed}")

    def _read_page(self, page: Page, transcript: Transcript) -> None:
        questions = [question for section in transcript.sections for question in section.questions]
        if questions and self._after_unread:
            before = next((draft.value for draft in reversed(self._drafts) if draft.value), None)
            after = next(filter(None, (read_number(question.number) for question in questions)), 0)
            if before and after <= before:
                self._subject = self._level = None
            self._after_unread = False
        for section in transcript.sections:
            if section.starts_paper:
                self._close()
                self._stretch, self._from_top, self._passage = self._stretch + 1, True, None
                self._subject, self._level = self._keep_cover(section)
            self._variant = section.variant or (None if section.starts_paper else self._variant)
            self._take_header(section.subject, section.level)
            carried = self._passage
            shared = self._take_passage(section)
            for question in section.questions:
                if question.continued and self._open and self._open.last_page < page.page:
                    _extend(self._open, question, page.page)
                    continue
                self._close()
                value = read_number(question.number)
                covered = value is not None and 1 < value <= self._passage_until
                self._open = draft = self._begin(page, shared or (carried if covered else None))
                draft.number, draft.heading = question.number, self._variant
                _extend(draft, question, page.page)
                if question.continued:
                    draft.stop(Reason.UNREADABLE_QUESTION, "it begins on an earlier page, where it was not found")
                if section.earlier_passage and not carried:
                    draft.stop(Reason.NEEDS_PASSAGE, "its passage begins on an earlier page, where it was not found")
                if not draft.passage and not section.earlier_passage:
                    self._passage, self._passage_until = None, 0

    def _begin(self, page: Page, passage: str | None) -> PageQuestion:
        draft = PageQuestion(
            page, self._stretch, self._from_top, passage=passage, subject=self._subject, level=self._level
        )
        self._drafts.append(draft)
        return draft

    def _keep_cover(self, section: Section) -> tuple[str | None, str | None]:
        """The subject and level of the last header, if no question has used it yet.

        Such a header is the cover of the paper that begins here, and does not belong to the paper before.
        """
        used = self._drafts and (self._drafts[-1].subject, self._drafts[-1].level) == (self._subject, self._level)
        return (None, None) if used else (self._subject, self._level)

    def _take_header(self, subject: str | None, level: str | None) -> None:
        # "Section B" or "Objective" is no new subject.
        if subject and subject != self._subject and (self._names_subject(subject) or not self._subject):
            self._subject, self._after_unread = subject, False
        self._level = next(filter(self._names_level, (level, subject)), self._level)

    def _take_passage(self, section: Section) -> str | None:
        """The passage that all of the section's questions share."""
        if section.earlier_passage:
            if self._passage and section.passage:
                self._passage = f"{self._passage}\n{section.passage}"
        elif section.passage:
            self._passage, self._passage_until = section.passage, 0
        else:
            # A passage at the foot of a page is for the questions on the next page, even if they do not say so.
            return self._passage if self._is_passage_unused() else None
        self._passage_until = section.passage_until or self._passage_until
        return self._passage

    def _is_passage_unused(self) -> bool:
        return bool(self._passage) and not (self._drafts and self._drafts[-1].passage == self._passage)

    def _pass_unread(self, number: int) -> None:
        self._close(f"page {number} has not been read")
        self._variant = None
        self._stretch, self._from_top, self._after_unread = self._stretch + 1, False, True
        if self._is_passage_unused():
            # The rest of it may be on that page.
            self._passage = None

    def _close(self, obstacle: str | None = None) -> None:
        """End the open question, and hold it if its end seems to be missing. `obstacle` says why that may be so."""
        draft, self._open = self._open, None
        if draft is None:
            return
        short = len(draft.options) < min(self._alphabets.profile.option_counts)
        shorter = len(self._drafts) > 1 and len(draft.options) < len(self._drafts[-2].options)
        if (obstacle and (draft.runs_on or short or shorter)) or (draft.runs_on and short):
            draft.stop(Reason.UNREADABLE_QUESTION, f"its end is missing{f', and {obstacle}' if obstacle else ''}")


def _extend(draft: PageQuestion, part: Question, page: int) -> None:
    if draft.options and part.text:
        last = draft.options[-1]
        draft.options[-1] = Option(label=last.label, text=f"{last.text} {part.text}")
    elif part.text:
        draft.text = f"{draft.text} {part.text}".lstrip()
    options = list(part.options)
    # The rest of an option comes with its label again, or with none.
    if draft.options and options and draft.options[-1].label and options[0].label in ("", draft.options[-1].label):
        last = draft.options[-1]
        draft.options[-1] = Option(label=last.label, text=f"{last.text} {options.pop(0).text}")
    draft.options += options
    draft.needs_figure |= part.needs_figure
    draft.runs_on, draft.last_page = part.runs_on, page
    if not part.legible:
        draft.stop(Reason.UNREADABLE_QUESTION, "the model could not read it")
    if not isinstance(part, ParsedQuestion):
        draft.is_transcribed = True
        return
    draft.marked, draft.key_evidence, draft.shows_key = part.marked, part.key_evidence, part.shows_key
    draft.heading, draft.last_page = part.heading, part.last_page
    if part.reason:
        draft.stop(part.reason, part.doubt or "")
