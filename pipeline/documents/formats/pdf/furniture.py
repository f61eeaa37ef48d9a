"""Leave out page numbers and running heads: the lines that recur in the top or bottom margin."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from pipeline.documents.formats.pdf.layer import LISTED, MARGIN, Layer, PrintedLine
from pipeline.documents.lines import DAMAGE, Span

PAGE_NUMBER = re.compile(
    r"\W*(?:[^\W\d]{1,8}\.? ?)?(\d{1,5})(?: ?(?:/|[^\W\d]{2,4}) ?\d+| ?-?[^\W\d]{1,5}| \| P a g e)?[\s\-–—|\]]*"
)
# Such as "Answer: B" or "12: C". It belongs to a question even if every page begins with one.
LIKE_A_KEY = re.compile(r"[^:：]{1,30}[:：]\s*\(?[^\W\d_](?:[.)].*)?")
DIGITS = re.compile(r"\d+")
# A head that changes with the chapter still stands on this many pages in a row.
SHORTEST_CHAPTER = 4
# Where a line stands, and what it says apart from its numbers.
Trait = tuple[int, str]


def strip_furniture(layers: Mapping[int, Layer]) -> dict[int, list[PrintedLine]]:
    """The lines of each page without its furniture. The first page keeps its head, which may name the subject."""
    outer = {number: _list_margin_lines(layer) for number, layer in layers.items()}
    traits = {number: {_describe(line, number) for side in sides for line in side} for number, sides in outer.items()}
    recurring = find_recurring(traits.values(), fewest=2) | _find_chapter_heads(traits) | {(0, "page number")}
    constant = find_recurring(traits.values(), fewest=max(2, len(layers) * 2 // 3))
    suspects = {
        number: [line for side in sides for line in side if _describe(line, number) in recurring]
        for number, sides in outer.items()
    }
    usual = _find_usual(layers, {_mask(line) for lines in suspects.values() for line in lines})
    pages = {}
    for number, layer in layers.items():
        furniture: list[PrintedLine] = []
        for side in outer[number]:
            for line in side:
                trait = _describe(line, number)
                if trait in recurring and _mask(line) not in usual and (not line.cell or trait in constant):
                    furniture.append(line)
                elif not any(abs(line.top - other.top) < line.size / 2 for other in suspects[number]):
                    break
        body = [line for line in layer.lines if line not in furniture] if furniture else layer.lines
        # A "2" hard under the last line of page 2 may be its number, or the end of an option.
        unsure = [
            line
            for line in furniture
            if _describe(line, number) not in constant and any(_is_hard_by(line, other) for other in body)
        ]
        if unsure:
            body = [_damage(line) if line in unsure else line for line in layer.lines if line in unsure or line in body]
        head = [line for line in outer[number][0] if number == 1 and line in furniture and line not in unsure]
        pages[number] = [line for line in head if not PAGE_NUMBER.fullmatch(line.text)] + body
    return pages


def find_recurring(pages: Iterable[set[Trait]], fewest: int) -> set[Trait]:
    """What is on a third of the pages, and on `fewest` or more. Odd and even pages may have different heads."""
    listed = list(pages)
    counts = Counter(trait for page in listed for trait in page)
    return {trait for trait, count in counts.items() if count >= max(fewest, len(listed) / 3)}


def _find_chapter_heads(traits: Mapping[int, set[Trait]]) -> set[Trait]:
    pages: dict[Trait, set[int]] = defaultdict(set)
    for number, found in traits.items():
        for trait in found:
            pages[trait].add(number)
    return {
        trait
        for trait, numbers in pages.items()
        if any(numbers.issuperset(range(first, first + SHORTEST_CHAPTER)) for first in numbers)
    }


def _find_usual(layers: Mapping[int, Layer], wordings: set[str]) -> set[str]:
    """Those of `wordings` that are common in the middle of pages too, such as "Question #" or "====".

    A bare number is not among them: a table has many, and the pages are numbered all the same.
    """
    openings = {wording[0] for wording in wordings if wording != "#"}
    counts = Counter(
        _mask(line)
        for layer in (layers.values() if openings else ())
        for line in layer.lines
        if (line.text[0] in openings or "#" in openings) and MARGIN < line.top / layer.height < 1 - MARGIN - 0.02
    )
    return {wording for wording in wordings - {"#"} if counts[wording] >= max(1, len(layers) / 3)}


def _mask(line: PrintedLine) -> str:
    return DIGITS.sub("#", line.text)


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
        for line in ordered:
            depth = line.top if side is sides[0] else layer.height - line.bottom
            is_listed = LISTED.match(line.text) and not PAGE_NUMBER.fullmatch(line.text)
            if depth > MARGIN * layer.height or is_listed or LIKE_A_KEY.fullmatch(line.text):
                break
            side.append(line)
    return sides


def _describe(line: PrintedLine, page: int) -> Trait:
    """What stays the same from page to page. A page number keeps its distance from the page's index."""
    if printed := PAGE_NUMBER.fullmatch(line.text):
        return int(printed[1]) - page, "page number"
    return round(line.top / 4), _mask(line)
