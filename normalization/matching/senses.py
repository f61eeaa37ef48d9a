"""Turn a text into its senses: one word for all its synonyms, digits for a number word, and no fillers."""

from dataclasses import dataclass
from itertools import pairwise

from normalization.matching.lexicon import Lexicon, Tokens
from normalization.matching.scripts import is_word


@dataclass(slots=True)
class ParsedText:
    """A text in the forms by which it is compared."""

    tokens: Tokens
    # The tokens with no spaces between them, so that joined and split words agree.
    key: str
    senses: list[str]
    keeps_fillers: bool


def parse_text(text: str, lexicon: Lexicon, *, keep_fillers: bool = False) -> ParsedText:
    """Cut a text into tokens and find their senses. Fillers are left out, unless `keep_fillers` is set."""
    return parse_tokens(lexicon.cut(text), lexicon, keep_fillers=keep_fillers)


def parse_tokens(tokens: Tokens, lexicon: Lexicon, *, keep_fillers: bool = False) -> ParsedText:
    """As `parse_text`, for a text that is cut into tokens already."""
    key = "".join(tokens)
    if not is_word(key):
        # Numbers stay apart: "2 1/2" is not "21/2".
        key = "".join([f"{token} " if token[-1].isdigit() else token for token in tokens])
    senses = list(map(lexicon.senses.get, tokens, tokens))
    if keep_fillers:
        senses = [sense or token for token, sense in zip(tokens, senses, strict=True)]
    if not (lexicon.phrase_firsts.isdisjoint(tokens) or lexicon.phrase_starts.isdisjoint(pairwise(tokens))):
        _read_phrases(tokens, senses, lexicon)
    senses = list(filter(None, senses))
    if not lexicon.number_words.isdisjoint(tokens):
        senses = _add_up_numbers(senses, frozenset(tokens))
    return ParsedText(tokens, key, senses, keep_fillers)


def _read_phrases(tokens: Tokens, senses: list[str], lexicon: Lexicon) -> None:
    """Put each listed phrase's sense in the place of its first word, and empty the places of its other words."""
    free = 0
    for at, start in enumerate(pairwise(tokens)):
        if start in lexicon.phrase_starts and at >= free:
            for end in range(min(len(tokens), at + lexicon.longest_phrase), at + 1, -1):
                if tokens[at:end] in lexicon.phrases:
                    senses[at:end] = [lexicon.phrases[tokens[at:end]], *[""] * (end - at - 1)]
                    free = end
                    break


def _add_up_numbers(senses: list[str], written: frozenset[str]) -> list[str]:
    """Read "30 thousand" as 30000 and "two hundred twenty five" as 225."""
    added: list[str] = []
    for sense in senses:
        if added and sense.isdecimal() and sense not in written and added[-1].isdecimal() and len(added[-1]) < 12:
            before, number = int(added[-1]), int(sense)
            if number >= 100 and sense.strip("0") == "1" and (low := before % number):
                added[-1] = str(before - low + low * number)
                continue
            if before > number > 0 and added[-1].endswith("0" * len(sense)):
                added[-1] = str(before + number)
                continue
        added.append(sense)
    return added


def trim_number(token: str) -> str:
    """Remove the zeros that do not change a number's value: 02.50 becomes 2.5."""
    if not token[-1].isdigit():
        return token
    return (token.rstrip("0").rstrip(".") if "." in token else token).lstrip("0") or "0"


def flatten(tokens: Tokens) -> str:
    """The text with its exponents lost, as OCR often gives it: 10⁶ becomes 106."""
    return "".join(tokens).replace("^", "")
