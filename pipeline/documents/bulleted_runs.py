"""Find runs of options that begin with a sign and have no label: bullets, + and -, check boxes, tags or rules.

The document shows which sign begins an option: it is the one that most often follows itself.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from pipeline.documents.cues import QUESTION_MARKS
from pipeline.documents.lines import Link
from pipeline.documents.pieces import RULE, TAG, Piece
from pipeline.documents.runs import Choice, Kind, Run, find_usual_size

SIGN = re.compile(
    r"(?:[-*•+]\s+)?(?P<box>\[[ xXхХ*+✓✔√-]?\]|\([ xXхХ*+✓✔√•-]\))"
    r"|(?P<sign>(?:100|0)\s?%(?=\s)|[01](?=\s+\S)|\.(?=\s)|<[^\W\d]{2,12}>|[oо](?=\s)|\[(?:[a-z]|[01])\](?=\s*\S)"
    r"|(?:(?P<char>[^\w\s(\[{<\"“«„'‘¿¡.…（《【￼\ufdd0\ufffd\\/`])(?P=char){0,2})\ufe0f?(?:\s?[:)](?!\)))?)"
)
# These say "right" wherever they stand, so they never begin a question.
TICKS = frozenset((*"+*✓✔√✅☑☒🗸", "[x]", "[*]", "[+]", "[✓]", "(x)", "(*)", "(+)", "100%", "<variantright>", "$$"))
QUESTION_SIGNS = ("#", "?", "$$$")
SAME_SIGN = str.maketrans("–—−XХхо", "---xxxo", " \ufe0f")
FORMULA = re.compile(r"[\w)]\s?[+=<>*/×·]\s?[\w(-]|\d\s?[-−]\s?\w")
MAX_OPTION_LINES = 25


class BulletedRuns:
    """Finds the runs of one document, and the sign that begins its questions, if it has one.

    `begins` says whether a piece is a question's number, a key line or a rule.
    """

    def __init__(self, pieces: Sequence[Piece], begins: Callable[[int], bool]) -> None:
        self._pieces, self._begins = pieces, begins
        self._signs = [read_sign(piece.text) for piece in pieces]
        self.question_sign: str | None = None
        # Pieces that are known to be the text of an option.
        self._texts: set[int] = set()

    def find_tagged(self) -> list[Run]:
        """The runs of <variant> tags."""
        places = [at for at, (sign, _) in enumerate(self._signs) if sign.startswith("<variant")]
        return self._gather("tag", places, ("<question>",))

    def find_ruled(self) -> list[Run]:
        """The runs in which a rule such as "====" stands before each option."""
        rules = Counter(piece.text[0] for piece in self._pieces if RULE.match(piece.text))
        if not rules:
            return []
        (char, count), *others = rules.most_common(2)
        if others and count < 2 * others[0][1] and char != "=":
            return []
        places = []
        for at, piece in enumerate(self._pieces):
            if (match := RULE.match(piece.text)) and piece.text[0] == char:
                self._signs[at] = "", match.end()
                places.append(at)
        # Alone, a rule may as well part the questions. Options are short, and have no lines of their own.
        sizes = [sum(p.link is not Link.WRAPPED for p in self._pieces[a + 1 : b]) for a, b in pairwise(places)]
        if sum(size <= 2 for size in sizes) <= len(sizes) / 2:
            return []
        # "#5" under a rule is the right option "5", and no question's number.
        self._texts = {at + 1 for at in places[:-1] if others or self._pieces[at + 1].text[0] == "#"}
        self._texts = {at for at in self._texts if not RULE.match(self._pieces[at].text)}
        runs = self._gather("rule", places, ())
        self._texts = set()
        for run in runs:
            after = run.last + 1
            is_closed = (
                after == len(self._pieces)
                or RULE.match(self._pieces[after].text)
                or (self._begins(after) and not others)
            )
            if is_closed and not run.choices[-1].parts[0].text:
                run.choices.pop()
                run.last = max(run.first, run.last - 1)
        return [run for run in runs if len(run) > 1]

    def find_bulleted(self) -> list[Run]:
        """The runs of the document's own bullet, and of the signs that take its place in some options."""
        signed = [at for at, (sign, _) in enumerate(self._signs) if sign and not TAG.match(sign)]
        pairs = Counter((self._signs[a][0], self._signs[b][0]) for a, b in pairwise(signed) if self._touch(a, b))
        repeats = Counter({one: count for (one, two), count in pairs.items() if one == two})
        counts = Counter(self._signs[at][0] for at in signed)
        if not pairs:
            return []
        others = sum(count for sign, count in counts.items() if sign not in QUESTION_SIGNS)
        # Check boxes are options, though the document's notes may have more bullets.
        repeats["[]"] *= 10
        main = max(
            counts,
            key=lambda sign: (sign not in QUESTION_SIGNS or repeats[sign] > 2 * others, repeats[sign], counts[sign]),
        )
        if main == "1":
            return []
        family = {main}
        for sign, count in counts.most_common():
            beside = pairs[sign, main] + pairs[main, sign]
            if sign.isdecimal() != main.isdecimal():
                continue
            may_open = sign != main and sign not in TICKS and sign not in ("-", "o", "[]", "1")
            if may_open and self._begins_questions(sign, signed, counts[main]):
                self.question_sign = self.question_sign or sign
            elif (sign in TICKS and beside) or beside >= max(count / 2, counts[main] / 50):
                family.add(sign)
        places = [at for at in signed if self._signs[at][0] in family]
        return self._gather("bullet", places, (self.question_sign,) if self.question_sign else ())

    def _touch(self, one: int, two: int) -> bool:
        return all(self._pieces[at].link is Link.WRAPPED for at in range(one + 1, two))

    def _begins_questions(self, sign: str, signed: Sequence[int], options: int) -> bool:
        """Whether this sign begins questions, and not options: it seldom follows a stem, and options follow it."""
        own = [place for place, at in enumerate(signed) if self._signs[at][0] == sign]
        after_stem = ending = 0
        for place in own:
            at = signed[place]
            is_after_text = at > 0 and not (place and self._touch(signed[place - 1], at))
            after_stem += is_after_text and not self._pieces[at].is_apart
            following = signed[place + 1] if place + 1 < len(signed) else None
            ending += following is None or any(map(self._begins, range(at + 1, min(following, at + MAX_OPTION_LINES))))
            if sign not in QUESTION_SIGNS:
                ending += following is not None and not self._touch(at, following)
        # A usual sign of questions may more often follow a stray line, such as a heading.
        strays = len(own) / (3 if sign in QUESTION_SIGNS else 8)
        return len(own) >= options / 10 and after_stem <= strays + 0.5 and ending <= len(own) / 8

    def _gather(self, kind: Kind, places: Sequence[int], openers: Sequence[str]) -> list[Run]:
        """Cut the options' places into runs. Text between two options continues the first, or is a stem."""
        breaks = {b: self._is_start(a, b, openers) for a, b in pairwise(places) if b > a + 1}
        groups: list[list[int]] = []
        for before, at in zip([-1, *places], places, strict=False):
            if not groups or (at in breaks and (breaks[at] or not (kind == "rule" or self._touch(before, at)))):
                groups.append([])
            groups[-1].append(at)
        usual = find_usual_size(map(len, groups))
        starts = [breaks[group[0]] for group in groups[1:]]
        is_marked_off = (
            bool(openers and any(sign in openers for sign, _ in self._signs)) or sum(starts) > len(starts) / 2
        )
        joined: list[list[int]] = []
        for group in (part for whole in groups for part in self._split_wrapped(whole, usual, kind)):
            if joined and not breaks.get(group[0], True):
                before, size = len(joined[-1]), len(joined[-1]) + len(group)
                first = self._pieces[joined[-1][-1] + 1]
                is_short = min(before, len(group)) < min(usual - 1, 3) or usual < 3
                if (size <= usual and (is_marked_off or first.text[0].islower())) or (is_marked_off and is_short):
                    joined[-1] += group
                    continue
            joined.append(group)
        is_spaced = sum(self._is_spaced(at) for at in places) >= 0.8 * len(places)
        for group in joined if kind == "bullet" and is_spaced else ():
            # "-x + y = 1" is a line of the stem, where the options are typed as "- 5".
            while len(group) > usual and self._signs[group[0]][0] == "-" and not self._is_spaced(group[0]):
                del group[0]
        runs = [self._make_run(kind, group) for group in joined if len(group) > 1 or kind == "tag"]
        for run in runs:
            is_asked = run.first > 0 and self._pieces[run.first - 1].text.endswith(QUESTION_MARKS)
            top = run.choices[0]
            if len(run) > usual and top.mark == "-" and FORMULA.search(top.parts[0].text) and not is_asked:
                run.doubt = run.doubt or "its first option may be a line of the stem that begins with a minus"
        return runs

    def _split_wrapped(self, group: list[int], usual: int, kind: Kind) -> list[list[int]]:
        """Split a group of bullets that holds the options of several questions.

        On a printed page, the next stem can look like the second line of a long last option.
        """
        parts: list[list[int]] = [[]]
        for place, at in enumerate(group):
            if kind == "bullet" and len(parts[-1]) >= usual <= len(group) - place and at > group[place - 1] + 1:
                parts.append([])
            parts[-1].append(at)
        return parts

    def _is_spaced(self, at: int) -> bool:
        return self._pieces[at].text[self._signs[at][1] :][:1].isspace()

    def _is_start(self, one: int, two: int, openers: Sequence[str]) -> bool:
        return two - one > MAX_OPTION_LINES or any(
            self._signs[at][0] in openers or (at not in self._texts and self._begins(at)) for at in range(one + 1, two)
        )

    def _make_run(self, kind: Kind, places: Sequence[int]) -> Run:
        choices = []
        for at, following in zip(places, [*places[1:], 0], strict=True):
            sign, end = self._signs[at]
            first = self._pieces[at].cut(end)
            # A bullet may be both automatic and typed.
            first = first.cut(1) if first.text.startswith("•") and sign == "•" else first
            choices.append(Choice([first, *self._pieces[at + 1 : following]], mark=sign))
        run = Run(kind, places[0], places[-1], choices, Counter(c.mark for c in choices).most_common(1)[0][0])
        for at in places:
            # "$$x^2$" may be the right option "x^2$", or the wrong one "$x^2$".
            sign, end = self._signs[at]
            if sign[:1] == "$" and not self._is_spaced(at) and self._pieces[at].text[end:].count("$") % 2:
                run.doubt = f"{self._pieces[at].line.location} may begin with a formula; put a space after its mark"
        return run


def read_sign(text: str) -> tuple[str, int]:
    """The sign that opens a text, in one spelling, and where it ends."""
    if tag := TAG.search(text, 0, 40):
        name = tag[0].lower()
        return "<question>" if "question" in name else "<variantright>" if "right" in name else "<variant>", tag.end()
    match = SIGN.match(text)
    if not match or (RULE.match(text) and text[0] != "$"):
        return "", 0
    if match["char"] and match["char"] in "+-–—" and len(match[0]) > 1 and match[0][1] == match["char"]:
        # "--4" is the option "-4".
        return match["char"].translate(SAME_SIGN), 1
    return (match["box"] or match["sign"].rstrip(":)")).translate(SAME_SIGN if text[0] != "<" else {}), match.end()
