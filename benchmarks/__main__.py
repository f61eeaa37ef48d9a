"""Run the benchmarks and print a Markdown table for each."""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
parser.add_argument("--inputs", type=Path, help="a folder of real inputs; see docs/figures.md")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(NAMES):
    parser.error(f"there is no benchmark named {min(unknown)}")

for name in arguments.names or NAMES:
    print(f"\n### {name}\n\n| what | seconds | peak MB | baseline | its seconds | ours / baseline |")
    print("|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = arguments.inputs and arguments.inputs.resolve()
        import_module(f"benchmarks.bench_{name}").run(Bench(Path(scratch), inputs))
