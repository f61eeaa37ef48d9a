"""A run's log in the UI holds what the terminal would show. If the run fails, its last entry says why."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from prefect.logging.handlers import APILogHandler

from pipeline.util.terminal import LOG
from schemas.errors import UserError, describe_error

ADVICE = "Fix that, then choose Retry in this run's menu. The stages that are done will not run again."


@contextmanager
def logging_to_run(run: UUID) -> Iterator[None]:
    """Send everything that the build says, from any thread, to the run's log."""

    def address(record: logging.LogRecord) -> bool:
        record.flow_run_id = run
        return True

    # Prefect would add two entries for each stage, and two tracebacks for each error.
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    handler = APILogHandler()
    handler.addFilter(address)
    LOG.addHandler(handler)
    try:
        yield
    except (UserError, OSError) as error:
        LOG.error("%s %s", describe_error(error), ADVICE)
        raise
    except Exception:
        LOG.exception("This is a fault in imtihan or in an adapter, and not in your data.")
        raise
    finally:
        LOG.removeHandler(handler)
