"""Repair text that was decoded with the wrong code page.

A repair needs evidence that a formula cannot give: ftfy alone turns "v=√µg" into "v=õg" and "Â·B" into "·B".
"""

import re

from normalization.rules import Rule, any_letter, any_of
from schemas.text import TextRules


def _show_bytes(first: int, last: int, *encodings: str) -> str:
    """A character class for what these bytes show in these encodings. An undefined byte shows as a control code."""
    shown = {bytes([byte]).decode(name, "ignore") or chr(byte) for byte in range(first, last + 1) for name in encodings}
    return any_of(sorted(shown))


def _describe_utf8(*encodings: str) -> str:
    """A pattern for one character of UTF-8, as these code pages show it."""
    tail = _show_bytes(0x80, 0xBF, *encodings)
    return f"(?:{_show_bytes(0xC2, 0xDF, *encodings)}{tail}|{_show_bytes(0xE0, 0xEF, *encodings)}{tail}{tail})"


_WESTERN = _describe_utf8("cp1252", "latin-1")
_TAIL = _show_bytes(0x80, 0xBF, "cp1252", "latin-1")
_WESTERN_SIGN = re.compile(
    # Two characters in a row; a dash, quote or operator; an accent inside a word; a power or degree; a times sign.
    f"{_WESTERN}{{2}}|â[€†ˆ‰\x80\x86\x88\x89]{_TAIL}|[a-z][ÃÄÅ]{_TAIL}|[0-9a-z)] ?Â[°²³]|[0-9 ]Ã[—\x97][0-9 ]"
)
# Dashes, quotes, arrows and operators, which take three bytes and so never appear by chance.
_SYMBOL = re.compile("[\u2000-\u22ff]")


def make_mojibake_rules(text: TextRules) -> list[Rule]:
    """The rules for text that was read in the wrong encoding."""
    letter = re.compile(any_letter(text.letters))
    return [
        *(_make_misread_rule(name, letter) for name in (*text.misread_as, "cp1252")),
        Rule("mojibake", _WESTERN_SIGN.pattern, _repair_western),
        *([_make_legacy_rule(text.legacy_encoding, letter)] if text.legacy_encoding else []),
    ]


def _make_misread_rule(encoding: str, letter: re.Pattern[str]) -> Rule:
    """The rule for UTF-8 text that was read in `encoding`.

    It applies only if the whole text decodes and gives the language's letters. That test is safe even for one short
    word.
    """
    byte_of = {ord(bytes([byte]).decode(encoding, "ignore") or chr(byte)): byte for byte in range(256)}
    own = letter.findall("".join(map(chr, range(0x80, 0x800))))
    lead = any_of(sorted({char.encode()[:1].decode(encoding, "ignore") for char in own} - {""}))
    tail = _show_bytes(0x80, 0xBF, encoding, "latin-1")
    start = f"{lead}{tail}|{_show_bytes(0xE2, 0xE2, encoding)}{tail}{tail}"
    sign = re.compile(
        f"^[\x00-\x7f]*(?:{_describe_utf8(encoding, 'latin-1')}[\x00-\x7f]*)*(?:{start})|(?:{start}){{2}}"
    )
    # Byte A0 shows as a no-break space, which has often become a plain one since.
    lost_space = re.compile(f"({lead}) ")

    def repair(text: str) -> str:
        if not sign.search(text):
            return text
        try:
            repaired = lost_space.sub("\\1\N{NO-BREAK SPACE}", text).translate(byte_of).encode("latin-1").decode()
        except UnicodeError:
            return text
        letters = [char for char in repaired if char.isalpha() and not char.isascii()]
        count = sum(bool(letter.match(char)) for char in letters)
        if count < len(letters):
            return repaired if count > 2 else text
        # One letter could be chance, unless it is a unit beside a number. "2Ø²" is not the letter that it decodes to.
        small = count and (letters[0].islower() or not (letters[0].isupper() or re.search("[²³±°]", text)))
        unit = small and re.search(r"\d", repaired)
        return repaired if count > 1 or unit or _SYMBOL.search(repaired) else text

    return Rule("mojibake", sign.pattern, repair)


def _repair_western(text: str) -> str:
    """Repair text with ftfy. This covers other scripts, symbols, and texts of which only a part is broken."""
    if not _WESTERN_SIGN.search(text):
        return text
    from ftfy import fix_encoding

    return fix_encoding(text)


_ACCENTED = "[À-ÖØ-öø-ÿ]"
_LATIN_WORD = re.compile(f"(?:[A-Za-z]|{_ACCENTED})+")
# Two letters, perhaps with a rarer one between them, or a unit after a number.
_LEGACY_SIGN = re.compile(f"{_ACCENTED}{{2}}|[à-ÿ]{_TAIL}[à-ÿ]|[0-9] [à-öø-ÿ](?:\\.|$)")


def _make_legacy_rule(encoding: str, letter: re.Pattern[str]) -> Rule:
    """The rule for text in an old `encoding` that was read as Latin-1.

    Such words are nearly all accented letters, which is not so in any real language.
    """

    def repair(text: str) -> str:
        if not _LEGACY_SIGN.search(text) or letter.search(text):
            return text
        accented = "".join(word for word in _LATIN_WORD.findall(text) if not word.isascii())
        if 3 * sum(map(str.isascii, accented)) > len(accented) or (len(accented) < 3 and accented.isupper()):
            return text
        raw = b"".join(char.encode("latin-1", "ignore") or char.encode("cp1252", "ignore") for char in text)
        return raw.decode(encoding, "replace") if len(raw) == len(text) else text

    return Rule("legacy_encoding", _LEGACY_SIGN.pattern, repair)
