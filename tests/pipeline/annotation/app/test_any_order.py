"""Two devices of one annotator and two adjudicators act in any order, on and off line."""

import shutil
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.annotation import decisions
from pipeline.annotation.cases import read_case
from pipeline.annotation.last_build import load_build
from pipeline.annotation.reassign import reassign
from pipeline.annotation.store.connection import open_store, read_rows
from pipeline.annotation.voting import cast_vote, read_batch
from pipeline.project import open_project
from schemas.errors import UserError
from schemas.vote import CastVote, Ruling
from tests.pipeline.annotation.team import make_sum, rebuild, write_project

COPIES = ("exam:1", "bank:1")
WHO, WHICH = st.integers(0, 1), st.integers(0, 1)
CHANGES = st.sampled_from(
    [("choice", letter) for letter in "ABC"]
    + [("flag", flag) for flag in ("ambiguous", "offensive", None)]
    + [("edits", edits) for edits in ({"question": "x"}, {"question": "y"}, None)]
)
STEPS = st.one_of(
    st.tuples(st.just("change"), WHO, WHICH, CHANGES),
    st.tuples(st.just("change"), WHO, WHICH, CHANGES),
    st.tuples(st.sampled_from(["load", "send", "send_but_lose_the_reply", "open_case", "undo"]), WHO),
    st.tuples(st.just("rule"), WHO, st.sampled_from(COPIES), st.sampled_from(["A", "B", None])),
    st.tuples(st.just("undo"), WHO),
    st.just(("hand_over",)),
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "seats.csv").write_text("batch,source,source_id,first,second\nb,exam,1,ali,sara\nb,exam,2,ali,sara\n")
    annotation = 'annotators = ["ali", "sara", "omar"]\nassignments = "seats.csv"'
    rebuild(write_project(folder, {"exam": [make_sum(1), make_sum(2)], "bank": [make_sum(1)]}, annotation))
    return folder, load_build(open_project(folder))


class World:
    """The devices do what static/work.js does. `intents` and `rulings` say what the store must end with."""

    def __init__(self, project, build):
        self.project, self.build, self.clock = project, build, count(1000)
        self.shown, self.outboxes, self.intents, self.cast = [{}, {}], [[], []], [{}, {}], 0
        self.seen, self.own, self.rulings = ["", ""], [[], []], []
        self.load(0), self.load(1)
        self.tickets = list(self.shown[0])

    def load(self, device):
        waiting = {vote.ticket for vote in self.outboxes[device]}
        with open_store(self.project) as store:
            for question in read_batch(store, "ali", "b"):
                if question.ticket not in waiting:
                    self.shown[device][question.ticket] = question.vote.model_dump() if question.vote else {}

    def change(self, device, which, change):
        ticket, (part, value) = self.tickets[which], change
        # The first change to a question goes out with an answer.
        changes = ({} if self.shown[device][ticket] else {"choice": "D"}) | {part: value}
        answer = self.shown[device][ticket] | changes
        self.shown[device][ticket] = answer = answer | {"flagged": bool(answer.get("flag"))}
        self.outboxes[device].append(CastVote(**answer, ticket=ticket, revision=next(self.clock), changed=set(changes)))
        self.intents[which] |= changes
        self.cast += 1

    def send_but_lose_the_reply(self, device):
        if self.outboxes[device]:
            with open_store(self.project, write=True) as store:
                return cast_vote(store, self.project, "ali", self.outboxes[device][0])
        return None

    def send(self, device):
        if receipt := self.send_but_lose_the_reply(device):
            sent = self.outboxes[device].pop(0)
            is_told = receipt.outcome != "saved"
            assert is_told or (receipt.vote.choice, receipt.vote.flag, receipt.vote.edits) == (
                sent.choice,
                sent.flag,
                sent.edits,
            )
            if all(vote.ticket != sent.ticket for vote in self.outboxes[device]):
                self.shown[device][sent.ticket] = receipt.vote.model_dump()

    def hand_over(self):
        reassign(self.project, "ali", "omar", build=self.build)

    def open_case(self, person):
        with open_store(self.project) as store:
            self.seen[person] = decisions.stamp_decisions(store, read_case(store, self.build, COPIES[0]))

    def rule(self, person, copy, choice):
        has_seen_the_latest = self.seen[person] == (self.rulings[-1]["decision"] if self.rulings else "")
        source, source_id = copy.split(":")
        ruling = Ruling(source=source, source_id=source_id, digest=self.build.find(copy)["digest"], choice=choice)
        try:
            with open_store(self.project, write=True) as store:
                case = read_case(store, self.build, copy)
                decisions.refuse_unseen(store, case, self.seen[person], self.build)
                name = decisions.settle_case(store, case, ruling)
        except UserError:
            assert not has_seen_the_latest
        else:
            assert has_seen_the_latest
            self.rulings.append({"decision": name, "copy": copy, "choice": choice})
            self.own[person].append(name)
        self.open_case(person)

    def undo(self, person):
        name = self.own[person][-1] if self.own[person] else "none"
        is_in_force = bool(self.rulings) and self.rulings[-1]["decision"] == name
        try:
            with open_store(self.project, write=True) as store:
                decisions.undo(store, name, self.build)
        except UserError:
            assert not is_in_force
        else:
            assert is_in_force
            self.rulings.pop(), self.own[person].pop()


@settings(max_examples=40)
@given(st.lists(STEPS, min_size=10, max_size=30), WHO)
def test_the_latest_intent_wins_or_the_person_is_told(built, tmp_path_factory, steps, first_online):
    folder = tmp_path_factory.mktemp("world")
    shutil.copytree(built[0], folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build"))
    world = World(open_project(folder), built[1])

    for name, *arguments in steps:
        getattr(world, name)(*arguments)
    for device in (first_online, 1 - first_online):
        while world.outboxes[device]:
            world.send(device)

    with open_store(world.project) as store:
        votes = {question.ticket: question.vote for question in read_batch(store, "ali", "b")}
        assert read_rows(store, "SELECT decision, copy, choice FROM rulings") == world.rulings[-1:]
        assert len(read_rows(store, "SELECT * FROM vote_history")) == world.cast
    for ticket, intent in zip(world.tickets, world.intents, strict=True):
        stored = votes[ticket].model_dump(exclude_defaults=True) if votes.get(ticket) else {}
        assert {part: stored.get(part) for part in intent} == intent
