"""Moodle's GIFT: `::title:: question {=right ~wrong#feedback}`. Its other kinds of question go to the ledger."""

import re
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser

from pipeline.sources.bank.lines import PICTURE, Entry, Line, Stray
from pipeline.web.html import Text

# While a question is taken apart, each escaped sign is a noncharacter, which no text has.
SIGNS = "\\~=#{}:"
HIDDEN = {sign: chr(0xFDD1 + place) for place, sign in enumerate(SIGNS)}
SHOWN = str.maketrans({hidden: sign for sign, hidden in HIDDEN.items()})
ESCAPE = re.compile(rf"\\([{re.escape(SIGNS)}])")
# LaTeX's \nu and \neq are no line breaks.
LINE_BREAK = re.compile(r"\\n(?!(?:u|e|eq|abla|ot|otin|i|leq|geq)(?![a-z]))")
ANSWERS = re.compile(r"\{\s*+(?:[=~#]|(?:T|F|TRUE|FALSE)\s*+[}#](?![^\n]{0,500}\{\s*[=~]))|(?<!\S)\{\s*+\}\s*+$")
MARKER = re.compile(r"\s*(?:::|[=~{}]|\$CATEGORY)")
TITLE = re.compile(r"\s*::(.*?)::", re.DOTALL)
FORMAT = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
WEIGHT = re.compile(r"\s*%(-?\d{1,3}(?:\.\d+)?)%")


def parse_gift(lines: Sequence[Line]) -> list[Entry | Stray]:
    found: list[Entry | Stray] = []
    subject = None
    for block in _split_blocks(lines):
        comments = " ".join(line.text for line in block if _is_comment(line))
        block = [line for line in block if not _is_comment(line)]
        text = ESCAPE.sub(lambda match: HIDDEN[match[1]], "\n".join(line.text for line in block)).strip()
        if text.startswith("$CATEGORY:"):
            subject = re.sub(r"^\$CATEGORY:\s*(?:\$\w+\$/)?(?:top/)?", "", text).translate(SHOWN)
        elif text:
            entry = _parse_question(block[0].number, text)
            if isinstance(entry, Entry):
                own = re.search(r"\[id:([^\]\[]+)\]", comments)
                entry.subject, entry.source_id = subject, own[1] if own else None
            found.append(entry)
    return found


def _is_comment(line: Line) -> bool:
    return line.text.lstrip().startswith("//")


def _split_blocks(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """An empty line ends a question, unless its answers go on. So does a title, or a "}" on a line of its own."""
    block: list[Line] = []
    is_over = has_text = False
    for line in lines:
        text = line.text.strip()
        if not text:
            is_over = True
            continue
        if has_text and ((is_over and text[0] not in "=~{}") or text.startswith(("::", "$CATEGORY:"))):
            yield block
            block, has_text = [], False
        block.append(line)
        has_text |= not _is_comment(line)
        closes = text == "}" or (text.endswith("}") and bool(re.search(r"\{\s*[=~]", text)))
        is_over = closes or text.startswith("$CATEGORY:")
    yield block


def _parse_question(line: int, text: str) -> Entry | Stray:
    title = TITLE.match(text)
    text = text[title.end() :] if title else text
    markup = FORMAT.match(text)
    text = text[markup.end() :] if markup else text
    is_html = bool(markup and markup[1] == "html")
    if not (start := ANSWERS.search(text)):
        return Stray(line, text.translate(SHOWN))
    end = _find_closing_brace(text, start.start())
    before, answers, after = text[: start.start()], text[start.start() + 1 : end], text[end + 1 :]
    if not (before + after).strip() and title:
        before = title[1]
    entry = Entry(line, _decode(f"{before}____{after}" if after.strip() else before, is_html))
    choices = _split_answers(answers.partition("####")[0].strip())
    if end == len(text) or ANSWERS.search(after):
        entry.fault = 'its answers do not stand between one "{" and one "}".'
    elif not any(choice[0] == "~" for choice in choices):
        entry.fault = "it is a true-or-false, numeric, matching or written question, not a multiple-choice one."
    else:
        weights = []
        for choice in choices:
            weight = WEIGHT.match(choice, 1)
            weights.append(float(weight[1]) if weight else 100 * (choice[0] == "="))
            # "C#" is an option, and "#Well done" is feedback.
            option = re.sub(r"(?s)#\s*+\S.*", "", choice[weight.end() if weight else 1 :])
            entry.options.append(_decode(option, is_html))
        # Beside a full answer, one that earns part of the marks is not right.
        full = max(weights) >= 100
        entry.marked = [place for place, weight in enumerate(weights) if (weight >= 100 if full else weight > 0)]
    return entry


def _find_closing_brace(text: str, start: int) -> int:
    depth = 0
    for brace in re.compile("[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return len(text)


def _split_answers(answers: str) -> list[str]:
    """Where each answer has its own line, an unescaped "=" inside one, as in "~x = 2", begins no other."""
    if not answers.startswith(("=", "~")):
        return []
    by_line = re.split(r"\n[ \t]*+(?=[=~])", answers)
    if len(by_line) > 1 and not any(re.search(r"\s~\S", choice) for choice in by_line):
        return by_line
    return re.findall(r"[=~][^=~]*", answers)


def _decode(text: str, is_html: bool) -> str:
    if markup := FORMAT.match(text):
        text, is_html = text[markup.end() :], markup[1] == "html"
    text = LINE_BREAK.sub("\n", text).translate(SHOWN)
    return (_strip_html(text) if is_html else text).strip()


def _strip_html(text: str) -> str:
    body = LexborHTMLParser(f"<body>{text}").body
    assert body is not None
    read = Text(body)
    return read.joined + PICTURE * read.has_picture
