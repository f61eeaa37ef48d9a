"""Repair quotation marks that a scraper or a spreadsheet broke. Sound ones keep their style, such as Urdu's ’’…‘‘."""

import re
from functools import partial

from normalization.formulas import mask_notation
from normalization.rules import EAST_ASIAN, Rule, any_letter
from schemas.text import TextRules

_DOUBLED = re.compile("[“”]”+")
_PAIR = re.compile(" ?[“”] ?([^“”]*?) ?[“”] ?")


def make_doubling_rule(rules: TextRules) -> Rule:
    """Undo the doubling of quotes by a CSV file."""
    return Rule("doubled_quotes", "””", partial(_collapse_doubled, rules.never_first))


def _collapse_doubled(never_first: tuple[str, ...], text: str) -> str:
    """Make doubled curly quotes single. They arise when CSV doubles quotes and a website then makes them curly."""
    nested = text.count("“") == text.count("”") and "“”" not in text
    if "””" not in text or nested or EAST_ASIAN.search(text) or not re.search(r"\w", text):
        return text
    text = _DOUBLED.sub(lambda marks: marks[0][0], text)
    # What starts with "and" lies between two quotations, the first of which lost its opener.
    between = any(inner.partition(" ")[0] in never_first for inner in _PAIR.findall(text))
    if between or (text.count("“") + text.count("”")) % 2:
        return text

    def pair(match: re.Match[str]) -> str:
        left, right = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        spaced_left, spaced_right = match[0][0] == " " or left.isalnum(), match[0][-1] == " " or right.isalnum()
        return " " * spaced_left + f"“{match[1]}”" + " " * spaced_right

    return _PAIR.sub(pair, text)


_OPENERS = {"”": "“", "“": "”", "»": "«", "‘‘": "’’", "’’": "‘‘", '"': '"'}
_MARK = re.compile('‘‘|’’|[“”«»„"]')
_LABEL = re.compile(r"(?:\(?\w{1,3}[.):۔] )?")
# Further in, a lone mark is as likely to open a quotation as to close one.
_MAX_WORDS, _MAX_WORDS_IF_SPACED = 12, 3


def make_opener_rule(rules: TextRules) -> Rule:
    """Scrapers strip the quote that starts a text, so that is where it goes back."""
    ends_word = re.compile(f"(?:{any_letter(rules.letters)}|[^\\W\\d_]{{2}})[\u0610-\u061a\u064b-\u0670!?؟]?$")

    def restore(text: str) -> str:
        marks = list(_MARK.finditer(text))
        if len(marks) != 1 or marks[0][0] not in _OPENERS:
            return text
        mark, (start, end) = marks[0][0], marks[0].span()
        if "\n" in text[:start] or mask_notation(text)[start] == "$":
            return text
        label = _LABEL.match(text, 0, start)
        head = label.end() if label else 0
        quoted, rest = text[head:start], text[end:]
        spaced = quoted.endswith(" ")
        if (
            not ends_word.search(quoted.rstrip(" ")[-4:])
            or len(quoted.split()) > (_MAX_WORDS_IF_SPACED if spaced else _MAX_WORDS)
            or re.search("[:=(]", quoted)
            or (spaced and (mark in '"“' or rest[:1] != " "))
            or (mark == '"' and quoted.isascii())
            # "Кто написал роман Абай»?" lost its opener somewhere else.
            or (rest and not re.search(r"\w", rest) and len(quoted.split()) > _MAX_WORDS_IF_SPACED)
        ):
            return text
        return text[:head] + _OPENERS[mark] + quoted.rstrip(" ") + mark + " " * rest[:1].isalnum() + rest

    other = '[^“”«»„"]*'
    return Rule("lost_opener", f'^{other}[“”»"]{other}$|‘‘|’’', restore)
