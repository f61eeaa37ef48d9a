"""Ask a model behind an API, and match its replies to the options.

Only what the model itself did is scored: a reply, a refusal or a reply that was cut off. If the service fails on an
item, the run ends without a score.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pipeline.evaluation.exam import ExamQuestion
from pipeline.evaluation.letters import LetterReader
from pipeline.evaluation.scores import ModelAnswer
from pipeline.evaluation.stored_runs import open_replies
from pipeline.models.asker import Asker
from pipeline.models.messages import Ending, Job, Reply, Request
from pipeline.models.model import Model
from pipeline.models.reply_database import ReplyDatabase, StoredReply
from pipeline.models.work import Limits
from pipeline.project import Project
from pipeline.util.files import digest_value
from pipeline.util.terminal import phrase_count, say
from schemas.errors import UserError
from schemas.evaluation import Setup


@dataclass(frozen=True)
class Budget:
    """How much one evaluation may ask of a service."""

    max_calls: int
    max_tokens: int
    concurrency: int
    max_cost: float | None = None


@dataclass
class ExamWork:
    """Prompts by their digests. See `pipeline.models.work.Work`."""

    prompts: Mapping[str, str]
    item_ids: Mapping[str, str]
    replies: ReplyDatabase
    max_tokens: int
    is_claude: bool
    task: str = "eval"
    # The prompts on which the service failed in this run, with the cause. The next run asks them again.
    failed: dict[str, str] = field(default_factory=dict)

    def write_job(self, key: str) -> Job | None:
        """A prompt is asked again only if its reply was cut off at fewer tokens than are allowed now."""
        reply = self.replies.stored.get(key)
        if reply is None or self._may_be_an_outage(reply) or (reply["cut_off"] and reply["room"] < self.max_tokens):
            request = Request(self.prompts[key], self.max_tokens, usual_reply_tokens=10, usual_thinking_tokens=400)
            return None if key in self.failed else Job(key, f"item {self.item_ids[key]}", request)
        return None

    def keep(self, model: str, key: str, reply: Reply) -> None:
        """Store what the model did, and only note what the service failed to do."""
        if reply.ending in (Ending.TIMED_OUT, Ending.UNUSABLE):
            self.failed[key] = str(reply.fault)
            return
        stored = {"text": reply.text, "cut_off": reply.ending is Ending.CUT_OFF, "room": self.max_tokens}
        self.replies.add({key: stored | {"refused": reply.ending is Ending.REFUSED}})

    def _may_be_an_outage(self, reply: StoredReply) -> bool:
        """Format 1, which has no "refused", stored a compatible service's outage as an empty reply."""
        return not (self.is_claude or "refused" in reply or reply["text"] or reply["cut_off"])


def ask_service(
    questions: Sequence[ExamQuestion], setup: Setup, model: Model, budget: Budget, project: Project
) -> list[ModelAnswer]:
    """The model's choice for each question. Only the prompts that have no stored reply are paid for."""
    texts = [question.write_prompt(setup.shots) for question in questions]
    keys = list(map(digest_value, texts))
    prompts = dict(zip(keys, texts, strict=True))
    item_ids = {key: question.item["id"] for key, question in zip(keys, questions, strict=True)}
    with open_replies(project, setup.model, [setup.backend, setup.model, setup.arguments]) as replies:
        work = ExamWork(prompts, item_ids, replies, budget.max_tokens, is_claude=not model.base_url)
        with Asker(project, model, work, Limits(budget.concurrency, max_cost=budget.max_cost)) as asker:
            jobs = asker.list_jobs(prompts)
            say(f"{model.name}: {len(jobs):,} calls to make; {len(prompts) - len(jobs):,} replies are already stored.")
            asker.announce(jobs, f"answer {phrase_count(len(jobs), 'item')}")
            if len(jobs) > budget.max_calls:
                raise UserError(
                    f"That is more than {budget.max_calls:,} calls, so none was made; "
                    f"allow them with --max-calls {len(jobs)}, or ask fewer items with --limit."
                )
            asker.run(jobs)
    if missing := work.failed | {key: cause for key, (_, cause) in asker.delayed.items()}:
        key, cause = next(iter(missing.items()))
        raise UserError(
            f"The run has no score, because it lacks replies for {phrase_count(len(missing), 'item')}. For "
            f"{item_ids[key]}, {cause}. The other replies are stored, so the same command goes on from here."
        )
    stored = [replies.stored[key] for key in keys]
    if cut_off := sum(reply["cut_off"] for reply in stored):
        say(f"{cut_off:,} replies were cut off, and count as unparseable; a larger --max-tokens asks only those again.")
    if refused := sum(reply.get("refused", False) for reply in stored):
        say(
            f"The model or its content filter refused {phrase_count(refused, 'item')}; a refusal counts as unparseable."
        )
    reader = LetterReader(project.profile)
    return [_match(reply, question, reader) for question, reply in zip(questions, stored, strict=True)]


def _match(reply: StoredReply, question: ExamQuestion, reader: LetterReader) -> ModelAnswer:
    options = {letter: question.item["options"][letter] for letter in question.item["letters"]}
    # A service may cut a character in half, and Parquet takes only whole ones.
    text = reply["text"].encode(errors="replace").decode()
    return ModelAnswer(None if reply["cut_off"] else reader.read(text, options), reply=text)
