"""Hand over the questions that someone has not answered.

Votes already cast stay, and so do the rules of pairing. Nobody gets an item of which they have had another copy.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import polars as pl

from pipeline.annotation.last_build import LastBuild, require_build
from pipeline.annotation.pairing import Roster, may_pair
from pipeline.annotation.store.connection import Store, open_store
from pipeline.annotation.store.seats import Seat, hand_over, list_people_on, list_unanswered_seats
from pipeline.project import Project
from schemas.errors import UserError, suggest


@dataclass(frozen=True)
class Handover:
    """How a person's unanswered questions are divided."""

    # Questions by who gets them.
    given: Counter[str]
    # Questions that nobody may take, by the annotator in their other seat.
    stuck: Counter[str]

    def describe(self) -> str:
        """Say who gets how many questions, and why some cannot be moved."""
        given = ", ".join(f"{count:,} to {name}" for name, count in sorted(self.given.items()))
        partners = " or ".join(sorted(self.stuck))
        stuck = (
            f"{self.stuck.total():,} cannot be moved: they need someone else who may be paired with {partners}, "
            "and who has not had another copy of the item."
        )
        sentences = [f"Questions: {given}."] * bool(given) + [stuck] * bool(partners)
        return " ".join(sentences) or "There is no unfinished work."


def reassign(
    project: Project, name: str, taker: str | None = None, *, build: LastBuild | None = None, dry_run: bool = False
) -> Handover:
    """Give `name`'s unfinished work to `taker`, or else spread it by specialism and load."""
    annotators = project.settings.annotation.annotators
    if taker is not None and taker not in annotators:
        raise UserError(f'"{taker}" is not one of the annotators; {suggest(taker, annotators)}')
    if taker == name:
        raise UserError(f"This work is already {name}'s; choose someone else to take it.")
    candidates = [other for other in ([taker] if taker else annotators) if other != name]
    build = build or require_build(project)
    handover = Handover(Counter(), Counter())
    with open_store(project, write=not dry_run) as store:
        for seat, chosen in _choose_takers(store, project, build, list_unanswered_seats(store, name), candidates):
            if chosen is None:
                handover.stuck[seat.partner] += 1
                continue
            handover.given[chosen] += 1
            if not dry_run:
                hand_over(store, seat, chosen)
    return handover


def _choose_takers(
    store: Store, project: Project, build: LastBuild, seats: list[Seat], candidates: list[str]
) -> list[tuple[Seat, str | None]]:
    """One person takes each batch, apart from the items of which that person has had another copy."""
    roster, siblings = Roster(project, store), _find_siblings(build, [seat.copy for seat in seats])
    people = list_people_on(store, [copy for copies in siblings.values() for copy in copies])
    batches = defaultdict(list)
    for seat in seats:
        batches[seat.batch, seat.partner, seat.subdomain].append(seat)

    chosen = []
    for (_, partner, subdomain), batch in batches.items():
        allowed = [name for name in candidates if may_pair(partner, name, project.settings.annotation)]
        usual = roster.fill_seat(partner, allowed, subdomain, len(batch))
        for seat in batch:
            met = {person for copy in siblings.get(seat.copy, ()) for person in people[copy]}
            others = (name for name in allowed if name not in met)
            taker = roster.fill_seat(partner, others, subdomain, 1) if usual in met else usual
            people[seat.copy].update(filter(None, [taker]))
            chosen.append((seat, taker))
    return chosen


def _find_siblings(build: LastBuild, copies: list[str]) -> dict[str, list[str]]:
    """For each of these copies that is not alone in its case, the other copies of that case."""
    cases = build.copies.select("id", "case")
    pairs = cases.filter(pl.col("id").is_in(copies)).join(cases, on="case").filter(pl.col("id") != pl.col("id_right"))
    return dict(pairs.group_by("id").agg("id_right").rows())
