"""Read keys that are shown on the options themselves: by a sign before or after one, or by its style.

A sign or style is a key only if it singles out one option in nearly all of the document's questions. Where it is
rarer it is a hint, which only speaks against `answer = "first"`. A tick before a label is a key wherever it stands.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from normalization.grammar.alphabets import fold_label
from pipeline.documents.bulleted_runs import TICKS
from pipeline.documents.cues import Cues
from pipeline.documents.drafts import Draft, KeyEvidence
from pipeline.documents.signals import Signal, find_wrong_styles, is_tick, list_signals, strip_mark
from pipeline.documents.table_runs import RIGHT_COLUMN

NEARLY_ALL = 0.8
# In a part of a document, so many questions in a row must show it.
IN_A_ROW = 10
FEWEST_AGREEING = 4
# "Na+", "C++", "CD4+", "C#", "+5" and "*.txt".
SIGN_OF_TEXT = re.compile(r"^[+*]+[\d.]|(?:(?<![^\W\d])[A-Za-z]{1,3}|[\d)])[+*#]{1,3}[.;,]?$")
LONE_MARK = re.compile(r"^[*+#]+\s+[^\W\d]{3}|[^\W\d]{3}[.;]?\s+[*+]+[.;]?$")
# "The capital is ( B )."
IN_STEM = re.compile(
    r"(?<=[(（\[【_])\s*([A-H](?:\s?[,、，]?\s?[A-H]){0,5})\s*(?=[)）\]】_])|(?<=[?？。:：])\s*([A-H])$"
)
# Italics on a word or a label are usual in any text.
SLANTED = (Signal("part", "italic"), Signal("label", "italic"))
WRONG_SIGNS = frozenset("✗✘❌")


def read_marks(drafts: Sequence[Draft], cues: Cues) -> None:
    """Add marks and styles to the evidence or the hints of each question, and take the marks out of its options."""
    ignored = find_wrong_styles(drafts)
    found = [list_signals(draft, cues, ignored) for draft in drafts]
    seen: dict[Signal, dict[int, tuple[int, ...]]] = defaultdict(dict)
    for at, signals in enumerate(found):
        for signal, places in signals.items():
            seen[signal][at] = places
    # A question with a key line needs no mark.
    open_ = {at for at, draft in enumerate(drafts) if not draft.evidence and not draft.below}
    order = ["mark", "before", "after", "style", "label", "part"]
    unkeyed, weak = set(open_), dict[Signal, dict[int, tuple[int, ...]]]()
    for signal in sorted(seen, key=lambda signal: (order.index(signal.where), -len(seen[signal]))):
        marked = _drop_signs_of_text(signal, seen[signal], drafts)
        trusted = set(marked) if is_tick(signal, cues) else _find_trusted(signal, marked, open_, drafts)
        if _agrees_with_keys(signal, marked, drafts):
            trusted |= {at for at in marked if drafts[at].evidence}
        for at in trusted:
            _add_evidence(drafts[at], signal, marked[at])
        if signal.what == "+":
            _strip_minuses([(drafts[at], marked[at]) for at in trusted])
            for at in trusted:
                _hold_lone_plus(drafts[at], marked[at])
        open_ -= trusted
        weak[signal] = {at: places for at, places in marked.items() if at not in trusted and len(places) == 1}
    _add_hints(drafts, weak, unkeyed, cues)
    ticks = {signal.what for signal in seen if signal.where == "mark"} & TICKS
    for draft in drafts:
        marks = {choice.mark for choice in draft.run.choices}
        if len(marks) == 1 and marks <= ticks:
            draft.evidence.append(KeyEvidence("a mark before every option", tuple(range(len(draft.options)))))
    _read_letters_in_stems(drafts)


def _drop_signs_of_text(
    signal: Signal, marked: dict[int, tuple[int, ...]], drafts: Sequence[Draft]
) -> dict[int, tuple[int, ...]]:
    """Where a document puts a space between its mark and the option, the sign of "Na+" or "+5" is text."""
    if signal.where not in ("before", "after") or signal.what not in ("+", "*", "#"):
        return marked

    def is_spaced(option: str) -> bool:
        inner = (
            option.lstrip(signal.what) if signal.where == "before" else option.rstrip(".;,").rstrip(signal.what)[::-1]
        )
        return inner[:1].isspace()

    spaced = {at: tuple(p for p in places if is_spaced(drafts[at].options[p])) for at, places in marked.items()}
    if sum(map(bool, spaced.values())) < max(FEWEST_AGREEING, NEARLY_ALL * len(marked)):
        return marked
    # A mark that is glued to a word is only a slip.
    words = {
        at: tuple(p for p in places if not SIGN_OF_TEXT.search(drafts[at].options[p])) for at, places in marked.items()
    }
    return {at: places for at in marked if (places := spaced[at] or words[at])}


def _add_evidence(draft: Draft, signal: Signal, places: tuple[int, ...]) -> None:
    draft.evidence.append(
        KeyEvidence("the column of right answers" if signal.what == RIGHT_COLUMN else signal.name, places)
    )
    strip_mark(draft, signal, places)


def _hold_lone_plus(draft: Draft, places: tuple[int, ...]) -> None:
    """Where a plus marks the keys, "+1905" among numbers without signs may be a second key."""
    signed = [place for place, option in enumerate(draft.options) if option.startswith(tuple("+-−–±"))]
    if len(signed) == 1 and signed[0] not in places and draft.options[signed[0]][0] == "+":
        draft.hold_key("a plus before a second option may mark it as right")


def _strip_minuses(marked: Sequence[tuple[Draft, tuple[int, ...]]]) -> None:
    """Where nearly all wrong options begin with a minus, and the right ones do not, it is their mark: "b) -1914"."""
    signed = [
        (draft, places)
        for draft, places in marked
        if all(option.startswith("-") for place, option in enumerate(draft.options) if place not in places)
    ]
    clear = sum(not draft.options[places[0]].startswith("-") for draft, places in signed)
    for draft, places in signed if clear >= max(3, NEARLY_ALL * len(marked)) else ():
        draft.options = [
            option if place in places else option[1:].lstrip() for place, option in enumerate(draft.options)
        ]


def _agrees_with_keys(signal: Signal, marked: dict[int, tuple[int, ...]], drafts: Sequence[Draft]) -> bool:
    """Whether a typed sign, though rare, is on the right option wherever the key is known. It must not stay there."""
    if signal.where not in ("before", "after") or signal.what not in ("*", "+", "#"):
        return False
    known = [drafts[at].evidence[0].places == places for at, places in marked.items() if drafts[at].evidence]
    return len(known) >= FEWEST_AGREEING and all(known)


def _add_hints(
    drafts: Sequence[Draft], weak: dict[Signal, dict[int, tuple[int, ...]]], unkeyed: set[int], cues: Cues
) -> None:
    """Note as hints the signals that are too rare to be keys by themselves.

    They may still be keys, because a typist may change from one signal to another, as from bold to red.
    """
    odd: dict[int, list[tuple[Signal, tuple[int, ...]]]] = defaultdict(list)
    for signal, marked in weak.items():
        for at, places in marked.items():
            text = drafts[at].options[places[0]]
            if _is_hint(signal, text, len(marked) / len(drafts), cues):
                is_typed = signal.where in ("before", "after") and bool(LONE_MARK.search(text))
                drafts[at].hints.append(KeyEvidence(signal.name, places, is_typed))
                is_plain = (
                    signal.where in ("style", "mark")
                    or is_typed
                    or (signal.where == "label" and len(set(marked.values())) > 2)
                )
                if is_plain and len(marked) > 2 and signal.what not in (*WRONG_SIGNS, "italic"):
                    odd[at].append((signal, places))
    single = {at for at in unkeyed if len({places for _, places in odd[at]}) == 1 and not drafts[at].evidence}
    keyed = sum(bool(drafts[at].evidence) for at in unkeyed)
    is_varied = keyed or len({odd[at][0][1] for at in single}) > 2
    for at in single if is_varied and len(single) + keyed >= max(IN_A_ROW, NEARLY_ALL * len(drafts)) else ():
        for signal, places in odd[at]:
            _add_evidence(drafts[at], signal, places)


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
        is_glued_sign = signal.what == "!" or (signal.what in "+#" and bool(SIGN_OF_TEXT.search(option)))
        is_note = signal.what[0] in "([（" and signal.what[1:-1] not in ("+", "*", "x", "✓", "✔")
        return share > 0.2 or bool(cues.correct.search(signal.what)) if is_glued_sign or is_note else True
    return not (signal.where == "before" and signal.what == "+" and option[1:2].isdigit()) and signal not in SLANTED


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
            draft.evidence.append(KeyEvidence("a letter in the stem's blank", tuple(sorted(map(labels.index, named)))))
            draft.stem_text = IN_STEM.sub(" ", draft.stem_text)
        elif matches:
            draft.hold_key("the letters in its stem's brackets may be its key")
