"""Decide each item's key, or hold the item. This is the rule that keeps wrong keys out of a release.

An item gets a key when one of its copies has a trusted source key or two matching votes, and nothing speaks against it:
no copy has another answer, no flag disputes the answer, and no work on an earlier text says otherwise. A copy whose
annotators merely disagreed does not block one that has a key. A ruling outranks all of this, but not a key that the
adjudicator never saw.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import polars as pl

from pipeline.annotation.gathering import GatheredEvidence
from pipeline.annotation.item_evidence import CopyEvidence, EarlierWork, ItemEvidence, KeyPosition
from pipeline.annotation.troubles import RANKS, UNSETTLED
from pipeline.duplicates import find_conflicts
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.vote import KeyBasis

Name = TypeVar("Name", bound=Hashable)


class AcceptedKey(NamedTuple):
    """A key that a copy can be released with, and how it was established."""

    key: KeyPosition
    basis: KeyBasis


class HoldCause(NamedTuple):
    """Why an item is held, with the row of the copy that is the cause."""

    row: int
    reason: Reason
    detail: str | None = None


@dataclass(slots=True)
class Decision:
    """What becomes of an item. It goes on with its `answers` only if it has no `troubles`."""

    item: ItemEvidence
    answers: list[AcceptedKey]
    troubles: list[HoldCause]


def decide_items(evidence: GatheredEvidence, edit_faults: Mapping[int, str], profile: Profile) -> list[Decision]:
    """Decide every item. `edit_faults` says, by row, why a copy's edits cannot be applied."""
    decisions = [Decision(item, list_answers(item), []) for item in evidence.items]
    # Whether two wordings are one answer is slow to tell, so it is asked for all items at once.
    rivals = {(at, name): keys for at, one in enumerate(decisions) for name, keys in _list_rivals(one) if len(keys) > 1}
    differing: dict[int, set[str | EarlierWork]] = {}
    for at, name in _find_differing(rivals, evidence.texts, profile):
        differing.setdefault(at, set()).add(name)

    for at, decision in enumerate(decisions):
        troubles = list(_list_troubles(decision, differing.get(at, set()), evidence))
        troubles += [
            HoldCause(copy.row, Reason.EDIT_CONFLICT, edit_faults[copy.row])
            for copy in decision.item.copies
            if copy.row in edit_faults
        ]
        gravest = min((RANKS[trouble.reason] for trouble in troubles), default=None)
        decision.troubles = [trouble for trouble in troubles if RANKS[trouble.reason] == gravest]
    return decisions


def list_answers(item: ItemEvidence) -> list[AcceptedKey]:
    """Return the ruling's key, or without a ruling, each copy's trusted or voted key."""
    if item.ruled and item.ruled.ruling:
        position = item.ruled.ruling.answer
        return [] if position is None else [AcceptedKey(KeyPosition(item.ruled.row, position), KeyBasis.ADJUDICATED)]
    return [
        AcceptedKey(KeyPosition(copy.row, key), _find_basis(copy, item))
        for copy in item.copies
        for key in copy.list_keys()
    ]


def _find_basis(copy: CopyEvidence, item: ItemEvidence) -> KeyBasis:
    if copy.is_trusted:
        return KeyBasis.SOURCE
    if all(ballot.is_assisted for ballot in copy.ballots if ballot.voted is not None):
        return KeyBasis.ASSISTED
    return KeyBasis.VERIFIED if _list_unverified(item) else KeyBasis.CONSENSUS


def _list_unverified(item: ItemEvidence) -> list[KeyPosition]:
    """The source keys that count only once annotators confirm them."""
    return [KeyPosition(c.row, c.source_key) for c in item.copies if c.source_key is not None and not c.is_trusted]


def _list_unweighed(item: ItemEvidence) -> list[KeyPosition]:
    """The keys that the coordinator did not see when ruling. If one differs from the ruling, the item is held."""
    if not (item.ruled and item.ruled.ruling) or (weighed := item.ruled.ruling.weighed) is None:
        return []
    return [key for copy in item.copies for key, claim in copy.list_claims() if claim not in weighed]


