"""Hand over the questions that someone has not answered. Votes already cast stay, and so do the rules of pairing."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from pipeline.annotation.pairing import Roster
from pipeline.annotation.store.connection import open_store
from pipeline.project import Project
from schemas.errors import UserError, suggest

UNFINISHED = """
SELECT copy, batch, iif(first = :name, second, first), subdomain FROM assignments AS a
WHERE (first = :name OR second = :name) AND NOT EXISTS (SELECT 1 FROM votes WHERE copy = a.copy AND annotator = :name)
ORDER BY rowid
"""
HAND_OVER = """
UPDATE assignments SET reassigned = reassigned + 1,
    first = iif(first = :name, :heir, first), second = iif(second = :name, :heir, second)
WHERE copy = :copy
"""


@dataclass(frozen=True)
class Handover:
    # Questions by who got them.
    given: Counter[str]
    # Questions that nobody may take, by the annotator in their other seat.
    stuck: Counter[str]

    def describe(self) -> str:
        given = ", ".join(f"{count:,} to {name}" for name, count in sorted(self.given.items()))
        partners = " or ".join(sorted(self.stuck))
        stuck = f"{self.stuck.total():,} could not be moved: they need someone else who may be paired with {partners}."
        sentences = [f"Questions given: {given}."] * bool(given) + [stuck] * bool(partners)
        return " ".join(sentences) or "There was no unfinished work."


def reassign(project: Project, name: str, heir: str | None = None) -> Handover:
    """Give `name`'s unfinished work to `heir`, or else spread it by specialism and load."""
    annotators = project.settings.annotation.annotators
    if heir is not None and heir not in annotators:
        raise UserError(f'"{heir}" is not one of the annotators; {suggest(heir, annotators)}')
    candidates = [other for other in ([heir] if heir else annotators) if other != name]
    handover = Handover(Counter(), Counter())
    with open_store(project, write=True) as store:
        roster = Roster(project, store)
        parts = defaultdict(list)
        for copy, *part in store.execute(UNFINISHED, {"name": name}):
            parts[tuple(part)].append(copy)
        for (_, partner, subdomain), copies in parts.items():
            if taker := roster.fill_seat(partner, candidates, subdomain, len(copies)):
                store.executemany(HAND_OVER, ({"name": name, "heir": taker, "copy": copy} for copy in copies))
                handover.given[taker] += len(copies)
            else:
                handover.stuck[partner] += len(copies)
    return handover
