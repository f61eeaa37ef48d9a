"""Read which option a model's reply chooses. A reply that names none, or several, chooses none: nothing is guessed.

A letter counts where the reply gives it as an answer: in a box, after "Answer:" or "I choose", alone, at the start, on
the last line, or before "is correct". It does not count inside a sentence, where it may be the article "A", vitamin C
or the Russian word "В", nor beside a word such as "not" or "wrong".
"""

import re
import unicodedata
from collections.abc import Mapping

from pipeline.evaluation.reply_words import DASH, LETTER, STOP, STOPS, ReplyWords
from schemas.profile import Profile
from schemas.tables import LETTERS

# Markdown, LaTeX wrappers, quotes, and the bidi marks that come with right-to-left text.
DECORATION = re.compile(
    r"""\\(?:boxed|text(?:bf)?|math(?:bf|rm))|\\[()\[\] ]|[*_`$#{}"“”«»「」『』【】\u200e\u200f\u2066-\u2069]"""
)
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
BOX = re.compile(r"\\boxed ?\{((?:[^{}]|\{[^{}]*\}){1,200})\}")
# A letter as a label: before a stop, a dash or a bracket, or as the last thing on its line. Not "B.C." or "C++".
LABEL = re.compile(rf"{LETTER}(?:{STOP}+(?![A-Za-z0-9])|\)| {DASH} | ?\(|$)")
# Before a word, a letter is a label only if it cannot be an article: because a verb has led up to it ("the answer is
# A and ..."), or because the word is not in Latin letters.
AFTER_VERB = re.compile(rf"{LETTER} \w")
AFTER_CUE = re.compile(rf"{LETTER} [^\W\x00-\u036f\u1e00-\u1eff]")
AFTER_COLON = re.compile(rf"(?::| {DASH}) ?\(?({LETTER}){STOP}*$")
MOST_PADDING = 8
# How much is read on each side of a cue. It keeps the time for a looping reply in step with its length.
REACH_BEFORE, REACH_AFTER = 40, 500


