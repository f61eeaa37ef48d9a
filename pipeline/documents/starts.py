"""Find where each question starts, in the text between two runs of options.

Not every number that opens a line starts a question: statements are numbered too, and a wrapped line may open with
"1991." So the numbers are chosen together, as the sequence that counts up best through the whole document.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from normalization.grammar.question_numbers import NumberGrammar, QuestionNumber
from pipeline.documents.cues import Cues
from pipeline.documents.lines import Link
from pipeline.documents.pieces import TAG, Piece

# How much each kind of line speaks for being a question's start. Each neighbour in sequence adds 1.
TAGGED, NAMED, CLOSED, BARE, GLUED = 4.0, 1.8, 0.6, -0.6, -0.9
MAX_STARTS = 16
# "Question ERD-01".
CODE = re.compile(r"\s+[A-Z]{1,6}-?\d{1,4}[.:]?")
# "12, Which", in a bank that does so throughout.
ODD_NUMBER = re.compile(r"(\d{1,4})([,，_>])\s*(?=[^\W\d])")
OPENING_SIGN = re.compile(r"[^\w\s(\[\"'“«¿¡<\ufffc\ufdd0]{1,6}+(?=\s*[^\s])(?=.*\w)")
DIGIT = re.compile(r"\d{1,6}")
# "5Which" and "5,Which". Only the numbers around it can show that this is a question's.
MISTYPED = re.compile(r"(\d{1,4})(?:,\s*(?=[^\W\d])|(?=[^\W\d]{3}|[^\W\d] [^\W\d]{3}))")
ORNAMENT = re.compile(r"[^\w\s(\[（№#$]{1,2}\s?|\[(?=[^\W\d])")


class Start(NamedTuple):
    """A line that may start a question. `end` is where the stem begins in it."""

    at: int
    end: int
    number: str | None
    # The same for lines that look alike, such as "1." for "12." and "question 1" for "Question 12".
    form: str
    weight: float

    @property
    def parts(self) -> tuple[int, ...]:
        """The number, level by level."""
        return tuple(map(int, self.number.split("."))) if self.number else ()


class StartReader:
    """Reads the starts of one document, after learning which words stand beside its numbers."""

    def __init__(self, pieces: Sequence[Piece], grammar: NumberGrammar, cues: Cues) -> None:
        self._grammar, self._cues = grammar, cues
        self.question_sign: str | None = None
        # The ids of the pieces that are key lines.
        self.key_lines: set[int] = set()
        self._numbers = {piece.text: self._read_number(piece.text) for piece in pieces}
        self._words = self._learn_words(pieces)

    def _read_number(self, text: str) -> QuestionNumber | None:
        if not DIGIT.search(text, 0, 40):
            return None
        skipped = match.end() if (match := ORNAMENT.match(text)) else 0
        number = self._grammar.match(text[skipped:], bare=True, any_word=True)
        if number and number.closer in ("-", "/") and (more := re.fullmatch(r"\w{1,4}", text[skipped + number.end :])):
            # In "Question 01-02" and "7/40", the rest of the line is part of the number.
            return number._replace(end=len(text)) if more[0][-1].isdigit() else number
        if not number and (slip := MISTYPED.match(text)):
            return QuestionNumber((int(slip[1]),), "", "", "", slip.end(), spaced=True)
        if number and skipped and not number.word:
            # "-937." may be a slip, but it takes its neighbours to show that.
            return number._replace(end=number.end + skipped, closer="") if number.closer in (".", ")") else None
        if number and text[number.end + skipped - 1 :].startswith((".- ", ".-¿")):
            skipped += 1
        return number and number._replace(end=number.end + skipped)

    def _learn_words(self, pieces: Sequence[Piece]) -> set[str]:
        """Words whose numbers count up, a question's length apart: not "Chapter", which is rarer."""
        steps: Counter[str] = Counter()
        last: dict[str, tuple[int, int]] = {}
        for at, piece in enumerate(pieces):
            if (number := self._numbers[piece.text]) and number.word:
                place, before = last.get(number.word, (at, 0))
                steps[number.word] += number.value == before + 1 and 2 < at - place < 40
                last[number.word] = at, number.value
        return {word for word in steps if steps[word] >= max(2, len(pieces) / 60)}

    def learn_sign(self, gaps: Sequence[Sequence[Piece]]) -> None:
        """Learn a sign such as "***)" that opens one line before each run of options, where most have no number."""
        found = [[match[0] for piece in gap if (match := OPENING_SIGN.match(piece.text))] for gap in gaps]
        numbered = sum(any(self.weigh(piece) >= CLOSED for piece in gap) for gap in gaps)
        counts = Counter(sign for signs in found[:-1] for sign in set(signs) if signs.count(sign) == 1)
        for sign, count in counts.most_common(1) if not self.question_sign and 2 * numbered < len(gaps) else ():
            if count >= max(3, 0.8 * (len(gaps) - 1)) and sign in found[0] and sign not in found[-1]:
                self.question_sign = sign

    def read(self, piece: Piece, at: int) -> Iterator[Start]:
        """Each way in which a piece may start a question."""
        text, sign = piece.text, self.question_sign
        if id(piece) in self.key_lines:
            return
        if (tag := TAG.search(text, 0, 40)) and "question" in tag[0].lower():
            own, after = DIGIT.search(text, 0, tag.end()), self._grammar.match(text[tag.end() :])
            yield Start(at, tag.end(), own[0] if own else after and after.text, "<question>", TAGGED)
        elif sign and text.startswith(sign):
            end = len(sign) + text.startswith(":", len(sign))
            after = self._grammar.match(text[end:], bare=True)
            is_alone = after and end + after.end == len(text)
            digits = after.text if after and (is_alone or after.closer) else None
            yield Start(at, len(text) if is_alone else end, digits, sign, TAGGED)
        elif number := self._numbers[text] if text in self._numbers else self._read_number(text):
            yield from self._weigh_number(number, text, at)
        elif (word := self._cues.question.match(text)) and CODE.fullmatch(text, word.end()):
            yield Start(at, len(text), None, f"{word[0]} code", NAMED)
        elif match := ODD_NUMBER.match(text):
            yield Start(at, match.end(), str(int(match[1])), f"1{match[2]}", BARE)
        elif (match := self._cues.question_tag.match(text)) and not text[0].islower():
            yield Start(at, match.end(), None, match[0].strip(), NAMED)

    def _weigh_number(self, number: QuestionNumber, text: str, at: int) -> Iterator[Start]:
        rest, digits = text[number.end :], ".".join("1" * len(number.parts))
        form = f"{number.word} {number.opener}{digits}{number.closer}".strip()
        if number.word[:1].isalpha():
            if number.word in self._words or self._cues.question.fullmatch(number.word):
                is_closed = number.closer or not rest or not number.spaced or text[number.end - 1] == "\t"
                yield Start(
                    at, number.end, number.text, form, NAMED if is_closed else 0 if rest[0].islower() else CLOSED
                )
            return
        if len(number.parts) > 1:
            yield Start(at, number.end, number.text, form, BARE)
            # "5.2 + 2 = ?" may be question 5.
            yield Start(at, text.index(".") + 1, str(number.parts[0]), "1.", GLUED)
        elif not number.spaced and rest[:1].isdigit() and number.closer != ")":
            yield Start(at, number.end, number.text, form, -0.5 if number.closer == "." else GLUED)
        elif number.closer in ("", "-", "/") and not (number.word and not rest):
            is_capital = not rest or (rest[0].isalpha() and not rest[0].islower())
            yield Start(at, number.end, number.text, form, BARE if is_capital else GLUED)
        else:
            yield Start(at, number.end, number.text, form, CLOSED)

    def weigh(self, piece: Piece) -> float:
        """How much a piece looks like a start, taken alone."""
        return max((start.weight for start in self.read(piece, 0)), default=GLUED)


