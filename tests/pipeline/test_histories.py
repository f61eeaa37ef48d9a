"""Whatever a project goes through, its promises hold after every build.

Annotators and the adjudicator are never wrong here, and sources sometimes wrong.
A PDF that is saved again gives its rows other ids and the same text, as `switch_id_column` does.
HISTORIES=200 runs that many histories, each a long one.
"""

import json
import os
import re
import tempfile
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pipeline.annotation.store.connection import open_store
from pipeline.annotation.voting import cast_vote
from pipeline.commands.explain import format_story, trace_item
from pipeline.release.identity import bind_release
from pipeline.tables.receipts import scan_table
from schemas.ledger import DISPUTES
from schemas.vote import CastVote
from tests.projects import ANNOTATORS, Trial, make_sum

SETTINGS = ANNOTATORS + "cap = 2\n"
QUESTIONS = 8
RIGHT, WRONG = 1, 2
LONG_RUN = int(os.environ.get("HISTORIES", 0))


def read_number(question):
    return (int(re.search(r"\d+", question)[0]) - 40) // 3


def name_answer(number, position=RIGHT):
    return make_sum(number)["options"][position]


@dataclass(frozen=True)
class Row:
    id: int
    number: int
    key: int | None
    turned: int = 0
    spaces: int = 0
    subject: str = "Mathematics"
    has_id: bool = True

    def spell(self, cluttered):
        """If `cluttered`, the row is as a poor reader gives it, with a heading and a key line."""
        row = make_sum(self.number, id=self.id, subject=self.subject)
        options = row["options"][self.turned :] + row["options"][: self.turned]
        answer = self.key and "ABCD"[(self.key - self.turned) % 4]
        question = "باب اول\n" * cluttered + row["question"] + "\nجواب: ب" * cluttered + " " * self.spaces
        return row | {
            "id": self.id if self.has_id else None,
            "question": question,
            "options": options,
            "answer": answer,
        }


