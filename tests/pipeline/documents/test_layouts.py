"""The same six questions are read whole from each layout, whatever its words."""

import pytest

from normalization.profiles import load_profile
from tests.pipeline.documents.templates import BANK, list_questions, parse, write_bank


def repeat(option, letters="ABCD", joint="\n"):
    """Four options of one form. @ is the letter and _ the text."""
    return joint.join(
        option.replace("@", letter).replace("_", f"{{{name}}}") for letter, name in zip(letters, "abcd", strict=True)
    )


FOUR = repeat("@) _") + "\n"
ASKED = "{n}. {q}\n" + FOUR
STARRED = repeat("‹*¦›@) _") + "\n"
LAYOUTS = {
    # Key lines.
    "unknown_word": ASKED + "Vastaus: {K}\n",
    "unknown_word_and_text": ASKED + "Vastaus: {t}\n",
    "unknown_words_after": ASKED + "Vastaus: {K} on oikein\n",
    "unknown_word_no_sign": ASKED + "Valitse {K}\n",
    "bracketed_word": ASKED + "[Answer]{K}\n",
    "unknown_bracketed_word": ASKED + "【答案】{K}\n【解析】因为它最大。\n",
    "arrow": ASKED + "=> {K}\n",
    "letter_alone": ASKED + "{K}\n",
    "label_and_reason": ASKED + "({k}) - It is a large one.\n",
    "option_again": ASKED + "• {K}) {t};\n",
    "text_again": ASKED + "→ {t}\n",
    "reason_after": ASKED + "Answer: {K}. It is the largest by far.\n",
    "reason_in_line": ASKED + "Answer: {K} Explanation: A is smaller.\n",
    "other_fields": ASKED + "ANS: {K}\tPTS: 1\tDIF: A\n",
    "value_below": ASKED + "Answer:\n{K}\n",
    "button": ASKED + "View Answer\n\nAnswer: {k}\nExplanation: it is large.\n",
    "folded": ASKED + "\nAnswer\n\nCorrect answer: {K}\n\n",
    "option_word": ASKED + "Correct Answer: Option {K}\n",
    "in_last_option": "{n}. {q}\n" + repeat("@) _", joint=" ") + " (Answer: {K})\n",
    "above_the_options": "{n}. {q}\nAnswer: {K}\n" + FOUR,
    "after_a_solution": ASKED + "Solution\nIt is large.\nIt is wide.\nPick {K}.\n",
    "listed_reasons": ASKED + "Answer: {K}\nExplanation:\n- It is large.\n- It is wide.\n- It is deep.\n",
    "lettered_reasons": ASKED + "Answer: {K}\nExplanation:\nA) is one.\nB) is two.\nC) is three.\nD) is four.\n",
    "numbered_reasons": ASKED + "Answer: {K}\nExplanation:\n1. It is large.\n2. It is wide.\n",
    "sentence": ASKED + "Hence, option {K} is correct.\n",
    "numbered_key_line": ASKED + "Answer {n}: {K}\n",
    "one_letter_word": ASKED + "R) {K}\n",
    "text_and_remark": ASKED + "Answer: {t} - it is large.\n",
    "in_the_stems_line": "{n}. {q} (Answer: {K})\n" + FOUR,
    "after_the_last_option": "{n}. {q}\n" + repeat("@) _") + "\t{K}\n",
    "true_and_false": "{q}\n" + repeat("_|‹true¦false›") + "\n\n",
    "named_places": "{q}\n" + repeat("Choice@: _", "1234") + "\nAnswer: {N}\n",
    "code_for_a_number": "^Question ERD-0{n}\n{q}\n" + STARRED,
    "own_sign_under_a_topic": "Waters\n***) {q}\n" + FOUR + "\nAnswer: {K}* {t}\n\n",
    "badge": "Question\n0{n}\n{q}\n" + STARRED,
    "note_with_no_word": "{n}. {q}\n" + STARRED + "The {thing} is by far the largest one.\n",
    "counted_heading": "OPPITUNTI {n}{n}\n{q}\n" + STARRED,
    "typed_bold": ASKED + "**Answer:** {k}) {t}\n",
    "number_ends_the_line_above": "Question {n}:\n{q}\n" + STARRED.rstrip() + " ",
    "level_is_no_key": "{n}. {q}\n" + STARRED + "Level: A\n",
    # Marks and styles.
    "tick_after": "{n}. {q}\n" + repeat("@) _‹ ✅¦›") + "\n",
    "word_after": "{n}. {q}\n" + repeat("@) _‹ (oikein)¦›") + "\n",
    "own_bracket_after": "{n}. {q}\n" + repeat("@) _‹ [[OK]]¦›") + "\n",
    "own_word_after": "# {q}\n" + repeat(". _‹ oikein¦›") + "\n",
    "own_word_before": "{n}. {q}\n" + repeat("@) ‹OIKEIN: ¦›_") + "\n",
    "arrow_after": "{n}. {q}\n" + repeat("@) _‹ <-- correct¦›") + "\n",
    "crosses_and_tick": "{n}. {q}\n" + repeat("‹✅¦❌› @) _") + "\n",
    "plus_and_minus_after": "{n}. {q}\n" + repeat("@) _ ‹(+)¦(-)›") + "\n",
    "boxes_and_labels": "{n}. {q}\n" + repeat("• [‹+¦-›] @) _") + "\n",
    "star_twice": "{n}. {q}\n" + repeat("‹#¦›@) ‹*¦›_") + "\n",
    "star_inside_label": "{n}. {q}\n" + repeat("@‹*¦›) _") + "\n",
    "stars_around": "{n}. {q}\n" + repeat("@) ‹**¦›_‹**¦›") + "\n",
    "bold_label": "{n}. {q}\n" + repeat("‹⟦b:@)⟧¦@)› _") + "\n",
    "red_among_green": "{n}. {q}\n" + repeat("⟦‹r¦g›:@) _⟧") + "\n",
    "underlined_label_among_bold": "{n}. {q}\n" + repeat("⟦‹u¦b›:@.⟧ _") + "\n",
    "percent": "{n}. {q}\n" + repeat("‹100¦0›% _") + "\n",
    "signs_with_colons": "I: {n} TZ\nS: {q}\n" + repeat("‹+¦-›: _") + "\n",
    "equals_and_plus": "?{q}\n" + repeat("‹+¦=›_") + "\n",
    "unknown_bullets": "{n}. {q}\n" + repeat("‹◆¦◇› _") + "\n",
    "radio_buttons": "{n}. {q}\n" + repeat("(‹x¦ ›) _") + "\n",
    "ones_and_zeros": "{n}. {q}\n" + repeat("‹1¦0› _") + "\n",
    # Labels.
    "thai": "{n}. {q}\n" + repeat("‹*¦›@. _", "กขคง") + "\n",
    "circled": "{n}. {q}\n" + repeat("@ _", "①②③④") + "\nAnswer: {N}\n",
    "roman": "{n}. {q}\n" + repeat("(@) _", ["i", "ii", "iii", "iv"]) + "\nAnswer: {t}\n",
    "dashes": "{n}- {q}\n" + repeat("@- _", "abcd") + "\nAnswer: {k}\n",
    "dot_dash": "{n}.- {q}\n" + repeat("@.- _", "abcd") + "\nAnswer: {k}\n",
    "slashes": "{n}/ {q}\n" + repeat("@/ _", "abcd") + "\nAnswer: {k}\n",
    "bare_letters": "{n}. {q}\n" + repeat("@ _") + "\nAnswer: {K}\n",
    "bare_letters_in_a_row": "{n}. {q}\n" + repeat("@ _", joint="\t") + "\nAnswer: {K}\n",
    "label_above_text": "{n}. {q}\n" + repeat("@.\n_") + "\nAnswer: {K}\n",
    "option_words": "{n}. {q}\n" + repeat("Option @: _") + "\nAnswer: {K}\n",
    "two_levels": "{n}. {q}\n" + repeat("{n}.@. _‹ +¦›", "1234") + "\n",
    "on_the_stems_line": "Question {n}: {q} " + repeat("@. _", joint=" ") + "\nAnswer: {K}\n",
    "all_in_one_paragraph": "{n}. {q} " + repeat("@) _", joint=" ") + " Answer: {K} ",
    "next_number_in_line": "{n}. {q}\n" + FOUR + "Answer: {K} ",
    "unlabelled_bold": "{n}. {q}\n" + repeat("‹⟦b:_⟧¦_›") + "\n",
    "unlabelled_starred": "{q}\n" + repeat("‹*¦›_") + "\n\n",
    "unlabelled_number_key": "{q}\n" + repeat("_") + "\n{N}\n\n",
    "unlabelled_letter_key": "{q}\n" + repeat("_") + "\n{K}\n\n",
    "unlabelled_text_key": "{q}\n" + repeat("_") + "\nAnswer: {t}\n",
    "rules_after_too": "{q}\n====\n" + repeat("‹#¦›_\n====") + "\n++++\n",
    "unknown_tags": "<savol>{q}\n" + repeat("<javob>‹+¦›_") + "\n",
    # Stems.
    "number_alone": "{n}\n{q}\n" + STARRED,
    "blank_before_number": "____ {n}. {q}\n" + STARRED,
    "word_and_no_sign": "Pytanie {n} {q}\n" + STARRED,
    "tag_and_no_number": "Q. {q}\n" + STARRED,
    "unknown_tag": "Kysymys: {q}\n" + STARRED,
    "titled": "^Question {n}: The {thing}\n\n{q}\n" + STARRED,
    "difficulty": "Question {n} (Easy): {q}\n" + STARRED,
    "number_twice": "{n}、{n}.{q} 【单选题】（1分）\n" + STARRED,
    "raised_tick": "{n}. {q}\n" + repeat("‹^{{√}}¦•› _").replace("‹^", "‹ ^") + "\n",
    "unknown_signs_left_over": "{n}. ► {q}\n" + repeat("@) ☐ _‹ ◄◄¦›") + "\nAnswer: {K}\n",
    "marks": "{n}. {q} (2 marks)\n" + STARRED,
    "fields": "Question {n}\nTopic: The {thing}\nMarks: 1\n{q}\nSelect one:\n" + STARRED,
    "review_page": "Question {n}\nCorrect\nMark 1.00 out of 1.00\nFlag question\n{q}\n"
    + FOUR
    + "The correct answer is: {t}\n",
    "explained_without_numbers": "{q}\n" + FOUR + "Answer: {K}\nThe {thing} is large.\n",
    "noted_without_numbers": "{q}\n" + FOUR + "Answer: {K}\nHuomautus: the {thing} is large.\n\n",
    "key_before_number": "({K}) {n}. {q}\n" + FOUR,
    # Tables.
    "row_with_key": "{n}‖{q}‖" + repeat("_", joint="‖") + "‖{K}\n",
    "row_with_labels": "{n}‖{q}¶" + repeat("@. _", joint="¶") + "‖{K}‖It is large.\n",
    "row_with_a_cell_of_options": "{n}‖{q}‖" + repeat("@. _", joint="¶") + "‖{K}\n",
    "row_for_each_option": "{n}‖{q}\n" + repeat("@‖_‖‹+¦›") + "\n",
    "row_with_marks_first": "{n}.‖{q}\n" + repeat("‹+¦›‖_") + "\n",
    "table_for_each": "QN={n}‖{q}\n" + repeat("@.‖_", "abcd") + "\nANSWER:‖{K}\nMARK:‖1\n\n",
    "fields_in_a_line": "{q}|{a}|{b}|{c}|{d}|{K}|0.5\n",
    "two_by_two": "{n}. {q}\nA. {a}‖B. {b}\nC. {c}‖D. {d}\nAnswer: {K}\n",
}


