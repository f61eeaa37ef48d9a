"""Read keys that are shown on the options themselves: by a sign before or after one, or by its style.

A sign or style is a key only if it singles out one option in nearly all of the document's questions. Where it is
rarer it is a hint, which only speaks against `answer = "first"`. A tick before a label is a key wherever it stands.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from normalization.grammar.alphabets import fold_label
from pipeline.documents.bulleted_runs import SAME_SIGN, TICKS
from pipeline.documents.cues import Cues
from pipeline.documents.drafts import Draft, Evidence
from pipeline.documents.pieces import count_styles, list_styles
from pipeline.documents.runs import Choice
from pipeline.documents.table_runs import RIGHT_COLUMN

NEARLY_ALL = 0.8
# In a part of a document, so many questions in a row must show it.
IN_A_ROW = 10
FEWEST_AGREEING = 4
SIGNS = r"[*+#@!=~^✓✔√✅☑☒🗸•●◉■►▶➤➢→←⬅👈👉⭐★✗✘❌]\ufe0f?"
BEFORE = re.compile(rf"(?:(?:{SIGNS}){{1,3}}|[(\[][*+xX✓✔][)\]])\s*")
AFTER = re.compile(rf"\s*(?:(?:{SIGNS}){{1,5}}|[(\[（][^()\[\]（）]{{1,25}}[)\]）])[.;,]?$")
ARROW = re.compile(r"\s*(?:<?[-–—=]+>?|[←→✓✔✅])\s*([^\W\d][\w ]{1,24})[.!]?$")
WRONG_MARK = re.compile(r"^(?:[-–✗✘❌]|[(\[][-– ][)\]])\s+|\s+(?:[-–✗✘❌]|[(\[][-– ][)\]])$")
LONE_MARK = re.compile(r"^[*+#]+\s+[^\W\d]{3}|[^\W\d]{3}[.;]?\s+[*+]+[.;]?$")
# "The capital is ( B )."
IN_STEM = re.compile(
    r"(?<=[(（\[【_])\s*([A-H](?:\s?[,、，]?\s?[A-H]){0,5})\s*(?=[)）\]】_])|(?<=[?？。:：])\s*([A-H])$"
)
TICK_SIGNS = frozenset("✓✔✅☑🗸")
WRONG_SIGNS = frozenset("✗✘❌")
STYLE_NAMES = {"bold": "bold type", "italic": "italic type", "underline": "underlining", "highlight": "highlighting"}


class Signal(NamedTuple):
    """Something that some of a question's options have, and the others lack."""

    # "mark", "before", "after", "style", "label" or "part".
    where: str
    what: str

    @property
    def name(self) -> str:
        """The signal in words, for people."""
        if self.where in ("mark", "before", "after"):
            return f'the mark "{self.what}" {"after" if self.where == "after" else "before"} an option'
        style = STYLE_NAMES.get(self.what, self.what)
        return {"style": style, "label": f"{style} of a label", "part": f"{style} in an option"}[self.where]


def read_marks(drafts: Sequence[Draft], cues: Cues) -> None:
    """Add marks and styles to the evidence or the hints of each question, and take the marks out of its options."""
    found = [_list_signals(draft, cues) for draft in drafts]
    seen: dict[Signal, dict[int, tuple[int, ...]]] = defaultdict(dict)
    for at, signals in enumerate(found):
        for signal, places in signals.items():
            seen[signal][at] = places
    # A question with a key line needs no mark.
    open_ = {at for at, draft in enumerate(drafts) if not draft.evidence and not draft.below}
    order = ["mark", "before", "after", "style", "label", "part"]
    unkeyed, weak = set(open_), list[Signal]()
    for signal, marked in sorted(seen.items(), key=lambda pair: (order.index(pair[0].where), -len(pair[1]))):
        is_sure = _is_tick(signal, cues) or _agrees_with_keys(signal, marked, drafts)
        trusted = set(marked) if is_sure else _find_trusted(signal, marked, open_, drafts)
        for at in trusted:
            _add_evidence(drafts[at], signal, marked[at])
        open_ -= trusted
        seen[signal] = {at: places for at, places in marked.items() if at not in trusted and len(places) == 1}
        weak.append(signal)
    _add_hints(drafts, {signal: seen[signal] for signal in weak}, unkeyed, cues)
    for draft in drafts:
        marks = {choice.mark for choice in draft.run.choices}
        if len(marks) == 1 and marks <= TICKS and any(s.where == "mark" and s.what in marks for s in seen):
            draft.evidence.append(Evidence("a mark before every option", tuple(range(len(draft.options)))))
    _read_letters_in_stems(drafts)


