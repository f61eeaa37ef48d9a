"""Money: what is paid for, and what never is twice. All through the real client, against the stand-in."""

import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from itertools import pairwise
from typing import get_args

import anthropic
import psutil
import pytest

from pipeline.models.pace import Pace
from pipeline.util.files import digest_path
from schemas.errors import UserError
from schemas.pages import DEFAULT_MODEL
from schemas.replies import Transcript
from tests.helpers import COMMAND, find_free_port
from tests.papers import question, transcript
from tests.standins.claude import HANG_UP, KEY, Response, fail, say

TWELVE = json.dumps(transcript(*map(question, range(1, 13))), ensure_ascii=False)
BAD_REPLIES = {
    "cut_off": (say(TWELVE[: len(TWELVE) * 55 // 100], "max_tokens"), "it was cut off"),
    "cut_off_at_a_valid_end": (say(TWELVE, "max_tokens"), "it was cut off"),
    "repeats_a_question": (transcript(question(1), *[question(2)] * 40), "it loops"),
    "renumbers_a_question": (transcript(*(question(n, "وہی") for n in range(1, 40))), "it loops"),
    "repeats_a_word": (transcript(question(1, "کیا " * 300)), "it loops"),
    "prose": ("I see twelve questions.", "it does not fit the schema"),
    "other_json": ({"questions": []}, "it does not fit the schema"),
    "too_large": (fail(413), "the service rejected it"),
}


def test_the_default_is_the_newest_opus_that_the_client_lists():
    names = get_args(get_args(anthropic.types.Model)[0])
    opuses = [name for name in names if re.fullmatch(r"claude-opus(-\d\d?)+", name)]

    assert max(opuses, key=lambda name: [*map(int, name.split("-")[2:])]) == DEFAULT_MODEL


@pytest.mark.parametrize(("reply", "cause"), BAD_REPLIES.values(), ids=BAD_REPLIES)
def test_a_bad_reply_is_retried_with_more_room_then_held_for_good(papers, reader, claude, reply, cause):
    papers.add("a.pdf", 1, 2)
    reader.script = {("extract", 1): [reply], ("extract", 2): [reply] * 3}

    papers.read()
    shutil.rmtree(papers.folder / "build")
    papers.read()

    assert [item["number"] for item in papers.questions] == ["1"]
    assert papers.reasons == {"a.pdf, page 2": "bad_reply"} and cause in papers.verdicts[0]["detail"]
    assert sorted(request["max_tokens"] for request in reader.requests[2:]) == [16_000] * 2 + [32_000] * 3


def test_rereading_is_by_request(papers, reader, claude, imtihan):
    papers.add("a.pdf", 1, 2, 3)
    reader.script["extract", 2] = [say("", "refusal")]
    papers.read()
    reader.calls.clear()

    assert "1 page again" in imtihan("pages", "reread", papers.folder).err
    imtihan("pages", "reread", papers.folder, "--document", "a.pdf", "--page", 3)
    papers.read()

    assert sorted(reader.calls) == [("classify", 3), ("extract", 2), ("extract", 3)] and len(papers.questions) == 3
    assert 'did you mean "a.pdf"' in imtihan("pages", "reread", papers.folder, "--document", "b.pdf", fails=True).err


ONCE = {"error": fail(500), "hang_up": HANG_UP, "login_page": Response(200, b"<html>"), "rejection": fail(400)}


@pytest.mark.parametrize("failure", ONCE.values(), ids=ONCE)
def test_the_third_of_three_pages_fails_once_and_four_calls_are_made(papers, reader, claude, failure):
    papers.add("a.pdf", 1, 2, 3)
    reader.script["extract", 3] = [failure]

    papers.read()
    papers.read()

    assert reader.count("extract") == 4 and len(papers.questions) == 3


STOPS = {
    "no_credit": (fail(402), "wants payment"),
    "unknown_model": (fail(404), "knows no model"),
    "outage": (fail(503), "is not answering"),
    "overloaded": (fail(529), "stays busy"),
    "quota": (fail(429, retry_after=86400), "stays busy"),
    "bad_request": (fail(400, f"no credit on {KEY}"), r"rejects the requests \(status 400: no credit on \[key\]"),
}


@pytest.mark.parametrize(("failure", "message"), STOPS.values(), ids=STOPS)
def test_a_broken_service_fails_the_stage_and_a_retry_goes_on(papers, reader, claude, failure, message):
    papers.add("a.pdf", 1, 2)
    reader.script = {("extract", scan): [failure] * 99 for scan in (1, 2)}

    with pytest.raises(UserError, match=message):
        papers.read()
    reader.script.clear()

    assert papers.read() == ["extract"] and len(papers.questions) == reader.count("classify") == 2


def test_calls_in_flight_are_stored_when_the_stage_fails(papers, reader, claude):
    papers.add("a.pdf", 1, 2)
    reader.script = {("extract", 1): [lambda: time.sleep(0.2)], ("extract", 2): [fail(402)]}

    with pytest.raises(UserError):
        papers.read()
    papers.read()

    assert reader.calls.count(("extract", 1)) == 1


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("ANTHROPIC_API_KEY", "sk-wrong-1234", "did not accept the key"),
        ("ANTHROPIC_API_KEY", "sk-wrong\n1234", "odd character"),
        ("ANTHROPIC_BASE_URL", None, "cannot be reached"),
    ],
)
def test_a_wrong_key_or_address_is_one_sentence(papers, claude, imtihan, monkeypatch, variable, value, message):
    papers.add("a.pdf", 1)
    monkeypatch.setenv(variable, value or f"http://127.0.0.1:{find_free_port()}")

    ran = imtihan("build", papers.folder, "--direct", fails=True)

    assert message in ran.err and "sk-" not in ran.err


def test_nothing_but_another_model_pays_again(papers, reader, claude):
    file = papers.add("a.pdf", 1)
    papers.read()
    ids = [item["id"] for item in papers.questions]

    shutil.rmtree(papers.folder / "build")
    file.rename(file.with_name("moved.pdf"))
    (papers.folder / "own.toml").write_text('include = ["urdu.toml"]\n[pages]\nextract_prompt = "Other words."')
    papers.configure("own.toml").read()
    assert [item["id"] for item in papers.questions] == ids and len(reader.calls) == 2

    papers.configure("own.toml", model="a/b").read()
    assert [request["model"] for request in reader.requests] == [DEFAULT_MODEL] * 2 + ["a/b"] * 2
    assert reader.requests[-1]["system"][0]["text"].startswith("Other words.")


def test_a_project_keeps_its_model_when_the_default_moves_on(papers, reader, claude):
    papers.add("a.pdf", 1)
    papers.read()
    pin = papers.folder / "state/replies/model.json"
    assert json.loads(pin.read_text()) == {"model": DEFAULT_MODEL}
    pin.write_text('{"model": "an-earlier-default"}')

    papers.read()

    assert reader.requests[-1]["model"] == "an-earlier-default"


def test_replies_that_the_first_version_stored_still_open(papers):
    folder = papers.folder / "state/replies" / digest_path(papers.configure(model="m").add("a.pdf", 1))
    folder.mkdir(parents=True)
    attempts = '"attempts": [{"fault": null, "input_tokens": 1, "output_tokens": 1}]'
    replies = {
        "classify": '{"kind": "questions", "subject": null, "level": null, "top_edge": "top"}',
        "extract": """{"sections": [{"starts_paper": true, "subject": null, "level": null, "earlier_passage": false,
            "passage": null, "passage_until": null, "questions": [{"number": "1", "continued": false, "text": "q",
            "options": [{"label": "A", "text": "a"}], "runs_on": false, "needs_figure": false, "legible": true}]}]}""",
    }
    for task, reply in replies.items():
        (folder / f"1.{task}.m.json").write_text(f'{{{attempts}, "reply": {reply}}}')

    papers.read()
    assert [item["question"] for item in papers.questions] == ["q"]

    (folder / "1.extract.m.json").write_text("{")
    with pytest.raises(UserError, match=r"1\.extract\.m\.json is damaged"):
        papers.read()


def test_the_cost_is_told_before_and_after(papers, reader, claude, capsys):
    papers.add("a.pdf", 1, 2)
    told = []
    reader.script["classify", 1] = [lambda: told.append(capsys.readouterr().err)]

    papers.read()

    assert re.search(r"classify 2 pages: about \$0\.03 \(.*thinking included\)\. Reading them .* \$0\.2\d", told[0])
    spent = f"Spent $0.0012 on 2 calls to {DEFAULT_MODEL} (200 input and 20 output tokens); the project has spent"
    assert re.findall(re.escape(spent) + r" (\S+)", capsys.readouterr().err) == ["$0.0012", "$0.0024"]
    assert "Spent" not in papers.notes


def test_the_schema_has_no_place_for_a_key():
    assert not re.search("answer|correct|key", json.dumps(Transcript.model_json_schema()["$defs"]))


def test_the_cap_stops_cleanly_and_the_next_run_goes_on(papers, reader, claude):
    papers.configure(max_pages=2).add("a.pdf", 1, 2, 3, 4, 5)

    papers.read()
    assert list(papers.reasons.values()) == ["page_cap"] * 3 and "left 3 pages" in papers.notes
    papers.read()
    papers.read()

    assert (len(papers.questions), len(reader.calls), papers.read()) == (5, 10, [])


def test_a_retried_run_finishes_its_pages_before_it_takes_more(papers, reader, claude):
    papers.configure(max_pages=2).add("a.pdf", 1, 2, 3, 4)
    reader.script = {("extract", scan): [fail(402)] for scan in (1, 2)}
    with pytest.raises(UserError):
        papers.read()
    reader.script.clear()

    papers.read()

    assert {scan for _, scan in reader.calls} == {1, 2}


def test_calls_overlap_and_thin_out_when_the_service_is_busy(papers, reader, claude):
    papers.configure(concurrency=8).add("a.pdf", *range(1, 9))
    together, later, failed_at = threading.Barrier(8, timeout=20), [], []

    def refuse():
        together.wait()
        failed_at.append(time.monotonic())
        return fail(429, retry_after=0.2)

    def watch():
        later.append((time.monotonic(), claude.in_flight))
        time.sleep(0.05)

    reader.script = {("extract", scan): [refuse, watch] for scan in range(1, 9)}
    papers.read()

    assert min(later)[0] - min(failed_at) >= 0.2 and max(count for _, count in later) <= 5
    assert len(papers.questions) == 8


def test_requests_per_minute_spaces_the_calls(papers, claude, monkeypatch):
    papers.configure(requests_per_minute=1200).add("a.pdf", 1, 2, 3)
    times, note = [], Pace.note_call
    monkeypatch.setattr(Pace, "note_call", lambda pace: (times.append(time.monotonic()), note(pace)))

    papers.read()

    assert all(later - earlier >= 0.05 for earlier, later in pairwise(times[3:])) and len(times) == 6


def test_batches_give_the_same_items_and_send_failures_again(papers, reader, claude):
    papers.configure(batch=True).add("a.pdf", 1, 2, 3)
    reader.script = {("extract", 1): [say("{", "max_tokens")], ("extract", 2): [HANG_UP], ("extract", 3): [fail(529)]}

    papers.read()

    assert [item["number"] for item in papers.questions] == ["1", "2", "3"]
    assert (len(claude.batches), claude.most_in_flight) == (3, 0)
    assert not list(papers.folder.glob("state/batches/*"))


@pytest.mark.parametrize("lose_receipt", [False, True])
def test_a_batch_is_picked_up_after_a_restart(papers, reader, claude, lose_receipt):
    papers.configure(batch=True, batch_wait=0, max_pages=2).add("a.pdf", 1, 2, 3)
    claude.batches_end, claude.lose_receipt = False, lose_receipt
    if lose_receipt:
        with pytest.raises(UserError, match="batch service failed"):
            papers.read()
    papers.read()
    papers.read()
    assert list(papers.reasons.values()) == ["batch_pending", "batch_pending", "page_cap"]

    claude.batches_end = True
    shutil.rmtree(papers.folder / "build")
    papers.configure().read()

    assert (len(papers.questions), len(reader.calls), len(claude.batches)) == (3, 6, 1)


@pytest.mark.system
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_repeats_no_stored_call_and_leaks_no_key(papers, reader, claude, how):
    papers.configure(concurrency=2).add("a.pdf", *range(1, 9))
    command = [COMMAND, "build", papers.folder, "--direct"]
    reader.script["extract", 6] = [lambda: (os.kill(build.pid, how), time.sleep(0.2))[1]]
    build = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    log = build.communicate()[0]
    stored = {(path.name.split(".")[1], int(path.name.split(".")[0])) for path in papers.folder.rglob("*.*.*.json")}
    reader.calls.clear()

    log += subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True).stdout

    assert build.returncode and 12 <= len(stored) < 16 and (("extract", 6) in stored) == (how == signal.SIGINT)
    assert not stored & set(reader.calls) and len(stored) + len(reader.calls) == 16
    files = [path.read_bytes() for path in papers.folder.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in content for content in (log, *files))


