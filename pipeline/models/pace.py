"""How fast calls may start.

When the service is busy or down, every call waits and the number in flight is halved. It grows back with each reply.
"""

from time import monotonic

from pipeline.models.messages import Failure, FailureKind
from pipeline.util.http_errors import LONGEST_WAIT

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60
# Pauses in a row, with no reply between them, before we give up: about three minutes, and 15 seconds.
MAX_PAUSES = {FailureKind.BUSY: 9, FailureKind.DOWN: 5}


class Pace:
    """The number of calls that may be in flight, and the earliest time for the next one."""

    def __init__(self, concurrency: int, requests_per_minute: float | None) -> None:
        self._most = concurrency
        self._spacing = 60 / requests_per_minute if requests_per_minute else 0
        self.window = float(concurrency)
        self.next_call = 0.0
        self._slowed_at = 0.0
        self._pauses = 0

    def note_call(self) -> None:
        """A call has just started."""
        self.next_call = monotonic() + self._spacing

    def note_reply(self) -> None:
        """The service has answered."""
        self._pauses = 0
        self.window = min(self._most, self.window + 0.25)

    def slow_down(self, failure: Failure, sent_at: float) -> bool:
        """Pause after a call that found the service busy or down. Returns False if it is time to give up."""
        now = monotonic()
        if self._pauses >= MAX_PAUSES[failure.kind] or failure.retry_after > LONGEST_WAIT:
            return False
        pause = failure.retry_after
        # A call that started before the last slowdown says nothing new.
        if sent_at >= self._slowed_at:
            pause = max(pause, min(LONGEST_PAUSE, FIRST_PAUSE * 2**self._pauses))
            self.window, self._slowed_at, self._pauses = max(1, self.window / 2), now, self._pauses + 1
        self.next_call = max(self.next_call, now + pause)
        return True
