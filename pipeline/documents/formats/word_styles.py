"""Work out how a paragraph or a run of a Word document looks, from its own settings and those that it inherits."""

from functools import cache
from xml.etree.ElementTree import Element

from pipeline.documents.formats.office import get_attribute
from pipeline.documents.formats.styles import name_colour, name_highlight
from pipeline.documents.lines import Span

# The children of a `pPr` or an `rPr`, by their tag.
Properties = dict[str, Element]
MAX_STYLE_CHAIN = 20
# Text that is raised or lowered by this many half-points reads as an exponent or an index.
SCRIPT_OFFSET = 5


class Styles:
    """The named styles of one document."""

    def __init__(self, definitions: Element) -> None:
        self._styles = {get_attribute(style, "styleId"): style for style in definitions.findall("style")}
        usual = (
            name
            for name, style in self._styles.items()
            if get_attribute(style, "type") == "paragraph" and get_attribute(style, "default") in ("1", "true")
        )
        self._usual = next(usual, None)
        self._defaults = _list_properties(definitions.find("docDefaults/rPrDefault/rPr"))
        self._inherit = cache(self._follow_chain)

    def describe_paragraph(self, paragraph: Element) -> tuple[Properties, Properties]:
        """A paragraph's properties, and those that it hands to its runs."""
        own = _list_properties(paragraph.find("pPr"))
        name = get_attribute(own.get("pStyle")) or self._usual
        return self._inherit(name, "pPr") | own, self._defaults | self._inherit(name, "rPr")

    def describe_run(self, run: Element, inherited: Properties) -> Properties:
        """A run's properties, over those of its style and its paragraph."""
        own = _list_properties(run.find("rPr"))
        if "rStyle" not in own:
            return inherited | own
        styled = self._inherit(get_attribute(own["rStyle"]), "rPr")
        # Bold in both the paragraph's style and the run's style cancels out, and so does italic.
        cancelled = {name for name in ("b", "i") if is_on(inherited, name) and is_on(styled, name)}
        return {name: value for name, value in (inherited | styled).items() if name not in cancelled} | own

    def describe_look(self, paragraph: Element, inherited: Properties) -> tuple[str, bool]:
        """The `look` and `has_note` of a paragraph's lines."""
        longest, size, has_note = inherited, 0, next(paragraph.iter("commentReference"), None) is not None
        for run in paragraph.iter("r"):
            if text := (run.findtext("t") or "").strip():
                properties = self.describe_run(run, inherited)
                if is_on(properties, "vanish"):
                    has_note = True
                elif len(text) >= size:
                    longest, size = properties, len(text)
        switches = (name for name in ("caps", "smallCaps", "bdr") if is_on(longest, name))
        font = get_attribute(longest.get("rFonts"), "ascii")
        return " ".join((get_attribute(longest.get("sz")) or "", font or "", *switches)), has_note

    def _follow_chain(self, name: str | None, kind: str) -> Properties:
        properties: Properties = {}
        for _ in range(MAX_STYLE_CHAIN):
            if name is None or (style := self._styles.get(name)) is None:
                break
            properties = _list_properties(style.find(kind)) | properties
            name = get_attribute(style.find("basedOn"))
        return properties


def _list_properties(parent: Element | None) -> Properties:
    if parent is None:
        return {}
    properties = {child.tag: child for child in parent}
    # A paragraph may set the level of its list and leave the list to its style.
    return properties | {child.tag: child for child in properties.get("numPr", ())}


def is_on(properties: Properties, name: str) -> bool:
    """Whether a switch such as "b", for bold, is set."""
    return name in properties and get_attribute(properties[name]) not in ("0", "false", "off", "none")


def read_shading(shading: Element | None) -> str | None:
    """The colour that a `shd` element puts behind text."""
    return name_highlight(get_attribute(shading, "color" if get_attribute(shading) == "solid" else "fill"))


def read_style(properties: Properties, text: str, ground: str | None) -> Span:
    """The style of a run, as a span with no text. `ground` is the shading of its paragraph or cell."""
    script = get_attribute(properties.get("vertAlign"))
    if script not in ("superscript", "subscript"):
        offset = get_attribute(properties.get("position")) or "0"
        raised = int(offset) if offset.lstrip("-").isdecimal() and len(text) <= 4 else 0
        script = "superscript" if raised >= SCRIPT_OFFSET else "subscript" if raised <= -SCRIPT_OFFSET else None
    # Right-to-left text has switches of its own.
    suffix = "Cs" if is_on(properties, "rtl") or is_on(properties, "cs") else ""
    return Span(
        "",
        is_on(properties, f"b{suffix}"),
        is_on(properties, f"i{suffix}"),
        is_on(properties, "u"),
        name_colour(get_attribute(properties.get("color"))),
        name_highlight(get_attribute(properties.get("highlight"))) or read_shading(properties.get("shd")) or ground,
        script,
    )
