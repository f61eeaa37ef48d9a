"""Learn from all of a source's keys how to read one: as a label or as text, and counting from 0 or from 1."""

import re
from collections import Counter
from collections.abc import Sequence

from normalization.grammar.alphabets import MissingSetting

# Keys are of one kind when this share of them is.
NEARLY_ALL = 0.9
RARE = 50
# "3", "3.0" and "3 cm", but not the label in "3. Lahore".
_AMOUNT = re.compile(r"\s*(\d{1,9})(?:[.,]0+)?(?:\.?\s*|\s*%|\s+[^\W\d]\S*\s*)")


class KeyHabits:
    """Counts a source's keys by their kind. A key is "spelt" if it is also the text of one of its options."""

    def __init__(self, first_number: int | None, *, is_printed: bool, are_labels: bool, sees_all: bool) -> None:
        self._first_number, self._is_printed = first_number, is_printed
        self._are_labels, self._sees_all = are_labels, sees_all
        # ("letter", "number" or "text", whether it is spelt) -> keys.
        self._kinds = Counter[tuple[str, bool]]()
        self._has_small_letters = False
        # Number keys that are an amount in one of their options, such as 3 beside "3 cm".
        self._amounts = Counter[str]()
        self._first_labels: set[int] = set()
        self._example = ""
        # Whether each number key is one of its own options' labels.
        self._all_are_labels = True
        self._zeros = self._lasts = 0
        # Whether a question has five options, of which the last is often "none of these" and seldom right.
        self._has_five = False
        # How many keys would be 0 if numbers counted from 0 and each option were right equally often.
        self._expected_zeros = 0.0

    def note(
        self, key: str, parts: Sequence[str], labels: Sequence[str], options: Sequence[str], is_spelt: bool, count: int
    ) -> None:
        """Count a key that `count` questions have. `parts` are the labels or numbers that it lists."""
        kind = "text" if not parts else "number" if parts[0].isdecimal() else "letter"
        self._kinds[kind, is_spelt] += count
        self._has_small_letters |= kind == "letter" and key.islower() and not is_spelt
        if kind != "number":
            return
        self._example = self._example or key
        if any((amount := _AMOUNT.fullmatch(option)) and str(int(amount[1])) == parts[0] for option in options):
            self._amounts[key] += count
        self._first_labels.update(int(label) for label in labels[:1] if label in ("0", "1"))
        self._has_five |= len(options) > 4
        self._zeros += count * ("0" in parts)
        self._lasts += count * (str(len(options)) in parts)
        self._expected_zeros += count / max(len(options), 1)
        self._all_are_labels &= all(part in labels for part in parts)

    def are_texts(self, parts: Sequence[str]) -> bool:
        """Whether the other keys show that keys such as `parts` are options' texts."""
        texts = self._kinds["text", True]
        if self._are_labels:
            return False
        if not parts[0].isdecimal():
            return bool(texts) and texts >= NEARLY_ALL * (texts + self._count_sure_labels())
        if self._first_number is not None:
            return False
        if texts >= max(self._kinds["number", False], 1):
            return True
        # A few numbers among letters name no place, unless their options are numbered.
        return 2 * self._count("number") <= self._kinds.total() and not self._all_are_labels

    def has_texts(self) -> bool:
        """Whether most keys are options' texts."""
        return 2 * self._kinds["text", True] > self._kinds.total()

    def may_be_place(self, parts: Sequence[str]) -> bool:
        """Whether this key may be an option's number, in a source whose keys are mostly options' texts.

        That is so if many of its number keys match no option's text.
        """
        spelt, unspelt = self._kinds["number", True], self._kinds["number", False]
        return parts[0].isdecimal() and unspelt > 1 and 2 * unspelt >= spelt

    def may_be_text(self, key: str, is_own_label: bool) -> bool:
        """In a source whose keys are labels, whether this one may be meant as the text of an option."""
        if key.isdecimal():
            return self._first_number is None and self._count("number") < self._count("letter") and is_own_label
        texts, labels = self._kinds["text", True], self._count_sure_labels()
        if not self._sees_all:
            return True
        if self._is_printed and not texts:
            return False
        # The option "a" is no label in a source that writes its labels as capitals.
        is_odd = key.islower() and not self._has_small_letters
        return is_odd or labels < NEARLY_ALL * (texts + labels) or labels < self._kinds["letter", True]

    def check_numbers_are_places(self, text_setting: str) -> None:
        """Raise MissingSetting if half of the number keys are also an amount in one of their options."""
        is_told = self._first_number is not None or self._are_labels
        if not is_told and self._amounts and 2 * self._amounts.total() >= self._count("number"):
            raise MissingSetting(
                f'the key "{next(iter(self._amounts))}" could be the text or the number of an option; '
                f"set {text_setting}{' or ' * bool(text_setting)}first_number = 0 or first_number = 1."
            )

    def find_first_number(self, is_own_label: bool) -> int | None:
        """The number of the first option, or None where keys are the options' own labels.

        A key of 4 among four options shows that numbers count from 1. Zeros show that they count from 0, but only
        if there are about as many as of the other numbers: a rare 0 may stand for "unknown".
        """
        if self._first_number is not None:
            return self._first_number
        if is_own_label and (self._all_are_labels or not self._zeros or self._is_printed):
            return None
        usual = self._zeros >= self._expected_zeros / 2 and (self._zeros > 1 or self._expected_zeros <= 1.25)
        # One such key among very many of the other kind is a slip, and names no option.
        zeros = self._zeros if self._zeros * RARE > self._lasts else 0
        lasts = self._lasts if self._lasts * RARE > self._zeros else 0
        # With so few keys, two zeros may be "unknown" twice, in a column that counts from 1 and never names the last.
        usual &= self._zeros > 2 or not self._has_five
        shown = set(self._first_labels)
        if zeros and usual and not lasts and self._sees_all and not self._is_printed:
            shown.add(0)
        if not zeros and ((lasts and self._sees_all) or self._is_printed):
            shown.add(1)
        if len(shown) == 1 and not (zeros and shown == {1}):
            return shown.pop()
        raise MissingSetting(
            f'its keys are numbers such as "{self._example}", and nothing shows whether the first option is 0 or 1; '
            "set first_number = 0 or first_number = 1."
        )

    def _count(self, kind: str) -> int:
        return self._kinds[kind, True] + self._kinds[kind, False]

    def _count_sure_labels(self) -> int:
        return self._kinds["letter", False] + self._kinds["number", False]
