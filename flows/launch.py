"""What the command line calls: start whatever Prefect needs on loopback, do the work, and stop it again."""

import os
import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from flows.environment import prepare_environment
from flows.server import Server, choose_port, start_server
from pipeline.project import Project
from pipeline.util.terminal import say
from schemas.errors import UserError


def build_with_prefect(project: Project) -> None:
    home = prepare_environment()
    ui = _find_ui(home)
    say(f"Recording this run at {ui.url}" if ui else "Starting Prefect (build with --direct to go without it).")
    with _connect(nullcontext(ui) if ui else start_server(home, choose_port(), ui=False)) as server:
        from flows.deployment import run_here

        server.wait()
        request = project.request
        parameters = {name: getattr(request, name) for name in ("refresh", "repo", "version", "public")}
        try:
            state = run_here(project.folder.name, {"folder": str(project.folder), **parameters})
        except Exception:
            if server.is_up():
                raise
            raise UserError("Prefect's server stopped during the build; build again to go on from there.") from None
        if state.is_failed():
            say("Fix the error below. Then build again, or choose Retry in the run's menu in `imtihan ui` (`make ui`).")
        state.result()


def serve_ui(port: int) -> None:
    home = prepare_environment()
    try:
        lock = FileLock(home / "ui.lock").acquire(blocking=False)
    except Timeout:
        running = _find_ui(home)
        raise UserError(f"The UI is already running{f' at {running.url}' if running else ''}.") from None
    say("Starting Prefect.")
    with lock, suppress(KeyboardInterrupt), _connect(start_server(home, choose_port(port), ui=True)) as server:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        (home / "ui.port").write_text(str(server.port))
        from flows.deployment import serve_retries

        server.wait()
        print(f"Open {server.url}/runs to see the builds. Retry works while this runs; Ctrl-C stops it.", flush=True)
        serve_retries()


@contextmanager
def _connect(starting: AbstractContextManager[Server]) -> Iterator[Server]:
    with starting as server:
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
