"""Apply annotators' and adjudicators' edits. They are cleaned before they are compared.

Annotators' edits go to an adjudicator when two of them differ, or when one changes what the right option means.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from normalization.cleaning import clean
from normalization.labels import Labeller
from normalization.numbering import Numbering
from pipeline.annotation.ballots import SEATS
from pipeline.cleaning.chain import clean_text
from pipeline.cleaning.structure import find_defects
from pipeline.duplicates import means_same
from pipeline.project import Project
from pipeline.sources.rows import make_lists
from pipeline.tables.groups import is_among
from schemas.profile import Profile
from schemas.tables import LETTERS, lay_out
from schemas.vote import Edits, KeyBasis

Row = dict[str, Any]
EDITED = lay_out({"id": pl.String, "question": pl.String, "options": pl.List(pl.String), "subdomain": pl.String})
# What is left of "(A) " or "A: " when someone deletes the letter and not the rest.
LABEL_END = re.compile(r"^(?:\( ?\)|[)\]:]) +(?=\S)")


@dataclass(frozen=True)
class EditConflictError(Exception):
    cause: str


def apply_edits(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Rewrite the copies that have `first_edits` or `second_edits`, or say in `edit_fault` why not."""
    labeller = project.labeller
    edited = copies.filter(pl.any_horizontal(pl.col(f"{seat}_edits").is_not_null() for seat in SEATS))
    originals = edited.select(*EDITED, "answer", "key_basis").iter_rows(named=True)
    wishes = pl.concat(edited.with_columns(edits=f"{seat}_edits").drop_nulls("edits") for seat in SEATS)
    versions = defaultdict(list)
    for version in _make_versions(wishes, labeller, project.profile).iter_rows(named=True):
        versions[version["id"]].append(version)
    joined, faults = [], {}
    for original in originals:
        try:
            joined.append(_join_versions(original, versions[original["id"]], labeller, project.profile))
        except EditConflictError as conflict:
            faults[original["id"]] = conflict.cause

    changes = pl.DataFrame(joined, schema=EDITED)
    checked = edited.filter(is_among("id", changes["id"])).update(changes, on="id")
    for source, source_id, reason in (
        find_defects(checked, project.profile).verdicts.select("source", "source_id", "reason").iter_rows()
    ):
        faults[f"{source}:{source_id}"] = f"the edits leave a defect: {reason}"
    changes = changes.filter(~pl.col("id").is_in(list(faults))).with_columns(
        domain=pl.col("subdomain").replace_strict(labeller.domains, return_dtype=pl.String)
    )
    fault = pl.col("id").replace_strict(faults, default=None, return_dtype=pl.String)
    return copies.update(changes, on="id", maintain_order="left").with_columns(edit_fault=fault)


def _make_versions(copies: pl.DataFrame, labeller: Labeller, profile: Profile) -> pl.DataFrame:
    """Each copy as its `edits` want it."""
    rows = []
    for id_, question, options, subdomain, positions, written in copies.select(
        *EDITED, "positions", "edits"
    ).iter_rows():
        edits = Edits.model_validate_json(written)
        for letter, position in zip(LETTERS, positions or range(len(options)), strict=False):
            options[position] = edits.options.get(letter, options[position])  # type: ignore[call-overload]
        if edits.subdomain:
            subdomain = labeller.find_subdomain(edits.subdomain) or edits.subdomain
        rows.append((id_, edits.question or question, options, subdomain))
    version = copies.with_columns(pl.DataFrame(rows, schema=EDITED, orient="row"))
    version, numbering = clean_text(version, profile), Numbering(profile)

    def unlabel(position: int, typed: str, before: str) -> str:
        # An option that began like a label anyway, as "A. Smith" does, has none.
        if typed == before or _strip_own_label(before, position, numbering, profile) != before:
            return typed
        return clean(_strip_own_label(typed, position, numbering, profile), profile)

    both = zip(version["options"].to_list(), copies["options"].to_list(), strict=True)
    options = [[*map(unlabel, range(len(typed)), typed, before)] for typed, before in both]
    return version.with_columns(options=make_lists(options, pl.List(pl.String))).select(*EDITED)


def _strip_own_label(option: str, position: int, numbering: Numbering, profile: Profile) -> str:
    """Cleaning strips labels only as a full set. An edit of the raw text may bring back one of them, or its end."""
    for labels in (*profile.option_labels, LETTERS):
        others = [f"({label}) {number}" for number, label in enumerate(labels[: len(LETTERS)])]
        stripped = numbering.strip_labels([*others[:position], option, *others[position + 1 :]])
        if position < len(others) and stripped[position] not in ("", option):
            return stripped[position]
    return LABEL_END.sub("", option)


def _join_versions(original: Row, versions: Sequence[Row], labeller: Labeller, profile: Profile) -> Row:
    def choose(name: str, before: str, proposals: Sequence[str]) -> str:
        changed = set(proposals) - {before}
        if len(changed) > 1:
            raise EditConflictError(f"the annotators edited {name} differently")
        return changed.pop() if changed else before

    joined = {
        name: choose(f"the {name}", original[name], [v[name] for v in versions]) for name in ("question", "subdomain")
    }
    options = [
        choose("an option", option, [version["options"][position] for version in versions])
        for position, option in enumerate(original["options"])
    ]
    before, after = original["options"][original["answer"]], options[original["answer"]]
    if original["key_basis"] != KeyBasis.ADJUDICATED and before != after and not means_same(before, after, profile):
        raise EditConflictError(f'an edit changes the right option from "{before}" to "{after}"')
    if joined["subdomain"] not in labeller.domains:
        raise EditConflictError(f'an edit names "{joined["subdomain"]}", which is no subdomain')
    return joined | {"id": original["id"], "options": options}
