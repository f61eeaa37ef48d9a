"""Choose two annotators for each batch: specialists first, never a forbidden pair, then the lightest loads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from pipeline.annotation.store.assignments import count_loads
from pipeline.annotation.store.connection import Store
from pipeline.project import Project
from schemas.annotation import AnnotationSettings
from schemas.errors import UserError, suggest

Pair = tuple[str, str]


def may_pair(first: str, second: str, settings: AnnotationSettings) -> bool:
    """Return whether these two may share a batch."""
    return first != second and not any(first in group and second in group for group in settings.never_paired)


def resolve_specialists(project: Project) -> dict[str, set[str]]:
    """Return the specialists by subdomain, however project.toml spells it."""
    labeller = project.labeller
    specialists: dict[str, set[str]] = {}
    for subject, names in project.settings.annotation.specialists.items():
        if not (subdomain := labeller.find_subdomain(subject)):
            raise UserError(
                f'[annotation.specialists]: "{subject}" is no subdomain; {suggest(subject, labeller.domains)}'
            )
        specialists.setdefault(subdomain, set()).update(names)
    return specialists


class Roster:
    """Counts each annotator's items, and chooses who gets the next."""

    def __init__(self, project: Project, store: Store) -> None:
        self.settings = project.settings.annotation
        self.specialists = resolve_specialists(project)
        self.allowed = [pair for pair in combinations(self.settings.annotators, 2) if may_pair(*pair, self.settings)]
        self.loads, self.together = Counter[str](), Counter[frozenset[str]]()
        for first, second, size in count_loads(store):
            self._add_work((first, second), size)

    def pair_batches(self, batches: Sequence[tuple[str, int]]) -> list[Pair]:
        """Return a pair of annotators for each (subdomain, size)."""
        if not self.allowed:
            cause = "never_paired forbids every pair" if len(self.settings.annotators) > 1 else "only one is listed"
            raise UserError(f"Each batch needs two annotators, but {cause}; add annotators under [annotation].")
        chosen: dict[int, Pair] = {}
        # Batches for specialists go first, then large ones, so that the small ones can even out the loads.
        order = sorted(range(len(batches)), key=lambda i: (batches[i][0] not in self.specialists, -batches[i][1]))
        for index in order:
            subdomain, size = batches[index]
            chosen[index] = self._choose(self.allowed, subdomain)
            self._add_work(chosen[index], size)
        return [chosen[index] for index in range(len(batches))]

    def fill_seat(self, partner: str, candidates: Iterable[str], subdomain: str, size: int) -> str | None:
        """Return who takes the seat beside `partner` on `size` items, or None if nobody may."""
        pairs = [(partner, name) for name in candidates if may_pair(partner, name, self.settings)]
        if not pairs:
            return None
        _, name = self._choose(pairs, subdomain)
        self.loads[name] += size
        return name

    def list_idle(self) -> list[str]:
        """Return the annotators whom never_paired leaves without any partner."""
        paired = {name for pair in self.allowed for name in pair}
        return [name for name in self.settings.annotators if name not in paired]

    def _choose(self, pairs: Iterable[Pair], subdomain: str) -> Pair:
        wanted = self.specialists.get(subdomain, set())

        def rank(pair: Pair) -> tuple[int, int, int]:
            load = self.loads[pair[0]] + self.loads[pair[1]]
            return -len(wanted.intersection(pair)), load, self.together[frozenset(pair)]

        return min(pairs, key=rank)

    def _add_work(self, pair: Pair, size: int) -> None:
        self.loads.update(dict.fromkeys(pair, size))
        self.together[frozenset(pair)] += size
