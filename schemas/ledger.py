"""What can become of a row, and why."""

from enum import StrEnum
from typing import Self


class Outcome(StrEnum):
    """What became of a row. Each row in the ledger has exactly one outcome."""

    RELEASED = "released"
    MERGED = "merged"
    HELD = "held"
    DROPPED = "dropped"


MERGED, HELD, DROPPED = Outcome.MERGED, Outcome.HELD, Outcome.DROPPED


class Reason(StrEnum):
    """Why a row was merged, held or dropped. Each reason has one outcome, and a `meaning` that users see."""

    outcome: Outcome
    meaning: str

    def __new__(cls, value: str, outcome: Outcome = DROPPED, meaning: str = "") -> Self:
        """Make a member from the three values that are written after its name."""
        reason = str.__new__(cls, value)
        reason._value_, reason.outcome, reason.meaning = value, outcome, meaning
        return reason

    MALFORMED_ROW = "malformed_row", DROPPED, "The row could not be read as a question."
    TOO_LARGE = "too_large", DROPPED, "It is past a size limit."
    DATE_CELL = "date_cell", HELD, "A spreadsheet turned text into a date; retype the cell as text."
    UNREADABLE_FILE = "unreadable_file", HELD, "The file is damaged, locked or of another kind; replace it."
    FETCH_FAILED = "fetch_failed", HELD, "The page could not be fetched."
    NO_QUESTIONS = "no_questions", DROPPED, "The page or file holds no multiple-choice questions."
    NOT_REDISTRIBUTABLE = "not_redistributable", DROPPED, "Its source may not be redistributed."
    EXCLUDED_SOURCE = "excluded_source", DROPPED, "Its source only says which questions to keep out."

    BLANK_PAGE = "blank_page", DROPPED, "The page is blank."
    REPEATED_PAGE = "repeated_page", DROPPED, "The page or file is an exact repeat of another."
    ENGLISH_ONLY = "english_only", DROPPED, "The page is in English only."
    ANSWER_KEY_PAGE = "answer_key_page", DROPPED, "The page is an answer key."
    NEEDS_OCR = "needs_ocr", HELD, "Only a model can read the page; set ANTHROPIC_API_KEY or [ocr] base_url."
    PAGE_CAP = "page_cap", HELD, "The run reached max_pages or max_cost; build again, or raise the limit."
    BATCH_PENDING = "batch_pending", HELD, "The page is in a submitted batch; build again later."
    BAD_REPLY = "bad_reply", HELD, "The model's replies were cut off, refused, looping or invalid."
    SUSPECT_REPLY = "suspect_reply", HELD, "The model gave the same question for many different pages."
    UNREADABLE_QUESTION = "unreadable_question", HELD, "The question is printed but could not be read."
    MISSING_NUMBER = "missing_number", HELD, "The printed numbering skips this question."

    UNKNOWN_LABEL = "unknown_label", HELD, "Its subject matches no subdomain; map it under [labels]."
    EXCLUDED_SUBJECT = "excluded_subject", DROPPED, "Its subject is left out of the benchmark."

    EMPTY_QUESTION = "empty_question", DROPPED, "The question is empty."
    OPTION_COUNT = "option_count", DROPPED, "It has too few or too many options."
    EMPTY_OPTION = "empty_option", DROPPED, "An option is empty."
    REPEATED_OPTION = "repeated_option", DROPPED, "Two options are the same."
    KEY_NOT_AN_OPTION = "key_not_an_option", DROPPED, "The source's answer is not among the options."
    SEVERAL_KEYS = "several_keys", DROPPED, "The source marks several options as right."
    HIDDEN_ROW = "hidden_row", HELD, "Its row or worksheet is hidden; show it, or delete it."
    UNCLEAR_KEY = "unclear_key", HELD, "Its key cannot be read, or can be read in two ways; fix the source."
    UNCLEAR_REFERENCE = "unclear_reference", HELD, "It names options by letters, and we cannot tell which it means."
    NEEDS_FIGURE = "needs_figure", DROPPED, "It needs a picture that is not there."
    NEEDS_PASSAGE = "needs_passage", DROPPED, "It needs a passage that is not there."
    FOREIGN_PROSE = "foreign_prose", DROPPED, "It is written in another language than the benchmark's."
    DAMAGED_TEXT = "damaged_text", HELD, "It arrived with lost characters or shifted labels; fix the source."

    EXACT_DUPLICATE = "exact_duplicate", MERGED, "It is the same as another copy."
    FUZZY_DUPLICATE = "fuzzy_duplicate", MERGED, "It is a variant of another copy."
    DECIDED_DUPLICATE = "decided_duplicate", MERGED, "A reviewer judged it a variant of another copy."
    EXCLUDED_COPY = "excluded_copy", DROPPED, "An excluded source has the same question."
    ANSWER_CONFLICT = "answer_conflict", HELD, "Its copies have different answers."

    LOW_INFORMATION = "low_information", HELD, "It has no key, a very short stem and a catch-all option."
    OVER_CAP = "over_cap", HELD, "It has no key, and its subdomain's annotation cap is full."
    AWAITING_VOTES = "awaiting_votes", HELD, "It needs two votes."
    FLAGGED = "flagged", HELD, "An annotator flagged it."
    UNSURE = "unsure", HELD, "An annotator was unsure."
    INVALID_VOTE = "invalid_vote", HELD, "A vote names no option."
    DISAGREED = "disagreed", HELD, "The annotators chose different options."
    KEY_DISPUTED = "key_disputed", HELD, "The annotators agreed on another option than the source's."
    SOURCE_CHANGED = "source_changed", HELD, "The source's text changed after the annotators saw it."
    EDIT_CONFLICT = "edit_conflict", HELD, "The annotators' edits differ, or do more than repair the text."
    KEY_SHOWS = "key_shows", HELD, "Its key is first and its options cannot be shuffled, so the coordinator checks it."
    REJECTED = "rejected", DROPPED, "The adjudicator rejected it."

    DEV_TWIN = "dev_twin", HELD, "It was a dev item, and a test item may be its twin; decide the pair."
    WITHDRAWN = "withdrawn", DROPPED, "A maintainer's correction withdrew it."


# The holds that a later build can lift by calling a model. While a page has one, a release is only partial.
WAITING_FOR_A_MODEL = (Reason.NEEDS_OCR, Reason.PAGE_CAP, Reason.BATCH_PENDING)

# The holds that an adjudicator can settle.
DISPUTES = (
    Reason.DISAGREED,
    Reason.FLAGGED,
    Reason.UNSURE,
    Reason.INVALID_VOTE,
    Reason.ANSWER_CONFLICT,
    Reason.KEY_DISPUTED,
    Reason.EDIT_CONFLICT,
    Reason.SOURCE_CHANGED,
    Reason.KEY_SHOWS,
)
