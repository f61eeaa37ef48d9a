"""Find runs of options that have labels in sequence: letters, numbers or Roman numerals.

A label that opens a line is surest. One that is glued to a word or lacks its bracket counts only where the run would
otherwise be short.
"""

from collections.abc import Sequence
from itertools import pairwise

from normalization.grammar.alphabets import DIGITS
from normalization.numerals import ROMAN
from pipeline.documents.label_tokens import Alphabet, LabelScanner, Rank, Token
from pipeline.documents.lines import Link
from pipeline.documents.pieces import Piece
from pipeline.documents.runs import MAX_OPTIONS, Choice, Kind, Run, find_usual_size

LETTERS: tuple[Kind, ...] = ("capital", "small")
# No option has more lines, and no question more labels.
MAX_OPTION_LINES = 25
MAX_TOKENS = 60
# A run of this size needs no more labels.
FULL = 4


class LabelledRuns:
    """Finds the labelled runs of one document.

    No run goes past a piece for which `stops` is true, but one may begin in such a piece if it starts a question.
    """

    def __init__(
        self, pieces: Sequence[Piece], scanner: LabelScanner, stops: Sequence[bool], are_starts: Sequence[bool]
    ) -> None:
        self._pieces, self._stops, self._are_starts = pieces, stops, are_starts
        self._openings = [scanner.find_opening(piece, at) for at, piece in enumerate(pieces)]
        scanner.learn_marks(pieces, self._openings)
        self._tokens = [
            [*([opening] if opening else []), *scanner.find_inner(piece, at, _skip(opening))][:MAX_TOKENS]
            for at, (piece, opening) in enumerate(zip(pieces, self._openings, strict=True))
        ]
        self.alphabets = scanner.learn_alphabets(token for tokens in self._tokens for token in tokens)

    def find_lettered(self) -> list[Run]:
        """The runs that are labelled with letters."""
        return self._find(LETTERS, self.alphabets, self._stops)

    def find_counted(self, kind: Kind, taken: Sequence[bool]) -> list[Run]:
        """The runs that are labelled with numbers, among the pieces that no other run has `taken`."""
        stops = [stop or is_taken for stop, is_taken in zip(self._stops, taken, strict=True)]
        return self._find((kind,), [(DIGITS if kind == "digit" else ROMAN)[:MAX_OPTIONS]], stops)

    def _find(self, kinds: Sequence[Kind], alphabets: Sequence[Alphabet], stops: Sequence[bool]) -> list[Run]:
        firsts = {alphabet[0] for alphabet in alphabets}
        found: list[tuple[list[Token], Alphabet]] = []
        done = -1
        for at, tokens in enumerate(self._tokens):
            if at <= done or (stops[at] and not (self._are_starts[at] and kinds == LETTERS)):
                continue
            best: tuple[list[Token], Alphabet] = [], ()
            for first in [token for token in tokens if token.shape in firsts and token.kind in kinds][:4]:
                if first.rank == Rank.GLUED and first.style == ")" and self._pieces[at].text[first.start - 1].isalpha():
                    continue
                if first.rank == Rank.BARE and self._pieces[at].link is Link.WRAPPED and first.kind == "small":
                    continue
                later = self._list_later(first, kinds, stops)
                for alphabet in alphabets if later else ():
                    if alphabet[0] == first.shape:
                        run = _follow(first, later, alphabet, self._pieces)
                        if _is_run(run) and _rate(run, alphabet) > _rate(*best):
                            best = run, alphabet
                            if len(run) > len(later) and _is_in_order(run, alphabet):
                                break
            if best[0]:
                if kinds == ("digit",):
                    self._give_back_number(best[0], done)
                found.append(best)
                done = best[0][-1].at
        usual = find_usual_size(len(tokens) for tokens, _ in found)
        for (tokens, _), following in zip(found, [*found[1:], None], strict=False):
            self._trim(tokens, following[0][0] if following else None, usual)
        runs = (self._make_run(tokens, alphabet, usual) for tokens, alphabet in found if len(tokens) > 1)
        # In "+ a", "- b" and "- c", the letters are the options.
        return [run for run in runs if any(part.text for choice in run.choices for part in choice.parts)]

    def _list_later(self, first: Token, kinds: Sequence[Kind], stops: Sequence[bool]) -> list[Token]:
        """The possible labels after a first one, as far as anything that must end its run."""
        later = [token for token in self._tokens[first.at] if token.start > first.start and token.kind in kinds]
        last, count = first, 1 + sum(token.rank == Rank.COLUMN for token in later)
        for at in range(first.at + 1, len(self._pieces)):
            if stops[at] or at - last.at > MAX_OPTION_LINES or len(later) > MAX_TOKENS:
                break
            opening, piece = self._openings[at], self._pieces[at]
            is_sure = opening is not None and opening.rank == Rank.OPENS
            if opening and opening.kind in kinds and (is_sure or opening.style == first.style):
                is_alike = opening.style == first.style and opening.kind == first.kind
                # Only an initial at the start of a wrapped line is not the first label of another run.
                is_initial = piece.link is Link.WRAPPED and opening.style in (".", "") and first.rank == Rank.OPENS
                if opening.shape == first.shape and (is_alike or count > 2 or not is_initial):
                    break
                if first.kind == "digit" and not (is_alike and 0 < int(opening.shape) - int(last.shape) <= FULL):
                    if is_alike or piece.link is not Link.WRAPPED:
                        break
                else:
                    last, count = opening, count + 1
            elif piece.link is not Link.WRAPPED and (count >= FULL or first.kind == "digit"):
                is_numbered = piece.text[:1].isdigit() and piece.text.lstrip("0123456789")[:1] in (".", ")", "、")
                if is_numbered or (count >= FULL and piece.is_apart and not (opening and opening.kind in kinds)):
                    break
            inside = [token for token in self._tokens[at] if token.kind in kinds]
            # A line that opens the options of the next question ends this run.
            is_again = any(t.shape == first.shape and t.style == first.style and t.start for t in inside[:1])
            if is_again and first.start and len({token.shape for token in later}) >= FULL - 1:
                break
            count += sum(token.rank == Rank.COLUMN for token in inside)
            later += inside
        return later

    def _give_back_number(self, tokens: list[Token], done: int) -> None:
        """Remove the last label if it is really the number of the next question.

        After question "4." and its options "1." to "4.", a "5." that has options of its own is a question.
        """
        last = tokens[-1]
        before = self._find_number(range(tokens[0].at - 1, max(done, tokens[0].at - MAX_OPTION_LINES), -1))
        after = self._find_number(range(last.at + 1, min(last.at + MAX_OPTION_LINES, len(self._pieces))))
        is_next = before and before.style == last.style and int(before.shape) + 1 == int(last.shape)
        if is_next and len(tokens) > 2 and after and after.shape == "1":
            tokens.pop()

    def _find_number(self, places: range) -> Token | None:
        openings = (self._openings[at] for at in places)
        return next((token for token in openings if token and token.kind == "digit" and token.rank == Rank.OPENS), None)

    def _trim(self, tokens: list[Token], following: Token | None, usual: int) -> None:
        """Take off a last label that is an initial or a word, or that begins the next question."""
        last = tokens[-1]
        is_loose = last.rank in (Rank.BARE, Rank.SPACED) and ")" not in last.style and tokens[-2].rank != last.rank
        if is_loose and len(tokens) > usual:
            tokens.pop()
        elif following and not following.start and not last.start and ")" not in last.style:
            between = self._pieces[last.at + 1 : following.at]
            is_stem = all(piece.link is Link.WRAPPED for piece in between) and following.kind == last.kind
            if is_stem and (self._pieces[last.at].is_apart or len(tokens) > usual):
                tokens.pop()

    def _make_run(self, tokens: list[Token], alphabet: Alphabet, usual: int) -> Run:
        pieces, first = self._pieces, tokens[0]
        choices = []
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            piece = pieces[token.at]
            if following and following.at == token.at:
                parts = [piece.cut(token.end, following.start)]
            else:
                parts = [piece.cut(token.end), *pieces[token.at + 1 : following.at if following else 0]]
                if following and following.start:
                    parts.append(pieces[following.at].cut(0, following.start))
            choices.append(Choice(parts, piece.cut(token.start, token.end), token.label, token.mark))
        lead = pieces[first.at].cut(0, first.start) if first.start else None
        run = Run(first.kind, first.at, tokens[-1].at, choices, first.style, lead)
        inside = (token for at in range(first.at, run.last + 1) for token in self._tokens[at])
        others = [t for t in inside if t.rank == Rank.COLUMN and (t.kind, t.style) == (first.kind, first.style)]
        if any(token > first and token not in tokens for token in others):
            run.doubt = "it has more labels than fit one sequence"
        _place_labels(run, [token.shape for token in tokens], alphabet, usual)
        return run


