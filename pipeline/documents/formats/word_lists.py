"""Work out the numbers, letters and bullets that Word shows before list items."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from pipeline.documents.formats.list_labels import spell_count
from pipeline.documents.formats.office import get_attribute
from pipeline.documents.formats.symbols import read_bullet

# Word's names for number formats, and the first sign of each.
FORMATS = {
    **{"none": "", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"},
    **{"russianLower": "а", "russianUpper": "А", "arabicAbjad": "ا", "arabicAlpha": "أ", "hebrew1": "א"},
    **{"hebrew2": "א", "hindiVowels": "क", "hindiConsonants": "अ", "thaiLetters": "ก", "ganada": "가"},
    **{"chosung": "ㄱ", "aiueoFullWidth": "ア", "ideographTraditional": "甲"},
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), "①"),
}
COUNTING = re.compile(r"decimal|ordinal$|.*(Counting|Numbers|Digital)")


class ListLevel(NamedTuple):
    """How one level of a list is shown."""

    start: int = 1
    # The first sign of its sequence. None for a bullet.
    first: str | None = "1"
    # Such as "%1)", where %1 is the count of the first level.
    pattern: str = ""
    indent: Element | None = None
    # Whether the list starts again at this level, and does not count on from the lists that share its definition.
    restarts: bool = False


class Lists:
    """The automatic lists of one document, and how far each has counted."""

    def __init__(self, definitions: Element) -> None:
        self._abstracts = {get_attribute(item, "abstractNumId"): item for item in definitions.findall("abstractNum")}
        self._lists = {get_attribute(item, "numId"): item for item in definitions.findall("num")}
        self._styled = {get_attribute(item.find("styleLink")): name for name, item in self._abstracts.items()}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str | None, int]] = set()
        self._find_levels = cache(self._read_levels)

    def advance(self, name: str | None, depth: int) -> tuple[str, Element | None]:
        """Count one more item of a list. Gives its label, and the indent that the list sets."""
        if name not in self._lists:
            return "", None
        abstract, levels = self._find_levels(name)
        level = levels.get(depth, ListLevel())
        counts = {at: count for at, count in self._counts.get(abstract, {}).items() if at <= depth}
        if depth not in counts or (level.restarts and (name, depth) not in self._begun):
            counts[depth] = level.start - 1
        counts[depth] += 1
        self._counts[abstract] = counts
        self._begun.add((name, depth))

        def spell_level(match: re.Match[str]) -> str:
            named = levels.get(at := int(match[1]) - 1, ListLevel())
            return spell_count(counts.get(at, named.start), named.first or "")

        return re.sub(r"%(\d)", spell_level, level.pattern).strip(), level.indent

    def _read_levels(self, name: str | None) -> tuple[str | None, dict[int, ListLevel]]:
        abstract = get_attribute(self._lists[name].find("abstractNumId"))
        if (style := self._abstracts.get(abstract, Element("")).find("numStyleLink")) is not None:
            abstract = self._styled.get(get_attribute(style), abstract)
        levels = dict(_list_levels(self._abstracts.get(abstract, Element(""))))
        for override in self._lists[name].findall("lvlOverride"):
            levels |= _list_levels(override)
            if start := get_attribute(override.find("startOverride")):
                at = int(get_attribute(override, "ilvl") or 0)
                levels[at] = levels.get(at, ListLevel())._replace(start=int(start), restarts=True)
        return abstract, levels


def _list_levels(parent: Element) -> Iterator[tuple[int, ListLevel]]:
    for level in parent.findall("lvl"):
        # A custom format, such as "α, β, γ, ...", lies deeper, beside a fallback for old programs.
        setting, pattern = level.find(".//numFmt"), (get_attribute(level.find("lvlText")) or "")[:100]
        form = get_attribute(setting) or "decimal"
        first: str | None = FORMATS.get(form, "1" if COUNTING.match(form) else "?")
        if form == "custom":
            first = (get_attribute(setting, "format") or "?").partition(",")[0]
        elif form == "bullet":
            first, pattern = None, read_bullet(pattern, get_attribute(level.find("rPr/rFonts"), "ascii"))
        start = int(get_attribute(level.find("start")) or 1)
        yield int(get_attribute(level, "ilvl") or 0), ListLevel(start, first, pattern, level.find("pPr/ind"))
