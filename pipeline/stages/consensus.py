"""Give each item its key, or hold it. The rule itself is in pipeline/annotation/consensus.py."""

from dataclasses import replace

import polars as pl

from pipeline.annotation.agreement import measure_agreement, measure_shortcut
from pipeline.annotation.ballots import read_ballots
from pipeline.annotation.consensus import Decision, decide_items
from pipeline.annotation.edits import apply_edits
from pipeline.annotation.evidence import CLAIMS
from pipeline.annotation.gathering import Work, gather_evidence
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
from pipeline.tables.result import Result
from pipeline.util.files import digest_path
from pipeline.util.terminal import phrase_count
from schemas.tables import lay_out
from schemas.vote import KeyBasis

# The columns that this stage sets. The last two stay here, and the two before them go only as far as consolidate.
DECIDED = lay_out(
    {
        "answer": pl.Int32,  # null on a copy that cannot be released by itself
        "key_basis": pl.String,
        "claim": pl.UInt64,  # the key that an adjudicator sees on this copy, as one of `evidence.CLAIMS`
        "weighed": pl.List(pl.UInt64),  # on the copy with the item's ruling: the claims that the adjudicator saw
        "reason": pl.String,
        "detail": pl.String,
    }
)


def find_consensus(
    items: pl.DataFrame, key_shows: pl.DataFrame, second_votes: pl.DataFrame, project: Project
) -> Result:
    """Keep the items that have a key, with their edits applied. The two other tables come from the assign stage."""
    unmatched = sync_votes(project, in_build=True)
    with open_store(project) as store:
        ballots, pairs = mark_sample(read_ballots(store), project), read_pairs(store)
        work = Work(ballots, read_rulings(store), read_weighed_keys(store), key_shows["lasting_id"], second_votes)
    register = Register.read(project)

    evidence = gather_evidence(items, work, register)
    edited, edit_faults = apply_edits(items, evidence.items, project)
    decided = _add_decisions(edited, decide_items(evidence, edit_faults, project.profile))
    result = remove_items(decided, pl.col("reason"), pl.col("detail"))

    notes = (*_describe_unmatched(unmatched, project), *describe_lapsed_work(ballots, work.rulings, pairs, register))
    shortcut = {"shortcut": measure_shortcut(ballots, second_votes)} if spares_votes(project) else {}
    tables = {"agreement": pl.DataFrame([measure_agreement(ballots) | shortcut]), "choices": list_choices(ballots)}
    return replace(result, kept=result.kept.drop("reason", "detail"), notes=notes, tables=tables)


def _add_decisions(items: pl.DataFrame, decisions: list[Decision]) -> pl.DataFrame:
    """Add the DECIDED columns. A row without a decision keeps its source's key."""
    rows, weighed = [], []
    for decision in decisions:
        answers = {key.row: (key.position, basis.value) for key, basis in decision.answers}
        troubles = {row: (reason.value, detail) for row, reason, detail in reversed(decision.troubles)}
        for copy in decision.item.copies:
            claim = next((claim for _, claim in copy.list_claims()), None)
            rows.append((copy.row, *answers.get(copy.row, (None, None)), claim, *troubles.get(copy.row, (None, None))))
            weighed.append(copy.ruling.weighed if copy.ruling and copy is decision.item.ruled else None)
    layout = {"row": pl.UInt32} | {name: kind for name, kind in DECIDED.items() if name != "weighed"}
    decided = pl.DataFrame(rows, layout, orient="row").with_columns(
        weighed=pl.Series(weighed, dtype=DECIDED["weighed"])
    )
    undecided = items.with_row_index("row").with_columns(
        *(pl.lit(None, DECIDED[name]).alias(name) for name in ("weighed", "reason", "detail")),
        key_basis=pl.lit(KeyBasis.SOURCE.value),
        claim=CLAIMS.list.get("answer"),
    )
    return undecided.update(decided, on="row", include_nulls=True, maintain_order="left").drop("row")


def _describe_unmatched(lines: list[int], project: Project) -> list[str]:
    if not lines:
        return []
    listed, file = ", ".join(map(str, lines[:5])) + ", …" * (len(lines) > 5), project.settings.annotation.votes
    return [f"No assignment matches {phrase_count(len(lines), 'vote')} in {file} (line {listed}); they do not count."]


def _fingerprint(project: Project) -> object:
    store = fingerprint_assignments(project), fingerprint_votes(project), fingerprint_pairs(project)
    # Label overrides also say what an annotator's subdomain edit means.
    return store, digest_path(project.state / "copies.parquet"), project.settings.labels.model_dump()


STAGE = Stage("consensus", find_consensus, reads=_fingerprint)
