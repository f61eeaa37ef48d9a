"""Translate the lasting ids of an import into this project's.

Two projects that met the same rows at different times may have given them different lasting ids. So an imported copy is
known by its raw text. One that this project has never met is added to the register as gone, and the next build looks
for its row as it does for any other copy.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

import polars as pl
from pydantic import BaseModel

from pipeline.identity.register import COPIES, Register
from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.state import write_state
from schemas.vote import Assignment, OnCopy, PairDecision, Ruling, Vote

AnyRecord = TypeVar("AnyRecord", bound=BaseModel)


def translate_ids(project: Project, records: Iterable[object], history: Path) -> dict[str, str]:
    """Return this project's id for each imported id that means another text here. `history` is the export's state."""
    register = Register.read(project, texts=True)
    # A new project takes over the export's own register.
    if register.table.is_empty() and any(history.glob("*.parquet")):
        return {}
    theirs = _list_named_copies(list(records), history / "copies.parquet")
    raw_texts = theirs.select("lasting_id", digest="digests").explode("digest")
    same = raw_texts.join(register.list_digests(raw_texts["digest"]), on="digest", maintain_order="left_right")
    unchanged = same.filter(pl.col("lasting_id") == pl.col("lasting_id_right"))["lasting_id"]

    names, taken = {}, set(unchanged)
    for foreign, _, own in same.filter(~is_among("lasting_id", unchanged)).iter_rows():
        if foreign not in names and own not in taken:
            names[foreign] = own
            taken.add(own)
    unknown = theirs.filter(~pl.col("lasting_id").is_in([*unchanged, *names]))
    free = pl.format("{}~{}", "lasting_id", pl.col("digests").list.last().str.head(8))
    unknown = unknown.with_columns(
        own=pl.when(is_among("lasting_id", register.table["lasting_id"])).then(free).otherwise("lasting_id")
    )
    added = unknown.filter(~is_among("own", register.table["lasting_id"]))
    if added.height:
        added = added.select("digests", "question", "options", lasting_id="own", id="lasting_id", gone=True)
        write_state(project, "copies", pl.concat([register.table, added], how="diagonal"))
    return names | dict(unknown.select("lasting_id", "own").iter_rows())


def rename_copies(record: AnyRecord, names: Mapping[str, str]) -> AnyRecord:
    """Return an imported record with this project's ids in it."""
    changes: dict[str, object] = {}
    if isinstance(record, OnCopy) and record.copy_id in names:
        changes["source"], _, changes["source_id"] = names[record.copy_id].partition(":")
    if isinstance(record, Ruling):
        changes["covers"] = tuple(names.get(copy, copy) for copy in record.covers)
    if isinstance(record, PairDecision):
        changes = {"a": names.get(record.a, record.a), "b": names.get(record.b, record.b)}
    return record.model_copy(update=changes)


def _list_named_copies(records: list[object], register_file: Path) -> pl.DataFrame:
    """What the export's register, or else the records themselves, say about the copies that the records name."""
    named = {end for record in records if isinstance(record, PairDecision) for end in (record.a, record.b)}
    named |= {record.copy_id for record in records if isinstance(record, OnCopy)}
    rows = [
        {"lasting_id": record.copy_id, "digests": [record.digest]} | _read_text(record)
        for kind in (Assignment, Vote, Ruling)
        for record in records
        if isinstance(record, kind) and record.digest
    ]
    exported = [pl.read_parquet(register_file, glob=False)] if register_file.exists() else []
    copies = pl.concat([COPIES.to_frame(), *exported, pl.DataFrame(rows, COPIES)], how="diagonal")
    return copies.filter(pl.col("lasting_id").is_in(list(named)), pl.col("lasting_id").is_first_distinct())


def _read_text(record: Assignment | Vote | Ruling) -> dict[str, object]:
    if not isinstance(record, Assignment) or record.options is None:
        return {}
    in_order = sorted(zip(record.positions or range(len(record.options)), record.options, strict=True))
    return {"question": record.question, "options": [option for _, option in in_order]}
