"""Turn files into pages, and settle for each whether its text layer or a model will read it.

A layer serves if questions can be parsed from it. A page whose layer shows none goes to the model, unless it is
plainly prose. Pages with the same pixels are paid for once.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace

import polars as pl

from pipeline.pages.images import locate_cache
from pipeline.pages.layer import Layer
from pipeline.pages.page import ID_CHARS, Page, group_documents, load_layers
from pipeline.pages.printed import Parser, PrintedQuestion
from pipeline.pages.stored_replies import Store
from pipeline.pages.survey import Chunk, Sighting, count_pages, survey_chunk
from pipeline.pages.workers import CORES, map_units, open_executor
from pipeline.project import Project
from pipeline.util.files import digest_value
from pipeline.util.terminal import show_progress
from schemas.ledger import Reason

CHUNK_PAGES = 8
LISTED = re.compile(r"\W*(\d+|\w)[.)]|[+*#$<]")


def render_documents(
    documents: pl.DataFrame, project: Project, only: Mapping[str, Collection[int]] | None = None
) -> list[Page]:
    """A row for every page, or for each file that is refused whole. `only` chooses pages by their file's path."""
    if documents.is_empty():
        return []
    pixels: dict[str, str] = {}
    with open_executor(CORES) as executor:
        pages = list(_list_pages(documents, project, executor))
        pages = [page for page in pages if only is None or page.reason or page.page in only[page.path]]
        pages = _survey(pages, project, executor, pixels, use_layers=True)
        parser = Parser(project.profile)
        pages = [page for document in group_documents(pages) for page in _choose_readers(document, parser)]
        pages = _survey(pages, project, executor, pixels, use_layers=False)
    return _share_readings(pages, pixels, Store(project))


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
    pages: list[Page], project: Project, executor: Executor, pixels: dict[str, str], *, use_layers: bool
) -> list[Page]:
    """Look at each page that nothing can yet be read from, and add the digests of those drawn to `pixels`."""
    wanted: dict[str, dict[int, str]] = defaultdict(dict)
    for page in pages:
        if not page.reason and not page.layer and page.key not in pixels:
            wanted[page.sha256][page.page] = page.path
    cache, english = locate_cache(project), project.profile.pages.english_words
    chunks = [
        Chunk(project.folder / paths[numbers[at]], sha256, numbers[at : at + CHUNK_PAGES], cache, english, use_layers)
        for sha256, paths in wanted.items()
        for numbers in [tuple(paths)]
        for at in range(0, len(numbers), CHUNK_PAGES)
    ]
    seen: dict[str, Sighting] = {}
    with show_progress("pages", sum(map(len, wanted.values()))) as advance:
        for chunk, sightings in zip(chunks, map_units(executor, survey_chunk, chunks), strict=True):
            seen |= {f"{chunk.sha256}/{number}": one for number, one in zip(chunk.pages, sightings, strict=True)}
            advance(len(sightings))
    pixels |= {key: sighting.pixels for key, sighting in seen.items() if sighting.pixels}

    def apply(page: Page, sighting: Sighting) -> Page:
        if sighting.reason:
            return page.stop(Reason(sighting.reason), sighting.cause)
        return replace(page, layer=sighting.layer)

    return [apply(page, seen[page.key]) if page.key in seen else page for page in pages]


def _choose_readers(document: list[Page], parser: Parser) -> Iterator[Page]:
    layers = load_layers(document)
    useful: set[int] = set()
    doubtful: set[int] = set()
    for number, transcript in parser.parse(layers).items():
        for question in (question for section in transcript.sections for question in section.questions):
            assert isinstance(question, PrintedQuestion)
            covered = range(number, question.last_page + 1)
            if len(question.options) > 1 or question.continued:
                useful.update(covered)
            # A figure may be a formula set as a picture, which a model can write out.
            if question.doubt or question.needs_figure:
                doubtful.update(covered)
    for page in document:
        if not page.layer:
            yield page
        elif page.page in useful:
            yield replace(page, read_as=page.key) if page.page in doubtful else page
        elif page.page not in doubtful and _is_prose(layers[page.page]):
            # It keeps its layer, which may hold the paper's header or a passage.
            yield page
        else:
            yield replace(page, layer=None)


def _is_prose(layer: Layer) -> bool:
    """A title page or running text, with nothing like a list of options in a layout that the parser lacks."""
    lines = layer.lines
    if layer.figures or any(LISTED.match(line.text) or "\t" in line.text for line in lines):
        return False
    return len(lines) < 5 or sum(line.right - line.left > layer.width / 2 for line in lines) > 0.7 * len(lines)


def _share_readings(pages: list[Page], pixels: Mapping[str, str], store: Store) -> list[Page]:
    """Within a source a repeat is dropped. In another source it stays, so that its questions credit both."""
    twins: dict[str, list[int]] = defaultdict(list)
    for index, page in enumerate(pages):
        if page.key in pixels:
            twins[pixels[page.key]].append(index)
    for group in twins.values():
        if len(group) > 1:
            # A page that has been paid for stays the original, whatever files are added later.
            group.sort(key=lambda at: (not store.is_known(pages[at].key), pages[at].sha256, pages[at].page))
        original, firsts = pages[group[0]].key, dict[str, Page]()
        for index in group:
            page = pages[index] = replace(pages[index], read_as=original)
            if (first := firsts.setdefault(page.source, page)) is not page:
                pages[index] = page.stop(Reason.REPEATED_PAGE, f"it is the same as {first.location}")
    return pages
