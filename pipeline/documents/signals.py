"""List what sets some of a question's options apart from the others: signs before and after them, and styles."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pipeline.documents.bulleted_runs import SAME_SIGN, TICKS
from pipeline.documents.cues import Cues
from pipeline.documents.drafts import Draft
from pipeline.documents.pieces import count_styles, list_styles
from pipeline.documents.runs import Choice
from pipeline.documents.table_runs import RIGHT_COLUMN

SIGNS = r"[*+#@!=~^✓✔√✅☑☒🗸•●◉■►▶➤➢→←⬅👈👉⭐★✗✘❌]\ufe0f?"
BEFORE = re.compile(rf"(?:(?:{SIGNS}){{1,3}}|[(\[][*+xX✓✔][)\]])\s*")
AFTER = re.compile(rf"\s*(?:(?:{SIGNS}){{1,5}}|[(\[（][^()\[\]（）]{{1,25}}[)\]）])[.;,]?$")
ARROW = re.compile(r"\s*(?:<?[-–—=]+>?|[←→✓✔✅])\s*([^\W\d][\w ]{1,24})[.!]?$")
TICK_SIGNS = frozenset("✓✔✅☑🗸")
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


def find_wrong_styles(drafts: Sequence[Draft]) -> set[str]:
    """On a marked answer sheet, green is the right option and red is a pupil's wrong one."""
    counts = Counter(style for draft in drafts for choice in draft.run.choices for style in list_styles(choice.parts))
    green = sum(count for style, count in counts.items() if _name_hue(style) == "green")
    is_marked = len(drafts) / 4 <= green <= 1.5 * len(drafts)
    return {style for style in counts if is_marked and _name_hue(style) == "red"}


def _name_hue(style: str) -> str:
    name = style.rpartition(" ")[2]
    if not re.fullmatch(r"[0-9a-f]{6}", name):
        return name
    red, green, blue = bytes.fromhex(name)
    return (
        "green" if green > max(red, blue) + 15 else "red" if red > max(green, blue) + 40 and green < blue + 70 else ""
    )


def list_signals(draft: Draft, cues: Cues, ignored: Collection[str]) -> dict[Signal, tuple[int, ...]]:
    """The places of the options that have each signal. The `ignored` styles are left out."""
    having: dict[Signal, list[int]] = defaultdict(list)
    for place, (choice, text) in enumerate(zip(draft.run.choices, draft.options, strict=True)):
        for signal in _describe(choice, text, cues):
            if signal.what not in ignored:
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


def is_tick(signal: Signal, cues: Cues) -> bool:
    """Whether a signal says "right" however rare it is."""
    if signal.where == "mark":
        return signal.what in TICKS or signal.what == RIGHT_COLUMN
    is_worded = signal.where == "after" and _is_praise(signal.what, cues) and bool(cues.answer.search(signal.what))
    return signal.where in ("before", "after") and (signal.what in TICK_SIGNS or is_worded)


def strip_mark(draft: Draft, signal: Signal, places: Sequence[int]) -> None:
    """Take a typed mark out of the text of these options."""
    for place in places:
        text = draft.options[place]
        if signal.where == "before" and (match := BEFORE.match(text)):
            draft.options[place] = text[match.end() :]
        elif signal.where == "after":
            found = (pattern.search(text, max(len(text) - 40, 1)) for pattern in (AFTER, ARROW))
            if match := next((one for one in found if one and _name_sign(one[0]) == signal.what), None):
                draft.options[place] = text[: match.start()]
