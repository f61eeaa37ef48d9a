"""The two ways in which a fetch ends without a page."""


class FetchError(Exception):
    """One page could not be had. The crawl can go on with others."""

    def __init__(self, cause: str, *, curable: bool = False, passing: bool = False) -> None:
        super().__init__(cause)
        # Whether another run, with the same settings, may succeed.
        self.curable = curable or passing
        # Whether it is worth trying again at once.
        self.passing = passing


class CrawlEnded(BaseException):
    """The crawl must stop, and keeps its rows. No `except Exception` in an adapter's loop can swallow this.

    Its message, if it has one, is a warning.
    """
