"""Check items: questions with a source's key, slipped into batches to spot careless work.

One comes from its batch's subdomain and languages, and nobody meets the same one twice. Its votes settle nothing.
"""

from collections import defaultdict
from itertools import islice

import polars as pl

from pipeline.annotation.store.assignments import read_assigned
from pipeline.annotation.store.checks import (
    CheckItem,
    list_met_checks,
    list_unstarted_batches,
    put_check,
    remove_unanswered_checks,
)
from pipeline.annotation.store.connection import Store
from pipeline.duplicates import find_conflicts
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.tables.groups import HAS_TRUSTED_KEY, any_copy, is_among
from pipeline.tables.seeded import draw_lots
from pipeline.tables.shuffle import shuffle_options
from schemas.tables import LETTERS


def add_checks(store: Store, items: pl.DataFrame, key_shows: pl.Series, register: Register, project: Project) -> int:
    """Fill the batches that nobody has begun, and return how many of them stay short.

    `key_shows` names the copies that cannot be shown without giving their key away.
    """
    remove_unanswered_checks(store, key_shows)
    wanted, seed = project.settings.annotation.check_items, project.settings.seed
    if not wanted or not (batches := list_unstarted_batches(store, wanted)):
        return 0
    assigned = register.find_homes(read_assigned(store)["copy"])
    pool = _find_known_keys(items, assigned, key_shows, project)
    by_subdomain, met = defaultdict(list), list_met_checks(store)
    for subdomain, copy, language in pool.select("subdomain", "lasting_id", "language").iter_rows():
        by_subdomain[subdomain].append((copy, language))

    picks, short = [], 0
    for batch in batches:
        stale = set().union(*(met[name] for name in batch.people))
        fit = (
            copy for copy, spoken in by_subdomain[batch.subdomain] if spoken in batch.languages and copy not in stale
        )
        picked = list(islice(fit, batch.lacking))
        for name in batch.people:
            met[name].update(picked)
        picks += [(batch.name, copy) for copy in picked]
        short += len(picked) < batch.lacking

    checks = pl.DataFrame(picks, {"batch": pl.String, "lasting_id": pl.String}, orient="row").join(
        pool, on="lasting_id"
    )
    checks = checks.with_columns(item_id=pl.format("{} {}", "batch", "lasting_id"))
    shown = shuffle_options(checks, project.profile, seed).select(
        "batch", "lasting_id", draw_lots(checks["item_id"], seed, "place"), "question", "options", "language", "answer"
    )
    for name, copy, lot, question, options, language, answer in shown.iter_rows():
        put_check(store, CheckItem(name, copy, lot % 1000 / 1000, question, options, language, LETTERS[answer]))
    return short


def _find_known_keys(items: pl.DataFrame, assigned: pl.Series, key_shows: pl.Series, project: Project) -> pl.DataFrame:
    """One copy of each item that has an undisputed key and is nobody's ordinary work, in a seeded order."""
    known = items.filter(
        HAS_TRUSTED_KEY,
        ~is_among("lasting_id", key_shows),
        ~any_copy(is_among("lasting_id", assigned)),
        ~is_among("item_id", find_conflicts(items, project.profile)),
    ).filter(pl.col("item_id").is_first_distinct())
    return known.with_columns(draw_lots(known["lasting_id"], project.settings.seed, "check")).sort("lot")
