import json
import re
import shutil
import sys
from types import SimpleNamespace

import polars as pl
import pytest

from pipeline.evaluation import probability
from pipeline.evaluation.stored_runs import open_replies
from pipeline.models import pace
from tests.helpers import read_jsonl, write_jsonl
from tests.standins.chat_completions import complain, complete
from tests.standins.claude import HANG_UP, Claude, Response, fail, say

pytest.importorskip("lm_eval")
CLAUDE = ("--model", "claude-test")


def solve(prompt):
    """The right letter for the prompt's last sum."""
    question = prompt.rpartition("\n\n")[2]
    total = sum(map(int, re.search(r"(\d+) اور (\d+)", question).groups()))
    return re.search(rf"^(\w)\. {total}$", question, re.MULTILINE)[1]


class Service(Claude):
    """It speaks OpenAI's chat completions too. `reply` gets a prompt, and gives a text or a whole response."""

    def __init__(self):
        super().__init__(None)
        self.requests, self.reply = [], solve

    def route(self, path, body):
        self.requests.append(body)
        reply = self.reply(body["messages"][0]["content"])
        if not isinstance(reply, str):
            return reply
        if path == "/v1/chat/completions":
            return complete(reply)
        return say(reply) if path == "/v1/messages" else fail(404)


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(pace, "FIRST_PAUSE", 0.0001)
    with Service() as service:
        for name, value in (service.env | {"IMTIHAN_API_KEY": service.key}).items():
            monkeypatch.setenv(name, value)
        yield service


@pytest.fixture
def evaluate(imtihan, project):
    return lambda *options: json.loads(imtihan("eval", project.folder, *options, "--json").out)


def test_claude_is_scored_and_paid_once(imtihan, evaluate, project, service):
    service.reply = lambda prompt: "A hard one." if "Subject: physics" in prompt else f"The answer is {solve(prompt)}."

    first = imtihan("eval", project.folder, *CLAUDE, "--shots", 2)
    run = evaluate(*CLAUDE, "--shots", 2)

    assert "12 calls to make" in first.err
    assert "Unparseable replies, counted as wrong: 2." in first.out
    assert len(service.requests) == 12
    assert set(service.requests[0]) == {"model", "max_tokens", "messages"}
    assert (run["overall"]["right"], run["overall"]["unparseable"], run["short_of_shots"]) == (10, 2, 3)
    assert {score["label"]: score["right"] for score in run["by"]["level"]} == {"SSC-I": 9, None: 1}


def test_compatible_service_leaves_no_secret_behind(evaluate, project, service):
    run = evaluate("--model", "m", "--base-url", f"{service.url}/v1/", "--model-args", "seed=3", "--prompt", "native")

    assert run["overall"]["right"] == 12
    assert (service.requests[0]["temperature"], service.requests[0]["seed"]) == (0, 3)
    assert "مضمون: " in service.requests[0]["messages"][0]["content"]
    assert not any(service.key.encode() in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())


def test_only_what_changed_is_asked_again_and_boards_stay_apart(evaluate, project, service):
    evaluate(*CLAUDE, "--limit", 5)
    evaluate(*CLAUDE)
    assert len(service.requests) == 12
    service.reply = lambda _: "?"
    evaluate("--model", "claude-worse")
    service.reply, service.requests = solve, []

    rows = read_jsonl(project.folder / "bank.jsonl")
    rows[-1]["options"][-1] = "8"
    write_jsonl(project.folder / "bank.jsonl", rows)
    shutil.rmtree(project.folder / "build")
    project.build()
    evaluate(*CLAUDE)

    assert len(service.requests) == 1
    assert [
        (board["current"], board["items"], [run["setup"]["model"] for run in board["runs"]]) for board in evaluate()
    ] == [(True, 12, ["claude-test"]), (False, 12, ["claude-test", "claude-worse"]), (False, 5, ["claude-test"])]


TROUBLES = {
    "no_credit": (fail(400, "Your credit balance is too low"), "credit balance", 1),
    "busy": (fail(529), "stays busy", 10),
    "out_of_quota": (fail(429, retry_after=9000), "stays busy", 1),
    "hangs_up": (HANG_UP, "cannot be reached", 6),
    "login_page": (Response(200, b"<html>"), "its answer was not", 6),
}


@pytest.mark.parametrize("compatible", [False, True])
@pytest.mark.parametrize(("trouble", "sentence", "tries"), TROUBLES.values(), ids=TROUBLES.keys())
def test_trouble_stops_a_run_that_then_resumes(imtihan, project, service, compatible, trouble, sentence, tries):
    command = ["eval", project.folder, *CLAUDE, "--concurrency", 1] + ["--base-url", f"{service.url}/v1"] * compatible
    service.reply = lambda prompt: solve(prompt) if len(service.requests) <= 4 else trouble

    assert sentence in imtihan(*command, fails=True).err
    assert len(service.requests) == 4 + tries
    assert not list(project.folder.glob("state/evaluation/runs/*"))
    service.reply = solve
    assert "8 calls to make" in imtihan(*command).err


def test_an_outage_with_status_200_is_never_scored(imtihan, evaluate, project, service):
    model = ("--model", "m", "--base-url", f"{service.url}/v1")
    service.reply = lambda _: complete("", "insufficient_system_resource")
    assert "is not answering" in imtihan("eval", project.folder, *model, fails=True).err
    service.reply = solve

    assert evaluate(*model)["overall"]["right"] == 12


def test_an_empty_reply_of_format_1_may_be_an_outage_and_is_asked_again(evaluate, project, service):
    model = ("--model", "m", "--base-url", f"{service.url}/v1")
    evaluate(*model)
    with open_replies(project.project, "m", ["openai", "m", {"service": f"{service.host}/v1"}]) as replies:
        old = {key: {"text": reply["text"], "cut_off": False, "room": 9} for key, reply in replies.stored.items()}
        old[min(old)]["text"] = ""
        replies.add(old)

    assert evaluate(*model)["overall"]["right"] == 12 and len(service.requests) == 13