def _skip(opening: Token | None) -> int:
    return opening.end if opening and opening.rank == Rank.OPENS else 0


def _follow(first: Token, later: Sequence[Token], alphabet: Alphabet, pieces: Sequence[Piece]) -> list[Token]:
    """The best label for each letter of the alphabet, and any mistyped ones among them, in the order of the text."""
    found, missed = [first], 0
    is_lettered = first.kind in LETTERS
    for label in alphabet[1:]:
        fitting = [token for token in later if token.shape == label and _fits(token, found, pieces)]
        if fitting:
            found.append(min(fitting, key=lambda token: (_weigh(token, first), token.at, token.start)))
        elif not is_lettered or (missed := missed + 1) > 1:
            break
    if is_lettered and any(token.rank == Rank.OPENS for token in found):
        # A label that is there twice or is of another alphabet, among the others or right under the last.
        end = max(token.at for token in found)
        for token in later:
            is_alike = token.rank == Rank.OPENS and token.style == first.style and token.kind == first.kind
            if not is_alike or token in found or (token.at > end and _repeats(token, found, pieces)):
                continue
            if token.at < end or _is_next(token, end, pieces):
                found.append(token)
                end = max(end, token.at)
    return sorted(found)


def _repeats(token: Token, found: Sequence[Token], pieces: Sequence[Piece]) -> bool:
    """Whether a line says one of the options again, as a key does."""
    text = pieces[token.at].text[token.end :][:20].strip(" .,;").casefold()
    if len(text) == 1 and text.isalpha() and len(found) >= FULL:
        return True
    same = [one for one in found if one.shape == token.shape]
    is_set_off = bool(token.mark) and not any(one.mark for one in found) and len(found) >= FULL
    return any(is_set_off or pieces[one.at].text[one.end :].casefold().startswith(text) for one in same)


