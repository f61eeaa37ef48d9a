"""Made-up exam papers, and a made-up reader for the Claude stand-in.

A "scan" is a picture of a row of bars that spell a number, by which the reader knows which page it has been sent.
"""

import base64
import io
import json
from collections import Counter

import polars as pl
import pymupdf
from PIL import Image, ImageDraw

from pipeline.plan import BUILD
from pipeline.project import open_project
from pipeline.runner import run_stage
from tests.projects import Trial
from tests.standins.claude import Response, say

BITS = 10
FONT = pymupdf.Font("tiro")


def draw_scan(number):
    """Page 0 is blank."""
    image = Image.new("L", (BITS * 20, 40), 255)
    for bit in range(BITS):
        if number >> bit & 1:
            ImageDraw.Draw(image).rectangle((bit * 20 + 4, 4, bit * 20 + 16, 16), 0)
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


def make_pdf(path, *pages, **saving):
    """Each page is a scan's number, a text to set line by line, or a function that draws on a page."""
    document = pymupdf.open()
    for content in pages:
        if isinstance(content, int):
            # A narrow strip is quick to draw.
            page = document.new_page(width=600, height=60)
            page.insert_image(page.rect, stream=draw_scan(content), keep_proportion=False)
        elif isinstance(content, str):
            write_lines(document.new_page(), content)
        else:
            content(document.new_page())
    path.parent.mkdir(parents=True, exist_ok=True)
    document.save(path, no_new_id=True, **saving)
    return path


def write_lines(page, text, left=60, top=60):
    writer = pymupdf.TextWriter(page.rect)
    for index, line in enumerate(text.split("\n")):
        for column, cell in enumerate(line.split("\t")):
            writer.append((left + 130 * column, top + 14 * index), cell, font=FONT, fontsize=11)
    writer.write_text(page)


def open_image(request):
    return Image.open(io.BytesIO(base64.b64decode(request["messages"][0]["content"][0]["source"]["data"])))


def read_call(request):
    """The task, and the number of the scan."""
    image = open_image(request).convert("L")
    bars = (image.getpixel((int((bit + 0.5) * image.width / BITS), image.height // 4)) < 128 for bit in range(BITS))
    fields = request["output_config"]["format"]["schema"]["properties"]
    task = "extract" if "sections" in fields else "keys" if "groups" in fields else "classify"
    return task, sum(bar << bit for bit, bar in enumerate(bars))


def question(number, text=None, options=("سرخ", "سبز", "نیلا", "پیلا"), labels="ABCDE", **changes):
    return {
        "number": number and str(number),
        "continued": False,
        "text": f"جھنڈی نمبر {number} کا رنگ کیا ہے؟" if text is None else text,
        "options": [{"label": label, "text": text} for label, text in zip(labels, options, strict=False)],
        "runs_on": False,
        "needs_figure": False,
        "legible": True,
    } | changes


def section(*questions, **changes):
    plain = dict.fromkeys(("subject", "level", "passage", "passage_until"))
    return plain | {"starts_paper": False, "earlier_passage": False, "questions": list(questions)} | changes


def transcript(*parts, shown="none", **changes):
    """From sections, or from the questions of a single section."""
    sections = list(parts) if parts and "questions" in parts[0] else [section(*parts, **changes)]
    return {"sections": sections, "answers_shown": shown}


def kind(name="questions", **changes):
    return {"kind": name, "subject": None, "level": None, "top_edge": "top"} | changes


class Reader:
    """Scan n has the one question n, unless `script[task, n]` lists other replies, which are given first."""

    def __init__(self):
        self.script, self.calls, self.requests = {}, [], []

    def __call__(self, request):
        task, scan = call = read_call(request)
        self.calls.append(call)
        self.requests.append(request)
        if self.script.get(call):
            reply = self.script[call].pop(0)
            reply = reply() if callable(reply) else reply
            if reply is not None:
                return reply if isinstance(reply, Response) else say(reply)
        if task == "keys":
            return say({"groups": []})
        return say(kind() if task == "classify" else transcript(question(scan), subject="Biology", level="9th Class"))

    def count(self, task):
        return Counter(task for task, _ in self.calls)[task]


class Papers(Trial):
    """A project with one source, the folder papers/."""

    def configure(self, profile="urdu", source="", more="", **ocr):
        settings = "".join(f"{name} = {json.dumps(value)}\n" for name, value in ocr.items())
        entry = f'[[sources]]\nname = "papers"\nadapter = "pdf"\npath = "papers"\n{source}\n{more}\n'
        text = f'name = "trial"\nprofile = "{profile}"\n{entry}[ocr]\n{settings}'
        self.folder.mkdir(exist_ok=True)
        (self.folder / "project.toml").write_text(text, encoding="utf-8")
        return self

    def add(self, name, *pages, **saving):
        return make_pdf(self.folder / "papers" / name, *pages, **saving)

    def read(self):
        """Run the stages as far as extract. Gives the names of those that did work."""
        project = open_project(self.folder)
        ran = {stage.name: run_stage(project, stage) for stage in BUILD[:4]}
        self.notes = " ".join(note for receipt, _ in ran.values() for note in receipt.notes)
        return [name for name, (_, worked) in ran.items() if worked]

    @property
    def questions(self):
        return pl.read_parquet(self.folder / "build/stages/extract/items.parquet").to_dicts()

    @property
    def verdicts(self):
        stages = ("render", "classify", "extract")
        return pl.read_parquet([self.folder / f"build/stages/{name}/verdicts.parquet" for name in stages]).to_dicts()

    @property
    def reasons(self):
        """Reasons by place, such as "a.pdf, page 2"."""
        return {row["detail"].partition(":")[0]: row["reason"] for row in self.verdicts}