def test_a_filtered_item_does_not_stop_the_run_but_a_rejected_one_leaves_it_unscored(imtihan, project, service):
    command = ("eval", project.folder, "--model", "m", "--base-url", f"{service.url}/v1")
    replies = {"physics": complain(400, code="invalid_prompt"), "R&D": complain(400, "Too long")}
    service.reply = lambda prompt: next((reply for word, reply in replies.items() if word in prompt), solve(prompt))
    assert "lacks replies for 1 item" in imtihan(*command, fails=True).err
    replies["R&D"] = complain(403, "Your input was flagged")

    assert "refused 3 items" in imtihan(*command).err and len(service.requests) == 13


def test_cut_off_reply_is_asked_again_only_with_more_room(evaluate, service):
    replies = {"physics": say("A", "max_tokens"), "R&D": fail(400, "Output blocked by content filtering policy")}
    service.reply = lambda prompt: next((reply for word, reply in replies.items() if word in prompt), solve(prompt))
    assert [evaluate(*CLAUDE)["overall"]["unparseable"] for _ in range(2)] == [3, 3]
    service.reply = solve

    assert evaluate(*CLAUDE, "--max-tokens", 9000)["overall"]["unparseable"] == 1
    assert len(service.requests) == 14


REFUSALS = {
    "no_run_yet": ((), "name one with --model"),
    "too_many_calls": ((*CLAUDE, "--max-calls", 11), "--max-calls 12"),
    "no_price": ((*CLAUDE, "--max-cost", 1), "price of claude-test is not known"),
    "too_dear": (("--model", "claude-opus-4-7", "--max-cost", 0.01), "could pass --max-cost ($0.01)"),
    "no_address": (("--model", "m", "--backend", "openai"), "--base-url"),
    "bad_address": (("--model", "m", "--base-url", "nowhere"), "not a web address"),
    "bad_arguments": ((*CLAUDE, "--model-args", "fast"), "name=value"),
    "unknown_backend": (("--model", "m", "--backend", "abacus"), "Cannot load m"),
}


@pytest.mark.parametrize(("options", "sentence"), REFUSALS.values(), ids=REFUSALS.keys())
def test_refusal_costs_nothing(imtihan, project, service, options, sentence):
    assert sentence in imtihan("eval", project.folder, *options, fails=True).err
    assert not service.requests


def test_wrong_key_is_not_echoed(imtihan, project, service, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-mistaken")

    err = imtihan("eval", project.folder, *CLAUDE, fails=True).err

    assert "check ANTHROPIC_API_KEY" in err
    assert "sk-mistaken" not in err


def test_two_runs_cannot_pay_for_one_model(imtihan, project, service):
    with open_replies(project.project, "claude-test", ["claude", "claude-test", {}]):
        assert "Another evaluation" in imtihan("eval", project.folder, *CLAUDE, fails=True).err
    assert not service.requests


def test_edited_release_is_refused(imtihan, project):
    (project.project.release / "tasks/prompts.json").write_text("{}")

    assert "has changed since its build" in imtihan("eval", project.folder, *CLAUDE, fails=True).err


def test_missing_extra_is_one_sentence(imtihan, project, monkeypatch):
    for name in ("lm_eval.tasks", "lm_eval.utils"):
        monkeypatch.setitem(sys.modules, name, None)

    assert imtihan("eval", project.folder, *CLAUDE, fails=True).err == f"Error: {probability.INSTALL}\n"


@pytest.fixture
def scored(monkeypatch):
    """The requests that reach a made-up open model, which finds the right letter e times as likely as each other."""
    seen = []

    def score(requests, disable_tqdm):
        seen.extend(requests)
        return [
            (-1.0 if letter == f" {solve(prompt)}" else -2.0, False) for prompt, letter in (r.args for r in requests)
        ]

    monkeypatch.setattr(probability, "_load_model", lambda *_: SimpleNamespace(loglikelihood=score))
    return seen


def test_open_model_is_scored_again_only_when_its_files_change(evaluate, project, scored, tmp_path):
    weights = write_jsonl(tmp_path / "checkpoint/weights", [1])

    run = evaluate("--model", weights.parent)
    evaluate("--model", weights.parent, "--model-args", "batch_size=8,token=secret")
    assert len(scored) == 11 * 4 + 5
    write_jsonl(weights, [1, 2])
    evaluate("--model", weights.parent)

    assert len(scored) == 2 * (11 * 4 + 5)
    assert run["overall"]["accuracy"] == 1
    (answers,) = (pl.read_parquet(path, glob=False) for path in project.folder.glob("state/evaluation/runs/*.parquet"))
    assert dict(answers.select("options", "confidence").rows()) == pytest.approx({4: 0.4754, 5: 0.4046}, abs=1e-4)


@pytest.mark.browser
def test_page_shows_labels_as_text_and_asks_for_nothing(evaluate, project, scored, service, browser):
    evaluate("--model", "<i>open</i>")
    service.reply = lambda _: "?"
    evaluate(*CLAUDE)
    page, asked = browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))

    page.goto((project.folder / "build/evaluation.html").as_uri())

    assert [cell.split("\n")[0] for cell in page.locator(".ranking td:nth-child(2)").all_inner_texts()] == [
        "<i>open</i>",
        "claude-test",
    ]
    assert "<b>#1</b>" in page.get_by_role("img", name="Accuracy by subdomain").first.text_content()
    assert page.get_by_role("img", name="Accuracy by confidence").is_visible()
    assert len(asked) == 1
