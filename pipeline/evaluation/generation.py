"""Ask a model behind an API, and match its replies to the options.

Each reply is stored as it arrives. However the run ends, the calls in flight are awaited and stored: they are paid for.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

from pipeline.evaluation.exam import Question
from pipeline.evaluation.letters import LetterReader
from pipeline.evaluation.scores import Choice
from pipeline.evaluation.services import Service, Unavailable
from pipeline.evaluation.stored_runs import Replies, Reply, open_replies
from pipeline.project import Project
from pipeline.util.files import digest_value
from pipeline.util.http_errors import LONGEST_WAIT
from pipeline.util.terminal import say, show_progress
from pipeline.util.waiting import await_each
from schemas.errors import UserError
from schemas.evaluation import Setup

# Seconds between the attempts at one call.
PAUSES: tuple[float, ...] = (1, 2, 4, 8, 15, 30)


@dataclass(frozen=True)
class Budget:
    max_calls: int
    max_tokens: int
    concurrency: int


def ask_service(
    questions: Sequence[Question], setup: Setup, service: Service, budget: Budget, project: Project
) -> list[Choice]:
    prompts = [question.write_prompt(setup.shots) for question in questions]
    keys = list(map(digest_value, prompts))
    with open_replies(project, setup.model, [setup.backend, setup.model, setup.arguments]) as replies:
        stored = replies.read()
        waiting = {key: text for key, text in zip(keys, prompts, strict=True) if _is_open(stored.get(key), budget)}
        say(
            f"{setup.model}: {len(waiting):,} calls to make, with {sum(map(len, waiting.values())):,} characters of "
            f"prompts; {len(set(keys)) - len(waiting):,} replies are already stored."
        )
        if len(waiting) > budget.max_calls:
            raise UserError(
                f"That is more than {budget.max_calls:,} calls, so none was made; "
                f"allow them with --max-calls {len(waiting)}, or ask fewer items with --limit."
            )
        _call_all(waiting, service, replies, budget)
        stored = replies.read()

    if cut_off := sum(stored[key]["cut_off"] for key in keys):
        say(f"{cut_off:,} replies were cut off, and count as unparseable; a larger --max-tokens asks only those again.")
    reader = LetterReader(project.profile)
    return [_match(stored[key], question, reader) for question, key in zip(questions, keys, strict=True)]


def _is_open(reply: Reply | None, budget: Budget) -> bool:
    return reply is None or (reply["cut_off"] and reply["room"] < budget.max_tokens)


def _call_all(prompts: Mapping[str, str], service: Service, replies: Replies, budget: Budget) -> None:
    stop = Event()

    def call(key: str) -> None:
        try:
            if reply := _persevere(service, prompts[key], budget.max_tokens, stop):
                replies.add({key: reply | {"room": budget.max_tokens}})
        except BaseException:
            stop.set()
            raise

    with ThreadPoolExecutor(budget.concurrency) as pool, show_progress("Asking", len(prompts)) as advance:
        try:
            for future in await_each([pool.submit(call, key) for key in prompts]):
                future.result()
                advance(1)
        finally:
            stop.set()


def _persevere(service: Service, prompt: str, room: int, stop: Event) -> Reply | None:
    """None if the run was stopped first."""
    pauses = iter(PAUSES)
    while not stop.is_set():
        try:
            return service.ask(prompt, room)
        except Unavailable as trouble:
            pause = next(pauses, None)
            if pause is None or trouble.retry_after > LONGEST_WAIT:
                raise UserError(
                    f"The service is not answering ({trouble}); the replies so far are stored, so run this again later."
                ) from None
            stop.wait(max(pause, trouble.retry_after))
    return None


def _match(reply: Reply, question: Question, reader: LetterReader) -> Choice:
    options = {letter: question.item["options"][letter] for letter in question.item["letters"]}
    # A service may cut a character in half, and Parquet takes only whole ones.
    text = reply["text"].encode(errors="replace").decode()
    return Choice(None if reply["cut_off"] else reader.read(text, options), reply=text)
