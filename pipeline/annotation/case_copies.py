"""Put a build's copies under the names that the store uses, for the coordinator's pages."""

import polars as pl

from pipeline.annotation.store.assignments import read_assigned
from pipeline.annotation.store.ballots import read_pairs, read_rulings
from pipeline.annotation.store.connection import open_store
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.tables.groups import is_among

# What a copy that has gone takes from the present copy that it is shown beside.
SHARED = ("item_id", "case", "subdomain", "language")


def use_lasting_ids(table: pl.DataFrame, columns: tuple[str, ...], copies: pl.DataFrame) -> pl.DataFrame:
    """Replace the row ids in these columns by lasting ids. `copies` has `id` and `lasting_id`."""
    moved = copies.filter(pl.col("id") != pl.col("lasting_id"))
    return table.with_columns(pl.col(columns).replace(moved["id"], moved["lasting_id"]))


def add_gone_copies(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Add each copy that has left its source, if its votes or ruling still affect an item.

    The `id` of `copies` is the lasting id.

    The new column `gone` is true on those. `lapsed` is true if no row has their text, so that they cannot give a key.
    """
    copies = copies.with_columns(gone=False, lapsed=False)
    register = Register.read(project, texts=True)
    if not register.gone:
        return copies
    with open_store(project) as store:
        pairs = read_pairs(store)
        worked = {*read_assigned(store)["copy"], *read_rulings(store)["copy"], *pairs["a"], *pairs["b"]}
    links = [(copy, home.copy, False) for copy in register.gone if (home := register.find_home(copy))]
    links += [(copy, present, True) for copy, present in register.list_links() if copy in register.gone]
    layout = {"lasting_id": pl.String, "beside": pl.String, "lapsed": pl.Boolean}
    gone = (
        pl.DataFrame([link for link in links if link[0] in worked], layout, orient="row")
        .join(copies.select(*SHARED, beside="id"), on="beside", maintain_order="left")
        .filter(pl.col("lasting_id").is_first_distinct(), ~is_among("lasting_id", copies["id"]))
        .join(register.table.drop_nulls("options"), on="lasting_id", maintain_order="left")
        .select(
            *(*SHARED, "question", "options", "lapsed", "gone"),
            id="lasting_id",
            row_id="id",
            source=pl.col("id").str.extract("^([^:]*)"),
            digest=pl.col("digests").list.first(),
            verify=False,
        )
    )
    return pl.concat([copies, gone], how="diagonal")
