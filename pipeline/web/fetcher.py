"""What a source fetches with: a stored page if there is one, else one polite request.

It counts the source's pages, ends a crawl that goes in circles, and remembers each failure for the ledger,
so that an adapter cannot lose a page by catching an error.
"""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from email.message import Message
from pathlib import Path

import httpx

from pipeline.project import Project
from pipeline.util.files import list_files
from pipeline.web.client import MAX_REDIRECTS, Client, describe_status
from pipeline.web.credits import forget_names
from pipeline.web.errors import CrawlEnded, FetchError
from pipeline.web.scope import Scope, is_web_address, parse_url
from pipeline.web.stored_pages import PageStore, Record
from pipeline.web.wire import Reply, TooLargeError
from schemas.candidate import Snapshot
from schemas.errors import UserError
from schemas.source import WebSource

# How often an adapter may ask for one address with no new one between.
MAX_REPEATS = 10
HTML = (".html", ".htm", ".xhtml")

# Makes an address's record, given any older one. With no body, the record keeps the one that it names.
Getter = Callable[[httpx.URL, Record | None], tuple[Record, bytes | None]]


def holds_pdf(body: bytes) -> bool:
    """Whatever the server calls it. Readers allow a kilobyte of other bytes before the header."""
    return b"%PDF-" in body[:1024]


