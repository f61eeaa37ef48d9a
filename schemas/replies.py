"""What the model says about a page. There is no field for an answer key.

Replies rest in state/ in these shapes, so a field may be added only with a default, and none may change its meaning.
"""

from typing import Literal

from pydantic import BaseModel, Field

Edge = Literal["top", "right", "bottom", "left"]
SUBJECT = "The subject that a header on this page names, without class, group or paper code."
LEVEL = "The class or level that a header on this page names."


class Classification(BaseModel):
    kind: Literal["questions", "english_only", "answer_key", "other"]
    subject: str | None = Field(description=SUBJECT)
    level: str | None = Field(description=LEVEL)
    top_edge: Edge = Field(description='Where the top of the text lies: "top" for an upright page.')


class Option(BaseModel):
    label: str = Field(description="As printed, without brackets. Empty if the options have no labels.")
    text: str


class Question(BaseModel):
    number: str | None = Field(description="Its own number as printed, without brackets: 7, or iv.")
    continued: bool = Field(description="It began on the page before.")
    text: str
    options: list[Option]
    runs_on: bool = Field(description="The page ends before it does.")
    needs_figure: bool
    legible: bool


class Section(BaseModel):
    starts_paper: bool = Field(description="It begins under the title of a paper, not just a running header.")
    subject: str | None = Field(description=SUBJECT)
    level: str | None = Field(description=LEVEL)
    earlier_passage: bool = Field(description="Its questions are about a passage that began on an earlier page.")
    passage: str | None = Field(description="As much of the shared passage as is on this page.")
    passage_until: int | None = Field(description="The last question about the passage, if the page says which.")
    questions: list[Question]


class Transcript(BaseModel):
    sections: list[Section]


class Attempt(BaseModel):
    """One paid call."""

    # Why its reply was of no use.
    fault: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0


class Record(BaseModel):
    """All that one model was paid for one task on one page."""

    attempts: list[Attempt] = []
    reply: Classification | Transcript | None = None
