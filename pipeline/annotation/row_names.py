"""Work out which copy each line of the project's assignments and votes files is about.

A line names a row by the id that it had when the line was written. So the first build that reads a name in a batch
ties it to a lasting id, in state/row_names.parquet, and it keeps that meaning when the source is renamed or renumbered.
If the user renumbers the files too, their votes show it, and the names are tied anew.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from pipeline.annotation.store.mirror import Seating
from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.sources.rows import make_lists
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import locate_table, scan_table
from pipeline.tables.state import read_state, write_state
from schemas.tables import lay_out

ROW_NAMES = lay_out(
    {
        "name": pl.String,
        "batch": pl.String,
        "copy": pl.String,  # null while the row has never passed the cleaning stages
        "digest": pl.String,  # the raw text of such a row
        "votes": pl.List(pl.String),  # the file's votes under this name at the last build, as "annotator=choice"
    }
)
# A row's name, and a batch.
Name = tuple[str, str]


@dataclass(slots=True)
class Mention:
    """What the files say under one name."""

    is_assigned: bool = False
    votes: list[str] = field(default_factory=list)
    # An exported vote names the raw text that it was cast on.
    digest: str | None = None


class Tie(NamedTuple):
    """What a name means. ROW_NAMES explains the fields."""

    copy: str | None
    digest: str | None
    votes: list[str]


class RowNames:
    """Ties the names in the files to copies. `ties` has the result."""

    def __init__(self, project: Project, mentions: Mapping[Name, Mention], seats: Mapping[str, Seating]) -> None:
        self._project, self._mentions, self._seats = project, mentions, seats
        self._stored = read_state(project, "row_names", ROW_NAMES)
        columns = (column.to_list() for column in self._stored)
        self._before = {(name, batch): Tie(*tie) for name, batch, *tie in zip(*columns, strict=True)}
        register = Register.read(project)
        self._known = set(register.table["lasting_id"].to_list())
        self._present = _map_columns(register.table.filter(~pl.col("gone")), "id", "lasting_id")
        self._gone = _map_columns(register.table.filter("gone"), "id", "lasting_id")
        self._left_out = _read_left_out_rows(project, register)
        self._left_out_texts = set(self._left_out.values())
        wanted = pl.concat([self._stored["digest"], pl.Series([*self._left_out_texts], dtype=pl.String)])
        self._by_digest = _map_columns(register.list_digests(wanted), "digest", "lasting_id")

        # If a batch has been renamed, the old tie of a name still tells what the name meant.
        self._orphans = {name: tie for (name, batch), tie in self._before.items() if (name, batch) not in mentions}
        self._renumbered = self._find_renumbered()
        self._rewritten = self._find_rewritten()
        self.ties = {key: self._tie(key, mention) for key, mention in mentions.items()}

    def find_copy(self, key: Name) -> str:
        """Return the lasting id. A name that has none gets a provisional one, which no copy has."""
        return self.ties[key].copy or key[0] + "~unread" * (key[0] in self._known)

    @property
    def needs_votes(self) -> bool:
        """Whether some name has two possible meanings, between which only the votes file can decide."""
        return bool(self._renumbered) or any(key[0] in self._orphans for key in self.ties.keys() - self._before.keys())

    def save(self, *, with_votes: bool = True) -> None:
        """Keep the ties. Only a build may, because at any other time the register may be behind the sources."""
        # A line that is taken out for a while means the same when it returns.
        ties = self._before | self.ties
        if not with_votes:
            ties |= {key: ties[key]._replace(votes=tie.votes) for key, tie in self._before.items()}
        if ties != self._before:
            rows = [(*key, copy, digest) for key, (copy, digest, _) in ties.items()]
            table = pl.DataFrame(rows, list(ROW_NAMES.items())[:-1], orient="row")
            votes = make_lists([tie.votes for tie in ties.values()], pl.List(pl.String))
            write_state(self._project, "row_names", table.with_columns(votes=votes))

    def _find_renumbered(self) -> set[str]:
        """The sources in which a name that the files use, or used, now belongs to another copy."""
        ties = ((name, tie.copy) for (name, _), tie in self._before.items() if tie.copy)
        return {_name_source(name) for name, copy in ties if self._present.get(name, copy) != copy}

    def _find_rewritten(self) -> set[str]:
        """The renumbered sources for which the files follow the new numbers.

        They do if more of the votes that were known before stay on their copies when the names are read as today's.
        """
        known = {tie.copy: tie.votes for tie in self._before.values() if tie.copy}
        lead = Counter[str]()
        for (name, batch), mention in self._mentions.items() if self._renumbered else ():
            tie = self._before.get((name, batch)) or self._orphans.get(name)
            today = known.get(self._present.get(name, ""))
            lead[_name_source(name)] += _count_shared(mention, today) - _count_shared(mention, tie and tie.votes)
        return {source for source in self._renumbered if lead[source] > 0}

    def _tie(self, key: Name, mention: Mention) -> Tie:
        name, source = key[0], _name_source(key[0])
        before = self._before.get(key)
        if not before and (orphan := self._orphans.get(name)) and orphan.votes:
            before = orphan if set(orphan.votes) <= set(mention.votes) else None
        if before and source not in self._rewritten:
            if copy := before.copy or self._by_digest.get(before.digest or ""):
                return Tie(copy, None, mention.votes)
            # Its row is still left out, or its number may have gone to another row.
            if before.digest in self._left_out_texts or (before.digest and source in self._renumbered):
                return Tie(None, before.digest, mention.votes)
        copy = self._read_today(name) if mention.is_assigned else self._find_assigned(key, mention)
        return Tie(copy, None if copy else self._left_out.get(name), mention.votes)

    def _read_today(self, name: str) -> str | None:
        """The copy that has this name today, or else the one that had it."""
        if name in self._left_out:
            return self._by_digest.get(self._left_out[name])
        return self._present.get(name) or self._gone.get(name) or (name if name in self._known else None)

    def _find_assigned(self, key: Name, mention: Mention) -> str | None:
        """Votes on a batch that a build made may use today's ids, or the lasting ids that an export shows."""
        name, batch = key
        fitting = [
            copy
            for copy in {self._read_today(name), name}
            if copy
            and (seat := self._seats.get(copy))
            and seat.batch == batch
            and mention.digest in (None, seat.digest)
        ]
        return fitting[0] if len(fitting) == 1 and fitting[0] in self._known else None


def list_left_out(project: Project) -> pl.Series:
    """Return the names in the files that stand for a real row, which the cleaning stages leave out."""
    return read_state(project, "row_names", ROW_NAMES).drop_nulls("digest")["name"]


def _name_source(name: str) -> str:
    return name.partition(":")[0]


def _count_shared(mention: Mention, votes: Iterable[str] | None) -> int:
    return len(set(mention.votes).intersection(votes or ()))


def _map_columns(table: pl.DataFrame, keys: str, values: str) -> dict[str, str]:
    return dict(zip(table[keys].to_list(), table[values].to_list(), strict=True))


def _read_left_out_rows(project: Project, register: Register) -> dict[str, str]:
    """The digest of each row that was read, but was dropped or held before it got a lasting id."""
    if not locate_table(project, "extract", "items").exists():
        return {}
    present = register.table.filter(~pl.col("gone"))["id"]
    rows = scan_table(project, "extract").select("id", "digest").filter(~is_among("id", present)).collect()
    return _map_columns(rows, "id", "digest")
