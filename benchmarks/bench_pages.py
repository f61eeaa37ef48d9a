"""Drawing pages, calling a stand-in for Claude, and memory as a file grows."""

import os
import shutil
import sys
import threading
import time
from pathlib import Path
from unittest.mock import patch

import psutil
import pymupdf

from benchmarks.harness import COMMAND, ROOT, Bench, Timing, time_call, time_command
from pipeline.documents.formats.pdf.child_process import CORES, call_isolated
from pipeline.pages.images import DRAW_PAGE
from pipeline.pages.workers import open_executor
from tests.papers import Papers, Reader, make_pdf
from tests.standins.claude import Claude

PAGES = 24
CALLED_PAGES = 200
LATENCY = 1
# One call at a time would take minutes, and grows exactly in line with the pages.
SERIAL_PAGES = 8
KEYLESS = {"ANTHROPIC_API_KEY": "", "ANTHROPIC_AUTH_TOKEN": "", "PYTHONPATH": str(ROOT)}
BUILD = """
import pathlib, sys
from tests.papers import Papers
Papers(pathlib.Path(sys.argv[1])).read()
"""


def run(bench: Bench) -> None:
    scans = [bench.find(f"real/pdf/bise_{board}_2021_bio.pdf") for board in ("multan", "faisalabad")]
    real_scans = [scan for scan in scans if scan]
    bank = bench.find("real/pdf/ru_pharmacy_bank.pdf") or make_bank(bench.scratch / "bank.pdf")
    compare_drawing(bench, "scanned", real_scans or list((ROOT / "data/sample/papers").glob("*.pdf")))
    compare_drawing(bench, "vector", [bank])
    compare_calls(bench)
    compare_builds(bench, bank)
    compare_memory(bench, bank)


def make_bank(path: Path) -> Path:
    question = "{}. Какое вещество относится к этой группе?\nА) первое\nБ) второе\nВ) третье\nГ) четвёртое"
    return make_pdf(path, *("\n".join(question.format(5 * page + n + 1) for n in range(5)) for page in range(849)))


def compare_drawing(bench: Bench, kind: str, files: list[Path]) -> None:
    available = [(file, number) for file in files for number in range(1, len(pymupdf.open(file)) + 1)]
    pages = [available[index % len(available)] for index in range(PAGES)]

    def draw_plainly() -> None:
        documents = {file: pymupdf.open(file) for file in files}
        for index, (file, number) in enumerate(pages):
            # A page that comes round again must be decoded again, as it is by ours.
            if index % len(available) == 0:
                pymupdf.TOOLS.store_shrink(100)
            documents[file][number - 1].get_pixmap(dpi=300).tobytes("jpeg")

    def draw() -> None:
        with open_executor(CORES) as executor:
            list(executor.map(lambda page: call_isolated(DRAW_PAGE, *page), pages))

    what, baseline = f"draw {PAGES} {kind} pages", "a loop of 300 dpi colour JPEGs"
    start = sum(os.times()[:4])
    ours = time_call(draw)
    middle = sum(os.times()[:4])
    theirs = time_call(draw_plainly)
    bench.record(f"{what}, on {CORES} cores", ours, baseline, theirs)
    bench.record(f"{what}, in CPU time", Timing(middle - start), baseline, Timing(sum(os.times()[:4]) - middle))


def compare_calls(bench: Bench) -> None:
    reader = Reader()

    def respond(request: dict[str, object]) -> object:
        time.sleep(LATENCY)
        return reader(request)

    def read(pages: int, **ocr: int) -> Timing:
        papers = Papers(bench.make_folder()).configure(**ocr)
        papers.add("a.pdf", *range(1, pages + 1))
        with patch("sys.stderr"):
            timing = time_call(papers.read)
        assert len(papers.questions) == pages
        return timing

    with Claude(respond) as claude, patch.dict(os.environ, claude.env):
        # Loads the client, so that the short run's start is not multiplied.
        read(1)
        serial = read(SERIAL_PAGES, concurrency=1)
        bench.record(
            f"render, classify and extract {CALLED_PAGES} small pages, {LATENCY} s a call",
            read(CALLED_PAGES),
            f"one call at a time, scaled from {SERIAL_PAGES} pages",
            Timing(serial.seconds * CALLED_PAGES / SERIAL_PAGES),
        )


def compare_builds(bench: Bench, bank: Path) -> None:
    """Whole builds. The comparison with markitdown runs if that command is installed."""

    def build(document: pymupdf.Document) -> Timing:
        source = 'subject = "Biology"\nanswer = "first"\nmin_items = 0'
        papers = Papers(bench.make_folder()).configure("kazakh", source=source)
        (papers.folder / "papers").mkdir()
        document.save(papers.folder / "papers/a.pdf", garbage=1)
        return time_command(COMMAND, "build", papers.folder, "--direct", env=KEYLESS)

    tenth, blank, hundred = pymupdf.open(bank), pymupdf.open(), pymupdf.open()
    tenth.select(range(85))
    whole = build(pymupdf.open(bank))
    bench.record("build 849 pages", whole, "85 pages", build(tenth))
    if markitdown := shutil.which("markitdown"):
        bench.record("build 849 pages", whole, "markitdown's text alone", time_command(markitdown, bank))
    for _ in range(100):
        hundred.new_page()
    for _ in range(100):
        blank.insert_pdf(hundred)
    bench.record("build 10,000 blank pages", build(blank))


def compare_memory(bench: Bench, bank: Path) -> None:
    """Much hidden text makes a page's layer unsound, so that the same file is drawn instead of parsed."""
    for how, use_layers in (("parse", True), ("draw", False)):
        timings = []
        for count in (50, 849):
            papers = Papers(bench.make_folder()).configure("kazakh")
            (papers.folder / "papers").mkdir()
            with pymupdf.open(bank) as document:
                document.select(range(count))
                for page in [] if use_layers else document:
                    page.insert_text((20, 20), "Hidden text. " * 400, fontsize=0.1, render_mode=3)
                document.save(papers.folder / "papers/a.pdf", garbage=1)
            timings.append(measure_processes(papers.folder))
        bench.record(f"{how} 50 pages; the memory is of all processes", timings[0])
        bench.record(f"{how} 849 pages", timings[1], "50 pages", timings[0])


def measure_processes(folder: Path) -> Timing:
    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.05):
            try:
                peak = max(peak, sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))
            except psutil.NoSuchProcess:
                continue

    threading.Thread(target=watch, daemon=True).start()
    timing = time_command(sys.executable, "-c", BUILD, folder, env=KEYLESS)
    done.set()
    return Timing(timing.seconds, peak / 1e6)
