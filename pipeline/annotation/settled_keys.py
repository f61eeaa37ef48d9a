"""Compare each annotator's votes with the keys that were settled in the end, so that careless work shows early."""

from typing import TypedDict

import polars as pl

from pipeline.annotation.ballots import SEATS, find_choice
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.tables.groups import any_copy, first_copy, is_among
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


def list_choices(ballots: pl.DataFrame) -> pl.DataFrame:
    """Return `copy`, the annotator's `name` and the position of their `choice`, for each vote for an option."""
    return pl.concat(ballots.select("copy", name=seat, choice=find_choice(seat)) for seat in SEATS).drop_nulls()


def compare_with_keys(choices: pl.DataFrame, project: Project) -> list[KeyAgreement]:
    """Return a row for each annotator who has such votes. The keys are those of the last build."""
    if choices.is_empty() or not locate_table(project, "consolidate", "items").exists():
        return []
    votes = _move_to_present_copies(choices, Register.read(project)).join(_read_keys(project), on="copy")
    is_right, independent = pl.col("choice") == pl.col("key"), pl.col("independent")
    table = votes.group_by("name").agg(
        votes=pl.len(),
        share=is_right.mean().round(4),
        independent_votes=independent.sum(),
        independent_share=is_right.filter(independent).mean().round(4),
    )
    return [KeyAgreement(**row) for row in table.sort("name").to_dicts()]  # type: ignore[typeddict-item]


def _move_to_present_copies(choices: pl.DataFrame, register: Register) -> pl.DataFrame:
    """A vote on a copy that has left its source counts for that copy's twin, if it has one."""
    is_gone = pl.col("copy").is_in(list(register.gone))
    moved = [
        (home.copy, name, home.move(choice))
        for copy, name, choice in choices.filter(is_gone).iter_rows()
        if (home := register.find_home(copy))
    ]
    # A choice that the twin has no option for is not the key.
    return pl.concat([choices.filter(~is_gone), pl.DataFrame(moved, choices.schema, orient="row")]).with_columns(
        pl.col("choice").cast(pl.Int32).fill_null(-1)
    )


def _read_keys(project: Project) -> pl.DataFrame:
    """For each `copy`: the position of its item's `key` in it, and whether that key is `independent` of the votes."""
    options, stored = pl.col("options"), scan_table(project, "consolidate")
    independent = any_copy(pl.col("key_basis").is_in(INDEPENDENT))
    copies = stored.select("item_id", "answer", "key_basis", copy="lasting_id").collect()
    copies = copies.with_columns(independent=independent)
    # A copy with no key of its own is compared by the key's text. If it spells that in another way, it cannot be.
    keyless = copies.filter(pl.col("answer").is_null())
    texts = stored.filter(is_among("item_id", keyless["item_id"]))
    right = first_copy(pl.when("chosen").then(options.list.get("answer", null_on_oob=True)))
    found = (
        texts.select("item_id", "options", "answer", "key_basis", "chosen", copy="lasting_id")
        .collect()
        .with_columns(right=right, independent=independent)
        .filter(pl.col("answer").is_null())
        .with_columns(answer=pl.int_ranges(options.list.len(), dtype=pl.Int32))
        .explode("options", "answer", empty_as_null=False)
        .filter(options == pl.col("right"))
    )
    keyed = (copies.drop_nulls("answer"), found)
    return pl.concat(part.select("copy", "independent", key="answer") for part in keyed)
