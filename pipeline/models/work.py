"""A piece of work for a model, and the tally of what has happened to its calls."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from pipeline.models.messages import Ending, Failure, FailureKind, Job, Reply
from pipeline.models.model import Model
from pipeline.models.spending import Spending
from schemas.errors import UserError

# If so many requests in a row are rejected or time out, the requests are not at fault.
MAX_FAULTS_IN_A_ROW = 5


class Work(Protocol):
    """What a caller provides: it writes the requests and stores the replies."""

    @property
    def task(self) -> str:
        """Names this kind of call in state/spending/ and state/batches/: up to 24 letters, digits and underscores."""

    def write_job(self, key: str) -> Job | None:
        """The next request for a key. None if the key has its reply, or has had all of its attempts."""

    def keep(self, model: str, key: str, reply: Reply) -> None:
        """Store a reply at once. A batch from an earlier run may bring any key, from a model of another name."""


@dataclass(frozen=True)
class Limits:
    """How the calls are made, and how much one run may spend on them."""

    concurrency: int = 8
    requests_per_minute: float | None = None
    batch: bool = False
    # Seconds to wait for batches before they are left to a later run.
    batch_wait: float = 60
    max_cost: float | None = None


class Delay(Enum):
    """Why a key that was to be asked about has no reply yet. A later run asks again."""

    CEILING = auto()
    IN_BATCH = auto()
    BATCH_CANCELLED = auto()
    REJECTED = auto()


@dataclass
class Tally:
    """Stores and counts each result, whether it came from a single call or from a batch."""

    model: Model
    work: Work
    spending: Spending
    # The keys that this run has given up on, with the cause in words.
    delayed: dict[str, tuple[Delay, str]] = field(default_factory=dict)
    _faults: list[str] = field(default_factory=list)

    def enter(self, key: str, result: Reply | Failure, batch_model: str | None = None) -> None:
        """Store a reply, or note a failure. Raises UserError if the failure is fatal."""
        if isinstance(result, Reply):
            self.work.keep(batch_model or self.model.name, key, result)
            self.spending.add(result.tokens, batch_model)
            self._faults = [*self._faults, "does not reply in time"] if result.ending is Ending.TIMED_OUT else []
        elif result.kind is FailureKind.FATAL:
            raise UserError(result.cause)
        elif result.kind is FailureKind.REJECTED:
            self.delayed[key] = Delay.REJECTED, f"the request was rejected ({result.cause})"
            self._faults.append(f"rejects the requests ({result.cause})")

    def delay_at_ceiling(self, key: str) -> None:
        """Note that a key was not asked about, because its call might have passed the ceiling."""
        self.delayed[key] = Delay.CEILING, f"another call could pass {self.spending.name_ceiling()}"

    def check_faults(self, most: int = MAX_FAULTS_IN_A_ROW) -> None:
        """Raise UserError if the last `most` requests were all rejected or timed out."""
        if len(self._faults) >= most:
            raise UserError(
                f"{self.model.service} {self._faults[-1]}; check the account and the model's settings, then try again."
            )
