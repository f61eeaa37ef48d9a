import pytest

from pipeline.web import browser
from schemas.errors import UserError
from tests.sites import list_ids, make_listing, make_source, run_collect

pytestmark = pytest.mark.browser
QUICK = {"settle": 0.1}
SCRIPT = {"Content-Type": "text/javascript"}
DRAW = "fetch('/data' + location.pathname).then(r => r.text()).then(html => document.body.innerHTML = html)"


def test_a_drawn_quiz_is_stored_so_that_a_rebuild_needs_no_browser(serve, tmp_path, monkeypatch):
    shell = (200, {"Set-Cookie": "visit=7"}, "<body><script src=/app.js></script><img src=/logo.png>")
    data = {"/data/1": make_listing(1, next="/2"), "/data/2": make_listing(2)}
    site = serve({"/1": shell, "/2": shell, "/app.js": (200, SCRIPT, DRAW)} | data)

    first = run_collect(tmp_path, make_source(f"{site.url}/1", browser=QUICK | {"wait_for": ".q"}))

    assert first.kept.select("source_id", "answer").rows() == [("q1", 1), ("q2", 1)]
    assert site.paths == ["/1", "/app.js", "/data/1", "/2", "/data/2"]
    assert site.hits[-1].headers["cookie"] == "visit=7"
    assert all(hit.headers["user-agent"].startswith("imtihan/") for hit in site.hits)
    monkeypatch.delattr(browser.Browser, "_launch")
    assert run_collect(tmp_path).kept.equals(first.kept)


def test_mcqtimes_takes_a_key_only_from_what_a_click_reveals(serve, tmp_path):
    # What the click does to each option of each question.
    styles = [
        ["", "", "color: green", ""],
        ["color: red", "background: #dff0d8", "color: red", "color: red"],
        ["", "", "", "font-weight: bold"],
        ["", "", "", ""],
        ["color: blue"] * 4,
        ["color: red", "", "", ""],
    ]
    css = "".join(
        f".shown #q{q} label:nth-of-type({n + 1}) {{ {style}; transition: all 5s }}"
        for q, row in enumerate(styles)
        for n, style in enumerate(row)
    )
    labels = "".join(f"<label><input type=radio><span class=ans_text>{word}</span></label>" for word in "wxyz")
    html = "".join(
        f"<fieldset class=mcqs id=q{q}><legend><i class=catitle>Urdu</i></legend>"
        f"<a class=questiontxt>{q}?</a>{labels}</fieldset>"
        for q in range(len(styles))
    )
    button = "<button onclick=\"document.body.classList.toggle('shown')\">Show/Hide Answers</button>"
    site = serve(
        {"/": f"<link rel=stylesheet href=/a.css>{button}{html}", "/a.css": (200, {"Content-Type": "text/css"}, css)}
    )

    result = run_collect(tmp_path, {"adapter": "site", "url": site.url, "preset": "mcqtimes", "delay": 0})

    assert result.kept["marked"].to_list() == [[2], [1], [3], [], [], []]
    assert set(result.kept["subject"]) == {"Urdu"}


def test_the_browser_obeys_the_fetchers_rules(serve, tmp_path):
    other = serve({"*": "x"})
    tries = f"""
        <link rel=prefetch href={other.url}/prefetch><link rel=preconnect href={other.url}>
        <script src={other.url}/script></script><iframe src={other.url}/frame></iframe>
        <script>
        fetch("/private"); fetch("/away"); fetch("/vote", {{method: "POST"}});
        navigator.sendBeacon("{other.url}/beacon");
        new WebSocket("ws://{other.host}/socket"); window.open("{other.url}/popup");
        new Worker(URL.createObjectURL(new Blob(["fetch('{other.url}/worker');",
            "new WebSocket('ws://{other.host}')"])));
        setTimeout(() => location = "{other.url}/leave", 50);
        </script>"""
    pages = {"/robots.txt": "User-agent: *\nDisallow: /private", "/away": (302, {"Location": other.url}, "")}
    site = serve(pages | {"/": make_listing(1) + tries})

    result = run_collect(tmp_path, make_source(site.url, browser=True, timeout=20))

    assert list_ids(result) == ["q1"]
    assert (other.hits, site.paths) == ([], ["/", "/away"])
    assert all(word in " ".join(result.notes) for word in (other.host, "robots.txt", "allow_post"))


def test_a_key_may_be_asked_for_by_post_when_the_project_allows_it(serve, tmp_path):
    ask = "fetch('/key', {method: 'POST', body: '1'}).then(r => r.text()).then(key => this.dataset.key = key)"
    site = serve({"/": make_listing(1).replace("<h3>", f'<h3 onclick="{ask}">'), "/key": "D"})
    selectors = {"question": "h3", "options": "li", "answer": "h3@data-key"}

    result = run_collect(
        tmp_path, make_source(site.url, selectors=selectors, browser=QUICK | {"click": "h3", "allow_post": True})
    )

    assert (result.kept["answer"].item(), site.hits[-1].method) == (3, "POST")


FAULTS = {
    "its_data_fails": (f"<body><script>{DRAW}</script>", "500"),
    "it_never_shows": ("<p>Loading", "did not settle"),
    "its_script_never_ends": ("<script>while (true);</script>", "did not settle"),
}


@pytest.mark.parametrize(("page", "cause"), FAULTS.values(), ids=FAULTS.keys())
def test_a_half_drawn_page_is_not_stored(serve, tmp_path, page, cause):
    site = serve({"/": page, "/data/": (500, {}, "")})

    with pytest.raises(UserError, match=cause):
        run_collect(tmp_path, make_source(site.url, timeout=30 if cause == "500" else 1, browser={"wait_for": ".q"}))
    assert not (tmp_path / "state/web/records").exists()
