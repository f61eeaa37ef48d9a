"""Apply corrections.toml, in which a maintainer fixes or withdraws items by their released id.

Typed text is cleaned and checked like any other. A correction that cannot be applied stops the build, since the
fault that it was written for would otherwise go out again. One whose item is held just waits.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from normalization.cleaning import clean
from normalization.labels import Labeller
from pipeline.cleaning.chain import clean_text
from pipeline.cleaning.structure import find_defects
from pipeline.duplicates import means_same
from pipeline.identity.register import Register
from pipeline.identity.stripped import ClutterCheck
from pipeline.project import Project
from pipeline.release.fingerprint import CORRECTIONS
from pipeline.release.identity import read_released
from pipeline.tables.groups import is_among, remove_items
from pipeline.tables.receipts import scan_table
from pipeline.tables.result import ROW_ID, Result
from pipeline.tables.shuffle import keep_released_order
from schemas.corrections import Correction, Corrections
from schemas.errors import UserError, suggest
from schemas.ledger import Outcome, Reason
from schemas.profile import Profile
from schemas.settings import parse, read_toml
from schemas.vote import KeyBasis

Row = dict[str, Any]

READING_STAGES = ("collect", "render", "classify", "extract")


def read_corrections(project: Project) -> tuple[Correction, ...]:
    """Read corrections.toml, which need not exist."""
    path = project.folder / CORRECTIONS
    return parse(Corrections, read_toml(path), path).corrections if path.exists() else ()


def apply_corrections(
    copies: pl.DataFrame, corrections: Sequence[Correction], verdicts: pl.DataFrame, project: Project
) -> Result:
    """Fix and withdraw items. `copies` have their released ids, and `verdicts` are those of the earlier stages."""
    if not corrections:
        return Result(copies)
    by_id = {correction.id: correction for correction in corrections}
    named = copies.filter("chosen", pl.col("item_id").is_in(list(by_id)))
    waiting = sorted(by_id.keys() - set(named["item_id"]))
    _check_held(waiting, copies, verdicts, project)

    withdrawn = {id_: correction.reason for id_, correction in by_id.items() if correction.withdraw}
    why = pl.col("item_id").replace_strict(withdrawn, default=None, return_dtype=pl.String)
    result = remove_items(
        copies, pl.when(pl.col("chosen") & why.is_not_null()).then(pl.lit(Reason.WITHDRAWN.value)), why
    )

    originals = named.filter(why.is_null())
    fixed = _fix_items(originals, [by_id[id_] for id_ in originals["item_id"]], project)
    kept = result.kept.update(fixed, on="id", include_nulls=True, maintain_order="left")
    _refuse_new_duplicates(fixed, kept.filter("chosen"))
    notes = (f"{CORRECTIONS}: waiting while their items are held: {', '.join(waiting)}.",) if waiting else ()
    return replace(result, kept=kept, notes=notes)


def _refuse(id_: str, fault: str) -> UserError:
    return UserError(f"{CORRECTIONS}: {id_}: {fault}")


def _check_held(ids: list[str], copies: pl.DataFrame, verdicts: pl.DataFrame, project: Project) -> None:
    if not ids:
        return
    # A released id need not be the id of any of its copies: state/ says which they were, and what they said.
    register = Register.read(project)
    once = read_released(project, register).filter(pl.col("released_id").is_in(ids))
    raw = scan_table(project, "extract").filter(is_among("digest", once["digest"])).select("id", "digest").collect()
    held = verdicts.filter(pl.col("outcome") == Outcome.HELD.value)
    fates = verdicts.with_columns(ROW_ID, held=is_among("item_id", held["item_id"]))
    # The questions of a page or file that is held have no rows of their own.
    partly_read = set(held.filter(pl.col("stage").is_in(READING_STAGES))["source"])
    for id_ in ids:
        was = once.filter(released_id=id_)
        today = register.find_row_ids(was["lasting_id"] if was.height else pl.Series([id_])).drop_nulls()
        rows = [*today, *raw.filter(is_among("digest", was["digest"]))["id"]] or [*was["id"]]
        own = pl.col("id").is_in([id_] if not was.height and (id_ in fates["id"] or id_ in copies["id"]) else rows)
        fate, heirs = fates.filter(own), copies.filter(own)["item_id"]
        unread = was.height and not fate.height and not len(heirs) and id_.partition(":")[0] in partly_read
        if unread or fate["held"].any():
            continue
        if len(heirs):
            raise _refuse(id_, f"that row is now part of {heirs[0]}; check that item, and name it instead.")
        if fate.height:
            raise _refuse(id_, f"the item is no longer released ({fate['reason'][0]}); remove its correction.")
        raise _refuse(id_, "no item has this id; copy it from the release's id column, or remove the correction.")


def _fix_items(items: pl.DataFrame, corrections: Sequence[Correction], project: Project) -> pl.DataFrame:
    labeller = project.labeller
    rows = items.to_dicts()
    for row, correction in zip(rows, corrections, strict=True):
        _fix_text(row, correction, project.profile)
        _fix_labels(row, correction, labeller, project)
    fixed = clean_text(pl.DataFrame(rows, schema=items.schema), project.profile)
    for id_, reason in find_defects(fixed, project.profile).verdicts.select("item_id", "reason").rows():
        raise _refuse(id_, f"the corrected item would be unusable. {Reason(reason).meaning}")
    return keep_released_order(items, fixed, project.profile, project.settings.seed)


def _fix_text(row: Row, correction: Correction, profile: Profile) -> None:
    clutter = ClutterCheck(profile)

    def find(text: str, among: list[str]) -> int | None:
        cleaned = clean(text, profile)
        exact = [among.index(form) for form in (text, cleaned) if form in among]
        # The correction may quote a label or a key line that the reader now leaves out.
        stripped = [at for at, option in enumerate(among) if clutter.is_stripped(cleaned, option, last_lines=True)]
        return exact[0] if exact else stripped[0] if len(stripped) == 1 else None

    def miss(text: str, among: list[str]) -> UserError:
        return _refuse(correction.id, f'"{text}" is not the text of an option; {suggest(text, among)}')

    before, options = row["options"], list(row["options"])
    for old, new in correction.options.items():
        if (position := find(old, before)) is not None:
            options[position] = clean(new, profile)
        elif find(new, before) is None:  # Else the source has since made the same fix.
            raise miss(old, before)
    answer = row["answer"] if correction.key is None else find(correction.key, options)
    if answer is None:
        raise miss(correction.key or "", options)
    if correction.key is not None or not means_same(before[answer], options[answer], profile):
        row["key_basis"] = KeyBasis.CORRECTED.value
    if correction.question is not None:
        row["question"] = correction.question
    row |= {"options": options, "answer": answer}


def _fix_labels(row: Row, correction: Correction, labeller: Labeller, project: Project) -> None:
    if (subject := correction.subdomain) is not None:
        if not (subdomain := labeller.find_subdomain(subject)):
            raise _refuse(correction.id, f'"{subject}" is not a subdomain; {suggest(subject, labeller.domains)}')
        row |= {"subdomain": subdomain, "domain": labeller.domains[subdomain]}
    if (level := correction.level) is not None:
        row["level"] = labeller.find_level(level)
        if level and not row["level"]:
            raise _refuse(correction.id, f'"{level}" is not a level; {suggest(level, project.profile.labels.levels)}')


def _refuse_new_duplicates(fixed: pl.DataFrame, items: pl.DataFrame) -> None:
    wording = ("item_id", "question", pl.col("options").list.sort())
    near = items.filter(is_among("question", fixed["question"]))
    twins = fixed.select(wording).join(near.select(wording), on=["question", "options"], maintain_order="left")
    for id_, twin in (
        twins.filter(pl.col("item_id") != pl.col("item_id_right")).select("item_id", "item_id_right").rows()
    ):
        raise _refuse(id_, f"the corrected item would repeat {twin}; withdraw one of the two.")
