"""Read a source's keys: labels, numbers or the right option's text.

One key cannot tell which it is: "B" is a blood group, and "2" is an answer. So the reader first notes all the keys
of a source, and then reads each. A key that cannot be read is never taken for "no key".
"""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache
from typing import Literal, NamedTuple

from normalization.grammar.alphabets import LATIN, NO_OPTION, DoubtfulKey, KeyLetters, MissingSetting, fold_label
from normalization.grammar.key_habits import KeyHabits
from normalization.grammar.key_spellings import KeyGrammar
from normalization.grammar.option_labels import LabelGrammar
from normalization.grammar.option_texts import find_option

KeyKind = Enum("KeyKind", "NONE ONE SEVERAL UNREADABLE")
# What data sets write for a key that they do not give.
_WITHHELD = re.compile(r"-1(?:\.0+)?")
# A longer key that is an option's text is read as that, with no further look.
_LONGEST_LABELS = 4
_QUOTED = re.compile(r"[«“\"„](.+)[»”\"“]\.?")
# "Kenya (B)"
_LABEL_AFTER = re.compile(r"(.+) \(([^\W\d_])\)\.?")
# What may part an option's text from an explanation after it.
_EXPLAINED = re.compile(r"\.\s|\s[(\N{EN DASH}\N{EM DASH}]")


class WrittenKey(NamedTuple):
    """A key as its source writes it, with its question's options."""

    text: str
    # Without their labels.
    options: Sequence[str]
    # The label of each option as printed, if they have any. They may skip a letter or be out of order.
    labels: Sequence[str] = ()


class ParsedKey(NamedTuple):
    """What a written key says."""

    kind: KeyKind
    # The options that it names, counted from 0.
    places: tuple[int, ...] = ()
    # For an unreadable key that has two readings, the sentence for the ledger. None if it simply names no option.
    doubt: str | None = None
    # Whether a setting of the source would remove the doubt. `doubt` then names the setting.
    needs_setting: bool = False
    # Whether the source says that it gives no key, by writing -1. No default may replace that.
    is_withheld: bool = False

    @property
    def marked(self) -> list[int]:
        """The key as a row's `marked`. An unreadable key gives NO_OPTION, so that no default replaces it."""
        return [NO_OPTION] if self.kind is KeyKind.UNREADABLE else list(self.places)


