"""Read numbered questions with labelled options out of sound text layers, across page breaks.

Whatever does not parse beyond doubt is still reported, with the doubt, so that a model can read it or the ledger
can name it. A key counts only if the text prints it: a line such as "Answer: B", or a + or * before a label.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise

from pipeline.pages.blocks import MAX_ROWS, Block, Splitter, any_word
from pipeline.pages.layer import DAMAGE, FIGURE, Layer
from pipeline.pages.layout import WRAPS, Link, Row, lay_out, write_rows
from pipeline.pages.options import Labels, Mark, fold_label
from schemas.profile import Profile
from schemas.replies import Option, Question, Section, Transcript

# Test systems print an item's code, such as "[T015600]", after its number.
ITEM_CODE = re.compile(r"\[[A-Z]{0,3}\d{4,}\]\s*")
NUMBER_RANGE = re.compile(r"\b(\d{1,4}) ?[-–—] ?(\d{1,4})\b")
WORD = re.compile(r"[^\W\d_]{3}")
SOFT_HYPHEN = "\N{SOFT HYPHEN}"


class PrintedQuestion(Question):
    last_page: int
    # The labels of the options that the text marks as right.
    keys: list[str] = []
    doubt: str | None = None


class Parser:
    def __init__(self, profile: Profile) -> None:
        rules = profile.pages
        self._labels = Labels(profile)
        self._repairs = rules.repairs
        self._splitter = Splitter(rules.question_words, self._labels)
        self._answer = re.compile(rf"(?:^|(?<=\s))(?:{any_word(rules.answer_words)})\w? ?:", re.IGNORECASE)
        self._bare_answer = re.compile(rf"(?:{any_word(rules.answer_words)})(?:\w?|[ .\-–—]+(\w)\W*)", re.IGNORECASE)
        self._passage = re.compile(any_word(rules.passage_words), re.IGNORECASE)
        self._words: set[str] = set()

    def parse(self, layers: Mapping[int, Layer]) -> dict[int, Transcript]:
        """For each page of one document, the questions that begin on it."""
        rows = [row._replace(text=self._repair(row.text)) for row in lay_out(layers)]
        self._words = {word for row in rows for word in re.findall(r"[\w-]+", row.text.lower())}
        sections: dict[int, list[Section]] = defaultdict(list)
        run_of = {page: page - index for index, page in enumerate(layers)}
        for _, run in groupby(rows, key=lambda row: run_of[row.page]):
            for page, section in self._parse_run(list(run)):
                sections[page].append(section)
        return {page: Transcript(sections=sections[page]) for page in layers}

    def _repair(self, text: str) -> str:
        for wrong, right in self._repairs.items():
            text = text.replace(wrong, right)
        return text

    def _parse_run(self, rows: list[Row]) -> Iterator[tuple[int, Section]]:
        """`rows` come from consecutive pages. The page before them, if any, has no layer."""
        lead, *blocks = self._splitter.split(rows)
        between = lead.rows
        if rows[0].page > 1 and lead.rows and (rest := self._read_rest(lead.rows)):
            tail, between = rest
            yield rows[0].page, _make_section([tail])
        passage, until, unsure_on, first = None, 0, 0, True
        for block in blocks:
            question, after = self._read_question(block, last=block is blocks[-1])
            if question is None:
                continue
            assert block.number is not None
            page, preface = block.rows[0].page, self._join(write_rows(between)).replace(FIGURE, "")
            if self._passage.search(preface):
                span = NUMBER_RANGE.search(preface)
                if span and int(span[1]) == block.number and not {FIGURE, DAMAGE} & set(write_rows(between)):
                    passage, until = preface, int(span[2])
                else:
                    unsure_on = page
            elif block.number > until or block.number == 1:
                passage = None
            if page == unsure_on:
                question.doubt = question.doubt or "it may depend on a passage above it"
            opens = bool(preface) and (block.number == 1 or (first and rows[0].page == 1))
            # Numbered instructions may stand between a header and the first question.
            if question.options:
                yield from self._report_stray(between)
                between, first = after, False
            yield page, _make_section([question], preface if opens else None, passage)
        yield from self._report_stray(between)

    def _report_stray(self, rows: list[Row]) -> Iterator[tuple[int, Section]]:
        """Options outside any numbered question."""
        for page, group in groupby(rows, key=lambda row: row.page):
            if len(self._labels.find_marks(write_rows(group))) >= self._labels.fewest:
                yield page, _make_section([_make_question(None, page, doubt="it has options but no number")])

    def _read_question(self, block: Block, *, last: bool) -> tuple[PrintedQuestion | None, list[Row]]:
        """The question, and the rows after its end."""
        rows, keys, after = self._take_key(block.rows)
        # The space keeps an initial, as in "А. Блок", from counting as a label.
        text = " " + write_rows(rows[:MAX_ROWS])
        marks = self._labels.find_marks(text)
        # An entry in a table of answers, or a number with nothing after it.
        if len(marks) < 2 and not WORD.search(text):
            return None, []
        question, rest = self._cut(block.number, rows, text, marks)
        question.keys += keys
        question.text = ITEM_CODE.sub("", question.text, count=1)
        stem = text[: marks[0].start] if marks else text
        earlier = self._labels.find_marks(stem)
        if len(marks) < self._labels.fewest and last and not rest:
            question.runs_on = True
        elif len(marks) < self._labels.fewest:
            question.doubt = f"its text layer shows {len(marks)} options"
        elif len(earlier) > 1 and earlier[0].label == marks[0].label:
            question.doubt = "it has two sets of options"
        elif stem.strip().count("\t") > 1:
            question.doubt = "it has a table"
        return question, rest + after

    def _read_rest(self, rows: list[Row]) -> tuple[PrintedQuestion, list[Row]] | None:
        rows, keys, after = self._take_key(rows)
        text = write_rows(rows[:MAX_ROWS])
        marks = self._labels.find_rest(text)
        if not marks and not (len(rows) < 4 and text[:1].islower()):
            return None
        question, rest = self._cut(None, rows, text, marks)
        question.continued, question.keys = True, question.keys + keys
        return question, rest + after

    def _take_key(self, rows: list[Row]) -> tuple[list[Row], list[str], list[Row]]:
        """The rows before a printed answer, the labels that it names, and the rows after it."""
        for index, row in enumerate(rows[1:MAX_ROWS], 1):
            cue, bare = self._answer.search(row.text), self._bare_answer.fullmatch(row.text)
            if not cue and not bare:
                continue
            before = rows[:index] + ([row._replace(text=row.text[: cue.start()])] if cue and cue.start() else [])
            # "Choose the correct answer:" belongs to the question.
            if not self._splitter.has_options(before):
                continue
            said = row.text[cue.end() :].strip() if cue else bare and bare[1]
            # "Answer: B, D" and "Answer: B) text" name labels. "Answer: a cat" does not.
            named = re.match(r"\(?(\w(?:[,;] ?\w)*)(?:\)|\.?$)", said or "")
            return before, re.findall(r"\w", named[1]) if named else [], rows[index + 1 :]
        return rows, [], []

    def _cut(
        self, number: int | None, rows: list[Row], text: str, marks: list[Mark]
    ) -> tuple[PrintedQuestion, list[Row]]:
        """Divide `text`, which is `rows` written out, at its labels, and find where the last option ends."""
        end, doubt = len(rows), None
        if marks:
            end = text.count("\n", 0, marks[-1].end) + 1
            empty = not text[marks[-1].end :].partition("\n")[0].strip(f" \t{WRAPS}")
            while end < len(rows) and (empty or _continues(rows[end])):
                end, empty = end + 1, False
            if end < len(rows) and rows[end].link is not Link.APART and not self._passage.search(rows[end].text):
                new_page = rows[end].page != rows[end - 1].page
                doubt = None if new_page else "it is unclear where its last option ends"
        text = "\n".join(text.split("\n")[:end])
        edges = [*marks, Mark(len(text), len(text), "")]
        texts = [text[: edges[0].start], *(text[mark.end : after.start] for mark, after in pairwise(edges))]
        stem, *options = (self._join(part.replace(FIGURE, "")) for part in texts)
        if DAMAGE in text:
            doubt = "its text layer has lost a symbol or the shape of a formula"
        question = _make_question(number, rows[end - 1].page, doubt)
        question.text, question.needs_figure = stem, FIGURE in text
        question.options = [
            Option(label=mark.label, text=" ".join(option.split())) for mark, option in zip(marks, options, strict=True)
        ]
        question.keys = [fold_label(mark.label) for mark in marks if mark.ticked]
        return question, rows[end:]

    def _join(self, text: str) -> str:
        """Undo the wrapping of lines. A hyphen goes only if the document spells the word without it elsewhere."""

        def mend(split: re.Match[str]) -> str:
            whole, hyphenated = split[1] + split[2], f"{split[1]}-{split[2]}"
            return whole if whole.lower() in self._words and hyphenated.lower() not in self._words else hyphenated

        text = re.sub(rf"{SOFT_HYPHEN}{WRAPS}?\n", "", text)
        text = re.sub(rf"\b([^\W\d_]+)-{WRAPS}\n([^\W\d_]+)", mend, text)
        lines = text.replace(f"{WRAPS}\n", " ").replace(WRAPS, "").split("\n")
        return "\n".join(" ".join(words) for line in lines if (words := line.split()))


def _continues(row: Row) -> bool:
    return row.link is Link.WRAPPED or (row.link is Link.NEW_LINE and row.text[:1].islower())


def _make_question(number: int | None, last_page: int, doubt: str | None) -> PrintedQuestion:
    return PrintedQuestion(
        number=None if number is None else str(number),
        continued=False,
        text="",
        options=[],
        runs_on=False,
        needs_figure=False,
        legible=True,
        last_page=last_page,
        doubt=doubt,
    )


def _make_section(questions: list[Question], header: str | None = None, passage: str | None = None) -> Section:
    return Section(
        starts_paper=False,
        subject=header,
        level=header,
        earlier_passage=False,
        passage=passage,
        passage_until=None,
        questions=questions,
    )
