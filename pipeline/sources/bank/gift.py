"""Moodle's GIFT: `::title:: question {=right ~wrong#feedback}`. Its other kinds of question go to the ledger."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from pipeline.sources.bank.lines import Entry, Stray, TypedLine
from pipeline.sources.bank.markup import mark_keys, name_category, read_markup

# While a question is taken apart, each escaped sign is a noncharacter, which no text has.
SIGNS = "\\~=#{}:"
HIDDEN = {sign: chr(0xFDD1 + place) for place, sign in enumerate(SIGNS)}
SHOWN = str.maketrans({hidden: sign for sign, hidden in HIDDEN.items()})
ESCAPE = re.compile(rf"\\([{re.escape(SIGNS)}])")
# LaTeX's \nu and \neq are no line breaks, but "\ni)" begins a list.
LINE_BREAK = re.compile(r"\\n(?!(?:u|[ei](?![.)])|eq|abla|ot|otin|leq|geq)(?![a-z]))")
ANSWERS = re.compile(r"\{\s*+(?:[=~#]|(?:T|F|TRUE|FALSE)\s*+[}#](?![^\n]{0,500}\{\s*[=~]))|(?<!\S)\{\s*+\}\s*+$")
ANSWER_LINE = re.compile(r"\s*+\{?\s*+[=~]")
TITLE = re.compile(r"\s*::(.*?)::", re.DOTALL)
FORMAT = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
# The "#" that begins feedback, where not every answer has one. "C#" is a language or a note.
FEEDBACK = re.compile(r"(?<!\b[A-GJ])#|#(?=[^\s#,.;)])")
WEIGHT = re.compile(r"\s*%(-?\d{1,3}(?:[.,]\d+)?) ?%")


def parse_gift(lines: Sequence[TypedLine]) -> list[Entry | Stray]:
    """Each question of the file, and each stretch of text that is none."""
    found: list[Entry | Stray] = []
    subject = None
    blocks = list(_split_blocks(lines))
    for block in blocks:
        # The last question may lack its brace because the file was cut short.
        is_last = block is blocks[-1]
        comments = " ".join(line.text for line in block if _is_comment(line))
        block = [line for line in block if not _is_comment(line)]
        text = ESCAPE.sub(lambda match: HIDDEN[match[1]], "\n".join(line.text for line in block)).strip()
        if text.startswith("$CATEGORY:"):
            subject = name_category(text.removeprefix("$CATEGORY:")).translate(SHOWN)
        elif text:
            try:
                entry = _parse_question(block[0].number, _restore_braces(text, is_last))
            except RecursionError:
                entry = Entry(block[0].number, fault="its HTML nests too deeply.")
            if isinstance(entry, Entry):
                own = re.search(r"\[id:([^\]\[]+)\]", comments)
                entry.subject, entry.source_id = subject, own[1] if own else None
            found.append(entry)
    return found


def _is_comment(line: TypedLine) -> bool:
    return line.text.lstrip().startswith("//")


def _split_blocks(lines: Sequence[TypedLine]) -> Iterator[list[TypedLine]]:
    """Split the lines into one block for each question.

    An empty line ends a question, unless its answers go on. So does a title, or a "}" on a line of its own.
    """
    block: list[TypedLine] = []
    is_over = has_text = False
    for place, line in enumerate(lines):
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
        if not closes and text.endswith("}") and text.count("}") > text.count("{") and ANSWER_LINE.match(text):
            # Text right below may end the sentence, unless it has answers of its own.
            below = takewhile(str.strip, (later.text for later in lines[place + 1 : place + 6]))
            closes = bool(ANSWERS.search("\n".join(below)))
        is_over = closes or text.startswith("$CATEGORY:")
    yield block


def _restore_braces(text: str, is_last: bool) -> str:
    """Put back a lost "{" or "}", where each answer has a line of its own and nothing follows them."""
    lines = text.split("\n")
    first = next((place for place, line in enumerate(lines) if ANSWER_LINE.match(line)), 0)
    answers = lines[first:]
    if not first or len(answers) < 3 or not all(map(ANSWER_LINE.match, answers[:-1])) or "~" not in "".join(answers):
        return text
    stem, body = "\n".join(lines[:first]), "\n".join(answers).strip().removeprefix("{")
    is_closed = body.endswith("}")
    if (
        "{" in stem + body
        or "}" in stem + body[:-1]
        or not (is_closed or (ANSWER_LINE.match(lines[-1]) and not is_last))
    ):
        return text
    return f"{stem}\n{{{body}{'' if is_closed else '}'}"


def _parse_question(line: int, text: str) -> Entry | Stray:
    title = TITLE.match(text)
    text = text[title.end() :] if title else text
    markup = FORMAT.match(text)
    text = text[markup.end() :] if markup else text
    kind = markup[1] if markup else "moodle"
    if not (start := ANSWERS.search(text)):
        return Stray(line, text.translate(SHOWN))
    end = _find_closing_brace(text, start.start())
    before, answers, after = text[: start.start()], text[start.start() + 1 : end], text[end + 1 :]
    if not (before + after).strip() and title:
        before = title[1]
    entry = Entry(line, _decode(f"{before}____{after}" if after.strip() else before, kind))
    choices = _split_answers(answers.partition("####")[0].strip())
    if end == len(text) or ANSWERS.search(after):
        entry.fault = 'its answers do not stand between one "{" and one "}".'
    elif not any(choice[0] == "~" for choice in choices):
        entry.fault = "it is a true-or-false, numeric, matching or written question, not a multiple-choice one."
    else:
        weights, all_have_feedback = [], all("#" in choice for choice in choices)
        for choice in choices:
            weight = WEIGHT.match(choice, 1)
            weights.append(float(weight[1].replace(",", ".")) if weight else 100 * (choice[0] == "="))
            if (
                not weight
                and re.match(r"\s*%\s*-?\d|\s*\d+%\s", choice[1:])
                and any(WEIGHT.match(other, 1) for other in choices)
            ):
                entry.fault = "the weight of one of its answers is mistyped; write it as in ~%100%."
            option = choice[weight.end() if weight else 1 :]
            option = option.partition("#")[0] if all_have_feedback else FEEDBACK.split(option)[0]
            entry.options.append(_decode(option, kind))
        entry.marked = mark_keys(weights)
    return entry


def _find_closing_brace(text: str, start: int) -> int:
    depth = 0
    for brace in re.compile("[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return len(text)


def _split_answers(answers: str) -> list[str]:
    """Split the text between a question's braces into its answers.

    If each answer has its own line, an "=" inside a line, as in "~x = 2", does not begin a new answer.
    """
    if not answers.startswith(("=", "~")):
        return []
    by_line = re.split(r"\n[ \t]*+(?=[=~])", answers)
    if len(by_line) > 1 and not any(re.search(r"\s~\S", choice) for choice in by_line):
        return by_line
    return re.findall(r"[=~][^=~]*", answers)


def _decode(text: str, kind: str) -> str:
    if markup := FORMAT.match(text):
        text, kind = text[markup.end() :], markup[1]
    return read_markup(LINE_BREAK.sub("\n", text).translate(SHOWN), kind)
