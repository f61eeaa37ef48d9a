"""Helpers for tests that drive the app's pages."""

import socket
from contextlib import contextmanager
from threading import Thread

import uvicorn
from playwright.sync_api import expect

from tests.helpers import URDU

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
WORDS = URDU.app["ur"]

expect.set_options(timeout=15_000)


@contextmanager
def serve(team):
    """Serve a team's app in this process, and yield everyone's link."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(team.client.app, log_level="warning", ws="none", lifespan="off"))
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        port = listener.getsockname()[1]
        try:
            yield {person: f"http://127.0.0.1:{port}/{token}/" for person, token in team.tokens.items()}
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def settle(page):
    """Move the page's clock on until it takes decisions again."""
    page.wait_for_load_state()
    while page.evaluate("document.body?.hasAttribute('data-settling') ?? true"):
        page.clock.run_for(600)


def wait_for_question(page, number):
    expect(page.locator("#work:visible #dots [aria-current=true]")).to_have_text(str(number))
    settle(page)


def wait_until_saved(page, words=WORDS):
    expect(page.locator("#status")).to_have_text(words.saved)


def wait_for_news(page, text):
    expect(page.locator("#said")).to_contain_text(text)
    settle(page)


def press(page, key, code):
    """As a keyboard with another layout does."""
    page.locator("body").dispatch_event("keydown", {"key": key, "code": code})


def ask(id_, question, options, answer=None, subject="biology"):
    return {"id": id_, "question": question, "options": options.split("|"), "answer": answer, "subject": subject}


def hit(page, target, times=1):
    """Click or tap one spot, as a person does: with 250 ms between the hits, and whatever is there by then."""
    settle(page)
    target = page.locator(target).first if isinstance(target, str) else target
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    act = page.touchscreen.tap if page.viewport_size == PHONE["viewport"] else page.mouse.click
    # A busy machine must not stretch the gap, so the page's timers stand still between the hits.
    if times > 1:
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    for _ in range(times):
        act(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        if times > 1:
            page.clock.run_for(250)
    if times > 1:
        page.clock.resume()
