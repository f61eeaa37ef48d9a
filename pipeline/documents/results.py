"""What the parser reports about a document. Lines are named by their index in the list that it was given."""

from dataclasses import dataclass, field

from schemas.ledger import Reason


@dataclass(slots=True)
class FoundQuestion:
    """A question as the document has it, without its number, labels and marks."""

    # From its first line to its last, with its key line and explanation.
    lines: range
    stem: str = ""
    options: list[str] = field(default_factory=list)
    # As printed. They are empty strings where options have no labels.
    labels: list[str] = field(default_factory=list)
    number: str | None = None
    # Counts the papers or variants of the document from 0. A new one begins where the numbering starts again.
    paper: int = 0
    # The text between the previous question and this one, such as a title or the name of a subject.
    heading: str | None = None
    # A text that stands before several questions, and that this one needs.
    passage: str | None = None
    needs_figure: bool = False
    # The options that the document gives as right, counted from 0, and the evidence in words, such as "bold type".
    marked: list[int] = field(default_factory=list)
    key_evidence: str | None = None
    # Whether its lines show or hint at a key, even an unreadable one. Annotators must not see such a page.
    shows_key: bool = False
    # Why it cannot be released as it is. `doubt` is a clause such as "it has two sets of options".
    reason: Reason | None = None
    doubt: str | None = None

    @property
    def unsettled(self) -> bool:
        """Whether it is held for its layout, which a model that points to lines may settle."""
        return self.reason is Reason.UNREADABLE_QUESTION


@dataclass(slots=True)
class Stretch:
    """Lines that are part of no question."""

    lines: range
    text: str
    # True if they may hold a question that a model or a person could read; False for titles, notes and the like.
    unsettled: bool = False
    # A page number, a running head or a folded explanation. It may lie among the lines of a question.
    is_furniture: bool = False


@dataclass(slots=True)
class ParsedDocument:
    """Every line is in one question, in one stretch or in a list of keys."""

    questions: list[FoundQuestion] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    key_lists: list[range] = field(default_factory=list)
    # A few sentences for people on the layout and the keys that were found.
    summary: list[str] = field(default_factory=list)
    # In a document that shows no keys, what suggests that the first option is the right one.
    sign_of_first: str | None = None
