"""Weigh the signs that a source puts on options: a star, a plus, a tick, or bold type.

Signs are the keys if one option has one in nearly every question. Otherwise they may be part of the text. Either way,
`answer = "first"` is not applied to a question that has one.
"""

import re
from collections.abc import Iterable

import polars as pl

from normalization.grammar.key_habits import NEARLY_ALL
from normalization.rules import any_pattern
from schemas.words import WordList

# A column in which a reader may give the option that a style sets apart, such as a spreadsheet's only bold cell.
SINGLED = "singled"
SAMPLED_ROWS = 200
FEWEST_ROWS = 3
_TICK = r"[✓✔✅☑]\x{FE0F}?"
# A sign may stand after the label. "+5", "C++" and "Na+" have none.
_BEFORE = rf"^(\s*(?:\(?\w[.)]\s*)?)(?:\*\s*([^*\s][^*]*)|(?:{_TICK}|\[[xX*+]\]|\(\+\))\s*(.+)|\+\s*(\pL.+)|\+\s+(.+))$"
_AFTER = rf"^([^*]*[^*\s])\s*(?:\*|{_TICK}|\s\+|\([+*]\)|\[[+*]\])\s*$"
_BOLD = r"^(\s*(?:\(?\w[.)]\s*)?)(?:\*\*(.+)\*\*|<(?:b|strong)>(.+)</(?:b|strong)>)\s*$"
# Rarer signs, which are never taken for keys but are enough to doubt the first option.
_ODD = r"^\s*[#=@√►→]\s*\pL{3}|\pL{3}\s*[#√←]\s*$"
# "+5" among "3" and "4" is no key, but it is enough to doubt the first option.
# With a dot, only Latin letters count, since the others are often initials.
_LABEL = r"^\s*(?:\(?[A-Fa-fА-Еа-е1-6]\)|[A-Fa-f]\.\s)"
_PLUS = r"^\s*\+\s*\w"


def _list_phrases(phrases: Iterable[str]) -> str:
    return any_pattern(re.escape(phrase).replace("\\ ", " ") for phrase in phrases)


def _describe_after(words: WordList) -> str:
    """A pattern for an option with a sign after it, or a word such as "(correct)"."""
    praise = _list_phrases((*words.correct, *words.answer))
    return rf"(?:{_AFTER}|^(.*\S)\s*[(\[](?i:{praise})[)\]]\s*$)"


def read_signs(frame: pl.DataFrame, words: WordList) -> pl.DataFrame:
    """Add the signs to `marked`, and take them out of the text, if they are the source's way to give keys."""
    options, marked, after = pl.col("options"), pl.col("marked"), _describe_after(words)
    any_sign = f"(?s){_BEFORE}|{after}|{_BOLD}"
    signed = options.list.eval(pl.element().str.contains(any_sign).arg_true().cast(pl.Int32))
    rows = frame.filter(pl.col("reason").is_null()) if frame["reason"].count() else frame
    if rows.height < FEWEST_ROWS:
        return frame
    sample = rows.gather_every(rows.height // SAMPLED_ROWS + 1)
    plussed = options.list.eval(pl.element().str.contains(f"{any_sign}|{_PLUS}").arg_true().cast(pl.Int32))
    if sample.select((signed.list.len() > 0).mean()).item() > 0.5 and _is_usual(sample, plussed.list.len() == 1):
        bare = pl.element().str.replace(f"(?s){_BOLD}", "$1$2$3").str.replace(f"(?s){_BEFORE}", "$1$2$3$4$5")
        bare = bare.str.replace(f"(?s){after}", "$1$2")
        # Among such questions, the plus of "+5" may be the sign or the number's own.
        found = pl.when(signed.list.len() > 0).then(signed).when(plussed.list.len() > 0).then([-1]).otherwise([])
        return frame.with_columns(
            marked=pl.concat_list(marked, found.cast(pl.List(pl.Int32))), options=options.list.eval(bare)
        )
    # A column that is bold all the way down says nothing.
    singled = pl.col(SINGLED)
    if SINGLED in frame and _is_usual(sample, singled.is_not_null() & (marked.list.len() == 0)):
        is_varied = sample[SINGLED].drop_nulls().value_counts()["count"].max() < NEARLY_ALL * sample.height  # type: ignore[operator]
        if is_varied:
            return frame.with_columns(marked=pl.concat_list(marked, singled).list.drop_nulls())
    return frame


def find_doubt_about_first(frame: pl.DataFrame, words: WordList) -> pl.Expr:
    """For each row that has no key, what speaks against taking its first option, or null."""
    marked, options = pl.col("marked"), pl.col("options")
    keyless = marked.list.len() == 0
    any_sign = f"(?s){_BEFORE}|{_describe_after(words)}|{_BOLD}|{_ODD}"
    signed = options.list.eval(pl.element().str.contains(any_sign).arg_true())
    plussed = options.list.eval(pl.element().str.contains(_PLUS).arg_true())
    has_minus = options.list.eval(pl.element().str.contains(r"^\s*[-−–]")).list.any()
    place = pl.coalesce(
        pl.when(signed.list.len() < options.list.len()).then(signed.list.max()),
        pl.when((plussed.list.len() == 1) & (plussed.list.first() > 0) & ~has_minus).then(plussed.list.first()),
        pl.when(pl.col(SINGLED) > 0).then(SINGLED) if SINGLED in frame else None,
    )
    ending = rf"(?:^|\W)(?i:{_list_phrases(words.answer)})\s*[:：]\s*\(?\w\W*$"
    has_key = pl.col("question").str.contains(ending) | options.list.last().str.contains(ending)
    is_labelled = options.list.eval(pl.element().str.contains(_LABEL)).list.all()
    has_moved = is_labelled & ~options.list.first().str.contains(r"^\W*[AaАа1]")
    mostly_keyed_otherwise = (marked.list.first() > 0).sum() * 2 > pl.len()
    return (
        pl.when(keyless & place.is_not_null())
        .then(pl.format('option {} has a sign or a style of its own, so answer = "first" does not apply.', place + 1))
        .when(keyless & has_key)
        .then(pl.lit('its text ends with a key, so answer = "first" does not apply.'))
        .when(keyless & has_moved)
        .then(pl.lit('its first option has a later label, so answer = "first" does not apply.'))
        .when(keyless & mostly_keyed_otherwise)
        .then(pl.lit('it has no key, and the other keys show that answer = "first" does not hold for this source.'))
    )


def _is_usual(rows: pl.DataFrame, test: pl.Expr) -> bool:
    return bool(rows.select(test.fill_null(False).mean() >= NEARLY_ALL).item())
