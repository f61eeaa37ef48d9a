"""Read a formula on a web page as its author's LaTeX, or as plain text where that loses nothing.

Its visible glyphs alone would not do: they read ½ as "12" and x² as "x2".
"""

from selectolax.lexbor import LexborNode

from normalization.scripts import shift

TOKENS = ("mi", "mn", "mo", "mtext")
GROUPS = ("math", "mrow", "mstyle", "mpadded", "semantics", "mspace")


def read_formula(node: LexborNode) -> str | None:
    """An element's formula as text. None if it is no formula, or one that we cannot write down."""
    tag, classes = node.tag, node.attributes.get("class") or ""
    if tag == "script":
        return _wrap(node.text()) if (node.attributes.get("type") or "").startswith("math/tex") else None
    if tag == "img":
        alternative = node.attributes.get("alt") or ""
        if alternative and ("emoji" in classes or "smiley" in classes):
            return alternative
        return _wrap(alternative) if alternative and "latex" in classes.split() else None
    if tag not in ("math", "mjx-container") and "katex" not in classes.split():
        return None
    if latex := node.css_first('annotation[encoding="application/x-tex"]'):
        return _wrap(latex.text())
    math = node.css_first("math")
    return _read_mathml(math) if math else None


def _wrap(latex: str) -> str:
    return rf"\({latex.strip()}\)"


def _read_mathml(node: LexborNode) -> str | None:
    if node.tag in TOKENS:
        return node.text()
    children = [child for child in node.iter() if child.is_element_node and not str(child.tag).startswith("annotation")]
    parts = [part for child in children if (part := _read_mathml(child)) is not None]
    if len(parts) < len(children):
        return None
    match node.tag, parts:
        case tag, _ if tag in GROUPS:
            return "".join(parts) if children else node.text()
        case "msup", [base, power]:
            return _group(base, children[0]) + shift(power, "superscript")
        case "msub", [base, index]:
            return base + shift(index, "subscript")
        case "msubsup", [base, index, power]:
            return _group(base, children[0]) + shift(index, "subscript") + shift(power, "superscript")
        case "mfrac", [top, bottom] if "linethickness" not in node.attributes:
            return _wrap(rf"\frac{{{_unwrap(top)}}}{{{_unwrap(bottom)}}}")
        case "msqrt", _:
            return _wrap(rf"\sqrt{{{_unwrap(''.join(parts))}}}")
        case "mroot", [base, degree]:
            return _wrap(rf"\sqrt[{_unwrap(degree)}]{{{_unwrap(base)}}}")
    return None


def _group(text: str, node: LexborNode) -> str:
    bracketed = text.startswith("(") and text.find(")") == len(text) - 1
    return text if node.tag in TOKENS or len(text) == 1 or bracketed else f"({text})"


def _unwrap(text: str) -> str:
    return text.replace(r"\(", "").replace(r"\)", "")
