"""The coordinator's list of possible duplicates, the page of one pair, and the decisions that they send."""

from dataclasses import replace
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Body, Response

from pipeline.annotation import decisions
from pipeline.annotation.app.desk import DecisionReply, Desk, Position, Searched, open_desk, turn_to
from pipeline.annotation.app.site import Coordinator
from pipeline.annotation.pairs import Pair, read_pair
from pipeline.annotation.search import Search
from pipeline.annotation.store.connection import Store, open_store
from pipeline.tables.groups import is_among
from schemas.errors import UserError
from schemas.vote import PairDecision, Text

router = APIRouter()

PAIRS_ON_A_PAGE = 20


class SentPair(PairDecision):
    """A decision on a pair as a page sends it. `seen` names the decisions that the page showed."""

    seen: Text = ""
    confirmed: bool = False


SentPairs = Annotated[list[SentPair], Body(embed=True, min_length=1, max_length=PAIRS_ON_A_PAGE)]


@router.get("/duplicates")
def show_duplicates(visit: Coordinator, search: Searched, at: Position = 0) -> Response:
    """A page of the undecided pairs."""
    desk = open_desk(visit)
    found = _search_pairs(desk, search)
    paging = turn_to(at, found, PAIRS_ON_A_PAGE)
    with open_store(visit.project) as store:
        pairs = _read_pairs(store, desk, paging.cut(found).select("a", "b").rows())
    judged = desk.advice.keep_judged(found).height
    return desk.render("duplicates.html", search, pairs=pairs, paging=paging, judged=judged)


@router.get("/verdicts")
def show_verdicts(visit: Coordinator, search: Searched, at: Position = 0) -> Response:
    """A page of the undecided pairs that a model has judged, to be confirmed at once."""
    desk = open_desk(visit)
    found = desk.advice.keep_judged(_search_pairs(desk, search))
    paging = turn_to(at, found, PAIRS_ON_A_PAGE)
    with open_store(visit.project) as store:
        pairs = _read_pairs(store, desk, paging.cut(found).rows())
    return desk.render("verdicts.html", search, pairs=pairs, paging=paging)


@router.get("/pair")
def show_pair(visit: Coordinator, search: Searched, a: str = "", b: str = "", at: Position = 0) -> Response:
    """The pair of `a` and `b`, or else the one at a position in the list, which the next takes once it is decided."""
    desk = open_desk(visit)
    found = _search_pairs(desk, search)
    position = found.select((pl.col("a") == a) & (pl.col("b") == b) | (pl.col("a") == b) & (pl.col("b") == a))
    if found.is_empty() and not (a and b):
        return show_duplicates(visit, search)
    place = position.to_series().index_of(True) if a and b else at % found.height
    ids = (a, b) if place is None else found.select("a", "b").row(place)
    with open_store(visit.project) as store:
        [pair] = _read_pairs(store, desk, [ids])
        decided = decisions.list_decided_pairs(store, pair.ends)
    return desk.render("pair.html", search, pair=pair, decided=decided, at=place, total=found.height)


def _search_pairs(desk: Desk, search: Search) -> pl.DataFrame:
    """The undecided pairs in which any copy of either item matches the search."""
    if search == Search():
        return desk.pairs
    found = desk.find(search, pl.concat([desk.pairs["a_case"], desk.pairs["b_case"]]))
    return desk.pairs.filter(found.head(desk.pairs.height) | found.tail(desk.pairs.height))


def _read_pairs(store: Store, desk: Desk, pairs: list[tuple[str, str]]) -> list[Pair]:
    # Looking for each copy among all of a large build's would be slow.
    copies = desk.build.copies
    cases = copies.filter(pl.col("id").is_in([copy for pair in pairs for copy in pair]))["case"]
    build = replace(desk.build, copies=copies.filter(is_among("case", cases)))
    open_cases = desk.cases.filter(is_among("case", cases))
    return [read_pair(store, build, open_cases, desk.advice, ids, desk.visit.project.profile) for ids in pairs]


@router.post("/pair")
def take_pair(visit: Coordinator, sent: SentPair) -> DecisionReply:
    """Say whether two items are one question. If that costs the release an item, ask first."""
    desk = open_desk(visit)
    with visit.site.write() as store:
        [pair] = _read_pairs(store, desk, [(sent.a, sent.b)])
        _check_pair(store, desk, pair, sent)
        if sent.same and pair.warning and not sent.confirmed:
            return DecisionReply(ask=f"{pair.warning} Are they one question?")
        name = decisions.decide_pairs(store, [(sent.a, sent.b)], sent.same)
    return DecisionReply(decisions.describe_decision(sent, desk.build), name)


@router.post("/verdicts")
def take_verdicts(visit: Coordinator, pairs: SentPairs) -> DecisionReply:
    """Decide a page of pairs: all of them, or none. Each is a decision of its own in the list."""
    desk = open_desk(visit)
    with visit.site.write() as store:
        for pair, sent in zip(_read_pairs(store, desk, [(one.a, one.b) for one in pairs]), pairs, strict=True):
            _check_pair(store, desk, pair, sent)
            if sent.same and pair.warning:
                raise UserError(f"Nothing was saved. {pair.warning} Reload the page.")
        names = [decisions.decide_pairs(store, [(sent.a, sent.b)], sent.same) for sent in pairs]
    same = sum(sent.same for sent in pairs)
    return DecisionReply(f"Pairs decided: {same} the same, {len(pairs) - same} different.", " ".join(names))


def _check_pair(store: Store, desk: Desk, pair: Pair, sent: SentPair) -> None:
    if sent.a == sent.b:
        raise UserError("A pair needs two copies.")
    decisions.refuse_unseen(store, pair.copies, sent.seen, desk.build)
    if not sent.same:
        decisions.refuse_identical([pair.ends], desk.visit.project.profile)
