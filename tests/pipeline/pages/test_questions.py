"""From the model's replies to items. The replies are made up."""

import json

import pytest

from pipeline.pages import read_pages as reading
from pipeline.pages.assembly import read_number
from pipeline.tables.accounting import LostRowsError
from tests.helpers import write_jsonl
from tests.papers import kind, open_image, question, read_call, section, transcript
from tests.standins.claude import say

COLOURS = ["سرخ", "سبز", "نیلا", "پیلا"]
REFUSED = [say("", "refusal")] * 3
FOUR = "А) один\nБ) два\nВ) три\nГ) четыре"


@pytest.fixture
def read(papers, reader, claude):
    """Read a file whose pages give these transcripts. A page may also be a kind, or a list of replies."""

    def run(*pages, name="a.pdf"):
        for scan, page in enumerate(pages, 1):
            reader.script["classify" if "kind" in page else "extract", scan] = [*page] if page is REFUSED else [page]
        papers.add(name, *range(1, len(pages) + 1))
        papers.read()
        return papers.questions

    return run


@pytest.mark.parametrize(
    ("printed", "number"), [("7.", 7), ("۱۲", 12), ("Q.1 (vii)", 7), ("XIV", 14), ("الف", None), ("9" * 50, None)]
)
def test_numbers(printed, number):
    assert read_number(printed) == number


def test_an_item_knows_its_place_and_has_no_key(read):
    verse = "دل ناداں تجھے ہوا کیا ہے\nآخر اس درد کی دوا کیا ہے\nشاعر کون ہے؟"

    (item,) = read(transcript(question("(i)", verse, answer="B", correct="B", keys=["B"])))

    assert (item["question"], item["document"], item["page"], item["number"]) == (verse, "a.pdf", 1, "(i)")
    assert item["source_id"].endswith("-p1-q1") and (item["answer"], item["marked"]) == (None, [])


def test_options_follow_their_labels(read, papers):
    items = read(
        transcript(
            question(1, options=COLOURS[::-1], labels="DCBA"),
            question(2, options=["کالا", *COLOURS[::-1]], labels=["ہ", "د", "ج", "(ب)", "الف"]),
            question(3, labels=[""] * 4),
            question(4, labels="ABDE"),
        )
    )

    assert [item["options"] for item in items] == [COLOURS, [*COLOURS, "کالا"], COLOURS]
    assert papers.reasons == {"a.pdf, page 1, question 4": "unreadable_question"}


def test_pages_without_questions_say_why(read, papers, reader):
    read(kind("english_only"), kind("answer_key"), kind("other"), {"sections": []}, transcript(question(1)))

    reasons = [papers.reasons[f"a.pdf, page {page}"] for page in range(1, 5)]
    assert reasons == ["english_only", "answer_key_page", "no_questions", "no_questions"]
    assert reader.count("extract") == 2


def test_unreadable_skipped_and_pictured_questions_reach_the_ledger(read, papers):
    questions = (
        question(2),
        question(3, "", [], legible=False),
        question(6, needs_figure=True),
        question(6, "دوسرا سوال"),
    )
    read(transcript(*questions, subject="Biology"), transcript(question(8)))

    papers.build()

    fates = {copy.partition("-")[2]: fate for copy, fate in papers.fates.items()}
    faults = {name: fate for name, fate in fates.items() if name not in ("p1-q2", "p1-q6~2", "p2-q8")}
    missing = dict.fromkeys(("p1-q1", "p1-q4", "p1-q5", "p2-q7"), "missing_number")
    assert faults == missing | {"p1-q3": "unreadable_question", "p1-q6": "needs_figure"} and len(fates) == 9


def tail(text="", options=(), labels="", **changes):
    return question(None, text, options, labels, continued=True, **changes)


def head(text="سوال", count=2, **changes):
    return transcript(question(1, text, COLOURS[:count], **{"runs_on": True} | changes))


