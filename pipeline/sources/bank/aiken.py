"""Aiken, and banks like it: a question, options lettered in sequence, and "ANSWER: B" or a "*" on the right one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from pathlib import Path

from pipeline.sources.bank.lines import Entry, Line, Stray
from pipeline.sources.kinds import are_letters_mixed, are_numbers_mixed
from pipeline.sources.letters import LATIN, Alphabets, DoubtfulKey, KeyLetters
from pipeline.sources.rows import NO_OPTION, find_option
from schemas.settings import read_toml

WORDS = {kind: "|".join(words) for kind, words in read_toml(Path(__file__).with_name("words.toml")).items()}
MARKER = re.compile(r"\s*+([*+]?)\s*+\(?([^\W\d_]{1,3}) ?(\)|[.\N{ARABIC FULL STOP}](?![^\W\d_]\.))\s*")
EXPLANATION = re.compile(rf"\s*(?:{WORDS['explanation']})\s*:", re.IGNORECASE)
NUMBER = re.compile(
    rf"\s*+(?:(?:\${{3}}|№|(?:{WORDS['question']})\.?)\s*+(\d{{1,6}})(?:[.):\N{{ARABIC FULL STOP}}]|\s*+$)"
    r"|(\d{1,6})(?:\)|[.\N{ARABIC FULL STOP}](?!\d)))\s*",
    re.IGNORECASE,
)
MAX_TITLE_CHARS = 120
LATER_OPTION = re.compile(r"(?<=\s)\(?([^\W\d_]{1,3})\)")


@dataclass
class Draft:
    # All the text since the question before.
    above: list[Line]
    line: int
    labels: list[str] = field(default_factory=list)
    options: list[list[str]] = field(default_factory=list)
    marked: list[int] = field(default_factory=list)
    key: str | None = None
    fault: str | None = None


def parse_aiken(lines: Sequence[Line], alphabets: Alphabets) -> list[Entry | Stray]:
    drafts, rest = Scanner(alphabets).scan(lines)
    is_numbered = 2 * sum(_find_number(draft.above) is not None for draft in drafts) > len(drafts)
    found: list[Entry | Stray] = []
    entries: list[Entry] = []

    def settle(between: list[Line]) -> None:
        """Text between questions ends the last option, if it touches it."""
        if entries and drafts[len(entries) - 1].key is None:
            wrapped = list(takewhile(lambda line: line.text.strip() and not NUMBER.match(line.text), between))
            entries[-1].options[-1] += "".join(f"\n{line.text}" for line in wrapped)
            between = between[len(wrapped) :]
        if _join(between):
            found.append(Stray(_find_start(between, 0), _join(between)))

    for draft in drafts:
        between, stem, number = _find_stem(draft.above, is_numbered, is_first=not entries)
        settle(between)
        options = ["\n".join(parts).strip() for parts in draft.options]
        entries.append(
            Entry(_find_start(stem, draft.line), _join(stem), options, draft.marked, number, fault=draft.fault)
        )
        found.append(entries[-1])
    settle(rest)
    _mark_keys(drafts, entries, alphabets)
    return found


class Scanner:
    def __init__(self, alphabets: Alphabets) -> None:
        self.known = alphabets.known
        words = "|".join([WORDS["answer"], *map(re.escape, alphabets.profile.pages.answer_words)])
        # With no sign after the word, as in "Answer B", only a lone letter is a key.
        letter = rf"\(?(?:{'|'.join(map(re.escape, sorted(self.known)))})[.)]?\s*$"
        lone = rf"(?: is)?\s++(?={letter})"
        sign = r"(?: is)?\s*[:=.\N{EN DASH}\N{EM DASH}-]\s*"
        self.answer = re.compile(rf"\s*(?:the )?(?:{words})(?:{sign}|{lone})(.*)", re.IGNORECASE)
        self.unknown_answer = re.compile(rf"\s*+[^\W\d]{{2,}}+(?: [^\W\d]++){{0,3}} ?:\s*+{letter}", re.IGNORECASE)
        self.places = {(letter, place) for row in (LATIN, *alphabets.own) for place, letter in enumerate(row)}
        self.drafts: list[Draft] = []
        self.pending: list[Line] = []

    def scan(self, lines: Sequence[Line]) -> tuple[list[Draft], list[Line]]:
        """The questions, and the lines after the last."""
        is_explaining, lines = False, list(self._unfold(lines))
        for place, line in enumerate(lines):
            draft = self.drafts[-1] if self.drafts and self.drafts[-1].key is None else None
            match, answer = self._match_option(line.text), self.answer.match(line.text)
            is_explaining = bool(EXPLANATION.match(line.text) and self.drafts and not _join(self.pending[-2:])) or (
                is_explaining and bool(line.text.strip()) and not (match or answer or self._is_stem(lines, place))
            )
            if is_explaining:
                continue
            # "А. Байтұрсынов" begins a question if a first option follows it.
            if match and not (match[3] != ")" and self._is_stem(lines, place) and not _join(self.pending[-2:])):
                self._add_option(draft, line, match)
            elif answer and not self._is_stem(lines, place) and (answer[1] or draft):
                # The key of a written question is not that of the options above it.
                if draft is None or self._has_question_pending():
                    self.drafts.append(draft := Draft(self.pending, line.number, fault="it has a key and no options."))
                    self.pending = []
                self._wrap(draft)
                draft.key = answer[1].strip()
            elif draft and self.unknown_answer.match(line.text) and not self._is_stem(lines, place):
                draft.fault = draft.fault or f'line {line.number} may give its key; if so, begin it with "ANSWER:".'
            else:
                self.pending.append(line)
        return self.drafts, self.pending

    def _unfold(self, lines: Sequence[Line]) -> Iterator[Line]:
        """Break "7. Which? A) x B) y C) z" before its options, unless others follow below."""
        for place, line in enumerate(lines):
            labels = list(LATER_OPTION.finditer(line.text)) if NUMBER.match(line.text) else []
            if len(labels) >= 3 and all((label[1].casefold(), n) in self.places for n, label in enumerate(labels[:2])):
                below = next((later.text for later in lines[place + 1 : place + 4] if later.text.strip()), "1.")
                if NUMBER.match(below) or self.answer.match(below):
                    yield Line(line.number, line.text[: labels[0].start()])
                    line = Line(line.number, line.text[labels[0].start() :])
            yield line

    def _match_option(self, text: str) -> re.Match[str] | None:
        match = MARKER.match(text)
        return match if match and match[2].casefold() in self.known else None

    def _is_stem(self, lines: Sequence[Line], place: int) -> bool:
        """Whether one first option follows. The first of two is itself a question that begins with an initial."""
        following = [self._match_option(line.text) for line in lines[place + 1 : place + 7] if line.text.strip()][:2]
        firsts = [bool(match and (match[2].casefold(), 0) in self.places) for match in following]
        return firsts in ([True], [True, False])

    def _has_question_pending(self) -> bool:
        """A line that touches the last option may be its end, unless it has a number."""
        texts = [line.text for line in self.pending]
        apart = texts[texts.index("") :] if "" in texts else []
        return any(map(NUMBER.match, texts)) or any(text.endswith(("?", "\N{ARABIC QUESTION MARK}")) for text in apart)

    def _wrap(self, draft: Draft) -> None:
        if draft.options:
            draft.options[-1] += [line.text for line in self.pending if line.text.strip()]
        self.pending = []

    def _add_option(self, draft: Draft | None, line: Line, match: re.Match[str]) -> None:
        label = match[2].casefold()
        is_first = (label, 0) in self.places
        if not is_first and (draft is None or (label, len(draft.options)) not in self.places):
            # "I. …" and "II. …" are statements in a question, where "C)" after "A)" is a fault.
            if not any((label, place) in self.places for place in range(6)) or (match[3] != ")" and draft is None):
                self.pending.append(line)
                return
            if draft is None or _join(self.pending):
                self.drafts.append(draft := Draft(self.pending, line.number))
                self.pending = []
            draft.fault = draft.fault or f'the option "{match[2]}" on line {line.number} is out of sequence.'
        if is_first or draft is None:
            self.drafts.append(draft := Draft(self.pending, line.number))
            self.pending = []
        self._wrap(draft)
        text = line.text[match.end() :]
        if match[1]:
            draft.marked.append(len(draft.options))
        # Options side by side: "A) 1  B) 2". The "b)" of "(a + b)" is none.
        start = 0
        for later in LATER_OPTION.finditer(text) if match[3] == ")" and len(text) < 2000 else ():
            inner, follows = text[start : later.start()], later[1].casefold()
            alike = later[1].isupper() == match[2].isupper() and later[0].startswith("(") == ("(" in match[0])
            if (
                alike
                and (follows, len(draft.options) + 1) in self.places
                and _is_whole_option(inner, text[later.end() :])
            ):
                draft.labels.append(label)
                draft.options.append([inner])
                label, start = follows, later.end()
        draft.labels.append(label)
        draft.options.append([text[start:]])


def _is_whole_option(before: str, after: str) -> bool:
    return bool(before.strip() and after.strip()) and before.count("(") == before.count(")")


def _join(lines: Sequence[Line]) -> str:
    return "\n".join(line.text for line in lines).strip()


def _find_start(lines: Sequence[Line], default: int) -> int:
    return next((line.number for line in lines if line.text.strip()), default)


def _find_number(lines: Sequence[Line]) -> tuple[int, re.Match[str]] | None:
    """The line that numbers a question. A "1." and a "2." below other text are the question's statements."""
    numbered = [(place, match) for place, line in enumerate(lines) if (match := NUMBER.match(line.text))]
    if [_read_number(match) for _, match in numbered[:2]] == [1, 2] and _join(lines[: numbered[0][0]]):
        return None
    # "7." and "8." before one set of options: question 7 has none.
    breaks = (one for one, two in pairwise(numbered) if _read_number(two[1]) != _read_number(one[1]) + 1)
    return next(breaks, numbered[-1] if numbered else None)


