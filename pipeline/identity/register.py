"""state/copies.parquet: the register of every copy that a build has met, the oldest first."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import polars as pl

from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.state import choose_texts, read_state
from schemas.tables import lay_out

COPIES = lay_out(
    {
        "lasting_id": pl.String,  # the row's id when it was first met, with "~2" if that name was taken
        "id": pl.String,  # the row's id when it was last met
        "digests": pl.List(pl.String),  # of each raw text that it has had, the latest first
        "question": pl.String,  # cleaned; null if format 1 did not keep the text
        "options": pl.List(pl.String),  # their order never changes: another order is another copy
        "gone": pl.Boolean,  # the last build did not meet it
        # The rest is only for a copy that is gone.
        "twin": pl.String,  # a copy with the same text, for which the work on this one counts
        "positions": pl.List(pl.Int32),  # where each option is in the twin
        "reworded_as": pl.String,  # the copy that took its place with a changed meaning
        "fellows": pl.List(pl.String),  # the other copies of its item when it went
    }
)


@dataclass(frozen=True, slots=True)
class GoneCopy:
    """What the register says about a copy that no source has any more. COPIES explains the fields."""

    twin: str | None
    positions: list[int | None] | None
    reworded_as: str | None
    fellows: list[str] | None


@dataclass(frozen=True, slots=True)
class Home:
    """The copy in today's build that gets the votes and rulings of a copy: that copy itself, or else its twin."""

    copy: str
    # Where each option is in it. None if the order is the same.
    positions: list[int | None] | None = None

    def move(self, position: int | None) -> int | None:
        """Return an option's position in the present copy, or None if that has no such option."""
        if position is None or self.positions is None:
            return position
        return self.positions[position] if position < len(self.positions) else None


class Register:
    """Says what has become of each copy that a build has met. `table` has the COPIES layout."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.table = table
        gone = table.filter("gone").select("lasting_id", "twin", "positions", "reworded_as", "fellows")
        self.gone = {copy: GoneCopy(*fields) for copy, *fields in gone.iter_rows()}

    @classmethod
    def read(cls, project: Project, *, texts: bool = False) -> "Register":
        """Read the project's register, which is empty before the first build.

        The stems and options are most of its size, so `table` has those columns only with `texts`.
        """
        return cls(read_state(project, "copies", COPIES, choose_texts(texts)))

    def find_home(self, copy: str) -> Home | None:
        """Return the copy itself if it is present, else its twin, else None."""
        home = Home(copy)
        while gone := self.gone.get(home.copy):
            if gone.twin is None:
                return None
            step = Home(gone.twin, gone.positions)
            home = step if home.positions is None else Home(step.copy, [*map(step.move, home.positions)])
        return home

    def follow(self, copies: pl.Expr) -> pl.Expr:
        """Replace each lasting id by that of its home, or by null if it has none."""
        return copies.replace(self._homes) if self.gone else copies

    @cached_property
    def _homes(self) -> dict[str, str | None]:
        return {copy: home.copy if (home := self.find_home(copy)) else None for copy in self.gone}

    def find_homes(self, copies: pl.Series) -> pl.Series:
        """Return the lasting id of each copy's home, or null if it has none."""
        return copies.to_frame("copy").select(self.follow(pl.col("copy"))).to_series()

    def find_row_ids(self, copies: pl.Series) -> pl.Series:
        """Return today's row id for each lasting id, or null if no row has that text any more."""
        homes = self.find_homes(copies)
        rows = self.table.filter(is_among("lasting_id", homes))
        return homes.replace_strict(rows["lasting_id"], rows["id"], default=None, return_dtype=pl.String)

    def list_links(self) -> Iterator[tuple[str, str]]:
        """Yield (earlier, present) wherever work on one copy can speak against a key of another, but not for it.

        A copy that went speaks to its rewording and to the other copies of its item. They speak to its rewording too,
        because a changed word may have taken it out of their item.
        """
        for copy, gone in self.gone.items():
            home = self.find_home(copy)
            yield from ((copy, present) for present in self._reach([copy]) if not home or present != home.copy)
            if gone.reworded_as and gone.fellows:
                heirs = self._reach([gone.reworded_as], through_fellows=False)
                yield from ((fellow, heir) for fellow in gone.fellows for heir in heirs if fellow != heir)

    def _reach(self, start: list[str], *, through_fellows: bool = True) -> list[str]:
        """The present copies that the links from these copies lead to."""
        queue, seen = list(start), set(start)
        for copy in queue:
            if gone := self.gone.get(copy):
                fellows = (gone.fellows or []) if through_fellows and not gone.twin else []
                for other in (gone.twin, gone.reworded_as, *fellows):
                    if other and other not in seen:
                        seen.add(other)
                        queue.append(other)
        return [copy for copy in queue if copy not in self.gone]

    def list_digests(self, digests: pl.Series) -> pl.DataFrame:
        """Return `digest` and `lasting_id` for each copy that has ever had one of these raw texts."""
        pairs = self.table.lazy().select(digest="digests", lasting_id="lasting_id").explode("digest")
        return pairs.filter(is_among("digest", digests)).collect()


def read_texts(project: Project, copies: pl.Series) -> pl.DataFrame:
    """Return `lasting_id`, `question` and `options` for each of these copies whose text the register has."""
    wanted = is_among("lasting_id", copies) & pl.col("options").is_not_null()
    found = read_state(project, "copies", COPIES, lambda table: table.filter(wanted))
    return found.select("lasting_id", "question", "options")


def count_options(project: Project) -> pl.DataFrame:
    """Return each registered `copy` with its `digests`, and its number of options as `size`."""
    size = pl.col("options").list.len()
    return read_state(project, "copies", COPIES, lambda table: table.select("digests", copy="lasting_id", size=size))


def find_row_id(project: Project, copy: str) -> str:
    """Return today's row id for a lasting id, or that id itself if no row has its text. It is quick to call often."""
    path = project.state / "copies.parquet"
    return _read_moved(path, path.stat().st_mtime_ns).get(copy, copy) if path.exists() else copy


@lru_cache(maxsize=2)
def _read_moved(path: Path, changed_at: int) -> dict[str, str]:
    register = Register(pl.concat([COPIES.to_frame(), pl.read_parquet(path, glob=False)], how="diagonal"))
    copies = register.table["lasting_id"]
    rows = pl.DataFrame({"copy": copies, "row": register.find_row_ids(copies)})
    return dict(rows.filter(pl.col("copy") != pl.col("row")).iter_rows())
