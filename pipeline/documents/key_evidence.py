"""Decide a question's key from all that its document says: marks, styles, key lines and lists of keys."""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from normalization.grammar.option_labels import LabelGrammar
from pipeline.documents.cues import Cues, load_cues
from pipeline.documents.drafts import Draft, KeyEvidence
from pipeline.documents.key_joining import MAX_PAPERS, NumberedPaper, is_fit, join_keys
from pipeline.documents.key_lists import FEWEST_UNHEADED, KeyList, find_key_lists
from pipeline.documents.lines import Line
from pipeline.documents.pieces import make_pieces
from pipeline.documents.results import FoundQuestion
from pipeline.documents.runs import Choice, Run
from pipeline.documents.starts import Start
from pipeline.documents.written_keys import FoundKey, WrittenKeys
from schemas.profile import Profile
from schemas.tables import FIRST_IS_KEY

FIRST = FIRST_IS_KEY


def add_listed_keys(
    drafts: Sequence[Draft], lists: Sequence[KeyList], grammar: LabelGrammar, cues: Cues, *, is_key_file: bool
) -> None:
    """Add the keys of lists to the evidence. A question that a list should name and does not is held."""
    papers: list[NumberedPaper] = []
    members: list[list[Draft]] = []
    for draft in drafts:
        if not members or draft.paper != members[-1][0].paper:
            papers.append(NumberedPaper(draft.heading, draft.first_line))
            members.append([])
        papers[-1].numbers.append(draft.number)
        members[-1].append(draft)
    if not is_key_file:
        lists = [keys for keys in lists if not _answers_one_question(keys, drafts)]
    if not is_key_file and 2 * sum(bool(draft.evidence) for draft in drafts) > len(drafts):
        # Among questions that have their own keys, a short list answers a question of another kind.
        lists = [keys for keys in lists if any(is_fit(paper, keys) for paper in papers[:MAX_PAPERS])]
    for keys in lists if drafts and not is_key_file else ():
        if keys.first_line < drafts[0].first_line and len(lists) == 1 and len(keys.keys) < len(members[0]):
            for draft in (draft for draft in members[0] if not draft.evidence):
                draft.hold_key("the short list of keys above the questions may only show how to answer")
    found = []
    for paper, place, text, name in join_keys(papers, lists, cues, is_key_file=is_key_file):
        draft = members[paper][place]
        if text is not None:
            found.append(FoundKey(draft, text, name))
        elif not draft.evidence:
            draft.hold_key(name)
    WrittenKeys(grammar, cues).read(found, are_labels=not any(keys.has_texts for keys in lists))


def _answers_one_question(keys: KeyList, drafts: Sequence[Draft]) -> bool:
    """Whether a list is the key of the question above it, which asks to match pairs: "Answer: 1-C, 2-A, 3-B"."""
    if not keys.is_key_line or len(keys.keys) >= FEWEST_UNHEADED:
        return False
    above = bisect(drafts, keys.first_line, key=lambda draft: draft.first_line)
    if not above:
        return False
    draft = drafts[above - 1]
    return draft.number != list(keys.keys)[-1] or bool(re.search(r"\n1[.)]", draft.stem_text))


def add_key_file(drafts: Sequence[Draft], lines: Sequence[Line], grammar: LabelGrammar, cues: Cues) -> None:
    """Add the keys of a key file. If it has no list that we can read, hold each question that has no key."""
    lists = find_key_lists(make_pieces(lines, grammar.profile.pages.repairs), grammar, cues, is_key_file=True)[0]
    add_listed_keys(drafts, lists, grammar, cues, is_key_file=True)
    for draft in drafts if lines and not lists else ():
        if not draft.evidence:
            draft.hold_key("no list of keys was found in the key file")


def join_key_lines(questions: Sequence[FoundQuestion], lines: Sequence[Line], profile: Profile) -> None:
    """Give keys to questions that were read in another way, such as from a scan. `lines` are read as a key file.

    Each question needs its `number`, `paper` and `heading`. A key that it has already must agree with the list's.
    """
    drafts = []
    for question in questions:
        labels = question.labels if all(question.labels) else []
        choices = [Choice([], label=label) for label, _ in zip_longest(labels, question.options, fillvalue="")]
        draft = Draft(Run("pointed", 0, 0, choices), Start(0, 0, question.number, "", 0), options=question.options)
        draft.paper, draft.heading = question.paper, question.heading or ""
        draft.reason, draft.doubt = question.reason, question.doubt
        if question.number and not re.fullmatch(r"\d{1,6}(\.\d{1,3})*", question.number):
            draft.start = None
        if question.marked and question.key_evidence != FIRST:
            draft.evidence.append(KeyEvidence(question.key_evidence or "its own key", tuple(question.marked)))
        drafts.append(draft)
    add_key_file(drafts, lines, LabelGrammar(profile, any_letter=True), load_cues(profile.words))
    for question, draft in zip(questions, drafts, strict=True):
        if (key := weigh_evidence(draft, first_is_key=False)) or draft.doubt:
            question.marked, question.key_evidence = (list(key.places), key.name) if key else ([], None)
        question.reason, question.doubt = draft.reason, draft.doubt


def weigh_evidence(draft: Draft, *, first_is_key: bool) -> KeyEvidence | None:
    """Return the key if all the evidence agrees, and hold the question if it disagrees.

    With `first_is_key`, the first option is the key only if there is no evidence and no doubt.
    """
    if draft.evidence:
        first = draft.evidence[0]
        # A star on a second option may be a second key, though few questions have it in that place.
        for other in (*draft.evidence, *(hint for hint in draft.hints if hint.is_typed and hint.places)):
            if other.places != first.places:
                draft.hold_key(
                    f"{first.name} gives {_name(first, draft)}, but {other.name} gives {_name(other, draft)}"
                )
                return None
        return KeyEvidence(" and ".join(dict.fromkeys(one.name for one in draft.evidence)), first.places)
    for hint in draft.hints:
        # Annotators would see a typed mark, and take it for the key.
        if not hint.places:
            draft.hold_key(f'{hint.name} may give its key; if so, begin it with "Answer:"')
        elif (first_is_key and hint.places != (0,)) or (hint.is_typed and not first_is_key):
            draft.hold_key(f"{hint.name} may mark {_name(hint, draft)} as right, but few questions are marked so")
    return KeyEvidence(FIRST, (0,)) if first_is_key and not draft.doubt else None


def find_sign_of_first(drafts: Sequence[Draft]) -> str | None:
    """Why the first option may always be the right one, in a document where nothing points to another."""
    if not drafts or any(draft.evidence for draft in drafts):
        return None
    if sum(any(hint.places != (0,) for hint in draft.hints) for draft in drafts) > len(drafts) / 20:
        return None
    if all(draft.run.kind == "tag" for draft in drafts):
        return "banks with <variant> tags usually list the right option first"
    # Authors write the right option with more care, so it is the longest more often than by chance.
    longest = Counter(max(reversed(range(len(d.options))), key=lambda at: len(d.options[at])) for d in drafts)
    others = max((count for place, count in longest.items() if place), default=0)
    if longest[0] - others > 3 * math.sqrt(longest[0] + others):
        return "its first option is the longest far more often than any other, as right options tend to be"
    return None


def _name(evidence: KeyEvidence, draft: Draft) -> str:
    names = [draft.run.choices[place].label or str(place + 1) for place in evidence.places]
    return f"option{'s' * (len(names) > 1)} {', '.join(names)}"
