"""Compare each annotator's votes with the keys that were settled in the end, so that careless work shows early."""

from typing import TypedDict

import polars as pl

from pipeline.annotation.ballots import SEATS, find_choice
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.tables.groups import first_copy
from pipeline.tables.receipts import locate_table, scan_table
from schemas.vote import KeyBasis

# These keys were not made from the votes that they are compared with.
INDEPENDENT = (KeyBasis.SOURCE.value, KeyBasis.ADJUDICATED.value)


class KeyAgreement(TypedDict):
    """An annotator's votes for an option on items that have a key, and the share that chose that key."""

    name: str
    votes: int
    share: float
    # The same for the keys from a source or a ruling alone.
    independent_votes: int
    independent_share: float | None


def compare_with_keys(ballots: pl.DataFrame, project: Project) -> list[KeyAgreement]:
    """Return a row for each annotator who has such votes. The keys are those of the last build."""
    if not locate_table(project, "consolidate", "items").exists():
        return []
    keys = _read_keys(project)
    register = Register.read(project)
    seats = pl.concat(ballots.select("copy", name=seat, choice=find_choice(seat)) for seat in SEATS).drop_nulls()
    rows = [
        (name, home.move(choice) == keys[home.copy][0], keys[home.copy][1])
        for copy, name, choice in seats.iter_rows()
        if (home := register.find_home(copy)) and home.copy in keys
    ]
    votes = pl.DataFrame(rows, {"name": pl.String, "is_right": pl.Boolean, "independent": pl.Boolean}, orient="row")
    is_right, independent = pl.col("is_right"), pl.col("independent")
    table = votes.group_by("name").agg(
        votes=pl.len(),
        share=is_right.mean().round(4),
        independent_votes=independent.sum(),
        independent_share=is_right.filter(independent).mean().round(4),
    )
    return [KeyAgreement(**row) for row in table.sort("name").to_dicts()]  # type: ignore[typeddict-item]


def _read_keys(project: Project) -> dict[str, tuple[int, bool]]:
    """By lasting id: the position of the item's key in that copy, and whether the key is independent of the votes."""
    columns = ("lasting_id", "item_id", "options", "answer", "key_basis", "chosen")
    copies = (
        scan_table(project, "consolidate")
        .select(columns)
        .collect()
        .with_columns(
            right=first_copy(pl.when("chosen").then(pl.col("options").list.get("answer", null_on_oob=True))),
            independent=pl.col("key_basis").is_in(INDEPENDENT).any().over("item_id"),
        )
    )
    keys = {}
    for copy, options, answer, right, independent in copies.select(
        columns[0], *columns[2:4], "right", "independent"
    ).rows():
        # A copy that spells the key in another way, and has none of its own, cannot be compared.
        if answer is not None or right in options:
            keys[copy] = (options.index(right) if answer is None else answer, independent)
    return keys
