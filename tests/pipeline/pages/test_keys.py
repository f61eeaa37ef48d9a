"""Keys of PDFs: from layers, key files and scans. The model's replies are made up."""

import pytest

from schemas.errors import UserError
from tests.papers import kind, make_pdf, question, transcript, write_lines

FOUR = "А) один\nБ) два\nВ) три\nГ) четыре"
PAPER = f"1. Сколько?\n{FOUR}\n2. Неше?\n{FOUR}\n3. Кто?\n{FOUR}"
THREE = transcript(*map(question, (1, 2, 3)))


def group(keys, heading=None, how="list", handwritten=False):
    """`keys` are numbered from 1, unless they are a dictionary."""
    numbered = keys.items() if isinstance(keys, dict) else enumerate(keys, 1)
    entries = [{"number": number and str(number), "key": key, "handwritten": handwritten} for number, key in numbered]
    return {"kind": how, "heading": heading, "entries": entries}


def script_keys(reader, scan, first, second=None):
    reader.script["keys", scan] = [{"groups": first}, {"groups": second or first}]


def list_keys(papers):
    papers.read()
    return {item["number"]: item["answer"] for item in papers.questions}


@pytest.mark.parametrize("name", ["keys.txt", "papers/keys.pdf"])
def test_a_key_file_gives_the_keys_and_a_change_in_it_is_seen(papers, name):
    papers.configure("kazakh", source=f'keys = "{name}"').add("a.pdf", PAPER)

    for text, expected in (("1. Б\n2. А\n3. Г", [1, 0, 3]), ("1. В\n2. А\n3. Г", [2, 0, 3])):
        make_pdf(papers.folder / name, text) if name.endswith("pdf") else (papers.folder / name).write_text(text)
        assert list(list_keys(papers).values()) == expected
    assert not any(item["page_shows_key"] for item in papers.questions)


def test_one_key_file_cannot_serve_two_papers(papers, imtihan):
    papers.configure("kazakh", source='keys = "keys.txt"').add("a.pdf", PAPER)
    papers.add("b.pdf", PAPER.replace("Кто", "Где"))
    (papers.folder / "keys.txt").write_text("1. Б\n2. А\n3. Г")

    assert "belongs to one paper" in imtihan("source", "try", papers.folder, "papers", fails=True).err


LISTS = {
    "agreed": ([group("BAD")], None, {"1": 1, "2": 0, "3": 3}),
    "read_backwards": ([group("BAD")], [group({3: "d", 2: "(A)", 1: "B"})], {"1": 1, "2": 0, "3": 3}),
    "in_two_parts": ([group("BAD")], [group("BA"), group({3: "D"})], {"1": 1, "2": 0, "3": 3}),
    "one_differs": ([group("BAD")], [group("BCD")], {"1": 1, "3": 3}),
    "one_is_missed": ([group("BAD")], [group("BA")], {"1": 1, "2": 0}),
    "variant_misread": ([group("BAD", "Variant 1")], [group("BAD", "Variant 7")], {}),
    "by_hand": ([group("BAD", handwritten=True)], None, dict.fromkeys("123")),
}


@pytest.mark.parametrize(("first", "second", "expected"), LISTS.values(), ids=LISTS)
def test_a_scanned_list_counts_where_two_readings_agree(papers, reader, claude, first, second, expected):
    papers.configure(source="min_items = 0").add("a.pdf", 1, 2)
    reader.script = {("extract", 1): [THREE], ("classify", 2): [kind("answer_key")]}
    script_keys(reader, 2, first, second)

    assert list_keys(papers) == expected
    assert list(papers.reasons.values()).count("unclear_key") == 3 - len(expected)
    assert papers.read() == [] and reader.calls.count(("keys", 2)) == 2 and ("extract", 2) not in reader.calls


def test_a_scanned_paper_takes_the_list_of_its_own_variant(papers, reader, claude):
    papers.add("a.pdf", 1, 2)
    reader.script["extract", 1] = [transcript(*map(question, (1, 2, 3)), variant="Variant 2")]
    reader.script["classify", 2] = [kind("answer_key")]
    script_keys(reader, 2, [group("AAA", "Variant 1"), group("BAD", "Variant 2")])

    assert list_keys(papers) == {"1": 1, "2": 0, "3": 3}


