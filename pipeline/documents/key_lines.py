"""Find the lines that give a key under a question's options, as in "Answer: B".

The profile knows the usual words. Any other words count if the document repeats them before an option's label or
text, and its labels vary as keys do: "Level: A" never reaches the last option.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from normalization.grammar.alphabets import fold_label
from normalization.grammar.option_labels import LabelGrammar, PrintedLabel
from pipeline.documents.cues import Cues
from pipeline.documents.lines import Link
from pipeline.documents.pieces import Piece
from pipeline.documents.runs import Run

# Any words, a sign and a value: "Jawab: B) text", "[Javob] Toshkent".
SIGNED = re.compile(r"(?P<lead>[^:=：】\]\d]{1,40})(?:[:=：】\]]>?|\s[-–—])[:：]?\s*(?P<key>\S.*)")
# A few words or signs, and a label alone: "CHỌN B", "=> B", or only "B".
UNSIGNED = re.compile(r"(?P<lead>(?:[^\s\d]{2,20} ){0,4}|[^\w\s(\[]{1,3}\s?)[-–]?\s?(?P<key>[(\[]?\w[.)\]]?)")
# Any words and numbers, and the first capital that stands alone: "Hence, option B is correct", "Answer 12: B".
BEFORE_CAPITAL = re.compile(r"(?P<lead>.{2,50}?)(?<![\w'’(\[])(?P<key>[(\[]?[A-HА-Е](?![\w'’]).*)")
ORNAMENT = re.compile(r"[^\w(\[$]{0,4}\s*")
# So many keys would name the last option at least once.
ENOUGH_KEYS = 12
LINES_TO_LEARN_FROM = 40
LAST = -1


class KeyLines:
    """Finds the key lines of one document."""

    def __init__(self, grammar: LabelGrammar, cues: Cues) -> None:
        self._grammar, self._alphabets, self._cues = grammar, grammar.alphabets, cues
        self._leads: set[str] = set()
        self._are_numbers = False
        # The lines right under the options, in a document that says the right option again there.
        self._repeats: set[int] = set()

    def learn(self, gaps: Sequence[Sequence[Piece]], runs: Sequence[Run]) -> None:
        """Learn how the document writes its keys, from the text after each run."""
        found: dict[str, list[tuple[str, Run]]] = defaultdict(list)
        firsts: list[tuple[Piece, Run]] = []
        for gap, run in zip(gaps, runs, strict=True):
            # Under a rule or a bare label, the first line is the text of the last option.
            first = int(not run.choices[-1].parts[-1].text)
            own = [piece for piece in gap[first:LINES_TO_LEARN_FROM] if piece.link is not Link.WRAPPED]
            if own and not any(map(self.is_key, own)):
                firsts.append((own[0], run))
                for lead, key in dict(split for piece in reversed(own) for split in _split_lead(piece)).items():
                    found[lead].append((key, run))
        fewest = max(2, min(len(runs) / 2, 10))
        self._leads = {lead for lead, keys in found.items() if len(keys) >= fewest and self._are_keys(keys, lead)}
        self._are_numbers = 2 * sum(key[0].isdecimal() for key, _ in found[""]) > len(found[""])
        # A number there is the next question's.
        repeats = [(piece, _strip_ornament(piece.text), run) for piece, run in firsts if not self.is_key(piece)]
        repeats = [(piece, key, run) for piece, key, run in repeats if self._place(key, run, "") is not None]
        if len(repeats) >= max(3, len(runs) / 2) and self._are_keys([(key, run) for _, key, run in repeats], ""):
            self._repeats = {id(piece) for piece, _, _ in repeats}
        self._repeats |= {id(run.key) for run in runs if run.key}

    def _place(self, key: str, run: Run, lead: str) -> int | None:
        """The option that a value names by its text or its label."""
        texts = [choice.parts[0].text.rstrip(" .;,") for choice in run.choices]
        if len(key) > 1 and key.rstrip(" .;,") in texts:
            return texts.index(key.rstrip(" .;,"))
        found = None if self._cues.wrong.search(key[:20]) else self._find_label(key)
        # With no words before it, "A river" is a stem, and so is "2. Which".
        if not found or (not lead and len(key) > 1 and (not found.closer or found.name.isdecimal())):
            return None
        label = found.name
        own, *shapes = self._alphabets.find_shapes([label, *(fold_label(choice.label) for choice in run.choices)])
        if own in shapes:
            return shapes.index(own)
        # A number counts the options only after words that say so. Otherwise it may be a grade of difficulty.
        is_free = not run.choices[0].label or (label.isdecimal() and (not lead or self._is_named(lead)))
        is_free &= not label.isdecimal() or not lead or self._is_named(lead)
        places = [place for place in self._alphabets.list_places(label) if place < len(run)]
        return min(places, default=None) if is_free else None

    def _find_label(self, key: str) -> PrintedLabel | None:
        """The label that a value opens with. The first word of "a cat" is none."""
        label = self._grammar.match(key + " ", slips=True)
        return label if label and (label.closer or label.end > len(key) or label.printed.isupper()) else None

    def _is_named(self, lead: str) -> bool:
        return bool(self._cues.correct.search(lead) or self._cues.answer.search(lead))

    def _are_keys(self, keys: Sequence[tuple[str, Run]], lead: str) -> bool:
        found = ((self._place(key, run, lead), len(run)) for key, run in keys)
        places = Counter(LAST if place == size - 1 else place for place, size in found)
        unread, are_numbers = places.pop(None, 0), keys[0][0].isdecimal()
        if unread > len(keys) / 5 or self._cues.topic.match(f"{lead}:") or self._cues.wrong.search(lead):
            return False
        # Numbers that count up are those of the questions.
        values = [int(key) for key, _ in keys if len(key) == 1 and key.isdecimal()]
        if not lead and 2 * sum(one + 1 == two for one, two in pairwise(values)) > len(keys):
            return False
        if self._is_named(lead):
            return len(places) > 1 or not are_numbers
        if len(keys) < ENOUGH_KEYS:
            return len(places) > 3 if are_numbers else len(places) > (1 if LAST in places else 2)
        return len(places) > (2 if are_numbers else 1) and LAST in places

    def find(self, piece: Piece) -> str | None:
        """The key that a piece gives, as it is written. It is empty if only the word stands there."""
        text = piece.text
        if id(piece) in self._repeats:
            return _strip_ornament(text)
        if match := self._cues.key_line.match(text) or (len(text) < 40 and self._cues.key_after.fullmatch(text)):
            # A wrapped line may open with the last word of a sentence: "answer. The next…"
            return match["key"].strip() if piece.link is not Link.WRAPPED or not text[0].islower() else None
        if len(text) < 40 and self._cues.bare_answer.fullmatch(text) and not text[0].islower():
            return ""
        for lead, key in _split_lead(piece) if self._leads else ():
            # Where the key is a letter alone, a number alone is something else.
            if lead in self._leads and (lead or key[0].isdecimal() == self._are_numbers):
                return key
        return None

    def is_key(self, piece: Piece) -> bool:
        """Whether a piece is a key line."""
        return self.find(piece) is not None

    def may_be_key(self, piece: Piece) -> bool:
        """Whether a piece has the form of a key line, with words that we do not know."""
        match = SIGNED.fullmatch(piece.text)
        if not match or piece.link is Link.WRAPPED or not (label := self._find_label(match["key"])):
            return False
        return len(label.name) == 1 and label.spaced and (bool(label.closer) or label.end > len(match["key"]))

    def split_off(self, parts: list[Piece]) -> list[Piece]:
        """Cut a key off the end of the last option's line, and return it."""
        match = self._cues.key_in_line.search(parts[-1].text)
        if not match:
            return []
        key = parts[-1].cut(match.start())
        key.link, parts[-1] = Link.NEW_LINE, parts[-1].cut(0, match.start())
        if key.text[0] in "([（【" and key.text[-1] in ")]）】":
            key = key.cut(1, -1)
        return [key]


def _split_lead(piece: Piece) -> Iterator[tuple[str, str]]:
    """Each way to part a line into words that other lines may repeat, and a value."""
    text = piece.text
    for match in (SIGNED.fullmatch(text), len(text) < 90 and UNSIGNED.fullmatch(text), BEFORE_CAPITAL.fullmatch(text)):
        if match and (match.re is not BEFORE_CAPITAL or any(map(str.isalpha, match["lead"]))):
            yield re.sub(r"\d+", "0", match["lead"]).strip().casefold(), match["key"]


def _strip_ornament(text: str) -> str:
    return ORNAMENT.sub("", text, count=1)
