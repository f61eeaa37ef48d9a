"""Turn a page into candidates, by a source's selectors."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pipeline.sources.letters import Alphabets, DoubtfulKey
from pipeline.sources.rows import Rejected
from pipeline.sources.site.blocks import Block, find_blocks
from pipeline.sources.site.keys import KeyReader, UnclearKey
from pipeline.sources.site.option_elements import Options, read_options
from pipeline.sources.site.settings import ANSWERS, SiteSource, split_attribute
from pipeline.web.errors import FetchError
from pipeline.web.html import Text
from pipeline.web.links import find_base
from pipeline.web.scope import is_web_address, parse_url
from schemas.candidate import Candidate, Snapshot
from schemas.ledger import Reason
from schemas.profile import Profile

# A place in the listing is no part of the question, and changes with every new post. "1. 5 + 3" stays apart from "1.5".
NUMBER = re.compile(
    r"(?:(?:Q|Que|Ques|Question|MCQ)[\s.#:-]*(?:No\.?\s*)?\d{1,5}(?:\s?[:)]|\.(?!\d)|(?=\n))"
    r"|\d{1,4}[.)\N{ARABIC FULL STOP}](?=\s))\s*",
    re.IGNORECASE,
)


class Draft(NamedTuple):
    """A question whose written keys wait for the rest of the page."""

    candidate: Candidate
    options: Options
    written: list[str]


class QuestionReader:
    def __init__(self, source: SiteSource, profile: Profile, warn: Callable[[str], None]) -> None:
        self._selectors = selectors = source.selectors
        self._alphabets = Alphabets(profile, source.letters)
        self._keys = KeyReader(
            self._alphabets,
            source.first_number,
            as_letter=not selectors.answer_text,
            as_text=not selectors.answer_letter,
        )
        self._answer = next((name for name in ANSWERS if getattr(selectors, name)), None)
        self._warn, self._takes_first = warn, source.answer == "first"
        self.wants_keys = bool(self._answer or any(selectors.correct))

    def read(self, page: Snapshot, tree: LexborHTMLParser) -> list[Candidate | Rejected]:
        removed = _select(tree, self._selectors.remove)
        marks = [_select(tree, selector) for selector in self._selectors.correct]
        blocks = find_blocks(tree, self._selectors, removed)
        base = find_base(page, tree)
        links = [_read_link(block, base) for block in blocks]
        uses = Counter(links)
        found: list[Draft | Rejected] = []
        for number, (block, link) in enumerate(zip(blocks, links, strict=True), 1):
            location = f"{page.url}, question {number}"
            try:
                # A link that several questions share is their category's, and names none of them.
                found.append(self._read_block(block, location, link if uses[link] == 1 else None, removed, marks))
            except RecursionError:
                found.append(Rejected(location, "its elements nest too deeply.", Reason.TOO_LARGE))
        return [self._add_key(*entry) if isinstance(entry, Draft) else entry for entry in found]

    def _read_block(
        self, block: Block, location: str, link: tuple[str, str] | None, removed: set[int], marks: list[set[int]]
    ) -> Draft | Rejected:
        parts = block.parts
        if len(parts["question"]) > 1 and len(parts["options"]) > 5:
            return Rejected(location, "selectors.item holds several questions; make it match each one's own block.")
        # A part inside another is not that one's text. An answer that is read from an attribute hides nothing.
        apart = [
            name
            for name in ("options", "passage", "subject", "level", *ANSWERS)
            if "@" not in getattr(self._selectors, name)
        ]
        skip = removed | {node.mem_id for name in apart for node in parts[name]}
        stems = [Text(node, skip, underline=True) for node in parts["question"]]
        passages = [Text(node, skip, underline=True) for node in parts["passage"]]
        skip |= {node.mem_id for node in parts["question"]}
        options, marked = self._read_options(parts["options"], skip, marks)
        question = "\n".join(filter(None, [*(stem.joined for stem in stems), *options.lead]))
        question = question[number.end() :] if (number := NUMBER.match(question)) else question
        pictured = block.pictured or options.has_picture or any(text.has_picture for text in (*stems, *passages))
        source_id = self._read_value(block, "id") or (link and link[1])
        for name in ("question", "options"):
            if not parts[name]:
                shown = (question or " | ".join(options.texts))[:80]
                return Rejected(location, f'selectors.{name} matches nothing for "{shown}".', source_id=source_id)
        candidate = Candidate(
            source_id=source_id,
            question=question,
            options=tuple(options.texts),
            marked=tuple(sorted(marked)),
            passage="\n".join(passage.joined for passage in passages) or None,
            subject=self._read_value(block, "subject"),
            level=self._read_value(block, "level"),
            url=link and link[0],
            needs_figure=pictured,
            location=location,
        )
        return Draft(candidate, options, self._note_keys(block, options))

    def _read_options(self, nodes: list[LexborNode], skip: set[int], marks: list[set[int]]) -> tuple[Options, set[int]]:
        for marking in marks or [set()]:
            options = read_options(nodes, skip, marking, self._alphabets)
            if any(options.marked) and not all(options.marked):
                return options, {place for place, marked in enumerate(options.marked) if marked}
        return options, set()

    def _note_keys(self, block: Block, options: Options) -> list[str]:
        written = self._read_values(block, self._answer) if self._answer else []
        # A line such as "Answer: B" under the options counts even when no selector asks for it.
        written += [note for note in options.notes[:1] if re.match(r"(?i)(correct )?ans(wer)? ?:", note)]
        for text in written:
            self._keys.note(text, options)
        return written

    def _add_key(self, candidate: Candidate, options: Options, written: list[str]) -> Candidate | Rejected:
        try:
            named = {place for text in written for place in self._keys.read(text, options)}
        except UnclearKey as error:
            self._warn(f"some questions were left without their written key: {error}.")
            if candidate.marked or not self._takes_first:
                return candidate
            # With no mark it would get the first option, whatever its key says.
            cause = f"{error}."
        except DoubtfulKey as doubt:
            cause = str(doubt)
        else:
            return candidate.model_copy(update={"marked": tuple(sorted({*candidate.marked, *named}))})
        return Rejected(candidate.location or "", cause, source_id=candidate.source_id)

    def _read_value(self, block: Block, name: str) -> str | None:
        return next(iter(self._read_values(block, name)), None)

    def _read_values(self, block: Block, name: str) -> list[str]:
        selector, attribute = split_attribute(getattr(self._selectors, name))
        nodes = [block.item] if attribute and not selector and block.item else block.parts[name]
        values = (
            (node.attributes.get(attribute) or "").strip() if attribute else _read_even_hidden(node) for node in nodes
        )
        return [value for value in values if value]


def _read_even_hidden(node: LexborNode) -> str:
    """An answer is often hidden until a click, and so may be the letter inside it."""
    return Text(node, hidden=True).joined


def _select(tree: LexborHTMLParser, selector: str) -> set[int]:
    return {node.mem_id for node in tree.css(selector)} if selector else set()


def _read_link(block: Block, base: str) -> tuple[str, str] | None:
    """The question's own address, and the part of it that stays when the site changes its host or scheme."""
    target = next((node.attributes.get("href") for node in block.parts["link"]), None) or "#"
    with suppress(FetchError):
        if not target.startswith("#"):
            url = parse_url(target, base if is_web_address(base) else "")
            fragment = "".join(target.partition("#")[1:]).rstrip("#")
            path = url.path.strip("/") + (f"?{url.query.decode()}" if url.query else "")
            return (f"{url}{fragment}", path + fragment) if path else None
    return None
