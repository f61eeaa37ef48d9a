"""Gather all that is known about one paper, from its text layers and from stored replies, into its questions."""

from collections.abc import Mapping
from functools import partial

from normalization.grammar.alphabets import Alphabets
from pipeline.documents.key_evidence import join_key_lines
from pipeline.documents.key_joining import count_papers
from pipeline.documents.lines import Line
from pipeline.documents.results import FoundQuestion
from pipeline.pages.assembly import Assembler, Names, PageQuestion
from pipeline.pages.page import Page
from pipeline.pages.papers import Paper
from pipeline.pages.scanned_keys import AgreedKeys, add_key_lines, compare_readings, write_key_lists
from pipeline.pages.second_readings import settle_doubts
from pipeline.pages.stored_replies import ReplyStore
from pipeline.pages.text_pages import ParsedPage
from schemas.ledger import HELD, Reason
from schemas.replies import Classification, KeyReading, Transcript

# For each page key that lacks a reply: the reason and the cause.
Unanswered = Mapping[str, tuple[Reason, str]]


def prints_keys(page: Page, store: ReplyStore) -> bool:
    """Whether a model has said that a page with no text layer is a list of keys, or has typeset key lines."""
    if page.parsed or page.reason:
        return False
    kind, transcript = store.find(Classification, page.read_as), store.find(Transcript, page.read_as)
    return bool(kind and kind.kind == "answer_key") or bool(transcript and transcript.answers_shown == "typeset")


class PaperReader:
    """What was read on the pages of one paper, by page number."""

    def __init__(self, paper: Paper, store: ReplyStore, alphabets: Alphabets) -> None:
        self._paper, self._store, self._alphabets = paper, store, alphabets
        self._pages = pages = [page for page in paper.pages if page.page]
        self.parsed = {page.page: ParsedPage.model_validate_json(page.parsed) for page in pages if page.parsed}
        self.transcripts = {page.page: reply for page in pages if (reply := store.find(Transcript, page.read_as))}
        self.kinds = {page.page: kind for page in pages if (kind := store.find(Classification, page.read_as))}
        self._has_key_page = any(kind.kind == "answer_key" for kind in self.kinds.values())

    def shows_key(self, page: int) -> bool:
        """Whether anything on a page may give away the key of a question on it."""
        source, transcript = self._paper.source, self.transcripts.get(page)
        if source.answer or (page in self.parsed and self.parsed[page].shows_key):
            return True
        if transcript and transcript.answers_shown is None and page not in self.parsed:
            # The replies of format 1 do not say, so any sign that the paper has keys counts.
            return source.verify or self._has_key_page or any(one.shows_key for one in self.parsed.values())
        return bool(transcript and transcript.answers_shown in ("typeset", "other"))

    def list_questions(self, names_subject: Names, names_level: Names, keys_unread: Unanswered) -> list[PageQuestion]:
        """The paper's questions with their keys. `keys_unread` are the pages whose keys still lack a reading."""
        local = {number: page.write_transcript() for number, page in self.parsed.items()}
        assembler = partial(Assembler, self._alphabets, names_subject, names_level)
        drafts = assembler().assemble(self._pages, self.transcripts | local, self.kinds)
        if reread := self.transcripts.keys() & local.keys():
            second = assembler().assemble(self._pages, local | self.transcripts, self.kinds)
            drafts = settle_doubts(drafts, second, reread, self._alphabets)
        agreed = {page.page: keys for page in self._pages if (keys := self._read_keys(page))}
        if agreed:
            add_key_lines(drafts, agreed, self._alphabets.profile)
        self._add_listed_keys([draft for draft in drafts if draft.options], agreed)
        self._hold_unkeyed(drafts, keys_unread)
        return drafts

    def _read_keys(self, page: Page) -> list[AgreedKeys]:
        if page.parsed or not page.read_as:
            return []
        one, other = (self._store.find(KeyReading, page.read_as, task) for task in ("keys", "keys_again"))
        return compare_readings(one, other, self._alphabets) if one and other else []

    def _add_listed_keys(self, drafts: list[PageQuestion], agreed: dict[int, list[AgreedKeys]]) -> None:
        """The parser has joined the lists in text layers to its own questions. All other pairs are joined here."""
        own = [line for page, keys in agreed.items() for line in write_key_lists(keys, page)]
        filed = [line for page in self._paper.key_pages for line in write_key_lists(self._read_keys(page), page.page)]
        if any(draft.is_transcribed for draft in drafts):
            own += self._paper.read_key_lists(self.parsed)
            filed += self._paper.read_key_file()
        for lines in (own, filed):
            if lines and drafts:
                self._join_list(drafts, sorted(lines, key=lambda line: line.number))

    def _join_list(self, drafts: list[PageQuestion], lines: list[Line]) -> None:
        numbers = [str(draft.value) if draft.value else None for draft in drafts]
        found = [
            FoundQuestion(
                range(0),
                draft.text,
                [option.text for option in draft.options],
                [option.label for option in draft.options],
                number,
                paper,
                draft.heading,
                marked=draft.marked,
                key_evidence=draft.key_evidence,
            )
            for draft, number, paper in zip(drafts, numbers, count_papers(numbers), strict=True)
        ]
        join_key_lines(found, lines, self._alphabets.profile)
        for draft, question in zip(drafts, found, strict=True):
            draft.marked, draft.key_evidence = question.marked, question.key_evidence
            if question.reason:
                draft.stop(question.reason, question.doubt or "")

    def _hold_unkeyed(self, drafts: list[PageQuestion], keys_unread: Unanswered) -> None:
        """Hold the questions whose key may be on a page that has not been read yet, or that a mark may overrule."""
        is_first = self._paper.source.answer == "first"
        waiting = {page.page: keys_unread[str(page.read_as)] for page in self._pages if page.read_as in keys_unread}
        lists = [waiting[page] for page in waiting if page not in self.transcripts]
        filed = [keys_unread[str(page.read_as)] for page in self._paper.key_pages if page.read_as in keys_unread]
        stopped = ((Reason(page.reason), page.location) for page in self._paper.key_pages if page.reason)
        filed += [
            (reason, f"{location} still waits for a model") for reason, location in stopped if reason.outcome == HELD
        ]
        for draft in (draft for draft in drafts if draft.options and not draft.has_own_key):
            pages = range(draft.page.page, draft.last_page + 1)
            causes = [waiting[page] for page in pages if page in waiting] + filed + lists * is_first
            if causes:
                draft.stop(causes[0][0], f"its key has not been read, as {causes[0][1]}")
            elif self._paper.key_pages:
                draft.stop(Reason.UNCLEAR_KEY, "no list of keys was found in the key file")
            elif is_first and draft.is_transcribed and (draft.shows_key or any(map(self._is_marked, pages))):
                draft.stop(Reason.UNCLEAR_KEY, "its page marks answers, so the first option may not be the right one")

    def _is_marked(self, page: int) -> bool:
        shown = self.transcripts[page].answers_shown if page in self.transcripts else None
        return shown in ("typeset", "other") or (page in self.parsed and self.parsed[page].shows_key and shown is None)