def _add_evidence(draft: Draft, signal: Signal, places: tuple[int, ...]) -> None:
    draft.evidence.append(
        Evidence("the column of right answers" if signal.what == RIGHT_COLUMN else signal.name, places)
    )
    _strip_mark(draft, signal, places)
    # The wrong options may have a mark of their own, such as "(-)".
    others = [place for place in range(len(draft.options)) if place not in places]
    wrong = [WRONG_MARK.search(draft.options[place]) for place in others]
    if signal.where in ("before", "after") and all(wrong) and len({match[0].strip() for match in wrong if match}) == 1:
        for place in others:
            draft.options[place] = WRONG_MARK.sub("", draft.options[place], count=1)


def _agrees_with_keys(signal: Signal, marked: dict[int, tuple[int, ...]], drafts: Sequence[Draft]) -> bool:
    """Whether a typed sign, though rare, is on the right option wherever the key is known. It must not stay there."""
    if signal.where not in ("before", "after") or signal.what not in ("*", "+", "#"):
        return False
    known = [drafts[at].evidence[0].places == places for at, places in marked.items() if drafts[at].evidence]
    return len(known) >= FEWEST_AGREEING and all(known)


def _add_hints(
    drafts: Sequence[Draft], weak: dict[Signal, dict[int, tuple[int, ...]]], unkeyed: set[int], cues: Cues
) -> None:
    """Signals that are too rare to be keys. But a typist may change from one to another, as from bold to red."""
    odd: dict[int, list[tuple[Signal, tuple[int, ...]]]] = defaultdict(list)
    for signal, marked in weak.items():
        for at, places in marked.items():
            text = drafts[at].options[places[0]]
            if _is_hint(signal, text, len(marked) / len(drafts), cues):
                is_typed = signal.where in ("before", "after") and bool(LONE_MARK.search(text))
                drafts[at].hints.append(Evidence(signal.name, places, is_typed))
                is_plain = (
                    signal.where in ("style", "mark")
                    or is_typed
                    or (signal.where == "label" and len(set(marked.values())) > 2)
                )
                if is_plain and len(marked) > 2 and signal.what not in WRONG_SIGNS:
                    odd[at].append((signal, places))
    single = {at for at in unkeyed if len({places for _, places in odd[at]}) == 1 and not drafts[at].evidence}
    keyed = sum(bool(drafts[at].evidence) for at in unkeyed)
    is_varied = keyed or len({odd[at][0][1] for at in single}) > 2
    for at in single if is_varied and len(single) + keyed >= max(IN_A_ROW, NEARLY_ALL * len(drafts)) else ():
        for signal, places in odd[at]:
            _add_evidence(drafts[at], signal, places)


def _list_signals(draft: Draft, cues: Cues) -> dict[Signal, tuple[int, ...]]:
    having: dict[Signal, list[int]] = defaultdict(list)
    for place, (choice, text) in enumerate(zip(draft.run.choices, draft.options, strict=True)):
        for signal in _describe(choice, text, cues):
            having[signal].append(place)
    size = len(draft.options)
    found = {signal: tuple(places) for signal, places in having.items() if len(places) < size}
    # Where each option has a colour, or a bullet, the odd one counts.
    for where in ("style", "label"):
        for kind in ("colour", "highlight"):
            own = {s: found.pop(s) for s in list(found) if s.where == where and s.what.startswith(kind)}
            is_all = sum(map(len, own.values())) == size
            odd = sorted(own.values(), key=len)[: -1 if is_all else None]
            if odd and not (is_all and size == 2):
                found[Signal(where, kind)] = tuple(sorted({place for places in odd for place in places}))
    return {
        signal: places
        for signal, places in found.items()
        if not (signal.where == "label" and Signal("style", signal.what) in found)
    }


def _describe(choice: Choice, text: str, cues: Cues) -> Iterator[Signal]:
    if choice.mark:
        mark = choice.mark if choice.mark == RIGHT_COLUMN else "".join(choice.mark.split()).translate(SAME_SIGN)
        yield Signal("mark", next((tick for tick in (mark[-3:], mark[-1:]) if tick in TICKS and mark[0] in "-•"), mark))
    if (match := BEFORE.match(text)) and match.end() < len(text):
        yield Signal("before", _name_sign(match[0]))
    if match := _find_mark_after(text, cues):
        yield Signal("after", _name_sign(match[0]))
    styles = list_styles(choice.parts)
    yield from (Signal("style", style) for style in styles)
    if choice.head:
        yield from (Signal("label", style) for style in list_styles([choice.head], share=0.3))
    if not styles and any(len(piece.line.spans) > 1 for piece in choice.parts):
        for style in {style.split()[0] for style in count_styles(choice.parts) if style}:
            yield Signal("part", style)


def _find_mark_after(text: str, cues: Cues) -> re.Match[str] | None:
    start = max(len(text) - 40, 1)
    arrow = ARROW.search(text, start)
    if arrow and _is_praise(arrow[1], cues):
        return arrow
    return AFTER.search(text, start)


def _name_sign(typed: str) -> str:
    """One name for "+" and "+++", and for "(Correct)" and "(correct)."."""
    sign = typed.strip(" \t.;,").replace("\ufe0f", "").casefold()
    return sign[0] if len(set(sign)) == 1 else sign


