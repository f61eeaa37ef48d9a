"""Read a question's options, and which of them the page marks.

A mark that every option has says nothing. Nor does a bold word inside an option.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from normalization.grammar.alphabets import DIGITS, LATIN
from normalization.grammar.option_labels import LabelGrammar, PrintedLabel
from pipeline.sources.site.blocks import list_ancestors
from pipeline.web.html import HtmlLine, Text

# What follows the options and is no part of the last.
NOTE = re.compile(
    r"\W*(?:[^\W\d]+(?: [^\W\d]+){0,2} ?:|(?:mcqs? )?(?:submitted|explanation|read more)\b)", re.IGNORECASE
)
# These would give the key away.
TICK = re.compile(r"\s*[✓✔✅☑✗✘❌]\N{VARIATION SELECTOR-16}?\s*")
MOSTLY = 0.8


@dataclass
class PageOptions:
    """The options of one question on a page."""

    texts: list[str] = field(default_factory=list)
    marked: list[bool] = field(default_factory=list)
    # As printed, case-folded. Empty if the options carry none.
    labels: list[str] = field(default_factory=list)
    # Whether `texts` still begin with their labels, which cleaning then removes.
    keeps_labels: bool = False
    # Lines above the first option, which belong to the question.
    lead: list[str] = field(default_factory=list)
    # Lines below the last one.
    notes: list[str] = field(default_factory=list)
    has_picture: bool = False

    def add(self, text: str, marked: bool) -> None:
        """Add an option, without any tick in its text."""
        self.texts.append(TICK.sub(" ", text).strip() or text if TICK.search(text) else text)
        self.marked.append(marked)


def read_options(nodes: Sequence[LexborNode], skip: set[int], marks: set[int], grammar: LabelGrammar) -> PageOptions:
    """Read one element for each option, or one that holds them all. `marks` are the elements that mark a key."""
    if len(nodes) == 1:
        return _read_lines(Text(nodes[0], skip, marks), grammar)
    options = PageOptions()
    texts = [Text(node, skip, marks, buttons=True) for node in nodes]
    labels = [_name_label(text.joined, grammar) for text in texts]
    if len(set(labels)) == len(labels) and any(set(labels) <= set(row[: len(labels)]) for row in _list_rows(grammar)):
        options.labels, options.keeps_labels = labels, True
    # An element around just one option, such as its <label>, marks it too.
    chains = [[other.mem_id for other in list_ancestors(node)] if marks else [] for node in nodes]
    holds = Counter(other for chain in chains for other in chain)
    for text, chain in zip(texts, chains, strict=True):
        around = any(other in marks and holds[other] == 1 for other in chain)
        options.add(text.joined, around or text.flagged or _is_marked(text.lines, grammar if options.labels else None))
        options.has_picture |= text.has_picture
    return options


def _read_lines(text: Text, grammar: LabelGrammar) -> PageOptions:
    """One element holds them all, as in "A. one<br>B. two"."""
    lines, options = text.lines, PageOptions(has_picture=text.has_picture)
    labels = [_name_label(line.text, grammar) for line in lines]
    # Numbered statements may come before lettered options, so numbers are the last resort.
    runs = [_find_run(lines, labels, row) for row in _list_rows(grammar)]
    starts = max(runs[:-1], key=len)
    starts = starts if len(starts) > 1 else runs[-1]
    if len(starts) < 2:
        end = next((place for place, line in enumerate(lines) if NOTE.match(line.text)), len(lines))
        for line in lines[:end]:
            options.add(line.text, _is_marked([line], None))
        options.notes = [line.text for line in lines[end:]]
        return options
    end = starts[-1] + 1
    while end < len(lines) and lines[end].paragraph == lines[starts[-1]].paragraph and not NOTE.match(lines[end].text):
        end += 1
    for start, stop in zip(starts, [*starts[1:], end], strict=True):
        whole = "\n".join(line.text for line in lines[start:stop])
        options.add(strip_label(whole, grammar), _is_marked(lines[start:stop], grammar))
        options.labels.append(labels[start])
    options.lead = [line.text for line in lines[: starts[0]]]
    options.notes = [line.text for line in lines[end:]]
    return options


def strip_label(text: str, grammar: LabelGrammar) -> str:
    """An option without its label. A star before the label stays, for `sources.signs` to weigh."""
    label = _find_label(text, grammar)
    return f"{label.mark} " * bool(label.mark) + text[label.end :] if label else text


def _list_rows(grammar: LabelGrammar) -> list[tuple[str, ...]]:
    return [LATIN, *grammar.alphabets.own, DIGITS]


def _find_label(text: str, grammar: LabelGrammar) -> PrintedLabel | None:
    label = grammar.match(text)
    # "x-ray" and "a/b" are words.
    return label if label and (label.spaced or label.closer not in "-/") else None


def _name_label(text: str, grammar: LabelGrammar) -> str:
    return label.name if (label := _find_label(text, grammar)) else ""


def _find_run(lines: list[HtmlLine], labels: list[str], row: tuple[str, ...]) -> list[int]:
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


def _is_marked(lines: Sequence[HtmlLine], grammar: LabelGrammar | None) -> bool:
    """Whether the page marks these lines. `grammar` is given if they begin with a label."""
    if any(line.flagged for line in lines):
        return True
    emphasised = "".join("".join(line.emphasised for line in lines).split())
    if not emphasised:
        return False
    whole = "\n".join(line.text for line in lines)
    label = "".join(whole[: found.end].split()) if grammar and (found := _find_label(whole, grammar)) else ""
    if label and (emphasised.startswith(label) or label.startswith(emphasised)):
        # Bold that starts at the label and runs on is a key, though it may stop short of the end.
        return len(emphasised) > len(label) and "".join(whole.split()).startswith(emphasised[: len(label) + 1])
    return len(emphasised) >= MOSTLY * (len("".join(whole.split())) - len(label))
