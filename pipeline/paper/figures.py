"""Vector figures as wide as an ACL column. They use only greys, markers and dashes, so they survive any printer."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib as mpl
from anyascii import anyascii
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from pipeline.html.display import shorten
from pipeline.paper.material import Material
from schemas.evaluation import Run

# In inches.
WIDTH, HEIGHT, ROW = 3.03, 2.1, 0.135
MOST_BARS, MOST_LINES, LONGEST_LABEL = 40, 5, 28
GREY = "0.55"
STYLE: dict[Any, Any] = {
    "font.size": 7.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.5,
    "axes.prop_cycle": cycler(
        color=["0", "0.45", "0", "0.45", "0"], marker=list("os^Dv"), linestyle=["-", "-", "--", "--", ":"]
    ),
    # A subject's "$" is a dollar sign. Conferences refuse Type 3 fonts.
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,
}
# Matplotlib's own font has Latin, Greek and Cyrillic letters.
DRAWABLE = re.compile("[ -~\u00a1-\u024f\u0370-\u04ff\u1e00-\u1eff]*")

Drawing = tuple[str, str, float, Callable[[Axes], None]]


def draw_figures(material: Material, folder: Path) -> dict[str, str]:
    """Write each figure as NAME.pdf, and give the captions by name."""
    folder.mkdir()
    captions = {}
    with mpl.rc_context(STYLE):
        for name, caption, height, draw in (*_describe_dataset(material), *_describe_results(material)):
            figure = Figure(figsize=(WIDTH, height), layout="constrained")
            draw(figure.subplots())
            # Without a date, the same numbers give the same bytes.
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
            captions[name] = caption
    return captions


def _describe_dataset(material: Material) -> Iterator[Drawing]:
    statistics = material.statistics

    def bars(name: str, caption: str, counts: list[tuple[str, int]]) -> Drawing:
        if len(counts) > MOST_BARS:
            caption += f" Only the first {MOST_BARS} of {len(counts):,} are shown."
        counts = counts[:MOST_BARS]
        return name, caption, 0.5 + ROW * len(counts), partial(_draw_counts, counts)

    def draw_lengths(axes: Axes) -> None:
        axes.hist(material.lengths.clip(upper_bound=material.lengths.quantile(0.99)), bins=30, color=GREY)
        axes.set(xlabel="Characters in the question", ylabel="Items")

    for name, label, what in (("subjects", "subdomain", "subject"), ("keys", "correct_key", "key")):
        yield bars(name, f"Released items by {what}.", [(row[label], row["items"]) for row in statistics["by"][label]])
    stages = [(line["stage"], line["kept"]) for line in statistics["funnel"] if line["unit"] == "items"]
    yield bars("funnel", "The items that are left after each stage.", stages)
    yield "lengths", "The lengths of the questions. The last bar also has the longest 1%.", HEIGHT, draw_lengths


def _describe_results(material: Material) -> Iterator[Drawing]:
    if not (runs := dict(list(material.runs.items())[:MOST_BARS])):
        return
    caption = "Accuracy, with 95% intervals. The dashed line is the score of guessing."
    yield "accuracy", caption, 0.6 + ROW * len(runs), partial(_draw_accuracies, runs)
    best = dict(list(runs.items())[:MOST_LINES])
    for name, breakdown, title in (
        ("length", "characters", "Characters in the question"),
        ("negation", "negation", ""),
    ):
        caption = f"Accuracy by {name}, for the best {len(best)} of the runs."
        yield f"accuracy-by-{name}", caption, HEIGHT + ROW * len(best), partial(_draw_lines, best, breakdown, title)
    if confident := dict([(name, run) for name, run in runs.items() if "confidence" in run.by][:MOST_LINES]):
        caption = "Accuracy against confidence. A model on the diagonal is as sure as it should be."
        yield "calibration", caption, HEIGHT + ROW * len(confident), partial(_draw_calibration, confident)


def _draw_counts(counts: Sequence[tuple[str, int]], axes: Axes) -> None:
    drawn = axes.barh(range(len(counts)), [count for _, count in counts], color=GREY)
    axes.bar_label(drawn, fmt="{:,.0f}", padding=2, fontsize=6.5)
    _name_rows(axes, [name for name, _ in counts])
    axes.margins(x=0.2)
    axes.locator_params(axis="x", nbins=3, integer=True)
    axes.set(xlabel="Items")


def _draw_accuracies(runs: dict[str, Run], axes: Axes) -> None:
    scores = [run.overall for run in runs.values()]
    reach = [[100 * abs(getattr(score, end) - score.accuracy) for score in scores] for end in ("low", "high")]
    axes.errorbar([100 * score.accuracy for score in scores], range(len(scores)), xerr=reach, fmt="ko", capsize=2)
    axes.axvline(100 * next(iter(runs.values())).chance, color=GREY, linestyle="--")
    _name_rows(axes, list(runs))
    axes.set(xlabel="Accuracy (%)", xlim=(0, 102))


def _draw_lines(runs: dict[str, Run], breakdown: str, title: str, axes: Axes) -> None:
    for run in runs.values():
        scores = run.by[breakdown]
        axes.plot([str(score.label).replace(" to ", " to\n") for score in scores], [100 * s.accuracy for s in scores])
    axes.margins(x=0.1)
    axes.set(xlabel=title, ylabel="Accuracy (%)")
    _name_lines(axes, list(runs))


def _draw_calibration(runs: dict[str, Run], axes: Axes) -> None:
    for run in runs.values():
        bands = run.by["confidence"]
        axes.plot([100 * (band.confidence or 0) for band in bands], [100 * band.accuracy for band in bands])
    _name_lines(axes, list(runs))
    axes.axline((0, 0), slope=1, color="0.8", zorder=0)
    axes.set(xlabel="Confidence (%)", ylabel="Accuracy (%)", xlim=(0, 102), ylim=(0, 102))


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [_spell(name, LONGEST_LABEL) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def _name_lines(axes: Axes, names: Sequence[str]) -> None:
    labels = [_spell(name, 44) for name in names]
    axes.figure.legend(list(axes.lines), labels, loc="outside lower center", frameon=False, labelspacing=0.2)


def _spell(name: str, longest: int) -> str:
    """A label that the font can draw. A long one loses its middle, since names often differ only at their ends."""
    drawable = name if DRAWABLE.fullmatch(name) else anyascii(name)
    half = longest // 2
    return drawable if len(drawable) <= longest else shorten(drawable, half - 1) + drawable[-half:]
