"""Count the words of a text in any script.

Where a script puts no spaces between words, the count is an estimate from the usual length of a word.
"""

import polars as pl

# Character classes in Polars' syntax -> how many of their characters make a word.
_WORD_LENGTHS = {
    r"\p{Han}": 2,
    r"\p{Hiragana}\p{Katakana}ー": 3,
    r"\p{Thai}\p{Lao}": 4,
    r"\p{Khmer}\p{Myanmar}": 5,
    r"\p{Tibetan}": 6,
}
# Chinese and Japanese marks stand where other scripts have a space.
_WIDE_MARKS = "\u3001-\u3004\u3008-\u301f\uff01-\uff0f\uff1a-\uff1f"
_RUNS = "|".join(f"[{letters}]{{1,{length}}}" for letters, length in _WORD_LENGTHS.items())
_UNSPACED = "".join(_WORD_LENGTHS)
_WORD = rf"""(?:{_RUNS})[.,;:?!"“”‘’)]*|[^\s{_UNSPACED}{_WIDE_MARKS}]+"""


def count_words(text: pl.Expr) -> pl.Expr:
    """The number of words in each text."""
    return text.str.count_matches(_WORD)
