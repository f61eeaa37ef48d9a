"""Collect each item's evidence: find today's copy for every ballot and ruling, wherever its row has moved."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import polars as pl

from pipeline.annotation.ballots import HAS_OBJECTION, VERDICT, either, find_choice, find_position, find_voted
from pipeline.annotation.item_evidence import (
    CLAIMS,
    Ballot,
    CopyEvidence,
    EarlierWork,
    Edit,
    ItemEvidence,
    KeyPosition,
    PlacedRuling,
)
from pipeline.identity.register import Home, Register, count_options, read_texts
from pipeline.project import Project
from pipeline.tables.groups import HAS_TRUSTED_KEY, any_copy, is_among

# Work on the `copy` can speak against a key of the row with the `lasting_id`.
LINKS = pl.Schema({"copy": pl.String, "lasting_id": pl.String})


@dataclass(frozen=True)
class Work:
    """What people have done, as the store gives it, and what the assign stage decided."""

    ballots: pl.DataFrame
    rulings: pl.DataFrame
    weighed: pl.DataFrame
    # The lasting ids of the copies that cannot be shown without their key.
    key_shows: pl.Series
    # The `second_votes.PLAN`, which says where a first vote is enough.
    second_votes: pl.DataFrame


@dataclass(frozen=True)
class GatheredEvidence:
    """The items that need a decision. An item with one trusted key, and nothing else, needs none."""

    items: list[ItemEvidence]
    # `question` and `options` of the gathered rows, then of the earlier texts. A `KeyPosition` points into it.
    texts: pl.DataFrame
    # The keys that lost to a ruling whose own copy has since changed or gone, as CLAIMS.
    overruled: set[int]


class Gatherer:
    """Attaches people's work to today's rows. Items do not depend on each other, so a few can be gathered alone."""

    def __init__(self, rows: pl.DataFrame, work: Work, register: Register, project: Project) -> None:
        """`rows` are all of today's rows."""
        self._work, self._register = work, register
        sizes = count_options(project)
        self._ballots = _tabulate_ballots(work, sizes)
        self._rulings, self._overruled = _list_rulings(work, rows, sizes, register)
        links = pl.DataFrame(list(dict.fromkeys(register.list_links())), LINKS, orient="row")
        self._links = links.filter(is_among("copy", self._ballots["copy"]) | pl.col("copy").is_in([*self._rulings]))
        self._earlier_texts = read_texts(project, self._links["copy"])
        own = self._ballots.select("copy", lasting_id=register.follow(pl.col("copy")))
        # Each ballot's `copy`, with the `lasting_id` of every row that it speaks to.
        self._reach = pl.concat([own, self._links]).drop_nulls()

    def digest_ballots(self) -> pl.DataFrame:
        """Return the `lasting_id` of each row that ballots speak to, and a hash of those `ballots` in their order."""
        hashes = self._ballots.select("copy", ballots=pl.struct(pl.all()).hash())
        reached = self._reach.join(hashes, on="copy", maintain_order="left")
        return reached.group_by("lasting_id").agg("ballots").with_columns(pl.col("ballots").hash())

    def gather_evidence(self, rows: pl.DataFrame) -> GatheredEvidence:
        """Return the evidence on some items. `rows` must have all copies of each."""
        register, rulings, is_wanted = self._register, self._rulings, is_among("lasting_id", rows["lasting_id"])
        ballots = dict(_list_ballots(self._ballots.filter(is_among("copy", self._reach.filter(is_wanted)["copy"]))))
        links = self._links.filter(is_wanted).rows()
        rows = rows.with_columns(claims=CLAIMS if self._work.rulings.height else pl.lit(None, pl.List(pl.UInt64)))

        worked = pl.Series([*ballots, *rulings, *(present for _, present in links)], dtype=pl.String)
        has_lost = pl.col("claims").list.get("answer").is_in(pl.Series([*self._overruled], dtype=pl.UInt64).implode())
        has_work = is_among("lasting_id", register.find_homes(worked)) | has_lost
        items, copies = _list_items(rows, has_work, self._work.key_shows)

        for name, ballot in ballots.items():
            if (home := register.find_home(name)) and home.copy in copies:
                copies[home.copy].ballots.append(_move_ballot(ballot, home))
        for name, ruling in rulings.items():
            home = register.find_home(name)
            if home and home.copy in copies and (ruling.answer is None or home.move(ruling.answer) is not None):
                edit = ruling.edit and _move_edit(ruling.edit, home)
                copies[home.copy].ruling = replace(ruling, answer=home.move(ruling.answer), edit=edit)
                items[home.copy].ruled = copies[home.copy]

        earlier = self._earlier_texts.filter(pl.col("lasting_id").is_in([name for name, _ in links]))
        places = {name: rows.height + place for place, name in enumerate(earlier["lasting_id"])}
        # In the order of the rulings, so that the latest comes last.
        for name, present in sorted(links, key=lambda link: rulings[link[0]].number if link[0] in rulings else 0):
            home = register.find_home(name)
            if present in copies and not (home and items.get(home.copy) is items[present]):
                said = _recall(copies[present].row, places.get(name), ballots.get(name), rulings.get(name))
                items[present].earlier.append(said)
        texts = pl.concat([table.select("question", "options") for table in (rows, earlier)])
        return GatheredEvidence(list({id(item): item for item in items.values()}.values()), texts, self._overruled)


