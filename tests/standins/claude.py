"""A loopback stand-in for Claude's Messages and Message Batches endpoints. Its replies are whatever a test makes up.

    with Claude(lambda request: say("B")) as claude:
        anthropic.Anthropic(api_key=claude.key, base_url=claude.url)

`respond` gets a request's JSON body, and gives `say(...)` or `fail(...)`.
"""

import json
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.standins.loopback import Loopback, QuietHandler

KEY = "sk-ant-stand-in-7f3a9c51"
ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


@dataclass
class Response:
    status: int
    # JSON, or bytes to send as they are. With None, the connection is closed instead.
    body: object
    headers: dict = field(default_factory=dict)


def say(reply, stop_reason="end_turn"):
    text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "stand-in", "stop_reason": stop_reason}
    usage = {"input_tokens": 100, "output_tokens": 10}
    return Response(200, message | {"content": [{"type": "text", "text": text}], "usage": usage})


def fail(status, message="made up", retry_after=None):
    body = {"type": "error", "error": {"type": ERRORS.get(status, "api_error"), "message": message}}
    return Response(status, body, {} if retry_after is None else {"retry-after": str(retry_after)})


def refuse(category):
    response = say("", "refusal")
    response.body["stop_details"] = {"type": "refusal", "category": category}
    return response


def stream(response, error=None):
    """A message as server-sent events. With `error`, the stream ends with an error of that type."""
    if not isinstance(message := response.body, dict):
        return response
    ending = {"stop_reason": message["stop_reason"], "stop_details": message.get("stop_details")}
    text = {"type": "text_delta", "text": message["content"][0]["text"]}
    events = [
        {"type": "message_start", "message": message | {"content": [], "stop_reason": None, "stop_details": None}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": text},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": message["usage"]},
        {"type": "message_stop"},
    ]
    if error:
        events[3:] = [{"type": "error", "error": {"type": error, "message": "made up"}}]
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response(200, body.encode(), {"content-type": "text/event-stream"})


HANG_UP = Response(0, None)


class Claude(Loopback):
    def __init__(self, respond):
        super().__init__(Handler)
        self.respond, self.key = respond, KEY
        self.env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}
        self.lock = threading.Lock()
        self.in_flight = self.most_in_flight = 0
        # Id -> (when it was made, its results).
        self.batches = {}
        self.batches_end = True
        # Take the next batch, but hang up instead of saying so.
        self.lose_receipt = False

    def route(self, path, body):
        match path.partition("?")[0].strip("/").split("/"), body:
            case ["v1", "messages"], dict():
                return self.answer(body)
            case ["v1", "messages", "batches"], dict():
                return self.take_batch(body["requests"])
            case ["v1", "messages", "batches"], None:
                return Response(200, {"data": [*map(self.describe, reversed(self.batches))], "has_more": False})
            case ["v1", "messages", "batches", name], None if name in self.batches:
                return Response(200, self.describe(name))
            case ["v1", "messages", "batches", name, "results"], None:
                return Response(200, "\n".join(map(json.dumps, reversed(self.batches[name][1]))).encode())
        return fail(404)

    def answer(self, request):
        with self.lock:
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            response = self.respond(request)
            return stream(response) if request.get("stream") and response.status == 200 else response
        finally:
            with self.lock:
                self.in_flight -= 1

    def take_batch(self, requests):
        results = []
        for request in requests:
            assert len(request["custom_id"]) <= 64
            response = self.respond(request["params"])
            result = {"type": "errored", "error": response.body} if response.body else {"type": "expired"}
            if response.status == 200:
                result = {"type": "succeeded", "message": response.body}
            results.append({"custom_id": request["custom_id"], "result": result})
        name = f"msgbatch_{len(self.batches)}"
        self.batches[name] = datetime.now(UTC).isoformat(), results
        lost, self.lose_receipt = self.lose_receipt, False
        return HANG_UP if lost else Response(200, self.describe(name))

    def cancel(self, name, answered=0):
        """As in the Console: the first `answered` requests keep their replies, and the batch ends."""
        for entry in self.batches[name][1][answered:]:
            entry["result"] = {"type": "canceled"}
        self.batches_end = True

    def describe(self, name):
        made, results = self.batches[name]
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        for entry in results:
            counts[entry["result"]["type"] if self.batches_end else "processing"] += 1
        return {
            "id": name,
            "type": "message_batch",
            "created_at": made,
            "expires_at": made,
            "processing_status": "ended" if self.batches_end else "in_progress",
            "request_counts": counts,
            "results_url": f"{self.url}/v1/messages/batches/{name}/results" if self.batches_end else None,
        }


class Handler(QuietHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.read_body()
        offered = self.headers.get("authorization", "").removeprefix("Bearer ") or self.headers.get("x-api-key")
        self.server.headers = self.headers
        if offered == self.server.key:
            response = self.server.route(self.path, json.loads(body) if body else None)
        else:
            response = fail(401, f"invalid key {offered}")
        if response.body is None:
            self.close_connection = True
            return
        raw = isinstance(response.body, bytes)
        data = response.body if raw else json.dumps(response.body).encode()
        kind = "text/plain" if raw else "application/json"
        self.reply(response.status, {"content-type": kind} | response.headers, data)

    do_POST = do_GET
