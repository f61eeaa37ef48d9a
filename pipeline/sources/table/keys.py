"""Read a column of keys: letters, numbers or the right option's text.

One value cannot tell which it is ("B" is a blood group, "2" is an answer), so the whole column does.
Where it cannot, the message names the setting that does.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.sources.kinds import NEARLY_ALL, are_letters_mixed, are_numbers_mixed
from pipeline.sources.letters import LATIN, Alphabets, DoubtfulKey, KeyLetters, fold_label
from pipeline.sources.rows import NO_OPTION, drop_invisible, find_option, make_column
from pipeline.sources.table.column_names import compile_option_word
from pipeline.sources.table.option_cells import PART
from schemas.errors import FileError
from schemas.ledger import Reason
from schemas.tables import LETTERS

# A sheet's key columns are named for their role and rank, such as "answer 0".
KEY_ROLES = ("answer_letter", "answer", "answer_number")
SAMPLED_ROWS = 200
MAX_KEY_CHARS = 80
LABELLED = re.compile(r"\(?(\w{1,3})(?:\)|[.:]\s|\s-\s)\s*(\S.*)", re.DOTALL)
# "3", "3.0" and "3 cm", but not the label in "3. Lahore".
AMOUNT = re.compile(r"\s*(\d{1,9})(?:[.,]0+)?(?:\.?\s*|\s*%|\s+[^\W\d]\S*\s*)")
LABEL_OR_TEXT = (
    'the key "{}" could be a label or the text of another option; '
    "map the column as answer_letter, answer_number or answer_text."
)


@dataclass
class Case:
    """Rows whose keys read alike. A large table has few, unless its keys are text."""

    key: str
    labels: list[str]
    size: int
    # Whether the key is also the text of an option.
    named: bool
    count: int
    # The letters or numbers that the key lists. Empty if it is to be read as text.
    parts: list[str]
    # Why it cannot be trusted.
    doubt: str | None = None

    @property
    def is_numeric(self) -> bool:
        return bool(self.parts) and all(part.isdecimal() for part in self.parts)


def read_keys(frame: pl.DataFrame, alphabets: Alphabets, first_number: int | None) -> pl.DataFrame:
    """Turn the key columns into marks. Two columns that name different options make two marks."""
    columns = [(role, name) for role in KEY_ROLES for name in sorted(frame.columns) if name.startswith(f"{role} ")]
    for role, name in columns:
        frame = _doubt_moved_labels(frame, name, alphabets)
        try:
            frame = _read_column(frame.rename({name: "key"}), role, alphabets, first_number)
        except FileError:
            # An ambiguous column does no harm where another has given each of its keys.
            if (frame[name].is_not_null() & (frame["marked"].list.len().fill_null(0) == 0)).any():
                raise
            frame = frame.drop(name)
    return frame.drop("labels", strict=False)


def could_be_key(text: str, options: Sequence[str | None], alphabets: Alphabets) -> bool:
    """Whether `text` names one of the options, as a letter, a number or its text."""
    case = _make_case(alphabets, "answer", text, None, len(options), False, 1)
    return bool(case.parts) or _find_labelled(text, [option or "" for option in options], alphabets) != NO_OPTION


def _read_column(frame: pl.DataFrame, role: str, alphabets: Alphabets, first_number: int | None) -> pl.DataFrame:
    key, options = pl.col("key"), pl.col("options")
    rows = frame.select(key, "labels", options.list.eval(pl.element().str.strip_chars()))
    size = options.list.len()
    if not rows.select((options.list.last() != "").fill_null(False).all()).item():
        size = options.list.eval((pl.element() != "").arg_true()).list.max().fill_null(0) + 1
    rows = rows.select(
        key,
        "labels",
        size=size,
        named=options.list.contains(key).fill_null(False) & (role == "answer"),
        row=pl.int_range(pl.len()),
    )
    groups = rows.filter(key.is_not_null()).group_by(pl.exclude("row"), maintain_order=True).agg("row")
    cases = [_make_case(alphabets, role, *group) for group in groups.with_columns(pl.col("row").list.len()).iter_rows()]
    if role == "answer" and first_number is None:
        _weigh_numbers(cases, groups, frame)
    is_mixed = role == "answer" and _weigh_letters(cases)
    # The option "a" is no label in a column that writes its labels as capitals.
    has_small = any(case.parts and case.key.islower() and not case.named for case in cases)
    groups = groups.select(
        "row",
        make_column("marked", _place_parts(cases, alphabets, first_number)),
        check=pl.Series(
            [not case.parts or (case.named and (is_mixed or (case.key.islower() and not has_small))) for case in cases],
            dtype=pl.Boolean,
        ),
    )
    doubts = {row: case.doubt for place, case in enumerate(cases) if case.doubt for row in groups["row"][place]}
    keyed = groups.explode("row")
    checked = keyed.filter("check").select("row", "marked")
    marks = []
    for (row, marked), (text, texts) in zip(
        checked.rows(), frame[checked["row"], ["key", "options"]].rows(), strict=True
    ):
        marks.append(_read_text(text, [option or "" for option in texts or ()], alphabets))
        if marked and marked != marks[-1]:
            doubts[row] = LABEL_OR_TEXT.format(text)
    keyed = pl.concat(
        [keyed.filter(~pl.col("check")).drop("check"), checked.with_columns(make_column("marked", marks))]
    )
    found = rows.select("row").join(keyed, on="row", how="left", maintain_order="left")["marked"]
    return _reject(frame.with_columns(marked=_add_marks(frame["marked"], found)).drop("key"), doubts)


def _place_parts(cases: Sequence[Case], alphabets: Alphabets, first_number: int | None) -> list[list[int]]:
    first = _find_first_number([case for case in cases if case.is_numeric], first_number)
    letters = KeyLetters(alphabets)
    for case in cases:
        for part in case.parts:
            letters.note(part, case.labels, case.size)

    def place(part: str, case: Case) -> int:
        if case.is_numeric and first is not None:
            return int(part) - first
        try:
            return letters.place(part, case.labels, case.key)
        except DoubtfulKey as doubt:
            case.doubt = str(doubt)
            return NO_OPTION

    return [[place(part, case) for part in case.parts] for case in cases]


def _reject(frame: pl.DataFrame, doubts: dict[int, str]) -> pl.DataFrame:
    if not doubts:
        return frame
    cause = pl.int_range(pl.len()).replace_strict(doubts, default=None, return_dtype=pl.String)
    return frame.with_columns(
        reason=pl.coalesce("reason", pl.when(cause.is_not_null()).then(pl.lit(Reason.MALFORMED_ROW.value))),
        detail=pl.coalesce("detail", cause),
    )


def _doubt_moved_labels(frame: pl.DataFrame, name: str, alphabets: Alphabets) -> pl.DataFrame:
    """Options copied from two columns read "A) …", "C) …", "B) …", so the key B does not name the second."""
    options, label = pl.col("options"), r"^\s*\(?(\p{L}{1,3})(?:\)|\.\s)"
    places = frame.select(options.list.first().str.contains(label)).to_series().arg_true()
    if places.is_empty():
        return frame
    rows = frame[places, ["options", name]].select(
        printed=options.list.eval(pl.element().str.extract(label)).list.join(PART), key=name, row=places
    )
    doubts: dict[int, str] = {}
    for printed, key, found in rows.drop_nulls().group_by("printed", "key").agg("row").iter_rows():
        labels = printed.split(PART)
        order, kept = alphabets.place_labels(labels), list(range(len(labels)))
        if order != kept and sorted(order) == kept and _split_key(key[:MAX_KEY_CHARS], (), alphabets):
            cause = f'its options begin {", ".join(labels)}, so the key "{key}" may name a label or a place.'
            doubts |= dict.fromkeys(found, cause)
    return _reject(frame, doubts)


def _add_marks(earlier: pl.Series, found: pl.Series) -> pl.Expr:
    """Beside a key, a column that names no option is a comment."""
    if not earlier.count():
        return pl.lit(found)
    marks, more = pl.lit(earlier).fill_null([]), pl.lit(found).fill_null([])
    return (
        pl.when(marks.list.len() == 0).then(more).otherwise(pl.concat_list(marks, more.list.filter(pl.element() >= 0)))
    )


def _make_case(
    alphabets: Alphabets, role: str, key: str, given: str | None, size: int, named: bool, count: int
) -> Case:
    labels = list(map(fold_label, given.split(PART))) if given else []
    parts = _split_key(key, labels, alphabets) if len(key) <= MAX_KEY_CHARS else []
    case = Case(key, labels, size, named, count, parts)
    far = LATIN[max(size, len(LETTERS)) :]
    beyond = any(part not in labels and (int(part) > size if case.is_numeric else part in far) for part in parts)
    # "1, 2" or "AB" may well be an option, and neither 1947 nor "x" is a position.
    if (named and len(parts) > 1) or (beyond and role == "answer"):
        case.parts = []
    return case


def _split_key(key: str, labels: Sequence[str], alphabets: Alphabets) -> list[str]:
    """ "(b)" and "Option B" give ["b"]; "A, C" and "AC" give ["a", "c"]; anything else gives []."""
    if key.casefold() in labels:
        return [key.casefold()]
    bare = compile_option_word().sub("", drop_invisible(key))
    if re.fullmatch("[A-E]{2,5}", bare) and list(bare) == sorted(set(bare)):
        return list(bare.casefold())
    if number := re.fullmatch(r"\(?(\d{1,9})(?:\.0*|\))?", bare):
        return [str(int(number[1]))]
    parts = re.findall(r"[^\s,;/|&()\[\]'\"\N{ARABIC COMMA}]+", bare.casefold())
    parts = [part.rstrip(".:\N{ARABIC FULL STOP}") for part in parts]
    numbers = all(re.fullmatch(r"\d{1,2}", part) for part in parts)
    return parts if numbers or all(part in alphabets.known or part in labels for part in parts) else []


def _weigh_numbers(cases: list[Case], groups: pl.DataFrame, frame: pl.DataFrame) -> None:
    """Unmake the numbers if the column shows them to be text. Only keys that cannot be positions show that."""
    numeric = [case for case in cases if case.is_numeric]
    if not numeric:
        return
    count, named = _count(numeric), _count([case for case in numeric if case.named])
    texts = _count([case for case in cases if case.named and not case.parts])
    if texts >= max(count - named, 1) or 2 * count <= _count(cases):
        for case in numeric:
            case.parts = []
            if case.named and are_numbers_mixed(named, count - named):
                case.doubt = LABEL_OR_TEXT.format(case.key)
        return
    keys = {case.key: int(case.parts[0]) for case in numeric}
    rows = groups.filter(pl.col("key").is_in(list(keys)))["row"].explode()
    sample = frame[rows.gather_every(len(rows) // SAMPLED_ROWS + 1), ["key", "options"]].rows()
    spelt = [key for key, options in sample if keys[key] in _list_amounts(options or ())]
    if 2 * len(spelt) >= len(sample):
        raise FileError(
            f'the key "{spelt[0]}" could be the text or the number of an option; '
            "map the column as answer_text, or set first_number = 0 or 1."
        )


def _list_amounts(options: Sequence[str | None]) -> list[int]:
    return [int(match[1]) for option in options if (match := AMOUNT.fullmatch(option or ""))]


def _weigh_letters(cases: list[Case]) -> bool:
    """Unmake the letters if the column shows them to be text. True if it does not show that its keys are labels."""
    lettered = [case for case in cases if case.parts and not case.is_numeric]
    texts = _count([case for case in cases if case.named and not case.parts])
    labels = _count([case for case in cases if case.parts and not case.named])
    either = _count([case for case in lettered if case.named])
    if texts and texts >= NEARLY_ALL * (texts + labels):
        for case in lettered:
            case.parts = []
    return are_letters_mixed(labels, texts, either)


def _count(cases: Sequence[Case]) -> int:
    return sum(case.count for case in cases)


def _find_first_number(cases: Sequence[Case], given: int | None) -> int | None:
    """0 or 1; None where the keys are the options' own labels.

    A key of 0 shows that they count from 0, and a key of 4 among four options that they count from 1.
    """
    if given is not None or all(part in case.labels for case in cases for part in case.parts):
        return given
    has_zero = any("0" in case.parts for case in cases)
    has_last = any(str(case.size) in case.parts for case in cases)
    shown = {int(has_last)} if has_zero != has_last else set()
    labelled = {int(case.labels[0]) for case in cases if case.labels[:1] in (["0"], ["1"])}
    if len(shown | labelled) == 1:
        return (shown | labelled).pop()
    raise FileError(
        f'its keys are numbers such as "{cases[0].key}", and nothing shows whether the first option is 0 or 1; '
        "set first_number = 0 or first_number = 1."
    )


def _read_text(key: str, options: Sequence[str], alphabets: Alphabets) -> list[int]:
    return [_find_labelled(part, options, alphabets) for part in key.split(PART)]


def _find_labelled(key: str, options: Sequence[str], alphabets: Alphabets) -> int:
    """The option that `key` spells, perhaps after its letter, as in "B) Lahore". The two must agree."""
    place = find_option(key, options, alphabets.profile)
    if place == NO_OPTION and (match := LABELLED.fullmatch(key)):
        letter, place = match[1].casefold(), find_option(match[2], options)
        if not any(row[place : place + 1] == (letter,) for row in (LATIN, *alphabets.own)):
            return NO_OPTION
    return place
