"""Apply annotators' and adjudicators' edits. They are cleaned before they are compared.

An edit that only one annotator made may only repair the text, because the other voted without seeing it. Any other
such edit goes to the coordinator. So do two edits that differ, and one that changes what the right option means.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import polars as pl

from normalization.cleaning import clean
from normalization.grammar.option_labels import LabelGrammar
from normalization.labels import Labeller
from normalization.options import names_other_options
from pipeline.annotation.item_evidence import Edit, ItemEvidence
from pipeline.annotation.repairs import is_repair
from pipeline.cleaning.chain import clean_text
from pipeline.cleaning.structure import find_defects
from pipeline.duplicates import means_same
from pipeline.project import Project
from pipeline.sources.rows import make_lists
from pipeline.tables.shuffle import keeps_order
from schemas.profile import Profile
from schemas.tables import LETTERS
from schemas.vote import Edits

# What is left of "(A) " or "A: " when someone deletes the letter and not the rest.
LABEL_END = re.compile(r"^(?:\( ?\)|[)\]:]) +(?=\S)")


class Version(NamedTuple):
    """The parts of a copy that people can edit."""

    question: str
    options: list[str]
    subdomain: str


class EditedCopy(NamedTuple):
    """A copy's row and key, and the edits to apply to it."""

    row: int
    answer: int
    edits: list[Edit]
    is_ruled: bool
    # Whether the people who edited it may have seen its options in another order than the source's.
    was_shuffled: bool = False


@dataclass(frozen=True)
class EditConflictError(Exception):
    """The edits of a copy need the coordinator."""

    cause: str


def apply_edits(
    rows: pl.DataFrame, items: Sequence[ItemEvidence], project: Project
) -> tuple[pl.DataFrame, dict[int, str]]:
    """Return the rows with their edits applied, and for each row whose edits cannot be applied, the cause."""
    edited = [copy for item in items for copy in _list_edited(item)]
    if not edited:
        return rows, {}
    originals = dict(zip((copy.row for copy in edited), _read_versions(rows[[c.row for c in edited]]), strict=True))
    wishes = [(copy.row, _apply(edit, originals[copy.row], project.labeller)) for copy in edited for edit in copy.edits]
    versions, labels = defaultdict(list), LabelGrammar(project.profile)
    for (row, _), version in zip(wishes, _clean(rows, wishes, project.profile), strict=True):
        versions[row].append(_strip_own_labels(version, originals[row], labels, project.profile))

    joined, faults = [], {}
    for copy in edited:
        try:
            joined.append((copy.row, _join(copy, originals[copy.row], versions[copy.row], project)))
        except EditConflictError as conflict:
            faults[copy.row] = conflict.cause

    changes = _write_versions(rows, joined)
    places = dict(zip(changes["id"], (row for row, _ in joined), strict=True))
    for source, source_id, reason in (
        find_defects(changes, project.profile).verdicts.select("source", "source_id", "reason").iter_rows()
    ):
        faults[places[f"{source}:{source_id}"]] = f"the edits leave a defect: {reason}"
    # An annotator who writes "A and B" means the letters on their screen, which may have been shuffled.
    # If they were, even a text that only might name options is held.
    now_points = keeps_order(changes, project.profile) & ~keeps_order(rows[list(places.values())], project.profile)
    names_others = changes["options"].list.eval(names_other_options(pl.element(), project.profile)).list.any()
    naming = set(compress(places.values(), names_others))
    suspects = {copy.row for copy in edited if copy.was_shuffled or (copy.row in naming and not copy.is_ruled)}
    for row in suspects.intersection(compress(places.values(), now_points)):
        faults[row] = "an edit names other options by their letters"
    domain = pl.col("subdomain").replace_strict(project.labeller.domains, return_dtype=pl.String)
    changes = changes.filter(pl.Series([row not in faults for row, _ in joined], dtype=pl.Boolean))
    return rows.update(changes.select("id", *Version._fields, domain=domain), on="id", maintain_order="left"), faults


