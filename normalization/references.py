"""Rewrite the letters by which a question names its own options, so that they fit the release's A to E.

Under А Б В Г Д, "А и В" means the first and third option. Beside the letters A to E, it would be read as the first
and second. So it becomes "A и C". Letters that name other things, such as vitamins or the stem's own statements, stay.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from normalization.grammar.alphabets import LATIN, Alphabets, fold_label
from normalization.options import find_option_words
from normalization.rules import any_pattern
from schemas.profile import Profile

# A capital and a full stop before a name, as in "А. С. Пушкин".
_INITIAL = re.compile(r"\. ?(\w)")


class UnclearReference(Exception):
    """It cannot be told which options the letters name. The message is the cause in the ledger."""


class QuestionText(NamedTuple):
    """A question's text."""

    question: str
    options: list[str]


class References:
    """Rewrites references in the questions of one profile."""

    def __init__(self, profile: Profile) -> None:
        self._profile, self._alphabets = profile, Alphabets(profile)
        words = find_option_words(profile)
        letter = rf"(?<![\w'’])(?<!\w\w-)(?<!\d-)(?P<letter>{words.label})(?![\w'’]|-\w\w)"
        if not profile.text.spaces:
            letter = rf"(?<![A-Za-z])(?P<letter>{words.label})(?![A-Za-z])"
        self._letter = re.compile(letter, re.IGNORECASE)
        self._noun = re.compile(rf"(?:(?<=\w)[)»]? )?(?<!\w)(?i:{words.option_noun})(?!\w)(?: [(«]?)?")
        self._small_word = re.compile(any_pattern(profile.text.options.fillers), re.IGNORECASE)
        self._verdict = re.compile(rf" {words.verdict}(?!\w)", re.IGNORECASE)
        self._lone = re.compile(words.lone_label)
        self._link = re.compile(rf"[\s()]*(?:[,;،&/+-]|(?<!\w){words.joiner}(?!\w))", re.IGNORECASE)

    def rewrite(self, wording: QuestionText, naming: Sequence[bool], labels: Sequence[str] | None) -> QuestionText:
        """Put the release's letters in the options that `naming` flags, and after "option" in the stem.

        `labels` are the options' printed labels, if they are known. Raises UnclearReference.
        """
        question, options = wording
        found = [self._find_in_option(text) if flag else [] for text, flag in zip(options, naming, strict=True)]
        plain = [text for text, flag in zip(options, naming, strict=True) if not flag]
        if len(plain) < 2:
            return wording
        in_stem = [] if any(map(self._find_after_noun, plain)) else self._find_after_noun(question)
        named = {fold_label(match["letter"]) for matches in (in_stem, *found) for match in matches}
        printed = [fold_label(label) for label in labels or ()]
        printed = printed if len(printed) == len(options) and not "".join(printed).isdecimal() else []
        readings = self._list_readings(named, printed, wording)
        is_possible = [all(at < len(options) and not naming[at] for at in each.values()) for each in readings]
        if not named or readings == [{name: LATIN.index(name) for name in named if name in LATIN}]:
            return wording
        shapes = set(self._alphabets.find_shapes(named))
        things = shapes & self._list_things(question, plain, in_stem)
        if things == shapes or (readings and not any(is_possible)) or not (readings or printed):
            return wording
        readings = [each for each, possible in zip(readings, is_possible, strict=True) if possible]
        shown = ", ".join(sorted(name.upper() for name in named))
        if len(readings) != 1:
            advice = "write the options' labels in the source, or set `letters`" if readings else "look for a lost one"
            raise UnclearReference(f"it names the options {shown}, and their places are not clear; {advice}")
        (places,) = readings
        if things and any(name != name.upper() for name in named):
            if self._misleads(places):
                raise UnclearReference(f"{shown} may be its options or things in its text; write A to E for options")
            return wording
        # A bare "الف+ب" cannot be taken for other options, but "A+B" could be taken for a sum.
        if not printed or self._alphabets.find_places(printed) == list(range(len(printed))):
            found = [[] if _is_caseless_sum(text) else matches for text, matches in zip(options, found, strict=True)]
        return QuestionText(
            _put_letters(question, in_stem, places),
            [_put_letters(text, matches, places) for text, matches in zip(options, found, strict=True)],
        )

    def _find_in_option(self, text: str) -> list[re.Match[str]]:
        """The letters of an option that names others. The "В" of "В ответах А и Б" is a word."""
        matches = list(self._letter.finditer(text))

        def is_word(match: re.Match[str]) -> bool:
            after, before = text[match.end() :], text[: match.start()].split()
            is_linked = self._link.match(after) or (before and self._link.search(before[-1]))
            is_linked = is_linked or self._verdict.match(after)
            return bool(self._small_word.fullmatch(match[0]) and re.match(r" \w", after) and not is_linked)

        return [match for match in matches if not is_word(match)]

    def _find_after_noun(self, text: str) -> list[re.Match[str]]:
        """The letters in "unlike option Б or В". None count if the text itself says what such an option is."""
        edges = {edge for match in self._noun.finditer(text) for edge in match.span()}
        found: list[re.Match[str]] = []
        for match in self._letter.finditer(text) if edges else ():
            if not (self._lone.fullmatch(match[0]) or text.startswith(")", match.end())):
                continue
            between = text[found[-1].end() : match.start()] if found else ""
            if edges & set(match.span()) or (found and self._link.fullmatch(between.rstrip(" ("))):
                found.append(match)
        is_defined = any(re.match(r"[)»]? ?[:=–—-] ?\w", text[match.end() :]) for match in found)
        return [] if is_defined else found

    def _list_things(self, question: str, plain: Sequence[str], named: Sequence[re.Match[str]]) -> set[str]:
        """The shapes of the lone letters in the rest of the text: points, vitamins, statements."""
        things = []
        for text in (question, *plain):
            for match in self._letter.finditer(text):
                before, after = text[: match.start()].rstrip(" "), text[match.end() :]
                opens_sentence = not before or before[-1] in '.!?:\n«"'
                initial = _INITIAL.match(after)
                is_listed = before.endswith(("\n", ";", ":", "?"))
                if not (
                    (text is question and any(match.span() == other.span() for other in named))
                    or (match[0].islower() and not after.startswith(")"))
                    or (opens_sentence and after[:1] == " " and self._small_word.fullmatch(match[0]))
                    or (initial and initial[1].isupper() and not is_listed and text is not question)
                    or re.match(r"\. ?\w\.", after)
                    or (re.search(r"(?<!\w)\w\.$", before) and initial)
                ):
                    things.append(fold_label(match[0]))
        return set(self._alphabets.find_shapes(things))

    def _list_readings(self, named: set[str], printed: list[str], wording: QuestionText) -> list[dict[str, int]]:
        """Each different way to give every named letter a place."""
        shapes = self._alphabets.find_shapes
        own = [row for row in self._alphabets.own if self._suits(row, wording)] or self._alphabets.own
        rows: list[Sequence[str]] = [LATIN] if named <= set(LATIN) else [*own, LATIN]
        if printed and set(shapes(named)) <= set(shapes(printed)):
            # A Latin B under А Б В Г may be the second letter, or a slip for the third.
            is_foreign = named <= set(LATIN) and not named <= set(printed)
            rows = [printed, LATIN] if is_foreign and len(set(printed)) == len(printed) else [printed]
        elif printed and self._alphabets.find_places(printed) != list(range(len(printed))):
            return []
        elif own_rows := [row for row in own if list(row[: len(printed)]) == printed and named <= set(row)]:
            rows = list(own_rows) if printed else rows
        readings: list[dict[str, int]] = []
        for row in map(shapes, rows):
            if all(row.count(shape) == 1 for shape in shapes(named)):
                reading = {name: row.index(shapes([name])[0]) for name in named}
                readings += [reading] * (reading not in readings)
        return readings

    def _suits(self, row: Sequence[str], wording: QuestionText) -> bool:
        """Whether a text can be labelled with these letters. А Ә Б В is for Kazakh, so not for a Russian text."""
        text = " ".join((wording.question, *wording.options)).casefold()
        signs = [set(each.letters.casefold()) for each in self._profile.labels.languages.values()]
        return all(letters.intersection(text) for letters in signs if letters.intersection(row))

    def _misleads(self, places: dict[str, int]) -> bool:
        """Whether a letter looks like a Latin one that has another place, as the third letter В does."""
        shapes = self._alphabets.find_shapes(places)
        return any(shape in LATIN and LATIN[at] != shape for shape, at in zip(shapes, places.values(), strict=True))


def _is_caseless_sum(text: str) -> bool:
    return text.lower() == text.upper() and bool(re.fullmatch(r"\w+(?: ?\+ ?\w+)+", text))


def _put_letters(text: str, matches: Sequence[re.Match[str]], places: dict[str, int]) -> str:
    for match in reversed(matches):
        text = text[: match.start()] + LATIN[places[fold_label(match[0])]].upper() + text[match.end() :]
    return text
