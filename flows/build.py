"""The build as a Prefect flow: one named task for each stage.

Prefect caches nothing here. The runner knows what is unchanged, so a Retry, like a new run, works only from the
first stage that failed or whose inputs changed.
"""

from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from prefect.states import Cancelled, Completed

from flows.cancelling import is_cancelled, watching_for_cancel
from flows.cluster import use_cluster
from flows.run_log import logging_to_run
from pipeline.commands.summary import format_summary, summarize, tabulate_funnel
from pipeline.plan import make_plan
from pipeline.project import Project, Request, lock_project, open_project
from pipeline.runner import read_receipts, run_stage
from pipeline.stages import publish
from pipeline.stages.stage import Stage
from pipeline.util.stopping import stopping_gently
from pipeline.util.terminal import LOG

STOPPED = "The build was stopped. What was finished is kept; choose Retry, or build again, to go on."

# The tasks that this process has started, so that it can wait for the server to record them all.
STARTED: list[str] = []


@flow(name="build-release", persist_result=False)
def build_release(
    folder: str,
    refresh: bool = False,
    repo: str | None = None,
    version: str | None = None,
    public: bool = False,
    partial: bool = False,
) -> State[Any]:
    """Build the imtihan project in `folder`, and publish it if `repo` and `version` are given."""
    run = flow_run.id
    with logging_to_run(run):
        try:
            with stopping_gently(), watching_for_cancel(run):
                _run_plan(open_project(Path(folder), Request(refresh, repo, version, public, partial=partial)))
        except KeyboardInterrupt:
            LOG.warning(STOPPED)
            return Cancelled(message=STOPPED)
    return Completed()


def _run_plan(project: Project) -> None:
    with lock_project(project), use_cluster(project):
        previous = None
        for stage in make_plan(project):
            # A published version is permanent, so do not wait for the watcher's next look.
            if stage is publish.STAGE and is_cancelled(flow_run.id):
                raise KeyboardInterrupt
            try:
                previous = _run_task(project, stage, previous)
            except Exception:
                _record_counts(project, before=stage)
                raise
        _record_counts(project)


def _run_task(project: Project, stage: Stage, previous: State[Any] | None) -> State[Any]:
    @task(name=stage.name, task_run_name=stage.name, cache_policy=NO_CACHE, persist_result=False)
    def run() -> State[Any]:
        try:
            receipt, worked = run_stage(project, stage)
        except KeyboardInterrupt:
            return Cancelled(message=STOPPED)
        # A skipped stage's notes are from an earlier run, so only the run's summary shows them.
        for note in receipt.notes if worked else ():
            LOG.info("%s", note)
        return Completed(
            name="Completed" if worked else "Cached", message=f"{receipt.count.kept:,} {receipt.count.unit}"
        )

    STARTED.append(stage.name)
    state: State[Any] = run(wait_for=[previous], return_state=True)
    if state.is_cancelled():
        raise KeyboardInterrupt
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
