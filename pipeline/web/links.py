"""Walk a site by its link rules: every page of a listing first, then the pages that those lead to.

No page is visited twice. Paging that leads back, or that brings nothing new, ends with a warning.
"""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Self
from urllib.parse import unquote, urljoin

from pydantic import AfterValidator, Field, model_validator
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from pipeline.web.errors import FetchError
from pipeline.web.fetcher import Fetcher
from pipeline.web.html import load_html
from pipeline.web.scope import is_web_address, parse_url
from schemas.candidate import Fetch, Snapshot
from schemas.settings import Settings
from schemas.source import Several, WebSource

# Pages in a row that bring nothing new, before a listing is taken to have ended.
MAX_STALE_PAGES = 3
LONGEST_LINK_TEXT = 200


def check_selector(selector: str) -> str:
    """The selector, if it is valid CSS."""
    try:
        if selector:
            LexborHTMLParser("<p>").css(selector)
    except SelectolaxError:
        raise ValueError(f'"{selector}" is not a CSS selector') from None
    return selector


# An empty one switches off what a preset sets.
Selector = Annotated[str, AfterValidator(check_selector)]


class LinkRules(Settings):
    """A source's `links`."""

    next: Selector | None = None
    """The selector of the link to a listing's next page."""
    follow: Selector | None = None
    """The selector of links from an index to further pages."""
    exclude: re.Pattern[str] | None = None
    """A regular expression. A link whose address or text matches is left alone."""
    depth: int = Field(default=3, ge=0, le=20)
    """How many `follow` links may lie between `url` and a page."""


class LinkedSource(WebSource):
    """A source that finds its pages by following links."""

    url: Several = ()  # type: ignore[assignment]
    """The first page, or a list of them."""
    links: LinkRules = Field(default_factory=LinkRules)
    """Which links lead to more pages."""

    @property
    def starts(self) -> tuple[str, ...]:
        """The addresses that the project itself names."""
        return self.url

    @model_validator(mode="after")
    def need_one_origin(self) -> Self:
        """Refuse both `url` and `path`, and neither."""
        if bool(self.url) == (self.path is not None):
            raise ValueError("set either url, for the web, or path, for saved files")
        return self


@dataclass
class Listing:
    """Pages that `next` joins. Each listing counts by itself, since two may share many questions."""

    pages: set[str] = field(default_factory=set)
    known: set[Hashable] = field(default_factory=set)
    # How many of the last pages brought nothing new.
    stale: int = 0


@dataclass(frozen=True)
class PageLink:
    """An address to visit, with the texts of the links that led there."""

    address: str
    # The text of each link that led here.
    trail: tuple[str, ...] = ()
    # Set on a listing's later pages.
    listing: Listing | None = None


@dataclass
class PageVisit:
    """A fetched page, with the links that lead on from it."""

    link: PageLink
    page: Snapshot
    tree: LexborHTMLParser
    # The links to `follow` that are on the page.
    onward: list[PageLink]
    # The caller puts here what it found, so that the walk can tell when paging brings nothing new.
    found: list[Hashable] = field(default_factory=list)


def find_links(
    page: Snapshot,
    tree: LexborHTMLParser,
    selector: str | None,
    trail: tuple[str, ...],
    exclude: re.Pattern[str] | None,
) -> list[PageLink]:
    """The links that `selector` matches, or that are inside what it matches, each once."""
    if not selector:
        return []
    links: dict[str, PageLink] = {}
    base = find_base(page, tree)
    for match in tree.css(selector):
        for node in match.css("[href], iframe[src], embed[src], object[data]"):
            attributes = node.attributes
            target = (attributes.get("href") or attributes.get("src") or attributes.get("data") or "").strip()
            # Such as "#", "mailto:" and "javascript:", which lead to no page.
            with suppress(FetchError):
                if target and not target.startswith("#"):
                    address = str(parse_url(target, base))
                    text = " ".join(node.text(separator=" ").split())[:LONGEST_LINK_TEXT]
                    if address not in links or not links[address].trail[-1]:
                        links[address] = PageLink(address, (*trail, text))
    return [link for link in links.values() if not (exclude and matches(link, exclude))]


