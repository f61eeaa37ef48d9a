"""Check items: questions with a source's key, slipped into batches to spot careless work.

One comes from its batch's subdomain and languages, and nobody meets the same one twice. Its votes settle nothing.
"""

import json
import sqlite3
from collections import defaultdict
from itertools import islice

import polars as pl

from pipeline.annotation.store.connection import Row, put_row, read_frame, read_rows
from pipeline.duplicates import find_conflicts
from pipeline.project import Project
from pipeline.tables.groups import HAS_TRUSTED_KEY, any_copy, is_among
from pipeline.tables.seeded import draw_lots
from pipeline.tables.shuffle import shuffle_options
from schemas.tables import LETTERS
from schemas.vote import UNSURE

UNSTARTED_BATCHES = """
SELECT batch, min(subdomain) AS subdomain, json_group_array(DISTINCT language) AS languages,
    json_group_array(DISTINCT first) AS firsts, json_group_array(DISTINCT second) AS seconds,
    :wanted - (SELECT count(*) FROM checks WHERE checks.batch = a.batch) AS lacking
FROM assignments AS a WHERE digest IS NOT NULL GROUP BY batch
HAVING lacking > 0 AND NOT max(EXISTS (SELECT 1 FROM votes WHERE votes.copy = a.copy)) ORDER BY batch
"""
ALREADY_MET = """
SELECT first, c.copy FROM checks AS c JOIN assignments USING (batch)
UNION SELECT second, c.copy FROM checks AS c JOIN assignments USING (batch)
"""
SCORES = f"""
SELECT annotator, count(*) AS checks, sum(choice = answer) AS passed
FROM check_votes JOIN checks USING (ticket) WHERE choice != '{UNSURE}' GROUP BY annotator
"""


def add_checks(store: sqlite3.Connection, items: pl.DataFrame, project: Project) -> int:
    """Fill the batches that nobody has begun, and return how many of them stay short."""
    wanted, seed = project.settings.annotation.check_items, project.settings.seed
    if not wanted or not (batches := read_rows(store, UNSTARTED_BATCHES, {"wanted": wanted})):
        return 0
    pool = _find_known_keys(store, items, project)
    by_subdomain, met = defaultdict(list), defaultdict(set)
    for subdomain, copy, language in pool.select("subdomain", "id", "language").iter_rows():
        by_subdomain[subdomain].append((copy, language))
    for annotator, copy in store.execute(ALREADY_MET):
        met[annotator].add(copy)

    picks, short = [], 0
    for batch in batches:
        languages, people = json.loads(batch["languages"]), json.loads(batch["firsts"]) + json.loads(batch["seconds"])
        stale = set().union(*(met[name] for name in people))
        fit = (copy for copy, spoken in by_subdomain[batch["subdomain"]] if spoken in languages and copy not in stale)
        picked = list(islice(fit, batch["lacking"]))
        for name in people:
            met[name].update(picked)
        picks += [(batch["batch"], copy) for copy in picked]
        short += len(picked) < batch["lacking"]

    checks = pl.DataFrame(picks, {"batch": pl.String, "id": pl.String}, orient="row").join(pool, on="id")
    checks = shuffle_options(checks.with_columns(item_id=pl.format("{} {}", "batch", "id")), project.profile, seed)
    for check, lot in zip(checks.iter_rows(named=True), draw_lots(checks["item_id"], seed, "place"), strict=True):
        row = {name: check[name] for name in ("batch", "question", "language")}
        row |= {"copy": check["id"], "place": lot % 1000 / 1000, "answer": LETTERS[check["answer"]]}
        put_row(store, "checks", row | {"options": json.dumps(check["options"], ensure_ascii=False)})
    return short


def _find_known_keys(store: sqlite3.Connection, items: pl.DataFrame, project: Project) -> pl.DataFrame:
    """One copy of each item that has an undisputed key and is nobody's ordinary work, in a seeded order."""
    assigned = read_frame(store, "assignments", copy=pl.String)["copy"]
    disputed = find_conflicts(items, project.profile)
    known = items.filter(HAS_TRUSTED_KEY, ~any_copy(is_among("id", assigned)), ~is_among("item_id", disputed))
    known = known.filter(pl.col("item_id").is_first_distinct())
    return known.with_columns(draw_lots(known["id"], project.settings.seed, "check")).sort("lot")


def score_checks(store: sqlite3.Connection) -> dict[str, Row]:
    """By annotator: on how many `checks` they chose an option, and how many they `passed`."""
    return {row["annotator"]: row for row in read_rows(store, SCORES)}
