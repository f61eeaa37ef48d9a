"""Apply `normalization.references` to a table. Only rows that a quick test suspects are read."""

from collections.abc import Iterator

import polars as pl

from normalization.options import MAX_REFERENCE_CHARS, find_option_words, names_by_letters
from normalization.references import QuestionText, References, UnclearReference
from pipeline.tables.fields import find_options, name_field, put_rows
from schemas.profile import Profile

LABELS = "option_labels"
RULE = "option_reference"


def rewrite_references(items: pl.DataFrame, profile: Profile) -> tuple[pl.DataFrame, list[tuple[str, ...]]]:
    """The items with the release's letters, and a row of CHANGES for each rewritten field.

    The letters no longer belong to the printed labels, so those are emptied. They stay where a reference is unclear,
    so that `find_unclear_references` comes to the same result.
    """
    places, rows = [], []
    changes: list[tuple[str, ...]] = []
    for at, before, after in _read_suspects(items, profile):
        if isinstance(after, UnclearReference):
            rows.append((*before, items[LABELS][at : at + 1].to_list()[0]))
        elif after != before:
            rows.append((*after, None))
            pairs = zip((before.question, *before.options), (after.question, *after.options), strict=True)
            changes += [
                (items["id"][at], name_field(place), RULE, old, new)
                for place, (old, new) in enumerate(pairs, -1)
                if old != new
            ]
        else:
            continue
        places.append(at)
    items = items.with_columns(pl.lit(None, pl.List(pl.String)).alias(LABELS))
    columns = {name: [row[at] for row in rows] for at, name in enumerate(("question", "options", LABELS))}
    return put_rows(items, places, columns), changes


def find_unclear_references(items: pl.DataFrame, profile: Profile) -> pl.Series:
    """The column `_reference`: why a row's references could not be rewritten, or null."""
    causes = {at: str(after) for at, _, after in _read_suspects(items, profile) if isinstance(after, UnclearReference)}
    blank = pl.Series("_reference", dtype=pl.String).extend_constant(None, items.height)
    return blank.scatter(list(causes), list(causes.values())) if causes else blank


def _read_suspects(
    items: pl.DataFrame, profile: Profile
) -> Iterator[tuple[int, QuestionText, QuestionText | UnclearReference]]:
    words, question, options = find_option_words(profile), pl.col("question"), pl.col("options")
    labels = pl.col(LABELS) if LABELS in items else pl.lit(None, pl.List(pl.String))
    rows = (
        items.select(question, options, labels.alias(LABELS)).with_row_index("at").drop_nulls(["question", "options"])
    )
    # Latin letters need no rewriting, unless other labels were printed than A, B, C in order.
    is_usual = pl.col(LABELS).list.join("").str.to_uppercase().is_in(["AB", "ABC", "ABCD", "ABCDE"])
    found = []
    for part, label in ((rows, words.own_label), (rows.drop_nulls(LABELS).filter(~is_usual), words.label)):
        lone = f"(?i:{label})" if words.touch else f"(?i:(?:^|[^\\pL\\pM]){label}(?:[^\\pL\\pM]|$))"
        texts = find_options(part, lone).filter(options.str.len_chars() <= MAX_REFERENCE_CHARS)
        noun = f"(?i:{words.option_noun} [(«]?{label}|{label}[)»]? {words.option_noun})"
        found += [
            part["at"].gather(texts.filter(names_by_letters(options, profile))["row"]),
            part.filter(question.str.contains(noun))["at"],
        ]
    rows = rows.filter(pl.col("at").is_in(pl.concat(found).implode()))
    if rows.is_empty():
        return
    references = References(profile)
    option = pl.element().fill_null("")
    is_naming = names_by_letters(option, profile) & (option.str.len_chars() <= MAX_REFERENCE_CHARS)
    rows = rows.with_columns(options.list.eval(option), naming=options.list.eval(is_naming))
    for at, stem, texts, printed, naming in rows.iter_rows():
        try:
            yield at, QuestionText(stem, texts), references.rewrite(QuestionText(stem, texts), naming, printed)
        except UnclearReference as doubt:
            yield at, QuestionText(stem, texts), doubt