def test_lists_and_questions_meet_across_scans_and_layers(papers, reader, claude):
    papers.configure("kazakh").add("a.pdf", PAPER, 2)
    papers.add("b.pdf", 1, "Ответы\n1. C\n2. C\n3. A")
    reader.script = {("extract", 1): [THREE], ("classify", 2): [kind("answer_key")]}
    script_keys(reader, 2, [group("БАГ")])

    papers.read()

    keys = {
        name: [item["answer"] for item in papers.questions if item["document"] == name] for name in ("a.pdf", "b.pdf")
    }
    assert keys == {"a.pdf": [1, 0, 3], "b.pdf": [2, 2, 0]}


def test_a_key_file_may_be_a_scan(papers, reader, claude):
    papers.configure("kazakh", source='keys = "keys.pdf"').add("a.pdf", PAPER)
    make_pdf(papers.folder / "keys.pdf", 2)
    script_keys(reader, 2, [group("БАГ")])

    assert list_keys(papers) == {"1": 1, "2": 0, "3": 3} and papers.reasons == {"keys.pdf, page 1": "answer_key_page"}


def test_questions_wait_for_a_key_file_that_is_not_read_yet(papers):
    papers.configure("kazakh", source='keys = "keys.pdf"\nanswer = "first"').add("a.pdf", PAPER)
    make_pdf(papers.folder / "keys.pdf", 2)

    assert list_keys(papers) == {} and set(papers.reasons.values()) == {"needs_ocr"}


def test_a_damaged_key_file_stops_the_build(papers):
    papers.configure("kazakh", source='keys = "keys.pdf"').add("a.pdf", PAPER)
    (papers.folder / "keys.pdf").write_text("<html></html>")

    with pytest.raises(UserError, match="cannot use its key file"):
        papers.read()


def test_typeset_key_lines_follow_their_questions_over_a_page(papers, reader, claude):
    papers.add("a.pdf", 1, 2)
    reader.script["extract", 1] = [THREE | {"answers_shown": "typeset"}]
    reader.script["extract", 2] = [transcript(question(4), shown="typeset")]
    script_keys(reader, 1, [group("BA", how="key_lines")], [group("BC", how="key_lines")])
    script_keys(reader, 2, [group({None: "D) پیلا", 4: "A"}, how="key_lines")])

    assert list_keys(papers) == {"1": 1, "3": 3, "4": 0}
    assert papers.reasons == {"a.pdf, page 1, question 2": "unclear_key"}


@pytest.mark.parametrize(("shown", "keys"), [("none", dict.fromkeys("123", 0)), ("other", {})])
def test_the_first_option_gives_way_to_marks_on_a_scan(papers, reader, claude, shown, keys):
    papers.configure(source='answer = "first"').add("a.pdf", 1)
    reader.script["extract", 1] = [THREE | {"answers_shown": shown}]

    assert list_keys(papers) == keys and reader.count("keys") == 0


def ticked(page):
    write_lines(page, PAPER)
    page.add_ink_annot([[(50, 70), (55, 75), (65, 60)]])


PAGES = {
    "plain": (PAPER, None, False),
    "key_line_of_another_question": (f"{PAPER}\nОтвет: Б", None, True),
    "list_on_the_page": (f"{PAPER}\nОтветы\n1. Б\n2. А\n3. Г", None, True),
    "ink": (ticked, None, True),
    "plain_scan": (1, "none", False),
    "marked_scan": (1, "other", True),
    "reply_of_format_1": (1, None, False),
}


@pytest.mark.parametrize(("page", "shown", "shows_key"), PAGES.values(), ids=PAGES)
def test_a_row_knows_whether_its_page_shows_any_key(papers, reader, claude, page, shown, shows_key):
    papers.configure("kazakh").add("a.pdf", page)
    reader.script["extract", 1] = [THREE | {"answers_shown": shown}]

    papers.read()

    assert [item["page_shows_key"] for item in papers.questions] == [shows_key] * 3
