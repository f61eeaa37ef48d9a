import gzip
import signal
import subprocess
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from pipeline.web import client
from schemas.errors import UserError
from tests.helpers import COMMAND
from tests.sites import list_ids, make_listing, make_source, run_collect, write_project


def stream(head, chunk, pause):
    def reply(handler):
        handler.wfile.write(head)
        while True:
            handler.wfile.write(chunk)
            time.sleep(pause)

    return reply


OK = b"HTTP/1.1 200 OK\r\n"
GZIP = {"Content-Encoding": "gzip"}
# What the second page does -> the ledger's reason, its detail, and whether the result is final.
FAULTS = {
    "missing": ((404, {}, ""), "fetch_failed", "404 Not Found", True),
    "forbidden": ((403, {}, ""), "fetch_failed", "403 Forbidden", False),
    "broken": ((500, {}, ""), "fetch_failed", "500 Internal Server Error", False),
    "too_many": ((429, {}, ""), "fetch_failed", "429 Too Many Requests", False),
    "come_back_tomorrow": ((429, {"Retry-After": "86400"}, ""), "fetch_failed", "wait 86,400 s", False),
    "silent": (lambda handler: time.sleep(1), "fetch_failed", "timeout", False),
    "dripping_body": (stream(OK + b"\r\n", b"x", 0.02), "fetch_failed", "timeout", False),
    "dripping_header": (stream(OK + b"X: ", b"x", 0.02), "fetch_failed", "timeout", False),
    "endless": (stream(OK + b"\r\n", b"x" * 65536, 0), "too_large", "max_megabytes", True),
    "announced_as_huge": ((200, {"Content-Length": 10**12}, ""), "too_large", "max_megabytes", True),
    "packed_bomb": ((200, GZIP, gzip.compress(bytes(5_000_000))), "too_large", "max_megabytes", True),
    "packed_and_cut": ((200, GZIP, gzip.compress(make_listing(2).encode())[:-20]), "fetch_failed", "cut short", False),
    "cut_short": ((200, {"Content-Length": 9999}, make_listing(2)), "fetch_failed", "connection failed", False),
    "not_http": (lambda handler: handler.wfile.write(b"hello\r\n\r\n") and None, "fetch_failed", "connection", False),
    "redirect_loop": ((302, {"Location": "/2"}, ""), "fetch_failed", "redirects more than", True),
    "redirect_to_a_file": ((302, {"Location": "file:///project.toml"}, ""), "fetch_failed", "not an http", True),
    "redirect_to_nonsense": ((302, {"Location": "http://[x"}, ""), "fetch_failed", "not a valid address", True),
    "nested_too_deep": ("<div>" * 6000, "fetch_failed", "nest more than", True),
}


@pytest.mark.parametrize(("reply", "reason", "detail", "final"), FAULTS.values(), ids=FAULTS.keys())
def test_a_failed_page_is_a_ledger_row_and_the_rest_is_kept(serve, tmp_path, reply, reason, detail, final):
    site = serve({"/": make_listing(1, next="/2"), "/2": reply})
    timeout = 0.4 if detail == "timeout" else 30

    result = run_collect(tmp_path, make_source(site.url, timeout=timeout, max_megabytes=0.1))

    assert list_ids(result) == ["q1"]
    assert result.verdicts.select("source_id", "reason").rows() == [(f"{site.url}/2", reason)]
    assert detail in result.verdicts["detail"][0]
    assert "later pages are missing" in result.notes[0]
    assert result.final == final


def test_a_rebuild_asks_only_for_what_another_run_may_cure(serve, tmp_path):
    index = '<a href="/good">a</a> <a href="/gone">b</a> <a href="/flaky">c</a>'
    site = serve({"/": index, "/good": make_listing(1), "/flaky": [(503, {}, ""), make_listing(2)]})
    run_collect(tmp_path, make_source(site.url, links={"follow": "a"}))
    site.hits.clear()

    assert list_ids(run_collect(tmp_path)) == ["q1", "q2"]
    assert site.paths == ["/flaky"]
    site.hits.clear()
    assert run_collect(tmp_path).final
    assert site.hits == []


def test_a_raised_limit_is_tried_again(serve, tmp_path):
    site = serve({"/": make_listing(1, next="/2"), "/2": make_listing(2) + " " * 9000})

    assert list_ids(run_collect(tmp_path, make_source(site.url, max_megabytes=0.005))) == ["q1"]
    assert list_ids(run_collect(tmp_path, make_source(site.url))) == ["q1", "q2"]


def test_a_missing_first_page_stops_the_build_and_is_not_remembered(serve, tmp_path):
    site = serve({"/": [(404, {}, ""), make_listing(1)]})

    with pytest.raises(UserError, match=r'"s" is empty.*404'):
        run_collect(tmp_path, make_source(site.url))
    assert list_ids(run_collect(tmp_path)) == ["q1"]


