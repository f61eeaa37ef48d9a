"""Page reading with other services, a fallback model and a ceiling in money."""

import json

import pytest

from schemas.errors import UserError
from schemas.pages import DEFAULT_MODEL, OcrSettings
from schemas.settings import parse
from tests.helpers import write_jsonl
from tests.papers import Reader, kind, question
from tests.standins.chat_completions import ChatService, complete
from tests.standins.claude import fail, refuse


def read_as_chat(reader):
    """Let the made-up reader answer chat completions."""

    def respond(body):
        data = body["messages"][1]["content"][0]["image_url"]["url"].partition(",")[2]
        request = {
            "messages": [{"content": [{"source": {"data": data}}]}],
            "output_config": {"format": body["response_format"]["json_schema"]},
        }
        return complete(reader(request).body["content"][0]["text"])

    return respond


@pytest.fixture
def other(monkeypatch):
    reader = Reader()
    with ChatService(read_as_chat(reader)) as server:
        server.reader = reader
        monkeypatch.setenv("IMTIHAN_API_KEY", server.key)
        yield server


def test_pages_held_for_want_of_a_key_are_read_once_a_base_url_is_set(papers, other):
    papers.add("a.pdf", 1, 2)
    papers.read()
    assert "would read 2 pages more, for about $0.2" in papers.notes
    other.reader.script["classify", 1] = [kind("Questions", top_edge="TOP")]

    papers.configure(model="open", base_url=other.base_url, effort="low").read()

    assert len(papers.questions) == 2 and len(other.requests) == 4 and papers.read() == []
    assert {(body["model"], body["reasoning_effort"]) for body in other.requests} == {("open", "low")}


@pytest.mark.parametrize("task", ["classify", "extract"])
def test_a_refused_page_is_asked_once_and_another_model_reads_just_that_page(papers, reader, claude, other, task):
    papers.add("a.pdf", 1, 2)
    reader.script[task, 2] = [refuse("bio")] * 9
    papers.read()
    papers.read()
    assert [row["detail"] for row in papers.verdicts] == ["a.pdf, page 2: the model refused (bio)."]

    papers.configure(fallback_model=f"open@{other.base_url}").read()

    assert len(papers.questions) == 2 and not papers.verdicts and papers.read() == []
    assert reader.calls.count((task, 2)) == 1 and other.reader.calls == [(task, 2)]


def test_a_page_that_times_out_is_streamed_and_then_held(papers, reader, claude):
    papers.add("a.pdf", 1, 2)
    reader.script["extract", 2] = [fail(504)] * 9

    papers.read()
    papers.read()

    streamed = [body.get("stream") for body, call in zip(reader.requests, reader.calls, strict=True) if call[1] == 2]
    assert streamed == [None, None, True, True] and len(papers.questions) == 1
    assert "3 replies were of no use, the last because the service did not finish it" in papers.verdicts[0]["detail"]


def test_the_pages_of_a_cancelled_batch_wait(papers, claude):
    papers.configure(batch=True, batch_wait=0).add("a.pdf", 1, 2)
    claude.batches_end = False
    papers.read()
    claude.cancel("msgbatch_0")

    papers.read()

    assert len(claude.batches) == 1 and "A cancelled batch left 2 pages to classify" in papers.notes


def test_no_page_is_classified_that_the_ceiling_leaves_no_money_to_read(papers, reader, claude):
    papers.configure(more="[models]\nmax_cost = 0.5").add("a.pdf", *range(1, 8))

    papers.read()

    assert reader.count("classify") == reader.count("extract") == len(papers.questions) == 4
    assert list(papers.reasons.values()) == ["page_cap"] * 3 and "raise max_cost" in papers.notes


def test_scoring_compares_services_and_keeps_a_key_to_one_of_them(papers, claude, other, imtihan):
    papers.add("a.pdf", 1)
    printed = question(1)
    line = {"file": "papers/a.pdf", "page": 1, "question": printed["text"]}
    typed = write_jsonl(papers.folder / "typed.jsonl", [line | {"options": [o["text"] for o in printed["options"]]}])
    other.reader.script["classify", 1] = [kind("other")]
    with ChatService(read_as_chat(Reader())) as third:
        third.key = other.key
        models = (DEFAULT_MODEL, f"open@{other.base_url}", f"third@{third.base_url}")
        command = ("pages", "score", papers.folder, typed, "--json", *(f"--model={model}" for model in models))

        assert "to its service's key" in imtihan(*command, fails=True).err and not third.requests
        scores = json.loads(imtihan(*command).out)

    assert [(score["model"], score["exact"]) for score in scores] == [(DEFAULT_MODEL, 1), ("open", 0), ("third", 1)]


MISTAKES = {
    "needs model": {"base_url": "http://127.0.0.1:1/v1"},
    "not a web address": {"base_url": "localhost:11434", "model": "m"},
    "only with Anthropic": {"base_url": "http://127.0.0.1:1/v1", "model": "m", "batch": True},
    "another model": {"model": "m", "fallback_model": "m"},
    "one IMTIHAN_API_KEY": {"base_url": "http://127.0.0.1:1", "model": "m", "fallback_model": "n@http://127.0.0.1:2"},
}


@pytest.mark.parametrize(("message", "settings"), MISTAKES.items())
def test_settings_that_cannot_work_are_refused(message, settings):
    with pytest.raises(UserError, match=message):
        parse(OcrSettings, settings, "[ocr]")
