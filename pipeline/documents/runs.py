"""A run is a list of options, or something that looks like one. Questions are found around their runs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from pipeline.documents.pieces import Piece, list_styles

Kind = Literal["capital", "small", "digit", "roman", "bullet", "tag", "rule", "plain", "cell", "pointed"]
# Where a label proves an option's place, a lost option shows.
LABELLED: tuple[Kind, ...] = ("capital", "small", "digit", "roman")
MAX_OPTIONS = 10


@dataclass(slots=True)
class Choice:
    """One option as it is typed."""

    # Its text. The list grows as lines are found to continue it.
    parts: list[Piece]
    # The label with its brackets, for its style.
    head: Piece | None = None
    label: str = ""
    # The bullet, tag or sign before it.
    mark: str = ""


@dataclass(slots=True)
class Run:
    """Options, from the piece at `first` to the one at `last`, in which the last option begins."""

    kind: Kind
    first: int
    last: int
    # In the order of the text.
    choices: list[Choice]
    # How labels are closed, such as ")".
    style: str = ""
    # The text before the first label, on the same line.
    lead: Piece | None = None
    # The place in its alphabet of each label.
    places: list[int] = field(default_factory=list)
    # Labels that were repaired or are there twice, so that a key cannot name them safely.
    unsure: set[str] = field(default_factory=set)
    # Whether it is of a kind that this document does not use for options, and nothing else says that it is some.
    is_unusual: bool = False
    doubt: str | None = None
    # The cell that a table's header names as its key.
    key: Piece | None = None

    def __len__(self) -> int:
        return len(self.choices)


def has_odd_option(run: Run) -> bool:
    """Whether exactly one option has another mark or style than the rest, as a key has."""
    looks = Counter(
        (c.mark, list_styles(c.parts), c.parts[0].text.startswith((*"*+#",)), c.parts[-1].text.endswith(("*", "+")))
        for c in run.choices
    )
    return len(run) > 2 and sorted(looks.values()) == [1, len(run) - 1]


def find_usual_size(sizes: Iterable[int]) -> int:
    """The number of options that most options are among."""
    counts = Counter(sizes)
    return max(counts, key=lambda size: (size * counts[size], size), default=0)
