"""Read a question's options, and which of them the page marks.

A mark that every option has says nothing. Nor does a bold word inside an option.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from pipeline.sources.letters import LATIN, Alphabets
from pipeline.sources.site.blocks import list_ancestors
from pipeline.util import limits
from pipeline.web.html import Line, Text

LABEL = re.compile(
    r"[\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}]*[(\[]?\s?(\w{1,3})\s?(?:[)\]]|[.:\N{ARABIC FULL STOP}]|-(?=\s))\s*"
)
# What follows the options and is no part of the last.
NOTE = re.compile(
    r"\W*(?:[^\W\d]+(?: [^\W\d]+){0,2} ?:|(?:mcqs? )?(?:submitted|explanation|read more)\b)", re.IGNORECASE
)
# These would give the key away.
TICK = re.compile(r"\s*[✓✔✅☑✗✘❌]\N{VARIATION SELECTOR-16}?\s*")
NUMBERS = tuple(map(str, range(1, limits.MAX_OPTIONS + 1)))
MOSTLY = 0.8


@dataclass
class Options:
    texts: list[str] = field(default_factory=list)
    marked: list[bool] = field(default_factory=list)
    # As printed, case-folded. Empty if the options carry none.
    labels: list[str] = field(default_factory=list)
    # Lines above the first option, which belong to the question.
    lead: list[str] = field(default_factory=list)
    # Lines below the last one.
    notes: list[str] = field(default_factory=list)
    has_picture: bool = False

    def add(self, text: str, marked: bool) -> None:
        self.texts.append(TICK.sub(" ", text).strip() or text if TICK.search(text) else text)
        self.marked.append(marked)


def read_options(nodes: Sequence[LexborNode], skip: set[int], marks: set[int], alphabets: Alphabets) -> Options:
    if len(nodes) == 1:
        return _read_lines(Text(nodes[0], skip, marks), alphabets)
    options = Options()
    texts = [Text(node, skip, marks, buttons=True) for node in nodes]
    labels = [_find_label(text.joined) for text in texts]
    if len(set(labels)) == len(labels) and any(set(labels) <= set(row[: len(labels)]) for row in _list_rows(alphabets)):
        options.labels = labels
    # An element around just one option, such as its <label>, marks it too.
    chains = [[other.mem_id for other in list_ancestors(node)] if marks else [] for node in nodes]
    holds = Counter(other for chain in chains for other in chain)
    for text, chain in zip(texts, chains, strict=True):
        around = any(other in marks and holds[other] == 1 for other in chain)
        options.add(text.joined, around or text.flagged or _is_marked(text.lines, bool(options.labels)))
        options.has_picture |= text.has_picture
    return options


def _read_lines(text: Text, alphabets: Alphabets) -> Options:
    """One element holds them all, as in "A. one<br>B. two"."""
    lines, options = text.lines, Options(has_picture=text.has_picture)
    labels = [_find_label(line.text) for line in lines]
    # Numbered statements may come before lettered options, so numbers are the last resort.
    runs = [_find_run(lines, labels, row) for row in _list_rows(alphabets)]
    starts = max(runs[:-1], key=len)
    starts = starts if len(starts) > 1 else runs[-1]
    if len(starts) < 2:
        end = next((place for place, line in enumerate(lines) if NOTE.match(line.text)), len(lines))
        for line in lines[:end]:
            options.add(line.text, _is_marked([line], False))
        options.notes = [line.text for line in lines[end:]]
        return options
    end = starts[-1] + 1
    while end < len(lines) and lines[end].paragraph == lines[starts[-1]].paragraph and not NOTE.match(lines[end].text):
        end += 1
    for start, stop in zip(starts, [*starts[1:], end], strict=True):
        whole = "\n".join(line.text for line in lines[start:stop])
        options.add(strip_label(whole), _is_marked(lines[start:stop], True))
        options.labels.append(labels[start])
    options.lead = [line.text for line in lines[: starts[0]]]
    options.notes = [line.text for line in lines[end:]]
    return options


def strip_label(text: str) -> str:
    return text[label.end() :] if (label := LABEL.match(text)) else text


def _list_rows(alphabets: Alphabets) -> list[tuple[str, ...]]:
    return [LATIN, *alphabets.own, NUMBERS]


def _find_label(text: str) -> str:
    label = LABEL.match(text)
    # "1.5" and "2:3" are values.
    if not label or (label[1].isdecimal() and label[0][-1] in ".:" and text[label.end() :][:1].isdecimal()):
        return ""
    return str(int(label[1])) if label[1].isdecimal() else label[1].casefold()


def _find_run(lines: list[Line], labels: list[str], row: tuple[str, ...]) -> list[int]:
    """The lines that begin options. Inside a paragraph, a slip such as A, B, B, D still gives four."""
    starts: list[int] = []
    for place, label in enumerate(labels):
        if label == row[0] and len(starts) < 2:
            starts = [place]
        elif starts and label in row:
            expected = row[len(starts) : len(starts) + 1] == (label,)
            same_paragraph = lines[place].paragraph == lines[starts[-1]].paragraph
            if expected or (same_paragraph and row.index(label) <= len(starts) + 1):
                starts.append(place)
        elif len(starts) > 2 and NOTE.match(lines[place].text):
            break
    return starts


def _is_marked(lines: Sequence[Line], labelled: bool) -> bool:
    if any(line.flagged for line in lines):
        return True
    emphasised = "".join("".join(line.emphasised for line in lines).split())
    if not emphasised:
        return False
    whole = "\n".join(line.text for line in lines)
    label = "".join(match[0].split()) if labelled and (match := LABEL.match(whole)) else ""
    if label and (emphasised.startswith(label) or label.startswith(emphasised)):
        # Bold that starts at the label and runs on is a key, though it may stop short of the end.
        return len(emphasised) > len(label) and "".join(whole.split()).startswith(emphasised[: len(label) + 1])
    return len(emphasised) >= MOSTLY * (len("".join(whole.split())) - len(label))
