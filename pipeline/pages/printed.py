"""Read numbered questions with labelled options out of sound text layers, across page breaks.

Whatever does not parse beyond doubt is still reported, with the doubt, so that a model can read it or the ledger
can name it. No row inside a question is left out without a doubt.
A key counts only if the text prints it: a line such as "Answer: B", or a + or * before a label.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise, zip_longest

from pipeline.pages.blocks import MAX_ROWS, Block, Splitter, any_word
from pipeline.pages.layer import FIGURE, Layer
from pipeline.pages.layout import WRAPS, Link, Row, lay_out, write_rows
from pipeline.pages.options import Labels, Mark, fold_label
from pipeline.pages.spans import DAMAGE
from schemas.profile import Profile
from schemas.replies import Option, Question, Section, Transcript

# Test systems print an item's code, such as "[T015600]", after its number.
ITEM_CODE = re.compile(r"\[[A-Z]{0,3}\d{4,}\]\s*")
NUMBER_RANGE = re.compile(r"\b(\d{1,4}) ?[-–—] ?(\d{1,4})\b")
WORD = re.compile(r"[^\W\d_]{3}")
SOFT_HYPHEN = "\N{SOFT HYPHEN}"
LOST_SYMBOL = "its text layer has lost a symbol or the shape of a formula"
UNCLEAR_END = "it is unclear where its last option ends"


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
        cues = rf"(?:{any_word(rules.answer_words)})\w? ?:|(?:{any_word(rules.question_words)})\W+\d+\W*$"
        self._cue = re.compile(cues, re.IGNORECASE)
        self._words: set[str] = set()

    def parse(self, layers: Mapping[int, Layer]) -> dict[int, Transcript]:
        """For each page of one document, the questions that begin on it."""
        rows = [row._replace(text=self._repair(row.text)) for row in lay_out(layers, self._cue)]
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
        if rows[0].page > 1 and lead.rows and (rest := self._read_rest(lead.rows, next(iter(blocks), None))):
            tail, between = rest
            yield rows[0].page, _make_section([tail])
        passage, until, unsure_on, first = None, 0, 0, True
        for block, following in zip_longest(blocks, blocks[1:]):
            question, after = self._read_question(block, following)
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
            if not first and block.number != 1 and any(row.text == FIGURE for row in between):
                question.doubt = question.doubt or "it may depend on a picture above it"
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

    def _read_question(self, block: Block, following: Block | None) -> tuple[PrintedQuestion | None, list[Row]]:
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
        question.doubt = question.doubt or self._doubt_ending(block, rows, rest, after, following)
        question.text = ITEM_CODE.sub("", question.text, count=1)
        stem = text[: marks[0].start] if marks else text
        earlier = self._labels.find_marks(stem)
        if len(marks) < self._labels.fewest and not following and not rest:
            question.runs_on = True
        elif len(marks) < self._labels.fewest:
            question.doubt = f"its text layer shows {len(marks)} options"
        elif len(earlier) > 1 and earlier[0].label == marks[0].label:
            question.doubt = "it has two sets of options"
        elif stem.strip().count("\t") > 1:
            question.doubt = "it has a table"
        return question, rest + after

    def _doubt_ending(
        self, block: Block, rows: list[Row], rest: list[Row], after: list[Row], following: Block | None
    ) -> str | None:
        """`rest` follows the last option, and `after` a printed answer. Only what opens something new may go."""
        if any(DAMAGE in row.text for row in block.rows[len(rows) : len(block.rows) - len(after)]):
            return LOST_SYMBOL
        if rows is not block.rows:
            # It stands between the options and their answer.
            return UNCLEAR_END if rest else None
        if not rest:
            cut_off = (
                following and following.rows[0].link is Link.WRAPPED and not WORD.search(write_rows(following.rows))
            )
            return UNCLEAR_END if cut_off and following and not self._splitter.has_options(following.rows) else None
        row = rest[0]
        if self._passage.search(row.text):
            return None
        apart = row.link is not Link.NEW_LINE or row.page != rows[-len(rest) - 1].page
        ends_paper = following is None or following.number == 1
        titled = WORD.search(row.text) and not row.text[0].islower() and DAMAGE not in row.text
        opens = row.link is Link.HEADING or (apart and (ends_paper or self._passage.search(write_rows(rest))))
        return None if titled and opens else UNCLEAR_END

    def _read_rest(self, rows: list[Row], following: Block | None) -> tuple[PrintedQuestion, list[Row]] | None:
        block = Block(None, rows)
        rows, keys, after = self._take_key(rows)
        text = write_rows(rows[:MAX_ROWS])
        marks = self._labels.find_rest(text)
        if not marks and not (len(rows) < 4 and text[:1].islower()):
            return None
        question, rest = self._cut(None, rows, text, marks)
        question.continued, question.keys = True, question.keys + keys
        question.doubt = question.doubt or self._doubt_ending(block, rows, rest, after, following)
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
        text = "\n".join(text.split("\n")[:end])
        edges = [*marks, Mark(len(text), len(text), "")]
        texts = [text[: edges[0].start], *(text[mark.end : after.start] for mark, after in pairwise(edges))]
        stem, *options = (self._join(part.replace(FIGURE, "")) for part in texts)
        if DAMAGE in text:
            doubt = LOST_SYMBOL
        elif any(map(_is_stacked, texts[1:])):
            doubt = "one of its options is set out on several lines"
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


def _is_stacked(option: str) -> bool:
    """Whether it has a line of its own without a word, as a matrix has. Options are written on one line."""
    _, *lines = option.replace(f"{WRAPS}\n", " ").replace(FIGURE, "").strip().split("\n")
    return not all(map(WORD.search, lines))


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