def _list_edited(item: ItemEvidence) -> Iterator[EditedCopy]:
    """Only the edits of the ruling count, or without a ruling, those of annotators who settled on an option."""
    if item.ruled:
        if (ruling := item.ruled.ruling) and ruling.edit and ruling.answer is not None:
            yield EditedCopy(item.ruled.row, ruling.answer, [ruling.edit], is_ruled=True)
        return
    for copy in item.copies:
        if edits := [edit for ballot in copy.ballots if ballot.voted is not None for edit in ballot.edits]:
            was_shuffled = copy.source_key is not None or any(edit.positions for edit in edits)
            yield EditedCopy(copy.row, copy.list_keys()[0], edits, is_ruled=False, was_shuffled=was_shuffled)


def _read_versions(rows: pl.DataFrame) -> list[Version]:
    return list(map(Version._make, rows.select(Version._fields).iter_rows()))


def _write_versions(rows: pl.DataFrame, versions: Sequence[tuple[int, Version]]) -> pl.DataFrame:
    """For each (row, version), that row with the version's text."""
    return rows[[row for row, _ in versions]].with_columns(
        question=pl.Series([version.question for _, version in versions], dtype=pl.String),
        options=make_lists([version.options for _, version in versions], pl.List(pl.String)),
        subdomain=pl.Series([version.subdomain for _, version in versions], dtype=pl.String),
    )


def _clean(rows: pl.DataFrame, versions: Sequence[tuple[int, Version]], profile: Profile) -> list[Version]:
    return _read_versions(clean_text(_write_versions(rows, versions), profile))


def _apply(edit: Edit, original: Version, labeller: Labeller) -> Version:
    edits, options = Edits.model_validate_json(edit.written), list(original.options)
    for letter, position in zip(LETTERS, edit.positions or range(len(options)), strict=False):
        if position is not None:
            options[position] = edits.options.get(letter, options[position])  # type: ignore[call-overload]
    subdomain = edits.subdomain and (labeller.find_subdomain(edits.subdomain) or edits.subdomain)
    return Version(edits.question or original.question, options, subdomain or original.subdomain)


def _strip_own_labels(version: Version, original: Version, labels: LabelGrammar, profile: Profile) -> Version:
    """Cleaning strips labels only as a full set. An edit of the raw text may bring back one of them, or its end."""
    options = list(version.options)
    for position, (typed, before) in enumerate(zip(version.options, original.options, strict=True)):
        # An option that began like a label anyway, as "A. Smith" does, has none.
        if typed != before and _strip_own_label(before, position, labels) == before:
            options[position] = clean(_strip_own_label(typed, position, labels), profile)
    return version._replace(options=options)


def _strip_own_label(option: str, position: int, labels: LabelGrammar) -> str:
    label = labels.match(option)
    is_own = label and label.spaced and not label.mark and position in labels.alphabets.list_places(label.name)
    # A dash may be part of the option, as in "1 - 2 kg".
    if label and is_own and label.closer not in ("-", "–") and option[label.end :]:
        return option[label.end :]
    return LABEL_END.sub("", option)


def _join(copy: EditedCopy, original: Version, versions: Sequence[Version], project: Project) -> Version:
    """Combine the versions that people want, part by part."""

    def choose(part: str, before: str, proposals: Sequence[str], *, is_text: bool = True) -> str:
        changed = [proposal for proposal in proposals if proposal != before]
        if len(set(changed)) > 1:
            raise EditConflictError(f"the annotators edited {part} differently")
        if is_text and not copy.is_ruled and len(changed) == 1 and not is_repair(before, changed[0], project.profile):
            raise EditConflictError(f'one annotator alone changed {part} from "{before}" to "{changed[0]}"')
        return changed[0] if changed else before

    question = choose("the question", original.question, [version.question for version in versions])
    subdomain = choose("the subdomain", original.subdomain, [version.subdomain for version in versions], is_text=False)
    options = [
        choose("an option", option, [version.options[position] for version in versions])
        for position, option in enumerate(original.options)
    ]
    before, after = original.options[copy.answer], options[copy.answer]
    if not copy.is_ruled and before != after and not means_same(before, after, project.profile):
        raise EditConflictError(f'an edit changes the right option from "{before}" to "{after}"')
    if subdomain not in project.labeller.domains:
        raise EditConflictError(f'an edit names "{subdomain}", which is no subdomain')
    return Version(question, options, subdomain)
