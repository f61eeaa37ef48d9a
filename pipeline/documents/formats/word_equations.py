"""Write a Word equation as LaTeX. A construct that we do not know is reported as lost, never flattened."""

import re
from xml.etree.ElementTree import Element

from pipeline.documents.formats.office import get_attribute
from pipeline.documents.lines import DAMAGE
from pipeline.util import limits

# Each construct, from the parts that it has.
FORMS = {
    "f": r"\frac{<num>}{<den>}",
    "sSup": "<base>^{<sup>}",
    "sSub": "<base>_{<sub>}",
    "sSubSup": "<base>_{<sub>}^{<sup>}",
    "sPre": "{}_{<sub>}^{<sup>}<base>",
    "rad": r"\sqrt[<deg>]{<e>}",
    "func": "<fName> <base>",
    "limLow": r"\underset{<lim>}{<e>}",
    "limUpp": r"\overset{<lim>}{<e>}",
    "box": "<e>",
}
OPERATORS = {"∫": r"\int", "∬": r"\iint", "∮": r"\oint", "∑": r"\sum", "∏": r"\prod", "⋃": r"\bigcup", "⋂": r"\bigcap"}
ACCENTS = {
    "\N{COMBINING CIRCUMFLEX ACCENT}": r"\hat",
    "\N{COMBINING OVERLINE}": r"\overline",
    "\N{COMBINING MACRON}": r"\bar",
    "\N{COMBINING TILDE}": r"\tilde",
    "\N{COMBINING DOT ABOVE}": r"\dot",
    "\N{COMBINING RIGHT ARROW ABOVE}": r"\vec",
}
GROUPS = ("oMath", "e", "num", "den", "sup", "sub", "deg", "fName", "lim", "ins")
SILENT = ("del", "bookmarkStart", "bookmarkEnd", "proofErr")


def write_equation(equation: Element) -> str:
    """The text of an `oMath` element: as it is if it has only plain runs, and otherwise as LaTeX."""
    if all(child.tag == "r" or _is_silent(child) for child in equation):
        return "".join(run.findtext("t", "") for run in equation.findall("r"))
    return rf"\({_write(equation, 0)}\)"


def _is_silent(element: Element) -> bool:
    return element.tag.endswith("Pr") or element.tag in SILENT


def _write(element: Element | None, depth: int) -> str:
    if element is None or _is_silent(element):
        return ""
    if depth > limits.MAX_NESTING:
        return DAMAGE

    def write(name: str) -> str:
        if name != "base":
            return _write(element.find(name), depth + 1)
        base = write("e")
        return base if len(base) == 1 or base.isdecimal() or re.fullmatch(r"\([^()]*\)", base) else f"{{{base}}}"

    def get(name: str, default: str) -> str:
        value = get_attribute(element.find(f"{element.tag}Pr/{name}"))
        return default if value is None else value

    def write_all(name: str, inside: Element = element) -> list[str]:
        return [_write(child, depth + 1) for child in inside.findall(name)]

    match element.tag:
        case "r":
            return _escape("".join(text.text or "" for text in element.iter("t")))
        case "f" if get("type", "bar") == "noBar":
            return rf"{{{write('num')} \atop {write('den')}}}"
        case "d":
            return _escape(get("begChr", "(")) + get("sepChr", "|").join(write_all("e")) + _escape(get("endChr", ")"))
        case "nary":
            ends = "".join(f"{sign}{{{end}}}" for sign, name in (("_", "sub"), ("^", "sup")) if (end := write(name)))
            return f"{OPERATORS.get(get('chr', '∫'), DAMAGE)}{ends} {write('e')}"
        case "acc":
            return f"{ACCENTS.get(get('chr', next(iter(ACCENTS))), DAMAGE)}{{{write('e')}}}"
        case "bar":
            return rf"\{'over' if get('pos', 'bot') == 'top' else 'under'}line{{{write('e')}}}"
        case "m" | "eqArr":
            rows = [" & ".join(write_all("e", row)) for row in element.findall("mr")] or write_all("e")
            return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
        case tag if tag in FORMS:
            return re.sub(r"<(\w+)>", lambda part: write(part[1]), FORMS[tag]).replace(r"\sqrt[]", r"\sqrt")
        case tag if tag in GROUPS:
            return "".join(write_all("*"))
    return DAMAGE


def _escape(text: str) -> str:
    return re.sub(r"[{}%#]", r"\\\g<0>", text)