def _is_praise(words: str, cues: Cues) -> bool:
    rest = cues.correct.sub("", cues.answer.sub("", words))
    return rest != words and not any(map(str.isalnum, rest))


def _is_tick(signal: Signal, cues: Cues) -> bool:
    if signal.where == "mark":
        return signal.what in TICKS or signal.what == RIGHT_COLUMN
    is_worded = signal.where == "after" and _is_praise(signal.what, cues) and bool(cues.answer.search(signal.what))
    return signal.where in ("before", "after") and (signal.what in TICK_SIGNS or is_worded)


def _find_trusted(
    signal: Signal, marked: dict[int, tuple[int, ...]], open_: set[int], drafts: Sequence[Draft]
) -> set[int]:
    """The questions in which a signal is a key."""
    singles = {at: places[0] for at, places in marked.items() if len(places) == 1}
    if signal.what in WRONG_SIGNS or 2 * len(singles) < len(marked) or not singles:
        return set()
    if signal.where == "mark" and any(choice.mark in TICKS for at in singles for choice in drafts[at].run.choices):
        return set()
    # What is always on the last option, or always on one label, is layout.
    is_last = all(place == len(drafts[at].options) - 1 for at, place in singles.items())
    is_fixed = len(set(singles.values())) == 1 and signal.where in ("label", "part")
    if (is_last and len(singles) > 2) or is_fixed or (signal.where == "part" and signal.what in ("italic", "bold")):
        return set()
    is_typed = signal.where in ("mark", "before", "after") and signal.what.strip("[]()") in (*TICKS, "#", "x")
    fewest = 1 if is_typed else 2 if signal.where in ("style", "mark") else 3
    if signal.where in ("before", "after") and any(drafts[at].evidence for at in singles):
        fewest = 5
    if len(singles) >= fewest and len(marked) >= NEARLY_ALL * len(drafts):
        return set(marked)
    is_in_open = len(open_ & singles.keys()) >= 3 and len(open_ & marked.keys()) >= NEARLY_ALL * len(open_)
    if is_in_open and 5 * len(open_) >= len(drafts):
        return set(marked)
    return _find_stretches(sorted(marked), singles.__contains__)


def _find_stretches(places: list[int], is_single: Callable[[int], bool]) -> set[int]:
    """The questions in parts of the document where nearly each has the signal."""
    trusted: set[int] = set()
    for first in range(len(places) - IN_A_ROW + 1):
        window = places[first : first + IN_A_ROW]
        if window[-1] - window[0] <= IN_A_ROW and sum(map(is_single, window)) >= NEARLY_ALL * IN_A_ROW:
            trusted.update(window)
    return trusted


def _is_hint(signal: Signal, option: str, share: float, cues: Cues) -> bool:
    """Whether a signal that this `share` of questions have may be a key. "Na+" and "(in metres)" are text."""
    if signal.where == "after":
        is_glued_sign = signal.what in "+#!" and not option.rstrip(".;,")[:-1].endswith((" ", "+", ".", ";"))
        is_note = signal.what[0] in "([（" and signal.what[1:-1] not in ("+", "*", "x", "✓", "✔")
        return share > 0.2 or bool(cues.correct.search(signal.what)) if is_glued_sign or is_note else True
    return not (signal.where == "before" and signal.what == "+" and option[1:2].isdigit()) and signal.what != "italic"


def _strip_mark(draft: Draft, signal: Signal, places: Sequence[int]) -> None:
    for place in places:
        text = draft.options[place]
        if signal.where == "before" and (match := BEFORE.match(text)):
            draft.options[place] = text[match.end() :]
        elif signal.where == "after":
            found = (pattern.search(text, max(len(text) - 40, 1)) for pattern in (AFTER, ARROW))
            if match := next((one for one in found if one and _name_sign(one[0]) == signal.what), None):
                draft.options[place] = text[: match.start()]


def _read_letters_in_stems(drafts: Sequence[Draft]) -> None:
    """Some banks write the key into the stem's blank: "The capital is ( B )."."""
    found = [(draft, list(IN_STEM.finditer(draft.stem_text))) for draft in drafts if draft.labels]
    filled = [(draft, matches[0]) for draft, matches in found if len(matches) == 1]
    letters = Counter(match[0].strip() for _, match in filled)
    if len(filled) < max(3, len(found) / 2) or len(letters) < 2:
        return
    for draft, matches in found:
        labels = list(map(fold_label, draft.labels))
        named = [fold_label(letter) for match in matches for letter in match[0] if letter.isalpha()]
        if len(matches) == 1 and set(named) <= set(labels):
            draft.evidence.append(Evidence("a letter in the stem's blank", tuple(sorted(map(labels.index, named)))))
            draft.stem_text = IN_STEM.sub(" ", draft.stem_text)
        elif matches:
            draft.hold_key("the letters in its stem's brackets may be its key")
