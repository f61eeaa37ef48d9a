"""Read the questions of a document, and their keys, from its lines.

A bank repeats one pattern hundreds of times, so the layout is learnt from the document. The steps are:

1. Take out page furniture and lists of keys.
2. Find the runs of options, which are the surest part of a question.
3. Divide the text between the runs into the ends of options, key lines, explanations, headings and stems.
4. Weigh the evidence of each key.
"""

from collections.abc import Sequence

from normalization.grammar.option_labels import LabelGrammar
from normalization.grammar.question_numbers import NumberGrammar
from pipeline.documents.choosing import RunChooser
from pipeline.documents.cues import Cues, load_cues
from pipeline.documents.drafts import Draft
from pipeline.documents.first_option import hold_keyless_if_first_is_wrong
from pipeline.documents.folded_answers import strip_folded_explanations
from pipeline.documents.furniture import strip_furniture
from pipeline.documents.gaps import GapDivider, find_starts, list_gaps
from pipeline.documents.key_checks import (
    hold_borrowed_keys,
    hold_corrected,
    hold_if_keys_stand_above,
    hold_pupils_answers,
    hold_second_keys,
)
from pipeline.documents.key_evidence import (
    add_key_file,
    add_listed_keys,
    find_sign_of_first,
    weigh_evidence,
)
from pipeline.documents.key_joining import count_papers
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.key_lists import find_key_lists
from pipeline.documents.key_marks import read_marks
from pipeline.documents.label_tokens import LabelScanner
from pipeline.documents.leftovers import hold_initials, strip_leftovers
from pipeline.documents.lines import Line, Span
from pipeline.documents.own_marks import read_own_marks
from pipeline.documents.pieces import Piece, make_pieces
from pipeline.documents.plain_runs import find_plain_runs
from pipeline.documents.pointing import PointedQuestions, Pointer
from pipeline.documents.question_checks import doubt_shapes, doubt_stems, give_passages
from pipeline.documents.repeated_stems import find_keys_under_stems
from pipeline.documents.results import FoundQuestion, ParsedDocument, Stretch
from pipeline.documents.runs import Run
from pipeline.documents.starts import StartReader, follows
from pipeline.documents.stems import quote_underlined, tidy_stems
from pipeline.documents.stretches import list_stretches
from pipeline.documents.summary import summarise
from pipeline.documents.table_runs import find_table_runs
from pipeline.documents.texts import TextWriter, show_text
from pipeline.documents.untangling import untangle
from pipeline.documents.written_keys import WrittenKeys
from schemas.profile import Profile


def parse_document(
    lines: Sequence[Line],
    profile: Profile,
    *,
    keys: Sequence[Line] = (),
    first_is_key: bool = False,
    letters: Sequence[str] | None = None,
    pointed: Sequence[Pointer] = (),
) -> ParsedDocument:
    """Find the questions in a document. `keys` are the lines of its key file, if it has one.

    `first_is_key` and `letters` are the source's settings `answer = "first"` and `letters`.
    `pointed` are questions that a model found in the lines that an earlier call left unsettled.
    """
    cues, grammar = load_cues(profile.words), LabelGrammar(profile, letters, any_letter=True)
    pieces, furniture = strip_furniture(make_pieces(lines, profile.pages.repairs))
    numbers = NumberGrammar(profile)
    lists, pieces = find_key_lists(pieces, grammar, cues)
    pieces = untangle(pieces, numbers, grammar)
    scanner, key_lines = LabelScanner(grammar, cues), KeyLines(grammar, cues)
    pieces, explanations = strip_folded_explanations(pieces, scanner, key_lines)
    furniture += explanations
    starts = StartReader(pieces, numbers, cues)
    runs = _find_all_runs(pieces, scanner, starts, key_lines, cues)
    drafts, rest = _make_drafts(pieces, runs, starts, key_lines, cues)
    if pointed:
        drafts, rest = PointedQuestions(pieces, scanner, starts, key_lines).merge(drafts, pointed)

    writer = TextWriter(pieces)
    for draft, paper in zip(drafts, count_papers([draft.number for draft in drafts]), strict=True):
        draft.paper = paper
    tidy_stems(drafts, key_lines, numbers, cues)
    give_passages(drafts, writer, cues)
    for draft in drafts:
        _write(draft, writer)
        quote_underlined(draft, cues)

    doubt_stems(drafts, scanner, starts, key_lines)
    doubt_shapes(drafts, first_is_key=first_is_key)
    WrittenKeys(grammar, cues).read_key_lines(drafts, key_lines)
    read_marks(drafts, cues)
    add_listed_keys(drafts, lists, grammar, cues, is_key_file=False)
    if repeated := keys and find_keys_under_stems(drafts, make_pieces(keys, profile.pages.repairs), starts, key_lines):
        WrittenKeys(grammar, cues).read(repeated, are_labels=False)
        for draft in drafts:
            if not draft.evidence:
                draft.hold_key("its stem is not in the key file, or is there twice")
    elif keys:
        add_key_file(drafts, _list_answered(keys, profile, len(drafts)) or keys, grammar, cues)

    read_own_marks(drafts)
    strip_leftovers(drafts)
    hold_if_keys_stand_above(drafts, key_lines)
    hold_pupils_answers(drafts, key_lines, cues)
    hold_corrected(drafts, rest, cues)
    hold_second_keys(drafts, key_lines, grammar, cues)
    hold_borrowed_keys(drafts)
    hold_initials(drafts, grammar)
    if first_is_key:
        hold_keyless_if_first_is_wrong(drafts, rest, cues)
    questions = [_finish(draft, first_is_key) for draft in drafts]
    strays = [*(draft.above for draft in drafts), rest]
    stretches = list(list_stretches(strays, starts, key_lines, writer))
    stretches += [Stretch(range(piece.index, piece.index + 1), piece.text, is_furniture=True) for piece in furniture]
    key_lists = list(dict.fromkeys(range(found.first_line, found.last_line + 1) for found in lists))
    stretches.sort(key=lambda stretch: stretch.lines.start)
    return ParsedDocument(
        questions, stretches, key_lists, summarise(drafts, questions, stretches), find_sign_of_first(drafts)
    )


