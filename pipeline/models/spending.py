"""Count what calls cost, record it in state/spending/, and keep to the ceiling.

A call may start only if the most that it can cost still fits under the ceiling, together with the most that the calls
in flight and the pending batches can cost.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from math import inf
from time import monotonic
from uuid import uuid4

from pydantic import AwareDatetime, BaseModel, ValidationError

from pipeline.models.messages import Request, Tokens
from pipeline.models.model import Model
from pipeline.models.prices import bound_tokens, estimate_tokens, format_dollars, price_tokens
from pipeline.project import Project
from pipeline.util.files import write_json
from pipeline.util.terminal import phrase_count
from schemas.errors import UserError

# After so many calls of one kind, their real length gives a better estimate than our guess.
CALLS_TO_LEARN_FROM = 5
SECONDS_BETWEEN_SAVES = 1


class SpendingRecord(BaseModel):
    """What one run spent on one task with one model. It is kept in state/, so add fields only with a default."""

    task: str
    model: str
    effort: str | None
    started: AwareDatetime
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # None if the model's price was not known.
    dollars: float | None = 0


def read_spending(project: Project) -> list[SpendingRecord]:
    """Everything that the project has spent on models."""
    records = []
    for path in sorted((project.state / "spending").glob("*.json")):
        try:
            records.append(SpendingRecord.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise UserError(f"{path} is damaged; restore it, or delete it to leave it out of the total.") from None
    return records


class Spending:
    """The spending of one run on one task. `max_cost` limits this run, beside the project's own ceiling."""

    def __init__(self, project: Project, model: Model, task: str, max_cost: float | None = None) -> None:
        self._model, self._settings = model, project.settings.models
        self._earlier = read_spending(project)
        self._spent_before = sum(record.dollars or 0 for record in self._earlier)
        self._spent, self._max_cost, self._saved_at = 0.0, max_cost, -inf
        self.record = SpendingRecord(task=task, model=model.name, effort=model.effort, started=datetime.now(UTC))
        self._path = project.state / "spending" / f"{self.record.started:%Y%m%d-%H%M%S}-{uuid4().hex[:8]}.json"

    @property
    def left(self) -> float:
        """The dollars that may still be spent. Infinite if there is no ceiling."""
        return min(self._left_in_project, inf if self._max_cost is None else self._max_cost - self._spent)

    @property
    def _left_in_project(self) -> float:
        ceiling = self._settings.max_cost
        return inf if ceiling is None else ceiling - self._spent_before - self._spent

    def name_ceiling(self) -> str:
        """The setting that limits this run, with its value."""
        if self._max_cost is not None and self.left < self._left_in_project:
            return f"--max-cost ({format_dollars(self._max_cost)})"
        return f"max_cost in [models] ({format_dollars(self._settings.max_cost or 0)})"

    def bound_cost(self, request: Request, *, batch: bool = False) -> float:
        """The most that a request can cost. It is 0 if there is no ceiling to keep to."""
        if self.left == inf:
            return 0
        dollars = price_tokens(self._model, bound_tokens(request), self._settings, batch=batch)
        if dollars is None:
            raise UserError(
                f"The price of {self._model.name} is not known, so {self.name_ceiling()} cannot be kept to; add "
                f'[models.prices."{self._model.name}"] to project.toml, with input and output in dollars for a million '
                "tokens."
            )
        return dollars

    def estimate(self, requests: Sequence[Request], *, batch: bool = False) -> tuple[Tokens, float | None]:
        """The likely tokens and dollars for all of the requests, with thinking."""
        if not requests:
            return Tokens(), 0
        guesses = [estimate_tokens(self._model, request) for request in requests]
        sent, received = sum(guess.input for guess in guesses), sum(guess.output for guess in guesses)
        kind = self.record.task, self.record.model, self.record.effort
        alike = [one for one in self._earlier if (one.task, one.model, one.effort) == kind and one.output_tokens]
        if (calls := sum(one.calls for one in alike)) >= CALLS_TO_LEARN_FROM:
            received = len(requests) * sum(one.output_tokens for one in alike) // calls
        # Some prices rise with the size of a call, so price the mean call and not the sum.
        mean = Tokens(round(sent / len(requests)), round(received / len(requests)))
        dollars = price_tokens(self._model, mean, self._settings, batch=batch)
        return Tokens(sent, received), None if dollars is None else dollars * len(requests)

    def describe_estimate(self, requests: Sequence[Request], *, batch: bool = False) -> str:
        """Such as "about $1.20 (90,000 input and 42,000 output tokens, thinking included)"."""
        tokens, dollars = self.estimate(requests, batch=batch)
        counts = f"{tokens.input:,} input and {tokens.output:,} output tokens, thinking included"
        if dollars is None:
            return f"about {counts}, at a price that is not known (see [models.prices])"
        return f"about {format_dollars(dollars)} ({counts})"

    def add(self, tokens: Tokens, batch_model: str | None = None) -> None:
        """Count one reply. A reply from a batch gives the name of the model that the batch was sent to."""
        model = Model(batch_model) if batch_model else self._model
        dollars = price_tokens(model, tokens, self._settings, batch=batch_model is not None)
        record = self.record
        record.calls += 1
        record.input_tokens += tokens.input
        record.output_tokens += tokens.output
        self._spent += dollars or 0
        record.dollars = None if dollars is None and not self._spent else self._spent
        if monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES:
            self._saved_at = monotonic()
            self.save(durable=False)

    def save(self, *, durable: bool = True) -> None:
        """Write the record, if there was any call."""
        if self.record.calls:
            write_json(self._path, self.record.model_dump(mode="json"), durable=durable)

    def describe(self) -> str:
        """One sentence about what this run really spent."""
        record = self.record
        calls = f"{phrase_count(record.calls, 'call')} to {record.model}"
        tokens = f"{record.input_tokens:,} input and {record.output_tokens:,} output tokens"
        if record.dollars is None:
            return f"Spent {tokens} on {calls}, at a price that is not known."
        total = format_dollars(self._spent_before + self._spent)
        return f"Spent {format_dollars(record.dollars)} on {calls} ({tokens}); the project has spent {total} in all."
