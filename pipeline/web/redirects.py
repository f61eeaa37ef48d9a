"""Follow redirects one step at a time, so that each step is checked, and send back the cookies that they set.

Cookies last for one chain of redirects. So a page never depends on the pages that were fetched before it.
"""

from collections.abc import Callable, Mapping

import httpx

from pipeline.web.errors import FetchError
from pipeline.web.scope import parse_url
from pipeline.web.wire import HttpReply

MAX_REDIRECTS = 10
# Sends one request: its address, its headers, and the body of a POST.
Send = Callable[[httpx.URL, Mapping[str, str], bytes | None], HttpReply]


class TooManyRedirects(FetchError):
    """The chain of redirects does not end."""


def follow_redirects(
    send: Send, url: httpx.URL, headers: Mapping[str, str] | None = None, post: bytes | None = None
) -> tuple[httpx.URL, HttpReply]:
    """The last address of the chain, and its reply. A cookie in `headers` goes only to the first host."""
    headers, jar = dict(headers or {}), httpx.Cookies()
    given = headers.pop("cookie", "")
    for _ in range(MAX_REDIRECTS + 1):
        request = httpx.Request("GET", url)
        jar.set_cookie_header(request)
        pairs = (pair.strip() for pair in f"{given};{request.headers.get('cookie', '')}".split(";"))
        cookie = "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())
        reply = send(url, headers | ({"cookie": cookie} if cookie else {}), post)
        if not reply.redirect:
            return url, reply
        jar.extract_cookies(httpx.Response(reply.status, headers=reply.headers, request=request))
        target = parse_url(reply.redirect, str(url))
        given = given if target.host == url.host else ""
        url, post = target, post if reply.status in (307, 308) else None
    raise TooManyRedirects(f"it redirects more than {MAX_REDIRECTS} times")
