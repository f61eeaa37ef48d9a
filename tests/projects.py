"""Small whole projects, built in this process."""

import csv
import json
import shutil

import polars as pl

from pipeline import runner
from pipeline.annotation import decisions
from pipeline.annotation.cases import read_case
from pipeline.annotation.last_build import load_build
from pipeline.annotation.store.connection import open_store
from pipeline.identity.register import Register
from pipeline.project import open_project
from pipeline.util.files import digest_path
from schemas.vote import Ruling
from tests.helpers import write_jsonl

ANNOTATORS = '[annotation]\nannotators = ["amna", "bilal"]\n'
VOTES = ANNOTATORS + 'votes = "votes.jsonl"\nassignments = "assignments.csv"\n'


def make_sum(number, *, keyed=True, **changes):
    """A question whose right option is B. Different numbers give questions that no matcher would join."""
    total = 7 * number + 100
    return {
        "id": number,
        "question": f"{3 * number + 40} اور {4 * number + 60} کا مجموعہ کیا ہے؟",
        "options": [str(total - 1), str(total), str(total + 1), str(total + 2)],
        "answer": "B" if keyed else None,
        "subject": "Mathematics",
    } | changes


def make_sums(count, start=0, **changes):
    return [make_sum(number, **changes) for number in range(start, start + count)]


def reverse(row):
    return row | {"options": row["options"][::-1]}


class Trial:
    def __init__(self, folder):
        self.folder = folder

    def write(self, settings="", verify=(), **sources):
        text = 'name = "trial"\nprofile = "urdu"\nlicense = "cc0-1.0"\n'
        for name, rows in sources.items():
            write_jsonl(self.folder / f"{name}.jsonl", rows)
            text += f'[[sources]]\nname = "{name}"\nadapter = "table"\npath = "{name}.jsonl"\n'
            text += "verify = true\n" * (name in verify)
        (self.folder / "project.toml").write_text(text + settings, encoding="utf-8")
        return self

    def vote(self, ballots):
        """Write the assignments and votes files from {copy: (amna's, bilal's)}. A vote is a letter or a dict."""
        votes = []
        with (self.folder / "assignments.csv").open("w", newline="") as file:
            seats = csv.writer(file)
            seats.writerow(["batch", "source", "source_id", "first", "second"])
            for copy, pair in ballots.items():
                source, source_id = copy.split(":")
                seats.writerow(["b", source, source_id, "amna", "bilal"])
                for annotator, vote in zip(("amna", "bilal"), pair, strict=False):
                    seat = {"batch": "b", "source": source, "source_id": source_id, "annotator": annotator}
                    votes.append(seat | (vote if isinstance(vote, dict) else {"choice": vote}))
        write_jsonl(self.folder / "votes.jsonl", votes)
        return self

    def query(self, statement, *values):
        with open_store(self.project, write=True) as store:
            return store.execute(statement, values).fetchall()

    def rule(self, copy, choice, edits=None):
        digest = pl.read_parquet(self.folder / "build/stages/assign/items.parquet").filter(id=copy)["digest"].item()
        statement = "INSERT OR REPLACE INTO rulings (copy, digest, choice, edits) VALUES (?, ?, ?, ?)"
        self.query(statement, copy, digest, choice, edits and json.dumps(edits))

    def settle(self, copy, answer, edits=None):
        """Rule as the coordinator does, on the last build's case. `answer` is an option's text, or None to reject."""
        build, copy = load_build(self.project), self.find_lasting_id(copy)
        source, source_id = copy.split(":")
        with open_store(self.project, write=True) as store:
            case = read_case(store, build, copy)
            row = case[0].row
            choice = answer and "ABCDE"[row["options"].index(answer)]
            ruling = Ruling(source=source, source_id=source_id, digest=row["digest"], choice=choice, edits=edits)
            decisions.settle_case(store, case, ruling)

    def decide(self, a, b, same):
        with open_store(self.project, write=True) as store:
            decisions.decide_pairs(store, [(self.find_lasting_id(a), self.find_lasting_id(b))], same)

    def find_lasting_id(self, row_id):
        return Register.read(self.project).table.filter(id=row_id, gone=False)["lasting_id"].item()

    def delete_build(self):
        shutil.rmtree(self.folder / "build")

    def count_ledger_rows(self):
        return pl.read_parquet(self.folder / "build/ledger.parquet").height

    def build(self):
        """The stages that did work."""
        return runner.build(self.project)

    @property
    def project(self):
        return open_project(self.folder)

    @property
    def ledger(self):
        rows = pl.read_parquet(self.folder / "build/ledger.parquet").to_dicts()
        return {f"{row['source']}:{row['source_id']}": row for row in rows}

    @property
    def fates(self):
        return {copy: row["reason"] or row["outcome"] for copy, row in self.ledger.items()}

    @property
    def items(self):
        """Released items by id, with their `split` and the text of their `answer`."""
        return {
            item["id"]: item | {"split": file.stem, "answer": item["options"][item["correct_key"]]}
            for file in self.folder.glob("build/release/data/*/*.parquet")
            for item in pl.read_parquet(file).to_dicts()
        }

    @property
    def splits(self):
        return {id_: item["split"] for id_, item in self.items.items()}

    @property
    def checksum(self):
        return digest_path(self.folder / "build/release")
