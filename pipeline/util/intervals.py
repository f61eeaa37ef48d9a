"""How far an accuracy can be trusted, for a model's scores and for the audit's shortcuts."""

from math import sqrt

# For 95%.
Z = 1.959964


def find_interval(right: int, items: int) -> tuple[float, float]:
    """The 95% Wilson interval of an accuracy. It stays sound for few items, and for scores near 0 or 1."""
    middle = (right + Z**2 / 2) / (items + Z**2)
    reach = Z * sqrt(right * (items - right) / items + Z**2 / 4) / (items + Z**2)
    return (middle - reach if right else 0.0), (middle + reach if right < items else 1.0)
