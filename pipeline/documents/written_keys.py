"""Read keys that are written out, in key lines and in lists, against their questions' options."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from normalization.grammar.alphabets import fold_label
from normalization.grammar.keys import KeyKind, KeyReader, ParsedKey, WrittenKey
from normalization.grammar.option_labels import LabelGrammar, PrintedLabel
from pipeline.documents.cues import Cues
from pipeline.documents.drafts import Draft, KeyEvidence
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.lines import DAMAGE, FIGURE, Link
from pipeline.documents.pieces import Piece

LONE_LETTER = re.compile(r"(?<![\w'’])(\w)(?:([).,;]|$)|(?=\s))")
# "ANS: C   PTS: 1   DIF: Easy"
LATER_FIELD = re.compile(r"(?<=^\w)\s+[A-Z]{3}:.*")
# "4번. text", "B|text" and "B* text".
COUNTER = re.compile(r"^(\d(?=[^\W\d]\.\s)|\w(?=\||\*\s))(?:[^\W\d]\.\s|\||\*\s)")
# What parts an option's text from a remark after it.
REMARK = re.compile(r"\.\s|\s[-–—]\s|\s\(")
# Texts are the same, but for slips, from this likeness in 100.
ALIKE = 75
# A key that is no longer is a label alone.
LABEL_CHARS = 3
SHOWN_CHARS = 40


class FoundKey(NamedTuple):
    """A key as it is written, and in words where it stands."""

    draft: Draft
    text: str
    name: str


class WrittenKeys:
    """Adds written keys to the evidence of their questions. A key that cannot be read holds its question."""

    def __init__(self, grammar: LabelGrammar, cues: Cues) -> None:
        self._grammar, self._cues = grammar, cues
        # The letters that stand before each word in the keys: "on" in "A on oikein" and "B on oikein".
        self._letters_before: dict[str, set[str]] = defaultdict(set)

    def read_key_lines(self, drafts: Sequence[Draft], key_lines: KeyLines) -> None:
        """Read the key lines under each question."""
        self.read([key for draft in drafts for key in self._list_written(draft, key_lines)], are_labels=False)

    def read(self, found: Sequence[FoundKey], *, are_labels: bool) -> None:
        """Read keys together, since each may show how the others are meant."""
        label_reader = KeyReader(self._grammar, "label", first_number=1)
        reader = label_reader if are_labels else KeyReader(self._grammar, "printed", _find_first_number(found))
        written = [WrittenKey(text, draft.options, draft.labels) for draft, text, _ in found]
        for key in written:
            reader.note(key)
            if len(words := key.text.split(maxsplit=2)) > 1 and len(words[0]) == 1:
                self._letters_before[words[1]].add(words[0])
        for (draft, text, name), key in zip(found, written, strict=True):
            read = reader.read(key)
            if read.kind is KeyKind.UNREADABLE and not read.doubt:
                if label := self._find_label(text, draft):
                    read = label_reader.read(key._replace(text=label))
                elif (place := _find_similar(text, draft.options)) is not None:
                    read = ParsedKey(KeyKind.ONE, (place,))
            self._add(draft, read, name, text)

    def _add(self, draft: Draft, key: ParsedKey, name: str, text: str) -> None:
        named = self._grammar.alphabets.find_shapes(fold_label(draft.run.choices[at].label) for at in key.places)
        if key.kind in (KeyKind.UNREADABLE, KeyKind.NONE) or {DAMAGE, FIGURE} & set(text[: 2 * LABEL_CHARS]):
            draft.hold_key(key.doubt.rstrip(".") if key.doubt else f"{name} names none of its options")
        elif draft.run.unsure.intersection(named) and not any(draft.options[at] in text[1:] for at in key.places):
            draft.hold_key(f"{name} names a label that is mistyped or is there twice")
        else:
            draft.evidence.append(KeyEvidence(name, key.places))

    def _list_written(self, draft: Draft, key_lines: KeyLines) -> list[FoundKey]:
        """The first key line, and any later one that gives a label. Others are part of the explanation."""
        found = [FoundKey(draft, draft.key_before, "the key before its number")] if draft.key_before else []
        for at, piece in enumerate(draft.below):
            if (text := key_lines.find(piece)) is None:
                continue
            for other in draft.below[at + 1 : at + 20]:
                if key_lines.is_key(other) or self._cues.explanation.match(other.text):
                    break
                is_key = self._names_option(other, draft) and (not other.is_apart or len(text) > LABEL_CHARS)
                # A label alone leaves its line empty, so nothing wraps after it.
                if text and not is_key and (other.link is not Link.WRAPPED or len(text) <= LABEL_CHARS):
                    break
                text += (", " if is_key else " ") * bool(text) + (other.text.lstrip("•- ") if is_key else other.text)
            text = COUNTER.sub(r"\1) ", text.removeprefix("**").strip().rstrip("。"))
            text = LATER_FIELD.sub("", self._cues.explanation_in_line.split(text)[0]).strip()
            if text.strip("_.… ") and (not found or len(text) <= LABEL_CHARS or self._repeats_option(text, draft)):
                shown = " ".join(piece.text[:SHOWN_CHARS].split()) + "…" * (len(piece.text) > SHOWN_CHARS)
                found.append(FoundKey(draft, text, f'the key line "{shown}"'))
        return found

    def _names_option(self, piece: Piece, draft: Draft) -> bool:
        """Whether a line under a key is one more key: a label alone, or a label with its option's text."""
        text = piece.text.lstrip("•- ")
        label = self._grammar.match(text + " ", slips=True)
        is_alone = label and label.end > len(text) and (label.closer or not label.name.isdecimal())
        return bool(is_alone) or self._repeats_option(text, draft)

    def _repeats_option(self, text: str, draft: Draft) -> bool:
        label = self._grammar.match(text)
        return bool(label) and any(
            text[label.end :].strip(" .,;") == one.strip(" .,;") for one in draft.options if label
        )

    def _find_label(self, text: str, draft: Draft) -> str | None:
        """The label that a key begins with, if the words after it name no other option."""
        label = self._grammar.match(text + " ", slips=True)
        if not label or label.closer == "/" or (label.closer in ("", ",") and label.printed.islower()):
            return None
        rest, shapes = text[label.end :], self._grammar.alphabets.find_shapes
        own = shapes(map(fold_label, draft.labels))
        if shapes([label.name])[0] not in own or (not label.closer and self._cues.wrong.search(rest[:20])):
            return None
        place = own.index(shapes([label.name])[0])
        likeness = [fuzz.ratio(rest[: len(option) + 5].casefold(), option.casefold()) for option in draft.options]
        if likeness[place] <= ALIKE and self._may_be_word(label, rest):
            return None
        # An option's own text may name others: "D) both A and B".
        left = rest[len(draft.options[place]) :] if likeness[place] > ALIKE else rest
        # "(1) Draw the tree" is the first part of a written answer, and "2 metres" is no label.
        is_text = label.name.isdecimal() and likeness[place] < ALIKE and label.closer not in ("-", ".")
        if is_text or self._names_label(left[:200], label, own) or max(likeness) > max(likeness[place], ALIKE):
            return None
        return label.printed

    def _may_be_word(self, label: PrintedLabel, rest: str) -> bool:
        """Whether a letter may be the first word of an answer: "A gas", "В 1914 году". In "A is right" it is not."""
        word, profile = rest.partition(" ")[0], self._grammar.profile
        if label.closer or len(self._letters_before[word]) > 1 or not (word.islower() or word[:1].isdecimal()):
            return False
        is_word = label.name in profile.text.options.fillers or (
            label.name == "a" and word.isascii() and word.islower()
        )
        return (
            is_word
            and word not in (*profile.words.linking, *profile.words.because)
            and not self._cues.correct.match(word)
        )

    def _names_label(self, text: str, label: PrintedLabel, own: Sequence[str]) -> bool:
        """Whether the text after a key's label lists another, as "and C" or "Kenya, D) Chad" does."""
        joined = self._cues.joiner.match(text)
        for other in LONE_LETTER.finditer(text):
            (shape,) = self._grammar.alphabets.find_shapes([fold_label(other[1])])
            if other[1].isupper() == label.printed.isupper() and shape in own:
                is_word = other[1].islower() and not other[2] and not (joined and joined[0].strip(" -–—:."))
                is_next = joined and joined.end() == other.start() and not is_word
                is_joined = self._cues.joined.search(text[: other.start()]) and not other[1].islower()
                if is_next or is_joined or other[2] == ")" or label.closer in ("", ","):
                    return True
        return False


