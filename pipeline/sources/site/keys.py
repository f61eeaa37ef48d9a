"""Read a key that a page writes out, such as "Answer: (B) Lahore". No key is better than a guessed one."""

import re

from pipeline.sources.letters import Alphabets, KeyLetters
from pipeline.sources.rows import NO_OPTION, find_option
from pipeline.sources.site.option_elements import LABEL, Options, strip_label
from schemas.errors import FileError

# In any language, a few words and a colon. English is also written without the colon.
LEAD = re.compile(
    r"(?:the )?(?:(?:correct|right) )?(?:ans(?:wer)?|option|choice|key)\b(?: is\b)?"
    r"(?:\s?[:.=]| -(?=\s))?\s*(?:option\b)?\s*"
    r"|[^\W\d]{2,}(?: [^\W\d]+){0,3} ?:\s*",
    re.IGNORECASE,
)


class UnclearKey(Exception):
    """The message says what to set."""


class KeyReader:
    def __init__(self, alphabets: Alphabets, first_number: int | None, *, as_letter: bool, as_text: bool) -> None:
        self.alphabets, self.first_number, self.as_letter, self.as_text = alphabets, first_number, as_letter, as_text
        self._letters = KeyLetters(alphabets)

    def note(self, written: str, options: Options) -> None:
        """Learn a key's letter. Those of this page and the earlier ones show which alphabet the site uses."""
        labels, places = self._arrange(options)
        self._letters.note(_fold(_strip_lead(written).partition("\n")[0]), labels, max(places, default=0) + 1)

    def read(self, written: str, options: Options) -> set[int]:
        """The positions that `written` names: none if it is blank, NO_OPTION if it names something else."""
        key = _strip_lead(written)
        # An explanation may follow on later lines.
        first = key.partition("\n")[0].strip()
        texts = [strip_label(text) if _is_labelled(options) else text for text in options.texts]
        spellings = (written, key, first, first.rstrip(".\N{ARABIC FULL STOP}")) if self.as_text else ()
        spelt = next((place for text in spellings if (place := find_option(text, texts)) != NO_OPTION), None)
        named = self._read_labels(first, options, texts, spelt is not None) if self.as_letter else set()
        if spelt is not None and named and named != {spelt}:
            raise UnclearKey(
                f'the key "{first}" is a label and also another option\'s text; '
                "use selectors.answer_letter or answer_text"
            )
        if spelt is not None:
            return {spelt}
        return named or ({NO_OPTION} if first else set())

    def _read_labels(self, key: str, options: Options, texts: list[str], is_spelt: bool) -> set[int]:
        parts = re.split(r"\s*(?:[,&/\N{ARABIC COMMA}]|\band\b)\s*", key.casefold())
        if len(parts) == 1 or not is_spelt:
            places = [self._place(_fold(part), key, options) for part in parts]
            if None not in places:
                return {place for place in places if place is not None}
        label = LABEL.match(key) or re.match(r"(\w{1,3})\s+(?=\()", key)
        if is_spelt or not label or not key[label.end() :] or (label[1].isdecimal() and not options.labels):
            return set()
        place = self._place(label[1].casefold(), label[1], options)
        # A letter and a text that name different options are two keys, and the ledger will say so.
        rest = key[label.end() :]
        spelt = max(find_option(rest, texts), find_option(rest.removeprefix("(").removesuffix(")"), texts))
        # Where the rest is no option, "A. Khan" may be a name, so the letter does not count by itself.
        return set() if place is None or spelt == NO_OPTION else {place, spelt}

    def _place(self, label: str, written: str, options: Options) -> int | None:
        size = len(options.texts)
        if label.isdecimal() and len(label) < 3:
            label = str(int(label))
            if self.first_number is not None:
                return int(label) - self.first_number if 0 <= int(label) - self.first_number < size else NO_OPTION
            if label not in options.labels and int(label) <= size:
                raise UnclearKey(
                    f'the key "{label}" may count from 0 or 1; set first_number, or use selectors.answer_text'
                )
        if options.labels.count(label) > 1:
            return NO_OPTION
        if label not in self.alphabets.known:
            return options.labels.index(label) if label in options.labels else None
        labels, places = self._arrange(options)
        self._letters.note(label, labels, max(places, default=0) + 1)
        try:
            place = self._letters.place(label, labels, written)
        except FileError as error:
            raise UnclearKey(str(error).rstrip(".")) from None
        return places.index(place) if place in places else None

    def _arrange(self, options: Options) -> tuple[list[str], list[int]]:
        """The printed letters in their alphabet's order, and each option's place in it. A page may shuffle them."""
        if not options.labels or options.labels[0].isdecimal():
            return [], list(range(len(options.texts)))
        places = self.alphabets.place_labels(options.labels)
        placed = dict(zip(places, options.labels, strict=True))
        return [placed.get(place, "") for place in range(max(places) + 1)], places


def _strip_lead(written: str) -> str:
    return written[lead.end() :] if (lead := LEAD.match(written)) else written


def _fold(label: str) -> str:
    return label.casefold().strip(" ()[].:\"'\N{ARABIC FULL STOP}")


def _is_labelled(options: Options) -> bool:
    """Options that were lines have lost their labels; those that were elements keep them for the structure stage."""
    return bool(options.labels) and all(
        (label := LABEL.match(text)) and label[1].casefold() == printed
        for text, printed in zip(options.texts, options.labels, strict=True)
    )
