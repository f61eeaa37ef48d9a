"""Read the label before an option: "A)", "(б)", "الف۔", "3.", "iv)", "Ｂ、" or "②".

`match` and `find_all` say what could be a label. Whether it is one depends on the other options: "А. Пушкин" alone
is a name. `split` makes that decision for the options of one question.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from normalization.grammar.alphabets import Alphabets, fold_label
from normalization.rules import any_of, any_pattern
from schemas.profile import Profile

# Signs that are typed beside a label to mark the right option.
MARKS = "*+✓✔√☑✅"
_CIRCLED = "①-⑳⑴-⒇Ⓐ-ⓩ㉮-㉻"
_SAME_MARKS = str.maketrans("（）．、：–—，،", "()..:--,,")
_INITIAL_AND_NAME = re.compile(r"[^\W\d_]\. ?[^\W\d_]{2,}(?:[ '’-][^\W\d_]+)?[.;,]?")
_SEMICOLON = re.compile(r"(?<=^[A-ZА-Я]);(?= [^\W\d_]{2})")
_WORD = re.compile(r"[^\W\d_]{2}")


class PrintedLabel(NamedTuple):
    """A label and what is printed around it."""

    # Folded, as `fold_label` gives it: "b", "2" or "ii".
    name: str
    printed: str
    # "(", "[" or nothing.
    opener: str
    # One of ) ] . : - / , or nothing. Other scripts' forms of these marks are given as these.
    closer: str
    # One of MARKS, if it stands before the label or inside it, as in "*B)" and "B*)". Otherwise empty.
    mark: str
    start: int
    # Where the option's own text begins.
    end: int
    # Whether a space follows.
    spaced: bool

    @property
    def style(self) -> tuple[str, str, str]:
        """Equal for labels that are printed alike: the brackets, and "1", "A" or "a" for the kind of label."""
        return self.opener, self.closer, "1" if self.name.isdecimal() else "a" if self.printed.islower() else "A"


class LabelledOptions(NamedTuple):
    """A question's options, parted from their labels."""

    # Folded. Empty for an option that lost its label.
    labels: list[str]
    texts: list[str]


