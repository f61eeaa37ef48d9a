"""Turn what any adapter found into rows with ids.

An id is the source's own, or else a hash of the raw question and options, so inserting a line moves nothing.
A key is what the source marks or names, and never a default. A row that cannot be used keeps its place,
with a `reason` and a `detail` for the ledger.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b

import orjson
import polars as pl

from normalization.grammar.alphabets import NO_OPTION
from normalization.grammar.option_texts import find_option
from normalization.language import find_language, index_languages
from pipeline.sources.signs import SINGLED, find_doubt_about_first, read_signs
from pipeline.tables.fields import replace_rows
from pipeline.tables.result import Result, make_verdicts
from pipeline.util import limits
from schemas.candidate import Candidate
from schemas.errors import UserError, suggest
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.source import Source
from schemas.tables import FIRST_IS_KEY, ITEMS

ROWS = pl.Schema([*ITEMS.items(), ("reason", pl.String), ("detail", pl.String)])
# What an adapter may hand to `finish_rows`.
FOUND = pl.Schema([*ROWS.items(), ("answer_text", pl.String), ("passage", pl.String)])
# A column in which an adapter that reads files may give warnings, on any of its rows.
REMARK = "remark"
# A column in which it may say how it read a file, for `source try`.
SUMMARY = "summary"
LABELS = ("source_id", "subject", "level", "language", "url", "document", "number")
EXCERPT_CHARS = 200
# A number of options that this share of the rows has is the source's design, whatever the profile allows.
USUAL_SHARE = 0.1


@dataclass(frozen=True)
class Rejected:
    """A row, page or file that gave no question. The ledger shows "location: detail"."""

    location: str
    detail: str
    reason: Reason = Reason.MALFORMED_ROW
    source_id: str | None = None


def tabulate(found: Iterable[Candidate | Rejected], source: Source, profile: Profile) -> pl.DataFrame:
    """What an adapter found, as finished ROWS."""
    return finish_rows(gather(found), source, profile)


def gather(found: Iterable[Candidate | Rejected]) -> pl.DataFrame:
    """Unfinished rows, for a caller that has columns to add before `finish_rows`."""
    return tabulate_fields(map(vars, found))


def tabulate_fields(found: Iterable[Mapping[str, object]]) -> pl.DataFrame:
    """As `gather`, for rows that have both a question and a reason."""
    rows = list(found)
    names = [*Candidate.model_fields, "number", "key_evidence", "page_shows_key", "reason", "detail"]
    return pl.DataFrame([make_column(name, [row.get(name) for row in rows]) for name in names])


def make_column(name: str, values: Sequence[object]) -> pl.Series:
    """One of the FOUND columns."""
    dtype = FOUND[name]
    return make_lists(values, dtype).alias(name) if isinstance(dtype, pl.List) else pl.Series(name, values, dtype)


def make_lists(values: Sequence[object], dtype: pl.List) -> pl.Series:
    """A column of lists. It goes through JSON, which Polars decodes far faster than it builds each list."""
    return pl.Series(list(map(orjson.dumps, values)), dtype=pl.Binary).cast(pl.String).str.json_decode(dtype)


def finish_rows(frame: pl.DataFrame, source: Source, profile: Profile, *, digests: bool = True) -> pl.DataFrame:
    """Complete a frame that has any of the FOUND columns. The result has ROWS, then the frame's other columns.

    Without `digests`, only the rows that need one for their id get one.
    """
    others = [name for name in frame.columns if name not in (*FOUND, SINGLED)]
    frame = frame.with_columns(
        (pl.col(name) if name in frame.columns else pl.repeat(None, frame.height)).cast(dtype).alias(name)
        for name, dtype in FOUND.items()
    )
    question, marked = pl.col("question").fill_null(""), pl.col("marked")
    written = frame["options"].list.len().fill_null(0)
    frame = frame.with_columns(
        *map(_trim, (*LABELS, "passage")),
        options=_drop_absent_options(frame["options"]),
        marked=marked.fill_null([]),
    ).with_columns(question=pl.coalesce(pl.col("passage") + "\n\n" + question, question))
    frame = read_signs(_refuse_oversized(_give_ids(_mark_answer_texts(frame, profile), digests)), profile.words)
    if source.answer == "first":
        frame = hold_rows(frame, Reason.UNCLEAR_KEY, find_doubt_about_first(frame, profile.words))
        takes_first = (marked.list.len() == 0) & pl.col("reason").is_null()
        frame = frame.with_columns(
            marked=pl.when(takes_first).then([0]).otherwise(marked).cast(FOUND["marked"]),
            key_evidence=pl.when(takes_first).then(pl.lit(FIRST_IS_KEY)).otherwise("key_evidence"),
        )
    frame = _bound_marks(_restore_empty_options(frame, written, profile))
    first, location, detail = marked.list.first(), pl.col("location"), pl.col("detail")
    return frame.with_columns(
        id=f"{source.name}:" + pl.col("source_id"),
        source=pl.lit(source.name),
        answer=pl.when((marked.list.len() == 1) & (first >= 0)).then(first),
        verify=pl.col("verify").fill_null(False) | source.verify,
        subject=pl.coalesce(pl.lit(source.subject, pl.String), "subject"),
        level=pl.coalesce(pl.lit(source.level, pl.String), "level"),
        language=_code_languages(frame["language"], source, profile),
        needs_figure=pl.col("needs_figure").fill_null(False),
        detail=pl.when(~detail.str.starts_with(location)).then(location + ": " + detail).otherwise(detail),
    ).select(*ROWS, *others)


def hold_rows(frame: pl.DataFrame, reason: Reason, cause: pl.Expr) -> pl.DataFrame:
    """Give `reason` to each row that has a `cause`, unless it has a reason already."""
    return frame.with_columns(
        reason=pl.coalesce("reason", pl.when(cause.is_not_null()).then(pl.lit(reason.value))),
        detail=pl.coalesce("detail", cause),
    )


def judge_rows(rows: pl.DataFrame) -> Result:
    """ROWS as the items that go on, and a verdict on each row that has a reason. `refused` keeps those rows' text."""
    rejected = pl.col("reason").is_not_null()
    verdicts = make_verdicts(rows.filter(rejected), pl.col("reason"), pl.col("detail"))
    refused = rows.filter(rejected, pl.col("question") != "").select("id", "question", "options", "marked")
    return Result(rows.filter(~rejected).select(ITEMS.names()), verdicts, {"refused": refused})


