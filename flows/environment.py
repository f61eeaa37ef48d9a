"""Prefect's settings for imtihan. They must be in the environment before Prefect is imported.

Runs are kept apart from any other use of Prefect on the machine, and nothing leaves it.
"""

import os
from importlib.metadata import version
from pathlib import Path

LOOPBACK = "127.0.0.1"

SETTINGS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
    # Tracebacks go to the run's page in the UI; the terminal gets a sentence.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    # The defaults make every build wait seconds for its last records.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "0.2",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "0.2",
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    # Without this, any web page that the user opens could start a run.
    "PREFECT_SERVER_CSRF_PROTECTION_ENABLED": "true",
}


def prepare_environment() -> Path:
    """Set the environment, and return the folder that holds the history of runs."""
    # A database that a later Prefect has migrated cannot be opened by an earlier one.
    name = f"imtihan-{version('prefect')}"
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser().resolve() / name
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    for inherited in [key for key in os.environ if key.startswith("PREFECT_")]:
        del os.environ[inherited]
    unproxied = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), LOOPBACK]))
    os.environ.update(
        SETTINGS,
        PREFECT_HOME=str(home),
        PREFECT_UI_STATIC_DIRECTORY=str(home / "ui"),
        NO_PROXY=unproxied,
        no_proxy=unproxied,
    )
    return home
