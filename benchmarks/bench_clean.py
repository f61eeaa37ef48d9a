"""`clean` beside the fastest recipe from PyPI, and on crowds that make naive matching quadratic."""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import COMMAND, Bench, Timing, time_command
from benchmarks.projects import grow_rows

LETTERS = "ابپتٹجچحخدڈرزسشصطعغفقکگلمنوہی"
Row = tuple[str, list[str]]


def _invent(dice: random.Random, words: int) -> str:
    return " ".join("".join(dice.choices(LETTERS, k=dice.randint(3, 7))) for _ in range(words))


CROWDS: dict[str, Callable[[random.Random], Row]] = {
    "one stem": lambda dice: ("کون سا لفظ باقیوں سے مختلف ہے؟", [_invent(dice, 1) for _ in range(4)]),
    "one set of options": lambda dice: (f"{_invent(dice, 4)} کی تعداد کتنی ہے؟", ["1", "2", "3", "4"]),
    "one template and its options": lambda dice: (
        f"{_invent(dice, 1)} کے پودے میں کتنے پتے ہیں؟",
        ["1", "2", "3", "4"],
    ),
}


def _write_crowd(bench: Bench, invent: Callable[[random.Random], Row], size: int) -> Path:
    path, dice = bench.make_folder() / "crowd.jsonl", random.Random(0)
    with path.open("w", encoding="utf-8") as lines:
        for number in range(size):
            question, options = invent(dice)
            # Every row has a key, so where the options are the same, all rows also share an answer.
            row = {"id": number, "question": question, "options": options, "answer": "A"}
            print(json.dumps(row, ensure_ascii=False), file=lines)
    return path


def run(bench: Bench) -> None:
    output = bench.scratch / "out.jsonl"

    def time_clean(rows: Path, rounds: int = 1) -> Timing:
        return time_command(COMMAND, "clean", rows, "--language", "ur", "-o", output, rounds=rounds)

    for size, rounds in ((28_000, 3), (280_000, 1)):
        if (peer := bench.find("checks/peer.py")) and (rows := grow_rows(bench, size)):
            theirs = time_command(sys.executable, peer, rows, output, rounds=rounds)
            ours, what, baseline = time_clean(rows, rounds), f"clean, {size:,} rows", "ftfy, rensa and rapidfuzz"
            bench.record(what, ours, baseline, theirs)
            bench.record(f"{what}, in CPU time", ours.in_cpu_time, baseline, theirs.in_cpu_time)
    for name, invent in CROWDS.items():
        small, large = (time_clean(_write_crowd(bench, invent, size)) for size in (5_000, 50_000))
        bench.record(f"clean, 50,000 rows with {name}", large, "5,000 such rows", small)
