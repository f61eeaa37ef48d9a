"""Run a stage: skip it if nothing that it depends on has changed, else call it, check it and store what it gave."""

import os
from functools import cache
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from time import perf_counter

from normalization.profiles import describe_profile
from pipeline.execution import execute
from pipeline.plan import make_plan
from pipeline.project import Project, lock_project
from pipeline.stages.stage import Stage
from pipeline.tables.receipts import Receipt, locate_table, read_receipt
from pipeline.util.files import digest_path, digest_value
from pipeline.util.terminal import say

CODE = Path(__file__).parents[1]
# The libraries whose upgrade can change a result.
LIBRARIES = ("ftfy", "polars", "pyarrow", "pymupdf", "rapidfuzz", "selectolax")


def build(project: Project) -> list[str]:
    """Run the plan, and return the names of the stages that had work to do."""
    with lock_project(project):
        return [stage.name for stage in make_plan(project) if run_stage(project, stage)[1]]


def run_stage(project: Project, stage: Stage) -> tuple[Receipt, bool]:
    """Run the stage unless it can be skipped. Return its receipt, and whether it ran.

    The caller holds the lock and has run the earlier stages.
    """
    earlier = read_receipts(project, before=stage)
    fingerprint = _fingerprint(project, stage, earlier)
    receipt = read_receipt(project, stage.name)
    if receipt and _can_skip(project, stage, receipt, fingerprint):
        say(f"{stage.name:<12} {receipt.count.kept:>9,} {receipt.count.unit:<5}  unchanged")
        return receipt, False

    start = perf_counter()
    receipt = execute(project, stage, earlier, fingerprint)
    say(f"{stage.name:<12} {receipt.count.kept:>9,} {receipt.count.unit:<5}  {perf_counter() - start:.1f} s")
    return receipt, True


def find_outdated(project: Project) -> Stage | None:
    """The first stage that would give something new if the project were built now."""
    earlier: list[Receipt] = []
    for stage in make_plan(project):
        receipt = read_receipt(project, stage.name)
        if not receipt or not _is_unchanged(project, stage, receipt, _fingerprint(project, stage, earlier)):
            return stage
        earlier.append(receipt)
    return None


def read_receipts(project: Project, before: Stage | None = None) -> list[Receipt]:
    """The receipts of the stages that have run, in order. With `before`, only those ahead of that stage."""
    stages = takewhile(lambda stage: stage != before, make_plan(project))
    return [receipt for stage in stages if (receipt := read_receipt(project, stage.name))]


def _is_unchanged(project: Project, stage: Stage, receipt: Receipt, fingerprint: str) -> bool:
    """Whether the stage's inputs, and what it wrote outside its own folder, are as they were when it ran."""
    return receipt.fingerprint == fingerprint and receipt.written == digest_value(stage.writes(project))


def _can_skip(project: Project, stage: Stage, receipt: Receipt, fingerprint: str) -> bool:
    """Whether the stage's stored result can be used again.

    The last run must have finished its work, its inputs and outputs must be unchanged, and the stage must not ask to
    run again, as `collect` does for a refresh.
    """
    return (
        receipt.final
        and _is_unchanged(project, stage, receipt, fingerprint)
        and all(digest_path(locate_table(project, stage.name, name)) == was for name, was in receipt.tables.items())
        and not stage.reruns(project, receipt.count.held)
    )


def _fingerprint(project: Project, stage: Stage, earlier: list[Receipt]) -> str:
    """One digest of all that the stage's result depends on: tables, settings, the profile and the code."""
    inputs: dict[str, object] = {name: digest for receipt in earlier for name, digest in receipt.tables.items()}
    # A stage that takes `verdicts` may also open any earlier table, as the report does, so it depends on all of them.
    inputs["verdicts"] = [receipt.tables for receipt in earlier]
    inputs["funnel"] = [receipt.count for receipt in earlier]
    return digest_value(
        {
            "inputs": [inputs.get(name) for name in stage.takes],
            "reads": stage.reads(project),
            "profile": describe_profile(project.settings.profile, project.folder),
            "code": _digest_code(),
        }
    )


@cache
def _digest_code() -> str:
    """A digest of the size and time of our code files and of LIBRARIES. Any edit or new install changes it."""
    files = [spec.origin for name in LIBRARIES if (spec := find_spec(name)) and spec.origin]
    for package in ("schemas", "normalization", "pipeline"):
        for folder, _, names in os.walk(CODE / package):
            if not folder.endswith("__pycache__"):
                files += [f"{folder}/{name}" for name in names]
    return digest_value([((status := Path(file).stat()).st_size, status.st_mtime_ns) for file in sorted(files)])
