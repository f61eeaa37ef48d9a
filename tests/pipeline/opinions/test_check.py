"""`imtihan check --model`, through the real clients, against stand-ins."""

import json
import re
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.opinions.blind_answers import BlindAnswer, BlindExam
from pipeline.opinions.pair_judging import PairExam
from pipeline.opinions.pair_verdicts import gather_pair_verdicts
from pipeline.opinions.stored import read_opinions
from pipeline.tables.receipts import scan_table
from tests.helpers import URDU
from tests.projects import VOTES, make_sum, make_sums, reverse
from tests.standins.chat_completions import ChatService, complete
from tests.standins.claude import Claude, fail, refuse, say

MODEL = ("--model", "claude-opus-4-7")


def solve(body):
    item = json.loads(body["messages"][-1]["content"])
    total = str(sum(map(int, re.findall(r"\d+", item["question"]))))
    letter = next(letter for letter, text in item["options"].items() if text == total)
    return {"answer": letter, "confidence": "certain", "defect": None}


@pytest.fixture
def claude(monkeypatch):
    def respond(body):
        server.requests.append(body)
        return server.reply(body)

    with Claude(respond) as server:
        server.requests, server.reply = [], lambda body: say(solve(body))
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def list_answers(trial):
    return dict(read_opinions(trial.project).select("id", "answer").rows())


def test_a_wrong_key_leads_the_doubts_and_stays_as_it_is(trial, imtihan, claude):
    trial.write(bank=[*make_sums(11), make_sum(11, answer="C")]).build()
    items = trial.items

    ran = imtihan("check", trial.folder, *MODEL)
    trial.build()

    assert re.search(r"check 12 items: about \$0\.\d\d .*Spent \$0\.0090 on 12 calls", ran.err, re.DOTALL)
    assert pl.read_parquet(trial.folder / "build/doubts.parquet")["id"].to_list() == [
        trial.ledger["bank:11"]["item_id"]
    ]
    assert trial.items == items and len(claude.requests) == 12


def test_a_request_is_the_same_whatever_the_key_and_the_key_has_no_favourite_place(trial, tmp_path, imtihan, claude):
    for folder, letter in (("one", "B"), ("other", "C")):
        trial.folder = tmp_path / folder
        trial.write(bank=make_sums(40, answer=letter)).build()
        imtihan("check", trial.folder, *MODEL)

    assert set(Counter(map(json.dumps, claude.requests)).values()) == {2}
    places = Counter(solve(body)["answer"] for body in claude.requests[:40])
    assert len(places) == 4 and max(places.values()) < 20


def test_items_without_votes_and_disputed_ones_are_checked_at_any_service(trial, imtihan, monkeypatch):
    trial.write(VOTES, bank=make_sums(3, keyed=False)).vote({"bank:0": "AB", "bank:1": "BB"}).build()
    assert trial.fates == {"bank:0": "disagreed", "bank:1": "released", "bank:2": "awaiting_votes"}

    with ChatService(lambda body: complete(solve(body))) as service:
        monkeypatch.setenv("IMTIHAN_API_KEY", service.key)
        imtihan("check", trial.folder, "--model", "/models/open", "--base-url", service.base_url)

    assert list_answers(trial) == {"bank:0": "100", "bank:1": "107", "bank:2": "114"}
    assert set(read_opinions(trial.project)["model"]) == {"open"}


def test_the_cap_and_a_failure_lose_nothing_and_only_new_text_is_paid_for(trial, imtihan, claude):
    trial.write(bank=make_sums(6)).build()
    assert "6 items would cost about $" in imtihan("check", trial.folder, *MODEL, "--max-calls", 0).err
    assert "left 4 items" in imtihan("check", trial.folder, *MODEL, "--max-calls", 2).out
    claude.reply = lambda body: say(solve(body)) if len(claude.requests) != 4 else fail(402)
    imtihan("check", trial.folder, *MODEL, "--concurrency", 1, fails=True)
    assert len(list_answers(trial)) == 3
    imtihan("check", trial.folder, *MODEL)

    trial.write(renamed=[*(reverse(row) | {"id": f"n{row['id']}"} for row in make_sums(6)), make_sum(9)])
    settings = trial.folder / "project.toml"
    settings.write_text("seed = 5\n" + settings.read_text())
    trial.delete_build()
    trial.build()

    assert "checked 7 of 7" in imtihan("check", trial.folder, *MODEL).out and len(claude.requests) == 8
    assert set(list_answers(trial).values()) == {str(7 * number + 100) for number in (*range(6), 9)}


def test_a_batch_is_collected_later_with_the_order_that_was_sent(trial, imtihan, claude):
    trial.write(bank=make_sums(5)).build()
    claude.batches_end = False
    assert "5 items, because its batch" in imtihan("check", trial.folder, *MODEL, "--batch", "--batch-wait", 0).out
    trial.write(bank=[reverse(row) for row in make_sums(5)]).build()
    claude.batches_end = True

    assert "Spent $0.0019" in imtihan("check", trial.folder, *MODEL).err
    assert len(claude.requests) == 5 and set(list_answers(trial).values()) == {"100", "107", "114", "121", "128"}


