"""What each stage left in build/stages/: its tables, and a receipt that says what they were made from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.project import Project
from pipeline.util.files import write_json
from schemas.errors import UserError

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Count:
    """How many items or pages one stage kept, merged, held and dropped. The counts of all stages are the funnel."""

    stage: str
    # What `kept` counts: "items" or "pages". Copies of one question are one item.
    unit: str
    kept: int
    merged: int
    # Items by reason.
    held: dict[str, int]
    dropped: dict[str, int]


@dataclass(frozen=True)
class Receipt:
    """The record of one run of a stage. The next build compares it with the present to see if it can skip."""

    count: Count
    notes: list[str]
    # When the stage began, in Unix time. It has read every vote and decision that was stored before then.
    started_at: float
    seconds: float
    # False when the stage must run again whatever its inputs.
    final: bool
    # A digest of what the result depends on: input tables, `Stage.reads`, the profile and the code.
    fingerprint: str
    # A digest of `Stage.writes`, taken just after the run.
    written: str
    # Table name -> digest.
    tables: dict[str, str | None]

    def save(self, folder: Path) -> None:
        """Write it beside the stage's tables."""
        write_json(folder / "receipt.json", asdict(self), durable=False)


def locate_stage(project: Project, stage: str) -> Path:
    """The folder of a stage's tables and receipt."""
    return project.build / "stages" / stage.replace(" ", "_")


def locate_table(project: Project, stage: str, table: str) -> Path:
    """The file of one of a stage's tables."""
    return locate_stage(project, stage) / f"{table}.parquet"


def read_receipt(project: Project, stage: str) -> Receipt | None:
    """Read a stage's receipt. Return None if the stage has not run, or if this version cannot read its receipt."""
    try:
        fields = json.loads((locate_stage(project, stage) / "receipt.json").read_bytes())
        return Receipt(**fields | {"count": Count(**fields["count"])})
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None


def scan_table(project: Project, stage: str, table: str = "items") -> "pl.LazyFrame":
    """A table from the last build."""
    import polars as pl

    path = locate_table(project, stage, table)
    if not path.exists():
        raise UserError(f"{project.folder} has not been built as far as {stage}; run `imtihan build` on it first.")
    return pl.scan_parquet(path, glob=False)
