"""Banks in which a mark begins each question and each option.

<question> … <variant> … <variantright> …     Platonus; the tags may be numbered, closed, or all in one paragraph
# … + right - wrong                           MyTestX
$$$ … $$ right $ wrong
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from pipeline.sources.bank.lines import PICTURE, Entry, Line, Stray

Kind = Enum("Kind", "QUESTION RIGHT WRONG END")
NAME = r"(?:question|variant[ _]?right|variant) ?\d{0,6}"
# A typist may lose one bracket.
TAG = re.compile(rf"< ?/? ?{NAME} ?>|^[ \t]{{0,20}}(?:{NAME}>|<{NAME}(?!\S))", re.IGNORECASE)
TAG_MARKER = re.compile(rf"\s*(?:{TAG.pattern})\s*", re.IGNORECASE)
NUMBER_BEFORE_TAG = re.compile(r"^\s*(?:\d{1,6}[.)]|\w\))\s*(?=<(?:question|variant))", re.IGNORECASE)
SIGN = re.compile(r"\s*([#?+\-\N{EN DASH}\N{EM DASH}])\s*")
DOLLARS = re.compile(r"\s*(\${1,3})\s*")


@dataclass
class Field:
    kind: Kind
    line: int
    lines: list[str]
    fault: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def parse_tags(lines: Sequence[Line]) -> list[Entry | Stray]:
    fields = [Field(Kind.END, 1, [])]
    for number, text, *_ in lines:
        text = NUMBER_BEFORE_TAG.sub("", text)
        before, *pieces = TAG.split(text)
        if before.strip() or not pieces:
            fields[-1].lines.append(before)
        for tag, piece in zip(map(str.lower, TAG.findall(text)), pieces, strict=True):
            kind = Kind.QUESTION if "question" in tag else Kind.RIGHT if "right" in tag else Kind.WRONG
            fields.append(Field(Kind.END if "/" in tag else kind, number, [piece]))
    found = _assemble(fields)
    for entry in found:
        if isinstance(entry, Entry):
            _merge_repeated_key(entry)
    return found


def parse_signs(lines: Sequence[Line]) -> list[Entry | Stray]:
    kinds = {"#": Kind.QUESTION, "?": Kind.QUESTION, "+": Kind.RIGHT}
    fields = [Field(Kind.END, 1, [])]
    for number, text, *_ in lines:
        # "#include" in a question's code begins no new question.
        match = SIGN.match(text)
        if match and not (match[1] in "#?" and fields[-1].kind == Kind.QUESTION and fields[-1].lines[-1].strip()):
            fields.append(Field(kinds.get(match[1], Kind.WRONG), number, [text[match.end() :]]))
        elif re.match(r"\s*@.*\.(?:png|jpe?g|gif|bmp)\s*$", text, re.IGNORECASE):
            fields[-1].lines.append(PICTURE)
        elif not text.startswith("//"):
            fields[-1].lines.append(text)
    return _assemble(fields)


def parse_dollars(lines: Sequence[Line]) -> list[Entry | Stray]:
    kinds = {"$$$": Kind.QUESTION, "$$": Kind.RIGHT, "$": Kind.WRONG}
    fields = [Field(Kind.END, 1, [])]
    for number, text, *_ in lines:
        if match := DOLLARS.match(text):
            rest = text[match.end() :]
            # "$$x^2$" may be the right option "x^2$", or the wrong one "$x^2$".
            unclear = match.end() == match.end(1) and rest.count("$") % 2
            fault = f"line {number} may begin with a formula; put a space after its mark." if unclear else None
            fields.append(Field(kinds[match[1]], number, [rest], fault))
        else:
            fields[-1].lines.append(text)
    for field in fields:
        if field.kind == Kind.QUESTION and field.lines[0].strip(" .").isdecimal() and "".join(field.lines[1:]).strip():
            del field.lines[0]  # "$$$ 012" numbers the question below it.
    return _assemble(fields)


def _group(fields: Iterable[Field]) -> Iterator[list[Field]]:
    group: list[Field] = []
    for field in fields:
        if field.kind == Kind.QUESTION and group:
            yield group
            group = []
        group.append(field)
    yield group


def _assemble(fields: list[Field]) -> list[Entry | Stray]:
    found: list[Entry | Stray] = []
    # What stands before the first mark is a title.
    for group in filter(None, _group(fields[1:])):
        head = group[0]
        options = [field for field in group if field.kind in (Kind.RIGHT, Kind.WRONG)]
        strays = [Stray(field.line, field.text) for field in group if field.kind == Kind.END and field.text]
        if options and options[-1] is group[-1]:
            strays += _cut_tail(options[-1])
        entry = Entry(head.line, head.text if head.kind == Kind.QUESTION else "", [field.text for field in options])
        entry.marked = [place for place, field in enumerate(options) if field.kind == Kind.RIGHT]
        entry.fault = next((field.fault for field in group if field.fault), None)
        if head.kind != Kind.QUESTION:
            entry.fault = "these options have no question above them."
        elif options and strays and strays[0].line < options[-1].line:
            entry.fault = f'"{strays.pop(0).text[:40]}" stands outside its tags.'
        found += [entry, *strays]
    return found


def _cut_tail(option: Field) -> list[Stray]:
    """A heading after an empty line is no part of the last option."""
    filled = [place for place, line in enumerate(option.lines) if line.strip()]
    start = next((place for count, place in enumerate(filled) if place > filled[0] + count), None)
    if start is None:
        return []
    tail, option.lines = option.lines[start:], option.lines[:start]
    return [Stray(option.line + start, "\n".join(tail).strip())]


def _merge_repeated_key(entry: Entry) -> None:
    """Some banks list every <variant>, and then say the right one again as <variantright>."""
    words = [option.split() for option in entry.options]
    if len(entry.marked) == 1 and words[key := entry.marked[0]] and words.count(words[key]) > 1:
        del entry.options[key]
        entry.marked = [(words[:key] + words[key + 1 :]).index(words[key])]
