"""A key such as "B" or "2" may be an option's label or another's text. The source's other keys say which is usual."""

# Keys are of one kind when this share of them is.
NEARLY_ALL = 0.9


def are_letters_mixed(labels: int, texts: int, either: int) -> bool:
    """Whether a letter may be meant as text, given how many keys can only be labels, only be texts, or be either."""
    return labels < NEARLY_ALL * (texts + labels) or labels < either


def are_numbers_mixed(spelt: int, unspelt: int) -> bool:
    """Whether too many small numbers spell no option to be slips. They are positions, and so may the others be."""
    return unspelt > 1 and 2 * unspelt >= spelt
