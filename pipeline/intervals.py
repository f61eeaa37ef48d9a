"""How sure a measured share is."""

from math import sqrt
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def find_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays between 0 and 1 however few the trials."""
    middle = share + Z**2 / (2 * count)
    reach = Z * sqrt(share * (1 - share) / count + (Z / (2 * count)) ** 2)
    scale = 1 + Z**2 / count
    return max(0, (middle - reach) / scale), min(1, (middle + reach) / scale)
