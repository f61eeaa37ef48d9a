"""Turn a table's key columns into marks.

A large table has few different keys, unless they are text. So rows whose keys read alike are read as one group.
"""

import json
from collections.abc import Sequence

import polars as pl

from normalization.grammar.alphabets import NO_OPTION
from normalization.grammar.keys import KeyKind, KeyReader, ParsedKey, WrittenKey
from normalization.grammar.option_labels import LabelGrammar
from pipeline.sources.rows import hold_rows, make_column
from pipeline.sources.table.option_cells import PART
from pipeline.sources.table.settings import TableSource
from pipeline.tables.fields import replace_rows
from schemas.errors import FileError
from schemas.ledger import Reason

# A sheet's key columns are named for their role, their rank and the file's own name, such as "answer 0 Correct".
KEY_ROLES = ("answer_letter", "answer", "answer_number")
# Each of so many stretches of a column shows the reader the options of one row for each key.
STRETCHES = 50


def read_keys(frame: pl.DataFrame, labels: LabelGrammar, source: TableSource, first_number: int | None) -> pl.DataFrame:
    """`frame` with `marked` in place of its key columns. Two columns that name different options make two marks."""
    columns = [name for role in KEY_ROLES for name in sorted(frame.columns) if name.startswith(f"{role} ")]
    if "labels" not in frame:
        return frame
    questions = _part_labels(frame, labels) if columns else frame
    for name in columns:
        role, _, own_name = name.split(" ", 2)
        advice = f"columns = {{ ROLE = {json.dumps(own_name, ensure_ascii=False)} }}"
        reader = KeyReader(labels, "any" if role == "answer" else "label", first_number, role_setting=advice)
        try:
            found = _read_column(questions.with_columns(key=frame[name]), reader, source)
        except FileError:
            # An ambiguous column does no harm where another has given each of its keys.
            if (frame[name].is_not_null() & (frame["marked"].list.len().fill_null(0) == 0)).any():
                raise
        else:
            frame = frame.with_columns(marked=_add_marks(frame["marked"], found["marked"]))
            frame = hold_rows(frame, Reason.UNCLEAR_KEY, pl.lit(found["doubt"]))
    return frame.with_columns(option_labels=_list_own_labels(frame, columns, labels)).drop("labels", *columns)


def _part_labels(frame: pl.DataFrame, grammar: LabelGrammar) -> pl.DataFrame:
    """Each row's bare `options` and their `labels`. Labels inside the cells decide over the names of the columns."""
    options = pl.col("options")
    rows = frame.select(options.list.eval(pl.element().fill_null("").str.strip_chars()), "labels")
    if not rows.select((options.list.last() != "").fill_null(False).all()).item():
        filled = options.list.eval((pl.element() != "").arg_true()).list.max().fill_null(0) + 1
        rows = rows.with_columns(options.list.head(filled))
    rows = rows.with_columns(moved=pl.lit(None, pl.String))
    places = rows.select(grammar.suspect(options)).to_series().arg_true()
    if places.is_empty():
        return rows
    labels, texts = grammar.split_usual(options)
    usual = rows[places].select(options=texts, labels=labels.list.join(PART))
    is_usual = usual["labels"].is_not_null()
    rows, places = replace_rows(rows, places.filter(is_usual), usual.filter(is_usual)), places.filter(~is_usual)
    found = [
        (at, split)
        for at, texts in zip(places, rows["options"][places].to_list(), strict=True)
        if (split := grammar.split(texts))
    ]
    if not found:
        return rows
    at = [at for at, _ in found]
    printed = [PART.join(split.labels) for _, split in found]
    # Under the columns A, B and C, the cells "A)", "C)" and "B)" give the key B two meanings.
    is_moved = {each: _is_out_of_order(each.split(PART), grammar) for each in set(printed)}
    named = rows["labels"][at]
    moved = [each if is_moved[each] and name else None for each, name in zip(printed, named, strict=True)]
    new = pl.DataFrame([make_column("options", [split.texts for _, split in found])]).with_columns(
        labels=pl.Series(printed), moved=pl.Series(moved, dtype=pl.String)
    )
    return replace_rows(rows, at, new)


def _is_out_of_order(labels: Sequence[str], grammar: LabelGrammar) -> bool:
    places = grammar.alphabets.find_places(labels) or []
    return places != sorted(places)


