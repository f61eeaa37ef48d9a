"""Leave out page numbers and running heads: the lines that recur in the top or bottom margin."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from pipeline.documents.formats.pdf.layer import LISTED, MARGIN, Layer, PrintedLine
from pipeline.documents.lines import DAMAGE, Span

# "7", "- 7 -", "Page 7 of 9", "7-бет", "7 | P a g e"
PAGE_NUMBER = re.compile(
    r"\W*(?:[^\W\d]{1,8}\.? ?)?(\d{1,5})(?: ?(?:/|[^\W\d]{2,4}) ?\d+| ?-?[^\W\d]{1,5}| \| P a g e)?[\s\-–—|\]]*"
)
# Such as "Answer: B" or "12: C". It belongs to a question even if every page begins with one.
LIKE_A_KEY = re.compile(r"[^:：]{1,30}[:：]\s*\(?[^\W\d_](?:[.)].*)?")
DIGITS = re.compile(r"\d+")
# A browser heads each page that it prints with the date.
DATED = re.compile(r"\d{1,4}\.\d\d?\.\d{2,4}\b")
# A head that changes with the chapter still stands on this many pages in a row, or on every other page.
SHORTEST_CHAPTER = 4
# Heights are compared in steps of this many points.
STEP = 4
WIDEST_MARGIN = 0.2
# Where a text stands, and what it says.
Trait = tuple[int, str]


def strip_furniture(layers: Mapping[int, Layer]) -> dict[int, list[PrintedLine]]:
    """The lines of each page without its furniture. The first page keeps its head, which may name the subject."""
    outer = {number: _list_margin_lines(layer) for number, layer in layers.items()}
    parts = {
        (number, line): _describe(line, number, layers[number].height)
        for number, sides in outer.items()
        for line in (*sides[0], *sides[1])
    }
    traits: dict[int, set[Trait]] = {number: set() for number in layers}
    for (number, _), described in parts.items():
        traits[number].update(*described)
    recurring = find_recurring(traits.values(), fewest=2) | _find_chapter_heads(traits) | {(0, "page number")}
    constant = find_recurring(traits.values(), fewest=max(2, len(layers) * 2 // 3))
    suspects = {place for place, described in parts.items() if all(part & recurring for part in described)}
    usual = _find_usual(layers, suspects)
    pages = {}
    for number, layer in layers.items():
        found = [line for side in outer[number] for line in side if (number, line) in suspects]
        sure = [line for line in found if all(part & constant for part in parts[number, line])]
        found = [line for line in found if _mask(line.text) not in usual and (not line.cell or line in sure)]
        furniture = [line for side in outer[number] for line in _list_outermost(side, found)]
        body = [line for line in layer.lines if line not in furniture] if furniture else layer.lines
        # A "2" hard under the last line of page 2 may be its number, or the end of an option.
        unsure = [line for line in furniture if line not in sure and any(_is_hard_by(line, other) for other in body)]
        if unsure:
            body = [_damage(line) if line in unsure else line for line in layer.lines if line in unsure or line in body]
        head = [line for line in outer[number][0] if number == 1 and line in furniture and line not in unsure]
        pages[number] = [line for line in head if not _is_page_number(parts[number, line], recurring)] + body
    return pages


def find_recurring(pages: Iterable[set[Trait]], fewest: int) -> set[Trait]:
    """What is on a third of the pages, and on `fewest` or more. Odd and even pages may have different heads."""
    listed = list(pages)
    counts = Counter(trait for page in listed for trait in page)
    return {trait for trait, count in counts.items() if count >= max(fewest, len(listed) / 3)}


def _describe(line: PrintedLine, page: int, height: float) -> list[set[Trait]]:
    """For each part of a line between wide gaps, what may stay the same from page to page.

    A page number keeps its distance from the page's index. Other text keeps its words and its distance from the edge.
    """
    level = round((line.bottom if line.top < height / 2 else line.bottom - height) / STEP)
    described = []
    for text in line.text.replace(DAMAGE, "").split("\t"):
        printed = PAGE_NUMBER.fullmatch(text)
        traits = {(level + step, text if printed else _mask(text)) for step in (0, 1) if not text.isdecimal()}
        described.append(traits | {(int(printed[1]) - page, "page number")} if printed else traits)
    return described


def _is_page_number(described: list[set[Trait]], recurring: set[Trait]) -> bool:
    return all(any(words == "page number" for _, words in part & recurring) for part in described)


def _list_outermost(side: list[PrintedLine], found: list[PrintedLine]) -> list[PrintedLine]:
    """Those of `found` that have no line of the text between them and the edge of the page."""
    outermost = []
    for line in side:
        if line in found:
            outermost.append(line)
        elif not any(line.top < other.bottom and other.top < line.bottom for other in found):
            break
    return outermost


def _find_chapter_heads(traits: Mapping[int, set[Trait]]) -> set[Trait]:
    pages: dict[Trait, set[int]] = defaultdict(set)
    for number, found in traits.items():
        for trait in found:
            pages[trait].add(number)
    return {
        trait
        for trait, numbers in pages.items()
        if any(
            numbers.issuperset(range(first, first + step * SHORTEST_CHAPTER, step))
            for first in numbers
            for step in (1, 2)
        )
    }


def _find_usual(layers: Mapping[int, Layer], suspects: set[tuple[int, PrintedLine]]) -> set[str]:
    """The wordings of `suspects` that are common in the middle of pages too, such as "Question #" or "====".

    A bare number is not among them: a table has many, and the pages are numbered all the same.
    """
    wordings = {_mask(line.text) for _, line in suspects}
    openings = {wording[:1] for wording in wordings if wording != "#"}
    counts = Counter(
        _mask(line.text)
        for number, layer in (layers.items() if openings else ())
        for line in layer.lines
        if (line.text[0] in openings or "#" in openings)
        and MARGIN < line.top / layer.height < 1 - MARGIN - 0.02
        and (number, line) not in suspects
    )
    return {wording for wording in wordings - {"#"} if counts[wording] >= max(1, len(layers) / 3)}


def _mask(text: str) -> str:
    return DIGITS.sub("#", text)


def _damage(line: PrintedLine) -> PrintedLine:
    return line._replace(text=line.text + DAMAGE, spans=(*line.spans, Span(DAMAGE)))


def _is_hard_by(line: PrintedLine, other: PrintedLine) -> bool:
    gap = max(line.top - other.bottom, other.top - line.bottom)
    return gap < line.size / 2 and line.left < other.right and other.left < line.right


def _list_margin_lines(layer: Layer) -> tuple[list[PrintedLine], list[PrintedLine]]:
    """The lines in the top and bottom margins, from the edge inwards, as far as the first question, option or key."""
    lines = sorted(layer.lines, key=lambda line: line.top)
    sides: tuple[list[PrintedLine], list[PrintedLine]] = [], []
    for side, ordered in zip(sides, (lines, lines[::-1]), strict=True):
        # A book's pages may have wider margins. Their numbers show where.
        level = [line for line in ordered[:4] if abs(line.top - ordered[0].top) < line.size / 2]
        is_numbered = any(part.isdecimal() for line in level for part in line.text.split("\t"))
        for line in ordered:
            margin = WIDEST_MARGIN if is_numbered and line in level else MARGIN
            depth = line.top if side is sides[0] else layer.height - line.bottom
            is_listed = LISTED.match(line.text) and not (PAGE_NUMBER.fullmatch(line.text) or DATED.match(line.text))
            if depth > margin * layer.height or is_listed or LIKE_A_KEY.fullmatch(line.text):
                break
            side.append(line)
    return sides
