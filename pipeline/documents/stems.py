"""Take out of stems what is no part of the question: topic lines, codes, tags of difficulty and "Select one"."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from normalization.grammar.question_numbers import NumberGrammar
from pipeline.documents.cues import ENDS_STEM, HAS_WORD, QUESTION_MARKS, Cues
from pipeline.documents.drafts import Draft
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.lines import FIGURE, Link, write_spans
from pipeline.documents.pieces import Piece, count_styles, list_styles
from schemas.ledger import Reason

# Test systems print an item's code, such as "[T015600]", after its number.
ITEM_CODE = re.compile(r"\[[A-Z]{0,3}\d{4,}\]\s*")
OPENING_TAG = re.compile(r"[(\[（【{]<?[^()\[\]（）【】{}]{1,24}[)\]）】}][\s.:]*")
CLOSING_TAG = re.compile(r"\s*[(\[（【][^()\[\]（）【】]{2,24}[)\]）】]$")
# "(Answer: B)" at the end of a stem.
BRACKETED_KEY = re.compile(r"[(\[（【][^()\[\]:：]{2,25}[:：]\s*\w[)\]）】]$")
# "<qestion>" and "<questoin>".
MISTYPED_TAG = re.compile(r"<q[uestion]{5,8}\d*>\s*", re.IGNORECASE)
NAMED_LINE = re.compile(r"([^\W\d][^\s:：]{0,15}(?: [^\s:：]{1,15})?)\s?[:：]\s*")
MAX_TOPIC_CHARS = 200
MOST, NEARLY_ALL = 0.6, 0.8
FEWEST_REPEATS = 4
TITLES_IN_A_ROW = 5
MAX_LINES = 8


def tidy_stems(drafts: Sequence[Draft], key_lines: KeyLines, numbers: NumberGrammar, cues: Cues) -> None:
    """Leave in each stem only the question."""
    for draft in drafts:
        stem = draft.stem
        if stem and cues.options_heading.fullmatch(stem[-1].text) and stem[-1].link is not Link.WRAPPED:
            if len(stem) > 1:
                stem.pop()
            elif not draft.start:
                draft.hold("only the heading of its options was found, and not its stem")
        # A key may stand between the stem and the options.
        if len(stem) > 1 and 0 < len(key_lines.find(stem[-1]) or "") < 4 and stem[-1].text[0].isupper():
            draft.below.insert(0, stem.pop())
        if stem and draft.run.kind == "tag" and (tag := MISTYPED_TAG.match(stem[0].text)):
            _cut_opening(draft, tag.end())
        if stem and BRACKETED_KEY.search(stem[-1].text[-40:]):
            draft.below[:0] = key_lines.split_off(stem)
        if any(HAS_WORD.search(piece.text) and not cues.difficulty.fullmatch(piece.text) for piece in stem):
            stem[:] = [piece for piece in stem if not cues.difficulty.fullmatch(piece.text)]
        if stem and cues.key_in_stem.search(stem[-1].text[-40:]):
            draft.below[:0] = key_lines.split_off(stem)
        if stem and (code := ITEM_CODE.match(stem[0].text)):
            _cut_opening(draft, code.end())
    _strip_second_numbers(drafts, numbers)
    _strip_before_tag(drafts, cues)
    _strip_openings(drafts, cues)
    _strip_fixed_lines(drafts, cues)
    _strip_titles(drafts)
    _strip_openings(drafts, cues)
    for _ in range(3):
        _strip_closing_tags(drafts)
    # Books put a star before their harder questions.
    starred = [draft for draft in drafts if draft.stem and re.match(r"\*+[A-ZА-Я][^*]*$", draft.stem[0].text)]
    for draft in starred if len(starred) >= FEWEST_REPEATS else ():
        _cut_opening(draft, draft.stem[0].text.rindex("*") + 1)


def quote_underlined(draft: Draft, cues: Cues) -> None:
    """Plain text has no underlining. Where a stem asks about it, put the words in quotes, or hold the question."""
    if not cues.underlined.search(draft.stem_text):
        return
    spans = (groupby(piece.line.spans, key=lambda span: span.underline) for piece in draft.stem)
    found = {write_spans(group).strip() for groups in spans for is_underlined, group in groups if is_underlined}
    patterns = [re.compile(rf"(?<!\w){re.escape(words)}(?!\w)") for words in found if HAS_WORD.search(words)]
    is_in_options = any("underline" in count_styles(choice.parts) for choice in draft.run.choices[:2])
    if len(patterns) == 1 and len(patterns[0].findall(draft.stem_text)) == 1:
        draft.stem_text = patterns[0].sub(r'"\g<0>"', draft.stem_text)
    elif found or is_in_options:
        draft.hold("it asks about underlined text, which plain text cannot show; put it in quotes", Reason.DAMAGED_TEXT)


def _strip_second_numbers(drafts: Sequence[Draft], numbers: NumberGrammar) -> None:
    """An export may number questions that have typed numbers already: "1. 1. Which". The typed ones count up too."""
    found = [numbers.match(d.stem[0].text) if d.stem and d.number and d.run.kind != "tag" else None for d in drafts]
    for before, number, after, draft in zip([None, *found], found, [*found[1:], None], drafts, strict=False):
        if not number or not number.closer or len(number.parts) > 1:
            continue
        is_between = before and after and before.value + 1 == number.value == after.value - 1
        is_beside = (before and before.value + 1 == number.value) or (after and after.value - 1 == number.value)
        if is_between or (is_beside and number.text == draft.number):
            _cut_opening(draft, number.end)


def _strip_openings(drafts: Sequence[Draft], cues: Cues) -> None:
    for _ in range(3):
        if not (_strip_named_lines(drafts, cues) or _strip_opening_tags(drafts)):
            break


def _strip_before_tag(drafts: Sequence[Draft], cues: Cues) -> None:
    """Where a later line of most stems opens with "Question:" or "S:", the lines before it are codes and topics."""
    found = []
    for draft in drafts:
        tags = ((at, NAMED_LINE.match(piece.text)) for at, piece in enumerate(draft.stem[:MAX_LINES]) if at)
        places = [at for at, tag in tags if tag and (tag[1] in ("S", "Q") or cues.question.fullmatch(tag[1]))]
        if len(places) == 1 and sum(len(piece.text) for piece in draft.stem[: places[0]]) < MAX_TOPIC_CHARS / 2:
            found.append((draft, places[0]))
    for draft, place in found if len(found) >= max(2, NEARLY_ALL * len(drafts)) else ():
        del draft.stem[:place]


def _strip_fixed_lines(drafts: Sequence[Draft], cues: Cues) -> None:
    """Short lines that nearly every stem has, such as "Marks: 1" or "Flag question".

    One line of words alone stays, since it may be the task: "Choose the opposite."
    """
    forms = [[_describe_line(piece, cues) for piece in draft.stem] for draft in drafts]
    counts = Counter(form for own in forms for form in set(own) if form)
    fixed = {form for form, count in counts.items() if count >= max(FEWEST_REPEATS, NEARLY_ALL * len(drafts))}
    if len(fixed) == 1 and not any("0" in form or cues.options_heading.match(form) for form in fixed):
        return
    for draft, own in zip(drafts, forms, strict=True):
        kept = [piece for piece, form in zip(draft.stem, own, strict=True) if form not in fixed]
        is_wrapped = any(
            form in fixed and after.link is Link.WRAPPED for form, after in zip(own, draft.stem[1:], strict=False)
        )
        if not is_wrapped and any(HAS_WORD.search(piece.text) for piece in kept):
            draft.stem = kept


def _describe_line(piece: Piece, cues: Cues) -> str | None:
    """What stays the same from stem to stem: a short line but for its numbers, or the name of a field."""
    text = piece.text
    if (
        len(text) > 50
        or piece.link is Link.WRAPPED
        or text.endswith(QUESTION_MARKS)
        or len(re.findall(r"\d[\d.,]*", text)) > 3
    ):
        return None
    if field := cues.topic.match(text):
        return f"{field[0]} 0" if field.end() < len(text) else None
    return re.sub(r"\d+", "0", text) if re.search(r"[^\W\d_]{2}", text) else None


def _strip_titles(drafts: Sequence[Draft]) -> None:
    """A title stands beside each number, as in "Question 1: Rivers", in a style of its own and above the stem."""
    groups = [list(group) for is_titled, group in groupby(drafts, key=_has_title) if is_titled]
    every = [draft for group in groups for draft in group]
    # They are in nearly all of the document, or in one part of it.
    is_whole = len(every) >= max(3, NEARLY_ALL * len(drafts))
    for titled in [every] if is_whole else [group for group in groups if len(group) >= TITLES_IN_A_ROW]:
        asked = sum(any(piece.text.endswith(ENDS_STEM) for piece in draft.stem[1:]) for draft in titled)
        for draft in titled if 2 * asked > len(titled) else ():
            del draft.stem[0]


def _has_title(draft: Draft) -> bool:
    if len(draft.stem) < 2 or not draft.start or draft.stem[0].index != draft.first_line:
        return False
    title, first = draft.stem[:2]
    is_styled = list_styles([title]) - list_styles([first]) or (title.link is Link.HEADING is not first.link)
    is_short = len(title.text) < MAX_TOPIC_CHARS / 2 and not title.text.endswith((*ENDS_STEM, "."))
    return bool(is_styled) and is_short and first.link is not Link.WRAPPED


def _cut_opening(draft: Draft, end: int) -> None:
    first = draft.stem[0].cut(end)
    draft.stem[:1] = [first] if first.text else []


def _count_paragraph(stem: Sequence[Piece]) -> int:
    """How many pieces the first paragraph has. One in a style of its own ends with that style."""
    styles = list_styles(stem[:1])
    for at, piece in enumerate(stem[1:], 1):
        is_open = sum(p.text.count("(") - p.text.count(")") for p in stem[:at]) > 0
        if not is_open and (piece.link is not Link.WRAPPED or (styles and not styles <= list_styles([piece]))):
            return at
    return len(stem)


def _strip_named_lines(drafts: Sequence[Draft], cues: Cues) -> bool:
    """A name that opens most stems is a topic's if another paragraph follows. Otherwise it is the stem's own tag."""
    found = [(draft, match) for draft in drafts if draft.stem and (match := NAMED_LINE.match(draft.stem[0].text))]
    changed = False
    for name, count in Counter(match[1].casefold() for _, match in found).most_common(3):
        own = [
            (draft, match, _count_paragraph(draft.stem[:20])) for draft, match in found if match[1].casefold() == name
        ]
        is_topic = bool(cues.topic.match(f"{name}:"))
        if count < max(2, (0.2 if is_topic else MOST) * len(drafts)):
            continue
        followed = [(draft, size) for draft, _, size in own if any(p.text != FIGURE for p in draft.stem[size:])]
        values = {draft.stem[0].text for draft, _ in followed}
        has_values = sum(match.end() < len(draft.stem[0].text) for draft, match, _ in own) > count / 2
        is_tag = cues.question.fullmatch(name) or len(name) == 1
        if len(followed) >= MOST * count and (is_topic or (has_values and not is_tag and 3 * len(values) <= count)):
            for draft, _, size in own:
                if size == len(draft.stem) or sum(len(piece.text) for piece in draft.stem[:size]) > MAX_TOPIC_CHARS:
                    draft.hold("it is unclear where its topic line ends")
                else:
                    del draft.stem[:size]
            changed = True
        elif is_tag or (" " not in name and count >= max(3, 0.9 * len(drafts))):
            for draft, match, _ in own:
                _cut_opening(draft, match.end())
            changed = True
    return changed


def _strip_opening_tags(drafts: Sequence[Draft]) -> bool:
    """Tags such as "[Easy]" or "(2 marks)" open most stems, and are of a few kinds."""
    found = [(draft, match) for draft in drafts if draft.stem and (match := OPENING_TAG.match(draft.stem[0].text))]
    # A letter alone may be the key.
    found = [(draft, match) for draft, match in found if sum(map(str.isalnum, match[0])) > 1]
    kinds = Counter(re.sub(r"\d+", "0", match[0].strip(" .:")) for _, match in found)
    usual = {kind for kind, count in kinds.most_common(8) if count > 1}
    if sum(kinds[kind] for kind in usual) < max(3, MOST * len(drafts)):
        # One that a colon follows, as in "Question 7 (Case):", is a tag even in a part of the document.
        found = [(draft, match) for draft, match in found if match[0].rstrip().endswith(":")]
        if len(found) < 2 * TITLES_IN_A_ROW:
            return False
    for draft, match in found:
        if re.sub(r"\d+", "0", match[0].strip(" .:")) in usual:
            _cut_opening(draft, match.end())
    return True


def _strip_closing_tags(drafts: Sequence[Draft]) -> None:
    """Tags such as "(2 marks)" or "[Single choice]" close most stems, and are of a few kinds."""
    last = [(draft, draft.stem[-1].text) for draft in drafts if draft.stem]
    ends = ((draft, CLOSING_TAG.search(text, max(len(text) - 30, 0))) for draft, text in last)
    # Letters alone may be the key, and a blank has no words.
    found = [(draft, match) for draft, match in ends if match and re.search(r"[^\W\d_A-H]", match[0])]
    kinds = Counter(re.sub(r"[\W\d]+", "", match[0])[:4] for _, match in found)
    usual = {kind for kind, count in kinds.most_common(4) if count > 1}
    if sum(kinds[kind] for kind in usual) < max(3, MOST * len(drafts)):
        return
    for draft, match in found:
        if re.sub(r"[\W\d]+", "", match[0])[:4] in usual:
            rest = draft.stem[-1].cut(0, match.start())
            draft.stem[-1:] = [rest] if rest.text else []
