"""Run page work on the Dask cluster that `[ocr] cluster` names.

Workers draw pages and make calls. The process that builds keeps the pace, the cap and state/, so they hold overall.
Units go out as plain functions, not as Prefect tasks, so workers need no Prefect server and get none of its settings.
"""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, contextmanager
from functools import partial

from pipeline.project import Project
from schemas.errors import UserError

CONNECT_SECONDS = 10
WORKER_SECONDS = 120


@contextmanager
def use_cluster(project: Project) -> Iterator[None]:
    """The scheduler is not contacted until a stage has pages to work on."""
    if not (address := project.settings.ocr.cluster):
        yield
        return
    from pipeline.pages.workers import install_cluster

    with install_cluster(partial(_connect, address, project)):
        yield


@contextmanager
def _connect(address: str, project: Project) -> Iterator[Executor]:
    try:
        from distributed import KilledWorker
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
        try:
            # Dask would otherwise take a second attempt at a page for the first, and hand back its result.
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError):
            raise UserError(f"The cluster at {address} lost its work; the replies so far are stored.") from None