class KeyReader:
    """Reads the keys of one source, or of one column.

    `written_as` says what the keys are known to be. "printed" is for documents, where a letter is a label unless
    other keys are texts, and numbers count from 1. `first_number` is the source's setting of that name.
    Without `sees_all`, keys are read before the later ones are noted, as on a site, so fewer conclusions are drawn.
    `role_setting` is the setting that says what the keys are, for messages. ROLE in it stands for "answer_text".
    """

    def __init__(
        self,
        labels: LabelGrammar,
        written_as: Literal["any", "printed", "label", "text"] = "any",
        first_number: int | None = None,
        *,
        sees_all: bool = True,
        role_setting: str = "",
    ) -> None:
        self.grammar, self._written_as = KeyGrammar(labels), written_as
        self._sees_all, self._role_setting = sees_all, role_setting
        self._alphabets, self._letters = labels.alphabets, KeyLetters(labels.alphabets)
        self._habits = KeyHabits(
            first_number, is_printed=written_as == "printed", are_labels=written_as == "label", sees_all=sees_all
        )
        self._take_apart = lru_cache(maxsize=4096)(self._take_apart_anew)
        self._arrange = lru_cache(maxsize=4096)(self._arrange_anew)

    def read_all(self, keys: Iterable[WrittenKey]) -> list[ParsedKey]:
        """Note all the keys, and then read each."""
        keys = list(keys)
        for key in keys:
            self.note(key)
        return list(map(self.read, keys))

    def note(self, key: WrittenKey, count: int = 1) -> None:
        """Learn how the source writes its keys. `count` is the number of questions that have such a key."""
        labels = self._arrange(tuple(key.labels), len(key.options))[0]
        bare, parts = self._list_parts(key)
        is_spelt = self._written_as != "label" and (bare in key.options or key.text.strip() in key.options)
        if bare and (is_spelt or not _WITHHELD.fullmatch(bare)):
            self._habits.note(bare, parts, labels, key.options, is_spelt, count)
        for part in parts:
            self._letters.note(part, *self._list_letters(key))

    def depends_on_text(self, key: WrittenKey) -> bool:
        """Whether the same key may read differently beside other options of the same number, which do not spell it."""
        parts = self._list_parts(key)[1]
        return not parts or self._habits.are_texts(parts)

    def read(self, key: WrittenKey) -> ParsedKey:
        """What one key says. All of the source's keys should have been noted before."""
        try:
            places = self._find_places(key)
        except DoubtfulKey as doubt:
            return ParsedKey(KeyKind.UNREADABLE, doubt=str(doubt), needs_setting=isinstance(doubt, MissingSetting))
        if not all(0 <= place < len(key.options) for place in places):
            return ParsedKey(KeyKind.UNREADABLE)
        kind = KeyKind.SEVERAL if len(places) > 1 else KeyKind.ONE if places else KeyKind.NONE
        return ParsedKey(kind, tuple(sorted(places)), is_withheld=not places and "-1" in key.text)

    def _find_places(self, key: WrittenKey) -> set[int]:
        bare, parts = self._list_parts(key)
        if not parts:
            return self._read_text(key, bare)
        spelt = key.options.index(bare) if bare in key.options and self._written_as != "label" else None
        is_own_label = parts[0] in self._arrange(tuple(key.labels), len(key.options))[0]
        if self._habits.are_texts(parts):
            if spelt is not None and self._habits.may_be_place(parts) and spelt != int(parts[0]) - 1:
                raise self._doubt_label_or_text(bare)
            return self._read_text(key, bare)
        if parts[0].isdecimal():
            self._habits.check_numbers_are_places(self._role_setting.replace("ROLE", "answer_text"))
        places = {self._place(part, key, bare) for part in parts}
        # The Korean "3번" is "number 3", and also "three times".
        is_worded = parts[0].isdecimal() and bare[-1].isalpha()
        if spelt is not None and places != {spelt} and (is_worded or self._habits.may_be_text(bare, is_own_label)):
            raise self._doubt_label_or_text(bare)
        return places

    def _doubt_label_or_text(self, bare: str) -> DoubtfulKey:
        settings = " or ".join(self._role_setting.replace("ROLE", role) for role in ("answer_letter", "answer_text"))
        advice = f"set {settings}" if self._role_setting else f'write both, as in "B) {bare}"'
        kind = DoubtfulKey if self._sees_all else MissingSetting
        return kind(f'the key "{bare}" could be a label or the text of another option; {advice}.')

    def _read_text(self, key: WrittenKey, bare: str) -> set[int]:
        """Read a key as an option's text, alone or after its label. The two must agree."""
        for text in dict.fromkeys((key.text.strip(), self.grammar.strip_lead(key.text))):
            if (place := find_option(text, key.options)) != NO_OPTION:
                return {place}
        if (place := find_option(bare, key.options)) != NO_OPTION:
            # A later line that spells an option is another key.
            return {place, *(find_option(line, key.options) for line in key.text.splitlines()[1:])} - {NO_OPTION}
        if not bare or (_WITHHELD.fullmatch(bare) and not self._habits.has_texts()):
            return set()
        profile = self._alphabets.profile
        if (quoted := _QUOTED.fullmatch(bare)) and (place := find_option(quoted[1], key.options)) != NO_OPTION:
            return {place}
        if (after := _LABEL_AFTER.fullmatch(bare)) and (place := find_option(after[1], key.options)) != NO_OPTION:
            return {place, self._check_label(fold_label(after[2]), place, key)}
        for reading in self.grammar.split_labelled(bare):
            spelt = [find_option(text, key.options, profile) for _, text in reading]
            if spelt == [NO_OPTION] and (end := _EXPLAINED.search(reading[0][1])):
                # An explanation may follow, if it names no other label.
                is_alone = not any(self.grammar.labels.find_all(reading[0][1][end.start() :].replace("(", " ")))
                spelt = [find_option(reading[0][1][: end.start()], key.options) if is_alone else NO_OPTION]
            if NO_OPTION not in spelt:
                pairs = zip(reading, spelt, strict=True)
                return {*spelt, *(self._check_label(name, place, key) for (name, _), place in pairs)}
        return {find_option(bare, key.options, profile)}

    def _check_label(self, name: str, spelt: int, key: WrittenKey) -> int:
        """Return `spelt`, the option whose text the key repeats, if the label `name` can be that option's.

        Otherwise return the option that the label names, or NO_OPTION.
        """
        shapes = self._alphabets.find_shapes(self._arrange(tuple(key.labels), len(key.options))[0])
        if (shape := self._alphabets.find_shapes([name])[0]) in shapes:
            return spelt if shapes[spelt : spelt + 1] == (shape,) else shapes.index(shape)
        places = self._alphabets.list_places(name)
        return spelt if spelt in places else min(places) if len(places) == 1 else NO_OPTION

    def _place(self, part: str, key: WrittenKey, bare: str) -> int:
        labels, places = self._arrange(tuple(key.labels), len(key.options))
        if part.isdecimal() and (first := self._habits.find_first_number(part in labels)) is not None:
            return int(part) - first
        if labels.count(part) > 1:
            raise DoubtfulKey(f'two of its options have the label "{bare}".')
        if part in labels and part not in self._alphabets.known:
            return labels.index(part)
        if part not in self._alphabets.known:
            (part,) = self._alphabets.find_shapes([part])
        place = self._letters.place(part, self._list_letters(key)[0], bare)
        return places.index(place) if place in places else NO_OPTION

    def _list_letters(self, key: WrittenKey) -> tuple[list[str], int]:
        """The question's labels in their alphabet's order, with "" for a skipped one, and how far they reach."""
        labels, places = self._arrange(tuple(key.labels), len(key.options))
        placed, size = dict(zip(places, labels, strict=False)), max(places, default=0) + 1
        return [placed.get(place, "") for place in range(size)] if labels else [], size

    def _arrange_anew(self, printed: tuple[str, ...], size: int) -> tuple[list[str], list[int]]:
        """The folded labels, and the place of each option in their alphabet."""
        labels = list(map(fold_label, printed))
        return labels, self._alphabets.find_places(labels) or list(range(max(size, len(labels))))

    def _list_parts(self, key: WrittenKey) -> tuple[str, list[str]]:
        if len(key.text) > _LONGEST_LABELS and key.text in key.options:
            return key.text, []
        bare, parts = self._take_apart(key.text, tuple(key.labels), len(key.options))
        # "1, 2" and "AB" may well be an option's text, and so may "Option 1".
        is_spelt = (len(parts) > 1 and find_option(bare, key.options) != NO_OPTION) or (
            parts and bare != key.text.strip() and key.text.strip() in key.options
        )
        return bare, [] if is_spelt and self._written_as != "label" else parts

    def _take_apart_anew(self, text: str, printed: tuple[str, ...], size: int) -> tuple[str, list[str]]:
        """The key without the words before it and the lines after it, and the labels that it lists."""
        labels = self._arrange(printed, size)[0]
        bare = text.strip() if text.strip().casefold() in labels else self.grammar.strip_lead(text)
        bare, *later = bare.splitlines() or [""]
        # Later lines are an explanation, unless they are more keys.
        more = [line for line in later if self.grammar.list_labels(line, labels) or self.grammar.labels.match(line)]
        bare = ", ".join(line.strip() for line in (bare, *more))
        parts = [] if self._written_as == "text" else self.grammar.list_labels(bare, labels)
        # Neither 1947 nor "x" is a place.
        far = LATIN[max(size, 5) :]
        beyond = any(part not in labels and (int(part) > size if part.isdecimal() else part in far) for part in parts)
        return bare, [] if beyond and self._written_as != "label" else parts
