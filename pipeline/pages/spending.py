"""The account of one stage's calls: each answer is stored the moment that it arrives, and counted."""

from dataclasses import dataclass, field

from pipeline.pages.claude import Answer, Failure, Trouble
from pipeline.pages.stored_replies import Store, Task, is_open
from pipeline.util.terminal import phrase_count
from schemas.errors import UserError

# So many rejections in a row are not the pages' fault.
MAX_REJECTIONS = 5


@dataclass
class Account:
    store: Store
    task: Task
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # The pages that the service would not take, with its words. They cost nothing, and the next build tries again.
    rejected: dict[str, str] = field(default_factory=dict)
    _rejections_in_a_row: int = 0

    def enter(self, key: str, outcome: Answer | Failure, store: Store | None = None) -> bool:
        """Whether the page should be asked about again."""
        if isinstance(outcome, Failure):
            if outcome.trouble is Trouble.FATAL:
                raise UserError(outcome.cause)
            if outcome.trouble is not Trouble.REJECTED:
                return True
            self.rejected[key] = outcome.cause
            self._rejections_in_a_row += 1
            return False
        record = (store or self.store).add(self.task, key, outcome.attempt, outcome.reply)
        self._rejections_in_a_row = 0
        self.calls += 1
        self.input_tokens += outcome.attempt.input_tokens
        self.output_tokens += outcome.attempt.output_tokens
        return is_open(record)

    def check_rejections(self, most: int = MAX_REJECTIONS) -> None:
        if self._rejections_in_a_row >= most:
            cause = next(reversed(self.rejected.values()))
            raise UserError(f"Anthropic rejects the requests ({cause}); check the account and [ocr], then build again.")

    def describe(self) -> str:
        return (
            f"{phrase_count(self.calls, 'call')} to {self.task} pages used {self.input_tokens:,} input "
            f"and {self.output_tokens:,} output tokens."
        )
