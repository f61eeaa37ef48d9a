"""How large an image Claude takes without shrinking it. It counts a token for each square of 28 pixels."""

from math import ceil, sqrt

PATCH = 28
MAX_SIDE = 2576
MAX_TOKENS = 4784
# Enough to tell what kind of page it is, and to read its header.
SMALL_SIDE = 1092


def count_tokens(width: int, height: int) -> int:
    """The input tokens of an image with this size in pixels."""
    return ceil(width / PATCH) * ceil(height / PATCH)


def fit_page(width: float, height: float) -> tuple[int, int]:
    """The largest size in pixels that keeps the page's shape."""
    scale = min(MAX_SIDE / max(width, height), PATCH * sqrt(MAX_TOKENS / (width * height)))
    while True:
        size = max(1, int(width * scale)), max(1, int(height * scale))
        if count_tokens(*size) <= MAX_TOKENS:
            return size
        scale *= 0.999
