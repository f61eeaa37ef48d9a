"""Establish each item's key, or hold the item.

An item goes on when one of its copies has a source key or two matching votes, and no copy's answer differs.
A copy that merely lacks consensus does not block one that has it, but a flag that disputes the answer does.
An adjudicator's ruling outranks all of this, but not a key that came after it.
"""

from dataclasses import replace

import polars as pl

from pipeline.annotation.agreement import measure_agreement
from pipeline.annotation.ballots import (
    HAS_OBJECTION,
    SEATS,
    UNSETTLED,
    VERDICT,
    either,
    find_position,
    find_voted,
    read_ballots,
)
from pipeline.annotation.edits import apply_edits
from pipeline.annotation.imports import sync_votes
from pipeline.annotation.rulings import CLAIM, find_unweighed, read_rulings
from pipeline.annotation.store.connection import open_store
from pipeline.annotation.store.fingerprints import fingerprint_votes
from pipeline.duplicates import find_conflicts
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.groups import HAS_TRUSTED_KEY, any_copy, is_among, remove_items
from pipeline.tables.result import Result, choose_first
from pipeline.util.terminal import phrase_count
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.vote import KeyBasis

ANSWER, VOTED = pl.col("answer"), pl.col("voted")


def find_consensus(items: pl.DataFrame, project: Project) -> Result:
    unmatched = sync_votes(project)
    with open_store(project) as store:
        ballots, rulings = read_ballots(store), read_rulings(store)

    copies = _attach_rulings(_attach_ballots(items, ballots), rulings)
    copies = _mark_conflicts(_establish_keys(copies), project.profile)
    copies = _mark_lapses(copies, rulings)
    copies = _judge(apply_edits(_keep_live_edits(copies), project))
    result = remove_items(copies, pl.col("reason"), pl.col("detail"))

    notes = []
    if unmatched:
        lines = ", ".join(map(str, unmatched[:5])) + ", …" * (len(unmatched) > 5)
        file = project.settings.annotation.votes
        notes.append(
            f"No assignment matches {phrase_count(len(unmatched), 'vote')} in {file} (line {lines}); they do not count."
        )
    kept = result.kept.select(*items.columns, "key_basis", "claimed", "weighed")
    agreement = pl.DataFrame([measure_agreement(ballots)])
    return replace(result, kept=kept, notes=tuple(notes), tables={"agreement": agreement})


def _attach_ballots(items: pl.DataFrame, ballots: pl.DataFrame) -> pl.DataFrame:
    """Add `verdict`, and `voted`: the position in the source of the option that both annotators chose."""
    ballots = ballots.drop("subdomain", "batch", *SEATS)
    copies = items.join(ballots, left_on="id", right_on="copy", how="left", suffix="_shown", maintain_order="left")
    # The raw text's digest is compared, so better cleaning voids no vote; nor does a change that cleaning undoes.
    reordered = pl.col("options").list.gather(pl.col("positions"), null_on_oob=True)
    same_text = (
        (pl.col("question") == pl.col("question_shown"))
        & (pl.coalesce(reordered, "options") == pl.col("options_shown"))
        & (pl.col("options").list.len() == pl.col("options_shown").list.len())
    )
    changed = (pl.col("digest") != pl.col("digest_shown")) & ~same_text
    agreed_on = pl.col("options_shown").list.get(find_position(pl.col("first_choice")), null_on_oob=True)
    copies = copies.with_columns(
        verdict=pl.when(changed).then(pl.lit("changed")).otherwise(VERDICT),
        once_voted=pl.when(changed & (VERDICT == "agreed")).then(agreed_on),
    )
    return copies.with_columns(voted=find_voted()).with_columns(claimed=pl.coalesce(ANSWER, VOTED))


def _attach_rulings(copies: pl.DataFrame, rulings: pl.DataFrame) -> pl.DataFrame:
    """Add `ruled` on the copy that bears the item's latest ruling, and `settled` on all of that item's copies."""
    copies = copies.join(rulings.drop("overruled"), on=["id", "digest"], how="left", maintain_order="left")
    # An imported ruling may name a letter past the options. It then settles nothing.
    is_possible = (pl.col("ruling") < pl.col("options").list.len()).fill_null(True)
    copies = copies.with_columns(turn=pl.when(is_possible).then("turn"))
    latest = pl.col("turn").max().over("item_id")
    copies = copies.with_columns(ruled=(pl.col("turn") == latest).fill_null(False), settled=latest.is_not_null())
    return copies.with_columns(weighed=pl.when("ruled").then("weighed"))


def _establish_keys(copies: pl.DataFrame) -> pl.DataFrame:
    """Leave an `answer` only where it can be released. A key that awaits verification is no key."""
    basis = choose_first(
        [
            (pl.col("ruled"), KeyBasis.ADJUDICATED),
            (HAS_TRUSTED_KEY, KeyBasis.SOURCE),
            (VOTED.is_not_null() & any_copy(ANSWER.is_not_null() & pl.col("verify")), KeyBasis.VERIFIED),
            (VOTED.is_not_null(), KeyBasis.CONSENSUS),
        ]
    )
    answer = (
        pl.when("settled").then(pl.when("ruled").then("ruling")).when(HAS_TRUSTED_KEY).then(ANSWER).otherwise(VOTED)
    )
    copies = copies.with_columns(source_key=ANSWER, trusted=any_copy(HAS_TRUSTED_KEY), answer=answer, key_basis=basis)
    return copies.with_columns(key_basis=pl.when(ANSWER.is_not_null()).then("key_basis"))


