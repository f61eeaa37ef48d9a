"""Give each question its domain, subdomain, level and language. Nothing is invented.

A level that the source does not name is null. A subject that matches no subdomain is held, and the notes give
the lines that would settle it. Each distinct label is read once.
"""

import json
from collections.abc import Iterator

import polars as pl

from normalization.labels import LONGEST_LABEL, Labeller
from normalization.language import detect_language, find_language, index_languages
from pipeline.project import Project
from pipeline.tables.result import Result, choose_first, drop_where
from pipeline.util.terminal import phrase_count
from schemas.errors import UserError, suggest
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.tables import lay_out

MOST_NOTES = 10
# How else a source can give its subjects, by adapter.
OTHER_WAYS = dict.fromkeys(("table", "hub"), ', or name its column with columns = { subject = "…" }') | {
    "site": ", or point selectors.subject at it"
}
SUBJECTS = lay_out(
    {
        "subject": pl.String,
        "domain": pl.String,
        "subdomain": pl.String,
        "_excluded": pl.Boolean,
        "_nearest": pl.List(pl.String),
    }
)
LEVELS = pl.Schema(dict.fromkeys(("level", "subject", "_level"), pl.String))


def label_items(items: pl.DataFrame, project: Project) -> Result:
    """Add the labels, and hold or drop each question whose subject or language has no place."""
    labeller = project.labeller
    subjects = _read_subjects(items["subject"].unique(), labeller)
    pairs = items.select("level", "subject").unique().rows()
    levels = pl.DataFrame([(*pair, labeller.find_level(*pair)) for pair in pairs], LEVELS, orient="row")
    labelled = (
        items.join(subjects, on="subject", how="left", nulls_equal=True, maintain_order="left")
        .join(levels, on=("level", "subject"), how="left", nulls_equal=True, maintain_order="left")
        .with_columns(_language=_read_languages(items, project))
    )
    subject, excluded, unknown = pl.col("subject"), pl.col("_excluded"), pl.col("subdomain").is_null()
    quoted = subject.str.head(LONGEST_LABEL)
    detail = choose_first(
        [
            (excluded, quoted),
            (unknown & _is_blank(subject), "The source gives no subject."),
            (unknown & (pl.col("_nearest").list.len() == 0), pl.format('"{}" is like no subdomain.', quoted)),
            (unknown, pl.format('"{}"; nearest: {}', quoted, pl.col("_nearest").list.join(" | "))),
            (pl.lit(True), pl.format('"{}" is not one of the languages.', pl.col("language").str.head(LONGEST_LABEL))),
        ]
    )
    defects = {Reason.EXCLUDED_SUBJECT: excluded, Reason.UNKNOWN_LABEL: unknown | pl.col("_language").is_null()}
    result = drop_where(labelled, defects, detail)
    kept = result.kept.with_columns(level="_level", language="_language").select(*items.columns, "domain", "subdomain")
    wanted = labelled.lazy().filter(~excluded)
    notes = (*_note_subjects(wanted.filter(unknown), project), *_note_languages(wanted, project.profile))
    return Result(kept, result.verdicts, notes=notes)


def _read_subjects(labels: pl.Series, labeller: Labeller) -> pl.DataFrame:
    rows = []
    for label in labels:
        subdomain = labeller.find_subdomain(label)
        excluded = not subdomain and labeller.is_excluded(label)
        nearest = [] if subdomain or excluded or not label else labeller.find_nearest(label)
        rows.append((label, labeller.domains.get(subdomain or ""), subdomain, excluded, nearest))
    return pl.DataFrame(rows, SUBJECTS, orient="row")


def _read_languages(items: pl.DataFrame, project: Project) -> pl.Series:
    """Each row's language code, stated or guessed. It is null if the source names a language that the profile lacks."""
    profile = project.profile
    index = index_languages(profile, project.settings.labels.languages)
    for source in project.settings.sources:
        if source.language and not find_language(source.language, index):
            raise UserError(
                f'Source "{source.name}": "{source.language}" is not a language of the {profile.name} profile; '
                + suggest(source.language, profile.languages)
            )
    codes = {name: find_language(name, index) for name in items["language"].drop_nulls().unique()}
    stated = items["language"].replace_strict(codes, default=None, return_dtype=pl.String)
    unstated = items.select(_is_blank(pl.col("language"))).to_series()
    return stated.scatter(unstated.arg_true(), _guess_languages(items.filter(unstated), profile))


def _guess_languages(items: pl.DataFrame, profile: Profile) -> pl.Series:
    """Guess each row's language from its stem, else from its options, else from most other rows of its source.

    So "2 + 2 = ?" gets the language of its bank.
    """
    if len(profile.languages) == 1:
        return pl.repeat(profile.language, items.height, eager=True)
    found = detect_language(items["question"], profile)
    unclear = found.is_null()
    options = items["options"].filter(unclear).list.join(" ")
    found = found.scatter(unclear.arg_true(), detect_language(options, profile))
    usual = pl.col("found").drop_nulls().mode().min().over("source")
    return items.select("source", found=found).select(pl.coalesce("found", usual, pl.lit(profile.language))).to_series()


def _is_blank(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars().fill_null("") == ""


def _note_subjects(unknown: pl.LazyFrame, project: Project) -> Iterator[str]:
    advice = {source.name: OTHER_WAYS.get(source.adapter, "") for source in project.settings.sources}
    missing = _is_blank(pl.col("subject"))
    for source, count in _count(unknown.filter(missing), "source").head(MOST_NOTES).rows():
        yield (
            f'Source "{source}" gives no subject for {phrase_count(count, "question")}. In project.toml, add '
            f'subject = "…" to the source{advice.get(source, "")}.'
        )
    labels = _count(unknown.filter(~missing), "subject", "_nearest")
    for label, nearest, count in labels.head(MOST_NOTES).rows():
        held = f"Unknown subject {_quote(label)} holds {phrase_count(count, 'question')}"
        if nearest:
            yield (
                f"{held}; nearest: {' | '.join(nearest)}. If the first fits, add under [labels.subjects] in "
                f"project.toml: {_quote(label)} = {_quote(nearest[0])}"
            )
        else:
            yield (
                f'{held}. In project.toml, add {_quote(label)} = "…" under [labels.subjects] with its subdomain, or '
                "under [labels.subdomains] with its domain to make it a new one."
            )
    if labels.height > MOST_NOTES:
        yield f"The ledger lists {labels.height - MOST_NOTES:,} more unknown subjects, under unknown_label."


def _note_languages(items: pl.LazyFrame, profile: Profile) -> Iterator[str]:
    for label, count in _count(items.filter(pl.col("_language").is_null()), "language").head(MOST_NOTES).rows():
        yield (
            f"Unknown language {_quote(label)} holds {phrase_count(count, 'question')}. If it means "
            f"{profile.languages[profile.language]}, add under [labels.languages] in project.toml: "
            f"{_quote(label)} = {_quote(profile.language)}"
        )


def _count(rows: pl.LazyFrame, label: str, *others: str) -> pl.DataFrame:
    counts = rows.group_by(label).agg(*(pl.first(name) for name in others), pl.len())
    return counts.sort("len", label, descending=[True, False]).collect()


def _quote(text: str) -> str:
    """As a TOML string, with nothing in it that a terminal would act on or a copy would lose."""
    quoted = json.dumps(text[:LONGEST_LABEL], ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08X}" for letter in quoted)
