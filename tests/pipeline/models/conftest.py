import pytest

from pipeline.models import pace
from tests.standins.chat_completions import ChatService, complete
from tests.standins.claude import Claude, say


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    monkeypatch.setattr(pace, "FIRST_PAUSE", 0.0001)


@pytest.fixture
def service(monkeypatch):
    with ChatService(lambda _: complete("B")) as server:
        monkeypatch.setenv("IMTIHAN_API_KEY", server.key)
        yield server


@pytest.fixture
def claude(monkeypatch):
    with Claude(lambda _: say("B")) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