def matches(link: PageLink, pattern: re.Pattern[str]) -> bool:
    """Whether the pattern is in the link's address or in its text."""
    return bool(pattern.search(unquote(link.address)) or pattern.search(link.trail[-1]))


def find_base(page: Snapshot, tree: LexborHTMLParser) -> str:
    """What the page's relative links start from. A saved page may still say where it came from."""
    selector = "base[href]" if is_web_address(page.url) else "base[href], link[rel=canonical]"
    with suppress(ValueError):
        if tree.head and (node := tree.head.css_first(selector)):
            return urljoin(page.url, node.attributes.get("href"))
    return page.url


def walk(
    starts: Iterable[str],
    rules: LinkRules,
    fetch: Fetcher,
    get: Fetch,
    content: str,
    is_page: Callable[[PageLink], bool] = lambda link: True,
) -> Iterator[PageVisit]:
    """`get` brings each page: `fetch` itself, or a browser.

    `content` selects what the caller is after. `is_page` can narrow what `follow` matches.
    """

    def is_usable(page: Snapshot) -> bool:
        tree = load_html(page)
        return bool(tree.css_first(content)) or any(map(is_page, find_links(page, tree, rules.follow, (), None)))

    queue = deque(map(PageLink, starts))
    visited: set[str] = set()
    queued = {link.address for link in queue}
    too_deep: dict[str, None] = {}
    while queue:
        link = queue.popleft()
        if link.address in visited:
            continue
        visited.add(link.address)
        try:
            page = fetch.cache.prefer_usable(link.address, get(link.address), is_usable)
            tree = load_html(page)
        except FetchError as error:
            fetch.pages.failures[link.address] = error
            if link.listing:
                fetch.warn(f"the paging stopped at {link.address}, so any later pages are missing.")
            continue
        if page.url != link.address and page.url in visited:
            if link.listing:
                fetch.warn(f"the paging loops from {link.address} back to {page.url}, so it ended there.")
            continue
        visited.add(page.url)
        onward = list(filter(is_page, find_links(page, tree, rules.follow, link.trail, rules.exclude)))
        visit = PageVisit(link, page, tree, onward)
        yield visit

        for other in onward:
            if other.address not in queued and len(other.trail) > rules.depth:
                too_deep[other.address] = None
            elif other.address not in queued:
                queued.add(other.address)
                queue.append(other)
        listing = link.listing or Listing()
        brought = {*visit.found, *(other.address for other in onward)}
        listing.stale = listing.stale + 1 if brought <= listing.known else 0
        listing.known |= brought
        listing.pages |= {link.address, page.url}
        if following := _find_next(visit, listing, rules, fetch):
            queue.appendleft(PageLink(following, link.trail, listing))
    if left := [address for address in too_deep if address not in visited]:
        fetch.warn(
            f"{len(left):,} links lie past links.depth = {rules.depth} and were not followed, such as {left[0]}."
        )


def _find_next(visit: PageVisit, listing: Listing, rules: LinkRules, fetch: Fetcher) -> str | None:
    page, stale = visit.page, listing.stale
    if rules.next is None and not rules.follow and visit.tree.css_first("[rel=next][href]"):
        fetch.warn('its pages have a next page, which was not read; set links.next = "[rel=next]", or "" for none.')
    links = find_links(page, visit.tree, rules.next, (), rules.exclude)
    # A selector for the whole pager also matches the pages before this one.
    unread = [link.address for link in links if link.address not in listing.pages]
    if links and not unread:
        fetch.warn(f"the paging loops from {page.url} back to {links[0].address}, so it ended there.")
    elif unread and stale >= MAX_STALE_PAGES:
        fetch.warn(f"the paging loops or has run out: {stale} pages up to {page.url} brought nothing new.")
    elif unread:
        return unread[0]
    return None
