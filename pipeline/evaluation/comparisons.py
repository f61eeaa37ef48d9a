"""Tell which differences between runs are real, and which chance could explain.

Two runs answered the same items, so only the items on which they differ count (McNemar's exact test). With many runs,
some pairs differ by luck, so the p-values are corrected for the number of pairs (Holm's method).
"""

from collections.abc import Sequence
from itertools import combinations
from math import exp, lgamma, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LEVEL = 0.05


class Comparison(NamedTuple):
    """Two runs, by their places in the ranking, from 0."""

    first: int
    second: int
    # The items that only this run answered right.
    only_first: int
    only_second: int
    # Corrected for the number of comparisons.
    p_value: float

    @property
    def is_real(self) -> bool:
        """Whether chance is an unlikely cause of the difference."""
        return self.p_value < LEVEL


def compare_runs(right: Sequence[NDArray[np.bool_] | None]) -> list[Comparison]:
    """Every pair of runs. `right` says which items each run answered right, or is None if that is not on record."""
    known = [(place, marks) for place, marks in enumerate(right) if marks is not None]
    counts = [(a, b, int((x & ~y).sum()), int((y & ~x).sum())) for (a, x), (b, y) in combinations(known, 2)]
    p_values = _correct([_test(only_first, only_second) for _, _, only_first, only_second in counts])
    return [Comparison(*pair, p_value) for pair, p_value in zip(counts, p_values, strict=True)]


def _test(only_first: int, only_second: int) -> float:
    """The chance that a fair coin splits the items at least this unevenly."""
    total = only_first + only_second
    ways = lgamma(total + 1) - total * log(2)
    tail = sum(exp(ways - lgamma(k + 1) - lgamma(total - k + 1)) for k in range(min(only_first, only_second) + 1))
    return min(1.0, 2 * tail)


def _correct(p_values: list[float]) -> list[float]:
    corrected, highest = list(p_values), 0.0
    for smaller, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = corrected[place] = min(1.0, max(highest, (len(p_values) - smaller) * p_values[place]))
    return corrected
