"""Run page work on the Dask cluster that `[ocr] cluster` names.

Workers draw pages and make calls. The process that builds keeps the pace, the cap and state/, so they hold overall.
Units go out as plain functions, not as Prefect tasks, so workers need no Prefect server and get none of its settings.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from pipeline.project import Project
from schemas.errors import UserError

if TYPE_CHECKING:
    from distributed import Client

Done = TypeVar("Done")
CONNECT_SECONDS = 10
WORKER_SECONDS = 120


@contextmanager
def use_cluster(project: Project) -> Iterator[None]:
    """Send page work to the project's cluster, if it has one. It is contacted only when a stage has pages for it."""
    if not (address := project.settings.ocr.cluster):
        yield
        return
    from pipeline.pages.workers import install_cluster

    with install_cluster(partial(_connect, address, project)):
        yield


@contextmanager
def _connect(address: str, project: Project, threads: int) -> Iterator[Executor]:
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise UserError("[ocr] cluster needs the dask extra; run `make install EXTRAS=dask`.") from None
    from pipeline.pages.images import describe_worker

    with ExitStack() as stack:
        runner = stack.enter_context(DaskTaskRunner(address=address, client_kwargs={"timeout": CONNECT_SECONDS}))
        try:
            client = runner.client
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except OSError:
            raise UserError(f"No Dask scheduler with a worker answers at {address}; check [ocr] cluster.") from None
        for worker, found in client.run(describe_worker, project.folder, on_error="ignore").items():
            if found != describe_worker(project.folder):
                raise UserError(
                    f"The worker at {worker} must have the same imtihan as this machine, and see {project.folder}."
                )
        relay = _Relay(client, address, max(threads, 2 * sum(client.nthreads().values())))
        stack.callback(relay.shutdown, cancel_futures=True)
        yield relay


class _Relay(ThreadPoolExecutor):
    """An executor whose threads each send one unit of work to the cluster and wait for it.

    Dask's own executor waits for ever if the scheduler dies.
    """

    def __init__(self, client: "Client", address: str, threads: int) -> None:
        super().__init__(threads)
        self._client, self._address = client, address

    def submit(self, work: Callable[..., Done], /, *arguments: Any, **options: Any) -> Future[Done]:
        return super().submit(self._see_through, partial(work, *arguments, **options))

    def _see_through(self, unit: Callable[[], Done]) -> Done:
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        # A unit's own OSError, such as a full disk, must reach the user as it is.
        with suppress(KilledWorker, CancelledError, CommClosedError):
            # Otherwise Dask would treat a second attempt at a page as the first, and return the first result.
            future = self._client.submit(unit, pure=False) if self._client.status == "running" else None
            while future is not None and self._client.status == "running":
                with suppress(TimeoutError):
                    return future.result(CONNECT_SECONDS)
        raise UserError(f"The cluster at {self._address} lost its work; the replies so far are stored, so build again.")
