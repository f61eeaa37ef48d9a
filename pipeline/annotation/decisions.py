"""Record and undo the coordinator's decisions. The next build acts on them.

Several people may share the coordinator's link. So a page says which decisions it showed, and its own decision is
refused if those have changed since.
"""

from collections.abc import Iterable
from uuid import uuid4

import polars as pl

from pipeline.annotation.cases import CaseCopy
from pipeline.annotation.last_build import LastBuild
from pipeline.annotation.store.connection import Store
from pipeline.annotation.store.decisions import (
    StoredDecision,
    add_pair,
    add_ruling,
    mark_undone,
    read_decisions,
    read_in_force,
)
from pipeline.annotation.typed_edits import check_letter
from pipeline.duplicates import group_exact
from schemas.errors import UserError
from schemas.profile import Profile
from schemas.tables import LETTERS
from schemas.vote import PairDecision, Ruling


def name_decision() -> str:
    """A new name, which all parts of one decision share."""
    return uuid4().hex


def describe_decision(record: Ruling | PairDecision, build: LastBuild) -> str:
    """Say in a sentence what was decided."""
    if isinstance(record, PairDecision):
        verdict = "one question" if record.same else "different questions"
        return f"{build.show_id(record.a)} and {build.show_id(record.b)} are {verdict}."
    copy = build.show_id(record.copy_id)
    return f"The key of {copy} is {record.choice}." if record.choice else f"Rejected {copy}."


def list_decided_pairs(store: Store, copies: Iterable[CaseCopy]) -> list[StoredDecision]:
    """The decisions on pairs of these copies that are in force."""
    in_force = read_in_force(store, (copy.id for copy in copies))
    return [one for one in in_force if isinstance(one.record, PairDecision)]


def stamp_decisions(store: Store, copies: Iterable[CaseCopy]) -> str:
    """A text that changes whenever a decision on these copies does. It is empty if there is none."""
    return " ".join(sorted({one.record.decision or "" for one in read_in_force(store, (copy.id for copy in copies))}))


def refuse_unseen(store: Store, copies: list[CaseCopy], seen: str, build: LastBuild) -> None:
    """Refuse a decision from a page that does not show the decisions that are now in force."""
    if stamp_decisions(store, copies) != seen:
        in_force = read_in_force(store, (copy.id for copy in copies))
        news = describe_decision(in_force[-1].record, build) if in_force else "Its decision was undone."
        raise UserError(f"Not saved: this has changed since you opened it. {news} Reload the page to decide again.")


def settle_case(store: Store, case: list[CaseCopy], ruling: Ruling, reason: str | None = None) -> str:
    """Rule on the case through its first copy, in place of earlier rulings, and return the decision's name."""
    row, decision = case[0].row, name_decision()
    if ruling.digest != row["digest"] or ruling.copy_id != row["id"] or row["lapsed"]:
        raise UserError("The source has changed this item since the page was opened; reload the page.")
    if ruling.choice:
        check_letter(ruling.choice, row["options"])
    # A rejected item is removed before its duplicates are found, so each of them needs its own ruling.
    others = (copy.row for copy in case if copy.row["item_id"] != row["item_id"] and not copy.row["gone"])
    twins = {other["item_id"]: other for other in others}
    bearers = [row] if ruling.choice else [row, *twins.values()]
    shared = {
        "decision": decision,
        "made_at": None,
        "edits": ruling.edits if ruling.choice else None,
        "weighed": _list_weighed(case, ruling),
        "covers": tuple(copy.id for copy in case if copy.row not in bearers),
    }
    for bearer in bearers:
        source, _, source_id = bearer["id"].partition(":")
        own = {"source": source, "source_id": source_id, "digest": bearer["digest"]}
        add_ruling(store, ruling.model_copy(update=shared | own), reason)
    return decision


def _list_weighed(case: list[CaseCopy], ruling: Ruling) -> tuple[tuple[str, int, bool], ...]:
    keys = [(copy.row, copy.key) for copy in case if copy.key is not None]
    right = None
    if ruling.choice:
        keys.append((case[0].row, LETTERS.index(ruling.choice)))
        right = case[0].row["options"][keys[-1][1]]
    return tuple((row["digest"], key, row["options"][key] == right) for row, key in keys)


def find_identical(pairs: Iterable[tuple[CaseCopy, CaseCopy]], profile: Profile) -> tuple[CaseCopy, CaseCopy] | None:
    """The first pair whose copies have the same stem and the same options."""
    for pair in pairs:
        both = pl.DataFrame([copy.row for copy in pair]).select("id", "question", "options")
        if group_exact(both, profile)["item_id"].n_unique() == 1:
            return pair
    return None


def refuse_identical(pairs: Iterable[tuple[CaseCopy, CaseCopy]], profile: Profile) -> None:
    """Refuse to call identical copies different questions."""
    if pair := find_identical(pairs, profile):
        raise UserError(
            f"{pair[0].row['row_id']} and {pair[1].row['row_id']} have the same question and options, so the release "
            "would ask one question twice. Choose the right key, or reject the item."
        )


def decide_pairs(store: Store, pairs: Iterable[tuple[str, str]], same: bool, reason: str | None = None) -> str:
    """Say of each pair whether it is one question, and return the decision's name."""
    decision = name_decision()
    for a, b in pairs:
        add_pair(store, PairDecision(a=a, b=b, same=same, decision=decision), reason)
    return decision


def undo(store: Store, decision: str, build: LastBuild) -> str:
    """Undo a decision that is in force, and say what is in force now."""
    parts = read_decisions(store, [decision])
    if all(part.undone for part in parts):
        raise UserError("Nothing was undone: that decision has been undone already.")
    if not any(part.in_force for part in parts):
        raise UserError("Nothing was undone: a later decision has replaced that one. See the Decisions page.")
    copies = [copy for part in parts for copy in list_named_copies(part.record)]
    before = read_in_force(store, copies)
    mark_undone(store, decision)
    restored = [describe_decision(one.record, build) for one in read_in_force(store, copies) if one not in before]
    return " ".join(["The decision is undone.", *["The one before it holds again:"] * bool(restored), *restored])


def list_named_copies(record: Ruling | PairDecision) -> tuple[str, ...]:
    """The copies that a decision is about."""
    return (record.a, record.b) if isinstance(record, PairDecision) else (record.copy_id, *record.covers)
