"""A small project, and people who work on it through the app."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import polars as pl
from fastapi.testclient import TestClient
from selectolax.lexbor import LexborHTMLParser

from pipeline.annotation.app.server import make_app
from pipeline.annotation.links import issue_links
from pipeline.annotation.store.connection import open_store, read_rows
from pipeline.project import open_project
from pipeline.runner import build
from schemas.tables import LETTERS
from tests.helpers import COMMAND, find_free_port, write_jsonl


def make_sum(number, answer=None, subject="mathematics", **more):
    """Its id is `number`, and its first option is right."""
    options = [str(number + 100 + step) for step in (0, 1000, 2000, 3000)]
    question = f"{number} اور 100 کا مجموعہ کتنا ہوتا ہے؟"
    return {"id": str(number), "question": question, "options": options, "answer": answer, "subject": subject} | more


def write_project(folder, sources, annotation='annotators = ["ali", "sara"]', verify=(), profile="urdu"):
    settings = f'name = "demo"\nprofile = "{profile}"\n'
    for name, rows in sources.items():
        write_jsonl(folder / f"{name}.jsonl", rows)
        settings += f'[[sources]]\nname = "{name}"\nadapter = "table"\npath = "{name}.jsonl"\n'
        settings += f"verify = {json.dumps(name in verify)}\n"
    (folder / "project.toml").write_text(f"{settings}[annotation]\n{annotation}\n", encoding="utf-8")
    return folder


def edit_settings(folder, old, new):
    file = folder / "project.toml"
    assert old in file.read_text(encoding="utf-8")
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def query(folder, sql):
    with open_store(open_project(folder)) as store:
        return read_rows(store, sql)


def rebuild(folder):
    """Build, and return each released item's answer and key basis, by id."""
    project = open_project(folder)
    build(project)
    rows = [row for file in project.release.glob("data/*/*.parquet") for row in pl.read_parquet(file).to_dicts()]
    return {row["id"]: (row["options"][row["correct_key"]], row["provenance"]["key_basis"]) for row in rows}


def read_reasons(folder):
    ledger = pl.read_parquet(open_project(folder).ledger)
    return dict(ledger.select(pl.format("{}:{}", "source", "source_id"), "reason").rows())


class Team:
    def __init__(self, folder):
        self.folder, self.project = folder, open_project(folder)
        self.tokens = issue_links(self.project)
        self.client = TestClient(make_app(self.project))

    def get(self, person, address, **params):
        return self.client.get(f"/{self.tokens[person]}/{address}", params=params)

    def post(self, person, address, **body):
        return self.client.post(f"/{self.tokens[person]}/{address}", json=body)

    def list_questions(self, person):
        batches = self.get(person, "batches").json()
        return [one for batch in batches for one in self.get(person, "batch", name=batch["name"]).json()["questions"]]

    def find(self, person, number):
        [found] = [one for one in self.list_questions(person) if one["question"].startswith(f"{number} ")]
        return found

    def vote(self, person, number, answer, **more):
        """`answer` is an option's text, "unsure" or None."""
        one = self.find(person, number)
        choice = LETTERS[one["options"].index(answer)] if answer in one["options"] else answer
        body = {"ticket": one["ticket"], "revision": one["revision"] + 1, "choice": choice} | more
        reply = self.post(person, "vote", **body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def read_page(self, address, **params):
        reply = self.get("coordinator", address, **params)
        assert reply.status_code == 200, reply.text
        return LexborHTMLParser(reply.text)

    def open_case(self, copy):
        """What the case's page sends with a ruling on this copy."""
        page, (source, source_id) = self.read_page("case", copy=copy), copy.split(":")
        digest = page.css_first(f'[data-copy="{copy}"]').attributes["data-digest"]
        seen = page.css_first("#ruling").attributes["data-seen"] or ""
        return {"source": source, "source_id": source_id, "digest": digest, "seen": seen}

    def rule(self, copy, choice, **more):
        return self.post("coordinator", "rule", **self.open_case(copy) | {"choice": choice} | more)

    def decide_pair(self, a, b, same, **more):
        seen = self.read_page("pair", a=a, b=b).css_first("#pair").attributes["data-seen"] or ""
        return self.post("coordinator", "pair", a=a, b=b, same=same, **{"seen": seen} | more)

    def list_ids(self, address, **params):
        """The ids that one of the coordinator's lists shows."""
        return [node.text() for node in self.read_page(address, **params).css(".id")]


@contextmanager
def run_server(folder, port=None, *options):
    """The real command. Yields its process, and the links that it printed."""
    port, printed = port or find_free_port(), folder / "links.txt"
    with printed.open("w") as out, (folder / "log.txt").open("a") as log:
        command = [COMMAND, "annotate", folder, "--port", str(port), *options]
        server = subprocess.Popen(command, stdout=out, stderr=log)
    try:
        while True:
            assert server.poll() is None, (folder / "log.txt").read_text()
            with suppress(httpx.TransportError):
                httpx.get(f"http://127.0.0.1:{port}/", trust_env=False)
                break
            time.sleep(0.1)
        yield server, dict(line.split() for line in printed.read_text(encoding="utf-8").splitlines())
    finally:
        server.kill()
        server.wait()
