"""Count a source's pages, end a crawl that goes in circles, and remember each failure for the ledger.

Failures are noted here, so an adapter cannot lose a page by catching an error.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pipeline.web.errors import CrawlEnded, FetchError

# How often an adapter may ask for one address with no new one between.
MAX_REPEATS = 10


class PageCount:
    """The pages of one crawl. After `sample` pages the crawl ends, and that is no failure."""

    def __init__(self, max_pages: int, advance: Callable[[int], None], sample: int | None) -> None:
        self._max_pages, self._advance, self.sample = max_pages, advance, sample
        self.failures: dict[str, FetchError] = {}
        # Whether a limit left some pages unread.
        self.is_capped = False
        self._asked: set[str] = set()
        self._repeats = Counter[str]()

    def end_sample(self) -> None:
        """End the crawl at the next new address."""
        self.sample = len(self._asked)

    @contextmanager
    def counting(self, address: str) -> Iterator[None]:
        """Count the fetch that is made inside. Raises CrawlEnded at a limit."""
        if address in self._asked:
            self._repeats[address] += 1
            if self._repeats[address] > MAX_REPEATS:
                raise CrawlEnded(f"the paging loops back to {address}, so the crawl ended there.")
        elif len(self._asked) == self.sample:
            self.is_capped = True
            raise CrawlEnded
        elif len(self._asked) >= self._max_pages:
            self.is_capped = True
            most = f"{self._max_pages:,}"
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
