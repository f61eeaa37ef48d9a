"""Undo what a scraper, a spreadsheet or a JSON writer did to a text by escaping too much or too little."""

import html
import re
from functools import partial

from normalization.formulas import LATEX
from normalization.rules import Rule

# Only names that are no one's variable: "p&not;q" is logic, and "p = &sum;" is C.
_NAMES = (
    "amp|lt|gt|quot|apos|nbsp|thinsp|ensp|emsp|shy|zwnj|zwj|lrm|rlm|[lr]aquo|[lr][sd]quo|bdquo|[nm]dash|hellip|"
    "middot|bull|deg|ordm|times|divide|minus|plusmn|sup[123]|frac1[24]|frac34|[lrh]arr|asymp|infin|radic|"
    "[AEIOUaeiou](?:acute|grave|uml|circ)"
)
_ENTITY = re.compile(rf"&(?:#[0-9]{{1,7}}|#[xX][0-9a-fA-F]{{1,6}}|{_NAMES});")
_ABOUT_MARKUP = re.compile(r"(?i)html|xml")


def _decode_entities(text: str) -> str:
    # An entity alone is the answer to a question on HTML.
    if "&" not in text or _ENTITY.fullmatch(text.strip()) or _ABOUT_MARKUP.search(text):
        return text
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


ENTITIES = Rule("html_entities", _ENTITY.pattern, _decode_entities)

_CARRIAGE_RETURN = "_x000[Dd]_(?:\r?\n)?|_x000[Aa]_"
SPREADSHEET_ESCAPES = Rule("spreadsheet_escapes", _CARRIAGE_RETURN, partial(re.compile(_CARRIAGE_RETURN).sub, "\n"))

# In JSON with one backslash too few, "\frac" is a form feed and "rac".
_LETTERS = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
_SURE = (
    "\a(?:lpha|pprox|ngle)|\b(?:eta|egin|ar|inom|ullet|oxed|matrix|mod)|\f(?:rac|orall)|\v(?:ec|arphi|arepsilon)|"
    "\r(?:ho|ight|ightarrow|ightleftharpoons|angle)|\t(?:imes|heta|ext|extbf|extit|ilde|riangle|herefore|frac)"
)
# These could also be a line or a column that starts with a short word.
_IN_FORMULAS = "\n(?:eq|abla|otin)|\t(?:an|au|o)"
_BROKEN = re.compile(f"(?:{_SURE})(?![A-Za-z])")
_BROKEN_IN_FORMULA = re.compile(f"(?:{_IN_FORMULAS})(?![A-Za-z])")


def _restore_latex(text: str) -> str:
    def restore(match: re.Match[str]) -> str:
        return f"\\{_LETTERS[match[0][0]]}{match[0][1:]}"

    return LATEX.sub(lambda formula: _BROKEN_IN_FORMULA.sub(restore, formula[0]), _BROKEN.sub(restore, text))


LATEX_ESCAPES = Rule("latex_escapes", f"{_SURE}|{_IN_FORMULAS}", _restore_latex)
