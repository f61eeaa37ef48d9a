"""Match today's rows with the register, and give each row its lasting id.

A row takes over a registered copy that has, in this order: the same raw text, the same cleaned text, or the same
text with more clutter. Each copy goes to one row. A copy that no row takes over is gone, and the register notes
where its work belongs now.
"""

from collections import defaultdict, deque
from dataclasses import dataclass, field

import polars as pl

from normalization.options import names_an_option, names_other_options, points_upward
from pipeline.cleaning.chain import clean_text
from pipeline.duplicates import group_exact
from pipeline.identity.fellows import find_fellows
from pipeline.identity.likeness import CopyWording, WordingIndex, find_rewording
from pipeline.identity.register import COPIES
from pipeline.identity.stripped import ClutterCheck
from pipeline.project import Project
from pipeline.sources.rows import make_lists
from pipeline.tables.groups import any_copy, is_among
from pipeline.tables.state import read_state, write_state
from schemas.profile import Profile

Positions = list[int | None]
TEXT = ("question", "options")


@dataclass
class Successors:
    """The rows that registered copies have become. A copy is named by its `age`, and a row by its `place`."""

    taken_over: dict[int, int] = field(default_factory=dict)
    twins: dict[int, tuple[int, Positions]] = field(default_factory=dict)
    reworded: dict[int, int] = field(default_factory=dict)


