"""Hold the questions without a key where their document speaks against `answer = "first"`."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.documents.cues import Cues, list_words
from pipeline.documents.drafts import Draft
from pipeline.documents.pieces import Piece
from pipeline.documents.runs import find_usual_size

# A number or a capital, as the entries of a list of keys have them.
ENTRY = re.compile(r"\d+|(?<![a-zа-я])[A-EА-Д](?=[A-EА-Д]*\b)")
ENOUGH_ENTRIES = 10
# Words after the sign that ends a stem.
AFTER_STEM = re.compile(r"[?:]\s+\w[^?:]*(?<![?:…])$")
ENDS_IN_LATER_LABEL = re.compile(r"(?<!\w)[B-EБ-Д]\W*$")
MAX_RULE_CHARS = 150


def hold_keyless_if_first_is_wrong(drafts: Sequence[Draft], rest: Sequence[Piece], cues: Cues) -> None:
    """Hold the questions without a key where `answer = "first"` seems wrong. `rest` is the text after the last."""
    if drafts and _has_unread_list([*drafts[-1].below, *rest], len(drafts), cues):
        _hold_keyless(drafts, 'the text at the end may be a list of keys, so answer = "first" does not apply')
    if drafts and _names_later_option([*drafts[0].above, *rest], cues):
        _hold_keyless(drafts, 'a sentence may call a later option right, so answer = "first" does not apply')
    noted = list(filter(_has_note, drafts))
    _hold_keyless(noted, 'hidden text or a note may give its key, so answer = "first" does not apply')
    if sum(map(_has_odd_look, drafts)) > max(1, len(drafts) / 4):
        _hold_keyless(drafts, 'a size or a font may mark the keys, so answer = "first" does not apply')
    usual = find_usual_size(len(draft.options) for draft in drafts)
    short = [draft for draft in drafts if len(draft.options) < usual and AFTER_STEM.search(draft.stem_text[-200:])]
    _hold_keyless(short, "it has fewer options than most, and the first may have run into its stem")
    # A bank with <variant> tags is often pasted into one file with questions that have keys.
    for is_tagged in (True, False):
        own = [draft for draft in drafts if (draft.run.kind == "tag") == is_tagged]
        if sum(map(_points_elsewhere, own)) > max(1, len(own) / 4):
            _hold_keyless(own, 'it shows no key, and the other questions show that answer = "first" is wrong here')


def _hold_keyless(drafts: Sequence[Draft], doubt: str) -> None:
    for draft in drafts:
        if not draft.evidence:
            draft.hold_key(doubt)


def _points_elsewhere(draft: Draft) -> bool:
    """Whether a key, a hint or a lone word in capitals points to another option than the first."""
    capitals = [place for place, option in enumerate(draft.options) if option.isupper()]
    is_shouted = len(capitals) == 1 and capitals != [0] and bool(re.search(r"[^\W\d]{4}", draft.options[capitals[0]]))
    return is_shouted or any(one.places != (0,) for one in (*draft.evidence, *draft.hints))


def _has_unread_list(pieces: Sequence[Piece], questions: int, cues: Cues) -> bool:
    for at, piece in enumerate(pieces):
        if (heading := cues.key_heading.match(piece.text)) and len(piece.text.partition(":")[0]) < 40:
            text = " ".join(one.text for one in pieces[at : at + 2 * ENOUGH_ENTRIES])[heading.end() :]
            if len(ENTRY.findall(text[:2000])) >= max(3, min(questions, ENOUGH_ENTRIES)):
                return True
    return False


def _names_later_option(pieces: Sequence[Piece], cues: Cues) -> bool:
    """Whether a line says something like "The right answer is always the last"."""
    is_later = re.compile(rf"(?<!\w){list_words(cues.words.later)}(?!\w)", re.IGNORECASE).search
    texts = (piece.text for piece in pieces if len(piece.text) <= MAX_RULE_CHARS and cues.correct.search(piece.text))
    return any(is_later(text) or ENDS_IN_LATER_LABEL.search(text) for text in texts)


def _has_note(draft: Draft) -> bool:
    parts = (part for choice in draft.run.choices for part in choice.parts)
    return any(piece.line.has_note for piece in (*draft.stem, *parts, *draft.below))


def _has_odd_look(draft: Draft) -> bool:
    """Whether one later option differs from all others in its size or font. The last often does by accident."""
    looks = [choice.parts[0].line.look for choice in draft.run.choices]
    counts = Counter(looks)
    return len(looks) > 2 and len(counts) == 2 and any(counts[look] == 1 for look in looks[1:-1])