def _is_next(token: Token, end: int, pieces: Sequence[Piece]) -> bool:
    is_touching = all(piece.link is Link.WRAPPED for piece in pieces[end + 1 : token.at])
    return is_touching and (token.style != "." or pieces[token.at].is_apart <= pieces[end].is_apart)


def _weigh(token: Token, first: Token) -> int:
    return 2 * token.rank + 3 * (token.style != first.style) + (token.kind != first.kind)


def _fits(token: Token, found: Sequence[Token], pieces: Sequence[Piece]) -> bool:
    first, last = found[0], found[-1]
    is_alike = token.style == first.style and token.kind == first.kind
    if token.rank == Rank.OPENS:
        return is_alike or (first.kind in LETTERS and (first.rank <= Rank.COLUMN or token.kind == first.kind))
    if token.rank == Rank.COLUMN:
        return is_alike or (token.kind == first.kind and first.kind in LETTERS)
    if (token.at, token.start) < (last.at, last.end):
        return False
    if token.rank == Rank.BARE:
        # "в Москве" may open the second line of an option.
        is_word = token.kind == "small" and token.style == "" and pieces[token.at].link is Link.WRAPPED
        return is_alike or (token.kind == first.kind and first.kind in LETTERS and not is_word)
    text = pieces[token.at].text
    # Neither "Г. Д. Менделеев" nor "(D) both (A) and (E)" has a fifth option.
    has_before = token.at > last.at or bool(text[last.end : token.start].strip())
    has_after = bool(text[token.end :].strip(" .,;")) or (
        token.at + 1 < len(pieces)
        and pieces[token.at + 1].link is Link.WRAPPED
        and (len(found) < FULL - 1 or bool(last.start))
    )
    is_needed = len(found) < FULL or last.rank == token.rank or (token.rank == Rank.SPACED and ")" in token.style)
    return is_alike and has_before and has_after and (is_needed or any(one.start for one in found[1:]))


def _is_run(tokens: Sequence[Token]) -> bool:
    sure = sum(token.rank <= Rank.COLUMN for token in tokens)
    if tokens[0].rank == Rank.BARE and tokens[0].kind not in LETTERS:
        return len(tokens) > 2 and (tokens[0].style != "" or tokens[-1].at - tokens[0].at < len(tokens))
    return sure > 1 or len(tokens) > 2 or (len(tokens) == 2 and tokens[0].rank == Rank.OPENS and ")" in tokens[1].style)


def _is_in_order(tokens: Sequence[Token], alphabet: Alphabet) -> bool:
    return tuple(token.shape for token in tokens) == alphabet[: len(tokens)]


def _rate(tokens: Sequence[Token], alphabet: Alphabet) -> tuple[int, int, int]:
    """Score one way to read labels; higher is better. Labels that begin a line raise it; mistyped ones lower it."""
    expected = set(alphabet[: len(tokens)])
    slips = len(expected - {token.shape for token in tokens})
    return sum(token.rank <= Rank.COLUMN for token in tokens) - slips + min(len(tokens), FULL), -slips, len(tokens)


def _place_labels(run: Run, labels: Sequence[str], alphabet: Alphabet, usual: int) -> None:
    """Labels may come in any order. One or two may be mistyped, if the others stand in their places."""
    expected = alphabet[: len(labels)]
    if sorted(labels) == sorted(expected):
        run.places = [expected.index(label) for label in labels]
        return
    run.places = list(range(len(labels)))
    slips = [(label, wanted) for label, wanted in zip(labels, expected, strict=False) if label != wanted]
    run.unsure = {label for slip in slips for label in slip}
    is_odd = labels[-1] in run.unsure and len(labels) != usual
    is_skip = any(one[0] == two[1] for one, two in pairwise(slips))
    if len(labels) > len(expected) or len(slips) > 1 + (len(labels) > FULL) or is_odd or is_skip:
        shown = " ".join(choice.label for choice in run.choices)
        run.doubt = f"its labels are out of sequence ({shown})"