JOINS = {
    "options": ([head(), transcript(tail("", COLOURS[2:], "CD"))], [("سوال", COLOURS)]),
    "stem": ([head("پہلا", 0), transcript(tail("حصہ", COLOURS, "ABCD"))], [("پہلا حصہ", COLOURS)]),
    "within_an_option": (
        [head(), transcript(tail("رنگ", COLOURS[2:], "CD"))],
        [("سوال", ["سرخ", "سبز رنگ", "نیلا", "پیلا"])],
    ),
    "unforeseen_fifth": (
        [head(count=4, runs_on=False), transcript(tail("", ["کالا"], "E"))],
        [("سوال", [*COLOURS, "کالا"])],
    ),
    "three_pages": (
        [head(), transcript(tail("", ["نیلا"], "C", runs_on=True)), transcript(tail("", ["پیلا"], "D"))],
        [("سوال", COLOURS)],
    ),
    "next_page_unread": ([head(count=4), REFUSED, transcript(tail("", ["کالا"], "E"))], []),
    "next_page_misjudged": ([head(count=4), kind("other")], []),
    "end_of_file": ([head()], []),
    "no_beginning": ([transcript(tail("حصہ", COLOURS, "ABCD"))], []),
}


@pytest.mark.parametrize(("pages", "expected"), JOINS.values(), ids=JOINS)
def test_a_question_is_joined_or_held(read, papers, pages, expected):
    assert [(item["question"], item["options"]) for item in read(*pages)] == expected
    assert ("unreadable_question" in papers.reasons.values()) == (not expected)


def test_a_passage_reaches_its_questions_and_no_others(read, papers):
    items = read(
        transcript(section(question(1, "ایک")), section(passage="پہلا حصہ", passage_until=4)),
        transcript(question(2, "دو"), passage="دوسرا حصہ", earlier_passage=True),
        transcript(question(3, "تین"), question(4, "چار"), question(5, "پانچ")),
        transcript(question(6, "چھ"), earlier_passage=True),
    )

    passage = "پہلا حصہ\nدوسرا حصہ\n\n"
    assert [item["question"] for item in items] == ["ایک", *(passage + stem for stem in ("دو", "تین", "چار")), "پانچ"]
    assert papers.reasons == {"a.pdf, page 4, question 6": "needs_passage"}


def paper(number, subject, level=None):
    return section(question(number), starts_paper=True, subject=subject, level=level)


HEADERS = {
    "carried": ([transcript(paper(1, "Physics", "10th")), transcript(question(2))], [("Physics", "10th")] * 2),
    "from_a_cover": (
        [kind("other", subject="Physics", level="10th"), transcript(paper(1, None))],
        [("Physics", "10th")],
    ),
    "two_papers_on_a_page": (
        [transcript(paper(1, "Physics", "10th"), paper(1, "Biology")), transcript(question(2))],
        [("Physics", "10th"), *[("Biology", "chemistry 9th")] * 2],
    ),
    "section_title": (
        [transcript(paper(1, "Physics", "10th")), transcript(question(2), subject="Section B", level="Group I")],
        [("Physics", "10th")] * 2,
    ),
    "past_an_unread_page": (
        [transcript(paper(1, "Physics", "10th")), REFUSED, transcript(question(3)), REFUSED, transcript(question(2))],
        [*[("Physics", "10th")] * 2, ("chemistry 9th", "chemistry 9th")],
    ),
    "meaningless": ([transcript(paper(1, "Objective", "Group I"))], [("chemistry 9th", "chemistry 9th")]),
}


@pytest.mark.parametrize(("pages", "expected"), HEADERS.values(), ids=HEADERS)
def test_labels_come_from_the_header_and_else_from_the_name(read, papers, pages, expected):
    items = read(*pages, name="chemistry 9th.pdf")

    assert [tuple(item[label].rpartition("/ ")[2] for label in ("subject", "level")) for item in items] == expected
    assert "missing_number" not in papers.reasons.values()


def test_the_sources_labels_win(read, papers):
    papers.configure(source='subject = "civics"\nlevel = "HSSC-I"')

    (item,) = read(transcript(paper(1, "Physics", "10th")))

    assert (item["subject"], item["level"]) == ("civics", "HSSC-I")


@pytest.mark.parametrize(("pages", "held"), [(19, 0), (20, 20)])
def test_one_question_from_twenty_pages_is_suspect(read, papers, pages, held):
    items = read(*(transcript(question(scan + 1, "وہی سوال")) for scan in range(pages)))

    assert (len(items), list(papers.reasons.values())) == (pages - held, ["suspect_reply"] * held)


