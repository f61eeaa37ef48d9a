"""A Prefect server on loopback, in a child process that cannot outlive its parent."""

import http.client
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from flows.environment import LOOPBACK
from schemas.errors import UserError

START_SECONDS, STOP_SECONDS = 300, 10


@dataclass(frozen=True)
class Server:
    """A Prefect server. It has a `process` only if this program started it."""

    port: int
    log: Path
    process: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        """The address of its UI."""
        return f"http://{LOOPBACK}:{self.port}"

    def is_up(self) -> bool:
        """Whether it answers now."""
        with suppress(OSError), closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=5)) as connection:
            connection.request("GET", "/api/health")
            return connection.getresponse().status == http.client.OK
        return False

    def wait(self) -> None:
        """Return once it answers, or raise an error that says where its log is."""
        deadline = time.monotonic() + START_SECONDS
        while not self.is_up():
            if not self.process or self.process.poll() is not None or time.monotonic() > deadline:
                raise UserError(f"Prefect's server did not start; see {self.log}, or build with --direct.")
            time.sleep(0.05)


def choose_port(preferred: int = 0) -> int:
    """The preferred port if it is free, else any."""
    try:
        with socket.create_server((LOOPBACK, preferred)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        if not preferred:
            raise
        return choose_port()


@contextmanager
def start_server(home: Path, port: int, *, ui: bool) -> Iterator[Server]:
    """Start one without waiting for it, so that the caller can import Prefect meanwhile."""
    log = home / "server.log"
    settings = {
        "PREFECT_SERVER_UI_ENABLED": str(ui),
        "PREFECT_UI_API_URL": "/api",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": Server(port, log).url,
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
    }
    with log.open("wb") as output:
        # It has its own session, so that Ctrl-C does not stop it before it records how the run ended.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(port)],
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield Server(port, log, process)
    finally:
        try:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=STOP_SECONDS)
        finally:
            process.kill()
            process.wait()


def _serve(port: int) -> None:
    def exit_with_parent() -> None:
        sys.stdin.read()  # Returns when the parent closes the pipe, or dies.
        os._exit(0)  # The parent has seen its records stored, and SQLite needs no farewell.

    threading.Thread(target=exit_with_parent, daemon=True).start()

    import asyncio

    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    async def serve() -> None:
        # Two first builds at once must not both create the database.
        with FileLock(Path(os.environ["PREFECT_HOME"]) / "migrate.lock"):
            await provide_database_interface().create_db()
        app = TrustedHostMiddleware(create_app(final=True), [LOOPBACK, "localhost"])
        await uvicorn.Server(uvicorn.Config(app, LOOPBACK, port, log_level="warning")).serve()

    asyncio.run(serve())


if __name__ == "__main__":
    os.environ["PREFECT_API_DATABASE_MIGRATE_ON_START"] = "false"
    _serve(int(sys.argv[1]))
