"""Choose two annotators for each batch: specialists first, never a forbidden pair, then the lightest loads."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from schemas.annotation import AnnotationSettings
from schemas.errors import UserError

Pair = tuple[str, str]


def may_pair(first: str, second: str, settings: AnnotationSettings) -> bool:
    return first != second and not any(first in group and second in group for group in settings.never_paired)


def pair_batches(
    batches: Sequence[tuple[str, int]],
    settings: AnnotationSettings,
    specialists: Mapping[str, set[str]],
    earlier: Iterable[tuple[str, str, int]],
) -> list[Pair]:
    """A pair for each (subdomain, size), given the `earlier` counts of items by pair."""
    allowed = [pair for pair in combinations(settings.annotators, 2) if may_pair(*pair, settings)]
    if not allowed:
        cause = "never_paired forbids every pair" if len(settings.annotators) > 1 else "only one is listed"
        raise UserError(f"Each batch needs two annotators, but {cause}; add annotators under [annotation].")
    loads, together = Counter[str](), Counter[frozenset[str]]()

    def add_work(first: str, second: str, size: int) -> None:
        loads.update({first: size, second: size})
        together[frozenset((first, second))] += size

    def rank(pair: Pair, wanted: set[str]) -> tuple[int, int, int]:
        return -len(wanted.intersection(pair)), loads[pair[0]] + loads[pair[1]], together[frozenset(pair)]

    for work in earlier:
        add_work(*work)
    chosen: dict[int, Pair] = {}
    # Batches with no freedom go first, then large ones, so that the small ones can even out the loads.
    for index in sorted(range(len(batches)), key=lambda i: (batches[i][0] not in specialists, -batches[i][1])):
        subdomain, size = batches[index]
        wanted = specialists.get(subdomain, set())
        chosen[index] = min(allowed, key=lambda pair: rank(pair, wanted))
        add_work(*chosen[index], size)
    return [chosen[index] for index in range(len(batches))]
