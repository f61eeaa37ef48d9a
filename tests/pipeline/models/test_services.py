"""One call, through the real clients. The errors have the form that each service's docs give them."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.models import messages
from pipeline.models.calls import call_model
from pipeline.models.messages import Ending, FailureKind, Image, Reply, Request, Tokens
from pipeline.models.model import Model, parse_model_args
from pipeline.models.structured import parse_reply
from pipeline.opinions.blind_answers import BlindAnswer
from schemas.errors import UserError
from schemas.replies import Classification, Transcript
from tests.standins.chat_completions import complain, complete
from tests.standins.claude import Response, fail, refuse, say, stream

QUESTION = Request("Which?", 50)
LONG = Request("Which?", 32_000)
CLAUDE = Model("claude-test")


def ask(service, request=QUESTION, **model):
    return call_model(Model("m", service.base_url, **model), request)


def name_result(result):
    return result.ending if isinstance(result, Reply) else result.kind


COMPATIBLE = {
    "error_in_a_200": (
        complete("", "error", error={"code": 502, "message": "Provider disconnected"}),
        FailureKind.DOWN,
    ),
    "error_without_details": (complete("B", "error"), FailureKind.DOWN),
    "error_without_choices": (Response(200, {"error": {"code": 429, "message": "Slow down"}}), FailureKind.BUSY),
    "aborted": (complete("The ans", "aborted"), FailureKind.DOWN),
    "aborted_by_vllm": (complete("", "abort"), FailureKind.DOWN),
    "no_resources": (complete("", "insufficient_system_resource"), FailureKind.DOWN),
    "empty_and_unfinished": (complete(None, None), FailureKind.DOWN),
    "invalid_prompt": (complain(400, "Invalid prompt", code="invalid_prompt"), Ending.REFUSED),
    "flagged": (complain(403, 'It requires moderation. Your input was flagged for "violence"'), Ending.REFUSED),
    "azure_filter": (complain(400, "The response was filtered", code="content_filter"), Ending.REFUSED),
    "filtered_reply": (complete(None, "content_filter"), Ending.REFUSED),
    "refusal_field": (complete(None, message={"content": None, "refusal": "No."}), Ending.REFUSED),
    "cut_off": (complete("B", "length"), Ending.CUT_OFF),
    "firewall": (Response(403, b"<html>Blocked by the content filter</html>"), FailureKind.FATAL),
    "account_flagged": (complain(403, "Your account was flagged"), FailureKind.FATAL),
    "forbidden": (complain(403, "Region not supported"), FailureKind.FATAL),
    "no_quota": (complain(429, "You exceeded your current quota", code="insufficient_quota"), FailureKind.FATAL),
    "rate_limit": (complain(429, "Rate limit reached"), FailureKind.BUSY),
    "text_only_model": (complain(500, "image input is not supported - hint: provide the mmproj"), FailureKind.FATAL),
    "context_too_small": (complain(400, "the request exceeds the available context size"), FailureKind.REJECTED),
    "moved": (Response(308, b"", {"location": "/elsewhere"}), FailureKind.FATAL),
    "odd_content": (complete(None, message={"content": 7}), FailureKind.DOWN),
}


@pytest.mark.parametrize(("response", "meaning"), COMPATIBLE.values(), ids=COMPATIBLE)
def test_what_a_compatible_service_means(service, response, meaning):
    service.respond = lambda _: response

    assert name_result(ask(service)) is meaning


def test_a_request_with_an_image_and_a_schema_has_the_form_that_all_servers_take(service):
    ask(service, Request("Read.", 9, "Rules.", (Image(lambda: b"jpeg", 1),), Transcript), effort="low")

    (body,) = service.requests
    system, user = body["messages"]
    assert user["content"][0] == {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64,anBlZw=="}}
    schema = body["response_format"]["json_schema"]["schema"]
    assert json.loads(system["content"].rpartition("\n")[2]) == schema and system["content"].startswith("Rules.")
    for part in (schema, *schema["$defs"].values()):
        assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)
    assert (body["max_tokens"], body["reasoning_effort"]) == (9, "low") and "max_completion_tokens" not in body


def test_a_reasoning_model_gets_the_fields_that_it_asks_for(service):
    def respond(body):
        if "max_tokens" in body:
            words = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            return complain(400, words, param="max_tokens")
        if "temperature" in body:
            return complain(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        return complete("B")

    service.respond = respond

    assert [ask(service).text, ask(service).text] == ["B", "B"]
    assert len(service.requests) == 4 and service.requests[-1]["max_completion_tokens"] == 50
    assert ask(service, arguments={"temperature": 0.5}).kind is FailureKind.REJECTED


ARGUMENTS = {
    "max_completion_tokens=null": {"max_tokens": 50, "temperature": 0},
    "max_tokens=null, temperature=None": {},
    "max_completion_tokens=7": {"max_completion_tokens": 7, "temperature": 0},
    '{"max_tokens": 3, "temperature": null, "stop": ["x"]}': {"max_tokens": 3, "stop": ["x"]},
    "temperature=.5,user='007',store=False": {"max_tokens": 50, "temperature": 0.5, "user": "007", "store": False},
}


@pytest.mark.parametrize(("arguments", "fields"), ARGUMENTS.items())
def test_model_args_can_change_or_remove_any_default(service, arguments, fields):
    ask(service, arguments=parse_model_args(arguments))

    assert service.requests == [{"model": "m", "messages": [{"role": "user", "content": "Which?"}], **fields}]


def test_a_further_attempt_is_free_to_differ_from_the_first(service):
    ask(service, Request("Which?", 50, is_retry=True))

    assert service.requests[0]["temperature"] > 0


def test_thinking_is_counted_but_is_not_the_reply(service):
    response = complete("<think>A or C?</think>\n\nB")
    response.body["usage"] |= {"total_tokens": 900, "prompt_tokens_details": {"cached_tokens": 60}}
    service.respond = lambda _: response

    assert ask(service) == Reply("B", tokens=Tokens(100, 800, cache_read=60))


def test_each_service_gets_only_its_own_key_and_no_secret_is_shown(service, claude, monkeypatch):
    monkeypatch.delenv("IMTIHAN_API_KEY")
    model = Model("m", f"{service.base_url}?token=hush")

    failure = call_model(model, QUESTION)

    assert "authorization" not in service.headers
    assert "IMTIHAN_API_KEY" in failure.cause and "hush" not in failure.cause
    assert Model("m", "https://me:hush@Example.org:443/v1/").address == "example.org/v1"
    with pytest.raises(UserError, match="not a web address"):
        Model("m", "localhost:8000/v1")


SPEND_CAP = fail(429, "You have crossed your monthly threshold.")
SPEND_CAP.body["error"]["details"] = {"error_code": "enforced_spend_limit_reached"}
NO_WORKSPACE = fail(400, "anthropic-workspace-id is required when authenticating with an identity-linked API key")
NEEDS_THE_USER = {
    "spend_cap": (SPEND_CAP, "higher spend limit"),
    "own_spend_limit": (fail(400, "You have reached your specified API usage limits."), "higher spend limit"),
    "no_workspace": (NO_WORKSPACE, "set ANTHROPIC_WORKSPACE_ID"),
}


@pytest.mark.parametrize(("response", "advice"), NEEDS_THE_USER.values(), ids=NEEDS_THE_USER)
def test_an_error_that_waiting_cannot_cure_is_fatal(claude, response, advice):
    claude.respond = lambda _: response

    failure = call_model(CLAUDE, QUESTION)

    assert failure.kind is FailureKind.FATAL and advice in failure.cause


def test_the_workspace_id_goes_with_single_calls_and_streams(claude, monkeypatch):
    claude.respond = lambda _: say("B") if claude.headers["anthropic-workspace-id"] == "wrkspc_1" else NO_WORKSPACE
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")

    assert [call_model(CLAUDE, request).text for request in (QUESTION, LONG)] == ["B", "B"]


def test_a_long_reply_is_streamed_and_effort_is_sent(claude):
    bodies = []
    claude.respond = lambda body: (bodies.append(body), refuse("bio"))[1]

    replies = [call_model(Model("claude-test", effort="low"), request) for request in (QUESTION, LONG)]

    assert [body.get("stream") for body in bodies] == [None, True]
    assert [body["output_config"] for body in bodies] == [{"effort": "low"}] * 2
    assert replies == [Reply("", Ending.REFUSED, "the model refused (bio)", Tokens(100, 10))] * 2


WHOLE = stream(say("B"))
STREAMS = {
    "overloaded_halfway": (stream(say("B"), "overloaded_error"), FailureKind.BUSY),
    "timeout_halfway": (stream(say("B"), "timeout_error"), Ending.TIMED_OUT),
    "ends_early": (Response(200, WHOLE.body.rpartition(b"event: message_delta")[0], WHOLE.headers), FailureKind.DOWN),
    "login_page": (Response(200, b"<html>"), FailureKind.DOWN),
}


@pytest.mark.parametrize(("response", "meaning"), STREAMS.values(), ids=STREAMS)
def test_a_broken_stream_is_no_reply(claude, response, meaning):
    claude.respond = lambda _: response

    assert name_result(call_model(CLAUDE, LONG)) is meaning


def test_silence_counts_as_an_attempt(claude, service, monkeypatch):
    monkeypatch.setattr(messages, "TIMEOUT_SECONDS", 0.05)
    claude.respond = service.respond = lambda _: (time.sleep(0.5), say("B"))[1]

    assert [call_model(CLAUDE, QUESTION), call_model(CLAUDE, LONG), ask(service)] == [messages.TIMED_OUT] * 3


@given(st.sampled_from([str.upper, str.title, str.lower]), st.sampled_from(["{}", "```json\n{}\n```", " {}\n"]))
def test_an_enum_may_come_in_any_case_and_other_text_keeps_its_own(change, wrapping):
    page = {"kind": change("answer_key"), "subject": "TOP", "level": None, "top_edge": change("top")}
    answer = {"answer": change("b"), "confidence": change("certain"), "defect": change("several_right")}

    assert parse_reply(wrapping.format(json.dumps(page)), Classification) == Classification(
        kind="answer_key", subject="TOP", level=None, top_edge="top"
    )
    assert parse_reply(wrapping.format(json.dumps(answer)), BlindAnswer) == BlindAnswer(
        answer="B", confidence="certain", defect="several_right"
    )


@pytest.mark.parametrize("text", ["", "[]", "[" * 5000, '{"answer": "F", "confidence": "guess", "defect": null}'])
def test_what_does_not_fit_is_none(text):
    assert parse_reply(text, BlindAnswer) is None