USELESS = {
    "no_such_option": (say({"answer": "E", "confidence": "certain", "defect": None}), 3),
    "says_nothing": (say({"answer": None, "confidence": "guess", "defect": None}), 3),
    "cut_off": (say({"answer": "A", "confidence": "certain", "defect": None}, "max_tokens"), 3),
    "refused": (refuse("bio"), 1),
}


@pytest.mark.parametrize(("reply", "attempts"), USELESS.values(), ids=USELESS)
def test_a_useless_reply_is_no_opinion(trial, imtihan, claude, reply, attempts):
    trial.write(bank=make_sums(1)).build()
    claude.reply = lambda _: reply
    assert all("No usable reply for 1 item" in imtihan("check", trial.folder, *MODEL).out for _ in range(2))
    assert len(claude.requests) == attempts and not list_answers(trial)
    claude.reply = lambda _: say({"answer": None, "confidence": "likely", "defect": "missing_context"})

    imtihan("check", trial.folder, *MODEL, "--retry-failed")

    assert read_opinions(trial.project).select("answer", "defect").rows() == [(None, "missing_context")]


def test_what_is_missing_is_one_sentence(trial, imtihan):
    trial.write(bank=make_sums(1))
    assert "imtihan build" in imtihan("check", trial.folder, *MODEL, fails=True).err
    trial.build()
    assert "set ANTHROPIC_API_KEY" in imtihan("check", trial.folder, *MODEL, fails=True).err
    assert "--model" in imtihan("check", trial.folder, fails=True).err


def show(options, sent=()):
    exam = BlindExam(pl.DataFrame([{"id": "s:1", "subdomain": None, "question": "?", "options": options}]), URDU)
    (key,) = exam.list_keys(0, sent)
    return exam, key, json.loads(exam.write_job(key).request.text)["options"]


@given(st.lists(st.text('xy"\\\n{}', min_size=3), min_size=2, max_size=5, unique=True), st.randoms())
def test_a_stored_letter_leads_to_the_text_that_was_shown(options, random):
    _, key, shown = show(options)
    exam, later_key, _ = show(random.sample(options, len(options)), [key])

    assert sorted(shown.values()) == sorted(options)
    for letter, text in shown.items():
        assert exam.read_option(later_key, BlindAnswer(answer=letter, confidence="guess", defect=None)) == text


def test_options_that_name_others_keep_their_order_and_another_order_is_another_question():
    options = ["ہوا", "پانی", "لوہا", "A and B"]
    _, key, shown = show(options)

    assert list(shown.values()) == options and show(["لوہا", "پانی", "ہوا", "A and B"], [key])[1] != key


def test_a_verdict_on_a_pair_is_paid_for_once_and_merges_nothing(trial, imtihan, claude):
    wordings = {
        "کوہ قراقرم کی بلند ترین چوٹی کا نام بتائیں؟": ["کے ٹو", "تخت سلیمان", "ترچ میر", "نوشاق"],
        "قراقرم کے سلسلے میں کون سی چوٹی بلند ترین ہے؟": ["کے ٹو", "راکاپوشی", "براڈ پیک", "مشہ برم"],
    }
    rows = [
        make_sum(n, question=stem, options=options, answer="A") for n, (stem, options) in enumerate(wordings.items())
    ]
    trial.write(bank=[*rows, *make_sums(30, start=2)]).build()
    items, command = trial.items, ("check", trial.folder, *MODEL, "--duplicates")

    def judge(body):
        pairs = map(json.loads, body["messages"][0]["content"].split("\n"))
        same = {pair["pair"]: pair["a"]["answer"] == pair["b"]["answer"] for pair in pairs}
        return say(
            {"verdicts": [{"pair": n, "verdict": "Same" if is_same else "different"} for n, is_same in same.items()]}
        )

    claude.reply = lambda body: judge(body) if len(claude.requests) > 1 else say({"verdicts": []})
    assert "takes 1 of them for duplicates" in imtihan(*command).out
    calls = len(claude.requests)
    imtihan(*command)
    trial.build()

    copies = scan_table(trial.project, "fuzzy dedup").collect()
    first = gather_pair_verdicts(copies, trial.project).row(0)
    assert first == ("bank:0", "bank:1", [MODEL[1]], [], []) and len(claude.requests) == calls and trial.items == items
    trial.decide("bank:0", "bank:1", False)
    assert "takes 0 of them" in imtihan(*command).out


def test_only_new_pairs_are_sent_however_the_list_changes():
    items = pl.DataFrame({"id": str(n), "question": f"q{n}", "options": ["x", "y"], "answer": 0} for n in range(60))
    pairs = pl.DataFrame({"a": str(n), "b": str(n + 1)} for n in range(59))
    sent = PairExam(items, pairs.head(50), URDU).list_keys([], [])
    later = PairExam(items, pairs.tail(55).reverse().select(a="b", b="a"), URDU)

    new = [key for key in later.list_keys(sent, sent) if key not in sent]

    assert [key.count("+") + 1 for key in sent] == [20, 20, 10] and new == ["+".join(later.digests[:9])]
