"""Find which elements of a page belong to which question."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pipeline.sources.site.settings import Selectors, split_attribute
from pipeline.web.formulas import read_formula
from schemas.errors import UserError

# A heading above several questions applies to all of them.
HEADINGS = ("subject", "level")


@dataclass
class QuestionBlock:
    """The elements of one question, by the name of their selector."""

    item: LexborNode | None = None
    # A selector's name -> what it matches here.
    parts: dict[str, list[LexborNode]] = field(default_factory=lambda: defaultdict(list))
    # The headings that were last met before it.
    above: dict[str, list[LexborNode]] = field(default_factory=dict)
    # Whether a picture stands between the question and its options.
    pictured: bool = False


def list_ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The element itself, then each around it."""
    current: LexborNode | None = node
    while current is not None:
        yield current
        current = current.parent


def find_blocks(tree: LexborHTMLParser, selectors: Selectors, removed: set[int]) -> list[QuestionBlock]:
    """A block for each question of a page."""
    given = {name: split_attribute(css)[0] for name, css in selectors if name not in ("correct", "remove")}
    wanted = {name: css for name, css in given.items() if css} | {"picture": "img"}
    roles: dict[int, set[str]] = defaultdict(set)
    for name, css in wanted.items():
        for node in tree.css(css):
            roles[node.mem_id].add(name)
    blocks: list[QuestionBlock] = []
    by_item: dict[int, QuestionBlock] = {}
    above: dict[str, list[LexborNode]] = {}
    # One query for all of them gives the elements in the page's order.
    for key, node in {node.mem_id: node for node in tree.css(", ".join(wanted.values()))}.items():
        names = roles[key]
        around = [other.mem_id for other in list_ancestors(node)] if removed or selectors.item else []
        if not removed.isdisjoint(around):
            names = names - {"item", "question", "options", "picture"}
        if ("item" if selectors.item else "question") in names:
            blocks.append(by_item.setdefault(key, QuestionBlock(node)))
        if selectors.item:
            block = next((by_item[other] for other in around if other in by_item), None)
        else:
            block = blocks[-1] if blocks else None
        for name in names:
            if name in HEADINGS and not (block and selectors.item):
                above[name] = [node]
            elif block:
                block.parts[name].append(node)
            elif not selectors.item and name not in ("options", "picture"):
                # Each question would get the next one's key or id.
                raise UserError(f"selectors.{name} matches before the first question; set selectors.item.")
        if block and "picture" in names and block.parts["question"] and not block.parts["options"]:
            block.pictured |= not _is_inside(node, block.parts["question"][-1]) and read_formula(node) is None
        if block and "question" in names:
            block.above = dict(above)
    for block in blocks:
        block.parts |= {name: nodes for name, nodes in block.above.items() if not block.parts[name]}
        block.parts["options"] = _keep_outermost(block.parts["options"])
        if not selectors.item:
            block.parts["options"] = _keep_near(block.parts["question"][0], block.parts["options"])
    # An item with nothing of a question in it is a wrapper or an advertisement.
    return [block for block in blocks if block.parts["question"] or block.parts["options"]]


def _is_inside(node: LexborNode, outer: LexborNode) -> bool:
    return any(other.mem_id == outer.mem_id for other in list_ancestors(node))


def _keep_outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    kept: list[LexborNode] = []
    for node in nodes:
        if not (kept and _is_inside(node, kept[-1])):
            kept.append(node)
    return kept


def _keep_near(question: LexborNode, options: list[LexborNode]) -> list[LexborNode]:
    """Keep the last question of a page from taking the footer's list for more options."""
    if not options:
        return []
    around = {node.mem_id for node in list_ancestors(question)}
    shared = next(node for node in list_ancestors(options[0]) if node.mem_id in around)
    return [option for option in options if _is_inside(option, shared)]
