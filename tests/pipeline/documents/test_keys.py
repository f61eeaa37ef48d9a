"""Evidence that disagrees, cannot be read or is too weak never gives a key."""

import pytest

from pipeline.documents.key_evidence import join_key_lines
from pipeline.documents.pointing import Pointer
from pipeline.documents.results import FoundQuestion
from tests.helpers import KAZAKH
from tests.pipeline.documents.templates import BANK, list_questions, make_lines, parse, write_bank
from tests.pipeline.documents.test_layouts import ASKED, FOUR, STARRED, repeat

KEYS = [key for *_, key in BANK]
LIST = "1-B, 2-D, 3-A, 4-C, 5-D, 6-B"
OTHER = "1-A, 2-A, 3-B, 4-B, 5-C, 6-D"
HELD = "unclear_key"
PLAIN = write_bank(ASKED)
ONE = "1. Where?\nA) Peru\nB) Kenya\nC) Nepal\nD) Chad\n"


def list_keys(document):
    """Each question's keys, or the reason why it is held."""
    return [q.reason or (q.marked[0] if len(q.marked) == 1 else q.marked) for q in document.questions]


KEY_LINES = {
    "label_and_text": ("B) Kenya", 1),
    "text": ("Kenya.", 1),
    "words_after": ("B is the one to choose", 1),
    "two_with_texts": ("B) Kenya, D) Chad", [1, 3]),
    "two_joined": ("B and D", [1, 3]),
    "two_on_two_lines": ("B) Kenya\nD) Chad", [1, 3]),
    "label_and_other_text": ("B) Chad", [1, 3]),
    "second_label_in_a_remark": ("B) perhaps, or D", HELD),
    "label_after_the_text": ("Kenya (B)", 1),
    "text_in_quotes": ("«Kenya»", 1),
    "article_is_no_label": ("A country on the equator", HELD),
    "preposition_is_no_label": ("В 1963 году", HELD),
    "first_label_with_a_reason": ("A because it is in the Andes", 0),
    "struck_out_label": ("A D\ufdd0", HELD),
    "beyond_the_options": ("F", HELD),
    "unknown_text": ("Mali", HELD),
    "lost_symbol": ("\ufdd0", HELD),
    "two_lines_that_disagree": ("B\nCorrect answer: C", HELD),
}


@pytest.mark.parametrize(("key", "expected"), KEY_LINES.values(), ids=KEY_LINES)
def test_a_key_line_is_read_or_held_and_never_becomes_the_first_option(key, expected):
    assert list_keys(parse(f"{ONE}Answer: {key}", first_is_key=True)) == [expected]


def test_evidence_that_disagrees_is_named():
    text = write_bank("{n}. {q}\n" + repeat("‹⟦b:@) _⟧¦@) _›") + "\nAnswer: {K}\n").replace("Answer: A", "Answer: D")

    first, _, third, *_ = parse(text).questions

    assert first.key_evidence == 'the key line "Answer: B" and bold type'
    assert third.doubt == 'the key line "Answer: D" gives option D, but bold type gives option A'


HINTS = {
    "bold": "⟦b:C) Cedar river⟧",
    "italic": "⟦i:C) Cedar river⟧",
    "red_word": "C) ⟦r:Cedar⟧ river and more words",
    "plus_after": "C) Cedar river +",
    "star_after_the_label": "C) * Cedar river",
    "word_after": "C) Cedar river (correct)",
}


@pytest.mark.parametrize("option", HINTS.values(), ids=HINTS)
def test_a_rare_mark_is_no_key_but_speaks_against_the_first_option(option):
    text = PLAIN.replace("C) Cedar river", option)

    assert list_keys(parse(text, first_is_key=True)) == [HELD, 0, 0, 0, 0, 0]
    assert list_keys(parse(text))[0] in ([], HELD)


@pytest.mark.parametrize("option", ["Na+", "+5", "Cedar (in metres)", "C++"])
def test_signs_and_notes_in_an_option_are_text(option):
    document = parse(PLAIN.replace("Cedar river", option), first_is_key=True)

    assert (document.questions[0].options[2], list_keys(document)) == (option, [0] * 6)


