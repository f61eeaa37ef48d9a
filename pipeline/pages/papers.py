"""Parse the text layers of one PDF with its source's settings and its file of keys."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from pipeline.documents.formats.pdf.layer import Layer
from pipeline.documents.formats.pdf.layout import lay_out
from pipeline.documents.lines import Line
from pipeline.documents.model_fallback import ModelFallback
from pipeline.documents.parser import parse_document
from pipeline.documents.results import ParsedDocument
from pipeline.pages.images import locate_cache
from pipeline.pages.page import Page
from pipeline.pages.survey import choose_latin_rule, cut_chunks, survey_chunk
from pipeline.pages.text_pages import ParsedPage, share_out
from pipeline.project import Project
from pipeline.sources.bank.document_rows import advise_on_keys
from pipeline.sources.key_files import read_key_file
from schemas.errors import UserError
from schemas.ledger import Reason
from schemas.source import SourceEntry


class Paper:
    """One PDF of a source. A PDF that the source names as its `keys` is not a paper, but its pages are `key_pages`."""

    def __init__(self, pages: list[Page], key_pages: list[Page], project: Project) -> None:
        self.pages, self.key_pages, self._project = pages, key_pages, project
        self.source = find_source(pages[0], project)

    def load_layers(self, pages: Sequence[Page]) -> dict[int, Layer]:
        """The layers of one file's pages, from the cache that the render stage has filled."""
        if not (wanted := {page.page for page in pages if page.parsed}):
            return {}
        file, project = pages[0], self._project
        settings = locate_cache(project), choose_latin_rule(project.profile)
        chunks = cut_chunks(project.folder / file.path, file.sha256, range(1, file.length + 1), *settings)
        return {
            number: Layer.load(surveyed.layer)
            for chunk in chunks
            if not wanted.isdisjoint(chunk.pages)
            for number, surveyed in zip(chunk.pages, survey_chunk(chunk), strict=True)
            if number in wanted and surveyed.layer
        }

    def read_key_file(self) -> list[Line]:
        """The lines of the source's file of keys, without those of scanned pages."""
        settings = self.source.model_extra or {}
        lost = (Reason.UNREADABLE_FILE, Reason.TOO_LARGE, Reason.ENGLISH_ONLY)
        if detail := next((page.detail for page in self.key_pages if page.reason in lost), None):
            raise UserError(f'Source "{self.source.name}" cannot use its key file. {detail}')
        if self.key_pages or not (name := settings.get("keys")):
            return lay_out(self.load_layers(self.key_pages))
        return read_key_file(self._project.folder / name, self._project.folder, settings.get("encoding", "utf-8"))

    def read_key_lists(self, parsed: Mapping[int, ParsedPage]) -> list[Line]:
        """The lines of the lists of keys in the paper's own text layers."""
        if not any(page.has_key_list for page in parsed.values()):
            return []
        lines = lay_out(self.load_layers(self.pages))
        return [lines[at] for span in parse_document(lines, self._project.profile).key_lists for at in span]

    def parse(self, layers: Mapping[int, Layer], fallback: ModelFallback | None = None) -> dict[int, ParsedPage]:
        """What each of the pages that have these layers holds. `fallback` adds what a model has pointed out."""
        if not layers:
            return {}
        lines, is_first = lay_out(layers), self.source.answer == "first"
        parse = partial(parse_document, lines, self._project.profile, keys=self.read_key_file(), first_is_key=is_first)
        known = {*layers, *(page.page for page in self.pages if page.reason == Reason.BLANK_PAGE)}
        unread = set(range(1, self.pages[0].length + 1)) - known
        if fallback is None:
            return self._describe(parse(), lines, layers, unread)
        # The model reads these pages from their images.
        drawn = {page.page for page in self.pages if page.read_as}
        parsed, unsorted = fallback.settle(parse(), lines, parse, self.pages[0].document, drawn)
        pages = self._describe(parsed, lines, layers, unread)
        waiting = {lines[at].number: cause for at, cause in unsorted.items()}
        given_up = Reason.UNREADABLE_QUESTION, "a model could not settle it"
        for number in pages.keys() - drawn:
            pages[number].explain_doubts(*waiting.get(number, given_up))
        return pages

    def _describe(
        self, parsed: ParsedDocument, lines: list[Line], layers: Mapping[int, Layer], unread: set[int]
    ) -> dict[int, ParsedPage]:
        pages, file = share_out(parsed, lines, layers, unread), self.pages[0]
        first = pages[min(pages)]
        first.summary = parsed.summary
        # The keys may be on a page that only a model can read.
        if parsed.questions and not (self.source.answer or unread or self.key_pages):
            first.advice = advise_on_keys(
                parsed, self._project.folder / file.path, file.document, self._project.profile
            )
        return pages

    def read_first_page(self) -> ParsedPage:
        """The first page that has a layer, which carries the summary of the whole file."""
        return ParsedPage.model_validate_json(next((page.parsed for page in self.pages if page.parsed), "{}"))

    def count_unsettled(self) -> int:
        """How many pages have unsettled text that no model reads from an image."""
        doubts = (page.parsed for page in self.pages if page.parsed and not page.read_as and not page.reason)
        return sum(ParsedPage.model_validate_json(parsed).is_unsettled for parsed in doubts)

    def settle(self, fallback: ModelFallback) -> None:
        """Parse the paper again with what a model has pointed out."""
        parsed = self.parse(self.load_layers(self.pages), fallback)
        self.pages = [replace(page, parsed=parsed[page.page].dump()) if page.parsed else page for page in self.pages]


def find_source(page: Page, project: Project) -> SourceEntry:
    """The settings of the source that a page is from."""
    return next(source for source in project.settings.sources if source.name == page.source)


def is_in_key_file(page: Page, project: Project) -> bool:
    """Whether a page is from the PDF that its source names as `keys`."""
    name = (find_source(page, project).model_extra or {}).get("keys")
    return bool(name) and os.path.normpath(project.folder / str(name)) == os.path.normpath(project.folder / page.path)


def list_papers(documents: Sequence[list[Page]], project: Project) -> list[Paper]:
    """The papers among files that are given by their pages."""
    key_files = {pages[0].source: pages for pages in documents if is_in_key_file(pages[0], project)}
    papers = (pages for pages in documents if pages is not key_files.get(pages[0].source))
    return [Paper(pages, key_files.get(pages[0].source, []), project) for pages in papers]
