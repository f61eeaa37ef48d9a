"""Saved pages through the `site` adapter, beside BeautifulSoup with the same selectors.

Ours is the whole of collect: reading the files, parsing, keys, ids and the table. The baseline only reads and parses.
"""

from importlib.util import find_spec
from pathlib import Path

from bs4 import BeautifulSoup

from benchmarks.harness import Bench, time_call
from pipeline.project import open_project
from pipeline.sources.site.settings import PRESETS
from pipeline.stages.collect import collect
from schemas.settings import read_toml

PAGES = 1000
SELECTORS = read_toml(PRESETS / "pakmcqs.toml")["selectors"]
PROJECT = """
name = "sites"
profile = "urdu"
sources = [{ name = "saved", adapter = "site", preset = "pakmcqs", path = "pages" }]
"""
POST = """<article class="l-post"><div>
<h2 class="post-title"><a href="https://quiz.example/{0}">سوال {0} کیا ہے؟</a></h2>
<div class="excerpt"><p>A. ایک<br><strong>B. دو</strong><br>C. تین<br>D. چار</p>
<p>Submitted by: <strong>Someone</strong></p></div></div></article>"""


def run(bench: Bench) -> None:
    real = bench.find("real/html/pakmcqs_computer.html")
    page = real.read_text(encoding="utf-8") if real else make_page()
    kind = "real" if real else "made-up"
    small, large = (save_pages(bench.make_folder(), page, count) for count in (PAGES // 10, PAGES))
    keys = collect(open_project(small)).kept["answer"].to_list()
    assert len(keys) == PAGES and keys == read_with_soup(small, "html.parser")

    tenth, ours = (
        time_call(lambda folder=folder: collect(open_project(folder)), rounds=2) for folder in (small, large)
    )
    for parser in ("html.parser", *(["lxml"] if find_spec("lxml") else [])):
        theirs = time_call(lambda parser=parser: read_with_soup(large, parser))
        bench.record(f"{PAGES:,} saved pages ({kind})", ours, f"BeautifulSoup, {parser}", theirs)
    bench.record(f"{PAGES:,} saved pages ({kind})", ours, "a tenth of them", tenth)


def make_page() -> str:
    """Ten questions among the menus of a WordPress theme."""
    menu = "".join(
        f'<li class="menu-item menu-item-{n}"><a href="/category/{n}">Category {n}</a></li>' for n in range(300)
    )
    return f"<!doctype html><meta charset=utf-8><ul>{menu}</ul>{''.join(map(POST.format, range(10)))}"


def save_pages(folder: Path, page: str, count: int) -> Path:
    (folder / "project.toml").write_text(PROJECT)
    (folder / "pages").mkdir()
    for number in range(count):
        # Each page needs links of its own, or it is set aside as a repeat.
        own = page.replace('"><a href="https://', f'"><a href="https://quiz.example/{number}/')
        (folder / "pages" / f"{number:04}.html").write_text(own, encoding="utf-8")
    return folder


def read_with_soup(folder: Path, parser: str) -> list[int]:
    rows = []
    for file in sorted((folder / "pages").iterdir()):
        soup = BeautifulSoup(file.read_text(encoding="utf-8"), parser)
        subject = soup.select_one(SELECTORS["subject"])
        for item in soup.select(SELECTORS["item"]):
            block = item.select_one(SELECTORS["options"])
            options = list(block.p.stripped_strings)
            key = options.index(block.select_one(SELECTORS["correct"]).get_text(strip=True))
            question, link = (item.select_one(SELECTORS[name]) for name in ("question", "link"))
            rows.append((question.get_text(), link["href"], subject and subject.get_text(), options, key))
    return [row[-1] for row in rows]