def test_dashes_on_all_of_one_questions_options_are_text():
    text = write_bank("{n}. {q}\n" + repeat("@) ‹* ¦›_") + "\n")
    suffixes = [f"- {name}" for name in BANK[0][1]]
    for name, suffix in zip(BANK[0][1], suffixes, strict=True):
        text = text.replace(name, suffix)

    assert parse(text).questions[0].options == suffixes


def test_the_first_option_does_not_stand_in_for_a_lost_mark():
    text = write_bank("{n}. {q}\n" + STARRED).replace("*B) Birch river", "B) Birch river")

    assert list_keys(parse(text, first_is_key=True)) == [HELD, *KEYS[1:]]


@pytest.mark.parametrize("after", ["Level: A\n", "Points: {N}\n"])
def test_a_repeated_field_is_no_key(after):
    assert set(map(str, list_keys(parse(write_bank(ASKED + after))))) <= {"[]", HELD}


def test_an_option_that_every_question_has_is_no_mark():
    text = write_bank(ASKED)
    for _, options, key in BANK:
        text = text.replace(options[key], "None of the above")

    assert list_keys(parse(text)) == [[]] * 6


def test_a_style_that_is_always_on_the_last_option_is_layout():
    assert list_keys(parse(write_bank("{n}. {q}\n" + FOUR.replace("D) {d}", "⟦b:D) {d}⟧")))) == [[]] * 6


def test_a_typist_may_change_from_one_style_to_another():
    parts = [write_bank("{n}. {q}\n" + repeat(f"‹⟦{style}:@) _⟧¦@) _›") + "\n") for style in "bh"]

    assert list_keys(parse("".join(parts))) == KEYS * 2


def test_numbers_count_from_zero_only_on_evidence():
    text = write_bank(ASKED + "Answer: {N}\n")
    for number in range(1, 5):
        text = text.replace(f"Answer: {number}", f"Answer:  {number - 1}")

    assert list_keys(parse(text * 3)) == KEYS * 3
    assert set(list_keys(parse(text))) == {HELD}


def test_a_list_is_joined_by_number_and_not_by_position():
    text = write_bank(ASKED).replace("3. Which ocean is the largest of all?\n" + write_bank(FOUR, BANK[2:3]), "")

    assert list_keys(parse(text, LIST)) == [1, 3, 2, 3, 1]


def renumber(*numbers):
    return "".join(write_bank(ASKED, [one]).replace("1.", f"{n}.") for n, one in zip(numbers, BANK, strict=True))


def test_the_key_of_a_matching_question_is_no_list():
    pairs = "7. Match them\n1) whale\n2) pike\n3) eagle\n4) adder\nA) fish\nB) bird\nC) mammal\nD) snake\n"

    assert list_keys(parse(f"{PLAIN}{pairs}Answer: 1-C, 2-A, 3-B, 4-D"))[:6] == [[]] * 6


LAYOUTS = {
    "key_in_the_stem": "{n}. {q} (Answer: {K})\n" + FOUR,
    "difficulty": "{n}. {q}\nDifficulty level: {thing}\n" + STARRED,
    "word_before_the_label": ASKED + "The correct answer is option {K}.\n",
    "glued_plus_and_minus": "{n}. {q}\n" + repeat("@) ‹+¦-›_") + "\n",
    "boxes_after_labels": "{n}. {q}\n" + repeat("@) [‹+¦ ›] _") + "\n",
}


@pytest.mark.parametrize("template", LAYOUTS.values(), ids=LAYOUTS)
def test_no_sign_of_the_layout_stays_in_the_text(template):
    assert list_questions(parse(write_bank(template))) == BANK


def test_a_number_with_a_slip_is_known_by_its_neighbours():
    text = write_bank("{n}. {q}\n" + STARRED).replace("2. Which", "2Which").replace("5. Which", "5,Which")

    assert list_questions(parse(text)) == BANK


def test_a_mistyped_question_tag_is_no_text():
    text = write_bank("<question>{q}\n" + repeat("<variant>_") + "\n").replace("<question>Which o", "<qestion>Which o")

    assert [question.stem for question in parse(text).questions] == [stem for stem, *_ in BANK]