def _read_column(rows: pl.DataFrame, reader: KeyReader, source: TableSource) -> pl.DataFrame:
    """Each row's `marked` and `doubt`. Raises FileError if the keys need a setting."""
    key, options, row = pl.col("key"), pl.col("options"), pl.int_range(pl.len(), dtype=pl.UInt32)
    # A key that may be an option's text, whole or after a word such as "Option", is read with its own options.
    is_spelt = options.list.contains(key) | key.str.contains(r"[,;&/+|]|\p{Lu}{2}|\b\w\W+\w\b")
    if rows.select(key.str.len_chars().max() > 1).item():
        is_spelt |= options.list.contains(key.str.extract(r"(\w+)\W*$"))
    alike = rows.select(
        key,
        "labels",
        "moved",
        size=options.list.len(),
        own=pl.when(is_spelt).then(row),
        stretch=row // (rows.height // STRETCHES + 1),
        row=row,
    )
    groups = alike.filter(key.is_not_null()).group_by(pl.exclude("row"), maintain_order=True).agg("row")
    members = groups["row"]
    written = _list_written(rows[members.list.first()])
    for each, count in zip(written, members.list.len(), strict=True):
        reader.note(each, count)
    is_split = [
        count > 1 and reader.depends_on_text(each) for each, count in zip(written, members.list.len(), strict=True)
    ]
    if any(is_split):
        singles = members.filter(is_split).explode()
        written = [each for each, split in zip(written, is_split, strict=True) if not split]
        written += _list_written(rows[singles])
        members = pl.concat([members.filter(~pl.Series(is_split)), singles.reshape((-1, 1)).arr.to_list()])
    moved = rows["moved"][members.list.first()]
    keys = [_read_one(each, labels, reader) for each, labels in zip(written, moved, strict=True)]
    # A source that writes -1 for a key does not mean its first option.
    marks = [[NO_OPTION] if key.is_withheld and source.answer else key.marked for key in keys]
    found = pl.DataFrame(
        [members, make_column("marked", marks), pl.Series("doubt", [key.doubt for key in keys], pl.String)]
    )
    return alike.select("row").join(found.explode("row"), on="row", how="left", maintain_order="left")


def _list_written(rows: pl.DataFrame) -> list[WrittenKey]:
    return [
        WrittenKey(key.replace(PART, "\n"), options or (), labels.split(PART)[: len(options or ())] if labels else ())
        for key, options, labels in zip(*(rows[name].to_list() for name in ("key", "options", "labels")), strict=True)
    ]


def _read_one(written: WrittenKey, moved: str | None, reader: KeyReader) -> ParsedKey:
    key = reader.read(written)
    if key.needs_setting:
        raise FileError(str(key.doubt))
    if moved and not reader.depends_on_text(written):
        shown = ", ".join(moved.upper().split(PART))
        return ParsedKey(
            KeyKind.UNREADABLE, doubt=f'its cells begin {shown}, so "{written.text}" may name a cell or a column.'
        )
    return key


def _add_marks(earlier: pl.Series, found: pl.Series) -> pl.Expr:
    """Join the marks of two columns. Beside a key, a column that names no option is a comment."""
    if not earlier.count():
        return pl.lit(found)
    marks, more = pl.lit(earlier).fill_null([]), pl.lit(found).fill_null([])
    return (
        pl.when(marks.list.len() == 0).then(more).otherwise(pl.concat_list(marks, more.list.filter(pl.element() >= 0)))
    )


def _list_own_labels(frame: pl.DataFrame, columns: Sequence[str], grammar: LabelGrammar) -> pl.Expr:
    """The letters that the options' own text would use for each other, where the table shows them.

    Columns named A to D show nothing, since whoever made the table may have chosen those names.
    """
    alphabets, labels = grammar.alphabets, pl.col("labels")
    row: Sequence[str] = alphabets.chosen
    if not row and columns and alphabets.own:
        keys = {key.casefold() for key in frame[columns[0]].head(10_000).drop_nulls().unique()} & alphabets.known
        fitting = [row for row in alphabets.own if len(keys) > 2 and keys <= set(row)]
        row = fitting[0] if len(fitting) == 1 else ()
    own = (
        pl.when(labels.str.contains(r"[^\x00-\x7f]")).then(labels).otherwise(pl.lit(PART.join(row) or None, pl.String))
    )
    return own.str.split(PART).list.head(pl.col("options").list.len())
