"""Read a service's refusal: whether to try again, when, and its words without our key."""

import sys
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

# A model's service that asks for a longer wait has run out of quota, and is not just busy.
LONGEST_WAIT = 600


def may_pass(status: int) -> bool:
    """Whether a model's service may take the same call later."""
    return status in (408, 409, 429) or status >= 500


def read_retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, from a number of them or from a date. 0 if the reply asks for no wait."""
    asked = headers.get("retry-after", "")
    try:
        wait = float(asked) if asked[:1].isdecimal() else parsedate_to_datetime(asked).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
    # A date may be past, and 400 digits read as infinity.
    return min(max(wait, 0), sys.maxsize)


def hide_key(words: str, key: str | None) -> str:
    """A service's message on one line, without our API key. A gateway may repeat the key in its complaint."""
    return " ".join((words.replace(key, "[key]") if key else words).split())
