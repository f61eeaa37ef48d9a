"""Merge imported rows into the store. No vote or decision is overwritten unasked, and no letter changes its meaning."""

import json
from functools import cached_property
from itertools import count

from pipeline.annotation.decisions import list_named_copies, name_decision
from pipeline.annotation.imports import is_same_text, is_seated
from pipeline.annotation.last_build import LastBuild
from pipeline.annotation.store import decisions, transfer
from pipeline.annotation.store.connection import Store
from pipeline.annotation.store.mirror import Seating, read_seats
from pipeline.annotation.typed_edits import check_edits, check_letter
from schemas.errors import UserError
from schemas.profile import Profile
from schemas.vote import Answer, Assignment, Check, PairDecision, Ruling, SpareVote, Vote, write_edits

SEATING = {"batch", "first", "second", "reassigned", "second_waits"}
DIFFERS = "This project has a different {}, which stays; --replace overwrites it."


class VoteMerger:
    """Each `add_` method returns whether it changed anything, or raises the reason why it leaves the row out."""

    def __init__(self, store: Store, replace: bool) -> None:
        self.store, self.replace = store, replace

    @cached_property
    def seats(self) -> dict[str, Seating]:
        """Read for the first vote, when all assignments are in."""
        return {copy: Seating(*seat) for copy, *seat in read_seats(self.store).iter_rows()}

    def add_assignment(self, given: Assignment) -> bool:
        """Add an assignment, or change the project's own if that costs no vote."""
        ours = transfer.find_assignment(self.store, given.copy_id)
        keeps_text = ours is not None and self._may_keep_text(ours, given)
        merged = ours.model_copy(update=given.model_dump(include=SEATING)) if ours and keeps_text else given
        if merged != ours:
            transfer.put_assignment(self.store, merged, keep_ticket=keeps_text)
        return merged != ours

    def _may_keep_text(self, ours: Assignment, given: Assignment) -> bool:
        voters = transfer.find_votes(self.store, ours.copy_id, from_file=False).keys()
        same_text = ours.digest == given.digest or None in (ours.digest, given.digest)
        same_letters = same_text and ours.positions == given.positions
        if ours.reassigned > given.reassigned:
            raise UserError("This project has reassigned the item since.")
        unseated = {ours.first, ours.second} - {given.first, given.second}
        if voters & unseated or (voters and not same_letters):
            raise UserError("This project has votes on the item under another assignment.")
        return same_letters and bool(ours.digest or not given.digest)

    def add_check(self, given: Check) -> bool:
        """Add a check item and its votes."""
        ours = transfer.find_check(self.store, given.batch, given.copy_id)
        if ours and (ours.options, ours.answer) != (given.options, given.answer):
            raise UserError("This project shows the check item differently.")
        known = ours.votes if ours else {}
        new = {name: vote for name, vote in given.votes.items() if self._is_news(known.get(name), vote)}
        if not ours:
            transfer.add_check(self.store, given)
        for name, vote in new.items():
            transfer.put_check_vote(self.store, given, name, vote)
        return not ours or bool(new)

    def add_vote(self, given: Vote) -> bool:
        """Add a vote. As in the app, it outranks a line of the project's votes file."""
        seat = self.seats.get(given.copy_id)
        if isinstance(given, SpareVote) and seat:
            # It needs no seat, but it must be about the same text.
            seat = seat._replace(first=given.annotator)
        if not (seat and is_seated(given.batch, given.annotator, seat.batch, seat.first, seat.second)):
            raise UserError(f"No assignment gives {given.copy_id} in {given.batch} to {given.annotator}.")
        if given.digest and not is_same_text(given.digest, json.dumps(given.positions), seat.digest, seat.positions):
            raise UserError(f"This project shows {given.copy_id} with other text, or its options in another order.")
        in_file, cast = (
            transfer.find_votes(self.store, given.copy_id, from_file=from_file).get(given.annotator)
            for from_file in (True, False)
        )
        if (in_file and in_file.flatten() == given.flatten()) or not self._is_news(cast, given):
            return False
        transfer.put_imported_vote(self.store, given)
        return True

    def _is_news(self, ours: Answer | None, given: Answer) -> bool:
        if ours and ours.flatten() == given.flatten():
            return False
        if ours and not self.replace:
            raise UserError(DIFFERS.format("vote"))
        return True


class DecisionMerger:
    """Adds decisions in the order of their lines, each with its own time."""

    def __init__(self, store: Store, build: LastBuild | None, profile: Profile, names: set[str], replace: bool) -> None:
        self.store, self.build, self.profile, self.replace = store, build, profile, replace
        # Decisions that were made here, and that the import does not know.
        self.own = {one.record.decision for one in decisions.read_decisions(store) if one.in_force} - names
        # Numbers below the project's own, whose ruling on another copy of the same item must still win.
        self.low_numbers = count(decisions.read_number_range(store)[0] - 2**32)
        self.known = set(build.copies["id"]) if build else set()
        # How many are about rows that the last build lacks.
        self.lapsed = 0

    def add(self, given: Ruling | PairDecision) -> bool:
        """Return whether anything changed, or raise the reason why the decision is left out."""
        if not self._is_news(given):
            return False
        self._check(given)
        given = given.model_copy(update={"decision": given.decision or name_decision()})
        if isinstance(given, PairDecision):
            decisions.add_pair(self.store, given)
        elif self.replace or not self.own:
            decisions.add_ruling(self.store, given)
        else:
            in_force = decisions.read_in_force(self.store, given.covers)
            ruled_here = {_name_subject(one.record)[0] for one in in_force if one.record.decision in self.own}
            given = given.model_copy(update={"covers": tuple(copy for copy in given.covers if copy not in ruled_here)})
            decisions.add_ruling(self.store, given, number=next(self.low_numbers))
        return True

    def _is_news(self, given: Ruling | PairDecision) -> bool:
        subject, what = _name_subject(given), "ruling" if isinstance(given, Ruling) else "decision"
        same_name = decisions.read_decisions(self.store, filter(None, [given.decision]))
        related = same_name + decisions.read_in_force(self.store, subject)
        ours = [one for one in related if _name_subject(one.record) == subject]
        for one in ours:
            is_ours = one.record.decision in self.own or given.decision in (None, one.record.decision)
            if is_ours and not one.undone and _list_content(one.record) == _list_content(given):
                return False
        for one in ours:
            if not self.replace and one.undone:
                raise UserError(f"This project has undone the {what}; --replace brings it back.")
            if not self.replace and (one.record.decision in self.own or one.record.decision == given.decision):
                raise UserError(DIFFERS.format(what))
        return True

    def _check(self, given: Ruling | PairDecision) -> None:
        if self.build is None:
            return
        # An export keeps the decisions on rows that have gone, since those rows may come back.
        if given.made_at is not None and not self.known.issuperset(_name_subject(given)):
            self.lapsed += 1
            return
        row, *_ = [self.build.find(copy) for copy in _name_subject(given)]
        if isinstance(given, Ruling) and given.choice and row["digest"] == given.digest:
            check_letter(given.choice, row["options"])
            check_edits(given.edits, row["question"], row["options"], self.profile)


def _name_subject(record: Ruling | PairDecision) -> list[str]:
    return [record.copy_id] if isinstance(record, Ruling) else sorted(list_named_copies(record))


def _list_content(record: Ruling | PairDecision) -> tuple[object, ...]:
    if isinstance(record, PairDecision):
        return (record.same,)
    return record.digest, record.choice, write_edits(record.edits), record.note
