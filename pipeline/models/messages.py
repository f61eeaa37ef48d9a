"""What is sent to a model and what comes back, in the same form for every service."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from pydantic import BaseModel

# How long a service may stay silent during a call.
TIMEOUT_SECONDS = 1200
CONNECT_SECONDS = 30


class ImageError(Exception):
    """An image for a request cannot be made. The message says why, as in "the page is damaged"."""


@dataclass(frozen=True)
class Image:
    """A JPEG that is loaded only when its request is sent. `load` must be picklable, and may raise ImageError."""

    load: Callable[[], bytes]
    # The most input tokens that it takes.
    tokens: int


@dataclass(frozen=True)
class Request:
    """One question to a model."""

    text: str
    # The limit on output, thinking included.
    max_tokens: int
    # Instructions that many requests share. Claude is asked to cache them.
    system: str = ""
    images: tuple[Image, ...] = ()
    # If given, the reply must be JSON in this form. `structured.parse_reply` reads it.
    schema: type[BaseModel] | None = None
    # An earlier reply to this request was of no use, so the model should not be made to repeat it.
    is_retry: bool = False
    # For the estimate only: the usual tokens of the reply's text, and of the thinking before it at default effort.
    usual_reply_tokens: int = 100
    usual_thinking_tokens: int = 500


@dataclass(frozen=True)
class Job:
    """A request, with the key that its reply is stored under."""

    key: str
    # What it is about, for messages: "paper.pdf, page 3".
    location: str
    request: Request


@dataclass(frozen=True)
class Tokens:
    """The tokens of one call or of many. `input` includes the cached tokens, and `output` includes thinking."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Ending(StrEnum):
    """How a reply ended."""

    FINISHED = auto()
    CUT_OFF = auto()
    # The model, or a content filter in front of it, will not answer. Asking the same model again is of no use.
    REFUSED = auto()
    # The service took the request and then stayed silent for too long. It may have been billed.
    TIMED_OUT = auto()
    # Any other end that is about this request, such as an image that is too large.
    UNUSABLE = auto()


@dataclass(frozen=True)
class Reply:
    """The result of a call that counts as an attempt, and that the caller should store."""

    text: str = ""
    ending: Ending = Ending.FINISHED
    # Why it did not finish, in words that can follow "because": "the model refused (bio)".
    fault: str | None = None
    tokens: Tokens = field(default_factory=Tokens)


class FailureKind(Enum):
    """Why a service gave no reply."""

    # With these two, the same call may work after a pause.
    BUSY = auto()
    DOWN = auto()
    # The service will not take this request, though it may take others.
    REJECTED = auto()
    # No call will work until the user does something. The cause is a whole sentence that says what.
    FATAL = auto()


@dataclass(frozen=True)
class Failure:
    """The result of a call that was not answered. It is not paid for, and is never stored."""

    kind: FailureKind
    cause: str
    retry_after: float = 0


REFUSAL = "the model refused"
CUT_OFF = "it was cut off"
TIMED_OUT = Reply(ending=Ending.TIMED_OUT, fault="the service did not finish it in time")


def make_refusal(category: str | None, tokens: Tokens | None = None) -> Reply:
    """A refusal, with the service's category or words for it."""
    return Reply("", Ending.REFUSED, f"{REFUSAL} ({category})" if category else REFUSAL, tokens or Tokens())
