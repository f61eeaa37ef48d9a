"""Start the runs that are retried in the UI, and close those whose process has died.

Prefect's own `serve` kills a run that it stops, which loses the model calls in flight. Here each run has a process
that is asked to stop, and is waited for.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import UUID

import httpx
from filelock import Timeout
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.states import Cancelled, Crashed, Pending

from flows.deployment import execute_run, lock_run, register_deployment
from pipeline.util.stopping import request_stop, stopping_gently
from pipeline.util.terminal import phrase_count, say

SECONDS_BETWEEN_LOOKS = 1
# A run is Pending from its creation until its process has taken its lock.
TIME_TO_START = timedelta(minutes=2)
UNFINISHED = FlowRunFilter.model_validate(
    {"state": {"type": {"any_": [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]}}}
)
DIED = "The build's process ended without a word, as when it is killed. What was finished is kept; choose Retry."


def serve_retries() -> None:
    """Work until interrupted. Then stop the runs that were started here, and wait for them."""
    deployment = register_deployment()
    started: dict[UUID, subprocess.Popen[bytes]] = {}
    try:
        with get_client(sync_client=True) as client:
            while True:
                started = {run: process for run, process in started.items() if process.poll() is None}
                with suppress(httpx.HTTPStatusError):  # The database can be busy.
                    for due in client.get_scheduled_flow_runs_for_deployments([deployment], datetime.now(UTC)):
                        if due.id not in started:
                            client.set_flow_run_state(due.id, Pending(), force=True)
                            started[due.id] = _start_process(due.id)
                    for run in client.read_flow_runs(flow_run_filter=UNFINISHED):
                        if run.id not in started:
                            _close_if_dead(client, run)
                time.sleep(SECONDS_BETWEEN_LOOKS)
    finally:
        _stop_processes([process for process in started.values() if process.poll() is None])


def _start_process(run: UUID) -> subprocess.Popen[bytes]:
    # In a session of its own, it does not get the terminal's Ctrl-C on top of our request to stop.
    command = [sys.executable, "-P", "-m", __name__, str(run)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


def _stop_processes(processes: list[subprocess.Popen[bytes]]) -> None:
    if not processes:
        return
    try:
        for process in processes:
            assert process.stdin
            process.stdin.close()
        say(f"Stopping {phrase_count(len(processes), 'build')}, and keeping what is paid for. Ctrl-C stops at once.")
        for process in processes:
            process.wait()
    finally:
        for process in processes:
            process.kill()


def _close_if_dead(client: SyncPrefectClient, run: FlowRun) -> None:
    if run.state and run.state.is_pending() and datetime.now(UTC) - run.state.timestamp < TIME_TO_START:
        return
    with suppress(Timeout), lock_run(run.id).acquire(blocking=False):
        # It may have ended properly since the list was read.
        state = client.read_flow_run(run.id).state
        if state and not state.is_final() and not state.is_scheduled():
            client.set_flow_run_state(run.id, Cancelled() if state.is_cancelling() else Crashed(message=DIED), True)


def _work(run: UUID) -> None:
    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # Returns when the parent closes the pipe, or dies.
        request_stop()

    with suppress(KeyboardInterrupt), stopping_gently(), get_client(sync_client=True) as client:
        threading.Thread(target=stop_with_parent, daemon=True).start()
        execute_run(client.read_flow_run(run))


if __name__ == "__main__":
    _work(UUID(sys.argv[1]))
