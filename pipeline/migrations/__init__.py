"""Bring a state/ folder that an earlier version wrote up to today's format.

state/format.json changes last. If the program stops before that, all steps run again the next time.
"""

import json
from pathlib import Path

from pipeline.util.files import write_json
from schemas.errors import UserError

STATE_FORMAT = 2


def prepare_state(state: Path) -> None:
    """Make the folder if it is new, upgrade it if it is old, and refuse it if a later version wrote it."""
    marker = state / "format.json"
    if not state.exists():
        write_json(marker, {"format": STATE_FORMAT})
    if _read_format(marker) == STATE_FORMAT:
        return
    from filelock import FileLock

    from pipeline.migrations import format_2

    with FileLock(state / "upgrade.lock"):
        # Another process may have done the work while this one waited for the lock.
        if _read_format(marker) < STATE_FORMAT:
            for step in format_2.STEPS:
                step(state)
            write_json(marker, {"format": STATE_FORMAT})


def _read_format(marker: Path) -> int:
    try:
        found = int(json.loads(marker.read_bytes())["format"])
    except FileNotFoundError:
        return 1
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{marker} is damaged; restore it from a backup.") from None
    if found > STATE_FORMAT:
        raise UserError(f"{marker.parent} has format {found}, from a later imtihan; upgrade imtihan to open it.")
    return found
