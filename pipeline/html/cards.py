"""Put tables into a page, for cards.js to draw as cards: one card for each row of the table.

A browser would take many seconds to open a page with 100,000 cards as HTML. So a table is stored in compressed chunks,
and the script unpacks a chunk only when someone asks for its cards.

A table of cards has an `id`, and any of these columns:

    case      Neighbouring cards with the same number are shown together, with their differences marked.
    outcome   One of the ledger's outcomes.
    facts     A list of short texts, such as the split and the subject.
    remark    A sentence about the row.
    question, options, marked
    repairs   A list of `field`, `before` and `after`: what cleaning changes.
"""

import unicodedata
import zlib
from base64 import b64encode
from collections.abc import Iterator

import orjson
import polars as pl
from markupsafe import Markup

from pipeline.html.display import isolate
from schemas.profile import Profile

CHUNK_ROWS = 2_000
# A smaller chunk is not compressed, so that tools such as grep can read a small page.
PLAIN_BYTES = 100_000
# Each formula is drawn in Python. After this many texts, LaTeX is shown as it was typed.
MOST_FORMULAS = 20_000
MAY_HAVE_LATEX = r"[$\\{]"


class PageData:
    """The tables of one page. Its template adds them where they belong, and writes them at its end."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.formula_count = 0
        self._lists: list[tuple[pl.DataFrame, ...]] = []

    def add_cards(self, *tables: pl.DataFrame) -> int:
        """Store the tables as one list of cards. Returns the number by which the script finds it."""
        self._lists.append(tables)
        return len(self._lists) - 1

    def write_elements(self) -> Iterator[Markup]:
        """One script element for each chunk. Chunks are made one at a time, so memory does not grow with the page."""
        for number, tables in enumerate(self._lists):
            for chunk in (self._encode(cards) for table in tables for cards in table.iter_slices(CHUNK_ROWS)):
                if len(chunk) < PLAIN_BYTES:
                    kind, text = "json", chunk.decode().replace("<", r"\u003c")
                else:
                    kind, text = "zlib", b64encode(zlib.compress(chunk, 3)).decode()
                yield Markup(f'<script type="application/{kind}" data-part="{number}">{text}</script>\n')

    def _encode(self, cards: pl.DataFrame) -> bytes:
        # Column by column, which is smaller than row by row.
        columns = cards.select(pl.all().implode()).write_ndjson()
        drawn, names = self._draw_formulas(cards), _name_characters(cards)
        return orjson.dumps({"columns": orjson.Fragment(columns.rstrip()), "drawn": drawn, "names": names})

    def _draw_formulas(self, cards: pl.DataFrame) -> dict[str, str]:
        """The HTML of each text that has LaTeX. The script draws all other texts itself."""
        if "question" not in cards or self.formula_count >= MOST_FORMULAS:
            return {}
        texts = pl.concat([cards["question"], cards["options"].explode(empty_as_null=False)])
        suspects = texts.filter(texts.str.contains(MAY_HAVE_LATEX)).unique(maintain_order=True)
        drawn = {text: str(html) for text in suspects if "<math" in (html := isolate(text, self.profile))}
        self.formula_count += len(drawn)
        return drawn


def _name_characters(cards: pl.DataFrame) -> dict[str, str]:
    """The Unicode name of each character in the repairs, since many changes cannot be seen."""
    if "repairs" not in cards:
        return {}
    repairs = cards["repairs"].explode(empty_as_null=False).struct.unnest()
    characters = set(pl.concat([repairs["before"], repairs["after"]]).str.join().item())
    return {char: unicodedata.name(char, f"U+{ord(char):04X}").lower() for char in sorted(characters)}


def list_facts(*facts: pl.Expr | str) -> pl.Expr:
    """The column `facts`, from those values that a row has."""
    return pl.concat_list(facts).list.drop_nulls().alias("facts")


def list_one_repair() -> pl.Expr:
    """The column `repairs`, for a table of CHANGES."""
    return pl.concat_list(pl.struct("field", "before", "after")).alias("repairs")
