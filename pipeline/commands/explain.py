"""The whole story of an item or a source row: origin, each change to its text, merges, votes and outcome."""

import json
import unicodedata
from collections.abc import Iterator
from typing import Any

import polars as pl

from pipeline.annotation.store.connection import open_store
from pipeline.annotation.store.records import read_records
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.release.identity import RELEASED
from pipeline.runner import read_receipts
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import scan_table
from pipeline.tables.result import ROW_ID
from pipeline.tables.state import read_state
from schemas.errors import UserError
from schemas.ledger import Outcome, Reason
from schemas.tables import LETTERS

Row = dict[str, Any]


def trace_item(project: Project, wanted: str) -> Row:
    """Gather the story. `wanted` is an item's id, a row's id now or at first, or a source_id of only one source."""
    if not project.ledger.exists():
        raise UserError(f"{project.folder} has no ledger yet; run `imtihan build` on it first.")
    ledger = pl.scan_parquet(project.ledger, glob=False).with_columns(ROW_ID)
    register = Register.read(project)
    item_id = _find_item(ledger, wanted, register, project)
    entries = ledger.filter(pl.col("item_id") == item_id).collect().sort(pl.col("outcome") == Outcome.MERGED.value)
    ids = entries["id"].implode()

    first_seen: dict[str, Row] = {}
    last_seen: dict[str, Row] = {}
    changes: list[Row] = []
    merges: list[Row] = []
    for receipt in read_receipts(project):
        stage = receipt.count.stage
        for table in {"items", "changes", "merges"} & receipt.tables.keys():
            for row in scan_table(project, stage, table).filter(pl.col("id").is_in(ids)).collect().to_dicts():
                if table == "changes":
                    changes.append(row | {"stage": stage})
                elif table == "merges":
                    merges.append(row | {"stage": stage})
                else:
                    first_seen.setdefault(row["id"], row)
                    last_seen[row["id"]] = row

    review = scan_table(project, "consolidate", "review")
    twins = pl.concat([review.select("a", "b"), review.select(a="b", b="a")]).filter(pl.col("a").is_in(ids))
    released = scan_table(project, "release", "released").filter(pl.col("id") == item_id).collect().to_dicts()
    copies = [
        entry
        | {
            "origin": first_seen.get(entry["id"]),
            "changes": [change for change in changes if change["id"] == entry["id"]],
            "merges": [merge for merge in merges if merge["id"] == entry["id"]],
            "latest": last_seen.get(entry["id"]),
        }
        | _read_annotation(project, register, entry["id"])
        for entry in entries.to_dicts()
    ]
    return {
        "item_id": item_id,
        "copies": copies,
        "similar_to": twins.collect()["b"].to_list(),
        "released": released[0] if released else None,
    }


def _find_item(ledger: pl.LazyFrame, wanted: str, register: Register, project: Project) -> str:
    for column in ("item_id", "id", "source_id"):
        rows = ledger.filter(pl.col(column) == wanted).collect()
        if rows["item_id"].n_unique() > 1:
            raise UserError(f'Several sources have a row "{wanted}"; name one of {", ".join(rows["id"].head(10))}.')
        if rows.height:
            return str(rows["item_id"][0])
    # An id that is retired, or whose item is held, need not be in the ledger.
    once = read_state(project, "released", RELEASED).filter(released_id=wanted)
    rows_now = register.find_row_ids(once["lasting_id"] if once.height else pl.Series([wanted])).drop_nulls()
    for item_id in ledger.filter(is_among("id", rows_now if len(rows_now) else once["id"])).collect()["item_id"]:
        return str(item_id)
    if once.height:
        raise UserError(f'"{wanted}" was released, but no source has its row ({once["id"][0]}) any more.')
    raise UserError(f'No item or source row has the id "{wanted}"; ids look like "source:17".')


