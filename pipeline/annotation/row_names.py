"""Work out which copy each line of the project's assignments and votes files is about.

A line names a row by the id that it had when the line was written. So the first build that reads a name in a batch
ties it to a lasting id, in state/row_names.parquet, and it keeps that meaning when the source is renamed or renumbered.
If the user renumbers the files too, their votes show it, and the names are tied anew.
"""

import polars as pl

from pipeline.identity.register import Register
from pipeline.project import Project
from pipeline.tables.groups import add_columns, is_among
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
# A tie is for one name in one batch.
KEY = ("name", "batch")
NAME, VOTES = pl.col("name"), pl.col("votes")
SOURCE = NAME.str.extract("^([^:]*)").alias("source")


class RowNames:
    """Ties the names in the files to copies."""

    def __init__(self, project: Project, assignments: pl.DataFrame, votes: pl.DataFrame, seats: pl.DataFrame) -> None:
        """`assignments` and `votes` are the lines of the files, and `seats` come from `read_seats`."""
        self._project, self._before = project, read_state(project, "row_names", ROW_NAMES)
        register = Register.read(project)
        self._known = register.table["lasting_id"]
        self._present = register.table.filter(~pl.col("gone")).select("id", "lasting_id")
        self._gone = register.table.filter("gone").select("id", "lasting_id")
        self._left_out = _read_left_out_rows(project, self._present["id"])
        self._by_digest = register.list_digests(pl.concat([self._before["digest"], self._left_out["digest"]]))
        # The sources in which a name that the files use, or used, now belongs to another copy.
        moved = self._before.filter(_look_up(NAME, self._present) != pl.col("copy"))
        self._renumbered = moved.select(SOURCE.unique()).to_series()

        mentions = self._add_earlier_ties(_list_mentions(assignments, votes))
        is_unclear = pl.col("before").is_null() & pl.col("orphan").is_not_null()
        # Whether some name has two possible meanings, between which only the votes file can decide.
        self.needs_votes = len(self._renumbered) > 0 or mentions.filter(is_unclear).height > 0
        today = self._read_today(mentions, seats)
        self._ties = self._tie(add_columns(mentions, today, KEY))

    def add_copies(self, lines: pl.DataFrame) -> pl.DataFrame:
        """Add each line's `copy`: a lasting id, or if its name has none, a provisional id that no copy has."""
        provisional = pl.when(is_among("name", self._known)).then(NAME + "~unread").otherwise(NAME)
        copies = self._ties.select(*KEY, pl.coalesce("copy", provisional))
        return add_columns(lines, copies, KEY)

    def save(self, *, with_votes: bool = True) -> None:
        """Keep the ties. Only a build may, because at any other time the register may be behind the sources."""
        changes = self._ties if with_votes else self._ties.drop("votes")
        # A line that is taken out for a while means the same when it returns.
        kept = self._before.update(changes, on=KEY, include_nulls=True, maintain_order="left")
        ties = pl.concat([kept, self._ties.join(self._before, on=KEY, how="anti", maintain_order="left")])
        if not ties.equals(self._before):
            write_state(self._project, "row_names", ties)

    def _add_earlier_ties(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Add the tie that each name had `before` in its batch, and the `orphan` tie from a batch that has gone.

        If a batch has been renamed, the old tie of a name still tells what the name meant.
        """
        ties = self._before.select(*KEY, before=pl.struct("copy", "digest", "votes"))
        orphans = ties.join(mentions, on=KEY, how="anti", maintain_order="left").unique("name", keep="last")
        return add_columns(add_columns(mentions, ties, KEY), orphans.select("name", orphan="before"), "name")

    def _find_rewritten(self, mentions: pl.DataFrame) -> pl.Series:
        """The renumbered sources for which the files follow the new numbers.

        They do if more of the votes that were known before stay on their copies when the names are read as today's.
        """
        known = self._before.drop_nulls("copy").unique("copy", keep="last").select("copy", votes_today="votes")
        renumbered = mentions.filter(SOURCE.is_in(self._renumbered.implode()))
        both = renumbered.with_columns(copy=_look_up(NAME, self._present)).join(known, on="copy", how="left")
        votes_before = pl.coalesce("before", "orphan").struct.field("votes")
        lead = _count_shared(pl.col("votes_today")) - _count_shared(votes_before)
        return both.group_by(SOURCE).agg(lead=lead.sum()).filter(pl.col("lead") > 0)["source"]

    def _read_today(self, mentions: pl.DataFrame, seats: pl.DataFrame) -> pl.DataFrame:
        """The KEY of each mention that means a copy when no earlier tie counts, and that copy as `today`."""
        left_out, known = _look_up(NAME, self._left_out), pl.when(is_among("name", self._known)).then(NAME)
        # The copy that has this name today, or else the one that had it.
        named = pl.coalesce(_look_up(NAME, self._present), _look_up(NAME, self._gone), known)
        named = pl.when(left_out.is_null()).then(named).otherwise(_look_up(left_out, self._by_digest))
        names = mentions.select(*KEY, "is_assigned", "digest", copy=named)

        # Votes on a batch that a build made may use today's ids, or the lasting ids that an export shows.
        voted = names.filter(~pl.col("is_assigned"))
        fitting = (
            pl.concat([voted, voted.with_columns(copy="name")])
            .unique([*KEY, "copy"])
            .join(seats, on=["copy", "batch"], suffix="_shown")
            .filter(pl.col("digest").is_null() | (pl.col("digest") == pl.col("digest_shown")))
            .filter(pl.struct(KEY).is_unique(), is_among("copy", self._known))
        )
        return pl.concat(table.select(*KEY, today="copy") for table in (names.filter("is_assigned"), fitting))

    def _tie(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """The ROW_NAMES of the mentions. A name keeps its earlier tie if it can, and is otherwise read as today's."""
        old_votes = pl.col("orphan").struct.field("votes")
        has_moved = (old_votes.list.len() > 0) & (old_votes.list.set_difference(VOTES).list.len() == 0)
        is_rewritten = SOURCE.is_in(self._find_rewritten(mentions).implode())
        earlier = pl.when(~is_rewritten).then(pl.coalesce("before", pl.when(has_moved).then("orphan")))
        ties = mentions.select(*KEY, "today", "votes", earlier.struct.field("copy", "digest"))

        digest = pl.col("digest")
        # Its row is still left out, or its number may have gone to another row.
        waits = is_among("digest", self._left_out["digest"]) | SOURCE.is_in(self._renumbered.implode())
        waiting = pl.when(waits).then(digest)
        copy = pl.coalesce("copy", _look_up(digest, self._by_digest), pl.when(waiting.is_null()).then("today"))
        unread = pl.when(pl.col("copy").is_null()).then(pl.coalesce(waiting, _look_up(NAME, self._left_out)))
        return ties.with_columns(copy).with_columns(digest=unread).select(ROW_NAMES.names())


def list_left_out(project: Project) -> pl.Series:
    """Return the names in the files that stand for a real row, which the cleaning stages leave out."""
    return read_state(project, "row_names", ROW_NAMES).drop_nulls("digest")["name"]


def _list_mentions(assignments: pl.DataFrame, votes: pl.DataFrame) -> pl.DataFrame:
    """What the files say under each KEY: whether it `is_assigned`, its `votes`, and the `digest` of the last one.

    An exported vote has a digest, which names the raw text that it was cast on.
    """
    vote = pl.concat_str("annotator", pl.col("choice").fill_null(""), separator="=")
    voted = votes.select(*KEY, "digest", votes=vote).group_by(KEY).agg(VOTES, pl.col("digest").last())
    assigned = assignments.select(*KEY, is_assigned=True)
    names = pl.concat([assigned, votes.select(*KEY, is_assigned=False)]).unique(KEY, keep="first", maintain_order=True)
    return add_columns(names, voted, KEY).with_columns(VOTES.fill_null([]))


def _count_shared(votes: pl.Expr) -> pl.Expr:
    return VOTES.list.set_intersection(votes).list.len().fill_null(0).cast(pl.Int64)


def _look_up(key: pl.Expr, pairs: pl.DataFrame) -> pl.Expr:
    """The value for each key in a table of keys and values, or null. If a key is there twice, the last one counts."""
    keys, values = pairs.unique(pairs.columns[0], keep="last")
    return key.replace_strict(keys, values, default=None, return_dtype=pl.String)


def _read_left_out_rows(project: Project, present: pl.Series) -> pl.DataFrame:
    """The `id` and `digest` of each row that was read, but was dropped or held before it got a lasting id."""
    if not locate_table(project, "extract", "items").exists():
        return pl.DataFrame(schema={"id": pl.String, "digest": pl.String})
    return scan_table(project, "extract").select("id", "digest").filter(~is_among("id", present)).collect()