def _mark_conflicts(copies: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    # Votes on one copy also verify, or dispute, the unverified key of another.
    unverified = copies.filter(~pl.col("trusted"), any_copy(pl.col("source_key").is_not_null()), any_copy(VOTED >= 0))
    disputed = find_conflicts(unverified.with_columns(answer=pl.coalesce(ANSWER, "source_key")), profile)
    # A key that the adjudicator never saw stands beside the ruling, even on the ruling's own copy.
    is_late = is_among("id", find_unweighed(copies))
    keys = pl.concat([copies.filter(ANSWER.is_not_null()), copies.filter(is_late).with_columns(answer="claimed")])
    return copies.with_columns(
        late=is_late,
        conflict=is_among("item_id", find_conflicts(keys, profile)) & (ANSWER.is_not_null() | is_late),
        disputed=pl.col("source_key").ne(VOTED) | (is_among("item_id", disputed) & VOTED.is_not_null()),
    )


def _mark_lapses(copies: pl.DataFrame, rulings: pl.DataFrame) -> pl.DataFrame:
    """Say in `lapse` what spoke against a key until a source changed. The key must not win by that."""
    void = rulings.join(copies.select("id", "digest"), on=["id", "digest"], how="anti")
    lost = void["overruled"].explode().drop_nulls()
    right = pl.col("options").list.get(ANSWER, null_on_oob=True)
    outvoted = (
        copies.select("id", "item_id", "once_voted")
        .drop_nulls()
        .join(copies.select("item_id", "options", "answer"), on="item_id")
        .filter(right.is_not_null())
        .filter(~(right == pl.col("once_voted")).any().over("id"))
    )
    lapses: list[tuple[pl.Expr, str | pl.Expr]] = [
        (CLAIM.is_in(lost.implode()), "its key was overruled on a copy that has since changed or gone"),
        (is_among("id", outvoted["id"]), "before it changed, both annotators chose " + pl.col("once_voted")),
        ((VERDICT == "changed") & HAS_OBJECTION, "it was flagged before it changed"),
    ]
    return copies.with_columns(lapse=choose_first(lapses))


def _keep_live_edits(copies: pl.DataFrame) -> pl.DataFrame:
    """Only the edits of two annotators who agreed, or of the ruling, are applied."""
    agreed = VOTED.is_not_null() & ~pl.col("settled")
    return copies.with_columns(
        first_edits=pl.when(agreed)
        .then("first_edits")
        .when(pl.col("ruled") & ANSWER.is_not_null())
        .then("ruled_edits"),
        second_edits=pl.when(agreed).then("second_edits"),
        positions=pl.when(agreed).then("positions"),
    )


def _judge(copies: pl.DataFrame) -> pl.DataFrame:
    """Add `reason` and `detail` on the copies that are the cause of an item's gravest trouble."""
    open_ = ~pl.col("settled")
    unkeyed = ~any_copy(ANSWER.is_not_null())
    troubles = [
        (pl.col("ruled") & ANSWER.is_null(), Reason.REJECTED),
        (pl.col("conflict"), Reason.ANSWER_CONFLICT),
        (open_ & pl.col("disputed"), Reason.KEY_DISPUTED),
        (open_ & HAS_OBJECTION & (VERDICT != "changed"), Reason.FLAGGED),
        (pl.col("edit_fault").is_not_null(), Reason.EDIT_CONFLICT),
        ((open_ & pl.col("lapse").is_not_null()) | (unkeyed & (VERDICT == "changed")), Reason.SOURCE_CHANGED),
        *((unkeyed & (verdict == VERDICT), reason) for verdict, reason in UNSETTLED.items()),
        (unkeyed, Reason.AWAITING_VOTES),
    ]
    gravity = pl.coalesce(pl.when(test).then(rank) for rank, (test, _) in enumerate(troubles))
    copies = copies.with_columns(gravity=gravity)
    reason = pl.col("gravity").replace_strict(
        {rank: why.value for rank, (_, why) in enumerate(troubles)}, return_dtype=pl.String
    )
    copies = copies.with_columns(
        reason=pl.when(pl.col("gravity") == pl.col("gravity").min().over("item_id")).then(reason)
    )
    claimed = pl.col("options").list.get("claimed", null_on_oob=True)
    details = [
        (pl.col("reason") == Reason.EDIT_CONFLICT.value, pl.col("edit_fault")),
        (pl.col("conflict") & pl.col("late"), "since the ruling, this copy's answer is " + claimed),
        (pl.col("conflict"), "this copy's answer is " + pl.col("options").list.get(ANSWER, null_on_oob=True)),
        (pl.col("reason") == Reason.SOURCE_CHANGED.value, pl.col("lapse")),
        (VERDICT.is_not_null(), "votes: " + pl.concat_str(either("choice").fill_null("none"), separator=" and ")),
    ]
    return copies.with_columns(detail=choose_first(details))


STAGE = Stage("consensus", find_consensus, reads=fingerprint_votes)
