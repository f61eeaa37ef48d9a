"""Let Chromium draw a page whose questions or keys appear only by script.

The browser has no network of its own. Each of its requests comes to the fetcher, under the source's hosts,
robots.txt, rate and limits. The drawn page is stored, so a rebuild or a change of selectors needs no browser.

A key that shows only as a colour cannot be selected in saved HTML, so attributes record it:
`data-revealed` on each element whose look the clicks changed, and `data-green` or `data-red` on each of that colour.
"""

import asyncio
import json
import os
import shutil
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Self

import httpx
from pydantic import Field

from pipeline.web.client import Interrupted
from pipeline.web.credits import forget_names
from pipeline.web.errors import FetchError
from pipeline.web.fetcher import Fetcher
from pipeline.web.scope import name_host, parse_url
from pipeline.web.stored_pages import PageRecord
from pipeline.web.wire import HttpReply, TooLargeError
from schemas.candidate import Snapshot
from schemas.errors import UserError
from schemas.settings import Settings

if TYPE_CHECKING:
    from playwright import async_api as pw

MAX_REQUESTS = 300
MAX_CLICKS = 1_000
CLOSE_SECONDS = 20
# Whatever slips past the routes, such as a prefetch, finds no host, and WebRTC has no way out.
SEALED = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
PASSED_ON = ("accept", "content-type", "cookie", "origin", "referer", "x-requested-with")
PASSED_BACK = ("content-type", "access-control-allow-origin")


class BrowserRules(Settings):
    """A source's `browser`. Its selectors are Playwright's, so `text=Show answer` works too."""

    wait_for: str | None = None
    """What must be on the page before it is read."""
    click: str | None = None
    """What to click before the page is read. Every match is clicked once."""
    settle: float = Field(default=0.5, ge=0, le=60)
    """Seconds without a request, after loading and after the clicks, before the page counts as drawn."""
    allow_post: bool = False
    """Whether the page may send data. It is off, since a click may cast a vote or submit a form."""


class Browser:
    """Draws pages, and is called as `fetch` is. Chromium starts with the first page that is not stored."""

    def __init__(self, fetch: Fetcher, rules: BrowserRules) -> None:
        self._fetch, self._rules = fetch, rules
        self._variant = " drawn " + json.dumps([rules.model_dump(exclude_defaults=True), sorted(fetch.source.hosts)])
        self._runner = asyncio.Runner()
        self._playwright: pw.Playwright | None = None
        self._chromium: pw.Browser | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._runner:
            # Ctrl-C reaches the browser too, and may have ended it already.
            with suppress(Exception):
                if self._chromium:
                    self._runner.run(asyncio.wait_for(self._chromium.close(), CLOSE_SECONDS))
            if self._playwright:
                self._runner.run(self._playwright.stop())

    def __call__(self, address: str) -> Snapshot:
        """Return the page at this address after its scripts have run, from the cache if possible."""
        record = self._fetch.recall(address, self._draw, self._variant)
        for warning in record.warnings:
            self._fetch.warn(warning)
        return self._fetch.cache.open(record)

    def _draw(self, url: httpx.URL, old: PageRecord | None) -> tuple[PageRecord, bytes]:
        chromium = self._chromium or self._runner.run(self._launch())
        url, reply = self._fetch.site.request(url)
        drawing = Drawing(self._fetch, self._rules, url, reply)
        body = self._runner.run(drawing.draw(chromium)).encode(errors="replace")
        if len(body) > self._fetch.source.max_bytes:
            raise TooLargeError(self._fetch.source.max_bytes)
        record = PageRecord(
            url=str(url), fetched=time.time(), encoding="utf-8", warnings=tuple(sorted(drawing.warnings))
        )
        return record, forget_names(body)

    async def _launch(self) -> "pw.Browser":
        if not find_spec("playwright"):
            raise UserError(
                'browser mode needs Playwright; run pip install "imtihan[browser]", or set browser = false.'
            )
        from playwright.async_api import Error, async_playwright

        self._playwright = await async_playwright().start()
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        try:
            self._chromium = await self._playwright.chromium.launch(executable_path=program, args=SEALED)
        except Error:
            raise UserError("Chromium did not start; run `playwright install chromium`, or set CHROMIUM.") from None
        return self._chromium


