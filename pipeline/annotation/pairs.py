"""Two items that may be one question, and what joining them would cost."""

from dataclasses import dataclass

import polars as pl

from pipeline.annotation.advice import Advice, PairAdvice
from pipeline.annotation.cases import CaseCopy, list_rivals, read_case
from pipeline.annotation.decisions import stamp_decisions
from pipeline.annotation.last_build import LastBuild
from pipeline.annotation.store.connection import Store
from schemas.ledger import Reason
from schemas.profile import Profile

# Another copy's key settles these. Every other reason keeps the joined item out of the release.
NEEDS_ONLY_A_KEY = {
    Reason.DISAGREED,
    Reason.UNSURE,
    Reason.INVALID_VOTE,
    Reason.AWAITING_VOTES,
    Reason.OVER_CAP,
    Reason.LOW_INFORMATION,
}


@dataclass(frozen=True)
class Side:
    """One of the two items."""

    # The copy that names it comes first.
    case: list[CaseCopy]
    # Why it is not released, if it is not.
    trouble: str | None


@dataclass(frozen=True)
class Pair:
    """A possible duplicate."""

    sides: tuple[Side, Side]
    # The decisions on both items that are in force, for `refuse_unseen`.
    seen: str
    # What the release loses if the two are one question.
    warning: str | None
    verdict: PairAdvice | None

    @property
    def proposal(self) -> bool | None:
        """The decision that the models' verdict suggests. One that costs the release an item is never suggested."""
        is_same = self.verdict.is_same if self.verdict else None
        return None if is_same and self.warning else is_same

    @property
    def copies(self) -> list[CaseCopy]:
        """The copies of both items."""
        return [copy for side in self.sides for copy in side.case]

    @property
    def ends(self) -> tuple[CaseCopy, CaseCopy]:
        """The two copies that a decision names."""
        return self.sides[0].case[0], self.sides[1].case[0]


def read_pair(
    store: Store, build: LastBuild, open_cases: pl.DataFrame, advice: Advice, ids: tuple[str, str], profile: Profile
) -> Pair:
    """The pair of these two copies, as it is now."""
    a, b = (_make_side(read_case(store, build, copy), open_cases) for copy in ids)
    verdict = advice.find_verdict(a.case[0].row["case"], b.case[0].row["case"])
    return Pair((a, b), stamp_decisions(store, a.case + b.case), _warn(a, b, profile), verdict)


def _make_side(case: list[CaseCopy], open_cases: pl.DataFrame) -> Side:
    rulings = [copy.ruling for copy in case if copy.ruling and not copy.row["lapsed"]]
    if any(ruling.choice is None for ruling in rulings):
        return Side(case, Reason.REJECTED)
    waiting = open_cases.filter(case=pl.lit(case[0].row["case"]))["reason"]
    # What the build said about votes and rulings may be out of date, and the queue is not.
    lasting = {Reason.WITHDRAWN, *([] if rulings else [Reason.AWAITING_VOTES, Reason.OVER_CAP, Reason.LOW_INFORMATION])}
    return Side(case, next(iter([*waiting, *(copy.row["fate"] for copy in case if copy.row["fate"] in lasting)]), None))


def _warn(a: Side, b: Side, profile: Profile) -> str | None:
    for side, other in ((a, b), (b, a)):
        if side.trouble in set(Reason) - NEEDS_ONLY_A_KEY and other.trouble != side.trouble:
            troubled, twin = side.case[0].row["row_id"], other.case[0].row["row_id"]
            state = str(side.trouble).replace("_", " ")
            return f"{troubled} is out of the release ({state}). If they are one question, {twin} may leave it too."
    if any((one in a.case) != (other in a.case) for one, other in list_rivals(a.case + b.case, profile)):
        return "Their keys differ. If they are one question, it is held until you choose its key."
    return None
