"""Read Markdown as it is shown, except that each line of the file stays a line.

People type formulas and code into Markdown without escaping them. So $…$, \\(…\\), 2*3*4, __init__ and ____ are kept
as they are typed, and so is a tag that is unknown or has no partner.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_inline.state_inline import Delimiter, StateInline
from markdown_it.token import Token

from pipeline.documents.formats.paragraphs import check_depth
from pipeline.documents.formats.styles import name_colour, name_highlight, style_text, tidy_spans
from pipeline.documents.lines import FIGURE, Cell, Line, Link, Span
from pipeline.util.text_files import read_text

AS_TYPED = re.compile(
    r"\$\$[^$]{1,2000}\$\$|\$[^\s$][^$\n]{0,500}(?<! )\$|\\\((?:[^\\]|\\[^()]){1,500}+\\\)"
    r"|\\\[(?=[^\]]{0,99}(?:[\^_=]|\\\w))(?:[^\\]|\\[^\[\]]){1,500}+\\\]"
    r"|(?<=[^\W_]|\))\*\*?(?=[^\W_]|\()|_{3,}|__[a-z]+__"
)
# Each list inside another counts as two. Past its own limit, the library would drop text without a word.
MAX_NESTING = 32
STAR = ord("*")
TAG = re.compile(r"<(/?)(\w+)([^>]*)>")
COLOUR = re.compile(r"""(background(?:-color)?|color) ?[:=] ?["']?([#\w]+)""")
STYLES = dict.fromkeys(("b", "strong"), Span("", bold=True)) | dict.fromkeys(("i", "em"), Span("", italic=True))
STYLES |= dict.fromkeys(("u", "ins"), Span("", underline=True)) | {"mark": Span("", highlight="yellow")}
STYLES |= {"sup": Span("", script="superscript"), "sub": Span("", script="subscript")}
STYLES |= dict.fromkeys(("span", "font", "p", "s", "del", "summary", "code"), Span(""))
# Such as "a)", which is all that stands beside a tag that is itself an option.
ONLY_LABEL = re.compile(r"\W*\w?\W*")


def read_markdown(path: Path, encoding: str) -> list[Line]:
    """Read a Markdown file. The marker of a list becomes the label, and a box such as [x] stays in the text."""
    text = read_text(path, encoding).replace("\N{ZERO WIDTH NO-BREAK SPACE}", "")
    # Indented options are no code, and a row of ==== under an option does not make it a heading.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 4})
    parser.enable(["table", "strikethrough"]).disable(["code", "lheading", "html_block", "reference"])
    parser.inline.ruler.before("escape", "as_typed", _keep_as_typed)
    return list(_read_blocks(parser.parse(text), text.split("\n")))


def _keep_as_typed(state: StateInline, silent: bool) -> bool:
    if not (typed := AS_TYPED.match(state.src, state.pos, state.posMax)):
        return False
    stars = len(typed[0]) * (typed[0][0] == "*")
    # In "**B)**text", the stars close the bold type that is open, although the standard says otherwise.
    if stars and not silent and sum(mark.marker == STAR for mark in state.delimiters[-20:]) // stars % 2:
        for _ in range(stars):
            state.push("text", "", 0).content = "*"
            state.delimiters.append(Delimiter(STAR, stars, len(state.tokens) - 1, -1, open=False, close=True))
    elif not silent:
        state.pending += typed[0]
    state.pos = typed.end()
    return True


def _find_folds(typed: list[str]) -> dict[int, int]:
    """A number for each line in a <details> block that is closed, and that has no other block inside it."""
    folds: dict[int, int] = {}
    start = None
    for at, line in enumerate(typed):
        if line.lstrip().startswith("<details"):
            start = at
        if start is not None and "</details>" in line:
            folds |= dict.fromkeys(range(start, at + 1), start + 1)
            start = None
    return folds


