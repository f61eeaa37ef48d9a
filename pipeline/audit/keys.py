"""Ask whether the keys favour a position, and what can be scored without reading the question.

Chance is each row's own: one in four for a row with four options, and one in five for a row with five.
"""

from dataclasses import dataclass, replace
from math import erfc, exp, gamma, sqrt

import numpy as np
import polars as pl

from normalization.options import is_catch_all, is_none_of_these
from pipeline.tables.fields import name_field
from pipeline.util.intervals import find_interval
from schemas.profile import Profile

SIGNIFICANT = 0.01
# The chi-squared test needs about this many expected keys in each position.
LEAST_EXPECTED = 5
SIZE = pl.col("options").list.len().cast(pl.Int32)


@dataclass(frozen=True)
class Skew:
    """How the keys are spread over the positions, and whether chance explains it."""

    # By letter: how many keys it has, and how many chance would give it.
    counts: dict[str, int]
    expected: dict[str, float]
    # None where there are too few keys to test.
    p_value: float | None

    @property
    def skewed(self) -> bool:
        """Whether the keys favour some position."""
        return self.p_value is not None and self.p_value < SIGNIFICANT


@dataclass(frozen=True)
class Shortcut:
    """A way to answer without reading the question, and its score."""

    name: str
    meaning: str
    # How many rows it applies to. The accuracy, its 95% interval and chance are over those.
    tried: int
    accuracy: float
    interval: tuple[float, float]
    chance: float
    beats_chance: bool
    # The rows on which it does better than a guess.
    rows: pl.Series


@dataclass(frozen=True)
class CatchAll:
    """The ids of the rows that offer an option such as "none of these", and of those in which it is right."""

    offered: pl.Series
    right: pl.Series


@dataclass(frozen=True)
class KeyAudit:
    """All that the audit found about the keys."""

    skew: Skew
    # The same over rows with no "none of these" or "all of these". These stand last, and can skew the keys alone.
    plain_skew: Skew
    catch_alls: dict[str, CatchAll]
    shortcuts: list[Shortcut]


def audit_keys(items: pl.DataFrame, profile: Profile) -> KeyAudit:
    """Test the keys and try the shortcuts, on the rows that have one key among at least two options."""
    keyed = items.filter(SIZE > 1, pl.col("answer") < SIZE).select("id", "options", "answer", size=SIZE)
    options = _list_options(keyed, profile)
    skew = measure_skew(keyed)
    catch_alls = {
        name: CatchAll(*(keyed["id"].gather(rows["row"].unique().sort()) for rows in (offers, offers.filter("right"))))
        for name, offers in (("none_of_these", options.filter("none")), ("all_of_these", options.filter("all")))
    }
    plain = keyed.filter(~pl.int_range(pl.len()).is_in(options.filter(pl.col("none") | pl.col("all"))["row"].implode()))
    return KeyAudit(skew, measure_skew(plain), catch_alls, _try_shortcuts(options, keyed, skew))


def _list_options(keyed: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    options = (
        keyed.select("answer", "size", text="options", place=pl.int_ranges("size", dtype=pl.Int32))
        .with_row_index("row")
        .explode("text", "place", empty_as_null=False)
    )
    text = pl.col("text")
    catch_alls = options.select(text.unique()).filter(is_catch_all(text, profile))
    nones = catch_alls.filter(is_none_of_these(text, profile))
    is_none = text.is_in(nones["text"].implode())
    return options.select(
        "row",
        "size",
        "place",
        right=pl.col("place") == pl.col("answer"),
        length=text.str.len_chars(),
        none=is_none,
        all=text.is_in(catch_alls["text"].implode()) & ~is_none,
    )


def _try_shortcuts(options: pl.DataFrame, keyed: pl.DataFrame, skew: Skew) -> list[Shortcut]:
    if keyed.is_empty():
        return []

    def attempt(name: str, meaning: str, picks: pl.Expr, where: pl.Expr | None = None) -> Shortcut | None:
        """Where it picks several options or none, it guesses among those or among all, and earns the average."""
        tried = options if where is None else options.filter(where.any().over("row"))
        rows = (
            tried.with_columns(picked=picks)
            .group_by("row", maintain_order=True)
            .agg(hits=(pl.col("picked") & pl.col("right")).sum(), picked=pl.sum("picked"), size=pl.first("size"))
            .select(
                "row", score=(pl.col("hits") / pl.col("picked")).fill_nan(1 / pl.col("size")), chance=1 / pl.col("size")
            )
        )
        if rows.is_empty():
            return None
        accuracy, chance = rows.select(pl.mean("score", "chance")).row(0)
        interval = find_interval(round(accuracy * rows.height), rows.height)
        helped = keyed["id"].gather(rows.filter(pl.col("score") > pl.col("chance"))["row"])
        return Shortcut(name, meaning, rows.height, accuracy, interval, chance, interval[0] > chance, helped)

    counts = list(skew.counts.values())
    place, length, none = counts.index(max(counts)), pl.col("length"), pl.col("none")
    letter = attempt("commonest_letter", f"always {name_field(place)}", pl.col("place") == place)
    shortcuts = [
        # Some letter is always the commonest, so its lead counts only if the keys as a whole are skewed.
        letter and replace(letter, beats_chance=letter.beats_chance and skew.skewed),
        attempt("longest_option", "the longest option", length == length.max().over("row")),
        attempt("never_none_of_these", 'never "none of these"', ~none, where=none),
        attempt(
            "longest_but_never_none",
            'the longest option but "none of these"',
            ~none & (length == pl.when(~none).then(length).max().over("row")),
            where=none,
        ),
        attempt("always_all_of_these", 'always "all of these"', pl.col("all"), where=pl.col("all")),
    ]
    return [shortcut for shortcut in shortcuts if shortcut]


def measure_skew(keyed: pl.DataFrame) -> Skew:
    """Pearson's test of the keys' positions, with the covariance that a mix of option counts gives them."""
    sizes, rows = np.unique(keyed["size"].to_numpy(), return_counts=True)
    places = np.arange(sizes.max(initial=0))
    counts = np.bincount(keyed["answer"].to_numpy(), minlength=len(places))
    # One line for each option count.
    chances = (places < sizes[:, None]) / sizes[:, None]
    expected = rows @ chances

    # One position follows from the others, so it is left out. Those that few rows have are left out with it.
    usable = int((expected >= LEAST_EXPECTED).sum())
    p_value = None
    if usable > 1:
        free = usable - 1
        covariance = np.diag(expected[:free]) - (chances[:, :free].T * rows) @ chances[:, :free]
        gaps = (counts - expected)[:free]
        p_value = find_tail(float(gaps @ np.linalg.solve(covariance, gaps)), free)
    letters = [name_field(int(place)) for place in places]
    return Skew(
        dict(zip(letters, counts.tolist(), strict=True)), dict(zip(letters, expected.tolist(), strict=True)), p_value
    )


def find_tail(statistic: float, degrees: int) -> float:
    """The upper tail of the chi-squared distribution, which has a closed form for whole degrees of freedom."""
    half, odd = max(statistic, 0) / 2, degrees % 2
    powers = (step + odd / 2 for step in range(degrees // 2))
    return min(1, odd * erfc(sqrt(half)) + exp(-half) * sum(float(half**power) / gamma(power + 1) for power in powers))
