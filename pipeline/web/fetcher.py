"""The `fetch` that an adapter is given: a saved file, else a stored page, else one polite request."""

from collections.abc import Callable

import httpx

from pipeline.project import Project
from pipeline.web.client import Client
from pipeline.web.downloader import Downloader, holds_pdf
from pipeline.web.page_cache import Getter, PageCache
from pipeline.web.page_count import PageCount
from pipeline.web.saved_files import SavedFiles
from pipeline.web.scope import Scope, parse_url
from pipeline.web.stored_pages import PageRecord, PageStore
from schemas.candidate import Snapshot
from schemas.source import WebSource


class Fetcher:
    """Joins the parts that one source fetches with. With a `sample`, the crawl ends after that many pages."""

    def __init__(
        self,
        source: WebSource,
        project: Project,
        client: Client,
        advance: Callable[[int], None],
        sample: int | None = None,
    ) -> None:
        self.source, self.project, self._client = source, project, client
        self.scope, self.store = Scope([*source.starts, *source.hosts]), PageStore(project.state)
        self.starts = [str(parse_url(start)) for start in source.starts]
        self.files = SavedFiles(source, project.folder)
        self.cache = PageCache(self.store, source, self.scope, self.starts)
        self.site = Downloader(source, self.scope, client)
        self.pages = PageCount(source.max_pages, advance, sample)
        self.warnings: dict[str, None] = {}

    def __call__(self, address: str) -> Snapshot:
        """A page from the web, or a file of the project."""
        if not self.files.allows(address):
            return self.cache.open(self.recall(address, self.site.download))
        self._client.check_running()
        with self.pages.counting(address):
            return self.files.read(address)

    def warn(self, sentence: str) -> None:
        """Add a warning about the source. The same sentence is shown once."""
        self.warnings[sentence] = None

    def fetch_document(self, address: str) -> PageRecord:
        """A PDF. A refresh leaves one that is whole alone, since exam papers do not change."""

        def download(url: httpx.URL, old: PageRecord | None) -> tuple[PageRecord, bytes | None]:
            body = self.cache.open(old).body if old else b""
            if old and holds_pdf(body) and b"%%EOF" in body[-1024:]:
                return old, None
            return self.site.download(url, old)

        return self.recall(address, download)

    def fetch_part(self, url: httpx.URL) -> Snapshot:
        """A script or style sheet. It is stored, but it is no page of the source."""
        return self.cache.open(self.cache.recall(url, self.site.download))

    def recall(self, address: str, get: Getter, variant: str = "") -> PageRecord:
        """Count a page, and give its stored record, or else the one that `get` makes."""
        self._client.check_running()
        with self.pages.counting(address):
            return self.cache.recall(parse_url(address, next(iter(self.source.starts), "")), get, variant)
