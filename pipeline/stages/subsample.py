"""Choose which items without any key go to annotators: up to the cap in each subdomain.

Sources and length tiers keep their shares. Assigned items always stay, and earlier picks come before new ones.
"""

import polars as pl

from normalization.options import is_catch_all
from pipeline.annotation.imports import sync_assignments
from pipeline.annotation.store.assignments import read_assigned
from pipeline.annotation.store.connection import open_store
from pipeline.annotation.store.fingerprints import fingerprint_imports
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.groups import IS_SURVIVOR, WORD_COUNT, any_copy, find_length_tier, is_among, remove_items
from pipeline.tables.result import Result, choose_first
from pipeline.tables.seeded import draw_lots
from pipeline.tables.state import read_state, write_state
from pipeline.util.files import digest_path
from schemas.ledger import Reason

# Lasting ids.
PICKED = pl.Schema({"id": pl.String})
FEWEST_WORDS = 4


def subsample(items: pl.DataFrame, project: Project) -> Result:
    """Hold the unkeyed items that will not be annotated."""
    sync_assignments(project)
    register = Register.read(project)
    with open_store(project) as store:
        assigned = register.find_homes(read_assigned(store)["copy"])
    earlier = register.find_homes(read_state(project, "picked", PICKED)["id"])

    catch_all = pl.col("options").list.eval(is_catch_all(pl.element(), project.profile)).list.any()
    unkeyed = (
        items.select(
            *("id", "lasting_id", "item_id", "source", "subdomain", "question", "options", "answer"),
            assigned=any_copy(is_among("lasting_id", assigned)),
            earlier=any_copy(is_among("lasting_id", earlier)),
        )
        .filter(~any_copy(pl.col("answer").is_not_null()), IS_SURVIVOR)
        .with_columns(tier=find_length_tier(project.profile))
    )
    thin = unkeyed.filter(~pl.col("assigned"), WORD_COUNT < FEWEST_WORDS).filter(catch_all)["id"]
    rest = unkeyed.drop("question", "options").filter(~is_among("id", thin))
    picked = _pick(rest, project.settings.annotation.cap, project.settings.seed)
    write_state(project, "picked", picked.select(id="lasting_id").sort("id"))

    reasons = [
        (is_among("id", thin), Reason.LOW_INFORMATION),
        (is_among("id", unkeyed["id"]) & ~is_among("id", picked["id"]), Reason.OVER_CAP),
    ]
    return remove_items(items, choose_first(reasons), pl.col("subdomain"))


def _pick(items: pl.DataFrame, cap: int, seed: int) -> pl.DataFrame:
    stratum = ("subdomain", "source", "tier")
    standing = (~pl.col("assigned"), ~pl.col("earlier"))
    ranked = items.with_columns(draw_lots(items["lasting_id"], seed, "subsample")).sort(*standing, "lot")
    # Taking items in order of how far through their own stratum they are gives each stratum its share.
    depth = (pl.int_range(pl.len()).over(stratum) + 0.5) / pl.len().over(stratum)
    queue = ranked.with_columns(depth=depth).sort(*standing, "depth", "lot")
    return queue.filter(pl.col("assigned") | (pl.int_range(pl.len()).over("subdomain") < cap))


def _fingerprint(project: Project) -> object:
    annotation = project.settings.annotation
    assignments = annotation.assignments and digest_path(project.folder / annotation.assignments)
    register = digest_path(project.state / "copies.parquet")
    return project.settings.seed, annotation.cap, assignments, register, fingerprint_imports(project)


STAGE = Stage(
    "subsample", subsample, reads=_fingerprint, writes=lambda project: digest_path(project.state / "picked.parquet")
)
