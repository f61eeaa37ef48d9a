"""Collapse and trim whitespace.

Line breaks stay, for verse and code, and so does one empty line, which ends a passage. Spaces stay where a program
would notice them: inside its strings, and at the start of its lines if it has blocks like Python's.
"""

import re

from normalization.formulas import CODE
from normalization.rules import Rule

_ODD_SPACES = (
    "\t\N{NO-BREAK SPACE}\N{OGHAM SPACE MARK}\N{EN QUAD}-\N{HAIR SPACE}"
    "\N{NARROW NO-BREAK SPACE}\N{MEDIUM MATHEMATICAL SPACE}\N{IDEOGRAPHIC SPACE}"
)
_ODD_BREAKS = "\r\v\f\x85\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}"
_BREAK = re.compile(f"\r\n|[{_ODD_BREAKS}]")
_SPACES = re.compile(f"[ {_ODD_SPACES}]+")
_SPACES_OR_CODE = re.compile(f"({CODE.pattern})|{_SPACES.pattern}")
_BLOCK = re.compile(r"^[ \t]*(?:if|elif|else|for|while|def|class|try|except|with)\b.*: *\n[ \t]+\S", re.MULTILINE)
_EMPTY_LINES = re.compile(r"\n{3,}")


def _collapse(text: str) -> str:
    text = _BREAK.sub("\n", text)
    indented = "\n" in text and _BLOCK.search(text.replace("\N{NO-BREAK SPACE}", " "))
    lines = []
    for line in text.split("\n"):
        tidy = _SPACES_OR_CODE.sub(lambda match: match[1] or " ", line).strip(" ")
        indent = _SPACES.match(line) if indented and tidy else None
        lines.append(re.sub("[^\t]", " ", indent[0]) + tidy if indent else tidy)
    return _EMPTY_LINES.sub("\n\n", "\n".join(lines)).strip(" \t\n")


WHITESPACE = Rule("whitespace", f"[{_ODD_SPACES}{_ODD_BREAKS}]|[ \n][ \n]|^[ \n]|[ \n]$", _collapse)
