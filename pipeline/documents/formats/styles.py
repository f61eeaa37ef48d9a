"""What all formats do with styles: name colours alike, and join the spans that look the same."""

from collections.abc import Iterable
from functools import lru_cache

from pipeline.documents.lines import DAMAGE, Span

# Levels of red, green and blue, out of 255. Text pasted from the web is often dark grey on an almost white ground.
DARKEST_COLOUR = 0x50
LIGHTEST_GROUND = 0xF5
GREY_SPREAD = 0x20
NAMED_COLOURS = {"black": "000000", "white": "ffffff"}


@lru_cache(maxsize=1024)
def name_colour(colour: str | None) -> str | None:
    """The name of a text's colour, given as "FF0000", "#f00" or a word. It is None if the text looks black."""
    name, levels = _read_colour(colour)
    return None if levels and max(levels) < DARKEST_COLOUR and max(levels) - min(levels) < GREY_SPREAD else name


@lru_cache(maxsize=1024)
def name_highlight(colour: str | None) -> str | None:
    """The name of the colour behind a text. It is None if that looks white."""
    name, levels = _read_colour(colour)
    return None if levels and min(levels) >= LIGHTEST_GROUND else name


def _read_colour(colour: str | None) -> tuple[str | None, bytes]:
    name = (colour or "").strip(" #").lower()
    if name in ("", "auto", "none", "transparent"):
        return None, b""
    digits = NAMED_COLOURS.get(name, name)
    try:
        levels = bytes.fromhex("".join(digit * 2 for digit in digits) if len(digits) == 3 else digits)
    except ValueError:
        return name, b""
    return levels.hex(), levels


def style_text(text: str, style: Span, *, struck: bool = False) -> Span:
    """Give `text` the style of another span.

    Underlined spaces are a blank to fill in. Nobody can tell what struck-out text means, so it is marked as damaged.
    """
    if struck and text.strip():
        text += DAMAGE
    elif style.underline and not text.strip(" \t\N{NO-BREAK SPACE}") and len(text.expandtabs()) >= 3:
        return Span(" ____ ")
    return Span(text, *style[1:])


def tidy_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Join neighbours that have one style, and drop the spaces at both ends. A line of only spaces gives nothing."""
    styles: list[Span] = []
    texts: list[list[str]] = []
    for span in spans:
        if styles and span[1:] == styles[-1][1:]:
            texts[-1].append(span.text)
        elif span.text if styles else span.text.strip():
            styles.append(span)
            texts.append([span.text])
    joined = ["".join(parts) for parts in texts]
    while joined and not joined[-1].strip():
        joined.pop()
    if joined:
        joined[0] = joined[0].lstrip()
        joined[-1] = joined[-1].rstrip()
    return tuple(Span(text, *style[1:]) for text, style in zip(joined, styles, strict=False))
