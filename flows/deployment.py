"""Run the flow as a deployment's run, since the UI offers Retry only for those."""

import time
from typing import Any
from uuid import UUID

from prefect import get_client, serve
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.objects import State
from prefect.deployments.runner import RunnerDeployment
from prefect.events.worker import EventsWorker
from prefect.flow_engine import run_flow
from prefect.logging.handlers import APILogWorker
from prefect.states import Pending
from prefect.types.entrypoint import EntrypointType

from flows.build import STARTED, build_release

RECORDING_SECONDS = 15


def _describe_deployment() -> RunnerDeployment:
    return RunnerDeployment.from_flow(build_release, name="local", entrypoint_type=EntrypointType.MODULE_PATH)


def run_here(name: str, parameters: dict[str, Any]) -> State[Any]:
    """Run in this process, and return once the server has recorded the run."""
    deployment = _describe_deployment().apply()
    assert isinstance(deployment, UUID)
    with get_client(sync_client=True) as client:
        # Pending, not Scheduled, or an open `imtihan ui` would start it too.
        run = client.create_flow_run_from_deployment(deployment, parameters=parameters, name=name, state=Pending())
    try:
        state = run_flow(build_release, flow_run=run, return_type="state")
    finally:
        EventsWorker.drain_all(timeout=RECORDING_SECONDS)
        APILogWorker.drain_all(timeout=RECORDING_SECONDS)
    assert isinstance(state, State)
    _wait_for_records(run.id)
    return state


def _wait_for_records(run: UUID) -> None:
    """Task runs reach the database as events, a moment after they end."""
    deadline = time.monotonic() + RECORDING_SECONDS
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            tasks = client.read_task_runs(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[run])))
            if len([task for task in tasks if task.state and task.state.is_final()]) >= len(STARTED):
                return
            time.sleep(0.05)


def serve_retries() -> None:
    """Start each run that is retried or created in the UI, until interrupted."""
    serve(_describe_deployment(), pause_on_shutdown=False, print_starting_message=False)