def _list_answered(lines: Sequence[Line], profile: Profile, count: int) -> list[Line]:
    """A key file may be the questions again, with their keys shown. Write it as a list of the right options' texts."""
    listed, paper = [], -1
    questions = parse_document(lines, profile).questions
    for question in questions if 2 * sum(bool(question.marked) for question in questions) > count else ():
        texts = [question.heading or ""] * (question.paper != paper)
        is_clear = len(question.marked) == 1 and not question.doubt
        texts.append(f"{question.number}. {question.options[question.marked[0]] if is_clear else '?'}")
        place, paper = lines[question.lines.start], question.paper
        listed += [Line((Span(" ".join(text.split())),), place.unit, place.number) for text in texts if question.number]
    return listed


def _find_all_runs(
    pieces: Sequence[Piece], scanner: LabelScanner, starts: StartReader, key_lines: KeyLines, cues: Cues
) -> list[Run]:
    """Find the document's runs of options.

    Options with no label or sign count only in a document that has few others.
    """
    runs = RunChooser(pieces, starts, key_lines, cues).find(scanner)
    if 12 * len(runs) >= len(pieces):
        return runs
    in_cells, plain = find_table_runs(pieces, cues.words), find_plain_runs(pieces, starts, key_lines.is_key)
    # A table's cells say more surely than paragraphs where each option is.
    others = in_cells if 2 * len(in_cells) > len(plain) else plain
    return others if len(others) > 2 * sum(len(run) > 2 for run in runs) else runs


def _make_drafts(
    pieces: Sequence[Piece], runs: list[Run], starts: StartReader, key_lines: KeyLines, cues: Cues
) -> tuple[list[Draft], list[Piece]]:
    """Make a draft question from each run. Also return the pieces after the last question.

    An unusual list is a question's options only if its number is in sequence with the questions around it.
    """
    if any(run.is_unusual for run in runs):
        chosen = [None, *find_starts(list_gaps(pieces, runs), runs, starts), None]
        around = zip(runs, chosen, chosen[1:], chosen[2:], strict=False)
        runs = [run for run, a, b, c in around if not run.is_unusual or (follows(a, b) and (follows(b, c) or not c))]
    gaps = list_gaps(pieces, runs)
    key_lines.learn(gaps[1:], runs)
    return GapDivider(gaps, starts, key_lines, cues).divide(runs)


def _write(draft: Draft, writer: TextWriter) -> None:
    """Write out a question, with its options in the order of their labels."""
    run = draft.run
    if run.places:
        run.choices = [
            choice for _, choice in sorted(zip(run.places, run.choices, strict=True), key=lambda pair: pair[0])
        ]
    draft.heading, draft.stem_text = writer.write(draft.above), writer.write(draft.stem)
    for choice in run.choices:
        choice.mark = choice.mark or (choice.parts[0].mark if choice.parts[0].row else "")
    draft.options = [writer.write(choice.parts) for choice in run.choices]
    if run.choices[0].parts[0].is_printed:
        draft.options = [option.replace("\n", " ") for option in draft.options]
    # Some banks list every <variant>, and then say the right one again as <variantright>.
    right = [place for place, choice in enumerate(run.choices) if choice.mark == "<variantright>"]
    words = [option.split() for option in draft.options] if len(right) == 1 else []
    if words and words[right[0]] and words.count(words[right[0]]) > 1:
        said = words.pop(right[0])
        del draft.options[right[0]], run.choices[right[0]]
        run.choices[words.index(said)].mark = "<variantright>"


def _finish(draft: Draft, first_is_key: bool) -> FoundQuestion:
    key = weigh_evidence(draft, first_is_key=first_is_key)
    return FoundQuestion(
        lines=range(draft.first_line, draft.last_line + 1),
        stem=show_text(draft.stem_text),
        options=list(map(show_text, draft.options)),
        labels=[choice.label for choice in draft.run.choices],
        number=draft.number,
        paper=draft.paper,
        heading=show_text(draft.heading) or None,
        passage=draft.passage,
        needs_figure=draft.needs_figure,
        marked=list(key.places) if key else [],
        key_evidence=key.name if key else None,
        shows_key=bool(draft.below or draft.hints or any("key file" not in one.name for one in draft.evidence)),
        reason=draft.reason,
        doubt=draft.doubt,
    )
