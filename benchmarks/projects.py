"""Projects to time: copies of the samples and the real corpus, and grown corpora with made-up votes."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import COMMAND, ROOT, Bench, Timing, time_command

SUBJECTS = ("biology", "chemistry", "civics", "economics", "geography", "mathematics", "physics", "urdu literature")
GROWN = """
name = "grown"
profile = "urdu"
[[sources]]
name = "grown"
adapter = "table"
path = "rows.jsonl"
[annotation]
annotators = ["a", "b"]
assignments = "assignments.csv"
votes = "votes.jsonl"
"""


def copy_project(bench: Bench, project: Path) -> Path:
    unbuilt = shutil.ignore_patterns("build", "state")
    return shutil.copytree(project, bench.make_folder() / "project", ignore=unbuilt, copy_function=shutil.copyfile)


def build_usual(bench: Bench) -> tuple[str, Path, Timing]:
    """The real corpus if it was supplied, else the sample: its name, a built copy, and what the build took."""
    real = bench.find("urdummlu")
    folder = copy_project(bench, real or ROOT / "data/sample")
    return "real corpus" if real else "sample", folder, time_command(COMMAND, "build", folder, "--direct")


def grow_rows(bench: Bench, size: int) -> Path | None:
    """The real corpus grown to `size` rows, a tenth of them planted near-copies."""
    script, path = bench.find("checks/grow.py"), bench.scratch / f"grown-{size}.jsonl"
    if script and not path.exists():
        subprocess.run([sys.executable, "-B", script, str(size), path], check=True)
    return script and path


def grow_project(bench: Bench, size: int) -> Path | None:
    """Every unkeyed row has two votes, which agree nine times in ten."""
    if not (grown := grow_rows(bench, size)):
        return None
    folder, dice = bench.make_folder(), random.Random(0)
    (folder / "project.toml").write_text(GROWN)
    with (
        grown.open(encoding="utf-8") as lines,
        (folder / "rows.jsonl").open("w", encoding="utf-8") as rows,
        (folder / "assignments.csv").open("w") as seats,
        (folder / "votes.jsonl").open("w") as votes,
    ):
        seats.write("batch,source,source_id,first,second\n")
        for number, row in enumerate(map(json.loads, lines)):
            print(json.dumps(row | {"subject": dice.choice(SUBJECTS)}, ensure_ascii=False), file=rows)
            if row["answer"] is None and 0 < len(row["options"]) <= 5:
                seat = {"batch": f"b{number // 80}", "source": "grown", "source_id": row["id"]}
                print(*seat.values(), "a", "b", sep=",", file=seats)
                choice = "ABCDE"[row["options"].index(min(row["options"]))]
                for annotator, letter in (("a", choice), ("b", choice if dice.random() < 0.9 else "unsure")):
                    print(json.dumps(seat | {"annotator": annotator, "choice": letter}), file=votes)
    return folder
