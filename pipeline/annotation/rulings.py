"""A ruling outranks the keys that the adjudicator saw, and no others.

A key is named by its copy's raw text and its position there, so the name outlasts new ids and better cleaning.
"""

import sqlite3

import polars as pl

from pipeline.annotation.ballots import find_position
from pipeline.annotation.store.connection import read_frame

# `claimed` is the position of a copy's source key, or else of the option that its annotators agreed on.
CLAIM = pl.format("{}:{}", "digest", "claimed")


def read_rulings(store: sqlite3.Connection) -> pl.DataFrame:
    """`weighed` lists the keys that were seen, and `overruled` those that lost. A typed-in ruling may have neither."""
    text = pl.String
    rulings = read_frame(store, "rulings", number=pl.Int64, copy=text, digest=text, choice=text, edits=text)
    keys = read_frame(
        store,
        "(SELECT number, weighed.* FROM rulings JOIN weighed USING (decision) ORDER BY weighed.digest, claimed)",
        number=pl.Int64,
        digest=text,
        claimed=pl.Int32,
        upheld=pl.Boolean,
    )
    lists = keys.group_by("number").agg(weighed=CLAIM, overruled=CLAIM.filter(~pl.col("upheld")))
    return rulings.join(lists, on="number", how="left").select(
        "digest",
        "weighed",
        "overruled",
        id="copy",
        turn="number",
        ruling=find_position(pl.col("choice")),
        ruled_edits="edits",
    )


def find_unweighed(copies: pl.DataFrame) -> pl.Series:
    """The copies whose key the ruling on their item never saw. `weighed` is on the copy that bears the ruling."""
    ruled = copies.select("item_id", "weighed").drop_nulls()
    keyed = copies.select("id", "item_id", "digest", "claimed").drop_nulls().join(ruled, on="item_id")
    return keyed.filter(~pl.col("weighed").list.contains(CLAIM))["id"]
