"""What the benchmarks share: scratch space, whole-process timing with peak memory, and a table of results."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

ROOT = Path(__file__).parents[1]
COMMAND = str(Path(sys.executable).with_name("imtihan"))

# A child's peak memory starts from its parent's size, so a small parent stands between us and the command.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak, usage.ru_utime + usage.ru_stime)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True, order=True)
class Timing:
    """What some work took. Only a whole process has its peak memory and its CPU time measured."""

    seconds: float
    megabytes: float | None = None
    cpu_seconds: float = 0

    @property
    def in_cpu_time(self) -> "Timing":
        """The same with CPU seconds as its `seconds`, for a comparison on equal cores."""
        return Timing(self.cpu_seconds, self.megabytes)


@dataclass(frozen=True)
class Bench:
    """What a benchmark is given: a scratch folder, the real inputs, and a way to print a line of its table."""

    scratch: Path
    # A folder of real inputs that the repository cannot carry: urdummlu/, real/ and checks/.
    inputs: Path | None

    def make_folder(self) -> Path:
        """A new, empty folder."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def find(self, name: str) -> Path | None:
        """A real input, if it was supplied."""
        return self.inputs / name if self.inputs and (self.inputs / name).exists() else None

    def record(self, what: str, ours: Timing, baseline: str = "", theirs: Timing | None = None) -> None:
        """Print one line of the table. `baseline` says what `theirs` is."""
        memory = f"{ours.megabytes:,.0f}" if ours.megabytes else ""
        versus = f"{theirs.seconds:.4g} | {ours.seconds / theirs.seconds:.3g}" if theirs else " | "
        print(f"| {what} | {ours.seconds:.4g} | {memory} | {baseline} | {versus} |", flush=True)


def time_command(*command: object, rounds: int = 1, env: Mapping[str, str] | None = None) -> Timing:
    """The best of `rounds` runs of a whole process."""
    # An installed program has its bytecode, so the command may keep it whatever the shell says.
    timings, variables = [], {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(env or {})}
    for _ in range(rounds):
        arguments = [sys.executable, "-c", MEASURE, *map(str, command)]
        done = subprocess.run(arguments, capture_output=True, text=True, env=variables)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        seconds, peak, cpu_seconds = map(float, done.stdout.split())
        timings.append(Timing(seconds, peak / 1e6, cpu_seconds))
    return min(timings)


def time_call(work: Callable[[], object], rounds: int = 1) -> Timing:
    """The best of `rounds` calls in this process."""
    timings = []
    for _ in range(rounds):
        start = perf_counter()
        work()
        timings.append(Timing(perf_counter() - start))
    return min(timings)
