"""The build as a Prefect flow: one named task for each stage.

Prefect caches nothing here. The runner knows what is unchanged, so a Retry, like a new run, works only from the
first stage that failed or whose inputs changed.
"""

from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.states import Completed

from flows.cluster import use_cluster
from pipeline.commands.summary import format_summary, summarize, tabulate_funnel
from pipeline.plan import Stage, make_plan
from pipeline.project import Project, Request, lock_project, open_project
from pipeline.runner import read_receipts, run_stage

# The tasks that this process has started, so that it can wait for the server to record them all.
STARTED: list[str] = []


@flow(name="build-release", persist_result=False)
def build_release(
    folder: str, refresh: bool = False, repo: str | None = None, version: str | None = None, public: bool = False
) -> None:
    """Build the imtihan project in `folder`, and publish it if `repo` and `version` are given."""
    project = open_project(Path(folder), Request(refresh, repo, version, public))
    with lock_project(project), use_cluster(project):
        previous = None
        for stage in make_plan(project):
            try:
                previous = _run_task(project, stage, previous)
            except Exception:
                _record_counts(project, before=stage)
                raise
        _record_counts(project)


def _run_task(project: Project, stage: Stage, previous: State[Any] | None) -> State[Any]:
    @task(name=stage.name, task_run_name=stage.name, cache_policy=NO_CACHE, persist_result=False)
    def run() -> State[Any]:
        receipt, worked = run_stage(project, stage)
        for note in receipt.notes:
            get_run_logger().warning("%s", note)
        return Completed(
            name="Completed" if worked else "Cached", message=f"{receipt.count.kept:,} {receipt.count.unit}"
        )

    STARTED.append(stage.name)
    state: State[Any] = run(wait_for=[previous], return_state=True)
    state.result()
    return state


def _record_counts(project: Project, before: Stage | None = None) -> None:
    summary = summarize(project, read_receipts(project, before))
    if summary["funnel"]:
        create_table_artifact(tabulate_funnel(summary), key="stage-counts", description="What each stage kept.")
    if not before:
        # An indented block is literal text, whatever a source's labels contain.
        text = "".join(f"    {line}\n" for line in format_summary(summary).splitlines())
        create_markdown_artifact(text, key="summary", description="What is held, and the next step.")
