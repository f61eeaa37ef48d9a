"""Read which option a model's reply chooses. A reply that names none, or several, chooses none: nothing is guessed.

A letter counts where the reply gives it as an answer: alone, at the start, after "Answer:" or on the last line.
It does not count inside a sentence, where it may be the article "A", vitamin C or the Russian word "В".
"""

import re
from collections.abc import Mapping

from schemas.evaluation import Wording
from schemas.profile import Profile
from schemas.tables import LETTERS

# Markdown, LaTeX wrappers, quotes, and the bidi marks that come with right-to-left text.
DECORATION = re.compile(r"""\\(?:boxed|text(?:bf)?|math(?:bf|rm))|\\[()\[\]]|[*_`$#{}"“”«»\u200e\u200f\u2066-\u2069]""")
STOPS = ".,:;!)]\N{ARABIC FULL STOP}\N{ARABIC COMMA}"
DASH = "[-\N{EN DASH}\N{EM DASH}]"
LETTER = f"[{LETTERS}]"
OPENING = re.compile(r"(?:(?i:option|choice|letter) )?[(\[]?")
# A letter as a label: before a stop, a dash or a bracket, or as the last thing on its line. Not "B.C." or "C++".
LABEL = re.compile(rf"{LETTER}(?:[{re.escape(STOPS)}]+(?!\w)|\)| {DASH} | \(|$)")
# Before a word, a letter is a label only if it cannot be an article: because of that word, or because a verb has
# led up to it ("the answer is A and ..."), or because the word is in another script.
GOES_ON = re.compile(rf"{LETTER} (?:(?:because|since|as)\b|is (?:the )?(?:correct|right|best|answer)\b)")
AFTER_VERB = re.compile(rf"{LETTER} \w")
AFTER_CUE = re.compile(rf"{LETTER} [^\W0-9A-Za-z]")
# As in "A or B" and "A, C", in any language.
SEVERAL = re.compile(rf"{LETTER}[)\]]?(?: ?[,/&\N{{ARABIC COMMA}}] ?| [^\W\d]{{1,6}} )[(\[]?{LETTER}(?![\w+])")
AFTER_COLON = re.compile(rf"(?::| {DASH}) ?\(?({LETTER})[{re.escape(STOPS)}]*$")


class LetterReader:
    def __init__(self, profile: Profile) -> None:
        words = {wording.answer for wording in (Wording(), *profile.evaluation.prompts.values())}
        cues = "|".join([*map(re.escape, sorted(words)), "(?:correct|right) (?:option|choice)"])
        self._cue = re.compile(
            rf"(?<!\w)(?<!wrong )(?<!incorrect )(?:{cues})(?!\w)(?P<verb> is| would be)?(?: ?(?::|{DASH}))?\s*",
            re.IGNORECASE,
        )
        self._labels: dict[str, set[str]] = {}
        for labels in (LETTERS, *profile.option_labels):
            for label, letter in zip(labels, LETTERS, strict=False):
                self._labels.setdefault(label.casefold(), set()).add(letter)

    def read(self, reply: str, options: Mapping[str, str]) -> str | None:
        """`options` maps the item's letters to their texts."""
        lines = _tidy(reply.rpartition("</think>")[2]).splitlines()
        letters = self._find(lines, {letter: _tidy(text) for letter, text in options.items()}) if lines else set()
        return letters.pop() if len(letters) == 1 and letters <= options.keys() else None

    def _find(self, lines: list[str], options: Mapping[str, str]) -> set[str]:
        text = "\n".join(lines)
        # The last word counts, since a model may think aloud first. The window keeps a looping reply linear.
        for cue in reversed(list(self._cue.finditer(text))):
            rest = text[cue.end() : cue.end() + 500].partition("\n")[0]
            before_word = AFTER_VERB if cue["verb"] and cue[0].endswith(cue["verb"] + " ") else AFTER_CUE
            if found := self._read_alone(rest, options) or _read_start(rest, options, before_word):
                return found
        if found := self._read_alone(lines[0], options) | self._read_alone(lines[-1], options):
            return found
        if found := _read_start(lines[0], options):
            # A reply that goes through the options one by one has not chosen the first.
            return found.union(*(_read_start(line, options) for line in lines[1:]))
        return {end[1]} if len(lines) == 1 and (end := AFTER_COLON.search(text)) else set()

    def _read_alone(self, line: str, options: Mapping[str, str]) -> set[str]:
        """A line that is only a label, in any of the profile's alphabets, or only an option's text."""
        bare = _strip(line)
        if re.fullmatch(LETTER, bare):
            return {bare}
        same = {letter for letter, text in options.items() if bare and _strip(text).casefold() == bare.casefold()}
        return same | self._labels.get(bare.casefold(), set())


def _read_start(line: str, options: Mapping[str, str], *patterns: re.Pattern[str]) -> set[str]:
    """The letters that a line opens with. `patterns` are more ways to be a label there."""
    opening = OPENING.match(line)
    line = line[opening.end() :] if opening else line
    if not line.startswith(tuple(LETTERS)):
        return set()
    # An option's own text may open like a label: "E. coli", "B cells".
    if quoted := {key for key, text in options.items() if text[1:2] in (".", " ") and line.startswith(text)}:
        return {max(quoted, key=lambda key: len(options[key]))}
    # The letter and its own text, which may hold other letters: "D) Both A and B".
    if not line[1:2].isalnum() and _strip(line[1:].lstrip(STOPS + " ")) == _strip(options.get(line[0], "?")):
        return {line[0]}
    if SEVERAL.match(line):
        return set(LETTERS)
    return {line[0]} if any(pattern.match(line) for pattern in (LABEL, GOES_ON, *patterns)) else set()


def _tidy(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in DECORATION.sub("", text).splitlines())))


def _strip(line: str) -> str:
    return line.lstrip("([").rstrip(STOPS + " ")