class LetterReader:
    """Reads replies in the profile's languages and in English."""

    def __init__(self, profile: Profile) -> None:
        self._words = ReplyWords(profile)
        self._labels: dict[str, set[str]] = {}
        for labels in (LETTERS, *profile.option_labels):
            for label, letter in zip(labels, LETTERS, strict=False):
                self._labels.setdefault(label.casefold(), set()).add(letter)

    def read(self, reply: str, options: Mapping[str, str]) -> str | None:
        """The letter that the reply chooses. `options` maps the item's letters to their texts."""
        said, texts = reply.rpartition("</think>")[2], {letter: _tidy(text) for letter, text in options.items()}
        boxed = {letter for box in BOX.findall(said) for letter in self._read_choice(_tidy(box), texts)}
        letters = boxed or self._find(_tidy(said), texts)
        return letters.pop() if len(letters) == 1 and letters <= options.keys() else None

    def _find(self, text: str, options: Mapping[str, str]) -> set[str]:
        lines = text.splitlines()
        if not lines:
            return set()
        stated, mentioned = self._read_cues(text, options)
        if found := stated or self._read_alone(lines[0], options) | self._read_alone(lines[-1], options):
            return found
        verdicts = self._words.verdict.finditer(text)
        if found := {verdict["letter"] for verdict in verdicts if self._is_verdict(verdict)} or mentioned:
            return found
        if found := self._read_start(lines[0], options):
            # A reply that goes through the options one by one has not chosen the first.
            return found.union(*(self._read_start(line, options) for line in lines[1:]))
        end = AFTER_COLON.search(text) if len(lines) == 1 else None
        return {end[1]} if end and not self._words.denial.search(text[-REACH_BEFORE:]) else set()

    def _is_verdict(self, verdict: re.Match[str]) -> bool:
        """Whether a clause such as "B is correct" calls its letter right, and that letter does not end a list."""
        start = verdict.start("letter")
        listed = re.search(rf"\b{LETTER}\)?[,、،] ?\(?\Z", verdict.string[max(start - 6, 0) : start], re.ASCII)
        return bool(self._words.praise.search(verdict["padding"])) and not listed

    def _read_cues(self, text: str, options: Mapping[str, str]) -> tuple[set[str], set[str]]:
        """The letters of the last statement ("The answer is B"), and else those of every mention ("Answer B").

        The last statement counts, since a model may think aloud first. Mentions may only walk through the options.
        """
        words, mentioned = self._words, set()
        for cue in reversed(list(words.cue.finditer(text))):
            is_choice = bool(words.choose.fullmatch(cue[0]))
            if not (is_choice or words.answer.fullmatch(cue[0])):
                continue
            if words.denial_before.search(text[max(cue.start() - REACH_BEFORE, 0) : cue.start()]):
                continue
            found, padding = self._read_after_cue(text[cue.end() : cue.end() + REACH_AFTER], options, is_choice)
            lead = cue[0] + padding
            if found and (is_choice or re.search(f":|{DASH}", lead) or words.stating.search(lead)):
                return found, set()
            mentioned |= found
        return set(), mentioned

    def _read_after_cue(self, text: str, options: Mapping[str, str], is_choice: bool) -> tuple[set[str], str]:
        """The letters that follow a cue, and the words such as "is option" that stand before them."""
        at, loose = 0, AFTER_CUE
        for _ in range(MOST_PADDING):
            at += text[at : at + 1].isspace()
            line = text[at:].partition("\n")[0]
            # "If we choose A, then ..." chooses nothing.
            if is_choice and re.match(f"{LETTER},", line) and not self._words.reason.match(line, 2):
                break
            if found := self._read_choice(line, options, None if is_choice else loose):
                return found, text[:at]
            if not (padding := self._words.padding.match(text, at)):
                break
            at, loose = padding.end(), AFTER_VERB if self._words.verb.fullmatch(padding[0]) else AFTER_CUE
        return set(), ""

    def _read_choice(self, line: str, options: Mapping[str, str], loose: re.Pattern[str] | None = None) -> set[str]:
        if found := self._read_alone(line, options) or self._read_start(line, options, loose):
            return found
        # A label of the language's own, with only padding after it, as in the Hindi "ख है।".
        label, _, rest = line.partition(" ")
        is_own = not label.isascii() and self._words.only_padding.fullmatch(rest)
        return set(self._labels.get(_strip(label).casefold(), ())) if is_own else set()

    def _read_alone(self, line: str, options: Mapping[str, str]) -> set[str]:
        """A line that is only a label, in any of the profile's alphabets, or only an option's text."""
        bare = _strip(line)
        if re.fullmatch(LETTER, bare):
            return {bare}
        same = {letter for letter, text in options.items() if bare and _strip(text).casefold() == bare.casefold()}
        return same | self._labels.get(bare.casefold(), set())

    def _read_start(self, line: str, options: Mapping[str, str], loose: re.Pattern[str] | None = None) -> set[str]:
        """The letters that a line opens with. `loose` is one more way to be a label there."""
        words = self._words
        opening = words.option.match(line)
        line = line[opening.end() if opening else 0 :].lstrip(" ([")
        if not line.startswith(tuple(LETTERS)):
            return set()
        # An option's own text may open like a label: "E. coli", "B cells".
        if quoted := {key for key, text in options.items() if text[1:2] in (".", " ") and line.startswith(text)}:
            return {max(quoted, key=lambda key: len(options[key]))}
        # The letter and its own text, which may hold other letters: "D) Both A and B".
        if not line[1:2].isalnum() and _strip(line[1:].lstrip(STOPS + " ")) == _strip(options.get(line[0], "?")):
            return {line[0]}
        if words.several.match(line):
            return set(LETTERS)
        if words.denial_after.match(line, 1):
            return set()
        # "B.C." and "A1" go on without a space.
        closed = not re.match(r"\.?[A-Za-z0-9]", line[1:]) and words.closing.match(line, 1)
        return {line[0]} if closed or LABEL.match(line) or (loose and loose.match(line)) else set()


def _tidy(text: str) -> str:
    plain = DECORATION.sub("", unicodedata.normalize("NFC", text).translate(FULL_WIDTH))
    return "\n".join(filter(None, (" ".join(line.split()) for line in plain.splitlines())))


def _strip(line: str) -> str:
    return line.lstrip("([").rstrip(STOPS + " ")