@pytest.mark.parametrize(
    "header", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)], ids=["seconds", "date"]
)
def test_retry_after_is_sat_out(serve, tmp_path, header):
    site = serve({"/": [lambda handler: (429, {"Retry-After": header()}, ""), (500, {}, ""), make_listing(1)]})

    assert list_ids(run_collect(tmp_path, make_source(site.url, retries=2))) == ["q1"]
    assert site.hits[2].time - site.hits[1].time >= 0.95


def test_a_failing_host_is_left_alone(serve, tmp_path):
    links = "".join(f'<a href="/{n}">{n}</a>' for n in range(20))
    site = serve({"/": make_listing(1) + links, "*": (500, {}, "")})

    result = run_collect(tmp_path, make_source(site.url, links={"follow": "a"}))

    assert len(site.paths) == 1 + client.MAX_FAILURES
    assert result.verdicts["reason"].to_list() == ["fetch_failed"] * 20


ROBOTS = {
    "for_all": ("User-agent: *\nDisallow: /2", ["/"]),
    "for_us": ("User-agent: *\nAllow: /\n\nUser-agent: imtihan\nDisallow: /2", ["/"]),
    "for_another": ("User-agent: other\nDisallow: /", ["/", "/2", "/3"]),
    "target_of_a_redirect": ("\N{ZERO WIDTH NO-BREAK SPACE}User-agent: *\nDisallow: /3", ["/", "/2"]),
    "moved": ((301, {"Location": "/rules"}, ""), ["/rules", "/"]),
    "unreachable": ((503, {}, ""), []),
    "asks_for_a_day_between_pages": ("User-agent: *\nCrawl-delay: 86400", []),
}


@pytest.mark.parametrize(("robots", "asked"), ROBOTS.values(), ids=ROBOTS.keys())
def test_robots_txt_is_obeyed(serve, tmp_path, robots, asked):
    pages = {"/": make_listing(1, next="/2"), "/2": (301, {"Location": "/3"}, ""), "/3": make_listing(3)}
    site = serve(pages | {"/robots.txt": robots, "/rules": "User-agent: *\nDisallow: /2"})

    result = run_collect(tmp_path, make_source(site.url, min_items=0))

    assert site.paths == asked
    assert ["robots.txt" in detail for detail in result.verdicts["detail"]] == ([] if "/3" in asked else [True])


@pytest.mark.parametrize(("delay", "robots"), [(0.15, ""), (0, "User-agent: *\nCrawl-delay: 0.15")])
def test_sources_on_one_host_share_its_rate(serve, tmp_path, delay, robots):
    site = serve(
        {"/robots.txt": robots, "/a": make_listing(1, next="/c"), "/b": make_listing(2), "/c": make_listing(3)}
    )

    run_collect(tmp_path, *(make_source(site.url + path, delay=delay) for path in ("/a", "/b")))

    times = [hit.time for hit in site.hits if hit.path != "/robots.txt"]
    assert len(times) == 3
    assert all(later - earlier >= 0.15 for earlier, later in pairwise(times))


def test_hosts_are_read_side_by_side(serve, tmp_path):
    both = threading.Barrier(2, timeout=10)
    sites = [serve({"/": lambda handler: make_listing(both.wait())}) for _ in range(2)]

    assert run_collect(tmp_path, *(make_source(site.url) for site in sites)).kept["source"].to_list() == ["s", "t"]


def test_it_says_who_it_is(serve, tmp_path):
    site = serve({"/": make_listing(1)})

    run_collect(tmp_path, make_source(site.url, contact="me@example.org"))

    agents = {hit.headers["user-agent"] for hit in site.hits}
    assert [agent.startswith("imtihan/") and "me@example.org" in agent for agent in agents] == [True]


@pytest.mark.parametrize("by_redirect", [False, True])
def test_another_host_is_reached_only_once_it_is_named(serve, tmp_path, by_redirect):
    other = serve({"/": make_listing(2)})
    site = serve(
        {"/": make_listing(1, next="/2" if by_redirect else other.url), "/2": (302, {"Location": other.url}, "")}
    )

    result = run_collect(tmp_path, make_source(site.url))

    assert other.hits == []
    assert f'add "{other.host}" to hosts' in result.verdicts["detail"][0]
    assert list_ids(run_collect(tmp_path, make_source(site.url, hosts=[other.host]))) == ["q1", "q2"]


LOOPS = {
    "back_to_the_start": {"/2": make_listing(2, next="/")},
    "to_itself": {"/2": make_listing(2, next="/2#top")},
    "by_redirect": {"/2": make_listing(2, next="/3"), "/3": (301, {"Location": "/"}, "")},
    "same_questions_for_ever": {"*": lambda handler: make_listing(2, next=f"{handler.path}0")},
    "empty_pages_for_ever": {
        "/2": make_listing(2, next="/3"),
        "*": lambda handler: make_listing(next=f"{handler.path}0"),
    },
}


