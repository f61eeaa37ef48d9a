"""Decide when a stored page is good enough, and keep the old copy when a refresh fails."""

import time
from collections.abc import Callable, Collection

import httpx

from pipeline.web.errors import FetchError
from pipeline.web.scope import Scope, parse_url
from pipeline.web.stored_pages import PageRecord, PageStore
from schemas.candidate import Snapshot
from schemas.source import WebSource

# Makes an address's record, given any older one. With no body, the record keeps the one that it names.
Getter = Callable[[httpx.URL, PageRecord | None], tuple[PageRecord, bytes | None]]


class PageCache:
    """One source's view of the stored pages. `starts` are the addresses that the project names."""

    def __init__(self, store: PageStore, source: WebSource, scope: Scope, starts: Collection[str]) -> None:
        self._store, self._scope, self._starts = store, scope, starts
        # The pages whose old copy was used, because a refresh of them failed.
        self.unrefreshed: dict[str, FetchError] = {}
        self._stale_before = store.find_refresh(source.name)
        self._rules = f"{source.max_bytes} bytes; delay {source.delay:g}; {' '.join(sorted(source.hosts))}"
        # Address -> the key and record of the copy that this run replaced.
        self._replaced: dict[str, tuple[str, PageRecord]] = {}

    def open(self, record: PageRecord) -> Snapshot:
        """The page that a record describes."""
        return Snapshot(url=record.url, body=self._store.locate_body(record).read_bytes(), encoding=record.encoding)

    def recall(self, url: httpx.URL, get: Getter, variant: str = "") -> PageRecord:
        """The stored record for `url`, or else the one that `get` makes. Each `variant` is stored apart."""
        self._scope.check(url)
        key = f"{url}{variant}"
        old = self._store.find(key)
        if old and old.error:
            if old.rules == self._rules and old.fetched >= self._stale_before:
                raise FetchError(old.error)
            old = None
        if old and old.fetched >= self._stale_before:
            self._scope.check(parse_url(old.url))
            return old
        try:
            new = self._store.save(key, *get(url, old))
        except FetchError as error:
            if old:
                self.unrefreshed[str(url)] = error
                return old
            # The project's own address is asked again each time: without it there is nothing to rebuild.
            if str(url) in self._starts:
                error.curable = True
            if not error.curable:
                failure = PageRecord(url=str(url), fetched=time.time(), error=str(error), rules=self._rules)
                self._store.save(key, failure)
            raise
        if old and old.sha256 != new.sha256:
            self._replaced[str(url)] = key, old
        return new

    def prefer_usable(self, address: str, page: Snapshot, is_usable: Callable[[Snapshot], bool]) -> Snapshot:
        """Go back to the old copy if a refresh replaced a page of questions with "Checking your browser"."""
        if address in self._replaced and not is_usable(page):
            key, record = self._replaced[address]
            if is_usable(old := self.open(record)):
                self._store.save(key, record)
                self.unrefreshed[address] = FetchError("the selectors match nothing on the new one")
                return old
        return page
