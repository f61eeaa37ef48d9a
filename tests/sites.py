"""Loopback websites, and projects that read them."""

import json
import socket
import time
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from pipeline.project import Request, open_project
from pipeline.stages.collect import collect
from tests.standins.loopback import Loopback, QuietHandler

SELECTORS = {"item": ".q", "question": "h3", "options": "li", "correct": ".right", "id": "@id"}


@dataclass
class Hit:
    path: str
    headers: dict
    time: float
    method: str


class Site(Loopback):
    """`pages` maps a path to HTML, bytes, (status, headers, body), a list of those to give in turn, or a function."""

    def __init__(self, pages, tls=None):
        super().__init__(Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages, self.hits = pages, []

    @property
    def paths(self):
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]


class Handler(QuietHandler):
    def do_GET(self):
        self.read_body()
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.hits.append(Hit(self.path, headers, time.monotonic(), self.command))
        pages = self.server.pages
        reply = pages.get(self.path, (404, {}, "") if self.path == "/robots.txt" else pages.get("*", (404, {}, "")))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        if callable(reply) and (reply := reply(self)) is None:
            return
        status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
        body = body.encode() if isinstance(body, str) else body
        self.reply(status, {"Content-Type": "text/html; charset=utf-8"} | headers, body)

    do_POST = do_GET


@pytest.fixture
def serve(monkeypatch):
    """Start sites. While the test runs, this process can neither look up nor reach anything else."""
    sites, running = [], ExitStack()
    connect, look_up = socket.socket.connect, socket.getaddrinfo

    def connect_to_ours(self, address):
        assert address[0] == "127.0.0.1" and address[1] in [site.server_port for site in sites], address
        return connect(self, address)

    def look_up_ours(host, *arguments, **options):
        assert host in ("127.0.0.1", b"127.0.0.1"), host
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket.socket, "connect", connect_to_ours)
    monkeypatch.setattr(socket, "getaddrinfo", look_up_ours)

    def start(pages, tls=None):
        sites.append(running.enter_context(Site(pages, tls)))
        return sites[-1]

    with running:
        yield start


def make_listing(*numbers, next=None):
    items = "".join(
        f'<div class="q" id="q{n}"><h3>{n} جمع ایک کتنے ہوتے ہیں؟</h3>'
        f'<ol><li>{n}</li><li class="right">{n + 1}</li><li>{n + 2}</li><li>{n + 3}</li></ol></div>'
        for n in numbers
    )
    return f"<!doctype html><meta charset=utf-8>{items}" + (f'<a rel="next" href="{next}">next</a>' if next else "")


def make_source(url, **settings):
    defaults = {"adapter": "site", "selectors": SELECTORS, "links": {"next": "[rel=next]"}, "delay": 0, "retries": 0}
    return defaults | {"url": url} | settings


def write_project(folder, *sources, profile="urdu"):
    def spell(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {spell(part)}" for key, part in value.items()) + "}"
        return json.dumps(value, ensure_ascii=False)

    lines = ['name = "test"', f'profile = "{profile}"']
    for name, source in zip("stuv", sources, strict=False):
        lines += ["[[sources]]", *(f"{key} = {spell(value)}" for key, value in ({"name": name} | source).items())]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "project.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder


def run_collect(folder, *sources, refresh=False, profile="urdu"):
    if sources:
        write_project(folder, *sources, profile=profile)
    return collect(open_project(folder, Request(refresh=refresh)))


def list_ids(result):
    return result.kept["source_id"].to_list()
