"""Find exam PDFs, in a folder or by following a site's links. The page stages read them.

A paper's subject and level come from the links that led to it, its folders, its file name and its own link's text.
Words that disagree name nothing: "Physics/Urdu" may be a medium or a subject.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath

from pydantic import Field

from normalization.labels import Labeller
from pipeline.sources.rows import Rejected
from pipeline.util.files import digest_path
from pipeline.util.text_files import Encoding
from pipeline.web.downloader import holds_pdf
from pipeline.web.errors import FetchError
from pipeline.web.fetcher import Fetcher
from pipeline.web.links import LinkedSource, LinkRules, PageLink, Selector, find_links, matches, walk
from pipeline.web.saved_files import HTML
from pipeline.web.scope import name_host, parse_url
from schemas.errors import UserError
from schemas.ledger import Reason

Document = dict[str, str | None]
# With the words that it shares with the source's other papers, and those that are its own.
Paper = tuple[Document, Sequence[str], Sequence[str]]
ANY_LINK = "a[href], iframe[src], embed[src], object[data]"
# Endings of addresses that are no web page. A dot alone does not tell: "/papers/class-9.2024" is one.
FILE = re.compile(r"\.(?:docx?|xlsx?|pptx?|zip|rar|7z|jpe?g|png|gif|webp|svg|mp[34]|css|js|xml|apk)$", re.IGNORECASE)


class PaperLinks(LinkRules):
    """A PDF source's [sources.links]."""

    follow: Selector = "a[href]"
    """The links to follow. By default, any link to a page under the address that the project names."""
    documents: Selector | None = None
    """The links that lead to papers. By default, any link whose address ends in .pdf."""
    include: re.Pattern[str] | None = None
    """Take only the papers whose address or link text matches this pattern."""


class Settings(LinkedSource):
    """A source with `adapter = "pdf"`."""

    links: PaperLinks = Field(default_factory=PaperLinks)
    """Which links to follow, and which of them lead to papers."""
    max_megabytes: float = Field(default=200, gt=0, le=2000)
    """The largest PDF that is downloaded, in megabytes."""
    keys: str | None = None
    """A separate file of keys for the source's one paper, in any format that we read, or a scan."""
    encoding: Encoding = "utf-8"
    """The code page of a file of keys in plain text, such as "cp1251"."""


def find_documents(source: Settings, fetch: Fetcher) -> Iterator[Document | Rejected]:
    """A row of DOCUMENTS for each PDF of the source, and for its file of keys if that is a PDF."""
    labeller, papers = fetch.project.labeller, set[str | None]()
    keys = fetch.project.folder / source.keys if source.keys else None
    if keys and not keys.is_file():
        raise UserError(f"there is no file {keys}; check the `keys` setting.")
    for found in (_crawl if source.url else _list_saved)(source, fetch):
        if isinstance(found, Rejected):
            yield found
        elif not (keys and found[0]["sha256"] == digest_path(keys)):
            document, context, own = found
            subject, level = choose_labels(context, own, labeller)
            papers.add(document["sha256"])
            yield document | {
                "source": source.name,
                "subject": source.subject or subject,
                "level": source.level or level,
            }
    if keys and len(papers) > 1:
        raise UserError(f"`keys` belongs to one paper, but there are {len(papers)}; give each paper its own source.")
    if keys and papers and keys.suffix.lower() == ".pdf":
        yield {
            "source": source.name,
            "sha256": digest_path(keys),
            "path": fetch.files.name(keys),
            "document": keys.name,
        }


def choose_labels(context: Sequence[str], own: Sequence[str], labeller: Labeller) -> tuple[str, str | None]:
    """Choose the subject and level from the words that describe a PDF.

    If they name no known subject, all of them together become the subject, for a person to map.
    """
    # Together first, since "Urdu / Grammar" and "SSC / Part 1" each say what neither part does alone.
    readings = [" / ".join(dict.fromkeys(filter(None, words))) for words in ([*context, *own], own)]
    whole = readings[0]
    subject = next((text for text in readings if labeller.find_subdomain(text) or labeller.is_excluded(text)), whole)
    return subject, next((text for text in readings if labeller.find_level(text)), None)


def _list_saved(source: Settings, fetch: Fetcher) -> Iterator[Paper | Rejected]:
    root = Path(os.path.normpath(fetch.project.folder / (source.path or "")))
    for file in fetch.files.find((".pdf",)):
        path = fetch.files.name(file)
        try:
            digest = digest_path(file)
        except OSError:
            digest = None
        if digest:
            words = Path(os.path.relpath(file, root.parent)).with_suffix("").parts
            shared = int(file != root)
            yield {"sha256": digest, "path": path, "document": file.name}, words[:shared], words[shared:]
        else:
            yield Rejected(path, "the file cannot be read.", Reason.UNREADABLE_FILE)


def _crawl(source: Settings, fetch: Fetcher) -> Iterator[Paper | Rejected]:
    rules, seen = source.links, set[str]()
    for start in filter(_is_pdf, fetch.starts):
        yield from _download(PageLink(start), start, fetch, seen)
    pages = [start for start in fetch.starts if not _is_pdf(start)]
    is_page = partial(_is_page, () if "follow" in rules.model_fields_set else pages)
    for visit in walk(pages, rules, fetch, fetch, rules.documents or '[href*=".pdf" i], [src*=".pdf" i]', is_page):
        if holds_pdf(visit.page.body):
            yield from _download(visit.link, visit.page.url, fetch, seen)
            continue
        links = find_links(visit.page, visit.tree, rules.documents or ANY_LINK, visit.link.trail, rules.exclude)
        links = [link for link in links if rules.documents or _is_pdf(link.address)]
        visit.found += [link.address for link in links]
        if not links and not visit.onward:
            yield Rejected(visit.page.url, "it has no link to a paper.", Reason.NO_QUESTIONS)
        for link in links:
            if not rules.include or matches(link, rules.include):
                yield from _download(link, visit.page.url, fetch, seen)


def _download(link: PageLink, page: str, fetch: Fetcher, seen: set[str]) -> Iterator[Paper]:
    if link.address in seen:
        return
    seen.add(link.address)
    try:
        record = fetch.fetch_document(link.address)
    except FetchError:
        return  # The fetcher has it for the ledger.
    path = PurePosixPath(parse_url(link.address if _is_pdf(link.address) else record.url).path)
    document: Document = {
        "sha256": record.sha256,
        "path": fetch.files.name(fetch.store.locate_body(record)),
        "document": path.name or link.address,
        "url": link.address,
    }
    words = [*path.parent.parts[1:], path.stem]
    above = {part for start in fetch.starts for part in parse_url(start).path.split("/")}
    shared = len(list(takewhile(above.__contains__, words[:-1])))
    context = [*PurePosixPath(parse_url(page).path).parts[1:], *link.trail[:-1]]
    yield document, [*context, *words[:shared]], [*words[shared:], *link.trail[-1:]]


def _is_pdf(address: str) -> bool:
    return parse_url(address).path.lower().endswith(".pdf")


def _is_page(roots: Sequence[str], link: PageLink) -> bool:
    """Whether `link` is a web page, under one of `roots` if there are any."""
    url = parse_url(link.address)
    if _is_pdf(link.address) or FILE.search(url.path):
        return False
    for root in map(parse_url, roots):
        folder = root.path.rpartition("/")[0] if root.path.endswith((*HTML, ".php", ".aspx")) else root.path.rstrip("/")
        if name_host(url) == name_host(root) and f"{url.path}/".startswith(f"{folder}/"):
            return True
    return not roots