def _list_earlier(item: ItemEvidence) -> list[EarlierWork]:
    """The work on earlier texts that still counts: the latest ruling, or without one, all votes."""
    return [work for work in item.earlier if work.is_ruling][-1:] or item.earlier


def _list_rivals(decision: Decision) -> Iterator[tuple[str | EarlierWork, list[KeyPosition]]]:
    """The groups of keys that must agree with each other. `_list_troubles` finds each group by its name."""
    item, keys = decision.item, [answer.key for answer in decision.answers]
    yield "answers", keys + _list_unweighed(item)
    if keys and not item.ruled:
        # Votes on one copy also verify, or dispute, the unverified key of another.
        if not any(copy.is_trusted for copy in item.copies) and (unverified := _list_unverified(item)):
            yield "unverified", keys + unverified
        yield from ((work, [keys[0], work.key]) for work in _list_earlier(item) if work.key)


def _list_troubles(
    decision: Decision, differing: set[str | EarlierWork], evidence: GatheredEvidence
) -> Iterator[HoldCause]:
    item = decision.item

    def quote(key: KeyPosition) -> str:
        return str(evidence.texts["options"][key.row][key.position])

    if "answers" in differing:
        for key in _list_unweighed(item):
            yield HoldCause(key.row, Reason.ANSWER_CONFLICT, f"since the ruling, this copy's answer is {quote(key)}")
        for key, _ in decision.answers:
            yield HoldCause(key.row, Reason.ANSWER_CONFLICT, f"this copy's answer is {quote(key)}")
    if item.ruled:
        if not decision.answers:
            yield HoldCause(item.ruled.row, Reason.REJECTED)
        return

    for copy, ballot in item.list_ballots():
        votes = f"votes: {ballot.choices}"
        if ballot.voted is not None and (copy.source_key not in (None, ballot.voted) or "unverified" in differing):
            yield HoldCause(copy.row, Reason.KEY_DISPUTED, votes)
        if ballot.objects:
            yield HoldCause(copy.row, Reason.FLAGGED, votes)
        elif not decision.answers:
            yield HoldCause(copy.row, UNSETTLED.get(ballot.verdict, Reason.AWAITING_VOTES), votes)

    for copy in item.copies if evidence.overruled else ():
        if any(claim in evidence.overruled for _, claim in copy.list_claims()):
            yield HoldCause(copy.row, Reason.SOURCE_CHANGED, "its key was overruled on a copy that has changed or gone")
    for work in _list_earlier(item):
        if work.objection:
            yield HoldCause(work.row, Reason.SOURCE_CHANGED, work.objection)
        elif work.key and work in differing:
            who = "the adjudicator" if work.is_ruling else "the annotators"
            yield HoldCause(work.row, Reason.SOURCE_CHANGED, f"before it changed, {who} chose {quote(work.key)}")
        elif not decision.answers and not any(item.list_ballots()):
            yield HoldCause(work.row, Reason.SOURCE_CHANGED, "it needs new votes or a ruling")

    if not decision.answers:
        can_be_shown = not all(copy.shows_key for copy in item.copies)
        yield HoldCause(item.copies[0].row, Reason.AWAITING_VOTES if can_be_shown else Reason.KEY_SHOWS)


def _find_differing(groups: Mapping[Name, list[KeyPosition]], texts: pl.DataFrame, profile: Profile) -> list[Name]:
    """The names of the groups whose keys do not all name the same answer."""
    rows = [(str(number), *key) for number, keys in enumerate(groups.values()) for key in keys]
    keys = pl.DataFrame(rows, {"item_id": pl.String, "row": pl.UInt32, "answer": pl.Int32}, orient="row")
    names = list(groups)
    return [names[int(number)] for number in find_conflicts(keys.hstack(texts[keys["row"]]), profile)]
