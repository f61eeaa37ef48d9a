"""Find copies by id, text, subject and source.

Text is folded as it is for matching, so case, vowel marks, variant letters and the spaces in a word do not count.
"""

from dataclasses import dataclass
from threading import Lock

import polars as pl

from normalization.matching.lexicon import Lexicon
from pipeline.annotation.last_build import LastBuild
from pipeline.tables.groups import is_among
from schemas.profile import Profile


@dataclass(frozen=True)
class Search:
    """What the coordinator is looking for. An empty field allows anything."""

    q: str = ""
    subject: str = ""
    source: str = ""


class TextIndex:
    """Searches cases. It folds the texts of a case when it is first asked about that case."""

    def __init__(self, profile: Profile) -> None:
        self._lexicon = Lexicon(profile.matching)
        self._lock = Lock()
        # By digest, so that they outlive a build.
        self._texts = pl.DataFrame(schema={"digest": pl.String, "text": pl.String})
        # The copies of one build that are ready to be searched.
        self._build: LastBuild | None = None
        self._copies = pl.DataFrame()

    def find(self, build: LastBuild, cases: pl.Series, search: Search) -> pl.Series:
        """For each of these cases, whether any of its copies matches.

        A whole id finds that copy alone. Otherwise, each word must be in the copy's text or id.
        """
        copies = self._prepare(build, cases.drop_nulls())
        for column, wanted in (("subdomain", search.subject), ("source", search.source)):
            copies = copies.filter(pl.col(column) == wanted) if wanted else copies
        if (exact := copies.filter(pl.col("row_id") == search.q)).height:
            return cases.is_in(exact["case"].implode())
        for word in search.q.split():
            in_text = pl.col("text").str.contains(self.fold(word) or word, literal=True)
            copies = copies.filter(in_text | pl.col("row_id").str.contains(word, literal=True))
        return cases.is_in(copies["case"].implode())

    def fold(self, text: str) -> str:
        """The text as a search compares it."""
        return "".join(self._lexicon.cut(text)).lower()

    def _prepare(self, build: LastBuild, cases: pl.Series) -> pl.DataFrame:
        with self._lock:
            if build is not self._build:
                self._build, self._copies = build, self._add_texts(build.copies.clear())
            if not (new := cases.filter(~cases.is_in(self._copies["case"].implode()))).is_empty():
                more = self._add_texts(build.copies.filter(is_among("case", new)))
                self._copies = pl.concat([self._copies, more], rechunk=True)
            return self._copies

    def _add_texts(self, copies: pl.DataFrame) -> pl.DataFrame:
        new = copies.join(self._texts, on="digest", how="anti").unique("digest")
        texts = new.select(pl.concat_list("question", "options")).to_series().to_list()
        folded = pl.Series(["\n".join(map(self.fold, parts)) for parts in texts], dtype=pl.String)
        self._texts = pl.concat([self._texts, new.select("digest").with_columns(text=folded)], rechunk=True)
        return copies.select("row_id", "case", "subdomain", "source", "digest").join(self._texts, on="digest")
