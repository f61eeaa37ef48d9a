"""Strip numbers, labels and script tags, and rewrite letters that name options. Then drop or hold unsound rows."""

from collections.abc import Callable
from functools import partial

import polars as pl

from normalization import trace
from normalization.defects import Defects
from normalization.grammar.option_labels import may_be_names
from normalization.numbering import Numbering
from normalization.rules import Change, any_pattern
from normalization.scripts import TAG_SIGN, read_script_tags
from pipeline.cleaning.references import LABELS, find_unclear_references, rewrite_references
from pipeline.tables.fields import name_field, put_rows
from pipeline.tables.result import Result, choose_first, make_verdicts
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.tables import CHANGES

QUESTION, OPTIONS, MARKED = pl.col("question"), pl.col("options"), pl.col("marked")


def check_structure(items: pl.DataFrame, profile: Profile, *, record: bool = True) -> Result:
    """The structure stage: strip each item, and keep those without a defect."""
    stripped, changes = trace_labels(items, profile)
    result = find_defects(stripped, profile)
    return Result(result.kept, result.verdicts, {"changes": changes} if record else {})


def strip_labels(items: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """As `trace_labels`, without the record of changes."""
    return trace_labels(items, profile)[0]


def trace_labels(items: pl.DataFrame, profile: Profile) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The items without their numbers, labels and script tags, and the CHANGES that made them so."""
    numbering = Numbering(profile)
    numbered = QUESTION.str.contains(numbering.number_sign)
    labelled = numbering.labels.suspect(OPTIONS)
    tagged = QUESTION.str.contains(TAG_SIGN) | OPTIONS.list.eval(pl.element().str.contains(TAG_SIGN)).list.any()
    rows = items.select("id", QUESTION, OPTIONS, numbered=numbered, labelled=labelled, tagged=tagged).with_row_index()
    changes: list[tuple[str, ...]] = []

    def settle(id_: str, texts: list[str], first: int, rule: str, strip: Callable[[list[str]], list[str]]) -> list[str]:
        # What is left is cleaned and stripped again, so that a second run finds nothing to do.
        while (stripped := strip(texts)) != texts:
            for at, (before, after) in enumerate(zip(texts, stripped, strict=True)):
                if before == after:
                    continue
                steps = [Change(rule, before, after), *trace(after, profile)]
                changes.extend((id_, name_field(first + at), *step) for step in steps)
                texts[at] = steps[-1].after
        return texts

    places, questions, options, printed = [], [], [], []
    suspects = rows.filter(pl.any_horizontal("numbered", "labelled", "tagged"))
    for at, id_, question, choices, has_number, has_labels, has_tags in suspects.rows():
        count = len(changes)
        if has_tags and None not in choices:
            read = partial(read_script_tags, rules=profile.text)
            question, *choices = settle(id_, [question, *choices], -1, "script_tags", read)
        if has_number:
            [question] = settle(id_, [question], -1, "question_number", lambda one: [numbering.strip_number(one[0])])
        split = numbering.labels.split(choices) if has_labels and None not in choices else None
        if split:
            choices = settle(id_, choices, 0, "option_label", partial(_strip_option_labels, numbering, list(choices)))
        if len(changes) > count:
            places.append(at)
            questions.append(question)
            options.append(choices)
            printed.append(split and split.labels)
    has_column = LABELS in items
    items = items if has_column else items.with_columns(pl.lit(None, pl.List(pl.String)).alias(LABELS))
    # Labels inside the options decide over those that the reader reports.
    known = [own or given for own, given in zip(printed, items[LABELS].gather(places).to_list(), strict=True)]
    items = put_rows(items, places, {"question": questions, "options": options, LABELS: known})
    items, rewritten = rewrite_references(items, profile)
    return items if has_column else items.drop(LABELS), pl.DataFrame(changes + rewritten, schema=CHANGES, orient="row")


def _strip_option_labels(numbering: Numbering, printed: list[str], options: list[str]) -> list[str]:
    """After the label "A)", the "A." of "A. Pope" is an initial, and no second label."""
    are_initials = options != printed and ")" in printed[0][:3] and may_be_names(options)
    return options if are_initials else numbering.strip_labels(options, slips=True)


def find_defects(items: pl.DataFrame, profile: Profile) -> Result:
    """Remove each row that has a defect. Its first defect is the reason, and the detail says where and what it is."""
    cases = _list_cases(profile)
    judged = items.with_columns(
        *_examine(items.select(QUESTION, OPTIONS), profile), find_unclear_references(items, profile)
    )
    failed = judged.select(pl.any_horizontal(test.fill_null(False) for _, test, _ in cases)).to_series()
    reason = choose_first((test, reason) for reason, test, _ in cases)
    cause = choose_first((test, cause) for _, test, cause in cases)
    detail = pl.concat_str(pl.col("location"), cause, separator=": ", ignore_nulls=True)
    return Result(items.filter(~failed), make_verdicts(judged.filter(failed), reason, detail))


def list_defects(items: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """Every defect of every row, where `find_defects` stops at the first: `id`, `reason` and `detail`."""
    judged = items.with_columns(
        *_examine(items.select(QUESTION, OPTIONS), profile), find_unclear_references(items, profile)
    )
    return pl.concat(
        judged.filter(test).with_columns(reason=pl.lit(reason.value), detail=cause).select("id", "reason", "detail")
        for reason, test, cause in _list_cases(profile)
    )


def _list_cases(profile: Profile) -> list[tuple[Reason, pl.Expr, pl.Expr]]:
    """Each defect's reason, test and cause, over items that have the columns of `_examine`."""
    count, counts = OPTIONS.list.len().fill_null(0), " or ".join(map(str, profile.option_counts))
    marks = MARKED.list.eval((pl.element() + 1).cast(pl.String)).list.join(", ")
    wordless = QUESTION.fill_null("").str.contains(r"^[\s_.:?؟۔…-]*$")
    stray_key = (MARKED.list.min() < 0) | (MARKED.list.max() >= count) | (pl.col("answer") >= count)

    def found(reason: Reason, name: str, cause: str) -> tuple[Reason, pl.Expr, pl.Expr]:
        return reason, pl.col(name).is_not_null(), pl.format(cause, name)

    return [
        (Reason.EMPTY_QUESTION, wordless, pl.lit("the question has no words")),
        (
            Reason.OPTION_COUNT,
            ~count.is_in(profile.option_counts),
            pl.format(f"it has {{}} options, not {counts}", count),
        ),
        (Reason.EMPTY_OPTION, OPTIONS.list.contains("") | OPTIONS.list.contains(None), pl.lit("an option has no text")),
        found(Reason.REPEATED_OPTION, "_repeat", '"{}" is there twice'),
        (Reason.KEY_NOT_AN_OPTION, stray_key, pl.format("the key is none of its {} options", count)),
        (Reason.SEVERAL_KEYS, MARKED.list.min() < MARKED.list.max(), pl.format("options {} are marked", marks)),
        (Reason.NEEDS_FIGURE, pl.col("needs_figure"), pl.lit("the source has a picture here")),
        found(Reason.NEEDS_FIGURE, "_figure", 'it says "{}"'),
        found(Reason.NEEDS_PASSAGE, "_passage", 'it says "{}"'),
        found(Reason.FOREIGN_PROSE, "_foreign", 'it begins "{}"'),
        found(Reason.UNCLEAR_REFERENCE, "_reference", "{}"),
        found(Reason.DAMAGED_TEXT, "_damage", 'characters are missing in "{}"'),
        found(Reason.DAMAGED_TEXT, "_shifted", 'its labels start at the second option, "{}", so its key is in doubt'),
    ]


def _examine(texts: pl.DataFrame, profile: Profile) -> list[pl.Series]:
    """For each defect that takes reading, the words that show it. Only rows that a quick test suspects are read."""
    rules, numbering, defects, option = profile.text, Numbering(profile), Defects(profile.text), pl.element()
    damaged = OPTIONS.list.eval(option.str.contains(defects.damage_sign)).list.any()
    # One search for all of the signs leaves few stems to search for each one.
    any_sign = any_pattern((defects.figure_sign, defects.passage_sign, defects.damage_sign))
    stem = pl.lit(
        texts.select(pl.when(QUESTION.str.contains(any_sign)).then(QUESTION).otherwise(pl.lit(""))).to_series()
    )
    readers: dict[str, tuple[pl.Expr, Callable[[str, list[str]], str | None]]] = {
        "_repeat": (
            OPTIONS.list.eval(option.str.strip_suffix(rules.full_stop)).list.n_unique() < OPTIONS.list.len(),
            lambda _, options: defects.find_repeat(options),
        ),
        "_figure": (stem.str.contains(defects.figure_sign), lambda question, _: defects.find_figure_cue(question)),
        "_passage": (
            stem.str.contains(defects.passage_sign),
            lambda question, _: defects.find_passage_cue(question),
        ),
        "_foreign": (QUESTION.str.contains(defects.foreign_sign), defects.find_foreign_prose),
        "_damage": (stem.str.contains(defects.damage_sign) | damaged, defects.find_damage),
        "_shifted": (
            OPTIONS.list.get(1, null_on_oob=True).str.contains(numbering.labels.sign),
            lambda _, options: numbering.find_shifted_label(options),
        ),
    }
    columns = []
    for name, (suspect, read) in readers.items():
        places = texts.select(suspect).to_series().arg_true()
        rows = texts[places].rows()
        seen = [read(question or "", [text or "" for text in options or ()]) for question, options in rows]
        blank = pl.Series(name, dtype=pl.String).extend_constant(None, texts.height)
        columns.append(blank.scatter(places, pl.Series(seen, dtype=pl.String)))
    return columns