def _read_blocks(tokens: list[Token], typed: list[str]) -> Iterator[Line]:
    # The latest number that was typed in each open list, and the one that is shown for it.
    lists: list[tuple[str, int]] = []
    label, cell, tables, is_heading, last_item = "", None, 0, False, 0
    folds = _find_folds(typed)
    for token in tokens:
        check_depth(token.level, MAX_NESTING)
        first = token.map[0] if token.map else 0
        parts: list[tuple[int, list[Span]]] = []
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                lists.append(("", 0))
            case "bullet_list_close" | "ordered_list_close":
                lists.pop()
            case "list_item_open" if token.info:
                # A list may be typed as "1. 1. 1.".
                lists[-1] = token.info, lists[-1][1] + 1 if token.info == lists[-1][0] == "1" else int(token.info)
                label = f"{label} {lists[-1][1]}{token.markup}".lstrip()
            case "list_item_open":
                label = f"{label} {token.markup}".lstrip()
            case "list_item_close" if label:
                # An option such as "- 5." is read as an empty list inside a list.
                *outer, inner = label.split()
                parts, label = [(last_item, [Span(inner)])], " ".join(outer)
            case "heading_open" | "heading_close":
                is_heading = token.nesting > 0
            case "table_open":
                cell, tables = Cell(tables, -1, -1), tables + 1
            case "table_close":
                cell = None
            case "tr_open" if cell:
                cell = Cell(cell.table, cell.row + 1, -1)
            case "th_open" | "td_open" if cell:
                cell = cell._replace(column=cell.column + 1)
            case "hr":
                parts = [(first, [Span(typed[first].strip())])]
            case "fence":
                parts = [(at, [Span(code)]) for at, code in enumerate(token.content.split("\n"), first + 1)]
            case "inline":
                parts = list(_read_inline(token, first))
        if token.type == "list_item_open":
            last_item = first
        for at, spans in parts:
            if tidy := tidy_spans(spans):
                source = typed[min(at, len(typed) - 1)][:100].expandtabs(4)
                apart = at == 0 or not typed[min(at, len(typed)) - 1].strip()
                link = Link.HEADING if is_heading else Link.APART if apart else Link.NEW_LINE
                indent, fold = len(source) - len(source.lstrip()), folds.get(at, 0)
                yield Line(tidy, "line", at + 1, link, label, max(len(lists) - 1, 0), indent, cell, fold=fold)
                label = ""


def _read_inline(inline: Token, at: int) -> Iterator[tuple[int, list[Span]]]:
    """The spans of each line of a paragraph, with the line's index in the file."""
    spans: list[Span] = []
    # The tags that are open, each with the style inside it.
    opened = [("", Span(""))]
    closing = {name.lower() for name in re.findall(r"</(\w+)>", inline.content)}
    for token in inline.children or ():
        style, tag = opened[-1][1], TAG.match(token.content) if token.type == "html_inline" else None
        name = tag[2].lower() if tag else token.tag
        opens, closes = (not tag[1], bool(tag[1])) if tag else (token.nesting > 0, token.nesting < 0)
        is_break = name == "br" and not (tag and ONLY_LABEL.fullmatch("".join(span.text for span in spans) or "text"))
        if is_break:
            yield at, spans
            spans, at = [], at + (not tag)
        elif token.type == "image" or (tag and name == "img" and "src" in tag[3]):
            spans.append(Span(FIGURE))
        elif name in STYLES and opens and (not tag or name in closing):
            check_depth(len(opened))
            opened.append((name, _add_style(style, STYLES[name], tag[3] if tag else "")))
        elif closes and len(opened) > 1 and opened[-1][0] == name:
            opened.pop()
        elif not (name == "details" or (token.type == "html_inline" and token.content.startswith("<!--"))):
            struck = any(name in ("s", "del") for name, _ in opened)
            # Code keeps its backticks, which tell readers and cleaning that it is code.
            ticks = token.markup if token.type == "code_inline" else ""
            spans.append(style_text(ticks + token.content.replace("\n", " ") + ticks, style, struck=struck))
    yield at, spans


def _add_style(style: Span, added: Span, attributes: str) -> Span:
    for name, colour in COLOUR.findall(attributes):
        added = (
            added._replace(colour=name_colour(colour))
            if name == "color"
            else added._replace(highlight=name_highlight(colour))
        )
    return Span._make(new or old for new, old in zip(added, style, strict=True))
