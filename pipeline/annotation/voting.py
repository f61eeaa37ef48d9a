"""All that an annotator can read and write: their own batches and their own votes. None of it needs build/.

Nothing here gives away a key or another person's vote, and a check item comes as any other question does.
Votes may arrive late, twice or from several devices. Of the choice, the flag and the edits, each is the one that
the person set last.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from pipeline.annotation.pairing import may_pair
from pipeline.annotation.store import questions, seats, votes
from pipeline.annotation.store.connection import Store
from pipeline.annotation.store.questions import BatchCount, GivenQuestion
from pipeline.annotation.typed_edits import check_edits, check_letter
from pipeline.project import Project
from schemas.errors import UserError
from schemas.vote import UNSURE, VOTE_PARTS, Answer, CastVote


@dataclass(frozen=True)
class VoteReceipt:
    """What became of a vote that was sent."""

    ticket: str
    # The person's vote as it now stands, with the letters that the page shows.
    vote: Answer
    revision: int
    # "merged": it differs from what was sent, because of a vote from another window.
    # "returned": the question was reassigned, and is this person's again because its new holder had not answered it.
    # "spare": the question was reassigned and cannot come back. The vote is kept, but does not count.
    outcome: Literal["saved", "merged", "returned", "spare"]


def list_batches(store: Store, person: str) -> list[BatchCount]:
    """The person's batches. Their counts include check items."""
    checks = questions.read_checks(store, person)
    size, done = Counter(one.batch for one in checks), Counter(one.batch for one in checks if one.vote)
    counts = questions.count_batches(store, person)
    return [replace(one, size=one.size + size[one.name], done=one.done + done[one.name]) for one in counts]


def read_batch(store: Store, person: str, batch: str) -> list[GivenQuestion]:
    """The person's questions in a batch as they are shown, with its check items among them."""
    shown = [_disguise(question) for question in questions.read_assigned(store, person, batch)]
    checks = [check for check in questions.read_checks(store, person) if check.batch == batch] if shown else []
    for check in sorted(checks, key=lambda check: check.place):
        at = int(check.place * (len(shown) + 1))
        shown.insert(at, replace(check, subdomain=shown[max(0, at - 1)].subdomain))
    return shown


def _disguise(question: GivenQuestion) -> GivenQuestion:
    """The question with its options and its vote in the order that the page shows."""
    if not (order := question.disguise):
        return question
    vote = question.vote and question.vote.reletter([order.index(position) for position in range(len(order))])
    return replace(question, options=[question.options[position] for position in order], vote=vote)


def cast_vote(store: Store, project: Project, person: str, vote: CastVote) -> VoteReceipt:
    """Record a vote. Sending it twice, or after a later one, does no harm."""
    question = questions.find_question(store, person, vote.ticket)
    if question is None:
        raise UserError("That question is not in your batches any more.")
    vote = _check_vote(vote, _disguise(question), project).reletter(question.disguise)
    sent_before = votes.read_sent_votes(store, question, person)
    answer, revision = question.vote, max(question.revision, vote.revision)
    if answer is None or vote not in sent_before:
        votes.add_sent_vote(store, question, person, vote)
        answer = _merge_votes(answer or vote, vote, sent_before)
        votes.put_vote(store, question, person, answer, revision)

    shown = _disguise(replace(question, vote=answer)).vote or answer
    if seat := question.copy and seats.find_former_seat(store, person, question.copy):
        if seats.is_answered(store, seat) or not may_pair(person, seat.partner, project.settings.annotation):
            return VoteReceipt(vote.ticket, shown, revision, "spare")
        seats.hand_over(store, seat, person)
        return VoteReceipt(vote.ticket, shown, revision, "returned")
    is_as_sent = all(getattr(answer, name) == getattr(vote, name) for part in VOTE_PARTS.values() for name in part)
    return VoteReceipt(vote.ticket, shown, revision, "saved" if is_as_sent else "merged")


def _check_vote(vote: CastVote, shown: GivenQuestion, project: Project) -> CastVote:
    flagged = vote.flagged or vote.flag is not None
    if vote.choice is None and not flagged:
        raise UserError("A vote needs an option, a flag, or to be marked unsure.")
    if vote.choice and vote.choice != UNSURE:
        check_letter(vote.choice, shown.options)
    if shown.vote and "edits" not in vote.changed:
        return vote.model_copy(update={"flagged": flagged})
    edits = check_edits(vote.edits, shown.question, shown.options, project.profile)
    return vote.model_copy(update={"flagged": flagged, "edits": edits})


def _merge_votes(standing: Answer, vote: CastVote, sent_before: list[CastVote]) -> Answer:
    """Take each part that `vote` sets, unless the person has set that part again since."""
    set_since = {part for other in sent_before if other.revision > vote.revision for part in other.changed}
    taken = {name for part in vote.changed - set_since for name in VOTE_PARTS[part]}
    fields = {name: getattr(vote if name in taken else standing, name) for name in Answer.model_fields}
    # When a flag that stood in place of a choice is removed, the person has abstained.
    choice = fields["choice"] or (None if fields["flagged"] else UNSURE)
    return Answer(**fields | {"choice": choice, "ms": max(standing.ms or 0, vote.ms or 0) or None})