def choose_starts(gaps: Sequence[Sequence[Piece]], reader: StartReader) -> list[Start | None]:
    """For the text before each run of options, the line that starts its question, or None if no line shows it."""
    columns: list[list[Start | None]] = [[None, *_list_starts(gap, reader)] for gap in gaps]
    scores, trail = [0.0], []
    before: list[Start | None] = [None]
    for column in columns:
        best = [
            max(
                (score + _link(one, start), -place)
                for place, (one, score) in enumerate(zip(before, scores, strict=True))
            )
            for start in column
        ]
        scores = [score + (start.weight if start else 0) for (score, _), start in zip(best, column, strict=True)]
        trail.append([-place for _, place in best])
        before = column
    place, chosen = scores.index(max(scores)), []
    for column, back in zip(reversed(columns), reversed(trail), strict=True):
        chosen.append(column[place])
        place = back[place]
    return _drop_lone_numbers(chosen[::-1])


def _list_starts(gap: Sequence[Piece], reader: StartReader) -> list[Start]:
    starts = [start for at, piece in enumerate(gap) for start in reader.read(piece, at)]
    # Of two lines such as "Question 7", the options are the later one's.
    last = {start.form: start.at for start in starts if start.weight == NAMED and start.number}
    starts = [start for start in starts if start.at >= last.get(start.form, 0)]
    if len(starts) > MAX_STARTS:
        starts = sorted(sorted(starts, key=lambda start: (-max(start.weight, CLOSED), -start.at))[:MAX_STARTS])
    weights = [start.weight for start in starts]
    listed = [place for place, start in enumerate(starts) if start.weight > BARE - 0.1]
    in_list = False
    for one, two in pairwise(listed):
        first, second = starts[one], starts[two]
        is_next = first.form == second.form and follows(first, second)
        if first.weight == TAGGED == second.weight:
            # "#include" in a stem's code starts no question.
            weights[two if not gap[second.at].is_apart and first.form != "<question>" else one] -= 2
        elif is_next:
            # "1." and "2." are statements. "7." and "8." are a question without options, and the next.
            weights[one] = first.weight - 1.2
            in_list = (in_list or first.parts == (1,)) and first.weight < NAMED
            weights[two] -= 1.2 * in_list
        in_list = in_list and is_next
    for place, start in enumerate(starts):
        # What stands between question 7 and question 8 is not the stem of 8's options.
        is_passed = start.parts != (1,) and any(start.form == o.form and follows(start, o) for o in starts[place + 2 :])
        if (
            is_passed
            and weights[place] == start.weight
            and not any(o.parts == (1,) and o.form == start.form for o in starts[place:])
        ):
            weights[place] -= 1.2
        if gap[start.at].link is Link.WRAPPED and start.weight < NAMED:
            weights[place] -= 0.3 if start.weight < 0 else 0.5
    # Among equals the last is best: what stands before it is a title or a list of rules.
    return [s._replace(weight=weight + s.at / 1e6) for s, weight in zip(starts, weights, strict=True)]