def test_a_digit_under_the_last_rule_is_an_option():
    text = "".join(f"Sum {n}?\n====\n# 7\n====\n8\n====\n9\n====\n{n}\n\n++++\n\n" for n in (4, 2, 1, 3))

    assert list_questions(parse(text)) == [(f"Sum {n}?", ["7", "8", "9", str(n)], 0) for n in (4, 2, 1, 3)]


def test_a_formula_that_may_end_the_stem_or_be_an_option_holds_its_question():
    text = "#Work out\n-3 + 5\n+2\n--2\n-8\n--8\n\n" + write_bank("#{q}\n" + repeat("‹+¦-›_") + "\n\n")

    assert list_questions(parse(text)) == ["unreadable_question", *BANK]


LISTS = {
    "missing_entry": (PLAIN, LIST.replace("3-A, ", ""), [1, 3, HELD, 2, 3, 1]),
    "withdrawn_entry": (PLAIN, LIST.replace("3-A", "3-*"), [1, 3, HELD, 2, 3, 1]),
    "word_for_an_entry": (PLAIN, LIST.replace("3-A", "3-Void"), [1, 3, HELD, 2, 3, 1]),
    "pairs_with_an_empty_cell": (PLAIN, "1‖B‖3‖‖5‖D\n2‖D‖4‖C‖6‖B", [1, 3, HELD, 2, 3, 1]),
    "points_under_the_keys": (PLAIN, "No‖1‖2‖3‖4‖5‖6\nAnswer‖B‖D‖A‖C‖D‖B\nPoints‖1‖1‖2‖1‖1‖2", KEYS),
    "variants_side_by_side": (
        f"Variant 2\n{PLAIN}",
        "Variant 1\tVariant 2\n" + "\n".join(f"{n}. A\t{n}. {'ABCD'[key]}" for n, key in enumerate(KEYS, 1)),
        KEYS,
    ),
    "entry_twice": (PLAIN, LIST.replace("3-A", "3-A, 3-B"), [1, 3, HELD, 2, 3, 1]),
    "number_twice": (PLAIN.replace("3. Which", "2. Which"), LIST, [1, HELD, HELD, 2, 3, 1]),
    "number_skipped_in_the_paper_alone": (renumber(1, 2, 4, 5, 6, 7), LIST, [1, 3, *[HELD] * 4]),
    "number_repeated_and_counted_on": (renumber(1, 2, 3, 3, 4, 5), LIST, [1, 3, *[HELD] * 4]),
    "entry_repeated_and_counted_on": (PLAIN, "1-B, 2-D, 3-A, 3-A, 4-D, 5-B", [1, 3, *[HELD] * 4]),
    "entries_from_zero": (PLAIN, "0-B, 1-D, 2-A, 3-C, 4-D, 5-B", [HELD] * 6),
    "digits_after_dashes": (PLAIN, "\n".join(f"{n} - {key + 1}" for n, key in enumerate(KEYS, 1)), KEYS),
    "named_column_among_others": (
        PLAIN,
        "No‖Points‖Your answer‖Correct answer\n" + "\n".join(f"{n}‖1‖A‖{'ABCD'[k]}" for n, k in enumerate(KEYS, 1)),
        KEYS,
    ),
    "subjects_in_another_order": (
        f"^Biology\n{PLAIN}\n^Physics\n{PLAIN}",
        f"Physics\n{OTHER}\nBiology\n{LIST}",
        [*KEYS, 0, 0, 1, 1, 2, 3],
    ),
    "letter_before_the_word": (f"B BOOKLET\n{PLAIN}", f"A BOOKLET\n{OTHER}\nB BOOKLET\n{LIST}", KEYS),
    "number_out_of_sequence": (PLAIN.replace("2. Which", "9. Which"), LIST + ", 7-A, 8-A, 9-A", [1, HELD, 0, 2, 3, 1]),
    "no_numbers_in_the_list": (PLAIN, "B\nD\nA\nC\nD\nB", [HELD] * 6),
    "block_with_a_letter_too_few": (PLAIN, "1-3: BD 4-6: CDB", [HELD, HELD, HELD, 2, 3, 1]),
    "grid_with_an_empty_cell": (PLAIN, "1‖2‖3‖4‖5‖6\nB‖‖A‖C‖D‖B", [1, HELD, 0, 2, 3, 1]),
    "named_variant": (f"Variant 2\n{PLAIN}", f"Variant 1\n{OTHER}\nVariant 2\n{LIST}", KEYS),
    "variant_in_unknown_words": (f"Sarja 2\n{PLAIN}", f"Sarja 1\n{OTHER}\nSarja 2\n{LIST}", KEYS),
    "row_for_each_variant": (
        f"Variant 2\n{PLAIN}",
        "No‖1‖2‖3‖4‖5‖6\nVariant 1‖A‖A‖A‖A‖A‖A\nVariant 2‖B‖D‖A‖C‖D‖B",
        KEYS,
    ),
    "column_for_each_variant": (
        f"Variant 2\n{PLAIN}",
        "No‖Variant 1‖Variant 2\n" + "\n".join(f"{n}‖A‖{'ABCD'[key]}" for n, key in enumerate(KEYS, 1)),
        KEYS,
    ),
    "variants_in_another_order": (
        f"Variant 1\n{PLAIN}Variant 2\n{PLAIN}",
        f"Variant 2\n{OTHER}\nVariant 1\n{LIST}",
        [*KEYS, 0, 0, 1, 1, 2, 3],
    ),
    "paper_with_no_name": (PLAIN, f"Variant 1\n{OTHER}\nVariant 2\n{LIST}", [HELD] * 6),
    "list_of_another_variant": (f"Variant 3\n{PLAIN}", f"Variant 1\n{LIST}", [HELD] * 6),
    "one_list_for_two_papers": (PLAIN * 2, LIST, [HELD] * 12),
    "list_after_each_paper": (f"{PLAIN}Answers: {LIST}\n{PLAIN}Answers: {OTHER}", "", [*KEYS, 0, 0, 1, 1, 2, 3]),
    "list_before_its_paper": (f"Answers: {LIST}\n{PLAIN}", "", KEYS),
    "list_against_a_mark": (write_bank("{n}. {q}\n" + STARRED), LIST.replace("1-B", "1-C"), [HELD, *KEYS[1:]]),
}