@pytest.mark.system
def test_a_second_ctrl_c_ends_the_wait_and_keeps_the_other_replies(papers, reader, claude):
    papers.configure(concurrency=2).add("a.pdf", 1, 2)
    arrived, released = threading.Barrier(3), {1: threading.Event(), 2: threading.Event()}
    for scan, event in released.items():
        reader.script["extract", scan] = [lambda event=event: (arrived.wait(), event.wait(60), None)[2]]
    build = psutil.Popen([COMMAND, "build", papers.folder, "--direct"], stderr=subprocess.PIPE, text=True)
    try:
        arrived.wait(60)
        children = build.children()
        build.send_signal(signal.SIGINT)
        said = next(line for line in build.stderr if line.startswith("Waiting"))
        released[1].set()
        while not any(papers.folder.rglob("1.extract.*.json")) and build.poll() is None:
            time.sleep(0.02)

        build.send_signal(signal.SIGINT)

        assert build.wait(20) == -signal.SIGINT
    finally:
        released[2].set()
    assert "2 calls" in said and "The next run repeats 1 call;" in build.communicate()[1]
    assert [path.name[0] for path in papers.folder.rglob("*.extract.*.json")] == ["1"]
    assert not any(map(is_alive, children))


@pytest.mark.system
def test_the_drawing_processes_end_with_a_killed_build(papers):
    papers.add("a.pdf", *range(1, 400))
    build = psutil.Popen([COMMAND, "build", papers.folder, "--direct"], stderr=subprocess.DEVNULL)
    while not (children := build.children()):
        time.sleep(0.01)

    build.kill()

    build.wait()
    deadline = time.monotonic() + 20
    while any(map(is_alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
