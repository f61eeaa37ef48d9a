"""Record and undo the coordinator's decisions. The next build acts on them."""

import sqlite3
from collections.abc import Iterable
from itertools import combinations
from time import time
from uuid import uuid4

from pipeline.annotation.cases import Copy
from pipeline.annotation.store.connection import Row, put_row, read_rows
from pipeline.duplicates import means_same
from schemas.errors import UserError
from schemas.profile import Profile
from schemas.tables import LETTERS
from schemas.vote import Edits, PairDecision, Ruling, write_edits

DECISIONS = """
SELECT decision, max(made_at) AS made_at, copy, NULL AS other, digest, choice, edits, note, NULL AS same
FROM rulings GROUP BY decision
UNION ALL SELECT decision, max(made_at), a, b, NULL, NULL, NULL, NULL, same FROM pairs GROUP BY decision
"""


def settle_case(store: sqlite3.Connection, case: list[Copy], ruling: Ruling) -> str:
    """Rule on the case through its first copy, in place of earlier rulings, and return the decision's name."""
    row, decision = case[0].row, uuid4().hex
    if ruling.digest != row["digest"]:
        raise UserError("The source has changed this item since the page was opened; reload the page.")
    edits = check_ruling(ruling, row) if ruling.choice else None
    store.executemany("DELETE FROM rulings WHERE copy = ?", ((copy.row["id"],) for copy in case))
    ruling = ruling.model_copy(update={"edits": edits, "decision": decision, "weighed": _list_weighed(case, ruling)})
    put_ruling(store, ruling)
    if ruling.choice is None:
        # A rejected item leaves before its twins are found, so each of them needs a ruling of its own.
        twins = {copy.row["item_id"]: copy.row for copy in case if copy.row["item_id"] != row["item_id"]}
        for twin in twins.values():
            source, _, source_id = twin["id"].partition(":")
            own = {"source": source, "source_id": source_id, "digest": twin["digest"], "edits": None}
            put_ruling(store, ruling.model_copy(update=own))
    return decision


def _list_weighed(case: list[Copy], ruling: Ruling) -> tuple[tuple[str, int, bool], ...]:
    keys = [(copy.row, copy.key) for copy in case if copy.key is not None]
    right = None
    if ruling.choice:
        keys.append((case[0].row, LETTERS.index(ruling.choice)))
        right = case[0].row["options"][keys[-1][1]]
    return tuple((row["digest"], key, row["options"][key] == right) for row, key in keys)


def check_ruling(ruling: Ruling, row: Row) -> Edits:
    """The edits that change something. They must leave a question that can be asked."""
    edits, options = ruling.edits or Edits(), dict(zip(LETTERS, row["options"], strict=False))
    if {ruling.choice, *edits.options} - set(options):
        raise UserError(f"This copy has options A to {max(options)} only.")
    texts = [edits.options.get(letter, text).strip() for letter, text in options.items()]  # type: ignore[call-overload]
    if "" in texts or (edits.question is not None and not edits.question.strip()):
        raise UserError("The question and its options cannot be empty.")
    if len(set(texts)) < len(texts):
        raise UserError("Two options are the same.")
    return Edits(
        question=edits.question if edits.question != row["question"] else None,
        options={letter: text for letter, text in edits.options.items() if text != options[letter]},
        subdomain=edits.subdomain if edits.subdomain != row["subdomain"] else None,
    )


def list_rivals(case: list[Copy], profile: Profile) -> list[tuple[str, str]]:
    """The pairs of copies that name different answers."""
    by_answer: dict[str, list[str]] = {}
    for copy in case:
        if copy.key is not None:
            by_answer.setdefault(copy.row["options"][copy.key], []).append(copy.row["id"])
    differing = (pair for pair in combinations(by_answer, 2) if not means_same(*pair, profile))
    return [(a, b) for one, other in differing for a in by_answer[one] for b in by_answer[other]]


def decide_pairs(store: sqlite3.Connection, pairs: Iterable[tuple[str, str]], same: bool) -> str:
    decision = uuid4().hex
    for a, b in pairs:
        put_pair(store, PairDecision(a=a, b=b, same=same, decision=decision))
    return decision


def put_ruling(store: sqlite3.Connection, ruling: Ruling, number: int | None = None) -> None:
    """Without a `number`, it outranks all earlier rulings."""
    stamp = _stamp(ruling.decision)
    put_row(store, "rulings", flatten_ruling(ruling) | stamp | {"number": number})
    for digest, key, upheld in ruling.weighed:
        put_row(store, "weighed", {"decision": stamp["decision"], "digest": digest, "claimed": key, "upheld": upheld})


def flatten_ruling(ruling: Ruling) -> Row:
    said = {"digest": ruling.digest, "choice": ruling.choice, "edits": write_edits(ruling.edits), "note": ruling.note}
    return {"copy": ruling.copy_id} | said


def put_pair(store: sqlite3.Connection, pair: PairDecision) -> None:
    a, b = sorted((pair.a, pair.b))
    put_row(store, "pairs", {"a": a, "b": b, "same": pair.same} | _stamp(pair.decision))


def _stamp(decision: str | None) -> Row:
    return {"decision": decision or uuid4().hex, "made_at": time()}


def undo(store: sqlite3.Connection, decision: str) -> None:
    for table in ("rulings", "weighed", "pairs", "lapsed_pairs"):
        store.execute(f"DELETE FROM {table} WHERE decision = ?", (decision,))


def count_decisions(store: sqlite3.Connection) -> int:
    counts = (store.execute(f"SELECT count(DISTINCT decision) FROM {table}") for table in ("rulings", "pairs"))
    return sum(count.fetchone()[0] for count in counts)


def list_decisions(store: sqlite3.Connection, skip: int, most: int) -> list[Row]:
    """The latest first. A decision on a pair has an `other` copy."""
    return read_rows(store, f"{DECISIONS} ORDER BY made_at DESC LIMIT ? OFFSET ?", (most, skip))
