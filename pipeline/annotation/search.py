"""Find copies by id, text, subject and source.

Text is folded as it is for matching, so case, vowel marks, variant letters and the spaces in a word do not count.
"""

from dataclasses import dataclass
from threading import Lock

import polars as pl

from normalization.matching.lexicon import Lexicon
from pipeline.tables.groups import is_among
from schemas.profile import Profile


@dataclass(frozen=True)
class Search:
    """What the coordinator is looking for. An empty field allows anything."""

    q: str = ""
    subject: str = ""
    source: str = ""


class TextIndex:
    """Folded texts by their digest, so that they outlive a build. Each is folded when a search first needs it."""

    def __init__(self, profile: Profile) -> None:
        self._lexicon = Lexicon(profile.matching)
        self._lock = Lock()
        self._folded = pl.DataFrame(schema={"digest": pl.String, "text": pl.String})

    def find(self, copies: pl.DataFrame, search: Search) -> pl.DataFrame:
        """The copies that match. A whole id finds that copy alone; else each word must be in the text or the id."""
        for column, wanted in (("subdomain", search.subject), ("source", search.source)):
            copies = copies.filter(pl.col(column) == wanted) if wanted else copies
        if not (words := search.q.split()):
            return copies
        if (exact := copies.filter(pl.col("row_id") == search.q.strip())).height:
            return exact
        texts = self.fold_copies(copies)
        for word in words:
            folded = self.fold(word) or word
            in_text = is_among("digest", texts.filter(pl.col("text").str.contains(folded, literal=True))["digest"])
            copies = copies.filter(in_text | pl.col("row_id").str.contains(word, literal=True))
        return copies

    def fold_copies(self, copies: pl.DataFrame) -> pl.DataFrame:
        """The `digest` and folded `text` of these copies, and of all that were folded before."""
        with self._lock:
            new = copies.filter(~is_among("digest", self._folded["digest"]))
            if new.height:
                new = new.unique("digest")
                texts = new.select(pl.concat_list("question", "options")).to_series().to_list()
                folded = pl.Series(["\n".join(map(self.fold, parts)) for parts in texts])
                self._folded = pl.concat([self._folded, new.select("digest", text=folded)], rechunk=True)
            return self._folded

    def fold(self, text: str) -> str:
        """The text as a search compares it."""
        return "".join(self._lexicon.cut(text)).lower()