class Drawing:
    """Draws one page in the browser."""

    def __init__(self, fetch: Fetcher, rules: BrowserRules, url: httpx.URL, reply: HttpReply) -> None:
        self._fetch, self._rules, self._url = fetch, rules, url
        self._first: HttpReply | None = reply
        self._turn = asyncio.Lock()
        self._requests = self._pending = 0
        self._last = time.monotonic()
        self._over = False
        self._fault: BaseException | None = None
        self.warnings: set[str] = set()

    async def draw(self, chromium: "pw.Browser") -> str:
        """Load the page in a new browser context, and return its HTML once it has stopped changing."""
        from playwright.async_api import Error

        seconds = self._fetch.source.timeout
        context = await chromium.new_context(service_workers="block", accept_downloads=False)
        try:
            context.set_default_timeout(0)
            await context.route("**/*", self._serve)
            await context.route_web_socket("**/*", lambda socket: socket.close())
            page = await context.new_page()
            async with asyncio.timeout(seconds) as self._clock:
                html = await self._work(page)
        except TimeoutError:
            awaited = f' or show "{self._rules.wait_for}"' if self._rules.wait_for else ""
            hint = f" ({min(self.warnings).rstrip('.')})" if self.warnings else ""
            cause = f"it did not settle{awaited} within {seconds:g} s{hint}"
            raise self._fault or FetchError(cause, curable=True) from None
        except Error as error:
            raise self._fault or FetchError(
                f"the browser failed ({error.message.splitlines()[0]})", curable=True
            ) from None
        finally:
            self._over = True
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), CLOSE_SECONDS)
        # A page that lacks a script or its data must not be stored as whole.
        if self._fault:
            raise self._fault
        return html

    async def _work(self, page: "pw.Page") -> str:
        # Not "load", which never comes once a script has tried to send the page elsewhere.
        await page.goto(str(self._url), wait_until="commit")
        await page.wait_for_function("document.readyState !== 'loading'", polling=50)
        if self._rules.wait_for:
            await page.wait_for_selector(self._rules.wait_for, state="attached")
        await self._settle()
        looks = await page.evaluate_handle(Path(__file__).with_name("looks.js").read_text(encoding="utf-8"))
        if self._rules.click:
            buttons = page.locator(self._rules.click)
            # By script, so that no hover or focus changes an option's look.
            count = await buttons.evaluate_all(f"all => all.slice(0, {MAX_CLICKS}).map(one => one.click()).length")
            if count in (0, MAX_CLICKS):
                self.warnings.add(f"browser.click matches {f'{count:,} elements or more' if count else 'nothing'}.")
            await self._settle()
        await looks.evaluate("stamp => stamp()")
        return await page.content()

    async def _settle(self) -> None:
        self._last = time.monotonic()
        while self._pending or time.monotonic() - self._last < self._rules.settle:
            await asyncio.sleep(0.02)

    async def _serve(self, route: "pw.Route") -> None:
        from playwright.async_api import Error

        self._pending += 1
        try:
            async with self._turn:
                reply = await self._answer(route.request)
            if reply:
                headers = {name: reply.headers[name] for name in PASSED_BACK if name in reply.headers}
                if cookies := reply.headers.get_list("set-cookie"):
                    headers["set-cookie"] = "\n".join(cookies)
                await route.fulfill(status=reply.status, headers=headers, body=reply.body)
            else:
                # "aborted" leaves the page as it is when a script tries to send it elsewhere.
                await route.abort("aborted")
        except Error:
            pass  # The page has closed, or has dropped the request.
        finally:
            self._pending -= 1

    async def _answer(self, request: "pw.Request") -> HttpReply | None:
        kind = request.resource_type
        if self._first and kind == "document":
            reply, self._first = self._first, None
            return reply
        if kind not in ("script", "stylesheet", "xhr", "fetch") or self._fault or self._over:
            return None
        if request.method != "GET" and not (request.method == "POST" and self._rules.allow_post):
            self.warnings.add("a page tried to send data; if it must to show its keys, set browser.allow_post = true.")
            return None
        start = time.monotonic()
        deadline = self._clock.when() or 0
        try:
            url = parse_url(request.url)
            if url not in self._fetch.scope:
                self.warnings.add(
                    f'the browser did not load from "{name_host(url)}"; if pages need it, add it to hosts.'
                )
                return None
            self._requests += 1
            if self._requests > MAX_REQUESTS:
                raise FetchError(f"the page made more than {MAX_REQUESTS} requests", curable=True)
            headers = {name: value for name, value in (await request.all_headers()).items() if name in PASSED_ON}
            post = (request.post_data_buffer or b"") if request.method == "POST" else None
            # Our own pauses between requests are not the page's slowness.
            self._move_deadline(None)
            if kind in ("script", "stylesheet"):
                return await asyncio.to_thread(
                    self._recall, url, "text/css" if kind == "stylesheet" else "text/javascript"
                )
            # Data may depend on the page's session, so it is never taken from another page's.
            return (await asyncio.to_thread(self._fetch.site.request, url, headers, post))[1]
        except FetchError as error:
            if error.curable:
                self._fault = FetchError(f"it needs {request.url}, and {error}", curable=True)
            else:
                self.warnings.add(f"the browser did not load {request.url.partition('?')[0]}: {error}.")
        except (Interrupted, OSError) as error:
            self._fault = error
        finally:
            self._last = time.monotonic()
            self._move_deadline(0 if self._fault else deadline + self._last - start)
        return None

    def _move_deadline(self, when: float | None) -> None:
        with suppress(RuntimeError):  # The drawing is over.
            self._clock.reschedule(when)

    def _recall(self, url: httpx.URL, kind: str) -> HttpReply:
        part = self._fetch.fetch_part(url)
        charset = f"; charset={part.encoding}" if part.encoding else ""
        return HttpReply(
            200, httpx.Headers({"content-type": kind + charset, "access-control-allow-origin": "*"}), part.body
        )
