"""Read a column of keys: letters, numbers or the right option's text.

One value cannot tell which it is ("B" is a blood group, "2" is an answer), so the whole column does.
Where it cannot, the message names the setting that does.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.sources.disk import FileError
from pipeline.sources.letters import LATIN, Alphabets, fold_label
from pipeline.sources.rows import NO_OPTION, drop_invisible, find_option, make_column
from pipeline.sources.table.layout import WORDS
from pipeline.sources.table.options import PART
from schemas.ledger import Reason
from schemas.tables import LETTERS

# A sheet's key columns are named for their role and rank, such as "answer 0".
KEY_ROLES = ("answer_letter", "answer", "answer_number")
# A column is of one kind when this share of its values is.
NEARLY_ALL = 0.9
ENOUGH_ROWS = 10
MAX_KEY_CHARS = 80
LEAD = re.compile(rf"^(?:{'|'.join(sorted(WORDS['option'], key=len, reverse=True))})[\s_:.-]*(?=\S)", re.IGNORECASE)
LABELLED = re.compile(r"\(?(\w{1,3})(?:\)|[.:]\s|\s-\s)\s*(\S.*)", re.DOTALL)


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

    @property
    def is_numeric(self) -> bool:
        return bool(self.parts) and all(part.isdecimal() for part in self.parts)


def read_keys(frame: pl.DataFrame, alphabets: Alphabets, first_number: int | None) -> pl.DataFrame:
    """Turn the key columns into marks. Two columns that name different options make two marks."""
    columns = [(role, name) for role in KEY_ROLES for name in sorted(frame.columns) if name.startswith(f"{role} ")]
    for role, name in columns:
        try:
            frame = _read_column(frame.rename({name: "key"}), role, alphabets, first_number)
        except FileError:
            # An ambiguous column does no harm where another has given each of its keys.
            if (frame[name].is_not_null() & (frame["marked"].list.len().fill_null(0) == 0)).any():
                raise
            frame = frame.drop(name)
    return frame.drop("labels", strict=False)


def _read_column(frame: pl.DataFrame, role: str, alphabets: Alphabets, first_number: int | None) -> pl.DataFrame:
    key, options = pl.col("key"), pl.col("options")
    rows = frame.select(
        key,
        "labels",
        size=options.list.eval((pl.element().str.strip_chars() != "").arg_true()).list.max().fill_null(0) + 1,
        named=options.list.contains(key).fill_null(False) & (role == "answer"),
        row=pl.int_range(pl.len()),
    )
    groups = rows.filter(key.is_not_null()).group_by(pl.exclude("row"), maintain_order=True).agg("row")
    cases = [_make_case(alphabets, role, *group) for group in groups.with_columns(pl.col("row").list.len()).iter_rows()]
    is_mixed = role == "answer" and _weigh_kinds(cases, first_number)
    # The option "a" is no label in a column that writes its labels as capitals.
    has_small = any(case.parts and case.key.islower() and not case.named for case in cases)
    first = _find_first_number([case for case in cases if case.is_numeric], first_number)
    used: dict[str, int] = {}
    for case in cases:
        used |= {part: max(used.get(part, 0), case.size) for part in case.parts if part not in case.labels}
    letters = alphabets.place_keys(used)

    def place(part: str, case: Case) -> int:
        if case.is_numeric and first is not None:
            return int(part) - first
        return case.labels.index(part) if part in case.labels else letters.get(part, NO_OPTION)

    groups = groups.select(
        "row",
        make_column("marked", [[place(part, case) for part in case.parts] for case in cases]),
        check=pl.Series(
            [not case.parts or (case.named and (is_mixed or (case.key.islower() and not has_small))) for case in cases],
            dtype=pl.Boolean,
        ),
    )
    keyed = groups.explode("row")
    checked = keyed.filter("check").select("row", "marked")
    marks, doubts = [], []
    for (row, marked), (text, texts) in zip(
        checked.rows(), frame[checked["row"], ["key", "options"]].rows(), strict=True
    ):
        marks.append(_read_text(text, [option or "" for option in texts or ()], alphabets))
        if marked and marked != marks[-1]:
            doubts.append(row)
    keyed = pl.concat(
        [keyed.filter(~pl.col("check")).drop("check"), checked.with_columns(make_column("marked", marks))]
    )
    found = rows.select("row").join(keyed, on="row", how="left", maintain_order="left")["marked"]
    doubtful = pl.int_range(pl.len()).is_in(doubts) & pl.col("reason").is_null()
    doubt = (
        'the key "{}" is both a label and the text of another option; map the column as answer_letter or answer_text.'
    )
    return frame.with_columns(
        marked=_add_marks(frame["marked"], found),
        reason=pl.when(doubtful).then(pl.lit(Reason.MALFORMED_ROW.value)).otherwise("reason"),
        detail=pl.when(doubtful).then(pl.format(doubt, key)).otherwise("detail") if doubts else "detail",
    ).drop("key")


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
    bare = LEAD.sub("", drop_invisible(key))
    if re.fullmatch("[A-E]{2,5}", bare) and list(bare) == sorted(set(bare)):
        return list(bare.casefold())
    if number := re.fullmatch(r"\(?(\d{1,9})(?:\.0*|\))?", bare):
        return [str(int(number[1]))]
    parts = re.findall(r"[^\s,;/|&()\[\]'\"\N{ARABIC COMMA}]+", bare.casefold())
    parts = [part.rstrip(".:\N{ARABIC FULL STOP}") for part in parts]
    numbers = all(re.fullmatch(r"\d{1,2}", part) for part in parts)
    return parts if numbers or all(part in alphabets.known or part in labels for part in parts) else []


def _weigh_kinds(cases: list[Case], first_number: int | None) -> bool:
    """Unmake the parts that the column shows to be text. True if it mixes letters and text."""
    numeric = [case for case in cases if case.is_numeric]
    lettered = [case for case in cases if case.parts and not case.is_numeric]
    texts = _count([case for case in cases if case.named and not case.parts])
    if numeric and first_number is None:
        count, named = _count(numeric), _count([case for case in numeric if case.named])
        if named == count == _count(cases) < ENOUGH_ROWS:
            raise FileError(
                f'the key "{numeric[0].key}" could be the text or the number of an option; '
                "map the column as answer_text, or set first_number = 0 or 1."
            )
        if named >= NEARLY_ALL * count or texts >= count - named or 2 * count <= _count(cases):
            for case in numeric:
                case.parts = []
    labels = _count([case for case in cases if case.parts and not case.named])
    if texts and texts >= NEARLY_ALL * (texts + labels):
        for case in lettered:
            case.parts = []
    return labels < NEARLY_ALL * (texts + labels)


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