def _read_number(match: re.Match[str]) -> int:
    return int(match[1] or match[2])


def _find_stem(above: list[Line], is_numbered: bool, *, is_first: bool) -> tuple[list[Line], list[Line], str | None]:
    """The lines before the question, the question, and its number."""
    if is_numbered and (numbered := _find_number(above)):
        place, match = numbered
        first = Line(above[place].number, above[place].text[match.end() :])
        return above[:place], [first, *above[place + 1 :]], match[1] or match[2]
    title, gap, stem = _join(above).partition("\n\n")
    if (
        is_first
        and gap
        and len(title) <= MAX_TITLE_CHARS
        and not title.endswith((":", "?"))
        and not NUMBER.match(stem.lstrip())
    ):
        end = next(place for place, line in enumerate(above) if line.text.strip()) + title.count("\n") + 1
        return above[:end], above[end:], None
    return [], above, None


def _mark_keys(drafts: Sequence[Draft], entries: Sequence[Entry], alphabets: Alphabets) -> None:
    keys = [re.findall(r"[^\s,;().]+", (draft.key or "").casefold()) for draft in drafts]
    keys = [parts if set(parts) <= alphabets.known else [] for parts in keys]
    letters = KeyLetters(alphabets)
    for draft, parts in zip(drafts, keys, strict=True):
        for part in parts:
            letters.note(part, draft.labels, len(draft.labels))
    for draft, entry, parts in zip(drafts, entries, keys, strict=True):
        if parts:
            try:
                entry.marked += [letters.place(part, draft.labels, draft.key or "") for part in parts]
            except DoubtfulKey as doubt:
                entry.fault = entry.fault or str(doubt)
        elif draft.key:
            match = MARKER.match(draft.key)
            place = find_option(draft.key, entry.options)
            if place == NO_OPTION and match and match[2].casefold() in draft.labels:  # "ANSWER: B) Lahore"
                named = find_option(draft.key[match.end() :], entry.options)
                place = named if named == draft.labels.index(match[2].casefold()) else NO_OPTION
            entry.marked.append(place)
    _doubt_spelt_labels(drafts, entries, keys)


