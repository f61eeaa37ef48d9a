"""Store the opinions of an answers file in a project."""

from pathlib import Path

import polars as pl

from pipeline.opinions.answers_file import describe_lines, read_answers_file
from pipeline.opinions.placing import place_answers
from pipeline.opinions.stored import add_opinions
from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import scan_table
from pipeline.tables.result import ROW_ID
from pipeline.util.terminal import phrase_count
from schemas.errors import UserError
from schemas.ledger import Outcome

HAS_VIEW = pl.col("choice").is_not_null() | pl.col("defect").is_not_null()


def import_opinions(project: Project, path: Path) -> list[str]:
    """Store what can be matched to the last build's questions, and say what was done."""
    opinions = read_answers_file(path)
    if not project.ledger.exists():
        # In the first build, a row's id becomes its lasting id.
        add_opinions(project, opinions)
        return [f"Stored {phrase_count(opinions.height, 'opinion')}. Nothing is built yet, so no id was checked."]

    candidates = opinions.join(_list_names(project), on="id", maintain_order="left_right")
    # After a source has renumbered its rows, one id can name both an item and another row.
    placed = place_answers(candidates, project.profile).sort(pl.col("choice").is_null(), maintain_order=True)
    matched = placed.filter(HAS_VIEW).unique("line", keep="first").sort("line")
    unknown = opinions.filter(~is_among("line", candidates["line"]))
    unplaced = opinions.filter(is_among("line", candidates["line"]), ~is_among("line", matched["line"]))
    remarks = [
        *describe_lines(unknown, path, "no question of the last build has that id, or it was removed before matching"),
        *describe_lines(unplaced, path, "the answer is not the text of one option"),
    ]
    if matched.is_empty():
        raise UserError(" ".join(remarks))
    add_opinions(project, matched.with_columns(id="lasting_id"))
    return [*remarks, f"Stored {phrase_count(matched.height, 'opinion')}."]


def _list_names(project: Project) -> pl.DataFrame:
    """Each `id` that a person may know a copy by, with the copy's `lasting_id` and `options`. Items' ids come first."""
    copies = scan_table(project, "exact dedup").select("id", "lasting_id", "options").collect()
    ledger = pl.read_parquet(project.ledger, glob=False).filter(pl.col("outcome") != Outcome.MERGED.value)
    # Edits and corrections change the options that a model saw in the release.
    released = scan_table(project, "release").select("item_id", "lasting_id", "options").collect()
    items = ledger.select(ROW_ID, "item_id").join(copies, on="id").drop("id")
    return pl.concat([released.rename({"item_id": "id"}), items.rename({"item_id": "id"}), copies])
