"""What the command line calls: start whatever Prefect needs on loopback, do the work, and stop it again."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from flows.environment import prepare_environment
from flows.server import Server, choose_port, start_server
from pipeline.project import Project
from pipeline.util.stopping import stopping_gently
from pipeline.util.terminal import say
from schemas.errors import UserError


def build_with_prefect(project: Project) -> None:
    """Build as a recorded run. It has a server of its own, so stopping the UI does it no harm.

    All servers share one database, so the UI still shows the run, and Cancel reaches it.
    """
    home = prepare_environment()
    ui = _find_ui(home)
    say(f"Recording this run at {ui.url}" if ui else "Starting Prefect (build with --direct to go without it).")
    with _connect(home, choose_port(), ui=False) as server:
        from flows.deployment import create_run, execute_run

        server.wait()
        request = project.request
        parameters = {name: getattr(request, name) for name in ("refresh", "repo", "version", "public", "partial")}
        try:
            state = execute_run(create_run(project.folder.name, {"folder": str(project.folder), **parameters}))
        except Exception:
            if server.is_up():
                raise
            raise UserError("Prefect's server stopped during the build; build again to go on from there.") from None
        if state.is_cancelled():
            raise KeyboardInterrupt
        if state.is_failed():
            say("Fix the error below. Then build again, or choose Retry in the run's menu in `imtihan ui` (`make ui`).")
        state.result()


def serve_ui(port: int) -> None:
    """Serve the UI, and start the runs that are retried in it, until interrupted."""
    home = prepare_environment()
    try:
        lock = FileLock(home / "ui.lock").acquire(blocking=False)
    except Timeout:
        running = _find_ui(home)
        raise UserError(f"The UI is already running{f' at {running.url}' if running else ''}.") from None
    say("Starting Prefect.")
    with lock, suppress(KeyboardInterrupt), stopping_gently(), _connect(home, choose_port(port), ui=True) as server:
        (home / "ui.port").write_text(str(server.port))
        from flows.retries import serve_retries

        server.wait()
        print(f"Open {server.url}/runs to see the builds. Retry works while this runs; Ctrl-C stops it.", flush=True)
        serve_retries()


@contextmanager
def _connect(home: Path, port: int, *, ui: bool) -> Iterator[Server]:
    with start_server(home, port, ui=ui) as server:
        os.environ["PREFECT_API_URL"] = f"{server.url}/api"
        yield server


def _find_ui(home: Path) -> Server | None:
    """The server of a running `imtihan ui`. Its lock tells it from another program that now has its port."""
    try:
        with FileLock(home / "ui.lock").acquire(blocking=False):
            return None
    except Timeout:
        with suppress(OSError, ValueError):
            server = Server(int((home / "ui.port").read_text()), home / "server.log")
            return server if server.is_up() else None
    return None
