"""The annotation app over HTTP: on the sample, on the real corpus, and with ten times its assignments and votes."""

import csv
import json
import shutil
from itertools import cycle
from pathlib import Path
from statistics import median

import httpx

from benchmarks.harness import COMMAND, ROOT, Bench, Timing, time_call, time_command
from pipeline.annotation.store import open_store
from pipeline.project import open_project
from tests.pipeline.annotation.team import run_server

VOTES, LOOKS = 200, 5
PAGES = ("", "agreement", "queue", "case", "duplicates")


def run(bench: Bench) -> None:
    sample = ROOT / "data" / "sample"
    real = bench.find("urdummlu")
    name = "real corpus" if real else "sample"
    folders = {"sample": _copy(sample, bench), name: _copy(real or sample, bench)}
    folders[f"{name} x10"] = _multiply(_copy(real or sample, bench), 10)
    baselines: dict[str, Timing] = {}
    for size, folder in folders.items():
        time_command(COMMAND, "build", folder, "--direct")
        with open_store(open_project(folder)) as store:
            [[votes]] = store.execute("SELECT count(*) FROM votes")
        with run_server(folder) as (_, links), httpx.Client(trust_env=False, timeout=120) as client:
            for what, timing in _measure(client, links).items():
                baseline = baselines.setdefault(what, timing)
                bench.record(f"{what}: {size}, {votes:,} votes", timing, "the sample", baseline)


def _measure(client: httpx.Client, links: dict[str, str]) -> dict[str, Timing]:
    desk, link = links.pop("coordinator"), next(iter(links.values()))

    def get(address: str, **params: str) -> httpx.Response:
        return client.get(address, params=params or None).raise_for_status()

    batch = max(get(link + "batches").json(), key=lambda batch: batch["size"])
    questions = cycle(get(link + "batch", name=batch["name"]).json()["questions"])

    def vote() -> None:
        body = {"ticket": next(questions)["ticket"], "revision": 1, "choice": "A"}
        client.post(link + "vote", json=body).raise_for_status()

    def vote_and_load() -> None:
        # The page loads a batch once for all its questions. Here each vote pays for the whole of it.
        vote()
        get(link + "batch", name=batch["name"])

    def look_after_vote(page: str) -> Timing:
        vote()
        return time_call(lambda: get(desk + page))

    timings = {
        "a vote": [time_call(vote) for _ in range(VOTES)],
        "a vote and the next question's batch": [time_call(vote_and_load) for _ in range(VOTES)],
        "an annotator's list of batches": [time_call(lambda: get(link + "batches")) for _ in range(LOOKS)],
        "the coordinator's first page": [time_call(lambda: get(desk))],
    }
    for page in PAGES:
        timings[f"{page or 'progress'} page, after a new vote"] = [look_after_vote(page) for _ in range(LOOKS)]
    return {what: Timing(median(timing.seconds for timing in times)) for what, times in timings.items()}


def _copy(project: Path, bench: Bench) -> Path:
    folder = bench.make_folder()
    for file in filter(Path.is_file, project.iterdir()):
        shutil.copyfile(file, folder / file.name)
    return folder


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
