"""Hold questions whose keys are put in doubt by the rest of their document."""

import re
from collections.abc import Sequence
from itertools import pairwise

from normalization.grammar.alphabets import fold_label
from normalization.grammar.option_labels import LabelGrammar
from pipeline.documents.cues import Cues, list_words
from pipeline.documents.drafts import Draft
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.lines import Link
from pipeline.documents.pieces import Piece

ENDS_IN_LABEL = re.compile(r"(?<!\w)[A-EА-Д]\W*$")
MAX_NOTE_CHARS = 200
# After the word "correct" or "key": " option is C." and " was changed to D".
THEN_LABEL = re.compile(r"(?:\s+[^\W\d]+){0,3}?\s*[:\s]\s*\(?([A-EА-Д])\)?\.?$")
# "C. Also D is accepted".
SECOND_LABEL = re.compile(r"\w[.,;)] \(?[^\W\d]{2,8} ([A-EА-Д])(?: [\w ]{1,20})?[.)]*")


def hold_if_keys_stand_above(drafts: Sequence[Draft], key_lines: KeyLines) -> None:
    """If a key line stands above the first question and none under the last, each may be the next question's."""
    if len(drafts) < 2 or not drafts[0].above or any(map(key_lines.is_key, drafts[-1].below)):
        return
    first = drafts[0].above[-1]
    keys = [piece for draft in drafts for piece in draft.below if key_lines.is_key(piece)]
    # Pages that were cut out of a longer paper also begin and end so, but their keys are close under the options.
    is_cut_out = first.is_printed and 2 * sum(piece.is_apart for piece in keys) < len(keys)
    if 0 < len(key_lines.find(first) or "") < 4 and 2 * len(keys) >= len(drafts) and not is_cut_out:
        for draft in drafts:
            draft.hold_key("its key line may stand above it; put each key under its own options")


def hold_pupils_answers(drafts: Sequence[Draft], key_lines: KeyLines, cues: Cues) -> None:
    """A printout of a finished test says "Your answer: B", which may well be wrong."""
    is_pupils = re.compile(rf"(?<!\w){list_words(cues.words.pupil)}(?!\w)", re.IGNORECASE).search
    for draft in drafts:
        leads = [re.split("[:：]", piece.text[:60])[0] for piece in draft.below if key_lines.is_key(piece)]
        if len(draft.evidence) == 1 and leads and all(is_pupils(one) and not cues.correct.search(one) for one in leads):
            draft.hold_key(f'"{leads[0].strip()}" may give what a pupil chose, and not the key')


def hold_corrected(drafts: Sequence[Draft], rest: Sequence[Piece], cues: Cues) -> None:
    """Hold a question that a note at the end gives a key for: "Correction: the answer to question 4 is C"."""
    named = set()
    for text in (piece.text for piece in rest if len(piece.text) <= MAX_NOTE_CHARS):
        if cues.answer.search(text) and ENDS_IN_LABEL.search(text):
            after = (re.match(r"\w{0,3}\W{0,3}(\d+)", text[word.end() :]) for word in cues.question.finditer(text))
            named |= {match[1] for match in after if match}
    for draft in drafts:
        if draft.number in named:
            draft.hold_key("a note at the end of the document may change its key")


def hold_second_keys(drafts: Sequence[Draft], key_lines: KeyLines, grammar: LabelGrammar, cues: Cues) -> None:
    """Hold a question whose key is followed by words that give another: "Revised answer: B", "so the key is C"."""
    shapes = grammar.alphabets.find_shapes
    is_negative = re.compile(rf"(?<!\w){list_words((*cues.words.negations, *cues.words.wrong))}(?!\w)", re.IGNORECASE)
    for draft in (draft for draft in drafts if draft.evidence and draft.below):
        keys = [key_lines.find(piece) for piece in draft.below]
        if (first := next((at for at, key in enumerate(keys) if key), None)) is None:
            continue
        key, places = keys[first] or "", draft.evidence[0].places
        is_own_text = any(draft.options[at][:8] in key for at in places)
        found = [None if is_own_text else SECOND_LABEL.fullmatch(key)]
        for text in (piece.text[-60:] for piece in draft.below[first + 1 : first + 10]):
            words = (*cues.correct.finditer(text), *cues.key_heading.finditer(text))
            found += [THEN_LABEL.match(text, word.end()) for word in words if not is_negative.search(text)]
        if named := shapes(fold_label(match[1]) for match in found if match):
            labels = shapes(map(fold_label, draft.labels))
            if any(label in named and place not in places for place, label in enumerate(labels)):
                draft.hold_key("the words after its key may name another option as right")


def hold_borrowed_keys(drafts: Sequence[Draft]) -> None:
    """Before a skipped number, a line under the last option may be the lost question, and the key may be its key."""
    for draft, after in pairwise(drafts):
        own, later = draft.number or "", after.number or ""
        if draft.below and own.isdecimal() and later.isdecimal() and int(later) == int(own) + 2:
            parts = draft.run.choices[-1].parts
            if parts[0].text and any(part.link is not Link.WRAPPED and part.text[:1].isupper() for part in parts[1:]):
                draft.hold_key("the line above its key may be a question that lost its number")