def give_lasting_ids(items: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Add `lasting_id`, put the oldest copy first, and bring the register up to date."""
    stored = read_state(project, "copies", COPIES)
    known = stored.with_row_index("age")
    rows = items.select("id", "digest", *TEXT).with_row_index("place")
    ages = _match_raw_texts(rows, known)

    left = known.filter(~is_among("age", ages.drop_nulls()))
    found = _match_texts(
        _borrow_texts(left, rows).drop_nulls(TEXT), rows.with_columns(is_new=ages.is_null()), project.profile
    )
    if found.taken_over:
        ages.scatter(list(found.taken_over.values()), list(found.taken_over))

    present = _list_present(rows.with_columns(age=ages), known)
    gone = _list_gone(left.filter(~is_among("age", ages.drop_nulls())), found, present["lasting_id"], project)
    register = pl.concat([present, gone], how="diagonal").sort("age").select(COPIES.names()).cast(COPIES)
    if not register.equals(stored):
        write_state(project, "copies", register)
    return items.with_columns(present["lasting_id"])[present["age"].arg_sort()]


def _match_raw_texts(rows: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    """For each row, the age of the copy with its raw text. Among several, one with the row's id or number wins."""
    ages = pl.repeat(None, rows.height, dtype=pl.UInt32, eager=True)
    new = rows.select("place", "id", "digest")
    old = known.sort("gone", maintain_order=True).select("age", "id", digest="digests").explode("digest")
    old = old.unique(["age", "digest"], maintain_order=True)
    for name in (
        pl.col("id"),
        pl.col("id").str.replace("^[^:]*:", ""),
        pl.col("id").str.extract("^([^:]*)"),
        pl.lit(""),
    ):
        if new.is_empty() or old.is_empty():
            break
        # Equal rows are paired in their order.
        turn = pl.int_range(pl.len()).over("digest", "name")
        sides = [side.with_columns(name=name).with_columns(turn=turn) for side in (new, old)]
        pairs = sides[0].join(sides[1], on=["digest", "name", "turn"], maintain_order="left")
        pairs = pairs.filter(pl.col("age").is_first_distinct())
        ages.scatter(pairs["place"], pairs["age"])
        new, old = new.filter(~is_among("place", pairs["place"])), old.filter(~is_among("age", pairs["age"]))
    return ages


def _borrow_texts(left: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Give each copy in `left` the cleaned text of today's row with the same raw text, if there is one."""
    left = left.with_columns(digest=pl.col("digests").list.first())
    same = rows.filter(is_among("digest", left["digest"])).unique("digest")
    return left.update(same.select("digest", *TEXT), on="digest", maintain_order="left")


def _match_texts(left: pl.DataFrame, rows: pl.DataFrame, profile: Profile) -> Successors:
    """Find the rows for the copies whose raw text no row has."""
    found = Successors()
    if left.is_empty():
        return found
    # The cleaning rules may have changed since the text was stored.
    left = clean_text(left.sort("gone", maintain_order=True), profile)
    _match_cleaned_texts(left, rows, profile, found)

    # A copy that has a twin in another source may still have been reworded in its own.
    left = left.filter(~pl.col("age").is_in([*found.taken_over]))
    taken = [*found.taken_over.values(), *(place for place, _ in found.twins.values())]
    new = rows.filter("is_new", ~pl.col("place").is_in(taken))
    if left.height and new.height:
        index = WordingIndex(_list_wordings(new, "place", profile))
        _match_changed_texts(_list_wordings(left, "age", profile), index, profile, found)
    return found


def _depends_on_order(profile: Profile) -> pl.Expr:
    points = names_other_options(pl.element(), profile) | points_upward(pl.element(), profile)
    return (pl.col("options").list.eval(points).list.any() | names_an_option(pl.col("question"), profile)).alias(
        "order"
    )


def _list_wordings(table: pl.DataFrame, place: str, profile: Profile) -> list[CopyWording]:
    return [CopyWording(*row) for row in table.select(place, "id", *TEXT, _depends_on_order(profile)).iter_rows()]


def _match_cleaned_texts(left: pl.DataFrame, rows: pl.DataFrame, profile: Profile, found: Successors) -> None:
    both = pl.concat([rows, left.select("age", "id", *TEXT)], how="diagonal").with_columns(row_id="id")
    both = group_exact(both.with_columns(id=pl.int_range(pl.len()).cast(pl.String)), profile).with_columns(id="row_id")
    both = both.filter(any_copy(pl.col("age").is_not_null()), any_copy(pl.col("place").is_not_null()))

    # Rows that can take a copy over, by their text, and the row that serves each text as a twin.
    free: dict[tuple[str, ...], deque[int]] = defaultdict(deque)
    twins: dict[tuple[str, ...], tuple[int, list[str]]] = {}
    columns = ("item_id", "place", "is_new", "age", "options", _depends_on_order(profile))
    for group, place, is_new, age, options, depends_on_order in both.select(columns).iter_rows():
        text = (group, *options)
        any_order = text if depends_on_order else (group,)
        if place is not None:
            twins.setdefault(any_order, (place, options))
            if is_new:
                free[text].append(place)
        elif free[text]:
            found.taken_over[age] = free[text].popleft()
        elif any_order in twins:
            place, now = twins[any_order]
            if set(options) == set(now):
                found.twins[age] = place, [now.index(option) for option in options]


def _match_changed_texts(left: list[CopyWording], index: WordingIndex, profile: Profile, found: Successors) -> None:
    clutter, taken = ClutterCheck(profile), set(found.taken_over.values())
    for old in left:
        candidates = index.propose(old)
        for new in candidates:
            positions = _place_options(old, new, clutter)
            if positions == [*range(len(new.options))] and new.place not in taken:
                found.taken_over[old.place] = new.place
                taken.add(new.place)
                break
            if positions:
                found.twins.setdefault(old.place, (new.place, positions))
        else:
            if reworded := find_rewording(old, candidates):
                found.reworded[old.place] = reworded.place
    # A row that is one copy with less clutter is not also the rewording of its neighbour.
    found.reworded = {age: place for age, place in found.reworded.items() if place not in taken}


def _place_options(old: CopyWording, new: CopyWording, clutter: ClutterCheck) -> Positions | None:
    positions = clutter.place_options(old.question, old.options, new.question, new.options)
    is_in_order = positions and positions[: len(new.options)] == [*range(len(new.options))]
    return positions if is_in_order or not new.depends_on_order else None


def _list_present(rows: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """The register's entries for today's rows, in the order of the rows."""
    rows = rows.join(known.select("age", "lasting_id", "digests"), on="age", how="left", maintain_order="left")
    is_new = pl.col("age").is_null()
    renamed = rename_clashes(rows.filter(is_new)["id"], known["lasting_id"])
    digests = pl.concat_list("digest", pl.col("digests").fill_null([])).list.unique(maintain_order=True)
    return rows.select(
        "id",
        *TEXT,
        age=pl.coalesce("age", is_new.cum_sum() + known.height - 1).cast(pl.UInt32),
        lasting_id=pl.coalesce("lasting_id", pl.col("id").replace(renamed)),
        digests=digests,
        gone=False,
    )


def _list_gone(left: pl.DataFrame, found: Successors, lasting_ids: pl.Series, project: Project) -> pl.DataFrame:
    """The register's entries for the other copies. What an earlier build noted stays, unless this one knows better."""
    if left.is_empty():
        return left
    ages = left["age"].to_list()
    twins = [found.twins.get(age, (None, None)) for age in ages]
    twin = lasting_ids.gather(pl.Series([place for place, _ in twins], dtype=pl.UInt32))
    reworded = lasting_ids.gather(pl.Series([found.reworded.get(age) for age in ages], dtype=pl.UInt32))
    left = left.update(find_fellows(left.filter(~pl.col("gone"))["lasting_id"], project), on="lasting_id")
    return left.with_columns(
        gone=True,
        twin=pl.coalesce(twin, "twin"),
        positions=pl.coalesce(make_lists([positions for _, positions in twins], pl.List(pl.Int32)), "positions"),
        # The upgrade from format 1 takes any new text under an old id for a rewording. A first twin corrects that.
        reworded_as=pl.coalesce(pl.when(pl.col("twin").is_not_null() | twin.is_null()).then("reworded_as"), reworded),
    )


def rename_clashes(wanted: pl.Series, taken: pl.Series) -> dict[str, str]:
    """Return a free name, such as "quiz:17~2", for each wanted name that is taken."""
    clashes = wanted.filter(wanted.is_in(taken.implode())).unique(maintain_order=True)
    used = {*taken, *wanted} if len(clashes) else set()
    names = {}
    for name in clashes:
        number = 2
        while f"{name}~{number}" in used:
            number += 1
        names[name] = f"{name}~{number}"
    return names
