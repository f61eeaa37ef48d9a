"""What a model says about a page or about lines of text. It is never asked which option is right.

Replies rest in state/ in these shapes, so a field may be added only with a default, and none may change its meaning.
"""

from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

Edge = Literal["top", "right", "bottom", "left"]
SUBJECT = "The subject that a header on this page names, without class, group or paper code."
LEVEL = "The class or level that a header on this page names."
ANSWERS_SHOWN = (
    '"typeset" if the page prints answer lines or a list of answers; else "other" if anything else may show a right '
    'option, such as a tick, a circle, a star, or one option in other type; else "none".'
)


class _Extended(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def allow_older_replies(cls, fields: Any) -> Any:
        """A model must give these fields, so they have no default. But the replies of format 1 lack them."""
        return {"answers_shown": None, "variant": None} | fields if isinstance(fields, dict) else fields


class Classification(BaseModel):
    """What kind of page it is."""

    kind: Literal["questions", "english_only", "answer_key", "other"]
    subject: str | None = Field(description=SUBJECT)
    level: str | None = Field(description=LEVEL)
    top_edge: Edge = Field(description='Where the top of the text lies: "top" for an upright page.')


class Option(BaseModel):
    """One option of a question."""

    label: str = Field(description="As printed, without brackets. Empty if the options have no labels.")
    text: str


class Question(BaseModel):
    """A question, or the part of it that is on this page."""

    number: str | None = Field(description="Its own number as printed, without brackets: 7, or iv.")
    continued: bool = Field(description="It began on the page before.")
    text: str
    options: list[Option]
    runs_on: bool = Field(description="The page ends before it does.")
    needs_figure: bool
    legible: bool


class Section(_Extended):
    """Questions that share a header or a passage."""

    starts_paper: bool = Field(description="It begins under the title of a paper, not just a running header.")
    subject: str | None = Field(description=SUBJECT)
    level: str | None = Field(description=LEVEL)
    variant: str | None = Field(description="The words that name the paper's variant or booklet, with its number.")
    earlier_passage: bool = Field(description="Its questions are about a passage that began on an earlier page.")
    passage: str | None = Field(description="As much of the shared passage as is on this page.")
    passage_until: int | None = Field(description="The last question about the passage, if the page says which.")
    questions: list[Question]


class Transcript(_Extended):
    """The questions on one page."""

    sections: list[Section]
    answers_shown: Literal["none", "typeset", "other"] | None = Field(description=ANSWERS_SHOWN)


class KeyEntry(BaseModel):
    """The key of one question, as the page shows it."""

    number: str | None = Field(description="The question's number as printed. Null if it is not on this page.")
    key: str = Field(description='As printed, without a word such as "Answer". "?" if it is not certain.')
    handwritten: bool = Field(description="It is written, ticked, circled, shaded or corrected by hand.")


class KeyGroup(BaseModel):
    """The keys of one paper or variant on this page."""

    kind: Literal["list", "key_lines"] = Field(description="A list or grid, or lines that each follow their question.")
    heading: str | None = Field(description="The printed words that say which paper, variant or booklet they are for.")
    entries: list[KeyEntry]


class KeyReading(BaseModel):
    """The keys that one page prints."""

    groups: list[KeyGroup]


class PointedQuestion(BaseModel):
    """One question, by the numbers of its lines."""

    stem: list[int] = Field(description="The lines of the question itself, with its number.")
    options: list[list[int]] = Field(description="The lines of each option, in the order of the text.")
    key_lines: list[int] = Field(description="The lines after the options that state the answer or explain it.")


class PointedLines(BaseModel):
    """The multiple-choice questions among some numbered lines."""

    questions: list[PointedQuestion]


PageReply = Classification | Transcript | KeyReading


class Attempt(BaseModel):
    """One paid call."""

    # Why its reply was of no use.
    fault: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0


class PaidCalls(BaseModel):
    """All that one model was paid for one task on one page."""

    attempts: list[Attempt] = []
    reply: PageReply | None = None
