"""A dataset repository on the Hub, through its own client. Each failure becomes a sentence that says what to do."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from huggingface_hub import HfApi, get_session, get_token
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled, RemoteEntryNotFoundError
from huggingface_hub.utils import httpx, parse_ratelimit_headers  # type: ignore[attr-defined]
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from pipeline.publishing.diff import Release
from pipeline.release.manifest import MANIFEST, read_manifest
from pipeline.util.http_errors import read_retry_after
from pipeline.util.hub_client import make_client
from pipeline.util.terminal import say
from schemas.errors import UserError

Done = TypeVar("Done")

ATTEMPTS = 3
FIRST_WAIT, LONGEST_WAIT = 2, 60
# How long the Hub may stay silent. By default, the client waits for ever on a connection that has died.
TIMEOUT = 300
PASSING = (408, 429, 500, 502, 503, 504)
LOG_IN = "set HF_TOKEN to a token with write access, or run `hf auth login`"


@dataclass(frozen=True)
class Hub:
    """One dataset repository, and a folder for the files that are fetched from it."""

    api: HfApi
    repo: str
    downloads: Path

    def download(self, revision: str, name: str) -> Path:
        """Fetch one file of a commit or tag, and give its path."""
        path = self.api.hf_hub_download(
            self.repo, name, repo_type="dataset", revision=revision, cache_dir=self.downloads
        )
        return Path(str(path))

    def validate_card(self, card: Path) -> None:
        """Ask the Hub whether it accepts the card's metadata. Nothing is stored there."""
        # The public `RepoCard.validate` ignores HF_ENDPOINT if that was set after the client's import.
        self.api._validate_yaml(card.read_text(encoding="utf-8"), repo_type="dataset")

    def open_release(self, revision: str) -> Release | None:
        """The release at this commit or tag, or None if the files there are not a release of imtihan."""
        try:
            manifest = read_manifest(self.download(revision, MANIFEST))
        except RemoteEntryNotFoundError:
            return None
        return Release(f"{self.repo}@{revision}", manifest, partial(self.download, revision)) if manifest else None


@contextmanager
def connect(repo: str) -> Iterator[Hub]:
    """A client for the repository. What it downloads is deleted when the block ends."""
    # Never the user's cache, from which the client answers when it cannot reach the Hub.
    with TemporaryDirectory(prefix="imtihan-") as downloads:
        yield Hub(make_client(), repo, Path(downloads))


def call_with_retries(work: Callable[[], Done]) -> Done:
    """Do `work`, which must be safe to repeat, and again if the Hub is busy or the connection drops."""
    retrying = Retrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(ATTEMPTS),
        wait=_choose_wait,
        before=lambda _: setattr(get_session(), "timeout", TIMEOUT),
        before_sleep=lambda state: say(f"The Hub is busy or out of reach; trying again in {state.upcoming_sleep:g} s."),
        reraise=True,
    )
    try:
        return retrying(work)
    except (OSError, ValueError, RuntimeError, httpx.HTTPError) as error:
        raise UserError(_explain(error)) from None


def _find_cause(error: BaseException | None) -> BaseException | None:
    """The failed request behind an error. The client wraps those of uploads and downloads in others."""
    while error and not isinstance(error, HfHubHTTPError | httpx.TransportError | ConnectionError):
        error = error.__cause__
    return error


def _may_pass(error: BaseException) -> bool:
    cause = _find_cause(error)
    if isinstance(cause, HfHubHTTPError):
        return cause.response.status_code in PASSING and _read_wait(cause) <= LONGEST_WAIT
    return cause is not None and not isinstance(cause, OfflineModeIsEnabled)


def _read_wait(cause: BaseException | None) -> int:
    """The seconds that the Hub asks us to wait, in Retry-After or in its own RateLimit header. Else 0."""
    if not isinstance(cause, HfHubHTTPError):
        return 0
    # Every reply has a RateLimit header. It only means "wait" when the limit is what refused us.
    limit = parse_ratelimit_headers(cause.response.headers) if cause.response.status_code == 429 else None
    return max(ceil(read_retry_after(cause.response.headers)), limit.reset_in_seconds + 1 if limit else 0)


def _choose_wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return _read_wait(_find_cause(error)) or FIRST_WAIT * state.attempt_number


def _explain(error: Exception) -> str:
    cause = _find_cause(error)
    if cause is None:  # Such as a fault in the storage library, or a proxy's page in place of JSON.
        return f"The exchange with the Hub failed ({_shorten(str(error))}); try again."
    if isinstance(cause, OfflineModeIsEnabled):
        return "The Hub's client is offline; unset HF_HUB_OFFLINE."
    if not isinstance(cause, HfHubHTTPError):
        return "The Hub could not be reached, or the connection was lost; check it and HF_ENDPOINT, then try again."
    said = _shorten(cause.server_message or "")
    match status := cause.response.status_code:
        case 400 if "Invalid metadata" in str(error):
            faults = _shorten(str(error).partition("\n")[2])
            return f"The Hub refused the card's metadata ({faults}); check `license` in project.toml."
        case 401 if get_token():
            return f"The Hub refused the token; {LOG_IN}."
        case 401:
            return f"The repository is private or does not exist, and there is no token; {LOG_IN}."
        case 403:
            return f"The token has no right to do this ({said or 'forbidden'}); check the owner's name, or {LOG_IN}."
        case 404:
            return f"The Hub has no such repository or version ({said or 'not found'}); check its name."
        case 409 | 412:
            return "Someone else changed the repository meanwhile; try again."
        case 429:
            wait = _read_wait(cause)
            return f"The Hub's rate limit was reached; try again in {f'{wait} seconds' if wait else 'a few minutes'}."
    return f"The Hub answered {status} ({said or cause.response.reason_phrase}); try again later."


def _shorten(message: str) -> str:
    return " ".join(message.split())[:300].strip("- .")