def _list_items(
    rows: pl.DataFrame, has_work: pl.Expr, key_shows: pl.Series
) -> tuple[dict[str, ItemEvidence], dict[str, CopyEvidence]]:
    """The item and the copy for each lasting id, without the items that need no decision."""
    table = (
        rows.with_row_index("row")
        .filter(any_copy(has_work | ~HAS_TRUSTED_KEY | pl.col("item_id").is_duplicated()))
        .with_columns(source_key="answer", is_trusted=HAS_TRUSTED_KEY, shows_key=is_among("lasting_id", key_shows))
        .select("item_id", "row", "lasting_id", "source_key", "is_trusted", "shows_key", "claims")
    )
    groups: dict[str, ItemEvidence] = defaultdict(lambda: ItemEvidence([]))
    items, copies = {}, {}
    for item_id, *fields in table.iter_rows():
        copy = CopyEvidence(*fields)
        groups[item_id].copies.append(copy)
        items[copy.lasting_id], copies[copy.lasting_id] = groups[item_id], copy
    return items, copies


def _keep_own_texts(work: pl.DataFrame, sizes: pl.DataFrame) -> pl.DataFrame:
    """The work on registered copies, with their `size`. An import may have brought work on a text that is unknown."""
    known = work.join(sizes, on="copy", maintain_order="left")
    return known.filter(pl.col("digest").is_null() | pl.col("digests").list.contains(pl.col("digest")))


def _tabulate_ballots(work: Work, sizes: pl.DataFrame) -> pl.DataFrame:
    """The `copy` of each ballot that has a vote, and all that a `Ballot` is made from."""
    ballots = work.ballots.join(work.second_votes.select("copy", "assisted"), "copy", "left", maintain_order="left")
    # The annotator may have changed the vote since the plan was made.
    is_assisted = (VERDICT == "single") & (pl.col("assisted") == find_choice("first")) & ~pl.col("first_flagged")
    voted = pl.when(is_assisted).then("assisted").otherwise(find_voted())
    # The store knows how many options a copy has only if the app shows it.
    is_past_the_options = (voted >= pl.col("size")).fill_null(False)
    return _keep_own_texts(ballots.drop_nulls("verdict"), sizes).select(
        "copy",
        pl.when(is_past_the_options).then(pl.lit("invalid")).otherwise(VERDICT).alias("verdict"),
        pl.concat_str(either("choice").fill_null("none"), separator=" and ").alias("choices"),
        pl.when(~is_past_the_options).then(voted).alias("voted"),
        is_assisted.fill_null(False).alias("is_assisted"),
        HAS_OBJECTION.fill_null(False).alias("objects"),
        "positions",
        either("edits"),
    )


def _list_ballots(table: pl.DataFrame) -> Iterator[tuple[str, Ballot]]:
    for copy, verdict, choices, position, assisted, objects, positions, *written in table.iter_rows():
        edits = [Edit(text, positions) for text in written if text]
        yield copy, Ballot(verdict, choices, position, assisted, objects, edits)


def _list_rulings(
    work: Work, rows: pl.DataFrame, sizes: pl.DataFrame, register: Register
) -> tuple[dict[str, PlacedRuling], set[int]]:
    """The rulings by copy, the latest last, and the keys that lost to a ruling that no longer applies."""
    weighed: dict[str, list[int]] = {decision: [] for decision in work.weighed["decision"]}
    overruled: dict[str, list[int]] = defaultdict(list)
    keys = work.weighed.join(register.list_digests(work.weighed["digest"]), on="digest")
    homes = rows.filter(is_among("lasting_id", register.find_homes(keys["lasting_id"])))
    claims: dict[str, dict[int | None, int]] = {
        copy: dict(enumerate(numbers)) for copy, numbers in homes.select("lasting_id", CLAIMS).iter_rows()
    }
    for decision, copy, claimed, upheld in keys.select("decision", "lasting_id", "claimed", "upheld").iter_rows():
        if (home := register.find_home(copy)) and (claim := claims.get(home.copy, {}).get(home.move(claimed))):
            weighed[decision].append(claim)
            if not upheld:
                overruled[decision].append(claim)

    table = _keep_own_texts(work.rulings, sizes).with_columns(answer=find_position(pl.col("choice")))
    # An imported ruling may name a letter past the options. It then settles nothing.
    table = table.filter((pl.col("answer") < pl.col("size")).fill_null(True))
    rulings, standing = {}, set()
    for copy, number, answer, edits, decision in table.select("copy", "number", "answer", "edits", "decision").rows():
        seen = sorted(weighed[decision]) if decision in weighed else None
        rulings[copy] = PlacedRuling(number, answer, Edit(edits, None) if edits else None, seen)
        if register.find_home(copy):
            standing.add(number)
    lapsed = work.rulings.filter(~pl.col("number").is_in(list(standing)))["decision"]
    return rulings, {claim for decision in lapsed for claim in overruled[decision]}


def _move_ballot(ballot: Ballot, home: Home) -> Ballot:
    if home.positions is None:
        return ballot
    voted = home.move(ballot.voted)
    verdict = "invalid" if voted is None and ballot.voted is not None else ballot.verdict
    return replace(ballot, verdict=verdict, voted=voted, edits=[_move_edit(edit, home) for edit in ballot.edits])


def _move_edit(edit: Edit, home: Home) -> Edit:
    return edit._replace(positions=home.positions if edit.positions is None else [*map(home.move, edit.positions)])


def _recall(row: int, text: int | None, ballot: Ballot | None, ruling: PlacedRuling | None) -> EarlierWork:
    """What was said about the earlier text at place `text`, which is None if it was not kept."""
    if ruling:
        position, objection = ruling.answer, "it was rejected before it changed" if ruling.answer is None else None
    else:
        assert ballot
        position, objection = ballot.voted, "it was flagged before it changed" if ballot.objects else None
    key = None if text is None or position is None else KeyPosition(text, position)
    return EarlierWork(row, key, objection, is_ruling=ruling is not None)