class LabelGrammar:
    """Finds option labels in one profile's alphabets, or in those of a source's `letters` setting.

    With `any_letter`, a letter of any other alphabet is a label too, for a reader that learns a document's own.
    """

    def __init__(self, profile: Profile, letters: Sequence[str] | None = None, *, any_letter: bool = False) -> None:
        self._any_letter = any_letter
        self.profile, self.alphabets = profile, Alphabets(profile, letters)
        self._full_stop = profile.text.full_stop
        closers, mark = any_of({*")].:-/,）．、：–—，،", self._full_stop}), any_of(MARKS)
        bidi = r"[\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}]*+"
        label = (
            rf"(?:(?P<mark>{mark})\s{{0,3}})?(?P<opener>[(\[（] ?)?"
            rf"(?:(?P<circled>[{_CIRCLED}])|(?P<name>\d{{1,2}}+|[^\W\d_]{{1,4}}+))(?:(?P<inner>{mark})(?=[.)]))?"
            rf"{bidi}(?: ?(?P<closer>{closers}))?(?P<space>\s*)"
        )
        self._first = re.compile(rf"\s*+{bidi}{label}")
        self._later = re.compile(rf"(?<![^\s;])(?=({label}))")
        names = {name for row in self.alphabets.sequences for name in row if len(name) > 1 and name.isalpha()}
        name = any_pattern((r"\d{1,2}", r"\p{L}", *sorted(map(re.escape, names))))
        # A pattern in Polars' syntax, which every text with a label matches.
        self.sign = rf"^\s*(?:[{_CIRCLED}]|[(\[（]? ?(?i:{name})(?: |{closers}))"

    def suspect(self, options: pl.Expr) -> pl.Expr:
        """A quick test of whether each list of options may have labels, of which one may be lost.

        It is true for every list that `split` accepts, and for some others.
        """
        first, second, last = (options.list.get(at, null_on_oob=True).str.contains(self.sign) for at in (0, 1, -1))
        return (first & (second | last)) | (second & last)

    def split_usual(self, options: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        """What `split` gives for the usual "A) x" and "A. x" in sequence, for a whole column at once.

        The labels are null for any other list of options.
        """
        usual = r"^(\pL)[.)] +"
        labels = options.list.eval(pl.element().str.extract(rf"{usual}\S").str.to_lowercase().fill_null(" "))
        runs = [" ".join(row[:size]) for row in self.alphabets.sequences for size in range(2, 6)]
        return pl.when(labels.list.join(" ").is_in(runs)).then(labels), options.list.eval(
            pl.element().str.replace(usual, "")
        )

    def match(self, text: str, start: int = 0, *, slips: bool = False) -> PrintedLabel | None:
        """The label at `start` in `text`. With `slips`, "D, text" and "D text" count too."""
        match = self._first.match(text, start)
        return self._make_label(match, match.start(), match.end(), slips) if match else None

    def find_all(self, text: str, *, slips: bool = False) -> Iterator[PrintedLabel]:
        """Each label that starts `text` or follows a space, as in "A) 1  B) 2". The "b)" of "(a + b)" is one too."""
        end = 0
        for match in self._later.finditer(text):
            if match.start() >= end and (label := self._make_label(match, *match.span(1), slips)):
                end = label.end
                yield label

    def _make_label(self, match: re.Match[str], start: int, end: int, slips: bool) -> PrintedLabel | None:
        printed = match["circled"] or match["name"]
        name, opener = fold_label(printed), (match["opener"] or "").strip().translate(_SAME_MARKS)
        closer = (match["closer"] or "").translate(_SAME_MARKS).replace(self._full_stop, ".")
        if match["circled"]:
            opener, closer = "(", ")"
        spaced = bool(match["space"])
        if not (self._any_letter and len(name) == 1) and not self.alphabets.list_places(name):
            return None
        if opener and closer not in (")", "]"):
            return None
        if closer in ("", ",") and not (slips and (spaced or (closer and _WORD.match(match.string, end)))):
            return None
        # "1.5", "2:3", "1-2" and "1/2" are values.
        if name.isdecimal() and closer not in (")", "]") and not spaced and match.string[end : end + 1].isdecimal():
            return None
        return PrintedLabel(name, printed, opener, closer, match["mark"] or match["inner"] or "", start, end, spaced)

    def split(self, options: Sequence[str], *, slips: bool = True) -> LabelledOptions | None:
        """Part the options of one question from their labels. None if they carry none.

        Labels count when they are in sequence, and `slips` allows a few slips. Labels that skip a letter or are
        out of order count only where they cannot be initials. A label with a mark is left for the key's reader.
        """
        # "C; text" is the same slip as "C, text".
        found = [self.match(_SEMICOLON.sub(",", option), slips=True) for option in options]
        found = [None if label and label.mark else label for label in found]
        labels = [(label, text[label.end :]) for label, text in zip(found, options, strict=True) if label]
        if len(labels) < max(2, len(options) - 1):
            return None
        pairs = zip(found, options, strict=True)
        sure = [bool(label and self._is_sure(label, text[label.end :], len(options))) for label, text in pairs]
        names = [label.name if label else "" for label in found]
        fits = self._fit_sequence(names)
        if slips and all(sure) and not all(fits) and self._are_plain(labels) and self.alphabets.find_places(names):
            fits = sure
        if slips and self._are_a_set(labels, len(options)):
            fits = sure = [True] * len(options)
        good = [is_sure and is_fit for is_sure, is_fit in zip(sure, fits, strict=True)]
        odd = [place for place, is_good in enumerate(good) if not is_good]
        if odd and not slips:
            return None
        are_slips = all(fits[place] and self._may_be_slip(found[place], options[place]) for place in odd)
        if odd and not (are_slips and len(options) > 3 and sum(good) >= 2):
            others = [pair for pair in labels if pair[0] is not found[odd[0]]]
            if len(odd) > 1 or not self._are_plain(others):
                return None
            # A wrong letter is a slip only if it is printed like the others, and "A cell" has lost its label.
            if not ((label := found[odd[0]]) and sure[odd[0]] and label.style == others[0][0].style):
                found[odd[0]], names[odd[0]] = None, ""
        texts = [text[label.end :] if label else text for label, text in zip(found, options, strict=True)]
        # With no mark after them, labels could name things: "الف گروپ", "ب گروپ".
        if any(label and not label.closer for label in found) and len(set(texts)) < len(texts):
            return None
        # Bare "(A)", "(B)", ... are the answers themselves.
        return LabelledOptions(names, texts) if any(texts) else None

    def _may_be_slip(self, label: PrintedLabel | None, text: str) -> bool:
        """Whether this is a label with the wrong mark, as "D, text" is. "C-12", "(a)(b)" and "A cell" are text."""
        if not label or not (label.spaced or label.closer == ",") or label.opener:
            return False
        is_word = label.name in self.profile.text.options.fillers or (
            label.name == "a" and text[label.end :][:1].islower()
        )
        return bool(label.closer) or not (is_word or text[label.end : label.end + 1] in "+-=<>*/")

    def _fit_sequence(self, names: Sequence[str]) -> list[bool]:
        """For each label, whether it is at its right place in the sequence that fits the labels best."""
        shapes = self.alphabets.find_shapes(names)
        rows = (self.alphabets.find_shapes(row) for row in self.alphabets.sequences)
        return max(([row[at : at + 1] == (shape,) for at, shape in enumerate(shapes)] for row in rows), key=sum)

    def _are_plain(self, labels: Sequence[tuple[PrintedLabel, str]]) -> bool:
        """Whether these are labels whatever their order: printed alike, and not as initials or ordinals are."""
        if len(labels) < 3 or len({label.style for label, _ in labels}) > 1:
            return False
        first = labels[0][0]
        if first.closer in (")", "]"):
            return True
        has_case = first.printed.lower() != first.printed.upper()
        is_name = (rest[:1].isalpha() and _name_script(rest) == _name_script(label.printed) for label, rest in labels)
        return first.closer == "." and has_case and not any(is_name)

    def _are_a_set(self, labels: Sequence[tuple[PrintedLabel, str]], count: int) -> bool:
        """Whether these are labels even before names or numbers: printed alike, and rising with at most one gap.

        Initials are hardly ever A, B, D, E in that order, or exactly A to D in any order.
        """
        first = labels[0][0]
        if len(labels) < max(count, 4) or len({label.style for label, _ in labels}) > 1:
            return False
        if first.closer not in (".", ":", "-") or (
            first.printed.lower() == first.printed.upper() and first.name.isalpha()
        ):
            return False
        sure = [self._is_sure(label, rest, count) for label, rest in labels]
        # "A - 1905" is no sum and "1. 1905" no decimal, where the others are "B - 1914" or "2. 1914".
        is_dotted = first.closer == "." and first.name.isdecimal() and not self.profile.text.dotted_ordinals
        is_dashed = first.closer == "-" and first.printed.isupper()
        may_count = (is_dotted or is_dashed) and len({rest for _, rest in labels}) == count
        if not (all(sure) or (may_count and all(label.spaced and re.match(r"\d{2}", rest) for label, rest in labels))):
            return False
        places = self.alphabets.find_places([label.name for label, _ in labels]) or []
        is_rising = bool(places) and places == sorted(places) and places[-1] <= count
        is_latin = all(label.name.isascii() and label.name.isalpha() for label, _ in labels)
        return is_rising or (is_latin and sorted(places) == list(range(count)))

    def _is_sure(self, label: PrintedLabel, rest: str, count: int) -> bool:
        """Whether this is printed as labels are, and not as a formula, a word or an abbreviation is."""
        name, closer = label.printed, label.closer
        if closer in (")", "]"):
            # "(1)(2)" and "(a)²" are formulas.
            return bool(label.spaced or not label.opener or not name.isascii() or not rest or rest[0].isalpha())
        caseless = name.isalpha() and name.upper() == name.lower()
        if closer in ("", ",", "/"):
            # "A cell" and "В Москве" are words, and "بی سی" spells out Latin letters.
            is_first = any(row[0] == label.name for row in self.alphabets.own) and len(name) > 2
            return not closer and caseless and (len(name) == 1 or is_first)
        if caseless:
            # "ا۔ب۔ج" is an abbreviation.
            return label.spaced or not re.match(r"\w{1,2}[.۔]", rest)
        if closer in "-:" or name.isdecimal():
            if self.profile.text.dotted_ordinals and closer == ".":
                return False
            # "A - B", "a : b", "1 - 2 кг" and "1. 5".
            plain = _WORD.match(rest) or (closer == ":" and name.isupper())
            return bool(label.spaced and plain and not (name.isdecimal() and closer in "-:"))
        if label.spaced or not rest or not rest[0].isalpha():
            return True
        # "A.D" is an abbreviation and "А.Пушкин" a name. Four initials are hardly ever A, B, C and D in that order.
        is_foreign = _name_script(rest) != _name_script(name)
        return is_foreign or bool(_WORD.match(rest) and (rest[0].islower() or (count > 3 and name.isascii())))


def may_be_names(options: Sequence[str]) -> bool:
    """Whether each option is written as an initial and a surname are: "A. Pope"."""
    return all(_INITIAL_AND_NAME.fullmatch(option) and option.istitle() for option in options)


def _name_script(text: str) -> str:
    """The script of the first character, such as "LATIN" or "CYRILLIC"."""
    return unicodedata.name(unicodedata.normalize("NFKC", text[0])[0], "").partition(" ")[0]
