"""One model's replies to text requests, in a SQLite file. Each is found by a digest of what was asked."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from schemas.errors import UserError

StoredReply = dict[str, Any]


class ReplyDatabase:
    """All of the replies are in `stored`. One thread at a time may add to them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT NOT NULL)")
        rows = connection.execute("SELECT request, reply FROM replies")
        self.stored: dict[str, StoredReply] = {key: json.loads(reply) for key, reply in rows}

    def add(self, replies: Mapping[str, StoredReply]) -> None:
        """Write the replies to disk, in place of any with the same keys."""
        rows = [(key, json.dumps(reply)) for key, reply in replies.items()]
        with self._connection:
            self._connection.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?)", rows)
        self.stored.update(replies)


@contextmanager
def open_reply_database(path: Path, run_name: str) -> Iterator[ReplyDatabase]:
    """Only one run at a time may open it, or both would pay. `run_name` is such as "evaluation of MODEL"."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with (
            FileLock(path.with_suffix(".lock"), blocking=False),
            closing(sqlite3.connect(path, check_same_thread=False)) as connection,
        ):
            # Keeping the journal file between replies is as safe as deleting it, and much quicker.
            connection.execute("PRAGMA journal_mode = TRUNCATE")
            yield ReplyDatabase(connection)
    except Timeout:
        raise UserError(f"Another {run_name} is running; wait for it to end.") from None
    except sqlite3.DatabaseError as error:
        raise UserError(f"Cannot use {path} ({error}); free some space, or restore it from a backup.") from None
