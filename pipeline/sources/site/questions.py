"""Turn a page into candidates, by a source's selectors."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from normalization.grammar.alphabets import NO_OPTION
from normalization.grammar.keys import KeyReader, WrittenKey
from normalization.grammar.option_labels import LabelGrammar
from normalization.grammar.question_numbers import NumberGrammar
from pipeline.sources.rows import Rejected
from pipeline.sources.site.blocks import QuestionBlock, find_blocks
from pipeline.sources.site.option_elements import PageOptions, read_options, strip_label
from pipeline.sources.site.settings import ANSWERS, SiteSource, split_attribute
from pipeline.web.errors import FetchError
from pipeline.web.html import Text
from pipeline.web.links import find_base
from pipeline.web.scope import is_web_address, parse_url
from schemas.candidate import Candidate, Snapshot
from schemas.ledger import Reason
from schemas.profile import Profile

# What pages mark an option with. It counts against `answer = "first"` even where no selector names it.
USUAL_MARKS = "b, strong, u, mark, [checked], [class*=correct]:not([class*=incorrect])"


class KeylessQuestion(NamedTuple):
    """A question whose written keys wait for the rest of the page."""

    candidate: Candidate
    written: list[WrittenKey]
    # The options that the page sets apart in a way that no selector names.
    singled: set[int]


class QuestionReader:
    """Reads the pages of one site. The keys of earlier pages help to read those of later ones."""

    def __init__(self, source: SiteSource, profile: Profile, warn: Callable[[str], None]) -> None:
        self._selectors = selectors = source.selectors
        self._labels, self._numbers = LabelGrammar(profile, source.letters), NumberGrammar(profile)
        self._keys = KeyReader(
            self._labels,
            "label" if selectors.answer_letter else "text" if selectors.answer_text else "any",
            source.first_number,
            sees_all=False,
            role_setting="selectors.ROLE",
        )
        self._answer = next((name for name in ANSWERS if getattr(selectors, name)), None)
        self._warn, self._takes_first = warn, source.answer == "first"
        self._usual: set[int] = set()
        self.wants_keys = bool(self._answer or any(selectors.correct))

    def read(self, page: Snapshot, tree: LexborHTMLParser) -> list[Candidate | Rejected]:
        """Each question of a page, or why it cannot be read."""
        removed = _select(tree, self._selectors.remove)
        marks = [_select(tree, selector) for selector in self._selectors.correct]
        self._usual = _select(tree, USUAL_MARKS) if self._takes_first else set()
        blocks = find_blocks(tree, self._selectors, removed)
        base = find_base(page, tree)
        links = [_read_link(block, base) for block in blocks]
        uses = Counter(links)
        found: list[KeylessQuestion | Rejected] = []
        for number, (block, link) in enumerate(zip(blocks, links, strict=True), 1):
            location = f"{page.url}, question {number}"
            try:
                # A link that several questions share is their category's, and names none of them.
                found.append(self._read_block(block, location, link if uses[link] == 1 else None, removed, marks))
            except RecursionError:
                found.append(Rejected(location, "its elements nest too deeply.", Reason.TOO_LARGE))
        return [self._add_key(*entry) if isinstance(entry, KeylessQuestion) else entry for entry in found]

    def _read_block(
        self,
        block: QuestionBlock,
        location: str,
        link: tuple[str, str] | None,
        removed: set[int],
        marks: list[set[int]],
    ) -> KeylessQuestion | Rejected:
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
        question = self._strip_number(question)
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
            option_labels=tuple(options.labels) if options.labels and not options.keeps_labels else None,
            marked=tuple(sorted(marked)),
            passage="\n".join(passage.joined for passage in passages) or None,
            subject=self._read_value(block, "subject"),
            level=self._read_value(block, "level"),
            url=link and link[0],
            needs_figure=pictured,
            location=location,
        )
        singled = self._read_options(parts["options"], skip, [self._usual])[1] if self._usual else set()
        return KeylessQuestion(candidate, self._note_keys(block, options), singled)

    def _strip_number(self, question: str) -> str:
        """Take off the question's place in the listing, which changes with every new post."""
        number = self._numbers.match(question)
        if not number or number.opener or len(number.parts) > 1:
            return question
        if number.word:
            is_number = number.closer in (":", ")", ".") or "\n" in question[: number.end]
        else:
            is_number = number.closer in (")", ".") and number.spaced and number.value < 10_000
        return question[number.end :] if is_number else question

    def _read_options(
        self, nodes: list[LexborNode], skip: set[int], marks: list[set[int]]
    ) -> tuple[PageOptions, set[int]]:
        for marking in marks or [set()]:
            options = read_options(nodes, skip, marking, self._labels)
            if any(options.marked) and not all(options.marked):
                return options, {place for place, marked in enumerate(options.marked) if marked}
        return options, set()

    def _note_keys(self, block: QuestionBlock, options: PageOptions) -> list[WrittenKey]:
        written = self._read_values(block, self._answer) if self._answer else []
        # A line such as "Answer: B" under the options counts even when no selector asks for it.
        written += [note for note in options.notes[:1] if self._keys.grammar.match_line(note) is not None]
        labels, texts = options.labels, options.texts
        if options.keeps_labels:
            texts = [strip_label(text, self._labels) for text in texts]
        elif not labels and (split := self._labels.split(texts)):
            labels, texts = split
        keys = [WrittenKey(text, texts, labels) for text in written]
        for key in keys:
            self._keys.note(key)
        return keys

    def _add_key(self, candidate: Candidate, written: list[WrittenKey], singled: set[int]) -> Candidate | Rejected:
        marked, cause = set(candidate.marked), None
        for key in map(self._keys.read, written):
            if key.needs_setting:
                self._warn(f"some written keys cannot be read: {key.doubt}")
                # A mark says which of its two readings is meant.
                if candidate.marked:
                    continue
            marked.update([NO_OPTION] if key.is_withheld and self._takes_first else key.marked)
            cause = cause or key.doubt
        if not marked and singled - {0}:
            cause = f'option {max(singled) + 1} is set apart, against answer = "first"; set selectors.correct.'
        if cause:
            return Rejected(candidate.location or "", cause, Reason.UNCLEAR_KEY, candidate.source_id)
        return candidate.model_copy(update={"marked": tuple(sorted(marked))})

    def _read_value(self, block: QuestionBlock, name: str) -> str | None:
        return next(iter(self._read_values(block, name)), None)

    def _read_values(self, block: QuestionBlock, name: str) -> list[str]:
        selector, attribute = split_attribute(getattr(self._selectors, name))
        nodes = [block.item] if attribute and not selector and block.item else block.parts[name]
        values = (
            (node.attributes.get(attribute) or "").strip() if attribute else _read_even_hidden(node) for node in nodes
        )
        return [value for value in values if value]


def _read_even_hidden(node: LexborNode) -> str:
    """An element's text with its hidden parts, since a key is often hidden until a click."""
    return Text(node, hidden=True).joined


def _select(tree: LexborHTMLParser, selector: str) -> set[int]:
    return {node.mem_id for node in tree.css(selector)} if selector else set()


def _read_link(block: QuestionBlock, base: str) -> tuple[str, str] | None:
    """The question's own address, and the part of it that stays when the site changes its host or scheme."""
    target = next((node.attributes.get("href") for node in block.parts["link"]), None) or "#"
    with suppress(FetchError):
        if not target.startswith("#"):
            url = parse_url(target, base if is_web_address(base) else "")
            fragment = "".join(target.partition("#")[1:]).rstrip("#")
            path = url.path.strip("/") + (f"?{url.query.decode()}" if url.query else "")
            return (f"{url}{fragment}", path + fragment) if path else None
    return None