@pytest.mark.parametrize("pages", LOOPS.values(), ids=LOOPS.keys())
def test_a_paging_loop_ends_with_a_warning_and_keeps_its_rows(serve, tmp_path, pages):
    site = serve({"/": make_listing(1, next="/2")} | pages)

    result = run_collect(tmp_path, make_source(site.url))

    assert list_ids(result) == ["q1", "q2"]
    assert "loops" in result.notes[0]
    assert len(site.paths) <= 5


def test_the_page_count_is_bounded(serve, tmp_path):
    site = serve({"*": lambda handler: make_listing(len(handler.path), next=f"{handler.path}0")})

    result = run_collect(tmp_path, make_source(site.url, max_pages=3))

    assert list_ids(result) == ["q1", "q2", "q3"]
    assert "max_pages" in result.verdicts["detail"].item()
    assert len(site.paths) == 3


@pytest.mark.parametrize("id_selector", ["@id", ""], ids=["own_ids", "hashed_ids"])
def test_a_refresh_finds_new_questions_and_moves_no_id(serve, tmp_path, id_selector):
    site = serve({"/": make_listing(3, 2, next="/2"), "/2": make_listing(1)})
    source = make_source(site.url)
    before = run_collect(tmp_path, source | {"selectors": source["selectors"] | {"id": id_selector}}).kept
    site.pages.update({"/": make_listing(4, 3, next="/2"), "/2": make_listing(2, 1)})

    assert run_collect(tmp_path).kept.equals(before)
    after = run_collect(tmp_path, refresh=True).kept
    assert after.select("id", "digest").tail(3).equals(before.select("id", "digest"))
    assert after.height == 4


def test_a_refresh_keeps_what_is_unchanged_or_unreachable(serve, tmp_path):
    first = [(200, {"ETag": '"v1"'}, make_listing(1, next="/2")), (304, {}, "")]
    site = serve({"/": first, "/2": [make_listing(2), (500, {}, "")]})
    run_collect(tmp_path, make_source(site.url))

    result = run_collect(tmp_path, refresh=True)

    assert list_ids(result) == ["q1", "q2"]
    assert site.hits[-2].headers["if-none-match"] == '"v1"'
    assert "kept the old copy" in result.notes[0]


def test_a_refresh_does_not_trade_questions_for_a_notice(serve, tmp_path):
    site = serve({"/": [make_listing(1), "<h3>Checking your browser</h3>"]})
    run_collect(tmp_path, make_source(site.url))

    assert "kept the old copy" in run_collect(tmp_path, refresh=True).notes[0]
    assert list_ids(run_collect(tmp_path)) == ["q1"]


def test_a_damaged_stored_page_is_fetched_again(serve, tmp_path):
    site = serve({"/": (200, GZIP, gzip.compress(make_listing(1, 2).encode()))})
    run_collect(tmp_path, make_source(site.url))
    (body,) = (tmp_path / "state/web/bodies").iterdir()
    body.write_bytes(body.read_bytes()[:200])

    assert list_ids(run_collect(tmp_path)) == ["q1", "q2"]


@pytest.mark.parametrize(("how", "refresh"), [(signal.SIGKILL, False), (signal.SIGINT, True)])
def test_a_crawl_that_is_killed_resumes_without_fetching_again(serve, tmp_path, how, refresh):
    site = serve({f"/{n}": make_listing(n, next=f"/{n + 1}" if n < 4 else None) for n in range(1, 5)})
    write_project(tmp_path, make_source(f"{site.url}/1"))
    if refresh:
        run_collect(tmp_path)
    reached, ended = threading.Event(), threading.Event()
    site.pages["/3"] = [lambda handler: (reached.set(), ended.wait(60))[0], site.pages["/3"]]
    with subprocess.Popen([COMMAND, "source", "try", tmp_path, "s", *["--refresh"] * refresh]) as crawl:
        assert reached.wait(60)
        crawl.send_signal(how)
        assert crawl.wait(20)
    ended.set()
    site.hits.clear()

    assert list_ids(run_collect(tmp_path)) == ["q1", "q2", "q3", "q4"]
    assert site.paths == ["/3", "/4"]


def test_cookies_are_kept_across_redirects_and_stay_with_their_host(serve, tmp_path):
    def gate(handler):
        if handler.headers.get("cookie") == "seen=1":
            return make_listing(1, next="/2")
        return 302, {"Location": "/", "Set-Cookie": "seen=1; Path=/"}, ""

    away = (302, {"Location": "/3", "Set-Cookie": "other=1; Domain=quiz.example"}, "")
    site = serve({"/": gate, "/2": away, "/3": make_listing(2)})

    assert list_ids(run_collect(tmp_path, make_source(site.url))) == ["q1", "q2"]
    assert [hit.headers.get("cookie") for hit in site.hits if hit.path in ("/2", "/3")] == [None, None]
