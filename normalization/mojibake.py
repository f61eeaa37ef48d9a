"""Repair text that was decoded with the wrong code page.

A repair needs evidence that a formula cannot give: ftfy alone turns "v=√µg" into "v=õg" and "Â·B" into "·B".
"""

import re
from functools import partial

from normalization.rules import Rule, any_letter, any_of
from schemas.text import TextRules


def _show_bytes(first: int, last: int, *encodings: str) -> str:
    """The class of what these bytes look like. A byte that a code page lacks comes through as a control."""
    shown = {bytes([byte]).decode(name, "ignore") or chr(byte) for byte in range(first, last + 1) for name in encodings}
    return any_of(sorted(shown))


def _describe_utf8(*encodings: str) -> str:
    """A pattern for one character of UTF-8, as these code pages show it."""
    tail = _show_bytes(0x80, 0xBF, *encodings)
    return f"(?:{_show_bytes(0xC2, 0xDF, *encodings)}{tail}|{_show_bytes(0xE0, 0xEF, *encodings)}{tail}{tail})"


_WESTERN = _describe_utf8("cp1252", "latin-1")
_TAIL = _show_bytes(0x80, 0xBF, "cp1252", "latin-1")
# Two characters in a row, a dash or quote, an accent inside a word, or a power or degree after a number or unit.
_WESTERN_SIGN = re.compile(f"{_WESTERN}{{2}}|â[€\x80]{_TAIL}|[a-z][ÃÄÅ]{_TAIL}|[0-9a-z]Â[°²³]")


def _repair_western(text: str) -> str:
    if not _WESTERN_SIGN.search(text):
        return text
    from ftfy import fix_encoding

    return fix_encoding(text)


def make_mojibake_rules(text: TextRules) -> list[Rule]:
    letter = re.compile(any_letter(text.letters))
    rules = [Rule("mojibake", _WESTERN_SIGN.pattern, _repair_western)]
    rules += [_make_misread_rule(name, letter) for name in text.misread_as]
    if text.legacy_encoding:
        rules.append(Rule("legacy_encoding", _LEGACY_WORD, partial(_decode_legacy, text.legacy_encoding, letter)))
    return rules


def _make_misread_rule(encoding: str, letter: re.Pattern[str]) -> Rule:
    """UTF-8 read in the language's own code page, where real words can look like it. The whole text must decode."""
    byte_of = {ord(bytes([byte]).decode(encoding, "ignore") or chr(byte)): byte for byte in range(256)}
    own = (char for char in map(chr, range(0x80, 0x800)) if letter.match(char))
    leads = sorted({char.encode()[:1].decode(encoding) for char in own})
    one = any_of(leads) + _show_bytes(0x80, 0xBF, encoding)
    sign = re.compile(f"^[ -~\\s]*(?:{_describe_utf8(encoding)}[ -~\\s]*)*{one}|{one}{one}")
    # Byte A0 shows as a no-break space, which has often become a plain one since.
    lost_space = re.compile(f"({any_of(leads)}) ")

    def repair(text: str) -> str:
        if not sign.search(text):
            return text
        try:
            repaired = lost_space.sub("\\1\N{NO-BREAK SPACE}", text).translate(byte_of).encode("latin-1").decode()
        except UnicodeError:
            return text
        odd = any(char.isalpha() and not char.isascii() and not letter.match(char) for char in repaired)
        # One letter could be chance, unless it is a unit or an abbreviation after a number.
        needed = 3 if odd else 1 if re.search(r"\d", text) and not text.isupper() else 2
        return repaired if len(letter.findall(repaired)) >= needed else text

    return Rule("mojibake", sign.pattern, repair)


_HIGH = "À-ÖØ-öø-ÿ"
_LEGACY_WORD = f"[{_HIGH}]{{2}}|[0-9] [à-öø-ÿ]\\."
_LATIN_WORD = re.compile(f"[A-Za-z{_HIGH}]+")


def _decode_legacy(encoding: str, letter: re.Pattern[str], text: str) -> str:
    """An old file read as Latin-1. Its words are all accents, as no real language's are."""
    if not re.search(_LEGACY_WORD, text) or letter.search(text):
        return text
    accented = "".join(word for word in _LATIN_WORD.findall(text) if not word.isascii())
    plain = sum(map(str.isascii, accented))
    if plain * 3 > len(accented) or (len(accented) < 3 and accented.isupper()):
        return text
    raw = b"".join(char.encode("latin-1", "ignore") or char.encode("cp1252", "ignore") for char in text)
    return raw.decode(encoding, "replace") if len(raw) == len(text) else text
