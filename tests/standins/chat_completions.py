"""A loopback stand-in for an OpenAI-compatible service. Its replies are whatever a test makes up.

    with ChatService(lambda request: complete("B")) as service:
        ...  # The base URL is service.base_url.

`respond` gets a request's JSON body, and gives `complete(...)` or `complain(...)`.
"""

import json

from tests.standins.claude import Claude, Response


def complete(reply, finish_reason="stop", **choice):
    text = reply if isinstance(reply, str | None) else json.dumps(reply, ensure_ascii=False)
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason} | choice
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return Response(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def complain(status, message="made up", **error):
    return Response(status, {"error": {"message": message, "type": "invalid_request_error"} | error})


class ChatService(Claude):
    def __init__(self, respond):
        super().__init__(respond)
        self.key, self.requests = "sk-compatible-4e1d", []
        self.base_url, self.env = f"{self.url}/v1", {"IMTIHAN_API_KEY": self.key}

    def route(self, path, body):
        if path.partition("?")[0] != "/v1/chat/completions":
            return complain(404)
        self.requests.append(body)
        return self.answer(body)
