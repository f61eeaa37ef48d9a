"""Make Cancel in the UI stop the build. The UI only changes the run's state, so the build has to look at it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.exceptions import ObjectNotFound

from pipeline.util.stopping import request_stop

SECONDS_BETWEEN_LOOKS = 0.25


def is_cancelled(run: UUID) -> bool:
    """Whether someone has cancelled the run, or deleted it."""
    with get_client(sync_client=True) as client:
        return _is_cancelled(client, run)


@contextmanager
def watching_for_cancel(run: UUID) -> Iterator[None]:
    """While the block runs, Cancel interrupts it as Ctrl-C would."""
    done = threading.Event()

    def watch() -> None:
        with get_client(sync_client=True) as client:
            while not done.wait(SECONDS_BETWEEN_LOOKS):
                with suppress(httpx.HTTPError):
                    if _is_cancelled(client, run) and not done.is_set():
                        return request_stop()
        return None

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _is_cancelled(client: SyncPrefectClient, run: UUID) -> bool:
    try:
        state = client.read_flow_run(run).state
    except ObjectNotFound:
        return True
    return state is not None and (state.is_cancelling() or state.is_cancelled())