class History:
    """Each method named in CHANGES is one thing that happens to a project."""

    def __init__(self, folder, random):
        self.trial, self.random, self.names = Trial(folder), random, (f"s{n}" for n in count())
        self.sources, self.verify = {}, set()
        self.cluttered = random.random() < 0.6
        # Published ids with their question and split, and each question's id in the last build.
        self.promised, self.ids = {}, {}
        # By question: its latest second vote, and the keys that lay before the adjudicator.
        self.assigned, self.voted, self.weighed = [], {}, {}
        for _ in range(2):
            self.add_source()

    def pick_source(self):
        return self.random.choice(list(self.sources))

    def pick_key(self):
        return self.random.choice([None, None, RIGHT, RIGHT, WRONG])

    def rewrite(self, change):
        name = self.pick_source()
        self.sources[name] = [change(row) if self.random.random() < 0.6 else row for row in self.sources[name]]

    def add_source(self):
        numbers = self.random.sample(range(QUESTIONS), self.random.randint(1, QUESTIONS - 2))
        rows = [Row(at, number, self.pick_key(), self.random.randrange(2)) for at, number in enumerate(numbers)]
        self.sources = {next(self.names): rows} | self.sources

    def remove_source(self):
        if len(self.sources) > 1:
            del self.sources[self.pick_source()]

    def reorder_sources(self):
        self.sources = dict(reversed(self.sources.items()))

    def rename_source(self):
        self.sources[next(self.names)] = self.sources.pop(self.pick_source())

    def renumber(self):
        rows = self.sources[name := self.pick_source()]
        kept = self.random.sample(rows, max(1, len(rows) - self.random.randrange(2)))
        self.sources[name] = [replace(row, id=at) for at, row in enumerate(kept)]

    def switch_id_column(self):
        rows = self.sources[name := self.pick_source()]
        self.sources[name] = [replace(row, has_id=not row.has_id) for row in rows]

    def improve_reader(self):
        self.cluttered = False

    def publish(self):
        bind_release(self.trial.project)
        self.promised |= {id_: (read_number(one["question"]), one["split"]) for id_, one in self.trial.items.items()}

    def rescrape(self):
        self.rewrite(lambda row: replace(row, spaces=1 - row.spaces))

    def reorder_options(self):
        self.rewrite(lambda row: replace(row, turned=(row.turned + 1) % 4))

    def rekey(self):
        self.rewrite(lambda row: replace(row, key=self.pick_key()))

    def relabel(self):
        self.rewrite(lambda row: replace(row, subject=self.random.choice(["Mathematics", "Physics"])))

    def switch_verify(self):
        self.verify ^= {self.pick_source()}

    def vote(self):
        with open_store(self.trial.project, write=True) as store:
            seats = store.execute("SELECT ticket, question, options FROM assignments").fetchall()
            for ticket, question, options in seats:
                number = read_number(question)
                choice = "ABCD"[json.loads(options).index(name_answer(number))]
                doubt = self.random.choice([{}, {}, {}, {"choice": "unsure"}, {"flag": "ambiguous"}])
                for person, vote in (("amna", {}), ("bilal", doubt)):
                    cast = CastVote(ticket=ticket, revision=1, **{"choice": choice} | vote)
                    cast_vote(store, self.trial.project, person, cast)
                self.voted[number] = doubt

    def adjudicate(self):
        for copy, fate in self.trial.fates.items():
            if fate in DISPUTES:
                number = self.built[copy].number
                self.trial.settle(copy, name_answer(number))
                seen = {row.key for row in self.built.values() if row.number == number}
                self.weighed[number] = seen

    def decide_pairs(self):
        for a, row in self.built.items():
            b = self.random.choice(list(self.built))
            if a != b:
                self.trial.decide(a, b, same=row.number == self.built[b].number)

    def build(self):
        trial = self.trial
        spelt = {name: [row.spell(self.cluttered) for row in rows] for name, rows in self.sources.items()}
        trial.write(SETTINGS, self.verify, **spelt).build()
        row_ids = scan_table(trial.project, "collect").collect()["id"]
        self.built = dict(zip(row_ids, (row for rows in self.sources.values() for row in rows), strict=True))
        self.check_ledger(trial.ledger, trial.items)
        self.check_keys(trial.items)
        self.check_ids(trial.items)
        self.check_work(trial.fates)
        assert trial.build() == []

    def check_ids(self, items):
        ids = {read_number(item["question"]): id_ for id_, item in items.items()}
        assert len(ids) == len(items), "a question is released twice"
        published = {number: id_ for id_, (number, _) in self.promised.items()}
        for number, id_ in ids.items():
            assert published.get(number, id_) == self.ids.get(number, id_) == id_
            assert self.promised.get(id_) in (None, (number, items[id_]["split"]))
        self.ids = ids

    def check_work(self, fates):
        """No vote or ruling is lost: no question is assigned twice, and none that people have settled waits again."""
        assigned = self.trial.query("SELECT copy, batch, first, second, ticket FROM assignments ORDER BY rowid")
        assert assigned[: len(self.assigned)] == self.assigned
        self.assigned = assigned
        numbers = [read_number(question) for (question,) in self.trial.query("SELECT question FROM assignments")]
        assert len(set(numbers)) == len(numbers)
        for copy, fate in fates.items():
            number = self.built[copy].number
            assert fate != "source_changed"
            if number in self.voted or number in self.weighed:
                assert fate not in ("awaiting_votes", "over_cap")
            keys = {row.key for row in self.built.values() if row.number == number}
            if number in self.weighed and keys & {WRONG} <= self.weighed[number]:
                assert fate not in DISPUTES

    def check_ledger(self, ledger, items):
        assert self.trial.count_ledger_rows() == len(self.built) and ledger.keys() == self.built.keys()
        leads = {row["item_id"]: copy for copy, row in ledger.items() if row["outcome"] != "merged"}
        for copy, row in ledger.items():
            assert self.built[leads[row["item_id"]]].number == self.built[copy].number
        assert sorted(row["item_id"] for row in ledger.values() if row["outcome"] == "released") == sorted(items)

    def check_keys(self, items):
        for item in items.values():
            number = read_number(item["question"])
            copies = {copy: row for copy, row in self.built.items() if row.number == number}
            trusted = [row for copy, row in copies.items() if row.key and copy.split(":")[0] not in self.verify]
            if item["answer"] == name_answer(number):
                assert {row.key for row in trusted} & {WRONG} <= self.weighed.get(number, set()), "a key was ignored"
                assert "flag" not in self.voted.get(number, {}) or number in self.weighed
            else:
                # Nothing can catch a wrong key that nothing contradicts.
                assert item["answer"] == name_answer(number, WRONG)
                assert {row.key for row in trusted} == {WRONG}
                assert "choice" in self.voted.get(number, {"choice": None}) and number not in self.weighed

    def rebuild_from_state(self):
        trial = self.trial
        before = trial.checksum, trial.ledger
        trial.delete_build()
        trial.build()
        assert (trial.checksum, trial.ledger) == before
        assert format_story(trace_item(trial.project, self.random.choice(list(self.built))))


PEOPLE = (History.vote, History.adjudicate, History.decide_pairs, History.publish)
CHANGES = (
    *(History.add_source, History.remove_source, History.reorder_sources, History.rename_source, History.renumber),
    *(History.rescrape, History.reorder_options, History.rekey, History.relabel, History.switch_verify),
    *(History.switch_id_column, History.improve_reader),
)


# A step takes whole builds, so shrinking would take hours.
@settings(max_examples=LONG_RUN or 3, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_promises_hold_after_every_build(random):
    with tempfile.TemporaryDirectory() as folder:
        history = History(Path(folder), random)
        history.build()
        for _ in range(8 if LONG_RUN else 3):
            for change in random.sample(PEOPLE, random.randint(1, 3)) + random.choices(CHANGES, k=random.randint(1, 3)):
                change(history)
            history.build()
            if LONG_RUN and random.random() < 0.3:
                history.rebuild_from_state()
        history.rebuild_from_state()
