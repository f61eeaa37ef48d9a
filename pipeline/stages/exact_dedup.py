"""Group copies that have the same stem and options. The oldest copy survives and names the item.

Age is the order in which copies first got this far, so a source added later never displaces an earlier copy,
wherever it stands in project.toml. A decision on two copies lapses while the source gives either id to another text.
"""

import polars as pl

from pipeline.annotation.store.connection import open_store, put_row, read_rows
from pipeline.duplicates import group_exact
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.result import Result
from pipeline.tables.state import read_state, write_state
from pipeline.util.files import digest_path

SEEN = pl.Schema({"id": pl.String, "age": pl.Int64, "digest": pl.String})


def dedup_exact(items: pl.DataFrame, project: Project) -> Result:
    seen = read_state(project, "seen", SEEN)
    texts = items.select("id", "digest")
    new = texts.join(seen, on="id", how="anti", maintain_order="left")
    now = pl.concat(
        [seen.update(texts, on="id"), new.select("id", (pl.int_range(pl.len()) + seen.height).alias("age"), "digest")]
    )
    if not now.equals(seen):
        _lapse_pairs(seen, now, project)
        write_state(project, "seen", now)
    oldest_first = items.join(now.drop("digest"), on="id").sort("age").drop("age")
    return Result(group_exact(oldest_first, project.profile))


def _lapse_pairs(before: pl.DataFrame, now: pl.DataFrame, project: Project) -> None:
    """Otherwise, once a source renumbers its rows, "these are one question" would swallow an unrelated one."""
    with open_store(project, write=True) as store:
        live, lapsed = (read_rows(store, f"SELECT * FROM {table}") for table in ("pairs", "lapsed_pairs"))
        named = pl.col("id").is_in([pair[end] for pair in live + lapsed for end in "ab"])
        was, is_now = (dict(seen.filter(named).select("id", "digest").drop_nulls().rows()) for seen in (before, now))
        for pair in live:
            if any(was[pair[end]] != is_now[pair[end]] for end in "ab" if pair[end] in was):
                put_row(store, "lapsed_pairs", pair | {f"{end}_digest": was.get(pair[end]) for end in "ab"})
                store.execute("DELETE FROM pairs WHERE a = :a AND b = :b", pair)
        for pair in lapsed:
            if all(pair[f"{end}_digest"] == is_now.get(pair[end]) for end in "ab"):
                store.execute("INSERT OR IGNORE INTO pairs VALUES (:a, :b, :same, :decision, :made_at)", pair)
                store.execute(
                    "DELETE FROM lapsed_pairs WHERE (a, b, a_digest, b_digest) IS (:a, :b, :a_digest, :b_digest)", pair
                )


STAGE = Stage("exact dedup", dedup_exact, writes=lambda project: digest_path(project.state / "seen.parquet"))
