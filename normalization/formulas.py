"""Find the parts of a text whose characters are notation, and so must stay as they were typed."""

import re

# A price such as "$5 or $10" is no formula: a closing dollar is never followed by a digit.
LATEX = re.compile(r"\$\$[^$]+\$\$|\$[^$]+\$(?!\d)|\\\((?:[^\\]|\\[^()])+\\\)|\\\[(?:[^\\]|\\[^\[\]])+\\\]")
# Markdown code, and a string that is an argument or is assigned.
CODE = re.compile(r"""```[^`]+```|`[^`\n]+`|[A-Za-z_] ?(?:\(|=|<<) ?(?:"[^"\n]*"|'[^'\n]*'(?= ?[),;+*\n]|$))""")


def mask_notation(text: str) -> str:
    """`text` with each character of its formulas and code replaced by "$", so that positions still agree."""
    if "$" in text or "\\" in text:
        text = LATEX.sub(_mask, text)
    if '"' in text or "'" in text or "`" in text:
        text = CODE.sub(_mask, text)
    return text


def _mask(match: re.Match[str]) -> str:
    return "$" * len(match[0])