def _doubt_spelt_labels(drafts: Sequence[Draft], entries: Sequence[Entry], keys: Sequence[list[str]]) -> None:
    """The key "a" may be an option's text in a bank that writes texts, and "2" a position in one that counts."""
    kinds = Counter[tuple[str, bool]]()
    unclear = []
    for draft, entry, parts in zip(drafts, entries, keys, strict=True):
        if key := draft.key:
            is_position = key.isdecimal() and len(key) == 1 and int(key) <= len(entry.options)
            kind, is_spelt = "letter" if parts else "number" if is_position else "text", key in entry.options
            kinds[kind, is_spelt] += 1
            if is_spelt and kind != "text":
                place = entry.options.index(key)
                if place + 1 != int(key) if is_position else entry.marked != [place]:
                    unclear.append((kind, key, entry))
    texts = kinds["text", True]
    mixed = {
        # The format's own keys are letters, so it takes a text among them to raise a doubt.
        "letter": texts and are_letters_mixed(kinds["letter", False], texts, kinds["letter", True]),
        "number": are_numbers_mixed(kinds["number", True], kinds["number", False]),
    }
    for kind, key, entry in unclear:
        if mixed[kind] and not entry.fault:
            entry.fault = (
                f'the key "{key}" could be a label or the text of another option; write both, as in "B) {key}".'
            )
