"""Work out the numbers and letters that Word shows before list items, and does not store."""

import re
from string import ascii_lowercase
from xml.etree.ElementTree import Element

from normalization.numerals import ROMAN
from pipeline.documents.formats.office import get_attribute
from pipeline.sources.bank.lines import LOST

SEQUENCES = {
    "Letter": ascii_lowercase,
    "Roman": ROMAN,
    "russian": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "arabicAbjad": "ابجدهوزحطي",
    "arabicAlpha": "ابتثجحخدذر",
}


class Numbering:
    def __init__(self, definitions: Element) -> None:
        self.abstracts = {get_attribute(item, "abstractNumId"): item for item in definitions.findall("abstractNum")}
        self.lists = {get_attribute(item, "numId"): item for item in definitions.findall("num")}
        self.styled = {get_attribute(item.find("styleLink")): name for name, item in self.abstracts.items()}
        # Lists of one definition count on from each other, unless one restarts.
        self.counts: dict[str | None, dict[int, int]] = {}
        self.begun: set[tuple[str | None, int]] = set()

    def advance(self, name: str | None, depth: int) -> str:
        """The label of a list's next item."""
        if name not in self.lists:
            return ""
        abstract = get_attribute(self.lists[name].find("abstractNumId"))
        if (style := self.abstracts.get(abstract, Element("")).find("numStyleLink")) is not None:
            abstract = self.styled.get(get_attribute(style), abstract)
        overrides = {get_attribute(item, "ilvl"): item for item in self.lists[name].findall("lvlOverride")}
        levels = {
            get_attribute(level, "ilvl"): level for level in self.abstracts.get(abstract, Element("")).findall("lvl")
        }
        levels |= {at: level for at, item in overrides.items() if (level := item.find("lvl")) is not None}

        def get(at: int, setting: str, default: str) -> str:
            return get_attribute(levels.get(str(at), Element("")).find(setting)) or default

        counts = {at: count for at, count in self.counts.get(abstract, {}).items() if at <= depth}
        restart = get_attribute(overrides.get(str(depth), Element("")).find("startOverride"))
        if depth not in counts or (restart and (name, depth) not in self.begun):
            counts[depth] = int(restart or get(depth, "start", "1")) - 1
        counts[depth] += 1
        self.counts[abstract] = counts
        self.begun.add((name, depth))
        if get(depth, "numFmt", "") == "bullet":
            return "+" if get(depth, "lvlText", "") == "+" else "-"

        def spell_level(match: re.Match[str]) -> str:
            at = int(match[1]) - 1
            return _spell(counts.get(at, int(get(at, "start", "1"))), get(at, "numFmt", "decimal"))

        return re.sub(r"%(\d)", spell_level, get(depth, "lvlText", ""))


def _spell(count: int, form: str) -> str:
    if form.startswith("decimal") or form == "none":
        return "" if form == "none" else str(count)
    sequence = SEQUENCES.get(re.sub("(?i)lower|upper", "", form), ())
    if not 0 < count <= len(sequence):
        return LOST
    return sequence[count - 1].upper() if "upper" in form.lower() else sequence[count - 1]
