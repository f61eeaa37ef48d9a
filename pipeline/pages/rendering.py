"""Turn files into pages, and settle for each whether its text layer or a model will read it.

A sound layer is parsed here. A page is drawn if it has none, or if only its image can settle one of its questions.
Pages that look the same are paid for once.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace

import polars as pl

from pipeline.documents.formats.pdf.child_process import CORES
from pipeline.documents.formats.pdf.layer import Layer
from pipeline.pages.images import locate_cache
from pipeline.pages.page import ID_CHARS, Page, group_documents
from pipeline.pages.papers import is_in_key_file, list_papers
from pipeline.pages.stored_replies import ReplyStore
from pipeline.pages.survey import (
    LatinRule,
    SurveyedPage,
    choose_latin_rule,
    count_pages,
    cut_chunks,
    survey_chunk,
)
from pipeline.pages.text_pages import ParsedPage
from pipeline.pages.workers import map_units, open_executor
from pipeline.project import Project
from pipeline.util.files import digest_value
from pipeline.util.terminal import show_progress
from schemas.ledger import Reason


def render_documents(
    documents: pl.DataFrame, project: Project, only: Mapping[str, Collection[int]] | None = None
) -> list[Page]:
    """A row for every page, or for each file that is refused whole. `only` chooses pages by their file's path."""
    if documents.is_empty():
        return []
    store = ReplyStore(project)
    with open_executor(CORES) as executor:
        pages = list(_list_pages(documents, project, executor))
        pages = [page for page in pages if only is None or page.reason or page.page in only[page.path]]
        pages = _survey(pages, {page.key for page in pages}, choose_latin_rule(project.profile), project, executor)
        pages, doubtful, unsettled = _parse_layers(pages, project)
        # Unsettled text needs no image, unless a model has already been paid to read that.
        pages = _survey(pages, doubtful | (unsettled if store.folder.exists() else set()), None, project, executor)
    unpaid = unsettled - doubtful
    pages = [
        replace(page, image=None) if page.key in unpaid and not store.find_paid_key(page) else page for page in pages
    ]
    return _share_readings(pages, store)


def _list_pages(documents: pl.DataFrame, project: Project, executor: Executor) -> Iterator[Page]:
    firsts: dict[tuple[str, str], Page] = {}
    copies: Counter[tuple[str, str]] = Counter()
    for row in documents.iter_rows(named=True):
        sha256 = row["sha256"] = row["sha256"] or digest_value(row["path"])
        file, name = Page(**row, source_id=sha256[:ID_CHARS]), (row["source"], sha256)
        copies[name] += 1
        if (first := firsts.setdefault(name, file)) is not file:
            copy = replace(file, source_id=f"{file.source_id}~{copies[name]}")
            yield copy.stop(Reason.REPEATED_PAGE, f"it is the same file as {first.document}")
    lengths = map_units(executor, count_pages, (project.folder / file.path for file in firsts.values()))
    for file, length in zip(firsts.values(), lengths, strict=True):
        if isinstance(length, str):
            yield file.stop(Reason.UNREADABLE_FILE, length)
        else:
            for number in range(1, length + 1):
                yield replace(file, source_id=f"{file.source_id}-p{number}", page=number, length=length)


def _survey(
    pages: list[Page], keys: Collection[str], rule: LatinRule | None, project: Project, executor: Executor
) -> list[Page]:
    """Look at the pages that have these keys. Until it is parsed, a page's layer is kept in its `parsed`."""
    wanted: dict[str, dict[int, str]] = defaultdict(dict)
    for page in pages:
        if not page.reason and page.key in keys:
            wanted[page.sha256][page.page] = page.path
    cache, chunks = locate_cache(project), []
    for sha256, paths in wanted.items():
        chunks += cut_chunks(project.folder / min(paths.values()), sha256, list(paths), cache, rule)
    seen: dict[str, SurveyedPage] = {}
    with show_progress("pages", sum(map(len, wanted.values()))) as advance:
        for chunk, surveyed in zip(chunks, map_units(executor, survey_chunk, chunks), strict=True):
            seen |= {f"{chunk.sha256}/{number}": one for number, one in zip(chunk.pages, surveyed, strict=True)}
            advance(len(surveyed))

    def apply(page: Page, surveyed: SurveyedPage) -> Page:
        if surveyed.reason:
            return page.stop(Reason(surveyed.reason), surveyed.cause)
        return replace(page, parsed=page.parsed or surveyed.layer, image=surveyed.image)

    return [apply(page, seen[page.key]) if page.key in seen and not page.reason else page for page in pages]


def _parse_layers(pages: list[Page], project: Project) -> tuple[list[Page], set[str], set[str]]:
    """The pages with their layers parsed, the keys of those that need an image, and of those with unsettled text."""
    documents, doubtful, unsettled = list(group_documents(pages)), set(), set()
    for paper in list_papers(documents, project):
        parsed = paper.parse({page.page: Layer.load(page.parsed) for page in paper.pages if page.parsed})
        for index, page in enumerate(paper.pages):
            if page.parsed and (found := parsed[page.page]):
                paper.pages[index] = replace(page, parsed=found.dump())
                doubtful.update([page.key] * found.needs_image)
                unsettled.update([page.key] * found.is_unsettled)
    key_list = ParsedPage(has_key_list=True, shows_key=True).dump()
    for document in (document for document in documents if is_in_key_file(document[0], project)):
        document[:] = [replace(page, parsed=key_list) if page.parsed else page for page in document]
    return [page for document in documents for page in document], doubtful, unsettled


def _share_readings(pages: list[Page], store: ReplyStore) -> list[Page]:
    """Let pages with the same image share one reading by the model.

    A page that repeats another of the same source is dropped. A repeat in another source stays, so that its questions
    credit both sources.
    """
    twins: dict[str, list[int]] = defaultdict(list)
    for index, page in enumerate(pages):
        if page.image and not page.reason:
            twins[page.image].append(index)
    for group in twins.values():
        # A page that has been paid for stays the original, whatever files are added later.
        group.sort(key=lambda at: (not store.is_known(pages[at].key), pages[at].sha256, pages[at].page))
        original, firsts = store.find_paid_key(pages[group[0]]) or pages[group[0]].key, dict[str, Page]()
        for index in group:
            page = pages[index] = replace(pages[index], read_as=original)
            if (first := firsts.setdefault(page.source, page)) is not page:
                pages[index] = page.stop(Reason.REPEATED_PAGE, f"it is the same as {first.location}")
    return pages