def test_a_page_on_its_side_is_turned_and_the_classifier_sees_less(read, reader):
    read(kind(top_edge="right"))

    small, full = (open_image(request) for request in reader.requests[:2])
    assert small.width == 1092 and full.height == 2576
    # The first bar was at the top left, and a quarter turn anticlockwise takes it to the bottom left.
    assert full.getpixel((full.width // 4, full.height * 19 // 20)) < 128


def test_the_model_settles_only_what_the_layer_leaves_in_doubt(papers, claude):
    papers.configure("kazakh").add(
        "a.pdf", f"1. Сколько?\n{FOUR}\n2. Неше?\nА) бір\nБ) екі\nВ) ќш\nГ) төрт\nОтвет: Б\n3. Кто?\n{FOUR}"
    )
    numbers = ["бір", "екі", "үш", "төрт"]
    tasks = []

    def respond(request):
        tasks.append(read_call(request)[0])
        return say(transcript(question(1, "Иначе"), question(2, "Неше?", numbers, "АБВГ"), question(3, "Иначе?")))

    claude.respond = respond
    papers.read()

    found = [(item["question"], item["options"][-1], item["answer"]) for item in papers.questions]
    assert found == [("Сколько?", "четыре", None), ("Неше?", "төрт", 1), ("Кто?", "четыре", None)]
    assert tasks == ["extract"] and papers.reasons == {}


def test_a_question_runs_between_a_layer_and_a_scan(papers, reader, claude):
    papers.configure("kazakh", concurrency=1).add(
        "a.pdf", "1. Сколько?\nА) один\nБ) два", 5, f"В) три\nГ) четыре\n3. Кто?\n{FOUR}"
    )
    first, second = tail("", ["три", "четыре"], "ВГ"), question(2, "Неше?", ["один", "два"], "АБ", runs_on=True)
    reader.script["extract", 5] = [transcript(first, second)]
    # The two pages with a layer have no bars, and so count as scan 0.
    reader.script["extract", 0] = [
        transcript(question(1, "Сколько?", ["один", "два"], "АБ", runs_on=True)),
        transcript(first, question(3, "Иначе?")),
    ]

    papers.read()

    assert [item["options"] for item in papers.questions] == [["один", "два", "три", "четыре"]] * 3


def test_a_lost_page_is_noticed(papers, claude, monkeypatch):
    papers.add("a.pdf", 1, 2)
    whole = reading.read_questions
    monkeypatch.setattr(reading, "read_questions", lambda *arguments: whole(*arguments).head(1))

    with pytest.raises(LostRowsError, match=r"a\.pdf"):
        papers.read()


def test_scoring_compares_models_on_the_transcribed_pages_alone(papers, reader, claude, imtihan):
    papers.add("a.pdf", 1, 2)
    texts = "پاکستان کا دارالحکومت کون سا ہے؟", "دن میں کتنے گھنٹے ہوتے ہیں؟"
    options = COLOURS, ["12", "24", "36", "48"]
    rows = [
        {"file": "papers/a.pdf", "page": 2, "question": q, "options": o} for q, o in zip(texts, options, strict=True)
    ]
    truth = write_jsonl(papers.folder / "truth.jsonl", rows)
    reader.script["extract", 2] = [
        # A doubled space is no error, since cleaning mends it.
        transcript(question(1, texts[0].replace(" ", "  ")), question(2, texts[1], options[1])),
        transcript(question(1, texts[0].replace("پ", "ب")), question(2, "Something else", "wxyz")),
    ]

    good, poor = json.loads(imtihan("pages", "score", papers.folder, truth, "--model=a", "--model=b", "--json").out)

    assert (good["found"], good["exact"], good["extra"], good["character_error"]) == (2, 2, 0, 0)
    assert (poor["found"], poor["exact"], poor["extra"]) == (1, 0, 1)
    assert poor["character_error"] == 1 / len(" | ".join([texts[0], *COLOURS]))
    assert "1 of 2" in imtihan("pages", "score", papers.folder, truth, "--model=b").out
    assert reader.calls == [("classify", 2), ("extract", 2)] * 2


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"file": "papers/a.pdf", "page": 1, "question": "q", "options": []}', "set ANTHROPIC_API_KEY"),
        ('{"file": "b.pdf", "page": 1, "question": "q", "options": []}', "line 1: there is no"),
        ('{"file": "papers/a.pdf"}', 'line 1: "page" is missing'),
        ("", "has no questions"),
    ],
)
def test_scoring_says_what_it_lacks(papers, imtihan, line, complaint):
    papers.add("a.pdf", 1)
    (papers.folder / "truth.jsonl").write_text(line)

    assert complaint in imtihan("pages", "score", papers.folder, papers.folder / "truth.jsonl", fails=True).err
