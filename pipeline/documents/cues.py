"""The profile's words as patterns: what opens a key line, an explanation, a list of keys and so on."""

import re
from collections.abc import Iterable
from functools import cache

from schemas.words import WordList

# Letters with their vowel signs, which `\w` leaves out, and the apostrophes inside words.
WORD = r"[^\W\d_][^\s\d.,:;()\[\]{}№#=<>?!*+/\"_|：（）、．，。\-–—]*+"
COLON = "[:：]"
# Ornaments before a word, such as a tick or a bracket.
LEAD = r"[^\w]{0,4}?"
# Three letters in a row, or two in a script that writes no spaces.
HAS_WORD = re.compile(r"[^\W\d_]{3}|[\u0900-\u0eff\u3040-\ud7af]{2}")
QUESTION_MARKS = ("?", "؟", "？")
ENDS_STEM = (*QUESTION_MARKS, ":", "：", "…", "...")


def list_words(words: Iterable[str]) -> str:
    """A pattern for any of these phrases, however their spaces and apostrophes are typed."""
    phrases = (re.escape(word).replace("\\ ", r"\s+") for word in sorted(set(words), key=len, reverse=True))
    return "(?:" + (re.sub("['‘’ʻʼ`]", "['‘’ʻʼ`]?", "|".join(phrases)) or "(?!)") + ")"


class Cues:
    """Patterns that help to read a document. A layout is also found without them, from its repetition."""

    def __init__(self, words: WordList) -> None:
        self.words = words

        def compile_(pattern: str) -> re.Pattern[str]:
            return re.compile(pattern, re.IGNORECASE)

        answer, heading = list_words(words.answer), list_words(words.key_heading)
        before = rf"(?:{list_words(words.therefore)},?\s+){{0,2}}"
        linking = rf"(?:\s*{list_words(words.linking)})?"
        lone = rf"(?:{list_words(words.option)}\s+)?[(\[]?[^\W\d_](?:[.)\]]|\s*$)"
        sign = r"\s*(?:[】\]][:：]?|[:：=]+[-–>]?|[.\-–—→]+>?:?)\s*"
        self.question = compile_(rf"{list_words(words.question)}(?:(?<!\b\w)|(?!\w))")
        # "Question: …", with no number.
        self.question_tag = compile_(rf"{list_words(words.question)}(?:\s*{COLON}\s*|[.)]\s+)")
        # With no sign after the word, as in "Answer B", only a letter is a key: "Answer key 1" is a title.
        self.key_line = compile_(
            rf"{LEAD}{before}{answer}(?:\(s\))?{linking}(?:{sign}|(?:\s+|(?=(?-i:[A-Z(])))(?={lone}))(?P<key>.*)"
        )
        self.key_in_line = compile_(
            rf"(?:(?<=[\s.;。])[(\[]?|[【（]|(?<=\S)(?=[\u4e00-\u9fff])){answer}\s*(?:{COLON}|[】\]])"
        )
        self.key_in_stem = compile_(rf"(?<!\w){answer}\s*[:：】]\s*\w[)\]）】]?$")
        self.keys_in_line = compile_(rf"(?<!\w){heading}\s*{COLON}")
        self.key_after = compile_(rf"(?P<key>\w)\W{{0,2}}{linking}\s+{before}{answer}\W*")
        self.answer = compile_(rf"(?<!\w){answer}(?!\w)")
        self.bare_answer = compile_(rf"{LEAD}{answer}\W*")
        self.key_heading = compile_(rf"(?<!\w)(?:{heading}|{answer})(?!\w)")
        self.joiner = compile_(rf"\W*(?:{list_words(words.joiners)}\s+)?")
        self.joined = compile_(rf"(?<!\w){list_words(words.joiners)}\s+\(?$")
        self.explanation_in_line = compile_(rf"(?<=\W)[(\[【]?{list_words(words.explanation)}\s*[:：】]")
        self.correct = compile_(rf"(?<!\w){list_words(words.correct)}(?!\w)")
        self.wrong = compile_(rf"(?<!\w){list_words(words.wrong)}(?!\w)")
        self.explanation = compile_(rf"{LEAD}{list_words(words.explanation)}\s*(?:[:：】\]]|\W*$)")
        self.topic = compile_(rf"{list_words((*words.topic, *words.subject, *words.level))}\s*\d*\s*{COLON}")
        self.difficulty = compile_(rf"[(\[]?{list_words(words.difficulty)}\s*[:：\-–—]\s*\w{{1,15}}[.)\]]?")
        self.options_heading = compile_(rf"{list_words(words.options_heading)}\s*[:：.]?")
        self.option = compile_(rf"{list_words(words.option)}\s+(?=\(?\w[.):])")
        self.underlined = compile_(list_words(words.underlined))
        self.passage = compile_(list_words(words.passage))
        variant = list_words(words.variant)
        # "B GRUBU" on a line of its own, but not "A test".
        lettered = r"(?m:^[A-F](?= [^a-z\s]\w+$))"
        self.variant = compile_(
            rf"(?<!\w){variant}[\s:№#.\-–]*(\d{{1,4}}|(?-i:[IVX]{{1,4}}|[A-ZА-Я]))(?!\w)"
            rf"|(?<![\w.])(\d{{1,4}}|(?-i:[IVX]{{1,4}}|{lettered}))[\s\-–]*{variant}(?!\w)"
        )
        self.section = compile_(rf"{LEAD}(?:{variant}|{list_words(words.topic)})[\s:№#.\-–]*(?:\d|(?-i:[IVX]+\b))")


@cache
def load_cues(words: WordList) -> Cues:
    """The patterns for a word list, compiled once."""
    return Cues(words)
