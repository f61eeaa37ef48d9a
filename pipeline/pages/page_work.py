"""What a model is asked about a page, and which of its replies are good.

A reply is good only if it ended by itself, fits the schema and does not loop. Nothing from the document, not even its
name, is sent as text.
"""

import zlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pipeline.documents.formats.pdf.child_process import PdfError
from pipeline.models.messages import Ending, Image, ImageError, Job, Reply, Request
from pipeline.models.structured import DOES_NOT_FIT, parse_reply
from pipeline.pages.images import find_top_edge, load_image, locate_cache, locate_image
from pipeline.pages.page import Page
from pipeline.pages.sizes import MAX_TOKENS, SMALL_SIDE, count_tokens
from pipeline.pages.stored_replies import ReplyStore, Task, is_open
from pipeline.project import Project
from schemas.profile import Profile
from schemas.replies import Attempt, Classification, Edge, KeyReading, PageReply, Transcript

# Two papers on one page may share a question. Three copies mean that the model is repeating itself.
LOOP_COPIES = 3


@dataclass(frozen=True)
class PageTask:
    """One kind of question about a page."""

    schema: type[PageReply]
    # For messages, as in "3 pages to classify".
    verb: str
    text: str
    # Thinking counts against this limit too. A further attempt gets twice as much.
    max_tokens: int
    usual_reply_tokens: int
    usual_thinking_tokens: int
    # The image's longest side in pixels. None sends it at full size.
    longest_side: int | None = None


TASKS: dict[Task, PageTask] = {
    "classify": PageTask(Classification, "classify", "Classify this page.", 2_000, 100, 200, SMALL_SIDE),
    # The usual reply has a dozen questions.
    "extract": PageTask(Transcript, "extract", "Transcribe this page's questions.", 16_000, 2_500, 1_500),
    # The second reading goes the other way, so that a slip of one row or column is not made twice.
    "keys": PageTask(
        KeyReading, "search for keys", "Copy this page's keys, from the first to the last.", 16_000, 800, 800
    ),
    "keys_again": PageTask(
        KeyReading,
        "search again for keys",
        "Copy this page's keys. In each group, begin with the highest number and work backwards.",
        16_000,
        800,
        800,
    ),
}


def write_prompt(profile: Profile, task: Task) -> str:
    """The instructions for a task, from the profile."""
    rules = profile.pages
    prompts = {"classify": rules.classify_prompt, "extract": f"{rules.extract_prompt}\n\n{rules.advice}"}
    prompt = prompts.get(task, rules.keys_prompt)
    return prompt.replace("{languages}", " or ".join(profile.languages.values())).strip()


class PageWork:
    """One task on some pages, for the model whose replies are in `store`. See `pipeline.models.work.Work`."""

    def __init__(self, task: Task, pages: Mapping[str, Page], project: Project, store: ReplyStore) -> None:
        """`pages` are by the key that their replies are stored under."""
        self.task, self._pages, self._project, self._store = task, pages, project, store
        self._prompt, self._cache = write_prompt(project.profile, task), locate_cache(project)
        self._every_reply = ReplyStore(project)

    def write_job(self, key: str) -> Job | None:
        """The next request about a page, or None if it needs none."""
        if not is_open(record := self._store.read(self.task, key)):
            return None
        return Job(key, self._pages[key].location, self.write_request(key, is_retry=bool(record.attempts)))

    def write_request(self, key: str, *, is_retry: bool = False) -> Request:
        """The request about a page. Its image is loaded only when it is sent."""
        page, task = self._pages[key], TASKS[self.task]
        files = locate_image(self._cache, page.key), self._project.folder / page.path
        load = partial(_load_page, *files, page.page, find_top_edge(self._every_reply, key), task.longest_side)
        return Request(
            text=task.text,
            max_tokens=task.max_tokens * (2 if is_retry else 1),
            system=self._prompt,
            images=(Image(load, count_tokens(side, side) if (side := task.longest_side) else MAX_TOKENS),),
            schema=task.schema,
            usual_reply_tokens=task.usual_reply_tokens,
            usual_thinking_tokens=task.usual_thinking_tokens,
            is_retry=is_retry,
        )

    def keep(self, model: str, key: str, reply: Reply) -> None:
        """Store the attempt, and the reply if it is good."""
        store = self._store if model == self._store.model else ReplyStore(self._project, model)
        # A run that was killed while it collected a batch has stored some of the replies.
        if store.read(self.task, key).reply:
            return
        parsed = parse_reply(reply.text, TASKS[self.task].schema) if reply.ending is Ending.FINISHED else None
        fault = reply.fault or (DOES_NOT_FIT if parsed is None else None)
        if isinstance(parsed, Transcript) and _loops(parsed):
            fault = "it loops"
        attempt = Attempt(fault=fault, input_tokens=reply.tokens.input, output_tokens=reply.tokens.output)
        store.add(self.task, key, attempt, None if fault else parsed)


def _load_page(image: Path, pdf: Path, page: int, top_edge: Edge, longest_side: int | None) -> bytes:
    try:
        return load_image(image, pdf, page, top_edge, longest_side)
    except PdfError as error:
        raise ImageError(f"the page {error}") from None


def _loops(transcript: Transcript) -> bool:
    questions = [question for section in transcript.sections for question in section.questions]
    # Questions that are all picture, or all illegible, differ only in their numbers.
    copies = Counter(
        (q.number if q.needs_figure or not q.legible else None, q.text, *(option.text for option in q.options))
        for q in questions
    )
    texts = [
        *(section.passage or "" for section in transcript.sections),
        *(question.text for question in questions),
        *(option.text for question in questions for option in question.options),
    ]
    # No real text can be compressed to a tenth of its length.
    repeats_words = any(len(text) > 400 and len(zlib.compress(text.encode())) < len(text) / 10 for text in texts)
    return repeats_words or max(copies.values(), default=0) >= LOOP_COPIES