def list_remarks(rows: pl.DataFrame, column: str = REMARK) -> tuple[str, ...]:
    """The sentences in the REMARK or SUMMARY column, each once."""
    return tuple(rows[column].drop_nulls().unique(maintain_order=True)) if column in rows else ()


def _trim(name: str) -> pl.Expr:
    text = pl.col(name).str.strip_chars()
    return pl.when(text != "").then(text)


def _drop_absent_options(options: pl.Series) -> pl.Series:
    """Drop empty options at the end. An empty one before a filled one is a defect, and stays."""
    options = options.fill_null([]).list.eval(pl.element().fill_null(""))
    for _ in range(limits.MAX_OPTIONS):
        absent = (options.list.last().str.strip_chars() == "").fill_null(False)
        if not absent.any():
            break
        options = pl.select(pl.lit(options).list.head(pl.lit(options.list.len() - absent.cast(pl.UInt32)))).to_series()
    return options


def _restore_empty_options(frame: pl.DataFrame, written: pl.Series, profile: Profile) -> pl.DataFrame:
    """Give a faulty row its empty last options back, so that ["a", "b", "c", ""] is said to have an empty option.

    `written` is how many options each row had. Ids were made without these options, as they always have been.
    """
    sizes = frame["options"].list.len()
    if sizes.equals(written):
        return frame
    usual = max(min(profile.option_counts), *sizes.mode())
    common = sizes.value_counts().filter(pl.col("count") > max(1, USUAL_SHARE * frame.height)).to_series()
    options = pl.col("options")
    size, full_size = options.list.len(), pl.lit(written).clip(upper_bound=usual)
    has_gap = options.list.eval(pl.element().str.strip_chars() == "").list.any()
    # A row with two options among rows with four is more likely a true-or-false question than a damaged one.
    lacks_one = (size + 1 == full_size) & ~size.is_in([*profile.option_counts, *common])
    is_faulty = pl.col("reason").is_null() & (size < full_size) & ((size == 0) | has_gap | lacks_one)
    missing = pl.when(is_faulty).then(full_size - size).otherwise(0)
    return frame.with_columns(options.list.concat(pl.lit("").repeat_by(missing)))


