"""Give each item its key, or hold it. The rule itself is in pipeline/annotation/consensus.py."""

from dataclasses import replace

import polars as pl

from pipeline.annotation.agreement import measure_agreement, measure_shortcut
from pipeline.annotation.ballots import read_ballots
from pipeline.annotation.decided_rows import DECISIONS, apply_decisions, update_decisions
from pipeline.annotation.gathering import Gatherer, Work
from pipeline.annotation.imports import sync_votes
from pipeline.annotation.lapsed_work import describe_lapsed_work
from pipeline.annotation.second_votes import mark_sample, spares_votes
from pipeline.annotation.settled_keys import list_choices
from pipeline.annotation.store.ballots import read_pairs, read_rulings, read_weighed_keys
from pipeline.annotation.store.connection import open_store
from pipeline.annotation.store.fingerprints import fingerprint_assignments, fingerprint_pairs, fingerprint_votes
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.groups import remove_items
from pipeline.tables.receipts import read_receipt
from pipeline.tables.result import Result
from pipeline.tables.reuse import mark_edition, recall_table
from pipeline.util.files import digest_path, digest_value
from pipeline.util.terminal import phrase_count


def find_consensus(
    items: pl.DataFrame, key_shows: pl.DataFrame, second_votes: pl.DataFrame, project: Project
) -> Result:
    """Keep the items that have a key, with their edits applied. The two other tables come from the assign stage."""
    tables, notes = _count_votes(items, key_shows, second_votes, project)
    result = remove_items(apply_decisions(items, tables["decisions"]), pl.col("reason"), pl.col("detail"))
    return replace(result, kept=result.kept.drop("reason", "detail"), notes=notes, tables=tables)


def _count_votes(
    items: pl.DataFrame, key_shows: pl.DataFrame, second_votes: pl.DataFrame, project: Project
) -> tuple[dict[str, pl.DataFrame], tuple[str, ...]]:
    """The stage's further tables, among them the `decisions`, and its notes."""
    unmatched = sync_votes(project, in_build=True)
    with open_store(project) as store:
        ballots, pairs = mark_sample(read_ballots(store), project), read_pairs(store)
        work = Work(ballots, read_rulings(store), read_weighed_keys(store), key_shows["lasting_id"], second_votes)
    register = Register.read(project)

    edition = _name_edition(work, project)
    earlier = recall_table(project, "consensus", "decisions", DECISIONS, edition)
    decisions = update_decisions(earlier, items, Gatherer(items, work, register, project), project)

    notes = (*_describe_unmatched(unmatched, project), *describe_lapsed_work(ballots, work.rulings, pairs, register))
    shortcut = {"shortcut": measure_shortcut(ballots, second_votes)} if spares_votes(project) else {}
    tables = {
        "agreement": pl.DataFrame([measure_agreement(ballots) | shortcut]),
        "choices": list_choices(ballots),
        "decisions": mark_edition(decisions, edition),
    }
    return tables, notes


def _name_edition(work: Work, project: Project) -> str | None:
    """A digest of all but the ballots that a decision depends on."""
    subsample, assign = read_receipt(project, "subsample"), read_receipt(project, "assign")
    if not (subsample and assign):
        return None
    # Subsample's fingerprint covers the code and the profile, and new votes do not change it.
    rows = subsample.fingerprint, assign.tables["items"], assign.tables["key_shows"]
    return digest_value([rows, work.rulings.rows(), work.weighed.rows(), _fingerprint_texts(project)])


def _describe_unmatched(lines: list[int], project: Project) -> list[str]:
    if not lines:
        return []
    listed, file = ", ".join(map(str, lines[:5])) + ", …" * (len(lines) > 5), project.settings.annotation.votes
    return [f"No assignment matches {phrase_count(len(lines), 'vote')} in {file} (line {listed}); they do not count."]


def _fingerprint(project: Project) -> object:
    store = fingerprint_assignments(project), fingerprint_votes(project), fingerprint_pairs(project)
    return store, _fingerprint_texts(project)


def _fingerprint_texts(project: Project) -> object:
    # Label overrides also say what an annotator's subdomain edit means.
    return digest_path(project.state / "copies.parquet"), project.settings.labels.model_dump()


STAGE = Stage("consensus", find_consensus, reads=_fingerprint)
