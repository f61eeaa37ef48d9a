"""Sort what is drawn on a page: lines, coloured grounds behind the text, and figures."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pipeline.documents.formats.styles import name_highlight
from pipeline.documents.lines import Box

Thing = TypeVar("Thing")
# A path as MuPDF gives it.
Drawing = dict[str, Any]
# In points: the thickest line, and the gap that two lines or pictures may have and still touch.
THIN = 2
JOINT = 2
# A path with more parts is no box with round corners.
MAX_BOX_PARTS = 12
# The height of the strips by which `HeightIndex` finds things.
STRIP = 20


@dataclass
class Artwork:
    """Where a page has anything but upright text."""

    pictures: list[Box] = field(default_factory=list)
    curves: list[Box] = field(default_factory=list)
    # How many of the curves are small and filled, as letters are when they are drawn as outlines.
    outlines: int = 0
    # Straight lines: rules lie flat, and walls stand upright. The sides of boxes are among them.
    rules: list[Box] = field(default_factory=list)
    walls: list[Box] = field(default_factory=list)
    # Shapes that are decoration if they have text in them, and figures if they are empty.
    frames: list[Box] = field(default_factory=list)
    # Filled shapes and their colours, in the order in which they are painted.
    grounds: list[tuple[Box, str | None]] = field(default_factory=list)
    # Text at an angle.
    turned: list[Box] = field(default_factory=list)

    def add_drawing(self, drawing: Drawing, place: Callable[[Any], Box]) -> None:
        """Sort one path. `place` turns its coordinates into those of the page as it is shown."""
        box, parts = place(drawing["rect"]), drawing["items"]
        is_filled = "f" in drawing["type"] and drawing.get("fill_opacity") != 0
        is_stroked = "s" in drawing["type"] and drawing.get("stroke_opacity") != 0
        colour = name_highlight(name_levels(drawing.get("fill"))) if is_filled else None
        width, height = box.right - box.left, box.bottom - box.top
        if not (is_filled or is_stroked):
            return
        if min(width, height) < THIN and max(width, height) > 2 * THIN:
            if colour or is_stroked:
                self._add_line(box)
        elif not any(map(_is_curved, parts)):
            for part in (place(_find_corners(part)) for part in parts if is_stroked or part[0] == "re"):
                self._add_straight(part, colour, is_stroked=is_stroked)
            if is_filled and parts[0][0] != "re":
                self.grounds.append((box, colour))
            if is_stroked and min(width, height) > THIN:
                self.frames.append(box)
        elif len(parts) <= MAX_BOX_PARTS and (_has_flat_side(parts, box, place) or (colour and not is_stroked)):
            self.frames += [box] if colour or is_stroked else []
            self.grounds += [(box, colour)] if is_filled else []
        else:
            self.curves.append(box)
            self.outlines += is_filled and height < 20

    def _add_straight(self, box: Box, colour: str | None, *, is_stroked: bool) -> None:
        left, top, right, bottom = box
        if min(right - left, bottom - top) < THIN:
            if colour or is_stroked:
                self._add_line(box)
            return
        if colour or not is_stroked:
            self.grounds.append((box, colour))
        if is_stroked:
            self.rules += Box(left, top, right, top), Box(left, bottom, right, bottom)
            self.walls += Box(left, top, left, bottom), Box(right, top, right, bottom)

    def _add_line(self, box: Box) -> None:
        if box.right - box.left > THIN:
            self.rules.append(box)
        elif box.bottom - box.top > THIN:
            self.walls.append(box)


def name_levels(levels: Iterable[float] | None) -> str | None:
    """A colour as six hexadecimal digits, from its levels of red, green and blue between 0 and 1, or one of grey."""
    rounded = [min(max(round(255 * level), 0), 255) for level in levels or ()]
    return bytes(rounded * 3 if len(rounded) == 1 else rounded).hex() or None


def _is_curved(part: Any) -> bool:
    """Whether it is more than the upright lines and boxes of a table."""
    if part[0] == "l":
        return bool(min(abs(start - end) for start, end in zip(part[1], part[2], strict=True)) > 1)
    return bool(part[0] == "c")


def _find_corners(part: Any) -> tuple[float, float, float, float]:
    points = [part[1][:2], part[1][2:]] if part[0] == "re" else part[1] if part[0] == "qu" else part[1:]
    across, down = zip(*points, strict=True)
    return min(across), min(down), max(across), max(down)


def _has_flat_side(parts: list[Any], box: Box, place: Callable[[Any], Box]) -> bool:
    """Whether it is a box with round corners: flat along most of its top and bottom, with no slanted line."""
    lines = [part for part in parts if part[0] == "l"]
    sides = (place(_find_corners(line)) for line in lines)
    return not any(map(_is_curved, lines)) and any(
        side.right - side.left > (box.right - box.left) / 2 for side in sides
    )


def join_rules(rules: Iterable[Box]) -> list[Box]:
    """Make one rule of those that continue each other. Word draws a table's borders cell by cell."""
    joined: list[Box] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.top), rule.left)):
        if joined and round(rule.top) == round((last := joined[-1]).top) and rule.left < last.right + JOINT:
            joined[-1] = last._replace(right=max(last.right, rule.right))
        else:
            joined.append(rule)
    return joined


def join_walls(walls: Iterable[Box]) -> list[Box]:
    """As `join_rules`, for upright lines."""

    def flip(boxes: Iterable[Box]) -> list[Box]:
        return [Box(top, left, bottom, right) for left, top, right, bottom in boxes]

    return flip(join_rules(flip(walls)))


def join_pictures(pictures: Iterable[Box]) -> list[Box]:
    """Make one picture of those that follow and touch each other. Some programs draw a picture in strips."""
    joined: list[Box] = []
    for box in pictures:
        # A picture that lies over a watermark is not a part of it.
        if joined and overlaps(last := joined[-1], box, JOINT) and not overlaps(last, box, -STRIP):
            joined[-1] = Box(*map(min, last[:2], box[:2]), *map(max, last[2:], box[2:]))
        else:
            joined.append(box)
    return joined


def overlaps(one: Box, other: Box, gap: float = 0) -> bool:
    """Whether two boxes overlap, or are less than `gap` apart."""
    across = one.left - gap < other.right and other.left - gap < one.right
    return across and one.top - gap < other.bottom and other.top - gap < one.bottom


def measure_area(box: Box) -> float:
    """The area of a box, in square points."""
    return (box.right - box.left) * (box.bottom - box.top)


class HeightIndex(Generic[Thing]):
    """Finds the things that lie at one height of a page, without looking at all the others."""

    def __init__(self, things: Iterable[tuple[Box, Thing]], height: float) -> None:
        self._strips: dict[int, list[tuple[Box, Thing]]] = defaultdict(list)
        for box, thing in things:
            for strip in range(int(max(box.top, 0) // STRIP), int(min(box.bottom, height) // STRIP) + 1):
                self._strips[strip].append((box, thing))

    def find(self, y: float) -> Iterator[tuple[Box, Thing]]:
        """The things whose boxes reach across the height `y`, in the order given."""
        return (entry for entry in self._strips.get(int(y // STRIP), ()) if entry[0].top <= y <= entry[0].bottom)
