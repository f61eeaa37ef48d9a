"""Hold questions whose keys are put in doubt by the rest of their document."""

import re
from collections.abc import Sequence

from pipeline.documents.cues import Cues, list_words
from pipeline.documents.drafts import Draft
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.pieces import Piece
from pipeline.documents.runs import find_usual_size

# A number or a capital, as the entries of a list of keys have them.
ENTRY = re.compile(r"\d+|(?<![a-zа-я])[A-EА-Д](?=[A-EА-Д]*\b)")
ENOUGH_ENTRIES = 10
ENDS_IN_LABEL = re.compile(r"(?<!\w)[A-EА-Д]\W*$")
# Words after the sign that ends a stem.
AFTER_STEM = re.compile(r"[?:]\s+\w[^?:]*(?<![?:…])$")
MAX_NOTE_CHARS = 200


def hold_keyless_if_first_is_wrong(drafts: Sequence[Draft], rest: Sequence[Piece], cues: Cues) -> None:
    """Hold the questions without a key where `answer = "first"` seems wrong. `rest` is the text after the last."""
    if drafts and _has_unread_list([*drafts[-1].below, *rest], len(drafts), cues):
        _hold_keyless(drafts, 'the text at the end may be a list of keys, so answer = "first" does not apply')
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
