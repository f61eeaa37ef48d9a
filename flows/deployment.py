"""Run the flow as a deployment's run, since the UI offers Retry only for those."""

import os
import time
from pathlib import Path
from typing import Any
from uuid import UUID

from filelock import FileLock
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.objects import FlowRun, State
from prefect.deployments.runner import RunnerDeployment
from prefect.events.worker import EventsWorker
from prefect.exceptions import Abort
from prefect.flow_engine import run_flow
from prefect.logging.handlers import APILogWorker
from prefect.states import Cancelled, Pending
from prefect.types.entrypoint import EntrypointType

from flows.build import STARTED, STOPPED, build_release

RECORDING_SECONDS = 15


def register_deployment() -> UUID:
    """Tell the server about the flow, and give the deployment's id."""
    described = RunnerDeployment.from_flow(build_release, name="local", entrypoint_type=EntrypointType.MODULE_PATH)
    deployment = described.apply()
    assert isinstance(deployment, UUID)
    return deployment


def create_run(name: str, parameters: dict[str, Any]) -> FlowRun:
    """A new run for this process. It is Pending, and not Scheduled, or an open `imtihan ui` would start it too."""
    deployment = register_deployment()
    with get_client(sync_client=True) as client:
        return client.create_flow_run_from_deployment(deployment, parameters=parameters, name=name, state=Pending())


def lock_run(run: UUID) -> FileLock:
    """The lock that a run's process holds. If it is free while the run is Running, that process has died."""
    return FileLock(Path(os.environ["PREFECT_HOME"], "runs", f"{run}.lock"))


def execute_run(run: FlowRun) -> State[Any]:
    """Run in this process, and return once the server has recorded the run."""
    with lock_run(run.id):
        try:
            state = run_flow(build_release, flow_run=run, return_type="state")
        except Abort:
            # Cancel came just before the start or the end, so the server refused the run's next state.
            state = Cancelled(message=STOPPED)
            with get_client(sync_client=True) as client:
                client.set_flow_run_state(run.id, state, force=True)
        finally:
            EventsWorker.drain_all(timeout=RECORDING_SECONDS)
            APILogWorker.drain_all(timeout=RECORDING_SECONDS)
    assert isinstance(state, State)
    _wait_for_records(run.id)
    return state


def _wait_for_records(run: UUID) -> None:
    """Wait until the server has recorded every task run. They reach its database a moment after they end."""
    deadline = time.monotonic() + RECORDING_SECONDS
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            tasks = client.read_task_runs(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[run])))
            if len([task for task in tasks if task.state and task.state.is_final()]) >= len(STARTED):
                return
            time.sleep(0.05)
