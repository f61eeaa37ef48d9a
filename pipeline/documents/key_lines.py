"""Read keys that are written out under a question's options, as in "Answer: B".

The profile knows the usual words. Any other words count if the document repeats them before a label, and its labels
vary as keys do: "Level: A" never reaches the last option.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from rapidfuzz import fuzz

from normalization.grammar.alphabets import fold_label
from normalization.grammar.keys import Key, KeyKind, KeyReader, WrittenKey
from normalization.grammar.option_labels import LabelGrammar
from pipeline.documents.cues import Cues
from pipeline.documents.drafts import Draft, Evidence
from pipeline.documents.lines import DAMAGE, FIGURE, Link
from pipeline.documents.pieces import Piece
from pipeline.documents.runs import Run

LABEL = r"[(\[]?(?P<label>[^\W\d_]|\d)"
# Any words and a label: "Jawab: B) text", "CHỌN B", "=> B", or only "B".
ANY_LEAD = re.compile(
    rf"(?P<lead>[^:=：\d]{{1,40}})[:=：]>?\s*(?P<key>{LABEL}(?:[.)\]]\s.*|[.)\]]?|(?:\s?[,;]\s?\w)+\.?))"
)
SHORT_LEAD = re.compile(rf"(?P<lead>(?:[^\W\d_]{{2,}} ){{0,3}}|[^\w\s(\[]{{1,3}}\s?)[-–]?\s?(?P<key>{LABEL}[.)\]]?)")
# "(b) - because…", "b) the option's text again".
LABEL_FIRST = re.compile(r"[^\w(\[]{0,3}[(\[]?(?P<label>[^\W\d_])(?:[)\]]|[.:]\s|\s[-–—]\s)")
LONE_LETTER = re.compile(r"(?<![\w'’])(\w)(?:([).,;]|$)|(?=\s))")
# So many keys would name the last option at least once.
ENOUGH_KEYS = 12
LINES_TO_LEARN_FROM = 40
ALIKE = 75


class KeyLines:
    """Finds and reads the key lines of one document."""

    def __init__(self, grammar: LabelGrammar, cues: Cues) -> None:
        self._grammar, self._cues = grammar, cues
        self._leads: set[str] = set()
        # The lines right under the options that open with a label, in a document that gives its keys so.
        self._labelled: set[int] = set()

    def learn(self, gaps: Sequence[Sequence[Piece]], runs: Sequence[Run]) -> None:
        """Learn the document's own words for a key, from the text after each run."""
        found: dict[str, list[tuple[str, Run]]] = defaultdict(list)
        for gap, run in zip(gaps, runs, strict=True):
            own = gap[:LINES_TO_LEARN_FROM]
            if not any(map(self.is_key, own)):
                for lead, label in dict(filter(None, map(_split_lead, reversed(own)))).items():
                    found[lead].append((label, run))
        for lead, keys in found.items():
            if len(keys) >= max(2, min(len(runs) / 2, 10)) and self._vary_as_keys(keys, lead):
                self._leads.add(lead)
        firsts = (
            (next((p for p in gap if p.link is not Link.WRAPPED), None), run)
            for gap, run in zip(gaps, runs, strict=True)
        )
        labelled = [(piece, match, run) for piece, run in firsts if piece and (match := LABEL_FIRST.match(piece.text))]
        keys = [(fold_label(match["label"]), run) for _, match, run in labelled]
        if len(keys) >= max(3, len(runs) / 2) and self._vary_as_keys(keys, ""):
            self._labelled = {id(piece) for piece, _, _ in labelled}

    def _vary_as_keys(self, keys: Sequence[tuple[str, Run]], lead: str) -> bool:
        alphabets, places = self._grammar.alphabets, Counter[int | None]()
        for label, run in keys:
            shapes = alphabets.find_shapes([label, *(fold_label(choice.label) for choice in run.choices)])
            if shapes[0] in shapes[1:]:
                place: int | None = shapes[1:].index(shapes[0])
            else:
                is_free = not run.choices[0].label and not label.isdecimal()
                place = min(alphabets.list_places(label), default=None) if is_free else None
            places[None if place is None or place >= len(run) else -1 if place == len(run) - 1 else place] += 1
        # A number under numbered options may be a mark or a grade of difficulty.
        is_named = bool(self._cues.correct.search(lead) or self._cues.answer.search(lead))
        if self._cues.topic.match(f"{lead}:") or (keys[0][0].isdecimal() and not is_named and len(keys) < ENOUGH_KEYS):
            return False
        is_varied = (is_named and (len(places) > 1 or not keys[0][0].isdecimal())) or (
            len(places) > 1 and (places[-1] > 0 or (len(keys) < ENOUGH_KEYS and len(places) > 2))
        )
        return places[None] <= len(keys) / 10 and is_varied and not self._cues.wrong.search(lead)

    def find(self, piece: Piece) -> str | None:
        """The key that a piece gives, as it is written. It is empty if only the word stands there."""
        text = piece.text
        if id(piece) in self._labelled:
            return text
        if match := self._cues.key_line.match(text) or self._cues.key_after.fullmatch(text):
            # A wrapped line may open with the last word of a sentence: "answer. The next…"
            return match["key"].strip() if piece.link is not Link.WRAPPED or not text[0].islower() else None
        if self._cues.bare_answer.fullmatch(text) and not text[0].islower():
            return ""
        if self._leads and (match := ANY_LEAD.fullmatch(text) or SHORT_LEAD.fullmatch(text)):
            return match["key"] if match["lead"].strip().casefold() in self._leads else None
        return None

    def is_key(self, piece: Piece) -> bool:
        """Whether a piece is a key line."""
        return self.find(piece) is not None

    def may_be_key(self, piece: Piece) -> bool:
        """Whether a piece has the form of a key line, with words that we do not know."""
        match = ANY_LEAD.fullmatch(piece.text)
        return bool(match and piece.link is not Link.WRAPPED)

    def split_off(self, draft: Draft) -> None:
        """Move a key from the end of the last option's line to the pieces below."""
        parts = draft.run.choices[-1].parts
        if match := self._cues.key_in_line.search(parts[-1].text):
            key = parts[-1].cut(match.start())
            key.link = Link.NEW_LINE
            draft.below.insert(0, key)
            parts[-1] = parts[-1].cut(0, match.start())

    def read(self, drafts: Sequence[Draft]) -> None:
        """Add each key line to its question's evidence, or hold the question if the line cannot be read."""
        found = [(draft, *pair) for draft in drafts for pair in self._list_written(draft)]
        written = [WrittenKey(text, draft.options, draft.labels) for draft, _, text in found]
        reader, label_reader = KeyReader(self._grammar, "printed"), KeyReader(self._grammar, "label", first_number=1)
        for key in written:
            reader.note(key)
        for (draft, piece, text), key in zip(found, written, strict=True):
            read = reader.read(key)
            if read.kind is KeyKind.UNREADABLE and not read.doubt and (label := self.find_label(text, draft)):
                read = label_reader.read(key._replace(text=label))
            add_key(draft, read, f'the key line "{_shorten(piece.text)}"', text, self._grammar)

    def _list_written(self, draft: Draft) -> list[tuple[Piece, str]]:
        """The first key line, and any later one that gives a label alone. Others are part of the explanation."""
        found: list[tuple[Piece, str]] = []
        for at, piece in enumerate(draft.below):
            text = self.find(piece)
            if text is None:
                continue
            later = draft.below[at + 1 :]
            if not text and later and not self._cues.explanation.match(later[0].text) and not self.is_key(later[0]):
                text, later = later[0].text, later[1:]
            for other in later:
                is_more = other.link is Link.WRAPPED or bool(not other.is_apart and self._names_option(other, draft))
                if not is_more or self.is_key(other) or self._cues.explanation.match(other.text):
                    break
                text += (
                    " " if other.link is Link.WRAPPED and not self._names_option(other, draft) else ", "
                ) + other.text
            if text.strip("_.… ") and (not found or len(text) < 4):
                found.append((piece, text))
        return found

    def _names_option(self, piece: Piece, draft: Draft) -> bool:
        """Whether a line under a key is one more key: a label alone, or a label with its option's text."""
        label = self._grammar.match(piece.text + " ", slips=True)
        rest = piece.text[label.end :].strip(" .,;") if label else None
        return rest is not None and (not rest or any(rest == option.strip(" .,;") for option in draft.options))

    def find_label(self, text: str, draft: Draft) -> str | None:
        """The label that a key begins with, if the words after it name no other option."""
        label = self._grammar.match(text + " ", slips=True)
        if not label or label.closer in (",", "/") or (not label.closer and not label.printed.isupper()):
            return None
        rest, shapes = text[label.end :], self._grammar.alphabets.find_shapes
        own = shapes(map(fold_label, draft.labels))
        if shapes([label.name])[0] not in own or (not label.closer and self._cues.wrong.search(rest[:20])):
            return None
        place = own.index(shapes([label.name])[0])
        likeness = [fuzz.ratio(rest[: len(option) + 5].casefold(), option.casefold()) for option in draft.options]
        # An option's own text may name others: "D) both A and B".
        left = rest[len(draft.options[place]) :] if likeness[place] > ALIKE else rest
        joined = self._cues.joiner.match(left)
        for other in LONE_LETTER.finditer(left[:200]):
            if other[1].isupper() == label.printed.isupper() and shapes([fold_label(other[1])])[0] in own:
                is_next = (
                    joined
                    and joined.end() == other.start()
                    and (other[2] or joined[0].strip(" -–—:.") or not other[1].islower())
                )
                if is_next or other[2] == ")" or not label.closer:
                    return None
        # "(1) Draw the tree" is the first part of a written answer.
        is_part = label.name.isdecimal() and label.closer == ")" and likeness[place] < ALIKE
        if is_part or max(likeness) > max(likeness[place], ALIKE):
            return None
        return label.printed


def add_key(draft: Draft, key: Key, name: str, written: str, grammar: LabelGrammar) -> None:
    """Note what a written key says. `name` says where it is written."""
    shapes = grammar.alphabets.find_shapes
    named = shapes(fold_label(draft.run.choices[place].label) for place in key.places)
    if key.kind in (KeyKind.UNREADABLE, KeyKind.NONE) or DAMAGE in written[:3] or FIGURE in written[:3]:
        draft.hold_key(key.doubt.rstrip(".") if key.doubt else f"{name} names none of its options")
    elif draft.run.unsure.intersection(named) and len(written) < 4:
        draft.hold_key(f"{name} names a label that is mistyped or is there twice")
    else:
        draft.evidence.append(Evidence(name, key.places))


def _split_lead(piece: Piece) -> tuple[str, str] | None:
    match = ANY_LEAD.fullmatch(piece.text) or SHORT_LEAD.fullmatch(piece.text)
    return (match["lead"].strip().casefold(), fold_label(match["label"])) if match else None


def _shorten(text: str) -> str:
    return " ".join(text.split()) if len(text) <= 40 else " ".join(text[:39].split()) + "…"