def follows(one: Start | None, two: Start | None) -> bool:
    """Whether the second number is the next after the first."""
    if not (one and two and one.number and two.number):
        return False
    a, b = one.parts, two.parts
    if len(a) != len(b):
        return False
    return (a[:-1] == b[:-1] and a[-1] + 1 == b[-1]) or (len(a) > 1 and a[:-1] < b[:-1] and b[-1] == 1)


def _link(one: Start | None, two: Start | None) -> float:
    if not (one and two and one.number and two.number):
        return 0
    alike = 0.15 * (one.form == two.form)
    if follows(one, two):
        return 1 + alike
    step = two.parts[-1] - one.parts[-1]
    return alike + (0.3 if 0 <= step <= 3 or two.parts[-1] == 1 else 0) if min(one.weight, two.weight) > 0 else 0


def _drop_lone_numbers(starts: list[Start | None]) -> list[Start | None]:
    """Where most questions have no number, ignore the few numbers that are not in sequence.

    In a bank without numbers, "1991." or "1." is the beginning of a stem.
    """
    if len(starts) < 3 or 2 * sum(start is not None for start in starts) > len(starts):
        return starts
    around = zip([None, *starts], starts, [*starts[1:], None], strict=False)
    return [
        start if start and start.weight + follows(before, start) + follows(start, after) > 1 else None
        for before, start, after in around
    ]
