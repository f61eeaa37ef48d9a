"""Ask a source's site for one address. Nothing is stored here."""

import time
from collections.abc import Mapping
from email.message import Message

import httpx

from pipeline.web.client import Client, describe_status
from pipeline.web.credits import forget_names
from pipeline.web.errors import FetchError
from pipeline.web.redirects import follow_redirects
from pipeline.web.scope import Scope
from pipeline.web.stored_pages import PageRecord
from pipeline.web.wire import HttpReply
from schemas.source import WebSource


def holds_pdf(body: bytes) -> bool:
    """Whether the bytes are a PDF, whatever the server calls them. A kilobyte of other bytes may come first."""
    return b"%PDF-" in body[:1024]


class Downloader:
    """Makes one source's requests."""

    def __init__(self, source: WebSource, scope: Scope, client: Client) -> None:
        self._source, self._scope, self._client = source, scope, client

    def request(
        self, url: httpx.URL, headers: Mapping[str, str] | None = None, post: bytes | None = None
    ) -> tuple[httpx.URL, HttpReply]:
        """The address after any redirects, and its reply. Raises FetchError for a status that is no success."""
        url, reply = follow_redirects(self._send, url, headers, post)
        if reply.status not in (200, 201, 203, 204, 304):
            # 401 and 403 are often a site's way to slow a crawler down, so they are not remembered.
            raise FetchError(describe_status(reply.status), curable=reply.status in (202, 401, 403))
        return url, reply

    def download(self, url: httpx.URL, old: PageRecord | None) -> tuple[PageRecord, bytes | None]:
        """A new record and body, or the old record and no body if the page has not changed."""
        # Not If-Modified-Since: it counts whole seconds, and a listing's date may be its template's.
        found, reply = self.request(url, {"if-none-match": old.etag} if old and old.etag else {})
        if reply.status == 304:
            if not old:
                raise FetchError(describe_status(reply.status), curable=True)
            return old.model_copy(update={"fetched": time.time()}), None
        kind = Message()
        kind["content-type"] = reply.headers.get("content-type", "")
        record = PageRecord(
            url=str(found), fetched=time.time(), encoding=kind.get_content_charset(), etag=reply.headers.get("etag")
        )
        is_html = "html" in kind.get_content_type() and not holds_pdf(reply.body)
        return record, forget_names(reply.body) if is_html else reply.body

    def _send(self, url: httpx.URL, headers: Mapping[str, str], post: bytes | None) -> HttpReply:
        return self._client.send(url, self._source, self._scope, headers, post)
