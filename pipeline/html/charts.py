"""Horizontal bars as inline SVG, which needs no script, style sheet or request. Labels stay text."""

from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

ROW, FONT, CHARACTER = 22, 12.5, 6.6
LONGEST_LABEL = 40
COLOUR = "#2a7f78"


class Bar(NamedTuple):
    """One bar of a chart."""

    label: str
    value: float
    # The low and high ends of a confidence interval.
    interval: tuple[float, float] | None = None


def draw_bars(
    bars: Iterable[Bar], title: str, *, form: str = "{:,.0f}", most: float | None = None, width: int = 520
) -> Markup:
    """`form` writes each value, as "{:.1%}" does a share. `most` is the value of a full bar, by default the largest."""
    rows = list(bars)
    ends = [max(bar.value, *(bar.interval or (0,))) for bar in rows]
    figures = [form.format(bar.value) for bar in rows]
    left = min(LONGEST_LABEL, max((len(bar.label) for bar in rows), default=0)) * CHARACTER + 14
    room = width - left - max(map(len, figures), default=0) * CHARACTER - 18
    scale = room / (max([most or 0, *ends]) or 1)

    shapes = []
    for number, (bar, end, figure) in enumerate(zip(rows, ends, figures, strict=True)):
        label = bar.label if len(bar.label) <= LONGEST_LABEL else bar.label[: LONGEST_LABEL - 1] + "…"
        tip, whisker = f"{bar.label}: {figure}", Markup()
        if bar.interval:
            tip += " ({} to {})".format(*map(form.format, bar.interval))
            whisker = Markup('<path d="M{:.1f} 7v8m0 -4H{:.1f}m0 -4v8" stroke="currentColor" fill="none"/>').format(
                *(left + bound * scale for bound in bar.interval)
            )
        # A count that is not zero stays visible beside one a thousand times its size.
        length = max(1, bar.value * scale) if bar.value > 0 else 0
        shapes.append(
            Markup(
                '<g transform="translate(0 {})"><title>{}</title><text x="{:.1f}" y="15" text-anchor="end">{}</text>'
                '<rect x="{:.1f}" y="4" width="{:.1f}" height="14" rx="2" fill="{}"/>{}'
                '<text x="{:.1f}" y="15">{}</text></g>'
            ).format(number * ROW, tip, left - 8, label, left, length, COLOUR, whisker, left + end * scale + 6, figure)
        )
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{}" viewBox="0 0 {} {}" width="{}"'
        ' font-family="system-ui, sans-serif" font-size="{}" fill="currentColor" direction="ltr">{}</svg>'
    ).format(title, width, max(1, len(rows)) * ROW, width, FONT, Markup().join(shapes))