def _mark_answer_texts(frame: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    named = (pl.col("answer_text").str.strip_chars() != "").fill_null(False)
    rows = frame.select("answer_text", "options", row=pl.int_range(pl.len())).filter(named)
    if rows.is_empty():
        return frame
    found = pl.Series([find_option(text, options, profile) for text, options, _ in rows.iter_rows()], dtype=pl.Int32)
    position = pl.lit(pl.repeat(None, frame.height, dtype=pl.Int32, eager=True).scatter(rows["row"], found))
    marked = pl.col("marked")
    # A mark and a text that name different options are two keys, and the ledger will say so.
    counts = (position >= 0) | (position.is_not_null() & (marked.list.len() == 0))
    return frame.with_columns(marked=pl.when(counts).then(pl.concat_list(marked, position)).otherwise(marked))


def _bound_marks(frame: pl.DataFrame) -> pl.DataFrame:
    marked, count = pl.col("marked"), pl.col("options").list.len()
    odd = (marked.list.len() > 1) | ~marked.list.first().is_between(NO_OPTION, count.cast(pl.Int32) - 1)
    rows = frame.select(marked, count, row=pl.int_range(pl.len()), odd=odd).filter("odd")
    if rows.is_empty():
        return frame
    fixed = [sorted({mark if 0 <= mark < size else NO_OPTION for mark in marks}) for marks, size, *_ in rows.rows()]
    return replace_rows(frame, rows["row"], make_column("marked", fixed).to_frame())


def _digest(frame: pl.DataFrame) -> pl.Series:
    """Hash each row's raw text. Stored ids depend on this, so it must never change."""
    texts = frame.select(pl.col("question") + "\0" + pl.col("options").list.join("\0")).to_series().cast(pl.Binary)
    return pl.Series([blake2b(text, digest_size=8).hexdigest() for text in texts.to_list()], dtype=pl.String)


def _give_ids(frame: pl.DataFrame, digests: bool) -> pl.DataFrame:
    own = frame["source_id"]
    if digests or own.has_nulls() or own.n_unique() < frame.height:
        frame = frame.with_columns(digest=_digest(frame))
    source_id = pl.col("source_id")
    unread = pl.col("reason").is_not_null() & (pl.col("question") == "")
    frame = frame.with_columns(
        source_id=pl.coalesce(source_id, pl.when(unread).then("location"), "digest").str.head(
            limits.MAX_LABEL_CHARS + 1
        )
    )
    if not frame["digest"].is_null().all() and not (first := frame["source_id"].is_first_distinct()).all():
        # The suffix comes from the row's text, so that a third use of the id does not rename the second.
        taken, copies, renamed = set(frame["source_id"]), dict[str, int](), []
        for repeated, digest in frame.filter(~first).select("source_id", "digest").iter_rows():
            name = stem = f"{repeated}~{digest[:8]}"
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem}~{copies[stem]}"
            taken.add(name)
            renamed.append(name)
        frame = frame.with_columns(frame["source_id"].clone().scatter((~first).arg_true(), renamed))
    return frame


def _refuse_oversized(frame: pl.DataFrame) -> pl.DataFrame:
    options = pl.col("options")
    sizes = {
        "the question has {} characters": (pl.col("question").str.len_chars(), limits.MAX_QUESTION_CHARS),
        "it has {} options": (options.list.len(), limits.MAX_OPTIONS),
        "an option has {} characters": (
            options.list.eval(pl.element().str.len_chars()).list.max(),
            limits.MAX_OPTION_CHARS,
        ),
        "an id or label has {} characters or more": (
            pl.max_horizontal(pl.col(LABELS).str.len_chars()),
            limits.MAX_LABEL_CHARS,
        ),
    }
    if not frame.select(pl.any_horizontal(size > most for size, most in sizes.values()).any()).item():
        return frame
    cause = pl.coalesce(
        pl.when(size > most).then(pl.format(f"{what}; the limit is {most}.", size))
        for what, (size, most) in sizes.items()
    )
    over = cause.is_not_null()
    return frame.with_columns(
        *(
            pl.when(over).then(pl.col(name).str.head(EXCERPT_CHARS)).otherwise(name)
            for name in ("question", *LABELS[1:])
        ),
        *(pl.when(over).then(pl.lit([], FOUND[name])).otherwise(name).alias(name) for name in ("options", "marked")),
        reason=pl.when(over).then(pl.lit(Reason.TOO_LARGE.value)).otherwise("reason"),
        detail=pl.coalesce(cause, "detail"),
    )


def _code_languages(given: pl.Series, source: Source, profile: Profile) -> pl.Expr:
    """Each row's language as a code. A phrase is left to the labels stage, where the project's names come first."""

    def find_code(name: str) -> str | None:
        # The other names of a language are slow to load, and a code needs none of them.
        return name if name in profile.languages else find_language(name, load_index())

    load_index = cache(lambda: index_languages(profile, {}))
    if source.language is None:
        names = [name for name in given.drop_nulls().unique() if " " not in name]
        return pl.col("language").replace({name: find_code(name) or name for name in names})
    if code := find_code(source.language):
        return pl.lit(code)
    raise UserError(
        f'Source "{source.name}": the profile has no language "{source.language}"; '
        + suggest(source.language, profile.languages)
    )