def _find_first_number(found: Sequence[FoundKey]) -> int | None:
    """0 if the keys are numbers that count the options from 0, as in files that were written for a program."""
    numbers = [(int(text), len(draft.options)) for draft, text, _ in found if len(text) == 1 and text.isdecimal()]
    zeros = sum(not number for number, _ in numbers)
    are_places = len(numbers) == len(found) and all(number < size for number, size in numbers)
    return 0 if are_places and zeros >= max(3, len(numbers) / 8) else None


def _find_similar(text: str, options: Sequence[str]) -> int | None:
    """The one option that a key repeats: in quotes, before a remark that names no other, or with a slip or two."""
    bare = [option.rstrip(" .;").casefold() for option in options]
    said, *remark = REMARK.split(text.casefold(), maxsplit=1)
    said = said.strip('"“”«». ')
    if bare.count(said) == 1 and len(said) > 2:
        is_alone = not any(other != said and other in part for other in bare for part in remark)
        return bare.index(said) if is_alone and all(len(part) > LABEL_CHARS for part in remark) else None
    likeness = [fuzz.ratio(text.casefold().rstrip(" .;"), option.casefold().rstrip(" .;")) for option in options]
    best, second = sorted(likeness, reverse=True)[:2] if len(options) > 1 else (0, 0)
    return likeness.index(best) if len(text) > 20 and best >= 97 and second < ALIKE else None
