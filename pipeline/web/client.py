"""Be a polite visitor: ask robots.txt first, say who we are, and keep to each host's rate.

A host gets one request at a time, however many sources share it. Different hosts work side by side.
"""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version

import httpx
from protego import Protego
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from pipeline.util.http_errors import read_retry_after
from pipeline.util.terminal import say
from pipeline.web.errors import FetchError
from pipeline.web.redirects import TooManyRedirects, follow_redirects
from pipeline.web.scope import Scope, name_host
from pipeline.web.wire import HttpReply, Wire
from schemas.source import WebSource

ROBOT = "imtihan"
MAX_ROBOTS_BYTES = 5_000_000
# The longest Retry-After or Crawl-delay that a build sits out.
MAX_WAIT_SECONDS = 300
# Pages in a row that fail after all their retries, before the host is left alone for the rest of the run.
MAX_FAILURES = 5
SAY_WAITS_OVER = 5


class Interrupted(BaseException):
    """The run is over; a thread that is still crawling must end."""


@dataclass
class Host:
    """The pace and the failures of one host."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    # On the monotonic clock: when the last reply ended, and what Retry-After or our backing off demands.
    last: float = -float("inf")
    not_before: float = 0
    failures: int = 0
    # Why it gets no more requests in this run.
    closed: str | None = None


class Client:
    """Sends the requests of one run, for all its sources."""

    def __init__(self) -> None:
        self._wire = Wire()
        self._agent = f"{ROBOT}/{version('imtihan')} (collects exam questions for a research benchmark"
        self._hosts: dict[str, Host] = {}
        self._robots: dict[httpx.URL, Protego] = {}
        self._stopped = threading.Event()

    def stop(self) -> None:
        """End every request and pause, in all threads."""
        self._stopped.set()
        self._wire.hang_up()

    def check_running(self) -> None:
        """Raise Interrupted if the run was stopped."""
        if self._stopped.is_set():
            raise Interrupted

    def send(
        self,
        url: httpx.URL,
        source: WebSource,
        scope: Scope,
        headers: Mapping[str, str] | None = None,
        post: bytes | None = None,
    ) -> HttpReply:
        """The reply to one request. Redirects are the caller's to follow, so that each step is checked here."""
        scope.check(url)
        robots = self._find_robots(url, source, scope)
        if not robots.can_fetch(str(url), ROBOT):
            raise FetchError("the site's robots.txt forbids it")
        rate = robots.request_rate(ROBOT)
        asked = max(robots.crawl_delay(ROBOT) or 0, rate.seconds / rate.requests if rate and rate.requests else 0)
        if asked > max(MAX_WAIT_SECONDS, source.delay):
            raise FetchError(f"the site's robots.txt asks for {asked:g} s between pages; to wait so long, set delay")
        request = self._make_request(url, source, headers, post)
        return self._send_with_retries(request, source, scope, max(source.delay, asked), source.max_bytes)

    def _make_request(
        self, url: httpx.URL, source: WebSource, headers: Mapping[str, str] | None = None, post: bytes | None = None
    ) -> httpx.Request:
        agent = self._agent + (f"; {source.contact})" if source.contact else ")")
        ours = {"accept": "*/*", **(headers or {}), "user-agent": agent, "accept-encoding": "gzip"}
        method = "GET" if post is None else "POST"
        return httpx.Request(method, url, headers=httpx.Headers(ours, encoding="utf-8"), content=post)

    def _find_robots(self, url: httpx.URL, source: WebSource, scope: Scope) -> Protego:
        """A site's robots.txt. By RFC 9309, no file means no rules, and an unreachable file forbids everything."""
        place = url.copy_with(raw_path=b"/robots.txt")
        if place in self._robots:
            return self._robots[place]

        def send(step: httpx.URL, headers: Mapping[str, str], _: bytes | None) -> HttpReply:
            scope.check(step)
            request = self._make_request(step, source, headers)
            return self._send_with_retries(request, source, scope, source.delay, MAX_ROBOTS_BYTES)

        try:
            reply = follow_redirects(send, place)[1]
            rules = reply.body.decode("utf-8-sig", "replace") if reply.status == 200 else ""
        except TooManyRedirects:
            rules = ""
        except FetchError as error:
            raise FetchError(f"{place} comes first, and {error}", curable=error.curable) from None
        return self._robots.setdefault(place, Protego.parse(rules))

    def _send_with_retries(
        self, request: httpx.Request, source: WebSource, scope: Scope, delay: float, most: int
    ) -> HttpReply:
        host = self._hosts.setdefault(name_host(request.url), Host())

        def back_off(state: RetryCallState) -> None:
            host.not_before = max(host.not_before, time.monotonic() + max(delay, 0.1) * 2 ** (state.attempt_number - 1))

        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, FetchError) and error.passing and not host.closed),
            # A form that was sent may have counted, though its reply was lost.
            stop=stop_after_attempt(1 + source.retries if request.method == "GET" else 1),
            before_sleep=back_off,
            reraise=True,
        )
        with host.lock:
            if host.closed:
                raise FetchError(host.closed, curable=True)
            try:
                reply = retrying(self._attempt, request, host, source, scope, delay, most)
            except FetchError as error:
                host.failures += error.passing
                if host.failures >= MAX_FAILURES:
                    host.closed = f"the host was left alone after {MAX_FAILURES} failures in a row (the last: {error})"
                raise
            host.failures = 0
            return reply

    def _attempt(
        self, request: httpx.Request, host: Host, source: WebSource, scope: Scope, delay: float, most: int
    ) -> HttpReply:
        pause = max(host.last + delay, host.not_before) - time.monotonic()
        if pause > max(SAY_WAITS_OVER, delay):
            say(f"  waiting {pause:.0f} s for {request.url.host}")
        self._stopped.wait(max(pause, 0))
        self.check_running()
        try:
            reply = self._wire.exchange(request, scope.resolve(request.url), source.timeout, most)
        finally:
            host.last = time.monotonic()
            # A reply that `stop` cut off must not be stored as whole.
            self.check_running()
        if reply.status not in (408, 425, 429) and reply.status < 500:
            return reply
        cause = describe_status(reply.status)
        wait = read_retry_after(reply.headers)
        if wait > MAX_WAIT_SECONDS:
            cause = host.closed = f"{cause} and asks us to wait {wait:,.0f} s; build again after that"
        host.not_before = host.last + wait
        raise FetchError(cause, passing=True)


def describe_status(status: int) -> str:
    """An HTTP status as the cause of a failure."""
    return f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
