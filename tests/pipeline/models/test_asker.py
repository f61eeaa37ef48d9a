"""Money and stopping, for any piece of work."""

import signal
import threading

import pytest
from pydantic import BaseModel

from pipeline.models.asker import Asker
from pipeline.models.messages import Job, Request, Tokens
from pipeline.models.model import Model
from pipeline.models.prices import price_tokens
from pipeline.models.spending import Spending, read_spending
from pipeline.models.stored_work import open_stored_work
from pipeline.models.work import Delay, Limits
from pipeline.project import Project
from schemas.errors import UserError
from schemas.models import ModelSettings
from schemas.project import ProjectSettings
from tests.standins.claude import fail, refuse, say

CLAUDE = Model("claude-test")
# The stand-in's reply of 10 tokens costs $1, and the longest that a request allows costs $2.
PRICES = {CLAUDE.name: {"input": 0, "output": 100_000}}


class Word(BaseModel):
    word: str


@pytest.fixture
def asked(claude):
    """The keys that reach the stand-in. `claude.script` has other responses for some of them."""
    keys, claude.script = [], {}

    def respond(body):
        keys.append(key := body["messages"][0]["content"])
        return claude.script.get(key, lambda: None)() or say({"word": key})

    claude.respond = respond
    return keys


def make_project(folder, **models):
    sources = [{"name": "s", "adapter": "table"}]
    return Project(folder, ProjectSettings(name="p", profile="urdu", sources=sources, models=models))


def ask(project, keys, **limits):
    """The keys that have a reply, and those that are delayed."""
    with (
        open_stored_work(project, CLAUDE, "words", Word, lambda key: Job(key, key, Request(key, 20))) as work,
        Asker(project, CLAUDE, work, Limits(**limits)) as asker,
    ):
        asker.run(asker.list_jobs(keys))
    return "".join(filter(work.find, keys)), {key: delay for key, (delay, _) in asker.delayed.items()}


@pytest.mark.parametrize(("batch", "ceiling"), [(False, 4.5), (True, 2.25)])
def test_the_ceiling_holds_over_all_runs(tmp_path, asked, batch, ceiling):
    project = make_project(tmp_path, prices=PRICES, max_cost=ceiling)

    results = [ask(project, "abcde", batch=batch) for _ in range(2)]

    assert results == [("abc", dict.fromkeys("de", Delay.CEILING))] * 2 and len(asked) == 3
    assert sum(record.dollars for record in read_spending(project)) == ceiling / 1.5
    assert ask(make_project(tmp_path, prices=PRICES), "abcde", max_cost=2.5)[0] == "abcd"


def test_a_pending_batch_counts_against_the_ceiling(tmp_path, claude, asked):
    project, claude.batches_end = make_project(tmp_path, prices=PRICES, max_cost=2.5), False
    ask(project, "ab", batch=True, batch_wait=0)

    assert ask(project, "abc") == ("", {"a": Delay.IN_BATCH, "b": Delay.IN_BATCH, "c": Delay.CEILING})


def test_a_ceiling_needs_a_price(tmp_path, asked):
    with pytest.raises(UserError, match=r'add \[models.prices."claude-test"\]'):
        ask(make_project(tmp_path, max_cost=5), "a")
    assert not asked


def test_known_models_have_prices_and_the_project_may_give_others():
    tokens, settings = Tokens(10**5, 10**5), ModelSettings(prices={"mine": {"input": 1, "output": 3}})
    opus = price_tokens(Model("claude-opus-4-7"), tokens, settings)

    assert opus == 3 and price_tokens(Model("claude-opus-4-7"), tokens, settings, batch=True) == 1.5
    assert price_tokens(Model("claude-opus-4-7"), Tokens(10**5, 10**5, cache_read=10**5), settings) < opus
    assert price_tokens(Model("gpt-5", "https://api.openai.com/v1"), tokens, settings) > 0
    assert price_tokens(Model("gpt-5", "http://127.0.0.1:1/v1"), tokens, settings) is None
    assert price_tokens(Model("mine", "http://127.0.0.1:1/v1"), tokens, settings) == 0.4


def test_the_estimate_counts_thinking_and_then_learns_from_real_calls(tmp_path, asked):
    project, requests = make_project(tmp_path, prices=PRICES), [Request("?", 9000, usual_reply_tokens=20)] * 2
    low, usual = (Spending(project, Model(CLAUDE.name, effort=effort), "other") for effort in ("low", None))
    ask(project, "abcde")

    assert (low.estimate(requests)[0].output, usual.estimate(requests)[0].output) == (290, 1040)
    assert Spending(project, CLAUDE, read_spending(project)[0].task).estimate(requests) == (Tokens(2, 20), 2)


def test_a_failed_run_says_what_it_spent_once(tmp_path, claude, asked, capsys):
    claude.script["c"] = lambda: fail(402)

    with pytest.raises(UserError, match="wants payment"):
        ask(make_project(tmp_path, prices=PRICES), "abcd", concurrency=1)

    said = capsys.readouterr().err
    assert said.count("Spent") == 1 and "Spent $2.00 on 2 calls" in said


def test_an_interrupt_starts_no_call_and_stores_those_in_flight(tmp_path, claude, asked, monkeypatch, capsys):
    project, together, waiting = make_project(tmp_path, prices=PRICES), threading.Barrier(2), threading.Event()
    monkeypatch.setattr("pipeline.models.calls.say", lambda _: waiting.set())

    def interrupt():
        if together.wait(20) == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        waiting.wait(20)

    claude.script = {"a": interrupt, "b": interrupt}
    with pytest.raises(KeyboardInterrupt):
        ask(project, "abcd", concurrency=2)

    assert sorted(asked) == ["a", "b"] and "Spent $2.00 on 2 calls" in capsys.readouterr().err
    assert ask(project, "abcd") == ("abcd", {}) and len(asked) == 4


def test_a_refusal_is_final_and_a_bad_reply_has_three_attempts(tmp_path, claude, asked):
    claude.script = {"a": lambda: refuse("bio"), "b": lambda: say("Hello")}

    assert [ask(make_project(tmp_path), "abc") for _ in range(2)] == [("c", {})] * 2
    assert sorted(asked) == list("abbbc")


@pytest.mark.parametrize("while_waiting", [False, True])
def test_a_cancelled_batch_is_not_sent_again_in_that_run(tmp_path, claude, asked, capsys, while_waiting):
    project, claude.batches_end = make_project(tmp_path), False
    ask(project, "abc", batch=True, batch_wait=0)
    if while_waiting:
        describe = claude.describe
        claude.describe = lambda name: (describe(name), claude.cancel("msgbatch_0", answered=1))[0]
    else:
        claude.cancel("msgbatch_0", answered=1)

    assert ask(project, "abc", batch=True) == ("a", dict.fromkeys("bc", Delay.BATCH_CANCELLED))
    assert len(claude.batches) == 1 and "A batch was cancelled" in capsys.readouterr().err
    assert ask(project, "abc", batch=True) == ("abc", {}) and len(asked) == 5
