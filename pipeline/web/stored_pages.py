"""Keep what was fetched in state/web/, so that rebuilds and parser fixes need no network.

    records/<SHA-256 of the address>.json   what the address gave: a body's digest, or a lasting error
    bodies/<SHA-256 of the bytes>           the bytes

A body is written before its record, and each atomically, so a killed crawl loses at most the page in hand.
"""

import hashlib
import json
import time
from pathlib import Path

from pydantic import BaseModel

from pipeline.util.files import digest_path, replacing, write_json


class PageRecord(BaseModel):
    """What one address gave."""

    # Where the page was found, after any redirects.
    url: str
    # Seconds since 1970.
    fetched: float
    sha256: str | None = None
    encoding: str | None = None
    etag: str | None = None
    error: str | None = None
    # The settings under which it was an error. With other hosts or a higher limit it is tried again.
    rules: str | None = None
    # What went amiss while a browser drew the page.
    warnings: tuple[str, ...] = ()


class PageStore:
    """The files under state/web/."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "web"

    def find(self, key: str) -> PageRecord | None:
        """None if nothing is stored, or if what is stored is damaged."""
        try:
            record = PageRecord.model_validate_json(self._locate_record(key).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return record if not record.sha256 or digest_path(self.locate_body(record)) == record.sha256 else None

    def save(self, key: str, record: PageRecord, body: bytes | None = None) -> PageRecord:
        """Store a record, and its body if it has a new one."""
        if body is not None:
            record = record.model_copy(update={"sha256": hashlib.sha256(body).hexdigest()})
            if digest_path(self.locate_body(record)) != record.sha256:
                with replacing(self.locate_body(record)) as draft:
                    draft.write_bytes(body)
        write_json(self._locate_record(key), record.model_dump(exclude_defaults=True))
        return record

    def locate_body(self, record: PageRecord) -> Path:
        """The file that holds a record's bytes."""
        return self._folder / "bodies" / str(record.sha256)

    def begin_refresh(self, source: str) -> None:
        """Mark the source's stored pages as stale from now on."""
        write_json(self._locate_refresh(source), {"source": source, "since": time.time()})

    def find_refresh(self, source: str) -> float:
        """The time before which the source's stored pages are stale.

        A refresh that is cut short stays pending. Otherwise the next build would join new first pages to old
        later ones, and lose the questions that new posts have pushed from one to the other.
        """
        marker = self._locate_refresh(source)
        return float(json.loads(marker.read_bytes())["since"]) if marker.exists() else 0

    def end_refresh(self, source: str) -> None:
        """Note that the source's refresh is complete."""
        self._locate_refresh(source).unlink(missing_ok=True)

    def _locate_refresh(self, source: str) -> Path:
        return self._folder / "refreshing" / f"{_hash(source)}.json"

    def _locate_record(self, key: str) -> Path:
        return self._folder / "records" / f"{_hash(key)}.json"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
