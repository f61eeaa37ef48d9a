"""Read questions from a website, or from saved pages, by CSS selectors.

A page that the project names must match them, or the build stops. A later page that does not is in the ledger
and in a warning. So is a source whose key selectors find no key at all.
"""

from collections.abc import Iterator
from contextlib import nullcontext

from pipeline.sources.page_ledger import CrawledPage, identify, keeping_rows
from pipeline.sources.site.questions import QuestionReader
from pipeline.sources.site.settings import SiteSource as Settings
from pipeline.sources.source_result import quote_cause
from pipeline.web.browser import Browser
from pipeline.web.errors import FetchError
from pipeline.web.fetcher import Fetcher
from pipeline.web.html import load_html
from pipeline.web.links import walk
from pipeline.web.saved_files import HTML
from schemas.candidate import Candidate
from schemas.errors import UserError


def crawl(source: Settings, fetch: Fetcher) -> Iterator[CrawledPage]:
    """Each page of the source, with its questions."""
    reader = QuestionReader(source, fetch.project.profile, fetch.warn)
    keyed: set[bool] = set()
    with keeping_rows(fetch):
        for page in (_read_site if source.url else _read_saved)(source, fetch, reader):
            keyed.update(bool(entry.marked) for entry in page.found if isinstance(entry, Candidate))
            yield page
    if reader.wants_keys and keyed == {False}:
        fetch.warn("no question has a key; check selectors.correct or selectors.answer against a page.")


def _read_site(source: Settings, fetch: Fetcher, reader: QuestionReader) -> Iterator[CrawledPage]:
    with Browser(fetch, source.browser) if source.browser else nullcontext(fetch) as get:
        for visit in walk(fetch.starts, source.links, fetch, get, source.selectors.item or source.selectors.question):
            found = reader.read(visit.page, visit.tree)
            visit.found += identify(found)
            if not (visit.found or visit.onward) and visit.link.address in fetch.starts:
                causes = [*(entry.detail for entry in found if not isinstance(entry, Candidate)), *fetch.warnings]
                raise UserError(
                    f"the selectors match no question on {visit.page.url}{quote_cause(causes)}; correct them, "
                    "set browser = true if a script draws the page, or use --refresh if the page has changed."
                )
            yield CrawledPage(visit.page, found, is_index=bool(visit.onward))


def _read_saved(source: Settings, fetch: Fetcher, reader: QuestionReader) -> Iterator[CrawledPage]:
    for file in fetch.files.find(HTML):
        name = fetch.files.name(file)
        try:
            page = fetch(name)
            yield CrawledPage(page, reader.read(page, load_html(page)))
        except FetchError as error:
            fetch.pages.failures[name] = error
