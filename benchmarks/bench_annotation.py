"""The annotation app over HTTP: on the sample, on the real corpus, and with ten times its assignments and votes."""

import csv
import json
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count, cycle
from pathlib import Path
from statistics import median
from typing import Any

import httpx

from benchmarks.harness import COMMAND, ROOT, Bench, Timing, time_call, time_command
from benchmarks.projects import copy_project
from tests.pipeline.annotation.team import run_server

VOTES, LOOKS = 200, 7
PAGES = ("", "agreement", "queue", "case", "duplicates", "decisions")
SEARCHES = {"queue": {"q": "کون سا"}, "duplicates": {"q": "کون سا"}}


def run(bench: Bench) -> None:
    sample, real = ROOT / "data" / "sample", bench.find("urdummlu")
    folders = {"sample": copy_project(bench, sample)} | ({"real corpus": copy_project(bench, real)} if real else {})
    folders["real corpus x10" if real else "sample x10"] = _multiply(copy_project(bench, real or sample), 10)
    for folder in folders.values():
        time_command(COMMAND, "build", folder, "--direct")
    measure(bench, folders)


def measure(bench: Bench, folders: dict[str, Path]) -> None:
    """The projects take turns, so that a busy moment on the machine costs them alike."""
    with ExitStack() as stack:
        client = stack.enter_context(httpx.Client(trust_env=False, timeout=120))
        users = {name: User(client, stack.enter_context(run_server(folder))[1]) for name, folder in folders.items()}
        tasks: dict[str, tuple[int, Callable[[User], Timing]]] = {
            "a vote": (VOTES, lambda user: time_call(user.vote)),
            "a vote and the next question's whole batch": (VOTES, lambda user: time_call(user.vote_and_load)),
            "an annotator's list of batches": (LOOKS, lambda user: time_call(user.list_batches)),
        }
        for page in PAGES:
            tasks[f"{page or 'progress'} page after a new vote"] = LOOKS, partial(User.time_page, page=page)
        for page, search in SEARCHES.items():
            tasks[f"a search of the {page} after a new vote"] = LOOKS, partial(User.time_page, page=page, **search)
        for what, (rounds, task) in tasks.items():
            turns = [[task(user).seconds for user in users.values()] for _ in range(rounds)]
            baseline, *others = (Timing(median(seconds)) for seconds in zip(*turns, strict=True))
            for name, timing in zip(list(users)[1:], others, strict=True):
                bench.record(f"{what}: {name}", timing, "the sample", baseline)


class User:
    """Works as the first annotator, on their largest batch, and as the coordinator."""

    def __init__(self, client: httpx.Client, links: dict[str, str]) -> None:
        self.client, self.desk, self.link = client, links.pop("coordinator"), next(iter(links.values()))
        self.batch = max(self.list_batches(), key=lambda batch: batch["size"])["name"]
        self.revisions = count(1)
        self.questions = cycle(self.load_batch().json()["questions"])
        client.get(self.desk).raise_for_status()

    def list_batches(self) -> list[dict[str, Any]]:
        return self.client.get(self.link + "batches").raise_for_status().json()

    def load_batch(self) -> httpx.Response:
        return self.client.get(self.link + "batch", params={"name": self.batch}).raise_for_status()

    def vote(self) -> None:
        body = {"ticket": next(self.questions)["ticket"], "revision": next(self.revisions), "choice": "A"}
        self.client.post(self.link + "vote", json=body).raise_for_status()

    def vote_and_load(self) -> None:
        # The page loads a batch once for all its questions. Here each vote pays for the whole of it.
        self.vote()
        self.load_batch()

    def time_page(self, page: str, **search: str) -> Timing:
        self.vote()
        return time_call(lambda: self.client.get(self.desk + page, params=search).raise_for_status())


def _multiply(folder: Path, times: int) -> Path:
    """Repeat the exam items, each round with its own numbers, and their assignments and votes with them."""

    def rename(row: dict[str, str], round_: int) -> dict[str, str]:
        return row | {name: f"{row[name]}-{round_}" for name in ("id", "source_id", "batch") if name in row}

    for name in ("exams.jsonl", "votes.jsonl"):
        rows = [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
        with (folder / name).open("a", encoding="utf-8") as file:
            for round_ in range(1, times):
                for row in rows:
                    own = {"question": f"{row['question']} {round_}00"} if "question" in row else {}
                    file.write(json.dumps(rename(row, round_) | own, ensure_ascii=False) + "\n")
    with (folder / "assignments.csv").open("r+", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
        csv.DictWriter(file, list(rows[0])).writerows(rename(row, n) for n in range(1, times) for row in rows)
    return folder