def _read_annotation(project: Project, register: Register, row_id: str) -> Row:
    """The work on the row's copy and on its twins, and under `earlier`, the work on texts that have since changed."""
    own = register.table.filter(~pl.col("gone"), id=row_id)["lasting_id"].to_list()
    twins = [copy for copy in register.gone if (home := register.find_home(copy)) and home.copy in own]
    earlier = dict.fromkeys(copy for copy, present in register.list_links() if present in own)
    with open_store(project) as store:
        work: Row = read_records(store, [*own, *twins])
        return work | {"lasting_id": next(iter(own), None), "earlier": read_records(store, earlier)}


def format_story(story: Row) -> str:
    """Write the story as text for a terminal."""
    lines = [f"Item {story['item_id']}"]
    for copy in story["copies"]:
        lines += ["", f"Row {copy['id']}", *(f"  {title:<10}{text}" for title, text in _tell_copy(copy))]
    if story["similar_to"]:
        lines += ["", f"Awaiting review as a possible duplicate of {', '.join(story['similar_to'])}"]
    if item := story["released"]:
        lines += ["", f"Released in {item['config']}/{item['split']}", f"  {item['question']}"]
        lines += [f"  {letter}. {option}" for letter, option in item["options"].items() if option is not None]
        lines.append(f"  Key: {item['correct_key']} ({item['provenance']['key_basis']})")
    return "\n".join(map(_reveal, lines))


def _tell_copy(copy: Row) -> Iterator[tuple[str, str]]:
    if origin := copy["origin"]:
        page = origin["page"] and f"{origin['document']}, page {origin['page']}"
        yield "origin", "; ".join(filter(None, [origin["source"], origin["location"] or page, origin["url"]]))
        yield "question", origin["question"]
        for position, option in enumerate(origin["options"]):
            mark = "  (marked right)" if position in origin["marked"] else ""
            yield "option", f"{chr(ord('A') + position)}. {option}{mark}"
        if evidence := origin.get("key_evidence"):
            yield "key", evidence
        if subdomain := copy["latest"].get("subdomain"):
            given = " / ".join(filter(None, [origin["subject"], origin["level"]]))
            yield "labels", f"{given} -> {subdomain}, {copy['latest']['level'] or 'no level'}"
    for change in copy["changes"]:
        yield "changed", f"{change['field']}, by {change['rule']} ({change['stage']})"
        yield "", f"- {change['before']}"
        yield "", f"+ {change['after']}"
    for merge in copy["merges"]:
        yield "matched", f"{merge['matched']}, as {merge['rule']}"
    yield from _tell_annotation(copy)
    for title, text in _tell_annotation(copy["earlier"]):
        yield title, f"(on a text that has changed or gone) {text}"
    if copy["reason"]:
        detail = f" ({copy['detail']})" if copy["detail"] else ""
        yield copy["outcome"], f"at {copy['stage']}, {copy['reason']}: {Reason(copy['reason']).meaning}{detail}"
    else:
        yield copy["outcome"], "in this row's wording"


def _tell_annotation(copy: Row) -> Iterator[tuple[str, str]]:
    for seat in copy["assignments"]:
        yield "assigned", f"{seat['batch']}, to {seat['first']} and {seat['second']}"
        shown = dict(zip(LETTERS, json.loads(seat["options"] or "[]"), strict=False))
        for vote in (vote for vote in copy["votes"] if vote["copy"] == seat["copy"]):
            remarks = [
                f"{vote['annotator']} chose {vote['choice'] or 'nothing'}",
                shown.get(vote["choice"]),
                vote["flagged"] and f"flagged {vote['flag'] or 'without a category'}",
                vote["note"] and f"note: {vote['note']}",
                vote["edits"] and f"edits: {vote['edits']}",
            ]
            yield "vote", "; ".join(filter(None, remarks))
    for ruling in copy["rulings"]:
        word = f"the key is {ruling['choice']}" if ruling["choice"] else "rejected"
        yield "ruling", "; ".join(filter(None, [word, ruling["note"], ruling["edits"]]))
    for pair in copy["pairs"]:
        yield "decided", f"{pair['a']} and {pair['b']} are {'one question' if pair['same'] else 'different questions'}"


def _reveal(line: str) -> str:
    """Show invisible characters, which are often what a rule removed, and which a terminal might obey."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf") else c for c in line)