@pytest.mark.parametrize("template", LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_is_learnt(template):
    assert list_questions(parse("^Geography\n\n" + write_bank(template))) == BANK


def test_boxes_in_a_row_of_options_belong_to_the_label_after_them():
    boxes = write_bank("{n}. {q}\n" + repeat("‹■¦□› @) _") + "\n")
    in_a_row = boxes.replace("river\n□", "river\t□").replace("river\n■", "river\t■")

    assert list_questions(parse(in_a_row)) == BANK


def test_a_header_says_which_column_is_right():
    header = "No‖Question‖Correct answer‖Wrong answer‖Wrong answer‖Wrong answer\n"

    found = list_questions(parse(header + write_bank("{n}‖{q}‖{a}‖{b}‖{c}‖{d}\n")))

    assert found == [(stem, options, 0) for stem, options, _ in BANK]


def test_a_header_says_that_numbers_are_keys():
    assert list_questions(parse("No‖Question‖A‖B‖C‖D‖Answer\n" + write_bank("{n}‖{q}‖{a}‖{b}‖{c}‖{d}‖{N}\n"))) == BANK


def test_a_letter_in_the_stems_blank_is_a_key_and_is_taken_out():
    found = list_questions(parse(write_bank("{n}、{q}（ {K} ）\n" + repeat("@、_") + "\n"), profile=load_profile("zh")))

    assert found == [(f"{stem}（ ）", options, key) for stem, options, key in BANK]


ENTRIES = [(number, "ABCD"[key], options[key]) for number, (_, options, key) in enumerate(BANK, 1)]
LETTERS = [letter for _, letter, _ in ENTRIES]


def list_keys(entry, joint="\n"):
    return joint.join(entry.format(*parts) for parts in ENTRIES)


KEY_LISTS = {
    "in_a_line": list_keys("{}-{}", ", "),
    "tight": list_keys("{}{}", " "),
    "bracketed": list_keys("{}. ({})", "\t"),
    "worded": list_keys("Question {}: {}"),
    "with_texts": list_keys("{}. {}) {}"),
    "with_texts_after_a_dash": list_keys("{}. {} - {}"),
    "key_lines": list_keys("{}. Answer: {}\nIt is {}, which is large."),
    "key_line_below": list_keys("Question {}\nAnswer: {}\nIt is {}, which is large."),
    "explained": list_keys("{}. {}\nIt is {}, which is large."),
    "table": "No‖Key‖Reason\n" + list_keys("{}‖{}‖It is {}."),
    "grid": "No‖1‖2‖3‖4‖5‖6\nKey‖" + "‖".join(LETTERS),
    "printed_grid": "1 2 3 4 5 6\n" + " ".join(LETTERS),
    "blocks": f"1-3: {''.join(LETTERS[:3])} 4-6: {''.join(LETTERS[3:])}",
    "number_above_letter": list_keys("{}\n{}"),
    "cells_with_both": list_keys("{}¶{}", "‖"),
}


@pytest.mark.parametrize("keys", KEY_LISTS.values(), ids=KEY_LISTS)
@pytest.mark.parametrize("where", ["end", "file"])
def test_a_list_of_keys_is_joined_by_number(keys, where):
    text = write_bank(ASKED)

    document = parse(f"{text}\nAnswer key\n{keys}") if where == "end" else parse(text, keys)

    assert list_questions(document) == BANK


@pytest.mark.parametrize(
    "keys", [list_keys("{0}. {2}"), write_bank("{n}. {q}\n" + STARRED)], ids=["texts", "questions"]
)
def test_a_key_file_may_give_the_right_options_texts(keys):
    assert list_questions(parse(write_bank(ASKED), keys)) == BANK


def test_a_long_list_needs_no_known_heading():
    assert list_questions(parse(write_bank(ASKED) + "\nVastaukset\n" + list_keys("{}. {}"))) == BANK


def test_a_key_file_may_repeat_each_stem_with_its_right_option():
    keys = write_bank("Question {n}‖{q}\n{K}‖{t}\n", BANK[::-1])

    assert list_questions(parse(write_bank(ASKED), "No‖Text\n" + keys)) == BANK


def test_a_running_head_in_saved_text_is_left_out():
    lines = (write_bank(ASKED + "Answer: {K}\n") * 4).split("\n")
    for place in range(len(lines) - 3, 0, -19):
        lines.insert(place, "Ministry of Rivers, sample tests")

    assert list_questions(parse("\n".join(lines), unit="line")) == BANK * 4