class Fetcher:
    def __init__(
        self,
        source: WebSource,
        project: Project,
        client: Client,
        advance: Callable[[int], None],
        sample: int | None = None,
    ) -> None:
        """With a `sample`, the crawl ends after that many pages, and that is no failure."""
        self.source, self.project = source, project
        self.scope = Scope([*source.starts, *source.hosts])
        self.store = PageStore(project.state)
        self.failures: dict[str, FetchError] = {}
        # The pages whose old copy was used, because a refresh of them failed.
        self.unrefreshed: dict[str, FetchError] = {}
        self.warnings: dict[str, None] = {}
        self.is_capped = False
        self._client, self._advance, self._sample = client, advance, sample
        self._stale_before = self.store.find_refresh(source.name)
        self.starts = [str(parse_url(start)) for start in source.starts]
        self._rules = f"{source.max_bytes} bytes; delay {source.delay:g}; {' '.join(sorted(source.hosts))}"
        self._asked: set[str] = set()
        self._repeats = Counter[str]()
        # Address -> the key and record of the copy that this run replaced.
        self._replaced: dict[str, tuple[str, Record]] = {}

    def __call__(self, address: str) -> Snapshot:
        """A page from the web, or a file of the project."""
        if self._is_local(address):
            return self._read_file(address)
        return self.open(self.recall(address, self._download))

    def warn(self, sentence: str) -> None:
        self.warnings[sentence] = None

    def open(self, record: Record) -> Snapshot:
        return Snapshot(url=record.url, body=self.store.locate_body(record).read_bytes(), encoding=record.encoding)

    def fetch_document(self, address: str) -> Record:
        """A PDF. A refresh leaves one that is whole alone, since exam papers do not change."""

        def download(url: httpx.URL, old: Record | None) -> tuple[Record, bytes | None]:
            body = self.open(old).body if old else b""
            if old and holds_pdf(body) and b"%%EOF" in body[-1024:]:
                return old, None
            return self._download(url, old)

        return self.recall(address, download)

    def list_saved(self, suffixes: tuple[str, ...]) -> list[Path]:
        """The file that the source's `path` names, or the files of these kinds in that folder."""
        root = self.project.folder / (self.source.path or "")
        if not root.exists():
            raise UserError(f"there is no file or folder {root}; check its path.")
        return [
            file for file in list_files(root, self.project.folder) if file == root or file.suffix.lower() in suffixes
        ]

    def name_file(self, file: Path) -> str:
        return Path(os.path.relpath(file, self.project.folder)).as_posix()

    def fetch_part(self, url: httpx.URL) -> Snapshot:
        """A script or style sheet. It is stored, but it is no page of the source."""
        return self.open(self._recall(url, self._download))

    def recall(self, address: str, get: Getter, variant: str = "") -> Record:
        """The stored record for `address`, or else the one that `get` makes."""
        with self._accounting(address):
            return self._recall(parse_url(address, next(iter(self.source.starts), "")), get, variant)

    def _recall(self, url: httpx.URL, get: Getter, variant: str = "") -> Record:
        self.scope.check(url)
        key = f"{url}{variant}"
        old = self.store.find(key)
        if old and old.error:
            if old.rules == self._rules and old.fetched >= self._stale_before:
                raise FetchError(old.error)
            old = None
        if old and old.fetched >= self._stale_before:
            self.scope.check(parse_url(old.url))
            return old
        try:
            new = self.store.save(key, *get(url, old))
        except FetchError as error:
            if old:
                self.unrefreshed[str(url)] = error
                return old
            # The project's own address is asked again each time: without it there is nothing to rebuild.
            if str(url) in self.starts:
                error.curable = True
            if not error.curable:
                self.store.save(key, Record(url=str(url), fetched=time.time(), error=str(error), rules=self._rules))
            raise
        if old and old.sha256 != new.sha256:
            self._replaced[str(url)] = key, old
        return new

    def prefer_usable(self, address: str, page: Snapshot, is_usable: Callable[[Snapshot], bool]) -> Snapshot:
        """A refresh must not trade a page of questions for a notice such as "Checking your browser"."""
        if address in self._replaced and not is_usable(page):
            key, record = self._replaced[address]
            if is_usable(old := self.open(record)):
                self.store.save(key, record)
                self.unrefreshed[address] = FetchError("the selectors match nothing on the new one")
                return old
        return page

    def request(
        self, url: httpx.URL, headers: Mapping[str, str] | None = None, post: bytes | None = None
    ) -> tuple[httpx.URL, Reply]:
        """Ask the site, and follow its redirects. Nothing is stored."""
        headers = dict(headers or {})
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._client.send(url, self.source, self.scope, headers, post)
            if not reply.redirect:
                break
            target = parse_url(reply.redirect, str(url))
            if target.host != url.host:
                headers.pop("cookie", None)
            url, post = target, post if reply.status in (307, 308) else None
        else:
            raise FetchError(f"it redirects more than {MAX_REDIRECTS} times")
        if reply.status not in (200, 201, 203, 204, 304):
            # 401 and 403 are often a site's way to slow a crawler down, so they are not remembered.
            raise FetchError(describe_status(reply.status), curable=reply.status in (202, 401, 403))
        return url, reply

    def _download(self, url: httpx.URL, old: Record | None) -> tuple[Record, bytes | None]:
        # Not If-Modified-Since: it counts whole seconds, and a listing's date may be its template's.
        found, reply = self.request(url, {"if-none-match": old.etag} if old and old.etag else {})
        if reply.status == 304:
            if not old:
                raise FetchError(describe_status(reply.status), curable=True)
            return old.model_copy(update={"fetched": time.time()}), None
        kind = Message()
        kind["content-type"] = reply.headers.get("content-type", "")
        record = Record(
            url=str(found), fetched=time.time(), encoding=kind.get_content_charset(), etag=reply.headers.get("etag")
        )
        is_html = "html" in kind.get_content_type() and not holds_pdf(reply.body)
        return record, forget_names(reply.body) if is_html else reply.body

    def _is_local(self, address: str) -> bool:
        """A link that an adapter passes on from a web page must never open a file."""
        if is_web_address(address):
            return False
        if self.source.starts:
            return self._is_under(address, self.source.path)
        return self._is_under(address, self.source.path) or (not self.source.hosts and self._is_under(address, "."))

    def _is_under(self, address: str, folder: str | None) -> bool:
        path, root = (Path(os.path.normpath(self.project.folder / name)) for name in (address, folder or ""))
        return folder is not None and path.is_relative_to(root)

    def _read_file(self, name: str) -> Snapshot:
        file = self.project.folder / name
        with self._accounting(name):
            try:
                if file.stat().st_size > self.source.max_bytes:
                    raise TooLargeError(self.source.max_bytes)
                body = file.read_bytes()
            except OSError as error:
                raise FetchError(f"the file cannot be read ({error.strerror})") from None
        return Snapshot(url=name, body=forget_names(body) if file.suffix.lower() in HTML else body)

    @contextmanager
    def _accounting(self, address: str) -> Iterator[None]:
        self._client.check_running()
        if address in self._asked:
            self._repeats[address] += 1
            if self._repeats[address] > MAX_REPEATS:
                raise CrawlEnded(f"the paging loops back to {address}, so the crawl ended there.")
        elif len(self._asked) == self._sample:
            self.is_capped = True
            raise CrawlEnded
        elif len(self._asked) >= self.source.max_pages:
            self.is_capped = True
            most = f"{self.source.max_pages:,}"
            self.failures[address] = FetchError(f"the crawl ended at its max_pages of {most}; raise that to go on")
            raise CrawlEnded(f"the crawl ended at its max_pages of {most}, with more to fetch.")
        else:
            self._asked.add(address)
            self._repeats.clear()
            self._advance(1)
        try:
            yield
        except FetchError as error:
            self.failures[address] = error
            raise
        self.failures.pop(address, None)
