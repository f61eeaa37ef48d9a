"""Account for every page of a source: its questions, or a ledger row that says why it gave none."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from types import ModuleType

import orjson

from normalization.grammar.alphabets import NO_OPTION
from pipeline.sources.registry import bind_parse, describe_crash
from pipeline.sources.rows import Rejected
from pipeline.web.errors import CrawlEnded, FetchError
from pipeline.web.fetcher import Fetcher
from pipeline.web.scope import is_web_address
from pipeline.web.wire import TooLargeError
from schemas.candidate import Candidate, Snapshot
from schemas.errors import UserError
from schemas.ledger import Reason

# Pages in a row, from a user's adapter, that repeat earlier ones or that hold no question, before its crawl is ended.
MAX_REPEATED_PAGES = 10
MAX_EMPTY_PAGES = 100
MAX_QUESTIONS_PER_PAGE = 1_000_000
# So many of the replies that `parse` fetched stay in memory.
KEPT_FOR_PARSE = 16


@dataclass(frozen=True)
class CrawledPage:
    """A fetched page, and what was found on it."""

    snapshot: Snapshot
    found: Sequence[Candidate | Rejected]
    # It leads to other pages, so it need hold no question itself.
    is_index: bool = False


def identify(found: Iterable[Candidate | Rejected]) -> list[Hashable]:
    """A hash of each question, to tell whether two pages hold the same ones."""
    return [
        hash(
            (
                entry.source_id,
                entry.question,
                entry.options,
                entry.marked,
                entry.answer_text,
                entry.passage,
                entry.subject,
            )
        )
        for entry in found
        if isinstance(entry, Candidate)
    ]


@contextmanager
def keeping_rows(fetch: Fetcher) -> Iterator[None]:
    """End a crawl that cannot go on with a warning, and keep what it has found."""
    try:
        yield
    except CrawlEnded as ending:
        if ending.args:
            fetch.warn(str(ending))


def read_pages(pages: Iterable[CrawledPage], fetch: Fetcher) -> list[Candidate | Rejected]:
    """The questions of all pages, and a rejection for each page that is empty or repeats another."""
    rows: list[Candidate | Rejected] = []
    first_with: dict[Hashable, str] = {}
    empty = []
    with keeping_rows(fetch):
        for page in pages:
            url, questions = page.snapshot.url, tuple(identify(page.found))
            if questions and (first := first_with.setdefault(questions, url)) != url:
                rows.append(Rejected(url, f"it has the same questions as {first}.", Reason.REPEATED_PAGE))
            elif page.found:
                rows += (_locate(entry, url, number) for number, entry in enumerate(page.found, 1))
            else:
                cause = "it only leads to other pages." if page.is_index else "no question was found on it."
                rows.append(Rejected(url, cause, Reason.NO_QUESTIONS))
            # If another address failed, that is the cause, and it has its own warning.
            has_failed = any(isinstance(one, Rejected) and one.reason is Reason.FETCH_FAILED for one in page.found)
            if not (questions or page.is_index or has_failed):
                empty.append(url)
    if empty:
        fetch.warn(f"no question was found on {name_pages(empty)}; see whether its markup differs, or use --refresh.")
    return rows


def list_failures(fetch: Fetcher) -> list[Rejected]:
    """Ledger rows for what could not be fetched. The fetcher gets a warning about them."""
    for errors, what in (
        (fetch.pages.failures, "could not fetch {}: {}."),
        (fetch.cache.unrefreshed, "kept the old copy of {}, so questions that have moved may be missing: {}."),
    ):
        if errors:
            fetch.warn(what.format(name_pages(list(errors)), next(iter(errors.values()))))
    return [
        Rejected(address, f"{error}.", Reason.TOO_LARGE if isinstance(error, TooLargeError) else Reason.FETCH_FAILED)
        for address, error in fetch.pages.failures.items()
    ]


def name_pages(addresses: Sequence[str]) -> str:
    """Some pages, for a warning."""
    return addresses[0] if len(addresses) == 1 else f"{len(addresses):,} pages, such as {addresses[0]}"


def run_own_adapter(adapter: ModuleType, fetch: Fetcher) -> Iterator[CrawledPage]:
    """Pages from an adapter's `discover` and `parse`, which are someone else's code and may do anything."""
    source, file = fetch.source, getattr(adapter, "__file__", None)
    parse = bind_parse(adapter, source, lru_cache(KEPT_FOR_PARSE)(fetch))
    # A sample counts the pages that are yielded, and not the other addresses that they need, such as a list of keys.
    sample, fetch.pages.sample = fetch.pages.sample, None
    visited: set[Hashable] = set()
    known: set[Hashable] = set()
    crashed: list[str] = []
    repeats = blanks = 0
    try:
        for snapshot in adapter.discover(source, fetch):
            if not isinstance(snapshot, Snapshot):
                raise UserError(f"discover yielded a {type(snapshot).__name__}; yield what fetch(url) returns.")
            if len(visited) == sample:
                fetch.pages.is_capped = True
                return
            found = _parse_guarded(parse, snapshot, file, crashed)
            if (identity := (snapshot.url, hash(snapshot.body))) not in visited:
                visited.add(identity)
                yield CrawledPage(snapshot, found)
                if len(visited) == sample:
                    fetch.pages.end_sample()
                brought = set(identify(found)) or {hash(snapshot.body)}
                repeats, blanks = repeats + 1 if brought <= known else 0, 0 if found else blanks + 1
                known |= brought
            if repeats >= MAX_REPEATED_PAGES or blanks >= MAX_EMPTY_PAGES:
                raise CrawlEnded(
                    f"the paging loops or has run out: the pages up to {snapshot.url} brought nothing new."
                )
    except FetchError:
        fetch.warn("the crawl stopped at a page that could not be fetched, so any later pages are missing.")
    except (UserError, OSError):
        raise
    except Exception as error:
        raise UserError(f"discover failed ({describe_crash(error, file)}); correct the adapter.") from None
    finally:
        if crashed:
            fetch.warn(f"parse failed on {name_pages(crashed)}; the ledger has the error.")


def _parse_guarded(
    parse: Callable[[Snapshot], Iterable[object]], page: Snapshot, file: str | None, crashed: list[str]
) -> list[Candidate | Rejected]:
    found: list[Candidate | Rejected] = []
    try:
        for entry in parse(page):
            if not isinstance(entry, Candidate | Rejected):
                raise UserError(f"parse yielded a {type(entry).__name__}; yield a Candidate for each question.")
            if len(found) >= MAX_QUESTIONS_PER_PAGE:
                raise UserError(f"parse yielded more than {MAX_QUESTIONS_PER_PAGE:,} questions for {page.url}.")
            found.append(_vet(entry, len(found) + 1))
    except UserError:
        raise
    except FetchError as error:
        found.append(Rejected(page.url, f"it needs another address, and {error}.", Reason.FETCH_FAILED))
    except Exception as error:
        crashed.append(page.url)
        cause = f"parse failed after {len(found):,} questions, and the rest is unread ({describe_crash(error, file)})."
        found.append(Rejected(page.url, cause))
    return found


def _vet(entry: Candidate | Rejected, number: int) -> Candidate | Rejected:
    """Reject a question that has a value which no table can hold, so that the others go on."""
    if isinstance(entry, Rejected):
        return entry
    try:
        orjson.dumps(vars(entry))
    except TypeError:
        return Rejected(f"question {number}", "it holds half of a character, or a number that is too large.")
    return entry.model_copy(update={"marked": tuple(min(max(mark, NO_OPTION), 2**15) for mark in entry.marked)})


def _locate(entry: Candidate | Rejected, url: str, number: int) -> Candidate | Rejected:
    if isinstance(entry, Rejected):
        return entry if entry.location.startswith(url) else replace(entry, location=f"{url}, {entry.location}")
    location = entry.location or f"question {number}"
    return entry.model_copy(
        update={
            "location": location if location.startswith(url) else f"{url}, {location}",
            # A local path must not reach the release.
            "url": entry.url or (url if is_web_address(url) else None),
        }
    )