@pytest.mark.parametrize(("text", "keys", "expected"), LISTS.values(), ids=LISTS)
def test_a_list_gives_keys_only_within_its_own_paper(text, keys, expected):
    assert list_keys(parse(text, keys, first_is_key=True)) == expected


def test_keys_are_joined_to_questions_that_were_read_from_a_scan():
    questions = [FoundQuestion(range(0), "q", ["a", "b", "c"], ["A", "B", "C"], str(number)) for number in (1, 2, 3)]
    questions[2].marked = [0]

    join_key_lines(questions, make_lines("1. B\n2. ?\n3. C"), KAZAKH)

    assert [question.reason or question.marked for question in questions] == [[1], HELD, HELD]


def test_pointed_lines_become_a_question_with_the_documents_own_key():
    text = "7. Where?\nPeru\nKenya\nNepal\nChad\nAnswer: B\n" + write_bank("{n}. {q}\n" + STARRED)
    (stretch,) = parse(text).stretches

    document = parse(text, pointed=[Pointer([0], [[1], [2], [3], [4]], [5])])

    assert (stretch.lines, stretch.unsettled) == (range(6), True)
    assert list_questions(document) == [("Where?", ["Peru", "Kenya", "Nepal", "Chad"], 1), *BANK]
    assert document.stretches == []


def test_a_stem_that_asks_about_underlined_words_quotes_them():
    stems = ["The underlined word means: a ⟦u:vast⟧ plain", "The underlined letter: c⟦u:a⟧t", "Which is ⟦u:not⟧ one?"]

    questions = parse("".join(ONE.replace("Where?", stem) for stem in stems)).questions

    assert [q.reason or q.stem for q in questions] == [
        'The underlined word means: a "vast" plain',
        "damaged_text",
        "Which is not one?",
    ]


def test_the_lists_in_a_page_of_notes_are_no_questions():
    notes = "".join(f"^Part {size}\nIt has:\n" + "- a thing\n" * size for size in (2, 3, 4, 5, 7))

    assert parse(notes).questions == []
